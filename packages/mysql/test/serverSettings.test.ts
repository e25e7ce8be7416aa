// The library's own statements mean the same under the settings that people give their servers.
import { FaultProxy, LocalServer } from "@effect-fanout/mysql/testing"
import { expect, layer } from "@effect/vitest"
import { Context, Effect, Fiber, Layer, Schema } from "effect"
import { commit } from "./ledger/support.js"
import { connect, eventually, flavor, freshDatabaseOn } from "./support/index.js"
import { makeDatabase, startUntil } from "./support/shop.js"
import { withWarnings } from "./support/warnings.js"

const Own = Context.GenericTag<LocalServer.LocalServer>("Own")

const isolation = flavor === "mysql" ? "transaction_isolation" : "tx_isolation"

const settings: ReadonlyArray<Record<string, string | number>> = [
  { completion_type: "RELEASE" },
  { completion_type: "CHAIN" },
  { autocommit: 0 },
  { sql_mode: "ANSI" },
  { sql_mode: "NO_BACKSLASH_ESCAPES,PAD_CHAR_TO_FULL_LENGTH,HIGH_NOT_PRECEDENCE" },
  { sql_mode: "TRADITIONAL,ONLY_FULL_GROUP_BY,NO_UNSIGNED_SUBTRACTION" },
  { sql_mode: "" },
  { sql_safe_updates: 1 },
  { sql_select_limit: 1 },
  { sql_big_selects: 0, max_join_size: 100 },
  { [isolation]: "READ-UNCOMMITTED" },
  { [isolation]: "READ-COMMITTED" },
  { [isolation]: "SERIALIZABLE" },
  { lc_messages: "de_DE", lc_time_names: "de_DE", time_zone: "+05:30" },
  { default_storage_engine: "MyISAM" },
  { binlog_format: "STATEMENT" },
  { sql_auto_is_null: 1, div_precision_increment: 0, group_concat_max_len: 4, sql_buffer_result: 1 },
  ...(flavor === "mysql"
    ? [{ sql_require_primary_key: 1, sql_generate_invisible_primary_key: 1 }]
    : [
        { sql_mode: "ORACLE" },
        { sql_mode: "EMPTY_STRING_IS_NULL,SIMULTANEOUS_ASSIGNMENT" },
        { sql_mode: "MSSQL" },
        { innodb_force_primary_key: 1, innodb_snapshot_isolation: 1 }
      ])
]

/** A database that connects while `globals` hold, and a connection of root's that they do not touch. */
const under = (globals: Record<string, string | number>) =>
  Effect.gen(function* () {
    const on = yield* Own
    const site = yield* freshDatabaseOn(on)
    const root = yield* connect(on.rootUrl)
    yield* root.query(`USE ${site.name}`)
    yield* root.query("CREATE TABLE orders (id INT PRIMARY KEY, note TEXT)")
    for (const [name, value] of Object.entries(globals)) {
      const [{ before }] = yield* root.query(`SELECT CONCAT(@@GLOBAL.${name}) AS \`before\``)
      const restore = `SET GLOBAL ${name} = ${/^\d+$/.test(before) ? before : `'${before}'`}`
      yield* Effect.acquireRelease(root.query(`SET GLOBAL ${name} = ?`, [value]), () =>
        Effect.orDie(root.query(restore))
      )
    }
    const proxy = yield* FaultProxy.make(site.url)
    const options = { url: proxy.url, ledger: { keep: "1 hour" }, maxConnections: 1, cleanupBudget: "30 seconds" }
    const { db, warnings } = yield* withWarnings(Effect.map(makeDatabase(options), (db) => ({ db })))
    const column = (sql) => Effect.map(root.query(sql), (rows) => rows.map((row) => Object.values(row)[0]))
    return { column, db, proxy, root, warnings }
  })

const everything = (globals: Record<string, string | number>) =>
  Effect.gen(function* () {
    const { column, db, proxy, root, warnings } = yield* under(globals)
    const note = `it's "a\\b" ?`
    const order = (id: number) => db`INSERT INTO orders VALUES (${id}, ${note})`
    const thread = db`SELECT CONNECTION_ID() AS id`
    const first = yield* thread

    const undone = (id: number) => Effect.flip(db.transaction(Effect.zipRight(order(id), Effect.fail("no"))))
    yield* db.transaction(Effect.all([order(1), undone(-1), db.transaction(order(2))]))
    // The first pruning comes a second after the first transaction.
    const old = Array.from({ length: 600 }, (_, n) => [`k${n}`, 1, 1000 + n])
    yield* root.query("INSERT INTO fanout_ledger (id, applied, at) VALUES ?", [old])
    expect(yield* undone(-2)).toBe("no")
    yield* order(3).unprepared
    yield* db.transaction(order(4), { isolation: "repeatable read" })
    const read = db`SELECT note FROM orders WHERE id = ${3} AND note = ${note}`
    expect(yield* db.transaction(read, { readOnly: true })).toEqual([{ note }])
    expect(yield* column("SELECT id FROM orders ORDER BY id")).toEqual([1, 2, 3, 4])

    const once = (id: number, fingerprint: string) =>
      db.once("pay", Effect.as(order(id), id), { result: Schema.Number, fingerprint })
    expect([yield* once(5, ""), yield* once(-5, "")]).toEqual([5, 5])
    expect(yield* Effect.flip(once(-5, "other"))).toMatchObject({ detail: "fingerprint" })

    yield* Effect.scoped(Effect.flatMap(db.session, (session) => session.run(db`SET @left = 1`)))
    expect(yield* db`SELECT @left AS value`).toEqual([{ value: null }])
    yield* db.transaction(order(6))
    yield* order(7)

    const sleeping = column("SELECT id FROM information_schema.processlist WHERE info = 'SELECT SLEEP(600)'")
    const sleeper = yield* startUntil(
      db`SELECT SLEEP(600)`.unprepared,
      eventually(sleeping, (ids) => ids.length === 1)
    )
    yield* Fiber.interrupt(sleeper)
    yield* eventually(sleeping, (ids) => ids.length === 0)
    expect(yield* thread).toEqual(first)

    yield* proxy.dropReply(commit)
    yield* db.transaction(order(8))
    const held = yield* proxy.hold(commit)
    const lost = yield* startUntil(Effect.flip(db.transaction(order(-8))), held.reached)
    yield* proxy.cut
    expect(yield* Fiber.join(lost)).toMatchObject({ _tag: "SqlError", retryable: true })
    expect(yield* column("SELECT id FROM orders ORDER BY id")).toEqual([1, 2, 3, 4, 5, 6, 7, 8])

    const left = column("SELECT id FROM fanout_ledger WHERE at < 2000 AND id <> 'm'")
    const complaints = () => warnings.filter((warning) => warning.includes("not pruned"))
    yield* eventually(left, (ids) => ids.length === 0 || complaints().length > 0)
    expect(complaints()).toEqual([])
  })

const own = Layer.scoped(Own, LocalServer.make({ args: ["--log-bin", "--sync-binlog=0"] }))

layer(own, { timeout: "2 minutes", excludeTestServices: true })("a server with", (it) => {
  for (const globals of settings) it.scoped(JSON.stringify(globals), () => everything(globals))
})
