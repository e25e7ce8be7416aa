import { Cleanup, Deadline, Fanout } from "@effect-fanout/core"
import { describe, expect, it } from "@effect/vitest"
import { Effect, Fiber, TestClock } from "effect"
import { onLiveClock } from "../../src/testing/internal/liveClock.js"
import { eventually, type Untyped } from "../support/index.js"
import { billionRows, expire, shop, startUntil, verdicts } from "../support/shop.js"

describe("P3: an abandoned statement stops on the server", () => {
  const ways = {
    "a deadline": ({ endless, running }) => expire(endless, running(1)),
    "Effect.timeout": ({ endless, running }) =>
      Effect.flatMap(startUntil(Effect.timeout(endless, "1 second"), running(1)), (fiber) =>
        Effect.zipRight(TestClock.adjust("1 second"), Fiber.await(fiber))
      ),
    "a lost race": ({ endless, running }) => Effect.race(endless, running(1)),
    "an interrupted fiber": ({ endless, running }) => Effect.flatMap(startUntil(endless, running(1)), Fiber.interrupt),
    "a failed sibling in Effect.all": ({ endless, running }) =>
      Effect.flip(Effect.all([endless, Effect.flip(running(1))], { concurrency: 2 })),
    "a failed sibling in Fanout.all": ({ db, endless, running }) =>
      Effect.flip(Fanout.all([db.query(endless), Effect.flip(running(1))])),
    "the end of a session's scope": ({ db, endless, running }) =>
      Effect.scoped(Effect.flatMap(db.session, (session: Untyped) => Effect.all([session.send(endless), running(1)])))
  }

  it.scoped.each(Object.keys(ways))("after %s, and keeps its connection", (way) =>
    Effect.gen(function* () {
      const context = yield* shop({ maxConnections: 1 })
      const before = yield* context.thread
      yield* ways[way](context)
      yield* context.recovered
      expect(yield* context.thread).toBe(before)
    })
  )

  it.scoped.each([
    ["a heavy join", "SELECT SUM(a.n * b.n * c.n * d.n) FROM numbers a, numbers b, numbers c, numbers d"],
    ["a wait for a row lock", "SELECT * FROM stock WHERE id = 1 FOR UPDATE"],
    ["a wait for a table lock", "SELECT * FROM orders"]
  ])("in %s, prepared or as text", ([, text]) =>
    Effect.gen(function* () {
      const context = yield* shop({ maxConnections: 1 })
      const { db, lock, running, site, thread } = context
      yield* Effect.all([billionRows(context), lock(1), site.lockTable("orders")])
      const before = yield* thread
      const busy = eventually(site.connections, (all) => all.some(({ sql }) => sql === text))
      for (const statement of [db.unsafe(text), db.unsafe(text).unprepared]) {
        yield* expire(statement, busy)
        expect(yield* thread).toBe(before)
        yield* running(0)
      }
    })
  )

  it.scoped("although its first KILL came before it and was lost", () =>
    Effect.gen(function* () {
      const { endless, proxy, thread } = yield* shop({ maxConnections: 1 })
      const before = yield* thread
      const statement = yield* proxy.hold("SLEEP")
      const acknowledgement = yield* proxy.holdReply(/^KILL/)
      yield* expire(endless, statement.reached)
      yield* acknowledgement.reached
      yield* Effect.all([statement.release, acknowledgement.release])
      expect(yield* thread).toBe(before)
    })
  )

  it.scoped("in a procedure that carries on after each KILL", () =>
    Effect.gen(function* () {
      const { db, recovered, running } = yield* shop()
      yield* db`CREATE PROCEDURE stubborn() BEGIN DO SLEEP(600); DO SLEEP(600); DO SLEEP(600); END`.unprepared
      const error = yield* expire(db`CALL stubborn()`, running(1))
      expect(yield* verdicts(error.unfinished)).toEqual(["Unknown"])
      yield* recovered
    })
  )

  it.scoped("when its own connection has gone silent", () =>
    Effect.gen(function* () {
      const { endless, proxy, recovered, running, thread } = yield* shop({ cleanup: Cleanup.cancel(200) })
      const before = yield* thread
      yield* proxy.holdReply("SLEEP")
      yield* expire(endless, running(1))
      yield* recovered
      expect(yield* thread).not.toBe(before)
    })
  )

  it.scoped("when the link is cut under it, though the server would go on to commit", () =>
    Effect.gen(function* () {
      const { db, lock, proxy, quantities, recovered, running, take } = yield* shop()
      const held = yield* lock(1)
      const writing = yield* startUntil(db.write(take(1)), running(1))
      yield* proxy.cut
      expect(yield* Effect.flip(Fiber.join(writing))).toMatchObject({ _tag: "OutcomeUnknown" })
      yield* running(0)
      yield* held.release
      yield* recovered
      expect(yield* quantities).toEqual([10, 10, 10])
    })
  )

  it.scoped("and a KILL that is delayed until its victim has finished spares the next caller", () =>
    Effect.gen(function* () {
      const { db, lock, proxy, running, stats, take } = yield* shop({ maxConnections: 1 })
      const [first, second] = yield* Effect.all([lock(1), lock(2)])
      const kill = yield* proxy.hold(/^KILL/)
      yield* expire(take(1), running(1))
      const next = yield* startUntil(db.write(take(2)), Effect.all([kill.reached, stats({ waiting: 1 })]))
      yield* first.release
      yield* running(0)
      expect(yield* db.stats).toMatchObject({ inUse: 1, waiting: 1 })

      yield* kill.release
      yield* Effect.all([stats({ waiting: 0 }), running(1), second.release])
      expect(yield* Fiber.join(next)).toMatchObject({ affectedRows: 1 })
    })
  )
})

describe("P5: rows that arrive after a KILL are never handed out", () => {
  // Each of these succeeds with a wrong answer on one server or both when it is killed.
  it.scoped.each([
    "SELECT SLEEP(600)",
    "SELECT id, SLEEP(600) FROM stock WHERE id = 1",
    "SELECT id FROM stock WHERE id = 1 AND SLEEP(600) = 0",
    "SELECT BENCHMARK(100000000000, MD5(RAND()))",
    "SELECT id, GET_LOCK(DATABASE(), 600) FROM stock WHERE id = 1",
    "DO SLEEP(600)"
  ])("%s", (text) =>
    Effect.gen(function* () {
      const { db, rival, running } = yield* shop({ maxConnections: 1 })
      yield* Effect.flatMap(rival, (link) => link.query("SELECT GET_LOCK(DATABASE(), 0)"))
      const error = yield* expire(db.query(db.unsafe(text)), running(1))
      const verdict = yield* error.unfinished[0].verdict
      expect(verdict._tag).toBe("Unknown")
      expect(verdict).not.toHaveProperty("answer")
      expect(yield* db`SELECT 'mine' AS answer`).toEqual([{ answer: "mine" }])
    })
  )

  it.scoped("nor to the session's next reap", () =>
    Effect.gen(function* () {
      const { db, endless, running } = yield* shop()
      const session = yield* db.session
      const pending = yield* Effect.scoped(Effect.zipLeft(session.send(endless), running(1)))
      expect(yield* pending.verdict).not.toHaveProperty("answer")
      expect(yield* Effect.flip(pending.await)).toMatchObject({ reason: "idle" })
      expect(yield* Effect.flip(session.reap)).toMatchObject({ reason: "idle" })
    })
  )

  it.scoped("nor when the statement was declared atomic", () =>
    Effect.gen(function* () {
      const { db, endless, running } = yield* shop()
      const session = yield* db.session
      const pending = yield* Effect.scoped(Effect.zipLeft(session.send(endless, { atomic: true }), running(1)))
      expect(((yield* pending.verdict) as Untyped).answer?.rows ?? []).toEqual([])
    })
  )

  it.scoped("nor to any caller, when deadlines and answers race on the live clock", () =>
    Effect.gen(function* () {
      const { db, recovered } = yield* shop({ maxConnections: 4 })
      const ask = (n) =>
        db`SELECT ${n} + 0 AS n, SLEEP(0.004) AS killed`.pipe(
          Deadline.within(n % 5 === 0 ? Infinity : n % 11),
          Effect.tap((rows) => expect(rows).toEqual([{ n, killed: 0 }])),
          Effect.as("answered"),
          Effect.catchTag("DeadlineExceeded", () => Effect.succeed("late"))
        )
      const outcomes = yield* onLiveClock(Effect.forEach(Array(300).keys(), ask, { concurrency: 4 }))
      expect(new Set(outcomes)).toEqual(new Set(["answered", "late"]))
      yield* recovered
    })
  )
})
