// Who gets the next free connection. overload.test.ts has what that adds up to.
import { Database, Deadline, Fanout } from "@effect-fanout/core"
import { describe, expect } from "@effect/vitest"
import { Array, Effect, Either, Fiber } from "effect"
import { failure, now, setUp, story } from "./support/story.js"

const together = { concurrency: "unbounded" } as const

/** A pool of one, and callers whose statement `n` takes 20 ms. `order` gives the numbers as they were sent. */
const oneConnection = (options?: Database.Options) =>
  Effect.map(setUp({ maxConnections: 1, ...options }), (context) => {
    const step = (n: number) => context.read(`SELECT ${n} AFTER 20`)
    /** Caller `n` arrives at `n * gap`. */
    const arrive = <A, E>(count: number, gap: number, call: (n: number) => Effect.Effect<A, E>) =>
      Effect.forEach(Array.range(0, count - 1), (n) => Effect.either(Effect.delay(call(n), n * gap)), together)
    const order = Effect.map(context.sent, (all) => all.map((sql) => Number(sql.split(" ")[1])))
    return { ...context, step, arrive, order }
  })

describe("while everyone can be answered", () => {
  story("the order is first in, first out, however long the queue", function* () {
    const { arrive, order, step } = yield* oneConnection()
    yield* arrive(20, 5, (n) => (n % 2 === 0 ? step(n) : Deadline.within(step(n), 2000)))
    expect(yield* order).toEqual(Array.range(0, 19))
  })

  for (const rest of [0, 300, 3000]) {
    for (const maxConnections of [4, 10]) {
      story(`slow work ${rest} ms earlier sheds none of a quick burst on ${maxConnections} connections`, function* () {
        const { read } = yield* setUp({ maxConnections })
        const calls = (count: number, millis: number) =>
          Effect.replicateEffect(Deadline.within(read(`SELECT 1 AFTER ${millis}`), 1000), count, together)
        yield* Effect.replicateEffect(calls(maxConnections - 2, 800), 12)
        yield* Effect.sleep(rest)
        expect(yield* calls(8 * maxConnections, 100)).toHaveLength(8 * maxConnections)
      })
    }
  }

  story("an overload of slow work sheds none of a later quick burst", function* () {
    const { read } = yield* setUp()
    const call = (millis: number) => Effect.isSuccess(Deadline.within(read(`SELECT 1 AFTER ${millis}`), 1000))
    yield* Effect.forEach(Array.range(0, 99), (n) => Effect.delay(call(800), 40 * n), together)
    yield* Effect.sleep(1000)
    expect(yield* Effect.replicateEffect(call(100), 80, together)).not.toContain(false)
  })

  story("tenants take turns once the queue is long", function* () {
    const { arrive, order, step } = yield* oneConnection()
    yield* arrive(12, 1, (n) => Database.withTenant(n < 10 ? "busy" : "quiet")(step(n)))
    expect(yield* order).toEqual([0, 1, 2, 3, 10, 4, 11, 5, 6, 7, 8, 9])
  })

  story("a small caller does not wait for a wide one", function* () {
    const { step } = yield* oneConnection()
    yield* Effect.forkScoped(Fanout.forEach(Array.range(1, 100), step))
    yield* Effect.sleep(10)
    yield* step(0)
    expect(yield* now).toBeLessThanOrEqual(60)
  })
})

describe("under overload", () => {
  story("the newest caller is served, and one who cannot make it is never sent", function* () {
    const { arrive, killed, order, step } = yield* oneConnection()
    const results = yield* arrive(60, 10, (n) => Deadline.within(step(n), 100))
    const late = (yield* order).filter((n) => n >= 30 && n < 58)
    expect(late.length).toBeGreaterThanOrEqual(13)
    expect(late.every((n) => Either.isRight(results[n]!))).toBe(true)
    expect((yield* killed).length).toBeLessThanOrEqual(2)
  })

  story("a fan-out that has begun is finished before another begins", function* () {
    const { arrive, order, step } = yield* oneConnection()
    yield* arrive(60, 15, (n) => Fanout.forEach([n, n, n], step, { within: 200 }))
    const late = (yield* order).filter((n) => n >= 30 && n < 55)
    expect(late).toEqual(Array.dedupe(late).flatMap((n) => [n, n, n]))
    expect(late.length).toBeGreaterThanOrEqual(15)
  })

  story("a caller is tried even if all before it were too slow", function* () {
    const { arrive, read } = yield* oneConnection()
    yield* arrive(40, 20, () => Deadline.within(read("SELECT HANG"), 100))
    expect(yield* Deadline.within(read("SELECT 7 AFTER 90"), 100)).toEqual([{ n: 7 }])
  })

  story("rejectWhenOverloaded fails a caller before its deadline", function* () {
    const { arrive, step } = yield* oneConnection({ rejectWhenOverloaded: true })
    yield* Effect.forkScoped(arrive(60, 10, (n) => Deadline.within(step(n), 100)))
    yield* Effect.sleep(405)
    const results = yield* arrive(4, 1, (n) => Deadline.within(step(n), 100))
    const refused = Array.getLefts(results)
    expect(refused.length).toBeGreaterThanOrEqual(3)
    for (const error of refused)
      expect(error).toMatchObject({ _tag: "Rejected", reason: "overloaded", retryable: true })
    expect(yield* now).toBeLessThan(505)
  })
})

describe("maxWaiting counts a daemon's statements one by one, once its fan-out has ended", () => {
  const ways = {
    "in a branch": (fork: Effect.Effect<unknown>) => Fanout.all([fork]),
    "in a branch with a deadline": (fork: Effect.Effect<unknown>) => Fanout.all([Deadline.within(fork, 50)]),
    "in a nested fan-out": (fork: Effect.Effect<unknown>) => Fanout.all([Fanout.all([fork])], { within: 50 })
  }
  for (const [name, way] of Object.entries(ways)) {
    story(`forked ${name}`, function* () {
      const { db, read } = yield* oneConnection({ maxWaiting: 5 })
      const flood = Effect.replicateEffect(Effect.either(read("SELECT HANG")), 1000, together)
      const daemons: Array<Fiber.Fiber<unknown>> = []
      yield* way(Effect.map(Effect.forkDaemon(Effect.delay(flood, 10)), (fiber) => daemons.push(fiber)))
      yield* Effect.sleep(20)
      expect(yield* db.stats).toMatchObject({ inUse: 1, waiting: 5 })
      expect(yield* failure("Rejected", read("SELECT 1"))).toMatchObject({ reason: "overloaded" })
      yield* Fiber.interruptAll(daemons)
    })
  }
})
