import { Cleanup, type Database, Deadline, Fanout } from "@effect-fanout/core"
import type { FakeServer } from "@effect-fanout/core/testing"
import { describe, expect, it } from "@effect/vitest"
import { Effect, Fiber, Stream, TestClock } from "effect"
import { after, expire, onFake, settle, sqlOf } from "./support/onFake.js"

type Use = (db: Database.Database) => Effect.Effect<unknown, unknown>

const failsLate = Effect.delay(Effect.fail("sibling"), 100)

describe("P3: an abandoned statement stops on the server", () => {
  const closers: Record<string, (statement: Effect.Effect<unknown, unknown>) => Effect.Effect<unknown, unknown>> = {
    "a deadline": Deadline.within(100),
    "Effect.timeout": Effect.timeout(100),
    "a lost race": Effect.race(Effect.sleep(100)),
    "a failed sibling in Effect.all": (statement) => Effect.all([statement, failsLate], { concurrency: 2 }),
    "a failed sibling in Fanout.all": (statement) => Fanout.all([statement, failsLate])
  }
  const statements: Record<string, Use> = {
    "a plain statement": (db) => db`SELECT hang`,
    "a query": (db) => db.query(db`SELECT hang`),
    "a stream": (db) => Stream.runDrain(db`SELECT hang`.stream),
    "a write in a transaction": (db) => db.transaction(db.write(db`UPDATE hang`)),
    "a session's statement": (db) => Effect.scoped(Effect.flatMap(db.session, (one) => one.run(db`SELECT hang`)))
  }
  for (const [closer, close] of Object.entries(closers)) {
    it.scoped.each(Object.keys(statements))(`%s, ended by ${closer}`, (name) =>
      Effect.gen(function* () {
        const { db, nextConnection, server, warnings } = yield* onFake({ maxConnections: 1 })
        yield* after(100, Effect.exit(close(statements[name]!(db))))
        expect(yield* server.killed).toMatchObject([{ endedAt: 100, errno: 1317 }])
        expect([yield* nextConnection, warnings]).toEqual([1, []])
      })
    )
  }

  it.scoped("an early KILL is lost, so it is repeated, and no more once the answer has come", () =>
    Effect.gen(function* () {
      const { db, nextConnection, server } = yield* onFake()
      const fiber = yield* Effect.fork(db`SELECT hang`)
      yield* settle
      yield* Fiber.interrupt(fiber)
      yield* TestClock.adjust("5 seconds")
      const [victim] = yield* server.killed
      expect((yield* server.kills).map(({ hit }) => hit)).toEqual([undefined, victim!.id])
      expect(yield* nextConnection).toBe(1)
    })
  )

  it.scoped("a statement that survives every KILL QUERY loses its connection when the budget ends", () =>
    Effect.gen(function* () {
      const script = { hang: { delay: Infinity, onKill: "ignore" } } as const
      const { db, nextConnection, server } = yield* onFake({ cleanup: Cleanup.cancel(300) }, script)
      yield* expire(db`UPDATE hang`)
      yield* TestClock.adjust(300)
      const kills = yield* server.kills
      expect(kills.at(-1)).toMatchObject({ target: "connection", at: 400 })
      expect(kills.length).toBeLessThan(10)
      expect([yield* server.running, yield* server.applied, yield* nextConnection]).toEqual([[], [], 2])
    })
  )

  it.scoped("the caller is back on time while the server is still undoing, and the slot stays counted", () =>
    Effect.gen(function* () {
      const { db, nextConnection } = yield* onFake({ maxConnections: 1 }, { hang: { delay: Infinity, undoDelay: 700 } })
      yield* expire(db`UPDATE hang`)
      const next = yield* Effect.fork(nextConnection)
      yield* TestClock.adjust(699)
      expect(yield* db.stats).toMatchObject({ inUse: 1, waiting: 1 })
      expect(yield* after(1, Fiber.join(next))).toBe(1)
    })
  )

  it.scoped("of 30 callers on a pool of 10, ten are killed and twenty never sent", () =>
    Effect.gen(function* () {
      const { db, nextConnection, server } = yield* onFake()
      const caller = Effect.flip(Deadline.within(db`UPDATE hang`, 100))
      yield* after(100, Effect.replicateEffect(caller, 30, { concurrency: "unbounded" }))
      expect([(yield* server.statements).length, (yield* server.killed).length]).toEqual([10, 10])
      expect(yield* nextConnection).toBeLessThanOrEqual(10)
    })
  )

  it.scoped("drain lets it finish and keeps the connection, with no KILL", () =>
    Effect.gen(function* () {
      const { db, nextConnection, server } = yield* onFake({}, { slow: { delay: 400 } })
      yield* expire(db.write(db`UPDATE slow`, { cleanup: Cleanup.drain(301) }))
      yield* TestClock.adjust(300)
      expect([yield* sqlOf(server.applied), yield* server.kills]).toEqual([["UPDATE slow"], []])
      expect(yield* nextConnection).toBe(1)
    })
  )

  it.scoped.each([
    { cleanup: Cleanup.close(), at: 100 },
    { cleanup: Cleanup.drain(50), at: 150 }
  ])("closing under it also kills the thread: $cleanup._tag", ({ at, cleanup }) =>
    Effect.gen(function* () {
      const { db, nextConnection, server } = yield* onFake({ cleanup }, { slow: { delay: 400 } })
      yield* expire(db`UPDATE slow`)
      yield* TestClock.adjust(400)
      expect(yield* server.kills).toMatchObject([{ target: "connection", at }])
      expect([yield* server.applied, yield* nextConnection]).toEqual([[], 2])
    })
  )

  it.scoped("a statement whose link was cut is killed, and does not commit later", () =>
    Effect.gen(function* () {
      const { db, server } = yield* onFake({}, { slow: { delay: 400 } })
      const write = yield* Effect.fork(Effect.flip(db.write(db`UPDATE slow`)))
      yield* TestClock.adjust(100)
      yield* server.cut()
      expect((yield* after(400, Fiber.join(write)))._tag).toBe("OutcomeUnknown")
      expect([yield* sqlOf(server.killed), yield* server.applied]).toEqual([["UPDATE slow"], []])
    })
  )

  it.scoped("a link cut while its KILL QUERY is on the way gets KILL CONNECTION at once", () =>
    Effect.gen(function* () {
      const { db, server } = yield* onFake({}, { slow: { delay: 400 } })
      yield* server.faults({ kill: ({ target }) => ({ delay: target === "query" ? Infinity : 0 }) })
      yield* expire(db`UPDATE slow`)
      yield* server.cut()
      yield* TestClock.adjust(400)
      expect(yield* server.statements).toMatchObject([{ status: "killed", endedAt: 100, applied: "no" }])
    })
  )
})

describe("P4: a KILL never hits another statement", () => {
  /** The victim ends by itself at 110 ms, 10 ms after its deadline, while a bystander waits for its connection. */
  const race = (kill: FakeServer.KillFault) =>
    Effect.gen(function* () {
      const script = { victim: { delay: 110 }, bystander: { delay: "5 seconds", rows: [{ n: 2 }] } } as const
      const { db, server } = yield* onFake({ maxConnections: 1 }, script)
      yield* server.faults({ kill })
      yield* expire(db`SELECT victim`)
      expect(yield* after("10 seconds", db`SELECT bystander`)).toEqual([{ n: 2 }])
      const { at, connection } = (yield* server.statements).at(-1)!
      return { at, connection }
    })

  it.scoped("the connection waits for a KILL that is still on its way", () =>
    Effect.map(race({ delay: 50 }), (bystander) => expect(bystander).toEqual({ at: 150, connection: 1 }))
  )

  it.scoped("and for its acknowledgement, though the answer came first", () =>
    Effect.map(race({ delay: 5, ackDelay: 200 }), (bystander) => expect(bystander).toEqual({ at: 305, connection: 1 }))
  )

  it.scoped("a KILL that outlasts the budget costs the connection", () =>
    Effect.map(race({ delay: 2000 }), (bystander) => expect(bystander).toEqual({ at: 1100, connection: 2 }))
  )

  it.scoped("so does a KILL in doubt", () =>
    Effect.map(race({ fate: "doubt", ackDelay: 20, delay: 500 }), (bystander) =>
      expect(bystander).toEqual({ at: 120, connection: 2 })
    )
  )

  it.scoped("a refused KILL can hit nothing, so the connection is kept", () =>
    Effect.map(race({ fate: "refused" }), (bystander) => expect(bystander).toEqual({ at: 110, connection: 1 }))
  )

  it.scoped("a session's next statement and a transaction's ROLLBACK wait for the acknowledgement too", () =>
    Effect.gen(function* () {
      const { db, server } = yield* onFake()
      yield* server.faults({ kill: { ackDelay: 50 } })
      const session = yield* db.session
      yield* expire(Effect.all([session.run(db`SELECT hang`), db.transaction(db`UPDATE hang`)], { concurrency: 2 }))
      yield* after(50, session.run(db`SELECT next`))
      const later = (yield* server.statements).filter(({ at }) => at > 0).map(({ at, sql }) => [sql, at])
      expect(Object.fromEntries(later)).toEqual({ "SELECT next": 150, ROLLBACK: 150 })
    })
  )

  it.scoped("a KILL on its way at a restart spares the new owner of its thread id", () =>
    Effect.gen(function* () {
      const { db, server } = yield* onFake({}, { bystander: { delay: 500, rows: [{ n: 2 }] } })
      yield* server.faults({ kill: { delay: 50 } })
      yield* expire(db`SELECT hang`)
      yield* server.restart
      expect(yield* after(500, db`SELECT bystander`)).toEqual([{ n: 2 }])
      expect([yield* server.killed, yield* server.connections]).toMatchObject([[], [{ id: 2, threadId: 1 }]])
    })
  )

  it.scoped.each(["refused", "doubt"] as const)("when every KILL is %s, the cancel is reported unconfirmed", (fate) =>
    Effect.gen(function* () {
      const { db, server, warnings } = yield* onFake()
      yield* server.faults({ kill: { fate, delay: fate === "doubt" ? Infinity : 0 } })
      const { unfinished } = yield* expire(db.write(db`UPDATE hang`, { atomic: true }))
      expect(yield* after("1 second", unfinished[0]!.verdict)).toMatchObject({ _tag: "Unknown" })
      expect(warnings).toEqual([expect.stringContaining("unconfirmed")])
      expect([yield* server.connections, (yield* db.stats).open]).toEqual([[], 0])
    })
  )
})

describe("P5: rows that arrive after a KILL are never handed out", () => {
  const lies = { hang: { delay: Infinity, onKill: { rows: [{ wrong: true }] } } }

  it.scoped.each<[string, Use]>([
    ["a plain statement", (db) => db`SELECT hang`],
    ["a query", (db) => db.query(db`SELECT hang`)],
    ["a write declared atomic", (db) => db.write(db`UPDATE hang RETURNING *`, { atomic: true })]
  ])("not in the verdict of %s, nor to the next caller", ([, use]) =>
    Effect.gen(function* () {
      const { db, nextConnection, server } = yield* onFake({}, lies)
      const { unfinished } = yield* expire(use(db))
      expect(yield* server.killed).toMatchObject([{ errno: undefined }])
      expect(JSON.stringify(yield* unfinished[0]!.verdict)).not.toContain("wrong")
      expect(yield* nextConnection).toBe(1)
    })
  )

  it.scoped("not to a session's next reap, nor through the old handle", () =>
    Effect.gen(function* () {
      const { db } = yield* onFake({}, lies)
      const session = yield* db.session
      const pending = yield* Effect.scoped(Effect.zipLeft(session.send(db`SELECT hang`), TestClock.adjust(1)))
      expect(yield* pending.verdict).toEqual({ _tag: "Unknown" })
      expect(yield* Effect.flip(pending.await)).toMatchObject({ reason: "idle" })
      expect(yield* Effect.flip(session.reap)).toMatchObject({ reason: "idle" })
      expect((yield* session.run(db`SELECT next`)).rows).toEqual([{ n: 1 }])
    })
  )

  it.scoped("not to a stream that a shutdown cuts", () =>
    Effect.gen(function* () {
      const { db, shutdown } = yield* onFake({}, lies)
      const seen: Array<unknown> = []
      const read = Stream.runForEach(db.stream(db`SELECT hang`), (row) => Effect.sync(() => seen.push(row)))
      const reader = yield* Effect.fork(Effect.flip(read))
      yield* TestClock.adjust(1)
      yield* shutdown
      expect([yield* Fiber.join(reader), seen]).toMatchObject([{ reason: "interrupted" }, []])
    })
  )

  it.scoped("not when the answer overtakes a KILL in doubt", () =>
    Effect.gen(function* () {
      const { db, server } = yield* onFake({}, lies)
      yield* server.faults({ kill: { fate: "doubt", ackDelay: 20 } })
      const { unfinished } = yield* expire(db.query(db`SELECT hang`))
      expect(yield* after(20, unfinished[0]!.verdict)).toEqual({ _tag: "Unknown" })
    })
  )

  it.scoped("while rows that were drained with no KILL are in the verdict", () =>
    Effect.gen(function* () {
      const { db } = yield* onFake({ cleanup: Cleanup.drain() }, { slow: { delay: 150, rows: [{ n: 2 }] } })
      const { unfinished } = yield* expire(db.query(db`SELECT slow`))
      expect(yield* after(50, unfinished[0]!.verdict)).toMatchObject({
        _tag: "Completed",
        answer: { rows: [{ n: 2 }] }
      })
    })
  )
})
