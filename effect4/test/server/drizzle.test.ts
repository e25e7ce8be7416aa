// Drizzle 1.0's own Effect driver, on our client.
import { Database, Deadline, type DeadlineExceeded, Fanout, Shards } from "@effect-fanout/core"
import { Mysql, MysqlCluster, MysqlShards, SortKey } from "@effect-fanout/mysql"
import { fromDrizzle } from "@effect-fanout/mysql/Drizzle"
import { eq, sql } from "drizzle-orm"
import { makeWithDefaults } from "drizzle-orm/effect-mysql2"
import { bigint, datetime, int, mysqlTable, timestamp } from "drizzle-orm/mysql-core"
import { Effect, Fiber, Layer, Redacted } from "effect"
import { TestClock } from "effect/testing"
import { expect, onTestFinished, vi } from "vitest"
import { live, onTestClock } from "../support.js"
import { freshSite, onLiveClock, until } from "./support.js"

const table = "CREATE TABLE sales (id BIGINT PRIMARY KEY, qty INT NOT NULL DEFAULT 1, at DATETIME(3))"
const sales = mysqlTable("sales", {
  id: bigint({ mode: "number" }).primaryKey(),
  qty: int().notNull().default(1),
  at: datetime({ fsp: 3 })
})

const open = Effect.fnUntraced(function* (options: Mysql.Options = { exactDates: true }) {
  const site = yield* freshSite(`${table}; INSERT INTO sales (id) VALUES (1)`)
  const services = yield* onLiveClock(Layer.build(Mysql.layer({ url: site.proxy.url, ...options })))
  const [db, drizzle] = yield* Effect.provide(Effect.all([Database.Database, makeWithDefaults()]), services)
  const ids = Effect.map(site.admin("SELECT id FROM sales ORDER BY id"), (rows) => rows.map(({ id }) => id))
  const sleepers = site.admin(`SELECT id FROM information_schema.processlist
    WHERE db = DATABASE() AND id <> CONNECTION_ID() AND command <> 'Prepare' AND info LIKE '%sleep(600)%'`)
  /** Lets the deadline pass once the server sleeps, and waits until it has stopped. */
  const expire = Effect.fnUntraced(function* <A, E>(work: Effect.Effect<A, E>) {
    const fiber = yield* Effect.forkChild(Effect.flip(Deadline.within(work, "10 seconds")))
    yield* until(sleepers, (found) => found.length === 1)
    yield* TestClock.adjust("10 seconds")
    yield* until(sleepers, (found) => found.length === 0)
    return yield* Fiber.join(fiber)
  })
  return { ...site, db, drizzle, expire, ids, add: (id: number) => drizzle.insert(sales).values({ id }) }
})

const sleep = sql`sleep(600)`

live("it accepts each way to ask for dates as text, and reads back what it wrote", function* () {
  for (const options of [{ exactDates: true }, { poolConfig: { dateStrings: true } }]) {
    const { db, drizzle } = yield* open(options)
    const sale = { id: 2, qty: 3, at: new Date("2024-03-10T02:30:00.125Z") }
    expect(yield* drizzle.insert(sales).values(sale)).toMatchObject({ affectedRows: 1 })
    const second = () => drizzle.select().from(sales).orderBy(sales.id).limit(1).offset(1)
    expect([yield* second(), yield* db.query(fromDrizzle(second()))]).toEqual([[sale], [sale]])
  }
  expect(String(yield* Effect.exit(open({})))).toContain("dateStrings")
})

live("a TIMESTAMP is the instant, in a process outside UTC and under every layer", function* () {
  vi.stubEnv("TZ", "America/New_York")
  onTestFinished(() => void vi.unstubAllEnvs())
  const { admin, proxy } = yield* freshSite("CREATE TABLE visits (at TIMESTAMP NULL, made TIMESTAMP DEFAULT NOW())")
  const visits = mysqlTable("visits", { at: timestamp(), made: timestamp().notNull().defaultNow() })
  const at = new Date("2024-07-01T12:00:00Z")
  const server = { url: proxy.url, exactDates: true }
  const check = Effect.gen(function* () {
    const [db, drizzle] = [yield* Database.Database, yield* makeWithDefaults()]
    yield* drizzle.transaction((tx) => Effect.andThen(tx.delete(visits), tx.insert(visits).values({ at })))
    const [stored] = yield* admin("SELECT UNIX_TIMESTAMP(at) AS at, UNIX_TIMESTAMP(made) AS made FROM visits")
    expect(stored?.at).toBe(at.getTime() / 1000)
    const rows = [{ at, made: new Date(stored?.made * 1000) }]
    expect(yield* drizzle.select().from(visits).where(eq(visits.at, at))).toEqual(rows)
    expect(yield* db.query(fromDrizzle(drizzle.select().from(visits)))).toEqual(rows)
  })
  const onShard = Shards.Shards.use((shards) => shards.on("a")(check))
  yield* Effect.provide(check, Mysql.layer(server))
  yield* Effect.provide(check, MysqlCluster.layer({ servers: { server } }))
  yield* Effect.provide(onShard, MysqlShards.layer({ shards: { a: server } }))
  yield* Effect.provide(onShard, MysqlShards.layer({ shards: { a: { servers: { server } } } }))
})

onTestClock("a deadline stops a SELECT, which can be retried, and a write, which cannot", function* () {
  const { drizzle, expire } = yield* open()
  const read = yield* expire(drizzle.select({ sleep }).from(sales))
  expect(read).toMatchObject({ _tag: "DeadlineExceeded", retryable: true })
  const write = yield* expire(drizzle.update(sales).set({ qty: sleep }))
  expect(write).toMatchObject({ _tag: "DeadlineExceeded", retryable: false })
})

onTestClock("a deadline rolls its transaction back, and a nested one is a savepoint", function* () {
  const { add, drizzle, expire, ids } = yield* open()
  const late = drizzle.transaction((tx) => Effect.andThen(add(2), tx.select({ sleep }).from(sales)))
  const { finished } = (yield* expire(late)) as DeadlineExceeded
  expect(yield* Effect.forEach(finished, ({ verdict }) => verdict)).toMatchObject([{ _tag: "NotApplied" }])
  yield* drizzle.transaction((tx) =>
    Effect.andThen(add(3), Effect.flip(tx.transaction((inner) => Effect.andThen(add(4), inner.rollback()))))
  )
  expect(yield* ids).toEqual([1, 3])
})

live("its errors are judged as ours are", function* () {
  const { add, db, drizzle, ids, proxy } = yield* open()
  const lost = <A, E>(pattern: string, work: Effect.Effect<A, E>) =>
    Effect.andThen(proxy.dropReply(pattern), Effect.flip(work))

  expect(
    Database.isRetryable(
      yield* lost(
        "insert",
        drizzle.transaction(() => add(2))
      )
    )
  ).toBe(true)
  const unknown = yield* lost("insert", add(3))
  expect([unknown._tag, Database.isRetryable(unknown)]).toEqual(["EffectDrizzleQueryError", false])
  expect(yield* Effect.flip(Database.refine(Effect.fail(unknown)))).toMatchObject({ _tag: "OutcomeUnknown" })
  expect(yield* Effect.flip(db.transaction(add(1)))).toMatchObject({ _tag: "SqlError", errno: 1062 })
  expect(yield* Effect.flip(Fanout.all({ again: add(1) }))).toMatchObject({ errno: 1062, branch: "again" })

  // The DDL commits the first insert, so the lost read must not invite a retry.
  const steps = Effect.all([add(4), drizzle.execute(sql`create table t (n int)`), drizzle.select().from(sales)])
  const partly = yield* lost(
    "select `id`",
    drizzle.transaction(() => steps)
  )
  expect([partly._tag, Database.isRetryable(partly)]).toEqual(["EffectDrizzleQueryError", false])
  expect(yield* ids).toEqual([1, 3, 4])
})

live("one instance follows the current shard", function* () {
  const [a, b] = [yield* freshSite(table), yield* freshSite(table)]
  const url = Redacted.make(`${Redacted.value(b.proxy.url)}?dateStrings=true`)
  const layer = MysqlShards.layer({ shards: { a: { url: a.proxy.url, exactDates: true }, b: { url } } })
  const [shards, drizzle] = yield* Effect.provide(
    Effect.all([Shards.Shards, makeWithDefaults()]),
    yield* Layer.build(layer)
  )
  const add = (id: number) => drizzle.insert(sales).values({ id })
  yield* shards.on("a")(add(10))
  yield* shards.on("b")(drizzle.transaction(() => add(9)))
  yield* Effect.flip(shards.on("b")(drizzle.transaction(() => Effect.andThen(add(1), add(9)))))

  const all = () => drizzle.select({ id: sales.id }).from(sales).where(eq(sales.qty, 1))
  expect([...(yield* shards.scatter(all)).values()]).toEqual([[{ id: 10 }], [{ id: 9 }]])
  expect(yield* shards.merge(fromDrizzle(all()), { orderBy: [SortKey.number("id")] })).toEqual([{ id: 9 }, { id: 10 }])
  expect(yield* Effect.flip(Database.refine(all()))).toMatchObject({ _tag: "Rejected", detail: "noShard" })
})
