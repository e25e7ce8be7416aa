// Programs that wait for themselves, and locks that could outlive their holder.
import { Database, Deadline } from "@effect-fanout/core"
import { describe, expect } from "@effect/vitest"
import { Effect, Fiber, Stream } from "effect"
import { cleanedUp, exceeded, failure, now, setUp, story } from "./support/story.js"
import { logging } from "./support/witness.js"

describe("P8: a fiber that the body forks", () => {
  for (const [name, fork] of [
    ["child", Effect.fork],
    ["daemon", Effect.forkDaemon]
  ] as const) {
    story(`cannot hold up the ROLLBACK with a nested transaction: a ${name}`, function* () {
      const { applied, db, sent, server } = yield* setUp({ maxConnections: 1 })
      const nested = db.transaction(db.transaction(Effect.zipRight(db`INSERT inner`, Effect.never)))
      const body = Effect.all([db`INSERT outer`, fork(nested), Effect.sleep(10), Effect.fail("mine")])
      expect([yield* Effect.flip(db.transaction(body)), yield* now]).toEqual(["mine", 10])
      expect([(yield* sent).at(-1), yield* server.connections]).toMatchObject(["ROLLBACK", [{ inTransaction: false }]])
      yield* db`INSERT next`
      expect(yield* applied).toEqual(["INSERT next"])
    })
  }

  story("cannot hold it up with a statement, or with a stream that it does not read", function* () {
    const { db, running, server } = yield* setUp()
    yield* server.on("endless", () => ({ rows: Array.from({ length: 100_000 }, (_, n) => ({ n })) }))
    for (const held of [
      Effect.asVoid(db`UPDATE HANG`),
      Stream.runForEach(db.stream(db`SELECT endless`), () => Effect.never)
    ]) {
      const body = Effect.all([Effect.forkDaemon<void, unknown, never>(held), Effect.sleep(10), Effect.fail("mine")])
      expect(yield* Effect.flip(db.transaction(body))).toBe("mine")
      expect([yield* running, (yield* db.stats).inUse]).toEqual([[], 0])
    }
  })

  story("is refused once the outer transaction has rolled back", function* () {
    const { applied, db } = yield* setUp()
    const nested = db.transaction(Effect.delay(db`INSERT late`, 50))
    const body = Effect.flatMap(Effect.zipLeft(Effect.forkDaemon(nested), Effect.sleep(10)), Effect.fail)
    const straggler = (yield* Effect.flip(db.transaction(body))) as Fiber.Fiber<unknown, { _tag: "Rejected" }>
    expect([yield* Effect.flip(Fiber.join(straggler)), yield* applied]).toMatchObject([{ reason: "closed" }, []])
  })

  story("stops the COMMIT by abandoning a write just as the body ends", function* () {
    const { applied, db, server } = yield* setUp()
    yield* server.on("UPDATE", { delay: 50, onKill: "ignore" })
    const body = Effect.zipRight(Effect.forkDaemon(Effect.timeoutOption(db`UPDATE a`, 20)), Effect.sleep(10))
    yield* failure("Rejected", db.transaction(body))
    yield* cleanedUp
    expect(yield* applied).toEqual([])
  })

  story("stops the COMMIT by failing in a deadlock while the COMMIT waits for its turn", function* () {
    const { db, sent } = yield* setUp()
    const body = Effect.zipRight(Effect.forkDaemon(db`UPDATE FAIL 1213 AFTER 20`), Effect.sleep(10))
    expect((yield* failure("Rejected", db.transaction(body))).cause).toMatchObject({ reason: "deadlock" })
    expect(yield* sent).not.toContain("COMMIT")
  })
})

story("P8: a SAVEPOINT that failed is not rolled back to, since an older one has its name", function* () {
  const { applied, db, sent, server } = yield* setUp()
  const body = Effect.gen(function* () {
    yield* db.transaction(db`INSERT kept`)
    yield* server.once("SAVEPOINT", { error: 1105 })
    yield* failure("SqlError", db.transaction(db`INSERT never`))
  })
  yield* db.transaction(body)
  expect([yield* applied, (yield* sent).filter((sql) => sql.startsWith("ROLLBACK"))]).toEqual([["INSERT kept"], []])
})

describe("P7: an app's own lock", () => {
  const locked = <A, E>(db: Effect.Effect.Success<ReturnType<typeof setUp>>["db"], work: Effect.Effect<A, E>) =>
    Effect.acquireUseRelease(
      db`SELECT GET_LOCK('job', 0)`,
      () => work,
      () => Effect.ignore(db`SELECT RELEASE_LOCK('job')`)
    )

  story("is not left in the pool by a transaction that timed out", function* () {
    const { db, server } = yield* setUp({ maxConnections: 1 })
    const held = { locks: 0 }
    yield* server.on("GET_LOCK", (_, session) => (session.set("lock", true), { rows: [] }))
    yield* server.on("RELEASE_LOCK", (_, session) => (session.delete("lock"), { rows: [] }))
    yield* server.on("locks", (_, session) => ((held.locks += session.size), { rows: [] }))
    for (const work of [db`UPDATE HANG`, db`SELECT HANG`, Effect.never]) {
      yield* exceeded(100, db.transaction(locked(db, work)))
      yield* db`SELECT locks`
      yield* Effect.timeoutOption(db.withTransaction(locked(db, work)), 100)
      yield* db`SELECT locks`
    }
    expect(held.locks).toBe(0)
  })

  story("stays with a reserved connection through a pause that outlasts the clean-up budget", function* () {
    const { db, server } = yield* setUp({ cleanupBudget: "1 second" })
    const connection = yield* db.reserve
    const run = (sql: string) => connection.execute(sql, [], undefined)
    yield* run("SELECT GET_LOCK('job', 0)")
    yield* server.silence
    yield* Effect.timeoutOption(run("SELECT 1"), 200)
    yield* Effect.zipRight(Effect.sleep("4 seconds"), server.heal)
    expect(yield* run("SELECT 2")).toEqual([{ n: 2 }])
    expect(new Set((yield* server.statements).map((statement) => statement.connection)).size).toBe(1)
  })
})

describe("a program that waits for itself", () => {
  const rows = (count: number, filler = "") => ({ rows: Array.from({ length: count }, (_, n) => ({ n, filler })) })

  story("works if it runs a statement for each streamed row of its transaction", function* () {
    const { applied, db, server } = yield* setUp()
    yield* server.on("SELECT many", rows(3000))
    yield* db.transaction(Stream.runForEach(db.stream(db`SELECT many`), () => db`UPDATE row`))
    expect(yield* applied).toHaveLength(3000)
  })

  story("fails at once, with the cause, if those rows are too many to hold", function* () {
    const { applied, db, server } = yield* setUp()
    yield* server.on("SELECT many", rows(200, "x".repeat(2 ** 20)))
    const work = db.transaction(Stream.runForEach(db.stream(db`SELECT many`), () => db`UPDATE row`))
    expect(yield* failure("Rejected", work)).toMatchObject({
      detail: "selfDeadlock",
      message: expect.stringContaining("stream")
    })
    expect([yield* now, yield* applied]).toEqual([0, []])
  })

  story("fails at once if a nested transaction runs a statement of its outer one", function* () {
    const { db } = yield* setUp()
    const body = Effect.flatMap(Effect.context<never>(), (outer) => db.transaction(Effect.provide(db`INSERT a`, outer)))
    expect(yield* failure("Rejected", db.transaction(body))).toMatchObject({ detail: "selfDeadlock" })
    expect(yield* now).toBe(0)
  })

  story("is named in the log if a nested transaction joins a fiber of its outer one", function* () {
    const { db, messages } = yield* logging(setUp())
    const body = Effect.flatMap(Effect.fork(Effect.delay(db`INSERT a`, 10)), (outer) =>
      db.transaction(Fiber.join(outer))
    )
    yield* exceeded(5000, db.transaction(body))
    expect(messages).toEqual([expect.stringContaining("waits for a nested one")])
  })

  story("is not accused if a nested transaction is only slow on the server", function* () {
    const { db, messages } = yield* logging(setUp())
    const both = [db.transaction(db`UPDATE a AFTER 10000`), Effect.delay(db`INSERT b`, 10)]
    yield* db.transaction(Effect.all(both, { concurrency: 2 }))
    expect(messages).toEqual([])
  })

  for (const size of [1, 2, 10]) {
    story(`fails one caller if ${size} transactions fill the pool and each needs one more`, function* () {
      const { db } = yield* setUp({ maxConnections: size })
      const work = db.transaction(Effect.zipRight(Effect.sleep(10), Database.outsideTransaction(db`INSERT a`)))
      const errors = yield* Effect.all(
        Array.from({ length: size }, () => Effect.match(work, { onFailure: (error) => [error], onSuccess: () => [] })),
        { concurrency: size }
      )
      expect([errors.flat(), yield* now]).toMatchObject([[{ detail: "selfDeadlock", retryable: size > 1 }], 10])
    })
  }

  story("is named in the log if those transactions wait in fibers of their own", function* () {
    const { db, messages } = yield* logging(setUp({ maxConnections: 2 }))
    const second = Effect.flatMap(Effect.fork(Database.outsideTransaction(db`INSERT a`)), Fiber.join)
    const work = db.transaction(Effect.zipRight(Effect.sleep(10), second))
    yield* Effect.flip(Deadline.within(Effect.all([work, work], { concurrency: 2 }), "5 seconds"))
    expect(messages).toEqual([expect.stringContaining("raise maxConnections")])
  })
})
