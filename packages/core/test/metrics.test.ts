// The pool's metrics and `db.stats`. Those of replicas are in Replicas.test.ts.
import { Cleanup, type Database, Deadline, Fanout } from "@effect-fanout/core"
import { expect } from "@effect/vitest"
import { Effect, Fiber, Metric } from "effect"
import { cleanedUp, exceeded, failure, setUp, story } from "./support/story.js"

/** A metric as an exporter finds it: by name and labels, in the registry that the process shares. */
const state = (name: string, labels: Record<string, string> = {}) =>
  Effect.map(
    Metric.snapshot,
    (pairs) =>
      pairs.find(
        ({ metricKey }) =>
          metricKey.name === name &&
          metricKey.tags.length === Object.keys(labels).length &&
          metricKey.tags.every(({ key, value }) => labels[key] === value)
      )?.metricState as { count?: number; value?: number } | undefined
  )

const count = (name: string, labels?: Record<string, string>) =>
  Effect.map(state(name, labels), (counter) => counter?.count ?? 0)

const gauges = (database: string) =>
  Effect.forEach(["connections", "in_use", "waiting"], (name) =>
    Effect.map(state(`fanout_pool_${name}`, { database }), (gauge) => gauge?.value ?? 0)
  )

const stats = (figures: Partial<Database.Stats>) => ({
  ...{ maxConnections: 2, open: 0, connecting: 0, idle: 0, inUse: 0, waiting: 0 },
  ...figures
})

story("the gauges and db.stats follow the pool from its first connect to its shutdown", function* () {
  yield* Effect.scoped(
    Effect.gen(function* () {
      const { db, read, server } = yield* setUp({ name: "gauges", maxConnections: 2 })
      const seen = Effect.all([db.stats, gauges("gauges")])
      expect(yield* db.stats).toEqual(stats({}))
      yield* server.faults({ connect: { delay: 10 } })
      const work = yield* Effect.fork(Fanout.forEach([1, 2, 3], () => read("SELECT 1 AFTER 20")))
      yield* Effect.sleep(5)
      expect(yield* seen).toEqual([stats({ connecting: 2, waiting: 3 }), [2, 0, 3]])
      yield* Effect.sleep(10)
      expect(yield* seen).toEqual([stats({ open: 2, inUse: 2, waiting: 1 }), [2, 2, 1]])
      yield* Fiber.join(work)
      expect(yield* seen).toEqual([stats({ open: 2, idle: 2 }), [2, 0, 0]])

      // A clean-up holds its connection, and a shutdown finds one statement running and one waiting.
      yield* exceeded(10, db.query(db`SELECT HANG`, { cleanup: Cleanup.drain(500) }))
      expect(yield* seen).toEqual([stats({ open: 2, idle: 1, inUse: 1 }), [2, 1, 0]])
      yield* Effect.forkDaemon(Fanout.settled([read("SELECT HANG"), read("SELECT HANG")]))
      yield* Effect.sleep(1)
      expect(yield* gauges("gauges")).toEqual([2, 2, 1])
    })
  )
  expect(yield* gauges("gauges")).toEqual([0, 0, 0])
})

story("the histogram has the waits of those that found no connection free, served or not", function* () {
  const { read } = yield* setUp({ name: "waits", maxConnections: 1 })
  const waits = state("fanout_pool_wait_milliseconds", { database: "waits" })
  yield* read("SELECT 1")
  expect(yield* waits).toMatchObject({ count: 1, sum: 0 })
  yield* Fanout.all([read("SELECT 1 AFTER 30"), read("SELECT 2")])
  expect(yield* waits).toMatchObject({ count: 2, sum: 30 })
  yield* exceeded(100, Fanout.all([read("SELECT HANG"), read("SELECT 2")]))
  expect(yield* waits).toMatchObject({ count: 3, sum: 130, max: 100 })
})

story("databases of one name share one histogram", function* () {
  for (let made = 0; made < 3; made++) yield* (yield* setUp({ name: "again", maxConnections: 1 })).read("SELECT 1")
  expect(yield* state("fanout_pool_wait_milliseconds", { database: "again" })).toMatchObject({ count: 3 })
})

const cleanups = {
  drained: { sql: "SELECT 1 AFTER 20", cleanup: Cleanup.drain() },
  cancelled: { sql: "SELECT HANG", cleanup: Cleanup.cancel() },
  closed: { sql: "SELECT HANG", cleanup: Cleanup.close() },
  unconfirmed: { sql: "SELECT HANG", cleanup: Cleanup.cancel() }
}
for (const [database, { cleanup, sql }] of Object.entries(cleanups)) {
  story(`a clean-up that ends ${database} is counted once, under that result`, function* () {
    const { db, server } = yield* setUp({ name: database })
    if (database === "unconfirmed") yield* server.faults({ kill: { fate: "refused" } })
    yield* exceeded(10, db.query(db.unsafe(sql), { cleanup }))
    yield* cleanedUp
    for (const result of Object.keys(cleanups)) {
      expect([result, yield* count("fanout_cleanups", { database, result })]).toEqual([result, +(result === database)])
    }
  })
}

story("an unknown outcome is counted for a write or a COMMIT, and not where the outcome is proven", function* () {
  const { db, read, server, write } = yield* setUp({ name: "outcomes" })
  const unknown = Effect.zipRight(cleanedUp, count("fanout_unknown_outcomes", { database: "outcomes" }))
  yield* exceeded(10, read("SELECT HANG"))
  yield* exceeded(10, db.write(db`UPDATE HANG`, { atomic: true }))
  yield* exceeded(10, db.transaction(write("UPDATE HANG")))
  expect(yield* unknown).toBe(0)

  yield* exceeded(10, write("UPDATE HANG"))
  expect(yield* unknown).toBe(1)
  yield* server.once("UPDATE lost", { drop: "reply" })
  yield* failure("OutcomeUnknown", write("UPDATE lost"))
  expect(yield* unknown).toBe(2)
  yield* server.once(/^COMMIT$/, { drop: "reply" })
  yield* failure("OutcomeUnknown", db.transaction(write("UPDATE a")))
  expect(yield* unknown).toBe(3)
})

story("each deadline that passes is counted once, an optional branch's too", function* () {
  const { read } = yield* setUp()
  const before = yield* count("fanout_deadlines_exceeded")
  const since = Effect.map(count("fanout_deadlines_exceeded"), (now) => now - before)
  yield* Deadline.within(read("SELECT 1 AFTER 5"), 10)
  expect(yield* since).toBe(0)
  yield* exceeded(10, Fanout.all([read("SELECT HANG"), read("SELECT HANG")], { within: 50 }))
  expect(yield* since).toBe(1)
  yield* Fanout.all([Fanout.optional(read("SELECT HANG"))], { within: 100 })
  expect(yield* since).toBe(2)
})

story("statements that an overloaded pool never sends are counted as shed, and no others", function* () {
  const { read } = yield* setUp({ name: "shed", maxConnections: 1 })
  const shed = count("fanout_pool_shed", { database: "shed" })
  const crowd = (size: number) =>
    Effect.replicateEffect(Effect.either(Deadline.within(read("SELECT 1 AFTER 40"), 100)), size, {
      concurrency: "unbounded"
    })
  yield* crowd(2)
  expect(yield* shed).toBe(0)
  yield* crowd(20)
  expect(yield* shed).toBeGreaterThanOrEqual(15)
  expect(yield* shed).toBeLessThanOrEqual(18)
})

for (const fault of ["down", "silence"] as const) {
  story(`fanout_server_down is 1 from a server's ${fault} to its return`, function* () {
    const { read, server } = yield* setUp({ name: fault })
    const down = Effect.map(state("fanout_server_down", { database: fault }), (gauge) => gauge?.value ?? 0)
    yield* read("SELECT 1")
    expect(yield* down).toBe(0)
    yield* server[fault]
    yield* Effect.repeatN(Effect.either(Deadline.within(read("SELECT 1"), 200)), 5)
    expect(yield* down).toBe(1)
    yield* server.heal
    yield* Effect.sleep("2 seconds")
    yield* read("SELECT 1")
    expect(yield* down).toBe(0)
  })
}
