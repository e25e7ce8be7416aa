// Reads that share a round trip.
import { Cleanup, type Database, Deadline, Fanout } from "@effect-fanout/core"
import { FakeServer } from "@effect-fanout/core/testing"
import { describe, expect, it } from "@effect/vitest"
import { Array, Duration, Effect, Either, Fiber } from "effect"
import { cleanedUp, failure, now, onClock, setUp } from "./support/story.js"
import type * as Story from "./support/story.js"
import { inVirtualTime } from "./support/virtualTime.js"

const eight = Array.range(1, 8)
const together = { concurrency: "unbounded" } as const

/** TestClock cannot count in fractions of a millisecond. */
const story: typeof Story.story = (name, body) =>
  it.effect(name, () => inVirtualTime(Effect.scoped(Effect.gen(body)) as Effect.Effect<void>))

/** Nor does FakeServer, so on this clock its delay of 1 is that of a short read. */
const withShortReads = onClock((clock) => ({
  sleep: (duration) => clock.sleep(Duration.toMillis(duration) === 1 ? Duration.millis(1 / 16) : duration)
}))

const sharing = (options?: Database.Options) =>
  Effect.gen(function* () {
    const context = yield* withShortReads(setUp(options))
    const { db, server } = context
    /** How long each row takes to read, where that is not short. */
    const delays = new Map<number, number>()
    yield* server.on("FROM items", ({ params: [n] }) => ({ rows: [{ n }], delay: delays.get(n as number) ?? 1 }))
    const item = (n: number) => db<{ n: number }>`SELECT n FROM items WHERE n = ${n}`
    /** The sizes of the round trips that an effect takes, and its milliseconds. */
    const observe = (effect: Effect.Effect<unknown, unknown>) =>
      Effect.gen(function* () {
        const [before, start] = [(yield* server.statements).length, yield* now]
        yield* effect
        const reads = (yield* server.statements).slice(before).filter(({ sql }) => sql.startsWith("SELECT"))
        const trips = Object.values(Array.groupBy(reads, ({ id, roundTrip }) => `trip ${roundTrip ?? id}`))
        return { trips: trips.map(({ length }) => length), took: (yield* now) - start }
      })
    const page = Fanout.forEach(eight, (n) => db.query(item(n)))
    const declared = (sql: string) => db.query(db.unsafe<{ n: number }>(sql), { pipeline: true })
    return { ...context, declared, delays, item, learn: Effect.repeatN(page, 2), observe, page }
  })

type Context = Effect.Effect.Success<ReturnType<typeof sharing>>

const apart = Array.replicate(1, 8)

describe("reads that have been seen to be short", () => {
  const ways: Record<string, (context: Context) => Effect.Effect<ReadonlyArray<unknown>, unknown>> = {
    "as branches": ({ page }) => page,
    "through Effect.map": ({ db, item }) => Fanout.forEach(eight, (n) => Effect.map(db.query(item(n)), (all) => all)),
    "through Fanout.optional": ({ item }) =>
      Effect.map(
        Fanout.forEach(eight, (n) => Fanout.optional(item(n)), { within: 100 }),
        Array.map(Either.getOrThrow)
      ),
    "as plain statements in Effect.all": ({ item }) => Effect.all(eight.map(item), together),
    "in Effect.all under a deadline": ({ item }) => Deadline.within(Effect.all(eight.map(item), together), 100)
  }
  for (const [name, way] of Object.entries(ways)) {
    story(`share one round trip ${name}, and each gets its own rows`, function* () {
      const context = yield* sharing()
      const checked = Effect.map(way(context), (rows) => expect(rows).toEqual(eight.map((n) => [{ n }])))
      expect((yield* context.observe(checked)).trips).toEqual(apart)
      yield* Effect.repeatN(checked, 1)
      expect((yield* context.observe(checked)).trips).toEqual([8])
      expect(yield* context.db.stats).toMatchObject({ inUse: 0 })
    })
  }

  story("fit in the pool at once, even a hundred", function* () {
    const { item, learn, observe } = yield* sharing()
    yield* learn
    const { trips } = yield* observe(Fanout.forEach(Array.range(1, 100), item))
    expect(trips.length).toBeLessThanOrEqual(10)
  })

  story("keep to a fan-out's limit on concurrency", function* () {
    const { item, learn, observe } = yield* sharing({ maxConnections: 1 })
    yield* learn
    const { trips } = yield* observe(Fanout.forEach(Array.range(1, 40), item, { concurrency: 3 }))
    expect([Math.max(...trips), trips.reduce((sum, size) => sum + size)]).toEqual([3, 40])
  })

  story("do not share with reads under another deadline", function* () {
    const { item, learn, observe } = yield* sharing()
    yield* learn
    const callers = Effect.forEach(eight, (n) => Deadline.within(item(n), 100), together)
    expect((yield* observe(callers)).trips).toEqual(apart)
  })

  story("do not share with pipeline: false, or with a clean-up of their own", function* () {
    const { db, item, learn, observe } = yield* sharing()
    yield* learn
    for (const options of [{ pipeline: false }, { cleanup: Cleanup.drain() }]) {
      expect((yield* observe(Fanout.forEach(eight, (n) => db.query(item(n), options)))).trips).toEqual(apart)
    }
  })
})

story("8 reads of 20 ms take 20 ms, however often they run", function* () {
  const { delays, observe, page } = yield* sharing()
  for (const n of eight) delays.set(n, 20)
  expect(yield* Effect.replicateEffect(observe(page), 20)).toEqual(Array.replicate({ trips: apart, took: 20 }, 20))
})

story("a read that took no time, as on TestClock, is not taken to be short", function* () {
  const { delays, learn, observe, page } = yield* sharing()
  for (const n of eight) delays.set(n, 0)
  yield* learn
  for (const n of eight) delays.set(n, 50)
  expect(yield* observe(page)).toEqual({ trips: apart, took: 50 })
})

describe("when a short read turns slow", () => {
  for (const within of [8, 1000]) {
    story(`those behind it are moved, and make a deadline of ${within} ms`, function* () {
      const { db, delays, item, killed, learn } = yield* sharing()
      yield* learn
      delays.set(3, Infinity)
      const results = yield* Fanout.settled(eight.map(item), { within })
      expect(results.map(Either.isRight)).toEqual(eight.map((n) => n !== 3))
      yield* cleanedUp
      expect([(yield* killed).length, yield* db.stats]).toMatchObject([1, { inUse: 0 }])
    })
  }

  story("its text goes alone until it has been on time again", function* () {
    const { delays, learn, observe, page } = yield* sharing()
    yield* learn
    for (const n of eight) delays.set(n, 20)
    expect((yield* observe(page)).took).toBeLessThan(35)
    expect(yield* observe(page)).toMatchObject({ trips: apart })
    delays.clear()
    yield* learn
    expect((yield* observe(page)).trips).toEqual([8])
  })

  story("it is the one that the pool names as the holder of its connection", function* () {
    const { db, declared, read } = yield* sharing({ maxConnections: 2 })
    yield* Effect.fork(Fanout.all(["SELECT 1 HANG", "SELECT 2 AFTER 900"].map(declared)))
    yield* Effect.sleep(200)
    const { unfinished } = yield* failure("DeadlineExceeded", Deadline.within(read("SELECT 3"), 10))
    const holders = [{ statement: "SELECT ? HANG" }, { statement: "SELECT ? AFTER ?" }]
    expect([yield* unfinished[0].diagnosis, yield* db.stats]).toMatchObject([{ holders }, { inUse: 2 }])
  })

  story("P3: a copy that was left behind is stopped when it starts", function* () {
    const { delays, item, learn, running } = yield* sharing()
    yield* learn
    delays.set(1, 30).set(2, 1000)
    yield* Effect.fork(Fanout.all([item(1), item(2)]))
    yield* Effect.sleep(40)
    expect(yield* running).toHaveLength(1)
  })

  story("P4: a caller that gives up on it has no other caller's read killed", function* () {
    const { delays, item, learn, server } = yield* sharing()
    yield* learn
    delays.set(1, Infinity).set(2, 50)
    const [, other] = yield* Effect.all([Effect.either(Effect.timeout(item(1), 3)), item(2)], together)
    yield* cleanedUp
    expect([other, (yield* server.killed).map(({ params }) => params)]).toEqual([[{ n: 2 }], [[1]]])
  })

  story("P4: it is not killed for the sake of one behind it that was abandoned", function* () {
    const { delays, item, learn, server } = yield* sharing()
    yield* learn
    delays.set(1, 50).set(2, Infinity)
    const [first] = yield* Effect.all([item(1), Effect.either(Effect.timeout(item(2), 3))], together)
    yield* cleanedUp
    expect([first, (yield* server.killed).map(({ params }) => params)]).toEqual([[{ n: 1 }], [[2]]])
  })
})

describe("reads that are declared short", () => {
  story("share a round trip from their first run", function* () {
    const { declared, observe, server } = yield* sharing()
    yield* server.on("SELECT far", { replyDelay: 10 })
    expect((yield* observe(Fanout.forEach(Array.range(1, 100), () => declared("SELECT far")))).took).toBe(10)
  })

  story("each have their own error, and the others still run", function* () {
    const { db, declared } = yield* sharing()
    const results = yield* Fanout.settled(["SELECT 1", "SELECT 2 FAIL 1054", "SELECT 3"].map(declared))
    expect(results).toMatchObject([
      Either.right([{ n: 1 }]),
      Either.left({ errno: 1054, branch: "1" }),
      Either.right([{ n: 3 }])
    ])
    yield* cleanedUp
    expect(yield* db.stats).toMatchObject({ inUse: 0 })
  })

  story("lose only the one that was running with their link", function* () {
    const { declared, server } = yield* sharing()
    yield* Effect.fork(Effect.delay(server.cut(), 10))
    expect(yield* Fanout.settled(["SELECT 1", "SELECT HANG", "SELECT 3"].map(declared))).toMatchObject([
      Either.right([{ n: 1 }]),
      Either.left({ reason: "connectionLost", retryable: true }),
      Either.right([{ n: 3 }])
    ])
  })

  story("all hear of a failed login", function* () {
    const { declared, server } = yield* sharing()
    yield* server.down
    const refused = Either.left({ reason: "connectionFailed" })
    expect(yield* Fanout.settled(["SELECT 1", "SELECT 2"].map(declared))).toMatchObject([refused, refused])
  })

  story("P3: are stopped by one KILL, and then their connection is used again", function* () {
    const { declared, killed, read, server } = yield* sharing({ maxConnections: 1 })
    const reads = ["SELECT 1", "SELECT 2 HANG", "SELECT 3 HANG", "SELECT 4 HANG"].map(declared)
    const error = yield* failure("DeadlineExceeded", Fanout.all(reads, { within: 100 }))
    expect([yield* now, error.branches]).toEqual([100, ["1", "2", "3"]])
    expect(yield* read("SELECT 5 AFTER 200")).toEqual([{ n: 5 }])
    const connections = new Set((yield* server.statements).map(({ connection }) => connection))
    expect([yield* killed, connections.size]).toEqual([["SELECT 2 HANG"], 1])
  })

  story("are not run again after a sibling's failure has ended their fan-out", function* () {
    const { db, declared, server } = yield* sharing()
    yield* failure("SqlError", Fanout.all(["SELECT 1 FAIL 1054", "SELECT HANG"].map(declared)))
    yield* cleanedUp
    expect(yield* server.statements).toMatchObject([{ status: "failed" }, { status: "skipped" }])
    expect(yield* db.stats).toMatchObject({ idle: 1, inUse: 0 })
  })

  story("are never sent if their deadline passes in the queue", function* () {
    const { db, declared, read, sent } = yield* sharing({ maxConnections: 1 })
    yield* Effect.fork(read("SELECT 0 AFTER 200"))
    yield* Effect.sleep(1)
    yield* failure("DeadlineExceeded", Fanout.all(["SELECT 1", "SELECT 2"].map(declared), { within: 100 }))
    yield* cleanedUp
    expect([yield* sent, yield* db.stats]).toMatchObject([["SELECT 0 AFTER 200"], { idle: 1, waiting: 0 }])
  })

  story("keep their place in the queue when the first of them gives up", function* () {
    const { declared, read, sent } = yield* sharing({ maxConnections: 1 })
    yield* Effect.fork(read("SELECT 0 AFTER 200"))
    yield* Effect.sleep(1)
    const later = yield* Effect.fork(Effect.delay(read("SELECT 3"), 5))
    yield* Effect.all([Effect.either(Effect.timeout(declared("SELECT 1"), 10)), declared("SELECT 2")], together)
    yield* Fiber.join(later)
    expect(yield* sent).toEqual(["SELECT 0 AFTER 200", "SELECT 2", "SELECT 3"])
  })

  story("do not share if they take locks, or are in other schemas", function* () {
    const { db, declared, observe, server } = yield* sharing()
    const locking = declared("SELECT 1 FOR UPDATE")
    expect((yield* observe(Fanout.all([locking, locking]))).trips).toEqual([1, 1])
    const [a, b] = [db.schema("a"), db.schema("b")]
    const reads = Fanout.forEach([a, b, a, b], (one) => one.query(one`SELECT 1`, { pipeline: true }))
    expect((yield* observe(reads)).trips).toEqual([2, 2])
    expect((yield* server.statements).slice(2).map(({ schema }) => schema)).toEqual(["a", "a", "b", "b"])
  })
})

describe("in a transaction", () => {
  story("a fan-out takes one round trip from its first run", function* () {
    const { db, observe, page } = yield* sharing()
    expect((yield* observe(db.transaction(page, { readOnly: true }))).trips).toEqual([8])
  })

  story("no read overtakes a write, or falls behind one", function* () {
    const { db, read, server, write } = yield* sharing()
    const steps = [read("SELECT 1 FAIL 1054"), read("SELECT 2"), read("SELECT 3"), write("UPDATE"), read("SELECT 4")]
    yield* db.transaction(Fanout.settled(steps as Array<Effect.Effect<unknown, unknown>>))
    const ran = (yield* server.statements).filter(({ status }) => status !== "skipped").map(({ sql }) => sql)
    expect(ran).toEqual(["BEGIN", "SELECT 1 FAIL 1054", "SELECT 2", "SELECT 3", "UPDATE", "SELECT 4", "COMMIT"])
  })

  story("P4: an optional read that is killed takes no other with it", function* () {
    const { db, killed, read } = yield* sharing()
    const reads = [Fanout.optional(read("SELECT 1 HANG"), { within: 20 }), Fanout.optional(read("SELECT 2 AFTER 5"))]
    expect(yield* db.transaction(Fanout.all(reads))).toMatchObject([
      { _tag: Either.left(0)._tag },
      Either.right([{ n: 2 }])
    ])
    expect(yield* killed).toEqual(["SELECT 1 HANG"])
  })

  story("P8: no read runs after a deadlock", function* () {
    const { db, read, server } = yield* sharing()
    yield* Effect.flip(db.transaction(Fanout.settled(["SELECT 1 FAIL 1213", "SELECT 2"].map(read))))
    expect((yield* server.statements).filter(({ sql }) => sql === "SELECT 2")).toMatchObject([{ status: "skipped" }])
  })
})

story("behind a host that takes one statement at a time, reads keep their order and share nothing", function* () {
  const server = yield* FakeServer.make({ multipleStatements: false, script: [["SELECT", { delay: 1 }]] })
  const db = yield* server.database()
  const reads = Fanout.forEach(eight, (n) => db.query(db`SELECT ${n}`, { pipeline: true }))
  yield* Effect.all([reads, db.transaction(reads)])
  const statements = (yield* server.statements).filter(({ sql }) => sql.startsWith("SELECT"))
  expect(statements.slice(8).map(({ params }) => params[0])).toEqual(eight)
  expect([statements.length, yield* server.breaches]).toEqual([16, []])
})
