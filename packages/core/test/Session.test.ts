import { Cleanup, Deadline, Rejected, Session } from "@effect-fanout/core"
import { describe, expect } from "@effect/vitest"
import { Effect, Exit, Fiber, Option, Scope } from "effect"
import { cleanedUp, exceeded, failure, now, setUp, story } from "./support/story.js"

const withSession = Effect.bind(setUp(), "session", ({ db }) => db.session)

const refusal = <A, E, R>(effect: Effect.Effect<A, E, R>) =>
  Effect.map(Effect.flip(effect), (error) => (error instanceof Rejected ? error.reason : error))

describe("P2: one statement a connection, one reap an answer", () => {
  story("a send returns before its answer, and a reap waits for it", function* () {
    const { db, session } = yield* withSession
    expect(yield* session.state).toBe("Idle")
    yield* session.send(db`SELECT 42 AFTER 20`)
    expect([yield* session.state, yield* now]).toEqual(["Pending", 0])
    expect(yield* session.reap).toEqual({ _tag: "Rows", rows: [{ n: 42 }] })
    expect([yield* session.state, yield* now]).toEqual(["Idle", 20])
  })

  story("a second send is busy, while the first runs and until it is reaped", function* () {
    const { db, sent, session } = yield* withSession
    yield* session.send(db`SELECT 1 AFTER 20`)
    expect(yield* refusal(session.send(db`SELECT 2`))).toBe("busy")
    yield* Effect.sleep(30)
    expect(yield* session.state).toBe("Ready")
    expect(yield* refusal(session.run(db`SELECT 3`))).toBe("busy")
    expect((yield* session.reap).rows).toEqual([{ n: 1 }])
    expect(yield* sent).toHaveLength(1)
  })

  story("a reap with nothing pending is idle", function* () {
    const { db, session } = yield* withSession
    expect(yield* refusal(session.reap)).toBe("idle")
    const pending = yield* session.send(db`SELECT 1`)
    yield* pending.await
    expect([yield* refusal(session.reap), yield* refusal(pending.await)]).toEqual(["idle", "idle"])
  })

  story("of two reaps at once, one gets the answer", function* () {
    const { db, session } = yield* withSession
    yield* session.send(db`SELECT 1 AFTER 20`)
    const both = yield* Effect.all([session.reap, session.reap], { concurrency: 2, mode: "either" })
    expect(both).toMatchObject([{ right: { rows: [{ n: 1 }] } }, { left: { reason: "idle" } }])
  })

  story("a handle reaps only its own statement", function* () {
    const { db, session } = yield* withSession
    const first = yield* session.send(db`SELECT 1`)
    yield* session.reap
    const second = yield* session.send(db`SELECT 2`)
    expect(yield* refusal(first.await)).toBe("idle")
    expect((yield* second.await).rows).toEqual([{ n: 2 }])
  })

  story("a session that is used after its scope is closed", function* () {
    const { db, sent } = yield* setUp()
    const session = yield* Effect.scoped(db.session)
    expect(yield* session.state).toBe("Closed")
    const uses: Array<Effect.Effect<unknown, unknown, Scope.Scope>> = [
      session.send(db`SELECT 1`),
      session.run(db`SELECT 1`),
      session.reap,
      Session.poll([session], 10),
      Session.wait([session])
    ]
    expect(yield* Effect.forEach(uses, refusal)).toEqual(Array(5).fill("closed"))
    expect(yield* sent).toEqual([])
  })

  story("closing a session stops its statement, and wakes whoever waits for it", function* () {
    const { db, killed } = yield* setUp()
    const scope = yield* Scope.make()
    const session = yield* Scope.extend(db.session, scope)
    const waiter = yield* Effect.fork((yield* session.send(db`SELECT HANG`)).await)
    yield* Effect.delay(Scope.close(scope, Exit.void), 10)
    expect(yield* refusal(Fiber.join(waiter))).toBe("closed")
    yield* cleanedUp
    expect([yield* killed, (yield* db.stats).inUse]).toEqual([["SELECT HANG"], 0])
  })

  story("an error comes at the reap, and the session goes on", function* () {
    const { db, session } = yield* withSession
    yield* session.send(db`SELECT missing FAIL 1054`)
    const error = yield* failure("SqlError", session.reap)
    expect(error).toMatchObject({ errno: 1054, sqlState: "42S22", reason: "unknownColumn" })
    expect(error.message).not.toContain("missing")
    expect((yield* session.run(db`SELECT 7`)).rows).toEqual([{ n: 7 }])
  })

  story("a write's count is part of its answer", function* () {
    const { db, session } = yield* withSession
    const answer = yield* session.run(db`UPDATE stock`)
    yield* session.run(db`SELECT 1`)
    expect(answer).toEqual({ _tag: "Done", rows: [], affectedRows: 1, insertId: 0 })
  })

  story("a lost answer is an unknown outcome, and closes the session", function* () {
    const { db, server, session } = yield* withSession
    yield* server.on("INSERT", { drop: "reply" })
    yield* failure("OutcomeUnknown", session.run(db`INSERT a`))
    expect([yield* session.state, yield* refusal(session.run(db`SELECT 1`))]).toEqual(["Closed", "closed"])
  })

  story("interrupting await, wait or poll only stops the waiting", function* () {
    const { db, server, session } = yield* withSession
    const pending = yield* session.send(db`SELECT 1 AFTER 100`)
    yield* exceeded(10, pending.await)
    yield* exceeded(10, Session.wait([session]))
    expect(yield* Effect.timeoutOption(Session.poll([session], 50), 10)).toEqual(Option.none())
    expect([(yield* pending.await).rows, yield* server.kills]).toEqual([[{ n: 1 }], []])
  })

  story("a statement outlives the deadline of its send", function* () {
    const { db, session } = yield* withSession
    const pending = yield* Deadline.within(session.send(db`SELECT 1 AFTER 100`), "10 millis")
    expect((yield* pending.await).rows).toEqual([{ n: 1 }])
  })
})

describe("when a statement's scope closes", () => {
  const abandon = (sql: string, cleanup?: Cleanup.Cleanup) =>
    Effect.bind(withSession, "pending", ({ db, session }) =>
      Effect.scoped(Effect.zipLeft(session.send(db.unsafe(sql), { cleanup }), Effect.sleep(10)))
    )

  story("an answer that was not reaped goes to the verdict", function* () {
    const { pending, server, session } = yield* abandon("SELECT 21")
    expect(yield* pending.verdict).toEqual({ _tag: "Completed", answer: { _tag: "Rows", rows: [{ n: 21 }] } })
    expect([yield* session.state, yield* refusal(pending.await), yield* server.kills]).toEqual(["Idle", "idle", []])
  })

  story("the default kills it, and keeps the connection", function* () {
    const { db, killed, pending, session } = yield* abandon("SELECT HANG")
    expect([yield* killed, yield* session.state]).toEqual([["SELECT HANG"], "Idle"])
    expect(yield* pending.verdict).toMatchObject({ _tag: "Unknown", error: { errno: 1317 } })
    expect((yield* session.run(db`SELECT 22`)).rows).toEqual([{ n: 22 }])
  })

  story("drain lets it finish, and keeps the connection", function* () {
    const { pending, server, session } = yield* abandon("SELECT 21 AFTER 40", Cleanup.drain("2 seconds"))
    expect([yield* now, yield* session.state, yield* server.kills]).toEqual([40, "Idle", []])
    expect(yield* pending.verdict).toMatchObject({ answer: { rows: [{ n: 21 }] } })
  })

  story("drain closes the connection when its budget runs out", function* () {
    const { pending, running, session } = yield* abandon("UPDATE HANG", Cleanup.drain(50))
    expect([yield* now, yield* session.state, yield* running]).toEqual([60, "Closed", []])
    expect(yield* pending.verdict).toMatchObject({ _tag: "Unknown" })
  })

  story("close closes the connection at once, and stops the server", function* () {
    const { running, server, session } = yield* abandon("SELECT HANG", Cleanup.close())
    expect([yield* now, yield* session.state, yield* running]).toEqual([10, "Closed", []])
    expect([yield* server.kills, yield* server.connections]).toMatchObject([[{ target: "connection" }], []])
  })

  story("cancel closes the connection when its budget runs out", function* () {
    const { db, server, session } = yield* withSession
    yield* server.on("stubborn", { delay: Infinity, onKill: "ignore" })
    yield* Effect.scoped(session.send(db`SELECT stubborn`, { cleanup: Cleanup.cancel(50) }))
    expect([yield* now, yield* session.state]).toEqual([50, "Closed"])
  })

  story("an interrupted caller does not wait for clean-up, but the next send does", function* () {
    const { db, server, session } = yield* withSession
    yield* exceeded(10, session.run(db`SELECT 21 AFTER 40`, { cleanup: Cleanup.drain() }))
    expect([yield* now, yield* session.state]).toEqual([10, "Cleaning"])
    expect((yield* session.run(db`SELECT 22`)).rows).toEqual([{ n: 22 }])
    expect((yield* server.statements).map(({ at }) => at)).toEqual([0, 40])
  })

  story("a send that gave up waiting for clean-up is never sent", function* () {
    const { db, sent, session } = yield* withSession
    yield* exceeded(10, session.run(db`SELECT 1 AFTER 40`, { cleanup: Cleanup.drain() }))
    yield* exceeded(10, session.send(db`INSERT late`))
    yield* session.run(db`SELECT 2`)
    expect(yield* sent).toEqual(["SELECT 1 AFTER 40", "SELECT 2"])
  })

  story("the wait for clean-up ends in time for the caller's own result", function* () {
    const { db, session } = yield* withSession
    const work = Effect.scoped(Effect.as(session.send(db`SELECT HANG`, { cleanup: Cleanup.drain() }), "mine"))
    expect([yield* Deadline.within(work, "100 millis"), yield* now]).toEqual(["mine", 90])
  })

  story("an atomic write that was killed is known not to be applied", function* () {
    const { db, session } = yield* withSession
    const pending = yield* Effect.scoped(session.send(db`UPDATE HANG`, { atomic: true }))
    expect(yield* pending.verdict).toMatchObject({ _tag: "NotApplied" })
  })

  story("a policy with a bad budget is refused before sending", function* () {
    const { db, sent, session } = yield* withSession
    expect(yield* refusal(session.send(db`SELECT 1`, { cleanup: Cleanup.drain(NaN) }))).toBe("invalid")
    expect(yield* sent).toEqual([])
  })
})
