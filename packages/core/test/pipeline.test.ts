// Reads that share a connection with their siblings.
import { Cleanup, type Database, Deadline, Fanout } from "@effect-fanout/core"
import { describe, expect } from "@effect/vitest"
import { Array, Effect, Either, Fiber } from "effect"
import { cleanedUp, failure, now, setUp, story } from "./support/story.js"

const pipelining = (options?: Database.Options) =>
  Effect.map(setUp(options), (context) => {
    const { db, server } = context
    const piped = (sql: string) => db.query(db.unsafe<{ n: number }>(sql), { pipeline: true })
    const connections = Effect.map(server.statements, (all) => all.map(({ connection }) => connection))
    return { ...context, piped, connections }
  })

story("siblings go out together on one connection, and each gets its own rows", function* () {
  const { connections, db, piped } = yield* pipelining()
  const rows = yield* Fanout.forEach(Array.range(1, 8), (n) => piped(`SELECT ${n}`))
  expect(rows).toEqual(Array.makeBy(8, (index) => [{ n: index + 1 }]))
  expect(yield* connections).toEqual(Array.replicate(1, 8))
  expect(yield* db.stats).toMatchObject({ idle: 1, inUse: 0 })
})

story("100 reads on a pool of 10 take one round trip, where they would take ten", function* () {
  const { piped, read, server } = yield* pipelining()
  yield* server.on("SELECT far", { replyDelay: 10 })
  yield* Fanout.forEach(Array.range(1, 100), () => piped("SELECT far"))
  expect(yield* now).toBe(10)
  yield* Fanout.forEach(Array.range(1, 100), () => read("SELECT far"))
  expect(yield* now).toBe(110)
})

story("a fan-out with a limit on concurrency keeps to it, and finishes", function* () {
  const { piped } = yield* pipelining({ maxConnections: 1 })
  const rows = yield* Fanout.forEach(Array.range(1, 40), (n) => piped(`SELECT ${n} AFTER 1`), { concurrency: 3 })
  expect(rows.flat().map(({ n }) => n)).toEqual(Array.range(1, 40))
})

story("an error belongs to its own statement", function* () {
  const { db, piped } = yield* pipelining()
  const results = yield* Fanout.settled([piped("SELECT 1"), piped("SELECT 2 FAIL 1054"), piped("SELECT 3")])
  expect(results).toMatchObject([
    Either.right([{ n: 1 }]),
    Either.left({ errno: 1054, branch: "1" }),
    Either.right([{ n: 3 }])
  ])
  yield* cleanedUp
  expect(yield* db.stats).toMatchObject({ idle: 1, inUse: 0 })
})

story("a lost link fails the reads that were not answered, as retryable", function* () {
  const { db, piped, server } = yield* pipelining()
  yield* Effect.fork(Effect.delay(server.cut(), 10))
  const lost = Either.left({ reason: "connectionLost", retryable: true })
  const results = yield* Fanout.settled([piped("SELECT 1"), piped("SELECT HANG"), piped("SELECT 3")])
  expect(results).toMatchObject([Either.right([{ n: 1 }]), lost, lost])
  yield* cleanedUp
  expect(yield* db.stats).toMatchObject({ open: 0 })
})

story("a failed login fails every read of the batch", function* () {
  const { piped, server } = yield* pipelining()
  yield* server.down
  const refused = Either.left({ reason: "connectionFailed" })
  expect(yield* Fanout.settled([piped("SELECT 1"), piped("SELECT 2")])).toMatchObject([refused, refused])
})

describe("when the reads are abandoned", () => {
  story("each is killed in turn, and only then is the connection used again", function* () {
    const { connections, killed, piped, read } = yield* pipelining({ maxConnections: 1 })
    const reads = [piped("SELECT 1"), piped("SELECT 2 HANG"), piped("SELECT 3 HANG"), piped("SELECT 4 HANG")]
    const error = yield* failure("DeadlineExceeded", Fanout.all(reads, { within: 100 }))
    expect([yield* now, error.branches]).toEqual([100, ["1", "2", "3"]])
    expect(yield* read("SELECT 5 AFTER 200")).toEqual([{ n: 5 }])
    expect([(yield* killed).length, yield* connections]).toEqual([3, [1, 1, 1, 1, 1]])
  })

  story("a sibling's failure stops the rest", function* () {
    const { db, killed, piped } = yield* pipelining()
    yield* failure("SqlError", Fanout.all([piped("SELECT 1 FAIL 1054"), piped("SELECT HANG")]))
    yield* cleanedUp
    expect([yield* killed, yield* db.stats]).toMatchObject([["SELECT HANG"], { idle: 1, inUse: 0 }])
  })

  story("those that still wait for a connection are never sent", function* () {
    const { db, piped, read, sent } = yield* pipelining({ maxConnections: 1 })
    yield* Effect.fork(read("SELECT 0 AFTER 200"))
    yield* Effect.sleep(1)
    yield* failure("DeadlineExceeded", Fanout.all([piped("SELECT 1"), piped("SELECT 2")], { within: 100 }))
    yield* cleanedUp
    expect([yield* sent, yield* db.stats]).toMatchObject([["SELECT 0 AFTER 200"], { idle: 1, waiting: 0 }])
  })

  story("no KILL reaches a read that is still wanted", function* () {
    const { killed, piped } = yield* pipelining()
    const wanted = yield* Effect.fork(Fanout.all([piped("SELECT 1 AFTER 80"), piped("SELECT 2 AFTER 80")]))
    const results = yield* Fanout.settled([
      Fanout.optional(piped("SELECT 3 HANG"), { within: 20 }),
      Deadline.within(piped("SELECT 4 HANG"), 30),
      Effect.timeout(piped("SELECT 5 HANG"), 40),
      piped("SELECT 6 AFTER 80")
    ])
    expect(results[3]).toEqual(Either.right([{ n: 6 }]))
    expect(yield* Fiber.join(wanted)).toEqual([[{ n: 1 }], [{ n: 2 }]])
    expect(yield* killed).toHaveLength(3)
  })
})

describe("a read that cannot be pipelined runs as usual", () => {
  type Context = Effect.Effect.Success<ReturnType<typeof pipelining>>
  const twice = <A, E>(one: Effect.Effect<A, E>) => Fanout.all([one, one])
  const ways: Record<string, (context: Context) => Effect.Effect<unknown, unknown>> = {
    "outside a fan-out": ({ piped }) => piped("SELECT 1"),
    "in a transaction": ({ db, piped }) => db.transaction(twice(piped("SELECT 1"))),
    "in a fiber of its own": ({ piped }) => twice(Effect.asVoid(piped("SELECT 1"))),
    "with a clean-up of its own": ({ db }) =>
      twice(db.query(db`SELECT 1`, { pipeline: true, cleanup: Cleanup.drain() })),
    "if it takes a named lock": ({ piped }) => twice(piped("SELECT GET_LOCK('a', 0)"))
  }
  for (const [name, way] of Object.entries(ways)) {
    story(name, function* () {
      const context = yield* pipelining()
      yield* way(context)
      const statements = yield* context.server.statements
      expect(statements.length).toBeGreaterThan(0)
      expect(statements.filter(({ pipelined }) => pipelined)).toEqual([])
    })
  }

  story("and each schema has connections of its own", function* () {
    const { db, server } = yield* pipelining()
    const [a, b] = [db.schema("a"), db.schema("b")]
    yield* Fanout.forEach([a, b, a, b], (one) => one.query(one`SELECT 1`, { pipeline: true }))
    const where = (yield* server.statements).map(({ connection, schema }) => `${schema}${connection}`)
    expect(where.sort()).toEqual(["a1", "a1", "b2", "b2"])
  })
})
