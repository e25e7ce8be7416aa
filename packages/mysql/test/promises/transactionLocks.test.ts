// Transactions beside migrations, backups and the app's own locks.
import { LocalServer } from "@effect-fanout/mysql/testing"
import { SqlClient } from "@effect/sql"
import { describe, expect, it } from "@effect/vitest"
import { Effect, Stream } from "effect"
import { eventually } from "../support/index.js"
import { billionRows, expire, shop, verdicts } from "../support/shop.js"

describe("P8: a transaction frees what it holds", () => {
  it.scoped("when its body fails beside a forked nested transaction", () =>
    Effect.gen(function* () {
      const { db, quantities, recovered, take } = yield* shop({ maxConnections: 1 })
      const nested = yield* Effect.makeLatch()
      const forked = Effect.fork(db.transaction(Effect.all([take(2), nested.open, Effect.never])))
      const body = Effect.all([take(1), forked, nested.await, Effect.fail("mine")])
      expect(yield* Effect.flip(db.transaction(body))).toBe("mine")
      yield* recovered
      expect(yield* quantities).toEqual([10, 10, 10])
    })
  )

  it.scoped.each(["released", "forgotten"])("when it times out with a named lock that its body has %s", (how) =>
    Effect.gen(function* () {
      const { column, db, lock, running, site, take } = yield* shop({ maxConnections: 1 })
      yield* lock(1)
      const release = how === "released" ? Effect.ignore(db`SELECT RELEASE_LOCK(${site.name})`) : Effect.void
      const body = Effect.zipRight(db`SELECT GET_LOCK(${site.name}, 0)`, Effect.ensuring(take(1), release))
      yield* expire(db.withTransaction(body), running(1))
      yield* db`SELECT 1`
      expect(yield* column(`SELECT IS_FREE_LOCK('${site.name}')`)).toEqual([1])
    })
  )
})

it.live("a reserved connection keeps its locks through a pause that outlasts the clean-up budget", () =>
  Effect.gen(function* () {
    const { db, proxy, site } = yield* shop({ cleanupBudget: "50 millis" })
    const connection = yield* db.reserve
    const run = (sql) => connection.executeValues(sql, [site.name])
    yield* run("SELECT GET_LOCK(?, 0)")
    yield* proxy.silence
    yield* Effect.timeoutOption(run("SELECT ?"), 20)
    yield* Effect.zipRight(Effect.sleep(500), proxy.heal)
    expect(yield* run("SELECT IS_USED_LOCK(?) = CONNECTION_ID()")).toEqual([[1]])
  }).pipe(Effect.scoped)
)

describe("P8: DDL in a transaction", () => {
  it.scoped("is finished after its caller has left, and is not killed", () =>
    Effect.gen(function* () {
      const { column, db, lock, order, orders, site, stats } = yield* shop()
      const held = yield* lock(1)
      const migration = Effect.flatMap(SqlClient.SqlClient, (sql) =>
        sql.withTransaction(Effect.zipRight(order(1), sql`ALTER TABLE stock ADD COLUMN note TEXT`))
      )
      const waiting = eventually(site.running, ([thread]) => /metadata lock/.test(thread?.state))
      const error = yield* expire(Effect.provideService(migration, SqlClient.SqlClient, db), waiting)
      yield* Effect.zipRight(waiting, held.release)
      yield* stats({ inUse: 0 })
      expect([yield* orders, yield* column("SHOW COLUMNS FROM stock")]).toEqual([[1], ["id", "qty", "note"]])
      expect(yield* verdicts([...error.finished, ...error.unfinished])).not.toContain("NotApplied")
    })
  )

  it.scoped("whose implicit commit fails under a backup's lock fails the transaction, though it is ignored", () =>
    Effect.gen(function* () {
      const on = yield* LocalServer.make()
      const { db, order, orders, rival } = yield* shop({ on, sessionVariables: { lock_wait_timeout: 1 } })
      const backup = yield* rival
      const [locked, unlocked] = [backup.query("FLUSH TABLES WITH READ LOCK"), backup.query("UNLOCK TABLES")]
      const body = Effect.all([order(1), locked, Effect.ignore(db`TRUNCATE stock`), unlocked, order(2)])
      expect(yield* Effect.flip(db.transaction(body))).toMatchObject({ _tag: "Rejected", cause: { errno: 1205 } })
      expect(yield* orders).toEqual([])
    })
  )
})

describe("a statement for each row that its transaction streams", () => {
  it.scoped("works", () =>
    Effect.gen(function* () {
      const made = yield* shop()
      const { db, order, orders } = made
      yield* billionRows(made)
      const ids = db.stream(db<{ id: number }>`SELECT a.n * 10 + b.id AS id FROM numbers a, stock b WHERE b.id < 3`)
      yield* db.transaction(Stream.runForEach(ids, ({ id }) => order(id)))
      expect(yield* orders).toHaveLength(2000)
    })
  )

  it.scoped("fails with the cause when the rows are too many to hold", () =>
    Effect.gen(function* () {
      const made = yield* shop()
      const { db, recovered, take } = made
      const rows = db.stream(yield* billionRows(made))
      const work = db.transaction(Stream.runForEach(rows, () => take(1)))
      expect(yield* Effect.flip(work)).toMatchObject({ _tag: "Rejected", detail: "selfDeadlock" })
      yield* recovered
    })
  )
})
