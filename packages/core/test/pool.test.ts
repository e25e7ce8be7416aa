import { Fanout } from "@effect-fanout/core"
import type { FakeServer } from "@effect-fanout/core/testing"
import { describe, expect, it } from "@effect/vitest"
import { Effect, Either, Fiber, Random, Stream, TestClock } from "effect"
import { after, expire, onFake, settle, sqlOf } from "./support/onFake.js"

const slow = { slow: { delay: 100, rows: [{ n: 1 }] } }
const together = <A, E>(count: number, effect: Effect.Effect<A, E>) =>
  Effect.replicateEffect(effect, count, { concurrency: "unbounded" })
const times = (entries: Effect.Effect<ReadonlyArray<{ readonly at: number }>>) =>
  Effect.map(entries, (all) => all.map(({ at }) => at))

describe("connecting", () => {
  it.scoped("is lazy, stops at maxConnections, and serves waiters in order", () =>
    Effect.gen(function* () {
      const { commands, db, server } = yield* onFake({ maxConnections: 2 }, slow)
      yield* settle
      expect(yield* server.log).toEqual([])
      const five = Effect.forEach([0, 1, 2, 3, 4], (n) => db`SELECT slow ${n}`, { concurrency: "unbounded" })
      yield* after(300, five)
      const order = (yield* server.statements).map(({ at, params }) => `${params[0]}@${at}`)
      expect(order).toEqual(["0@0", "1@0", "2@100", "3@100", "4@200"])
      expect(yield* commands("connect")).toHaveLength(2)
    })
  )

  it.scoped("goes on when its caller gives up, so short deadlines still fill the pool", () =>
    Effect.gen(function* () {
      const { commands, db, nextConnection, server } = yield* onFake()
      yield* server.faults({ connect: { delay: 250 } })
      yield* expire(db`SELECT 1`)
      yield* expire(db`SELECT 1`)
      yield* TestClock.adjust(50)
      expect(yield* db.stats).toMatchObject({ idle: 1, connecting: 0, waiting: 0 })
      expect([yield* nextConnection, (yield* commands("connect")).length]).toEqual([1, 1])
    })
  )

  it.scoped("to a silent server fails every waiter at connectTimeout", () =>
    Effect.gen(function* () {
      const { db, server } = yield* onFake({ maxConnections: 2, connectTimeout: 500 })
      yield* server.silence
      const errors = yield* after(500, together(6, Effect.flip(db`SELECT 1`)))
      expect(new Set(errors.map(({ message }) => message))).toEqual(
        new Set(["Could not connect to the server (ETIMEDOUT)."])
      )
      expect(yield* db.stats).toMatchObject({ open: 0, connecting: 0, waiting: 0 })
    })
  )

  it.scoped("that is refused leaves no timer to keep the process alive", () =>
    Effect.gen(function* () {
      const { db, fibers, server } = yield* onFake({ connectTimeout: "1 hour" })
      yield* server.down
      yield* after("1 minute", Effect.flip(db`SELECT 1`))
      expect(yield* fibers).toEqual([])
    })
  )

  it.scoped("that hangs does not keep a caller from an idle connection", () =>
    Effect.gen(function* () {
      const { db, nextConnection, server } = yield* onFake({}, slow)
      yield* nextConnection
      yield* server.faults({ connect: { delay: Infinity } })
      yield* after(200, together(2, db`SELECT slow`))
      yield* TestClock.adjust("2 seconds")
      expect(yield* db.stats).toMatchObject({ idle: 1, connecting: 1 })
      expect(yield* after(0, nextConnection)).toBe(1)
    })
  )

  it.scoped("to a full server makes do with the connections it has, and grows again later", () =>
    Effect.gen(function* () {
      const { commands, db, server } = yield* onFake({}, slow)
      yield* server.faults({ connectionLimit: 2 })
      expect(yield* after(500, together(10, db`SELECT slow`))).toHaveLength(10)
      expect((yield* commands("connect")).length).toBeLessThan(20)
      yield* server.heal
      yield* TestClock.adjust(100)
      yield* after(100, together(10, db`SELECT slow`))
    })
  )
})

describe("recovery", () => {
  it.scoped("callers fail at once while the server is down, and the whole pool comes back", () =>
    Effect.gen(function* () {
      const { commands, db, server } = yield* onFake({ maxConnections: 4 }, slow)
      yield* after(100, together(4, db`SELECT slow`))
      yield* server.down
      yield* settle
      const errors = yield* together(50, Effect.flip(db.write(db`UPDATE t`)))
      for (const error of errors) expect(error).toMatchObject({ reason: "connectionFailed", retryable: true })
      expect((yield* commands("connect")).length).toBeLessThanOrEqual(8)
      yield* server.heal
      yield* after(100, together(4, db`SELECT slow`))
      expect(yield* db.stats).toMatchObject({ open: 4, idle: 4 })
    })
  )

  it.scoped("a restart fails what runs, and serves those who waited", () =>
    Effect.gen(function* () {
      const { db, server } = yield* onFake({ maxConnections: 2 }, slow)
      const callers = yield* Effect.fork(together(4, Effect.either(db.query(db`SELECT slow`))))
      yield* TestClock.adjust(50)
      yield* server.restart
      const results = yield* after(100, Fiber.join(callers))
      const lost = { left: { reason: "connectionLost" } }
      expect(results).toMatchObject([lost, lost, { right: [{ n: 1 }] }, { right: [{ n: 1 }] }])
    })
  )

  it.scoped.each<[string, (server: FakeServer.FakeServer) => Effect.Effect<void>, number]>([
    ["was cut", (server) => server.cut(), 0],
    ["was cut unnoticed", (server) => server.cut({ unnoticed: true }), 0],
    ["has gone silent", (server) => server.faults({ ping: { delay: Infinity } }), 1000]
  ])("an idle link that %s is replaced before a write is sent on it", ([, kill, wait]) =>
    Effect.gen(function* () {
      const { db, nextConnection, server } = yield* onFake()
      yield* nextConnection
      yield* kill(server)
      yield* TestClock.adjust("2 seconds")
      yield* after(wait, db`UPDATE t`)
      expect((yield* server.statements).slice(1)).toMatchObject([{ connection: 2, applied: "yes" }])
      expect((yield* db.stats).open).toBe(1)
    })
  )

  it.scoped("a pool full of silent idle links costs a caller one ping's wait, not one for each", () =>
    Effect.gen(function* () {
      const { db, nextConnection, server } = yield* onFake({}, slow)
      yield* after(100, together(10, db`SELECT slow`))
      yield* server.faults({ ping: { delay: Infinity } })
      yield* TestClock.adjust("2 seconds")
      expect(yield* after("1 second", nextConnection)).toBe(11)
    })
  )

  it.scoped("a reset that costs its link leaves the idle ones alone", () =>
    Effect.gen(function* () {
      const { db, server } = yield* onFake({}, slow)
      yield* after(100, together(3, db`SELECT slow`))
      yield* server.faults({ reset: { drop: true } })
      yield* TestClock.adjust("2 seconds")
      yield* after(100, Effect.scoped(db.session))
      expect(yield* db.stats).toMatchObject({ open: 2, idle: 2 })
    })
  )

  it.scoped("a link in steady use is never pinged", () =>
    Effect.gen(function* () {
      const { commands, nextConnection } = yield* onFake()
      yield* Effect.replicateEffect(Effect.zipRight(nextConnection, TestClock.adjust(900)), 4)
      expect(yield* commands("ping")).toEqual([])
    })
  )
})

describe("age limits", () => {
  it.scoped.each([
    { options: { idleTimeout: 10_000 }, from: 100 },
    { options: { maxLifetime: 10_000 }, from: 0 }
  ])("$options closes idle connections at 90 to 100% of it, and not all at once", ({ from, options }) =>
    Effect.gen(function* () {
      const { commands, db, server } = yield* onFake(options, slow)
      yield* after(100, together(10, db`SELECT slow`))
      yield* TestClock.adjust(10_000)
      const ages = (yield* times(commands("close"))).map((at) => at - from)
      expect(ages.filter((age) => age >= 9000 && age <= 10_000)).toHaveLength(10)
      expect(new Set(ages).size).toBeGreaterThan(5)
      expect([yield* server.connections, [...(yield* TestClock.sleeps())]]).toEqual([[], []])
    }).pipe(Effect.withRandom(Random.make("jitter")))
  )

  it.scoped("light use keeps one connection, and lets the rest go", () =>
    Effect.gen(function* () {
      const { commands, db, nextConnection, server } = yield* onFake({ idleTimeout: 2000 }, slow)
      yield* after(100, together(5, db`SELECT slow`))
      yield* Effect.replicateEffect(Effect.zipRight(TestClock.adjust(500), nextConnection), 6)
      expect([(yield* server.connections).length, (yield* commands("connect")).length]).toEqual([1, 5])
    })
  )

  it.scoped("a connection past maxLifetime finishes its work, and is not lent again", () =>
    Effect.gen(function* () {
      const { db, server } = yield* onFake({ maxConnections: 1, maxLifetime: 50 }, slow)
      yield* after(200, together(2, db`SELECT slow`))
      expect((yield* server.statements).map(({ connection }) => connection)).toEqual([1, 2])
    })
  )
})

describe("P10: the wait queue is bounded", () => {
  it.scoped.each([0, 3])("with maxWaiting %s, the next caller is overloaded at once", (maxWaiting) =>
    Effect.gen(function* () {
      const { db, server } = yield* onFake({ maxConnections: 2, maxWaiting }, slow)
      const admitted = yield* Effect.fork(together(2 + maxWaiting, db`SELECT slow`))
      yield* settle
      expect(yield* Effect.flip(db.write(db`UPDATE t`))).toMatchObject({ _tag: "Rejected", reason: "overloaded" })
      yield* after(300, Fiber.join(admitted))
      expect(yield* sqlOf(server.statements)).not.toContain("UPDATE t")
    })
  )

  it.scoped("a waiter that gives up frees its place", () =>
    Effect.gen(function* () {
      const { db } = yield* onFake({ maxConnections: 1, maxWaiting: 1 })
      yield* db.session
      yield* Effect.replicateEffect(expire(db`SELECT 1`), 3)
      expect((yield* db.stats).waiting).toBe(0)
    })
  )

  it.scoped.each([0, 1])("a fan-out is one caller, however wide (maxWaiting %s)", (maxWaiting) =>
    Effect.gen(function* () {
      const { db } = yield* onFake({ maxConnections: 2, maxWaiting }, slow)
      const wide = Fanout.all(Array.from({ length: 20 }, () => db.query(db`SELECT slow`)))
      expect(yield* after(1000, wide)).toHaveLength(20)
    })
  )
})

describe("optional branches cannot starve required ones", () => {
  it.scoped("they hold at most maxOptional connections", () =>
    Effect.gen(function* () {
      const { db, nextConnection, server } = yield* onFake({ maxConnections: 4 })
      yield* Effect.fork(together(10, Fanout.optional(db`SELECT hang`)))
      yield* settle
      expect(yield* server.running).toHaveLength(2)
      expect(yield* after(0, nextConnection)).toBe(3)
    })
  )

  it.scoped("also while they are being cleaned up", () =>
    Effect.gen(function* () {
      const { db, server } = yield* onFake({ maxConnections: 2 }, { hang: { delay: Infinity, undoDelay: 500 } })
      const attempt = after(100, Fanout.optional(db`SELECT hang`, { within: 100 }))
      expect((yield* Effect.replicateEffect(attempt, 3)).every(Either.isLeft)).toBe(true)
      expect(yield* server.statements).toHaveLength(1)
      yield* TestClock.adjust(300)
      expect(yield* Fanout.optional(db`SELECT 1`)).toEqual(Either.right([{ n: 1 }]))
    })
  )

  it.scoped("required work that came later goes first", () =>
    Effect.gen(function* () {
      const { db, server } = yield* onFake({ maxConnections: 1 }, slow)
      const callers = [db`SELECT slow`, Fanout.optional(db`SELECT optional`), Effect.delay(db`SELECT required`, 50)]
      yield* after(100, Effect.all(callers, { concurrency: "unbounded" }))
      expect(yield* sqlOf(server.statements)).toEqual(["SELECT slow", "SELECT required", "SELECT optional"])
    })
  )

  it.scoped("and optional waiters do not use up its place in the queue", () =>
    Effect.gen(function* () {
      const { db } = yield* onFake({ maxConnections: 2, maxWaiting: 2 }, slow)
      yield* Effect.fork(together(3, Fanout.optional(db`SELECT hang`)))
      yield* settle
      expect(yield* after(200, together(2, db`SELECT slow`))).toHaveLength(2)
    })
  )
})

describe("P10: buffered rows are bounded", () => {
  const rows = (length: number) => Array.from({ length }, (_, n) => ({ n }))

  it.scoped("maxRows rows pass, one more fails, and a stream has no cap", () =>
    Effect.gen(function* () {
      const { db, nextConnection } = yield* onFake(
        { maxRows: 3 },
        { three: { rows: rows(3) }, four: { rows: rows(4) } }
      )
      expect(yield* db`SELECT three`).toEqual(rows(3))
      expect(yield* Effect.flip(db`SELECT four`)).toMatchObject({ reason: "tooManyRows", retryable: false })
      expect(yield* Stream.runCount(db`SELECT four`.stream)).toBe(4)
      yield* settle
      expect([yield* nextConnection, (yield* db.stats).inUse]).toEqual([expect.any(Number), 0])
    })
  )

  it.scoped("the caller fails at the first row too many, and the server stops", () =>
    Effect.gen(function* () {
      const { db, nextConnection, server } = yield* onFake({ maxRows: 3 }, { many: { rows: rows(1000), rowDelay: 10 } })
      expect(yield* after(30, Effect.flip(db.query(db`SELECT many`)))).toMatchObject({ reason: "tooManyRows" })
      expect([yield* sqlOf(server.killed), yield* nextConnection]).toEqual([["SELECT many"], 1])
    })
  )
})

it.scoped("each change of schema that hangs is given up at its own connectTimeout", () =>
  Effect.gen(function* () {
    const { commands, db, server } = yield* onFake({ maxConnections: 2, connectTimeout: 500 }, slow)
    yield* after(100, together(2, db`SELECT slow`))
    const hung = new Set([1, 2])
    yield* server.faults({ use: ({ connection }) => (hung.has(connection) ? { delay: Infinity } : {}) })
    const read = (schema: string, wait: number) => Effect.delay(db.schema(schema)`SELECT 1`, wait)
    yield* after(700, Effect.all([read("a", 0), read("b", 200)], { concurrency: 2 }))
    expect(yield* times(commands("use"))).toEqual([100, 300, 600, 800])
    expect((yield* server.statements).slice(2).map(({ schema }) => schema)).toEqual(["a", "b"])
  })
)
