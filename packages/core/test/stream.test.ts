import type { Database } from "@effect-fanout/core"
import { describe, expect } from "@effect/vitest"
import { Chunk, Effect, Exit, Fiber, Scope, Stream, String } from "effect"
import { cleanedUp, collect, exceeded, now, setUp, story } from "./support/story.js"

/** `SELECT rows` gives the numbers up to `count`. `made` is how many the server has produced. */
const table = (count: number, behavior: object = {}, options?: Database.Options) =>
  Effect.gen(function* () {
    const context = yield* setUp(options)
    let made = 0
    function* rows() {
      for (let n = 1; n <= count; n++) yield { n: (made = n) }
    }
    yield* context.server.on("SELECT rows", () => ({ ...behavior, rows: rows() }))
    return { ...context, made: () => made }
  })

const ways = {
  "db.stream": (db: Database.Database) => db.stream(db<{ n: number }>`SELECT rows`),
  "a statement's stream": (db: Database.Database) => db<{ n: number }>`SELECT rows`.stream
}

for (const [name, way] of Object.entries(ways)) {
  const rowsOf: (db: Database.Database) => Stream.Stream<{ n: number }, unknown> = way

  describe(name, () => {
    story("gives every row in order, past maxRows, and frees its connection", function* () {
      const { db } = yield* table(1500, {}, { maxRows: 10 })
      const { error, seen } = yield* collect(rowsOf(db))
      expect([seen.map(({ n }) => n), error]).toEqual([
        Array.from({ length: 1500 }, (_, index) => index + 1),
        undefined
      ])
      expect(yield* db.stats).toMatchObject({ idle: 1, inUse: 0 })
    })

    story("applies name transforms", function* () {
      const { db } = yield* table(1, {}, { transformResultNames: String.toUpperCase })
      expect((yield* collect(rowsOf(db))).seen).toEqual([{ N: 1 }])
    })

    story("holds the server back for a slow consumer, and stops it when the consumer stops", function* () {
      const { db, killed, made } = yield* table(1_000_000)
      const { seen } = yield* collect(Stream.tap(Stream.take(rowsOf(db), 10), () => Effect.sleep(5)))
      expect([seen.length, yield* now]).toEqual([10, 50])
      yield* cleanedUp
      expect(made()).toBeLessThan(5000)
      expect([yield* killed, yield* db.stats]).toMatchObject([["SELECT rows"], { idle: 1, inUse: 0 }])
    })

    story("is back as soon as it is stopped early, however slow the KILL", function* () {
      const { db, killed, server } = yield* table(1_000_000, { rowDelay: 1 })
      yield* server.faults({ kill: { delay: 500 } })
      yield* Stream.runHead(rowsOf(db))
      expect(yield* now).toBe(0)
      yield* Effect.sleep(500)
      yield* cleanedUp
      // The second connection is the login that asked whether the server was still there.
      expect([yield* killed, yield* db.stats]).toMatchObject([["SELECT rows"], { idle: 2, inUse: 0 }])
    })

    story("reads ahead by bytes, so that large rows cannot fill memory", function* () {
      const { db, server } = yield* setUp()
      const text = "x".repeat(2 ** 20)
      let made = 0
      function* rows() {
        while (made < 600) yield { n: ++made, text }
      }
      yield* server.on("SELECT rows", () => ({ rows: rows(), rowDelay: 1 }))
      const stalled = yield* Effect.fork(Stream.runForEach(rowsOf(db), () => Effect.never))
      yield* Effect.sleep(300)
      expect(made).toBeGreaterThan(1)
      expect(made).toBeLessThan(32)
      yield* Fiber.interrupt(stalled)
      yield* cleanedUp
    })

    story("keeps none of the rows that arrive after its database has begun to close", function* () {
      const { made, server } = yield* table(20_000)
      yield* server.faults({ kill: { delay: 5 } })
      const scope = yield* Scope.make()
      const db = yield* Scope.extend(server.database(), scope)
      const stalled = Stream.tap(rowsOf(db), ({ n }) => (n === 1 ? Effect.sleep(100) : Effect.void))
      // A daemon is not told of the close while a passed deadline waits for its finalizer.
      let consumer: Fiber.Fiber<{ seen: Array<unknown>; error: unknown }>
      const start = Effect.map(Effect.forkDaemon(collect(stalled)), (fiber) => (consumer = fiber))
      const slowToStop = Effect.onInterrupt(Effect.never, () => Effect.sleep(500))
      yield* Effect.fork(exceeded(5, Effect.zipRight(start, slowToStop)))
      const before = yield* Effect.delay(Effect.sync(made), 10)
      yield* Scope.close(scope, Exit.void)
      const { error, seen } = yield* Fiber.join(consumer!)
      expect(made()).toBeGreaterThan(before)
      expect(seen.length).toBeLessThanOrEqual(before)
      expect(error).toHaveProperty("_tag", "SqlError")
    })

    story("P1: is cut by a deadline, while it waits for rows or for its consumer", function* () {
      const { db, killed, server } = yield* table(1_000_000)
      yield* exceeded(
        100,
        Stream.runForEach(rowsOf(db), () => Effect.sleep(40))
      )
      yield* server.on("SELECT rows", { delay: Infinity })
      const { retryable } = yield* exceeded(100, Stream.runDrain(rowsOf(db)))
      expect([yield* now, retryable]).toEqual([200, true])
      yield* cleanedUp
      expect(yield* killed).toHaveLength(2)
    })

    story("P1: is never sent if its deadline passes in the queue", function* () {
      const { db, sent } = yield* table(1, {}, { maxConnections: 1 })
      yield* Effect.scoped(Effect.zipRight(db.session, exceeded(100, Stream.runDrain(rowsOf(db)))))
      yield* cleanedUp
      expect(yield* sent).toEqual([])
    })

    story("P9: fails after its rows when the statement does", function* () {
      const { db } = yield* table(2, { error: 3024 })
      expect(yield* collect(rowsOf(db))).toMatchObject({ seen: [{ n: 1 }, { n: 2 }], error: { errno: 3024 } })
    })

    story("P9: fails when its link is lost", function* () {
      const { db, server } = yield* table(10, { rowDelay: 10 })
      yield* Effect.fork(Effect.delay(server.cut(), 25))
      const { error, seen } = yield* collect(rowsOf(db))
      expect([seen.length > 0 && seen.length < 10, error]).toMatchObject([true, { reason: "connectionLost" }])
    })

    story("P9: fails when its database closes", function* () {
      const { server } = yield* table(10, { rowDelay: 10, onKill: { rows: [] } })
      const scope = yield* Scope.make()
      const reader = yield* Effect.fork(collect(rowsOf(yield* Scope.extend(server.database(), scope))))
      yield* Effect.delay(Scope.close(scope, Exit.void), 25)
      expect((yield* Fiber.join(reader)).error).toMatchObject({ reason: "interrupted" })
    })

    story("runs in its transaction, which can commit after it was stopped early", function* () {
      const { applied, db, server } = yield* table(1_000_000)
      const first = yield* db.transaction(Effect.zipLeft(Stream.runCollect(Stream.take(rowsOf(db), 1)), db`INSERT a`))
      expect([Chunk.toArray(first), yield* applied]).toEqual([[{ n: 1 }], ["INSERT a"]])
      expect(new Set((yield* server.statements).map(({ transaction }) => transaction)).size).toBe(1)
    })
  })
}
