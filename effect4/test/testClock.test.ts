// A user's tests on FakeServer, with nothing but Effect 4's own TestClock.
import { Database, Deadline, Fanout, Replicas, Session, Shards } from "@effect-fanout/core"
import { Clock, Effect, Fiber, Record, Result, Stream } from "effect"
import { TestClock } from "effect/testing"
import { expect } from "vitest"
import { after, onFake, onTestClock } from "./support.js"

const timed = <A, E, R>(effect: Effect.Effect<A, E, R>) => Effect.zip(effect, Clock.currentTimeMillis)

onTestClock("a deadline passes on time, kills its statement, and gives a verdict", function* () {
  const { db, killed } = yield* onFake()
  const work = Fanout.all({ quick: db`SELECT 1`, slow: db.write(db`UPDATE hang`, { atomic: true }) }, { within: 300 })
  const [error, at] = yield* after(1000, timed(Effect.flip(work)))
  expect([error, at]).toMatchObject([{ _tag: "DeadlineExceeded", branches: ["slow"] }, 300])
  expect(yield* killed).toEqual(["UPDATE hang"])
  expect(yield* db.stats).toMatchObject({ inUse: 0, waiting: 0 })
})

onTestClock("moving the clock by exactly the budget is enough", function* () {
  const { db } = yield* onFake()
  const fiber = yield* Effect.forkChild(Deadline.within(db`SELECT hang`, "100 millis"))
  yield* TestClock.adjust(99)
  expect(fiber.pollUnsafe()).toBeUndefined()
  yield* TestClock.adjust(1)
  expect(yield* Effect.flip(Fiber.join(fiber))).toHaveProperty("_tag", "DeadlineExceeded")
})

onTestClock("one adjustment carries statements that follow one another, and those in the queue", function* () {
  const { db } = yield* onFake({ SELECT: { rows: [], delay: 20 } }, { maxConnections: 2 })
  const three = Effect.all([db`SELECT 1`, db`SELECT 2`, db`SELECT 3`])
  expect((yield* after(60, timed(three)))[1]).toBe(60)
  expect((yield* after(60, timed(Fanout.forEach([1, 2, 3, 4, 5, 6], (n) => db`SELECT ${n}`))))[1]).toBe(120)
  expect((yield* after(60, timed(db.transaction(three))))[1]).toBe(180)
  const branches = Fanout.all([Effect.asVoid(three), Effect.timeout(three, 100)])
  expect((yield* after(60, timed(branches)))[1]).toBe(240)
})

onTestClock("optional work that is late is a Failure, and the rest is a Success", function* () {
  const { db } = yield* onFake()
  const branches = { ads: Fanout.optional(db`SELECT hang`), news: Fanout.optional(db`SELECT 1`) }
  const { ads, news } = yield* after(100, Fanout.all(branches, { within: 100 }))
  expect([Result.isFailure(ads) && ads.failure._tag, news]).toEqual(["DeadlineExceeded", Result.succeed([{ n: 1 }])])
})

onTestClock("Fanout.stream gives each value at its own time", function* () {
  const { db } = yield* onFake({ "SELECT 1": { delay: 30 }, "SELECT 2": { delay: 10 } })
  const stream = Stream.mapEffect(Fanout.stream([db`SELECT 1`, db`SELECT 2`]), ([key]) => timed(Effect.succeed(key)))
  expect((yield* after(30, Stream.runCollect(stream))).flat()).toEqual([1, 10, 0, 30])
})

onTestClock("a stream's rows come at their own times, and a long one needs no time", function* () {
  const rows = (length: number) => Array.from({ length }, (_, n) => ({ n }))
  const { db } = yield* onFake({ few: { rows: rows(3), rowDelay: 10 }, many: { rows: rows(20_000) } })
  const times = Stream.mapEffect(db.stream(db`SELECT few`), () => Clock.currentTimeMillis)
  expect(yield* after(30, Stream.runCollect(times))).toEqual([0, 10, 20])
  expect(yield* after(100, Deadline.within(Stream.runCount(db.stream(db`SELECT many`)), 50))).toBe(20_000)
})

onTestClock("a transaction that misses its deadline is rolled back", function* () {
  const { applied, db, sent } = yield* onFake()
  const work = db.transaction(Effect.andThen(db`UPDATE a`, db`UPDATE hang`))
  const error = yield* after(1000, Effect.flip(Deadline.within(work, 100)))
  expect(error._tag === "DeadlineExceeded" && (yield* error.verdict)._tag).toBe("NotApplied")
  expect([(yield* sent).at(-1), yield* applied]).toEqual(["ROLLBACK", []])
})

onTestClock("a deadlock is retried", function* () {
  const { applied, db, server } = yield* onFake()
  yield* server.once("UPDATE", { error: 1213, delay: 5 })
  yield* after(5, Effect.retry(db.transaction(db`UPDATE a`), { while: Database.isRetryable }))
  expect(yield* applied).toEqual(["UPDATE a"])
})

onTestClock("a session is polled", function* () {
  const { db } = yield* onFake({ SELECT: { rows: [{ n: 1 }], delay: 50 } })
  const session = yield* db.session
  yield* session.send(db`SELECT 1`)
  expect((yield* after(20, Session.poll([session], 20))).ready).toEqual([])
  expect((yield* after(30, Session.poll([session], 100))).ready).toHaveLength(1)
})

onTestClock("a slow replica is hedged", function* () {
  const fakes = yield* Effect.all({
    a: onFake({ SELECT: { delay: Infinity } }),
    b: onFake({ SELECT: { rows: [], delay: 5 } })
  })
  const replicas = yield* Replicas.make(
    Record.map(fakes, ({ db }) => db),
    { hedgeAfter: 10, hedgeBudget: 1 }
  )
  const [rows, at] = yield* after(15, timed(replicas.read((db) => db.query(db`SELECT 1`))))
  expect([rows, at <= 15]).toEqual([[], true])
})

onTestClock("a slow shard is missing from a partial result", function* () {
  const fakes = yield* Effect.all({ a: onFake(), b: onFake({ SELECT: { delay: Infinity } }) })
  const shards = yield* Shards.make(Record.map(fakes, ({ db }) => db))
  const result = yield* after(
    100,
    shards.partial().scatter((sql) => sql`SELECT 1`, { within: 100 })
  )
  expect(result).toMatchObject({ answered: ["a"], missing: [{ shard: "b" }] })
})
