import { Database, Fanout } from "@effect-fanout/core"
import { LocalServer } from "@effect-fanout/mysql/testing"
import { describe, expect, it } from "@effect/vitest"
import { Effect, Fiber, TestClock } from "effect"
import { admin, eventually, queryAt, type Untyped } from "../support/index.js"
import { billionRows, shop, startUntil } from "../support/shop.js"

const gone = (site, id) => eventually(site.connections, (all) => all.every((thread) => thread.id !== id))

describe("P10: everything is bounded", () => {
  it.scoped("the pool: a wider fan-out queues and finishes, with one more connection for KILL", () =>
    Effect.gen(function* () {
      const { db, proxy } = yield* shop({ maxConnections: 3 })
      const numbers = Array.from(Array(200).keys())
      const rows = yield* Fanout.forEach(numbers, (n) => db.query(db`SELECT ${n} + 0 AS n`))
      expect(rows).toEqual(numbers.map((n) => [{ n }]))
      expect(yield* eventually(proxy.connections, ({ total }) => total >= 4)).toEqual({ open: 4, peak: 4, total: 4 })
    })
  )

  it.scoped("the wait queue: one caller too many is refused, and the rest are served", () =>
    Effect.gen(function* () {
      const { db, lock, order, orders, running, stats, take } = yield* shop({ maxConnections: 1, maxWaiting: 2 })
      const held = yield* lock(1)
      yield* startUntil(take(1), running(1))
      const waiting = yield* startUntil(Effect.all([order(1), order(2)], { concurrency: 2 }), stats({ waiting: 2 }))
      const error = yield* Effect.flip(db.write(order(3)))
      expect(error).toMatchObject({ _tag: "Rejected", reason: "overloaded", retryable: true })
      yield* held.release
      yield* Fiber.join(waiting)
      expect(yield* orders).toEqual([1, 2])
    })
  )

  it.scoped("optional work: it leaves connections for required work", () =>
    Effect.gen(function* () {
      const { db, endless, recovered, running } = yield* shop({ maxConnections: 4 })
      const optional = yield* startUntil(Fanout.all(Array(8).fill(Fanout.optional(endless))), running(2))
      expect(yield* db`SELECT 1 AS n`).toEqual([{ n: 1 }])
      yield* running(2)
      yield* Fiber.interrupt(optional)
      yield* recovered
    })
  )

  it.scoped("prepared statements: the server keeps no more than the cache holds", () =>
    Effect.gen(function* () {
      const { db } = yield* shop({ maxConnections: 1, maxPreparedStatements: 8, protocol: "prepared" })
      for (let n = 0; n < 50; n++) yield* db.unsafe(`SELECT ${n}`)
      const status = yield* db`SHOW SESSION STATUS WHERE Variable_name IN ('Com_stmt_prepare', 'Com_stmt_close')`
        .unprepared
      expect(status.map((row) => Number(row.Value))).toEqual([42, 50])
    })
  )

  it.scoped("buffered rows: maxRows are given, and one more fails", () =>
    Effect.gen(function* () {
      const { db, recovered } = yield* shop({ maxRows: 2 })
      const first = (count) => db.unsafe(`SELECT id FROM stock ORDER BY id LIMIT ${count}`)
      expect(yield* first(2)).toEqual([{ id: 1 }, { id: 2 }])
      for (const tooMany of [first(3), first(3).unprepared, first(3).values, first(3).raw, db.query(first(3))]) {
        expect(yield* Effect.flip<unknown, unknown, never>(tooMany)).toMatchObject({
          _tag: "SqlError",
          reason: "tooManyRows"
        })
      }
      yield* recovered
    })
  )

  it.scoped("buffered rows: a huge result is stopped on the server", () =>
    Effect.gen(function* () {
      const context = yield* shop({ maxConnections: 1, maxRows: 100 })
      const before = yield* context.thread
      expect(yield* Effect.flip(yield* billionRows(context))).toMatchObject({ reason: "tooManyRows" })
      yield* context.recovered
      expect(yield* context.thread).toBe(before)
    })
  )

  it.scoped("clean-up time: a silent server costs the connection, and the slot comes back", () =>
    Effect.gen(function* () {
      const { endless, proxy, recovered, running, stats } = yield* shop({ maxConnections: 1, cleanupBudget: 500 })
      const fiber = yield* startUntil(endless, running(1))
      yield* proxy.silence
      yield* Fiber.interrupt(fiber)
      yield* stats({ open: 0 })
      yield* proxy.heal
      yield* recovered
    })
  )

  it.scoped("idle time: a connection is closed between 90 and 100% of the limit", () =>
    Effect.gen(function* () {
      const { db, site, thread } = yield* shop({ testClock: true, idleTimeout: "100 seconds" })
      const id = yield* thread
      yield* TestClock.adjust("89 seconds")
      expect(yield* db.stats).toMatchObject({ idle: 1 })
      yield* TestClock.adjust("11 seconds")
      expect(yield* db.stats).toMatchObject({ open: 0 })
      yield* gone(site, id)
    })
  )

  it.scoped("lifetime: an old connection finishes its transaction, and is not lent again", () =>
    Effect.gen(function* () {
      const { db, site, thread } = yield* shop({ testClock: true, maxConnections: 1, maxLifetime: "10 seconds" })
      const [first, , last] = yield* db.transaction(Effect.all([thread, TestClock.adjust("10 seconds"), thread]))
      expect(last).toBe(first)
      expect(yield* thread).not.toBe(first)
      yield* gone(site, first)
    })
  )
})

describe("a dead idle connection is replaced before anything is sent on it", () => {
  it.scoped("after the server's wait_timeout", () =>
    Effect.gen(function* () {
      const { order, orders, site, stats, thread } = yield* shop({ sessionVariables: { wait_timeout: 1 } })
      yield* gone(site, yield* thread)
      yield* stats({ open: 0 })
      yield* order(1)
      expect(yield* orders).toEqual([1])
    })
  )

  it.scoped("after a KILL whose news never arrived", () =>
    Effect.gen(function* () {
      const { order, orders, proxy, site, stats, thread } = yield* shop({ testClock: true })
      const id = yield* thread
      yield* Effect.all([proxy.silence, admin("KILL ?", [id]), gone(site, id), TestClock.adjust("2 seconds")])
      const writing = yield* startUntil(order(1), stats({ waiting: 1 }))
      yield* proxy.heal
      yield* Fiber.join(writing)
      expect(yield* orders).toEqual([1])
    })
  )
})

describe("recovery", () => {
  it.scoped("callers fail while the server is down, and are served and cancelled again once it is back", () =>
    Effect.gen(function* () {
      const on = yield* LocalServer.make()
      const { db, endless, order, orders, recovered, running, site, stats } = yield* shop({
        on,
        maxConnections: 3
      })
      const inFlight = yield* startUntil(db.query(endless), running(1))
      yield* order(1)
      yield* on.kill
      expect(yield* Effect.flip(Fiber.join(inFlight))).toMatchObject({ reason: "connectionLost", retryable: true })
      yield* stats({ open: 0 })
      const errors = yield* Effect.all(Array(10).fill(Effect.flip(db.write(order(2)))), { concurrency: 10 })
      expect(errors.map((error: Untyped) => error.reason)).toEqual(Array(10).fill("connectionFailed"))
      expect(errors.every(Database.isRetryable)).toBe(true)

      yield* on.start
      // MySQL has forgotten its cached passwords, and takes the first login only over the socket.
      yield* queryAt(site.url, "DO 0", [], { socketPath: on.socketPath })
      yield* order(3)
      yield* Fiber.interrupt(yield* startUntil(Fanout.all([endless, endless, endless]), running(3)))
      yield* recovered
      expect(yield* orders).toEqual([1, 3])
    })
  )

  it.scoped("a user's connection limit below the pool's makes callers queue, not fail", () =>
    Effect.gen(function* () {
      const { db, site } = yield* shop({ maxConnections: 10 })
      yield* admin(`ALTER USER ${site.name} WITH MAX_USER_CONNECTIONS 3`)
      const threads = yield* Fanout.all(Array(30).fill(db.query(db`SELECT CONNECTION_ID() AS id, SLEEP(0.01)`)))
      expect(new Set(threads.map(([{ id }]: Untyped) => id)).size).toBeLessThanOrEqual(2)
    })
  )
})
