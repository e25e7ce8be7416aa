// Where a statement goes in a transaction, and what becomes of a resolver's batch when its callers leave.
import { Database, Deadline, Shards } from "@effect-fanout/core"
import { SortKey } from "@effect-fanout/mysql"
import { describe, expect, it } from "@effect/vitest"
import { Effect, Fiber, Redacted, Stream, TestClock } from "effect"
import { sqlResolver, together } from "../../../core/test/support/resolvers.js"
import { onLiveClock } from "../../src/testing/internal/liveClock.js"
import { freshDatabase } from "../support/index.js"
import { expire, makeDatabase, shop, startUntil, verdicts } from "../support/shop.js"

const undone = (db, body) => Effect.flip(db.transaction(Effect.flip(body)))

const twoSchemas = (options = {}) =>
  Effect.gen(function* () {
    const first = yield* shop({ maxConnections: 1, ...options })
    const other = yield* freshDatabase
    yield* other.admin(`GRANT ALL ON ${other.name}.* TO ${first.site.name}; CREATE TABLE orders (id INT PRIMARY KEY)`)
    const otherOrders = Effect.map(other.admin("SELECT id FROM orders ORDER BY id"), (rows) => rows.map(({ id }) => id))
    return { ...first, other, otherOrders }
  })

describe("P8: in a transaction", () => {
  it.scoped.each([false, true])(
    "another schema shares its fate, and each statement its schema (ledger: %s)",
    (ledger) =>
      Effect.gen(function* () {
        const { db, orders, other, otherOrders, site } = yield* twoSchemas({ ledger })
        const view = db.schema(other.name)
        const order = (sql, id) => sql`INSERT INTO orders VALUES (${id})`
        const ids = (sql) => Effect.map(sql`SELECT id FROM orders WHERE id > ${0}`.values, (rows: []) => rows.flat())
        const body = Effect.gen(function* () {
          yield* Effect.all([order(view, 1), order(db, 2), order(view, 3)], { concurrency: "unbounded" })
          yield* undone(view, Effect.all([order(view, 4), order(db, 5)]))
          yield* view.batch([order(view, 6), order(view, 7)])
          return [yield* ids(db), yield* ids(view)]
        })
        const expected = [[2], [1, 3, 6, 7]]
        expect(yield* undone(db, body)).toEqual(expected)
        expect([yield* orders, yield* otherOrders]).toEqual([[], []])
        expect(yield* db`SELECT DATABASE()`.values).toEqual([[site.name]])
        expect(yield* db.transaction(body)).toEqual(expected)
        expect([yield* orders, yield* otherOrders]).toEqual(expected)
        yield* db.transaction(view.batch([order(view, 8)]))
        expect([yield* ids(db), yield* otherOrders]).toEqual([[2], [1, 3, 6, 7, 8]])
      })
  )

  it.scoped("a client without a schema does not inherit that of the statement before", () =>
    Effect.gen(function* () {
      const { orders, site } = yield* shop()
      const url = Redacted.make(new URL("/", Redacted.value(site.url)).href)
      const db = yield* onLiveClock(makeDatabase({ url, maxConnections: 1 }))
      const body = Effect.gen(function* () {
        yield* db.schema(site.name)`INSERT INTO orders VALUES (1)`
        yield* Effect.flip(db`INSERT INTO orders VALUES (2)`)
        yield* db`INSERT INTO ${db(site.name)}.orders VALUES (3)`
      })
      yield* db.transaction(body)
      expect([yield* orders, yield* db`SELECT DATABASE()`.values]).toEqual([[1, 3], [[null]]])
    })
  )

  it.scoped("shards that are schemas of its pool join it, and a shard on another pool is refused", () =>
    Effect.gen(function* () {
      const { db, orders, other, otherOrders } = yield* twoSchemas({ maxConnections: 2 })
      const far = yield* shop()
      const shards = yield* Shards.make({ a: db, b: db.schema(other.name), far: far.db })
      const { client } = shards
      const insert = (id) => client.write(client`INSERT INTO orders VALUES (${id})`)
      const body = Effect.gen(function* () {
        yield* shards.only(["a", "b"]).scatter(() => insert(1))
        expect(yield* Effect.flip(shards.on("far")(insert(2)))).toMatchObject({ detail: "outsideTransaction" })
        yield* Database.outsideTransaction(shards.on("far")(insert(3)))
        const merged = shards.stream((sql) => sql`SELECT id FROM orders`, { orderBy: [SortKey.number("id")] })
        return [...(yield* Stream.runCollect(merged))]
      })
      expect(yield* shards.on("a")(undone(client, body))).toEqual([{ id: 1 }, { id: 1 }, { id: 3 }])
      expect([yield* orders, yield* otherOrders, yield* far.orders]).toEqual([[], [], [3]])
    })
  )
})

describe("a resolver's batch", () => {
  /** Its callers go on once TestClock has moved past the window in which it collects them. */
  const afterWindow = <A, E, R>(moment: Effect.Effect<A, E, R>) => Effect.zipRight(TestClock.adjust(1), moment)

  it.scoped("P1: is not sent after its deadline, so a retry writes one row", () =>
    Effect.gen(function* () {
      const { column, db, endless, running, site, stats } = yield* shop({ maxConnections: 1 })
      yield* site.admin("CREATE TABLE log (n INT)")
      const insert = yield* sqlResolver((ids) => db`INSERT INTO log ${db.insert(ids.map((n) => ({ n })))}`)
      const busy = yield* startUntil(endless, running(1))
      for (let attempt = 0; attempt < 3; attempt++) {
        expect((yield* expire(insert(1), afterWindow(stats({ waiting: 1 })))).retryable).toBe(true)
        yield* stats({ waiting: 0 })
      }
      yield* Fiber.interrupt(busy)
      yield* Fiber.join(yield* Effect.zipLeft(Effect.fork(insert(1)), afterWindow(Effect.void)))
      expect(yield* column("SELECT n FROM log")).toEqual([1])
    })
  )

  it.scoped("P6: goes on for the caller who stays, and tells the one who left of its row", () =>
    Effect.gen(function* () {
      const { db, lock, quantities, running } = yield* shop()
      const take = yield* sqlResolver((ids) => db`UPDATE stock SET qty = qty - 1 WHERE ${db.in("id", ids)}`)
      const { release } = yield* lock(1)
      const stays = yield* Effect.fork(Deadline.within(take(1), "1 hour"))
      const error = yield* expire(take(2), afterWindow(running(1)))
      yield* release
      yield* Fiber.join(stays)
      expect([error.retryable, yield* verdicts(error.unfinished)]).toEqual([false, ["Completed"]])
      expect(yield* quantities).toEqual([9, 9, 10])
    })
  )

  it.scoped.each([true, false])("P3: stops when every caller has gone (across fibers: %s)", (acrossFibers) =>
    Effect.gen(function* () {
      const { endless, recovered, running } = yield* shop()
      const find = yield* sqlResolver(() => endless, acrossFibers)
      const callers = yield* startUntil(Deadline.within(together([find(1), find(2)]), 10_000), afterWindow(running(1)))
      yield* TestClock.adjust("11 seconds")
      expect(yield* Effect.flip(Fiber.join(callers))).toMatchObject({ _tag: "DeadlineExceeded" })
      yield* recovered
    })
  )

  it.scoped.each([true, false])("P3: stops when a caller with no deadline is interrupted (%s)", (acrossFibers) =>
    Effect.gen(function* () {
      const { endless, recovered, running } = yield* shop()
      const find = yield* sqlResolver(() => endless, acrossFibers)
      yield* Fiber.interrupt(yield* startUntil(find(1), afterWindow(running(1))))
      yield* recovered
    })
  )
})
