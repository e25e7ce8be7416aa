// The promises, for each caller of a resolver's batch.
import { Database, Deadline, Fanout, Shards } from "@effect-fanout/core"
import { SqlClient } from "@effect/sql"
import { describe, expect } from "@effect/vitest"
import { Effect, Fiber } from "effect"
import { ownResolver, sqlResolver, together } from "./support/resolvers.js"
import { cleanedUp, exceeded, failure, now, setUp, story, verdicts } from "./support/story.js"

const all = <const T extends ReadonlyArray<Effect.Effect<unknown, unknown>>>(...effects: T) =>
  Effect.all(effects, { concurrency: "unbounded" })
const verdictsOf = ({ finished, unfinished }) => verdicts([...unfinished, ...finished])

/** One connection, which is busy for the first `busy` milliseconds. */
const busyFor = (busy: number) =>
  Effect.tap(setUp({ maxConnections: 1 }), ({ write }) => Effect.fork(write(`UPDATE busy AFTER ${busy}`)))

describe.each([true, false])("a batch (across fibers: %s)", (acrossFibers) => {
  story("P1: is not sent once its caller's deadline has passed, so a retry writes one row", function* () {
    const { applied, db } = yield* busyFor(350)
    const insert = yield* sqlResolver((ids) => db.unsafe(`INSERT ${ids}`), acrossFibers)
    yield* Effect.retry(Deadline.within(insert(1), 100), { while: Database.isRetryable })
    yield* cleanedUp
    expect(yield* applied).toEqual(["UPDATE busy AFTER 350", "INSERT 1"])
  })

  story("P3, P6: is killed at its caller's deadline, which tells of its write", function* () {
    const { db, killed } = yield* setUp()
    const insert = yield* sqlResolver(() => db.write(db`INSERT HANG`, { atomic: true }), acrossFibers)
    const error = yield* exceeded(100, together([insert(1), insert(2)]))
    expect([error.retryable, yield* verdictsOf(error), yield* killed]).toEqual([false, ["NotApplied"], ["INSERT HANG"]])
  })

  story("goes on for a daemon, and for a caller who cannot be interrupted", function* () {
    const { applied, db } = yield* setUp()
    const insert = yield* sqlResolver((ids) => db.unsafe(`INSERT ${ids} AFTER 200`), acrossFibers)
    yield* exceeded(100, Effect.zipRight(Effect.forkDaemon(together([insert(1), insert(2)])), Effect.never))
    yield* exceeded(100, Effect.uninterruptible(insert(3)))
    yield* cleanedUp
    expect(yield* applied).toEqual(["INSERT 1,2 AFTER 200", "INSERT 3 AFTER 200"])
  })

  story("P3: is killed when its caller leaves a shard's transaction", function* () {
    const { db, killed, sent } = yield* setUp()
    const shards = yield* Shards.make({ a: db })
    const find = yield* sqlResolver(() => db`SELECT HANG`, acrossFibers)
    const ask = shards.on("a")(db.transaction(find(1)))
    yield* Effect.timeoutOption(ask, 100)
    yield* cleanedUp
    expect([yield* killed, (yield* sent).at(-1)]).toEqual([["SELECT HANG"], "ROLLBACK"])
  })

  story("P6: is not retryable once one of its statements has written", function* () {
    const { db } = yield* setUp()
    const statements = Effect.all([db`INSERT a`, db.write(db`INSERT FAIL 1213`, { atomic: true })])
    const insert = yield* sqlResolver(() => statements, acrossFibers)
    const error = yield* failure("SqlError", insert(1))
    expect([error.errno, Database.isRetryable(error)]).toEqual([1213, false])
  })

  story("P8: is part of its caller's transaction, unless it is asked for outside", function* () {
    const { applied, db } = yield* setUp()
    const insert = yield* sqlResolver((ids) => db.unsafe(`INSERT ${ids}`), acrossFibers)
    const body = Effect.zipRight(insert(1), together([Database.outsideTransaction(insert(2)), Effect.void]))
    expect(yield* Effect.flip(db.transaction(Effect.zipRight(body, Effect.fail("no"))))).toBe("no")
    expect(yield* applied).toEqual(["INSERT 2"])
  })
})

describe("a batch of callers with different deadlines", () => {
  story("P6: goes on for the one who stays, and tells the other of the write", function* () {
    const { applied, db } = yield* busyFor(200)
    const insert = yield* sqlResolver((ids) => db.unsafe(`INSERT ${ids}`))
    const leaving = Effect.zip(exceeded(100, insert(1)), now)
    const [[error, at]] = yield* all(leaving, Deadline.within(insert(2), 1000))
    expect([at, error.retryable, yield* verdictsOf(error)]).toEqual([100, false, ["Completed"]])
    expect((yield* applied).at(-1)).toBe("INSERT 1,2")
  })

  story("P1: is never sent if all leave while it waits", function* () {
    const { db, sent } = yield* busyFor(300)
    const insert = yield* sqlResolver((ids) => db.unsafe(`INSERT ${ids}`))
    const errors = yield* all(exceeded(100, insert(1)), exceeded(200, insert(2)))
    expect(yield* Effect.forEach(errors, verdictsOf)).toEqual([["NotSent"], ["NotSent"]])
    yield* cleanedUp
    expect([errors[1].retryable, yield* sent]).toEqual([true, ["UPDATE busy AFTER 300"]])
  })

  story("P3: is killed when the last has left, and not before", function* () {
    const { db, killed, running } = yield* setUp()
    const find = yield* sqlResolver(() => db`SELECT HANG`)
    const callers = yield* Effect.fork(all(exceeded(100, find(1)), exceeded(200, find(2))))
    expect(yield* Effect.delay(running, 150)).toEqual(["SELECT HANG"])
    expect((yield* Fiber.join(callers)).map(({ retryable }) => retryable)).toEqual([true, true])
    expect(yield* Effect.delay(killed, 1)).toEqual(["SELECT HANG"])
  })

  story("P3: is killed when callers without a deadline have timed out, and answers one who stays", function* () {
    const { db, killed } = yield* setUp()
    const find = yield* sqlResolver((ids) => db.unsafe(`SELECT ${ids} AFTER 300`))
    yield* all(Effect.timeoutOption(find(1), 100), find(2))
    yield* all(Effect.timeoutOption(find(3), 100), Effect.timeoutOption(find(4), 200))
    expect(yield* Effect.delay(killed, 1)).toEqual(["SELECT 3,4 AFTER 300"])
  })

  story("P6: tells each of a write that was running", function* () {
    const { db, server } = yield* setUp()
    yield* server.on("INSERT", { delay: 300, onKill: "ignore", affectedRows: 2 })
    const insert = yield* sqlResolver(() => db.write(db`INSERT both`, { atomic: true }))
    const errors = yield* all(exceeded(100, insert(1)), exceeded(200, insert(2)))
    expect(errors.map(({ retryable }) => retryable)).toEqual([false, false])
    expect(yield* Effect.forEach(errors, verdictsOf)).toEqual([["Completed"], ["Completed"]])
  })

  story("P6: does not start to write for a caller who was told that it may retry", function* () {
    const { applied, db } = yield* setUp()
    const insert = yield* sqlResolver(() => Effect.zipRight(db`SELECT AFTER 150`, db.write(db`INSERT both`)))
    const errors = yield* all(exceeded(100, insert(1)), failure("Rejected", insert(2)))
    expect([errors.map(Database.isRetryable), yield* applied]).toEqual([[true, true], []])
  })

  story("P6: commits its own transaction for the one who stays", function* () {
    const { applied, db } = yield* busyFor(200)
    const insert = yield* sqlResolver(() => db.transaction(db`INSERT both`))
    const [error] = yield* all(exceeded(100, insert(1)), insert(2))
    expect([error.retryable, yield* verdictsOf(error)]).toEqual([false, ["Completed"]])
    expect((yield* applied).at(-1)).toBe("INSERT both")
  })

  story("P6: keeps a fan-out from being retried while it goes on for another caller", function* () {
    const { db, read } = yield* setUp()
    const insert = yield* sqlResolver(() => db`INSERT AFTER 100`)
    const fanout = Fanout.all([insert(1), read("SELECT FAIL 1213 AFTER 50")])
    const [error] = yield* all(Effect.flip(fanout), insert(2))
    expect(Database.isRetryable(error)).toBe(false)
  })

  story("is one statement for the branches of a fan-out", function* () {
    const { db, sent } = yield* busyFor(200)
    const insert = yield* sqlResolver((ids) => db.unsafe(`INSERT ${ids}`))
    const error = yield* failure("DeadlineExceeded", Fanout.all([insert(1), insert(2)], { within: 100 }))
    expect([error.retryable, yield* verdictsOf(error)]).toEqual([true, ["NotSent", "NotSent"]])
    yield* Fanout.all([insert(3), insert(4)], { within: 1000 })
    expect((yield* sent).slice(1)).toEqual(["INSERT 3,4"])
  })

  story("P8: never writes outside the transaction of one of them", function* () {
    const { applied, db } = yield* setUp()
    const insert = yield* sqlResolver((ids) => db.unsafe(`INSERT ${ids}`))
    yield* all(Effect.flip(db.transaction(Effect.zipRight(insert(1), Effect.fail("no")))), Effect.ignore(insert(2)))
    expect((yield* applied).filter((sql) => sql.includes("1"))).toEqual([])
  })
})

describe("a user's own resolver", () => {
  story("keeps the requests of a transaction in it, and those beside it out", function* () {
    const { applied, db } = yield* setUp()
    const insert = ownResolver((ids) => db.unsafe(`INSERT ${ids}`))
    const undone = db.transaction(Effect.zipRight(together([insert(1), insert(2)]), Effect.fail("no")))
    yield* together<unknown, unknown>([Effect.flip(undone), insert(3)])
    expect(yield* applied).toEqual(["INSERT 3"])
  })

  story("asks each shard for its own requests, and one shard's error is its own", function* () {
    const [a, b] = [yield* setUp(), yield* setUp()]
    yield* a.server.on("SELECT", { error: 1054 })
    const shards = yield* Shards.make({ a: a.db, b: b.db })
    const find = ownResolver((ids) => shards.client.unsafe(`SELECT ${ids}`))
    const results = yield* together<unknown, unknown>([
      Effect.flip(shards.on("a")(find(1))),
      shards.on("b")(together([find(2), find(3)]))
    ])
    expect(results).toMatchObject([{ errno: 1054 }, [[{ n: 2 }], [{ n: 2 }]]])
    expect([yield* a.sent, yield* b.sent]).toEqual([["SELECT 1"], ["SELECT 2,3"]])
  })
})

story("a loader that was made on one shard never answers for another", function* () {
  const [a, b] = [yield* setUp(), yield* setUp()]
  const shards = yield* Shards.make({ a: a.db, b: b.db })
  const make = Effect.flatMap(SqlClient.SqlClient, (sql) => sqlResolver(() => sql.unsafe("SELECT 1")))
  const find = yield* shards.on("a")(make)
  yield* shards.on("a")(find(1))
  const error = yield* failure("Rejected", Database.refine(shards.on("b")(find(1))))
  expect([error.message, yield* a.sent]).toEqual([expect.stringContaining("shards.client"), ["SELECT 1"]])
})
