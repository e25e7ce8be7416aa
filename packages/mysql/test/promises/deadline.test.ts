import { Deadline, type DeadlineExceeded, Fanout } from "@effect-fanout/core"
import { describe, expect, it } from "@effect/vitest"
import { Duration, Effect, Either, Fiber, Option, TestClock } from "effect"
import { eventually } from "../support/index.js"
import { expire, shop, startUntil, verdicts } from "../support/shop.js"

const phases = (error) => error.unfinished.map(({ phase }) => phase)

describe("P1: one deadline", () => {
  it.scoped("covers connecting, and the connect then finishes into the pool", () =>
    Effect.gen(function* () {
      const { order, orders, proxy, stats } = yield* shop()
      yield* proxy.silence
      const dialled = eventually(proxy.connections, ({ open }) => open > 0)
      const error = yield* expire(order(1), dialled)
      expect(phases(error)).toEqual(["connecting"])
      expect(yield* verdicts(error.unfinished)).toEqual(["NotSent"])

      yield* proxy.heal
      yield* stats({ idle: 1 })
      expect(yield* orders).toEqual([])
    })
  )

  it.scoped("never sends an INSERT that timed out while it waited for a connection", () =>
    Effect.gen(function* () {
      const { db, order, orders, recovered, stats } = yield* shop({ maxConnections: 1 })
      const error = yield* Effect.scoped(Effect.zipRight(db.session, expire(order(1), stats({ waiting: 1 }))))
      expect(phases(error)).toEqual(["queued"])
      expect(yield* verdicts(error.unfinished)).toEqual(["NotSent"])
      expect(error.retryable).toBe(true)
      yield* recovered
      expect(yield* orders).toEqual([])
    })
  )

  it.scoped("frees a pool of 10 from 30 slow callers, and never sends the 20 that were queued", () =>
    Effect.gen(function* () {
      const { db, order, orders, recovered, running, site, stats } = yield* shop({ maxConnections: 10 })
      const call = (statement) => Effect.fork(Effect.flip(Deadline.within(statement, "100 millis")))
      const sent = yield* Effect.replicateEffect(call(db`SELECT SLEEP(600)`), 10)
      const threads = yield* running(10)
      const queued = yield* Effect.forEach(Array(20).keys(), (id) => call(order(id)))
      yield* stats({ waiting: 20 })

      yield* TestClock.adjust("100 millis")
      const errors = yield* Effect.forEach([...sent, ...queued], Fiber.join)
      expect(errors.flatMap(phases)).toEqual([...Array(10).fill("running"), ...Array(20).fill("queued")])
      expect(yield* db`SELECT 1 AS one`).toEqual([{ one: 1 }])
      yield* recovered
      expect(yield* orders).toEqual([])
      expect(yield* site.connections).toEqual(
        expect.arrayContaining(threads.map(({ id }) => expect.objectContaining({ id })))
      )
    })
  )

  it.scoped("covers reading an answer that is slow to arrive", () =>
    Effect.gen(function* () {
      const { db, proxy, recovered } = yield* shop()
      const reply = yield* proxy.holdReply("FROM stock")
      const error = yield* expire(db.query(db`SELECT * FROM stock`), reply.reached)
      expect(phases(error)).toEqual(["running"])
      yield* reply.release
      yield* recovered
    })
  )

  it.scoped("gives the caller back before the clean-up has reached the server", () =>
    Effect.gen(function* () {
      const { endless, proxy, recovered, running, db } = yield* shop()
      const kill = yield* proxy.hold(/^KILL/)
      yield* expire(endless, running(1))
      yield* kill.reached
      yield* running(1)
      expect(yield* db.stats).toMatchObject({ inUse: 1 })
      yield* kill.release
      yield* recovered
    })
  )

  it.scoped("is shared by consecutive statements, and a longer one inside cannot extend it", () =>
    Effect.gen(function* () {
      const { db, endless, recovered, running } = yield* shop()
      const work = Effect.gen(function* () {
        yield* db`SELECT 1`
        yield* TestClock.adjust("200 millis")
        yield* Deadline.within(endless, "1 hour")
      })
      const fiber = yield* startUntil(Deadline.within(work, "300 millis"), running(1))
      yield* TestClock.adjust("100 millis")
      const error = (yield* Effect.flip(Fiber.join(fiber))) as DeadlineExceeded
      expect([error.budget, error.elapsed].map(Duration.toMillis)).toEqual([300, 300])
      yield* recovered
    })
  )

  it.scoped("opens no connection once it has passed", () =>
    Effect.gen(function* () {
      const { order, proxy } = yield* shop()
      const error = yield* Effect.flip(Deadline.within(order(1), -1))
      expect(error._tag).toBe("DeadlineExceeded")
      expect(yield* proxy.connections).toMatchObject({ total: 0 })
    })
  )

  it.scoped("does not bind a finalizer's statement", () =>
    Effect.gen(function* () {
      const { endless, order, orders, running } = yield* shop()
      const error = yield* expire(Effect.ensuring(endless, Effect.orDie(order(7))), running(1))
      expect(yield* orders).toEqual([7])
      expect(yield* verdicts(error.finished)).toEqual(["Completed"])
    })
  )

  it.scoped("lets a detached daemon finish after it has passed", () =>
    Effect.gen(function* () {
      const { lock, quantities, running, take } = yield* shop()
      const held = yield* lock(1)
      let daemon
      const work = Effect.gen(function* () {
        daemon = yield* Effect.forkDaemon(Deadline.detach(Effect.zipRight(take(1), take(2))))
        yield* Effect.never
      })
      yield* expire(work, running(1))
      yield* held.release
      yield* Fiber.join(daemon)
      expect(yield* quantities).toEqual([9, 9, 10])
    })
  )
})

describe("P9: partial is never mistaken for whole", () => {
  it.scoped("fails a fan-out with one late branch, and names it", () =>
    Effect.gen(function* () {
      const { db, endless, recovered, running, stats } = yield* shop()
      const page = Fanout.all({ stock: db.query(db`SELECT * FROM stock`), ads: db.query(endless) })
      const error = yield* expire(page, Effect.all([stats({ idle: 1, inUse: 1, waiting: 0 }), running(1)]))
      expect(error.branches).toEqual(["ads"])
      yield* recovered
    })
  )

  it.scoped("ends an optional branch 10 ms before the deadline, and says why it is missing", () =>
    Effect.gen(function* () {
      const { db, endless, recovered, running, stats } = yield* shop()
      const page = Fanout.all(
        { stock: db.query(db`SELECT qty FROM stock WHERE id = 1`), ads: Fanout.optional(endless) },
        { within: "300 millis" }
      )
      const fiber = yield* startUntil(page, Effect.all([stats({ idle: 1, inUse: 1, waiting: 0 }), running(1)]))
      yield* TestClock.adjust("290 millis")
      const { ads, stock } = yield* Fiber.join(fiber)
      expect(stock).toEqual([{ qty: 10 }])
      expect(Either.getOrThrow(Either.flip(ads))).toMatchObject({ _tag: "DeadlineExceeded", branches: ["ads"] })
      yield* recovered
    })
  )

  it.scoped("gives each settled branch its own value or error", () =>
    Effect.gen(function* () {
      const { db, endless, recovered, running, stats } = yield* shop()
      const branches = { good: db`SELECT 1 AS n`, bad: db`SELECT nope FROM stock`, late: endless }
      const fiber = yield* startUntil(
        Fanout.settled(branches, { within: "300 millis" }),
        Effect.all([stats({ inUse: 1, waiting: 0 }), running(1)])
      )
      yield* TestClock.adjust("300 millis")
      const { bad, good, late } = yield* Fiber.join(fiber)
      expect(good).toEqual(Either.right([{ n: 1 }]))
      expect(Either.merge(bad)).toMatchObject({ _tag: "SqlError", errno: 1054, sqlState: "42S22", branch: "bad" })
      expect(Either.merge(late)).toMatchObject({ _tag: "DeadlineExceeded", branches: ["late"] })
      yield* recovered
    })
  )
})

describe("P11: all time goes through the Effect Clock", () => {
  it.scoped("an hour's deadline passes at its last millisecond on TestClock, and stops a real statement", () =>
    Effect.gen(function* () {
      const { endless, recovered, running, site } = yield* shop({ testClock: true })
      const asleep = eventually(site.running, ([thread]) => thread?.state === "User sleep")
      const fiber = yield* startUntil(Deadline.within(endless, "1 hour"), asleep)
      yield* TestClock.adjust(3_599_999)
      expect(yield* Fiber.poll(fiber)).toEqual(Option.none())
      yield* running(1)

      yield* TestClock.adjust(1)
      const error = (yield* Effect.flip(Fiber.join(fiber))) as DeadlineExceeded
      expect(Duration.toMillis(error.elapsed)).toBe(3_600_000)
      yield* running(0)
      yield* recovered
    })
  )

  it.scoped("a deadline of a microsecond does not pass while TestClock stands still", () =>
    Effect.gen(function* () {
      const { db } = yield* shop({ testClock: true })
      expect(yield* Deadline.within(db`SELECT SLEEP(0.05) AS slept`, "1 micros")).toEqual([{ slept: 0 }])
    })
  )

  it.scoped("the connect timeout follows TestClock", () =>
    Effect.gen(function* () {
      const { db, proxy } = yield* shop({ testClock: true, connectTimeout: "1 hour" })
      yield* proxy.silence
      const dialled = eventually(proxy.connections, ({ open }) => open > 0)
      const fiber = yield* startUntil(db`SELECT 1`, dialled)
      yield* TestClock.adjust("1 hour")
      expect(yield* Effect.flip(Fiber.join(fiber))).toMatchObject({ reason: "connectionFailed", retryable: true })
      yield* eventually(proxy.connections, ({ open }) => open === 0)
    })
  )
})
