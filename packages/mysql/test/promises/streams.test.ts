import { Database } from "@effect-fanout/core"
import { describe, expect, it } from "@effect/vitest"
import { Chunk, Effect, Fiber, Stream } from "effect"
import { admin, eventually, type Untyped } from "../support/index.js"
import { billionRows, expire, shop, startUntil } from "../support/shop.js"

const setUp = (config = {}) =>
  Effect.gen(function* () {
    const context = yield* shop({ maxConnections: 1, ...config })
    const resume = yield* Effect.makeLatch()
    return {
      ...context,
      billion: yield* billionRows(context),
      before: yield* context.thread,
      resume: resume.open,
      /** A consumer that stops at its first rows, until `resume`. */
      slowly: (stream) => Stream.mapChunksEffect(stream, (rows) => Effect.as(resume.await, rows)),
      /** Waits until the buffers are full, and the server cannot write. */
      stalled: eventually(Effect.replicateEffect(context.site.running, 5), (samples) =>
        samples.every(([thread]) => /Sending to client|Writing to net/.test(thread?.state))
      )
    }
  })

describe.each([
  ["statement.stream", (_, statement) => statement.stream],
  ["db.stream", (db, statement) => db.stream(statement)]
])("%s", (_, streamOf) => {
  it.scoped("gives every row in order across many pauses, whatever maxRows is", () =>
    Effect.gen(function* () {
      const { db } = yield* setUp({ maxRows: 10 })
      const statement = db`SELECT (a.n - 1) * 1000 + b.n - 1 AS n FROM numbers a, numbers b WHERE a.n <= 20 ORDER BY 1`
      const rows = yield* Stream.runCollect(Stream.tap(streamOf(db, statement), () => Effect.yieldNow()))
      expect(Array.from(rows, ({ n }: Untyped) => n)).toEqual(Array.from(Array(20_000).keys()))
    })
  )

  it.scoped("P3: take(10) with a slow consumer stops the server, and keeps the connection", () =>
    Effect.gen(function* () {
      const { before, billion, db, recovered, resume, slowly, stalled, thread } = yield* setUp()
      const reading = yield* startUntil(Stream.runCollect(Stream.take(slowly(streamOf(db, billion)), 10)), stalled)
      yield* resume
      expect(Chunk.size(yield* Fiber.join(reading))).toBe(10)
      yield* recovered
      expect(yield* thread).toBe(before)
    })
  )

  it.scoped("P1: a deadline stops a paused stream", () =>
    Effect.gen(function* () {
      const { before, billion, db, recovered, slowly, stalled, thread } = yield* setUp()
      yield* expire(Stream.runDrain(slowly(streamOf(db, billion))), stalled)
      yield* recovered
      expect(yield* thread).toBe(before)
    })
  )

  it.scoped.each([
    ["its link is cut", ({ proxy }) => proxy.cut, "connectionLost"],
    ["its connection is killed", ({ before }) => admin("KILL CONNECTION ?", [before]), "connectionLost"],
    ["its statement is killed", ({ before }) => admin("KILL QUERY ?", [before]), "interrupted"]
  ])("P9: fails, and never just ends, when %s", ([, fault, reason]) =>
    Effect.gen(function* () {
      const context = yield* setUp()
      const { billion, db, recovered, resume, slowly, stalled } = context
      const reading = yield* startUntil(Stream.runDrain(slowly(streamOf(db, billion))), stalled)
      yield* fault(context)
      yield* resume
      expect(yield* Effect.flip(Database.refine(Fiber.join(reading)))).toMatchObject({ _tag: "SqlError", reason })
      yield* recovered
    })
  )

  it.scoped("P9: fails when the server gives up on a paused reader", () =>
    Effect.gen(function* () {
      const { billion, db, resume, running, slowly } = yield* setUp({ sessionVariables: { net_write_timeout: 1 } })
      const reading = yield* startUntil(Stream.runDrain(slowly(streamOf(db, billion))), running(1))
      yield* running(0)
      yield* resume
      expect(yield* Effect.flip(Fiber.join(reading))).toMatchObject({ reason: "connectionLost" })
    })
  )

  it.scoped("P9: fails after the rows that came before a server's error", () =>
    Effect.gen(function* () {
      const { db, recovered } = yield* setUp()
      const statement = db`SELECT n, (SELECT id FROM stock WHERE id = 1 OR n = 4) AS id FROM numbers ORDER BY n`
      const seen = []
      const error = yield* Effect.flip(
        Stream.runForEach(streamOf(db, statement), ({ n }: Untyped) => Effect.succeed(seen.push(n)))
      )
      expect(seen).toEqual([1, 2, 3])
      expect(error).toMatchObject({ errno: 1242 })
      yield* recovered
    })
  )

  it.scoped("P8: sees its transaction's writes, and stopping early still lets that commit", () =>
    Effect.gen(function* () {
      const { billion, db, order, orders } = yield* setUp()
      const own = Stream.runCollect(streamOf(db, db`SELECT id FROM orders`))
      const [, rows] = yield* db.transaction(
        Effect.all([order(1), own, Stream.runHead(streamOf(db, billion)), order(2)])
      )
      expect(Array.from(rows)).toEqual([{ id: 1 }])
      expect(yield* orders).toEqual([1, 2])
    })
  )
})
