import { MysqlMigrator } from "@effect-fanout/mysql"
import { Reactivity } from "@effect/experimental"
import { Migrator, SqlClient } from "@effect/sql"
import { MysqlClient } from "@effect/sql-mysql2"
import { expect, it } from "@effect/vitest"
import { Deferred, Effect, Exit, Fiber } from "effect"
import { mkdtempSync, readFileSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { freshShards, makeShards } from "./shards/support.js"
import { eventually, freshDatabase, type Untyped } from "./support/index.js"
import { expire, makeDatabase, shop, startUntil } from "./support/shop.js"

const steps = (...statements: Array<string>) =>
  Effect.flatMap(SqlClient.SqlClient, (sql) =>
    Effect.forEach(statements, (text) => sql.unsafe(text).unprepared, { discard: true })
  )

const runOn = (sql, migrations, options = {}) =>
  Effect.provideService(
    MysqlMigrator.run({ loader: MysqlMigrator.fromRecord(migrations), ...options }),
    SqlClient.SqlClient,
    sql
  )

const recorded = "SELECT name FROM effect_sql_migrations ORDER BY migration_id"
const take = "UPDATE stock SET qty = qty - 1 WHERE id = 1"
const addNote = steps("ALTER TABLE stock ADD note INT DEFAULT 5")

const running = (site, word: string, count = 1) =>
  eventually(site.running, (threads) => threads.filter(({ sql }) => sql.includes(word)).length === count)

for (const client of ["ours", "stock"]) {
  it.scopedLive(
    `a migration that fails in its DDL runs again once it is mended, on ${client} with one connection`,
    () =>
      Effect.gen(function* () {
        const { column, db, site } = yield* shop({ maxConnections: 1 })
        const stock = Effect.provide(MysqlClient.make({ url: site.url, maxConnections: 1 }), Reactivity.layer)
        const sql = client === "ours" ? db : yield* stock
        const all = { "0_take": steps(take), "2_note": addNote, "3_order": steps("INSERT INTO orders VALUES (1)") }

        const error = yield* Effect.flip(runOn(sql, { ...all, "2_note": steps("ALTER TABLE stok ADD note INT") }))
        expect(error).toMatchObject({ _tag: "MigrationError", message: expect.stringContaining('"2_note" failed') })
        expect(yield* column(recorded)).toEqual(["take"])
        // Another client, which would wait if the lock were still held.
        expect((yield* runOn(db, all)).flat()).toEqual([2, "note", 3, "order"])
        expect(yield* runOn(sql, all)).toEqual([])
        yield* Effect.flip(runOn(sql, { ...all, "4_data": steps(take, "SELECT nope") }))
        expect(yield* column("SELECT qty + note FROM stock WHERE id = 1")).toEqual([14])
      })
  )
}

it.scopedLive("a migration without DDL commits with its row or not at all", () =>
  Effect.gen(function* () {
    const { column, db, proxy, quantities } = yield* shop()
    const dies = Effect.zipRight(steps(take), Effect.die("a bug"))
    expect(yield* Effect.flip(runOn(db, { "1_take": dies }))).toMatchObject({ _tag: "MigrationError", cause: "a bug" })
    yield* proxy.dropReply("(migration_id, name)")
    yield* Effect.flip(runOn(db, { "1_take": steps(take) }))
    expect([yield* column(recorded), yield* quantities]).toEqual([[], [10, 10, 10]])
    yield* proxy.dropReply(/^COMMIT/)
    yield* Effect.flip(runOn(db, { "1_take": steps(take) }))
    expect(yield* runOn(db, { "1_take": steps(take) })).toEqual([])
    expect([yield* column(recorded), yield* quantities]).toEqual([["take"], [9, 10, 10]])
  })
)

it.scopedLive("runners wait for each other, also under a statement time limit, but not for another schema's", () =>
  Effect.gen(function* () {
    const { db, quantities, site } = yield* shop()
    const [entered, gate] = [yield* Deferred.make<void>(), yield* Deferred.make<void>()]
    const pause = Effect.zipRight(Deferred.succeed(entered, undefined), Deferred.await(gate))
    const all = { "1_note": Effect.zipRight(addNote, pause), "2_take": steps(take) }
    const first = yield* startUntil(runOn(db, all), Deferred.await(entered))
    const other = yield* makeDatabase({ url: site.url, statementTimeout: "200 millis" })
    const rivals = Effect.all([runOn(db, all), runOn(other, all)], { concurrency: 2 })
    const waiting = yield* startUntil(rivals, running(site, "GET_LOCK(CONCAT", 2))

    const elsewhere = yield* makeDatabase({ url: (yield* freshDatabase).url })
    expect(yield* runOn(elsewhere, { "1_wait": steps("DO SLEEP(0.3)") })).toEqual([[1, "wait"]])
    yield* Deferred.succeed(gate, undefined)
    expect((yield* Fiber.join(first)).flat()).toEqual([1, "note", 2, "take"])
    expect([yield* Fiber.join(waiting), yield* quantities]).toEqual([
      [[], []],
      [9, 10, 10]
    ])
  })
)

it.scopedLive("a runner that has lost its link, and so its lock, sends nothing more", () =>
  Effect.gen(function* () {
    const { column, db, orders, proxy } = yield* shop()
    const goesOn = Effect.all([addNote, proxy.cut, Effect.ignore(steps("INSERT INTO orders VALUES (1)"))])
    yield* Effect.flip(runOn(db, { "1_note": goesOn, "2_order": steps("INSERT INTO orders VALUES (2)") }))
    expect([yield* column(recorded), yield* orders]).toEqual([[], []])
  })
)

it.scoped("a deadline stops an ALTER that waits, and the next run applies it", () =>
  Effect.gen(function* () {
    const { column, db, lock, site } = yield* shop({ maxConnections: 1 })
    const all = { "1_note": addNote }
    const { release } = yield* lock(1)
    yield* expire(runOn(db, all), running(site, "ALTER"))
    yield* running(site, "ALTER", 0)
    yield* release
    expect(yield* column(recorded)).toEqual([])
    expect(yield* runOn(db, all)).toEqual([[1, "note"]])
    expect(yield* column("SELECT note FROM stock")).toEqual([5, 5, 5])
  })
)

it.scopedLive("a migration keeps its session state from statement to statement, and leaves none behind", () =>
  Effect.gen(function* () {
    const { column, db } = yield* shop({ maxConnections: 1 })
    const conditional = steps(
      "SET foreign_key_checks = 0",
      "CREATE TABLE lines_of (id INT PRIMARY KEY, cart INT, FOREIGN KEY (cart) REFERENCES carts (id))",
      "SET @ddl = 'ALTER TABLE stock ADD note INT DEFAULT 5'",
      "PREPARE step FROM @ddl",
      "EXECUTE step",
      "DEALLOCATE PREPARE step",
      "CREATE TEMPORARY TABLE ids AS SELECT 7 AS id",
      "INSERT INTO orders SELECT id FROM ids",
      "USE information_schema"
    )
    const nested = db.withTransaction(Effect.asVoid(db.unsafe(take)))
    expect((yield* runOn(db, { "1_nested": nested, "2_state": conditional })).length).toBe(2)
    expect(yield* column("SELECT orders.id + qty + note FROM orders, stock WHERE stock.id = 1")).toEqual([21])
    expect(yield* column(recorded)).toEqual(["nested", "state"])
    const [[ddl, checks]] = (yield* db`SELECT @ddl, @@foreign_key_checks FROM orders`.values) as Untyped
    expect([ddl, Number(checks)]).toEqual([null, 1])
  })
)

it.scopedLive("a migration may commit by any means, also after it has written", () =>
  Effect.gen(function* () {
    const { db, quantities } = yield* shop()
    const all = {
      "1_procedure": steps("CREATE PROCEDURE grow() CREATE TABLE IF NOT EXISTS more (id INT)"),
      "2_call": steps("CALL grow()", take),
      "3_write_and_call": steps(take, "CALL grow()"),
      "4_execute": steps(take, "SET @ddl = CONCAT('DR', 'OP TABLE more')", "PREPARE step FROM @ddl", "EXECUTE step"),
      "5_by_hand": steps(take, "START TRANSACTION", take, "COMMIT"),
      "6_locks": steps("LOCK TABLES stock WRITE", take, "UNLOCK TABLES"),
      "7_script": steps(`SET @a = 1; ${take}; CALL grow(); DROP TABLE more`)
    }
    expect(yield* runOn(db, all)).toHaveLength(7)
    expect([yield* runOn(db, all), yield* quantities]).toEqual([[], [3, 10, 10]])

    const undone = steps("CREATE PROCEDURE give_up() ROLLBACK", "START TRANSACTION", take, "CALL give_up()")
    expect((yield* Effect.flip(runOn(db, { ...all, "8_undone": undone }))).message).toContain('"8_undone" failed')
  })
)

it.scopedLive("takes over the table of Effect's Migrator, and writes the schema", () =>
  Effect.gen(function* () {
    const { db, site } = yield* shop()
    const byExecute = steps("SET @ddl = 'ALTER TABLE stock ADD note INT'", "PREPARE step FROM @ddl", "EXECUTE step")
    const before = Migrator.make({})({ loader: Migrator.fromRecord({ "1_note": byExecute }), table: "steps" })
    yield* Effect.provideService(before, SqlClient.SqlClient, db)
    const schemaDirectory = mkdtempSync(join(tmpdir(), "schema-"))
    yield* Effect.addFinalizer(() => Effect.sync(() => rmSync(schemaDirectory, { recursive: true })))
    const all = { "1_note": addNote, "2_take": steps(take) }
    expect(yield* runOn(db, all, { table: "steps", schemaDirectory })).toEqual([[2, "take"]])
    expect(yield* runOn(db, all, { table: `${site.name}.steps` })).toEqual([])

    const copy = yield* freshDatabase
    yield* copy.admin(readFileSync(join(schemaDirectory, "_schema.sql"), "utf8"))
    expect(yield* copy.admin("SELECT note FROM stock")).toEqual([])
    expect(yield* runOn(yield* makeDatabase({ url: copy.url }), all, { table: "steps" })).toEqual([])
  })
)

it.scopedLive("refuses a set that it cannot run and record as a whole, before it runs any", () =>
  Effect.gen(function* () {
    const { db, quantities } = yield* shop()
    yield* runOn(db, { "5_first": Effect.void })
    const why = (more, options = {}) =>
      Effect.map(Effect.flip(runOn(db, { "6_take": steps(take), ...more }, options)), ({ message }) => message)
    const files = (module) => ({
      loader: MysqlMigrator.fromGlob({ "6_take.js": async () => ({ default: steps(take) }), "7_file.js": module })
    })
    expect(yield* why({ "4_late": Effect.void })).toContain("Give it an id above 5")
    expect(yield* why({ "06_again": Effect.void })).toContain("has the id 6")
    expect(yield* why({ "20250101120000_dated": Effect.void })).toContain("from 0 to 4294967295")
    expect(yield* why({}, { tabel: "steps" })).toContain('"tabel"')
    expect(
      yield* why(
        {},
        files(() => Promise.reject(new Error("no")))
      )
    ).toContain("could not be imported")
    expect(
      yield* why(
        {},
        files(async () => ({}))
      )
    ).toContain("default export")
    expect(yield* quantities).toEqual([10, 10, 10])
  })
)

it.scopedLive(
  "migrates shards that share a pool of one, also through shards.client, and goes on where one failed",
  () =>
    Effect.gen(function* () {
      const { at, config, each } = yield* freshShards(3)
      yield* each("CREATE TABLE stock (id INT)")
      yield* at("s1", "RENAME TABLE stock TO stok")
      const shards = yield* makeShards({ shards: config({ maxConnections: 1 }) })
      const all = { "1_note": addNote, "2_fill": Effect.asVoid(shards.client`INSERT INTO stock (id) VALUES (1)`) }
      const first = yield* shards.migrate(() => MysqlMigrator.run({ loader: MysqlMigrator.fromRecord(all) }))
      expect([...first.values()].map(Exit.isSuccess)).toEqual([true, false, true])
      yield* at("s1", "RENAME TABLE stok TO stock")
      const second = yield* shards.migrate(() => runOn(shards.client, all))
      expect([...second.values()].map((exit: Untyped) => exit.value.length)).toEqual([0, 2, 0])
      for (const shard of ["s0", "s1", "s2"])
        expect((yield* at(shard, "SELECT * FROM stock"))[1]).toEqual([{ id: 1, note: 5 }])
    })
)
