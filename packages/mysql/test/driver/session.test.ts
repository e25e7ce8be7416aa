import { describe, expect, it } from "@effect/vitest"
import { Effect, Redacted } from "effect"
import { LocalServer } from "../../src/testing/index.js"
import { admin, connect, eventually, flavor, freshDatabase, queryAt, server, type Untyped } from "../support/index.js"
import { linkTo } from "./support.js"

const status = (text, name) =>
  Effect.map(text(`SHOW SESSION STATUS LIKE '${name}'`), ([row]: Untyped) => Number(row.Value))

const state = `SELECT @@character_set_client AS client, @@character_set_results AS results, @@sql_mode AS mode,
  @@collation_connection AS collation, @@autocommit AS autocommit, @@time_zone AS zone, DATABASE() AS db, @x AS x`

/** Two schemas, each with a table `t` that holds its name. The link is root's, and starts in the first. */
const twoSchemas = (config = {}) =>
  Effect.gen(function* () {
    const [a, b] = yield* Effect.all([freshDatabase, freshDatabase])
    for (const db of [a, b]) yield* db.admin("CREATE TABLE t AS SELECT ? AS name", [db.name])
    const url = Redacted.make(new URL(a.name, Redacted.value(server.rootUrl)).href)
    return { a: a.name, b: b.name, ...(yield* linkTo({ url, ...config })) }
  })

describe("a session", () => {
  it.scopedLive("starts as mysql2's own does", () =>
    Effect.gen(function* () {
      const db = yield* freshDatabase
      const { link, text, value } = yield* linkTo({ url: db.url })
      expect(yield* text(state)).toEqual(yield* (yield* connect(db.url)).query(state))
      expect(link.id).toBe(yield* value("SELECT CONNECTION_ID()"))
    })
  )

  it.scopedLive("has utf8mb4 and autocommit before and after a reset, whatever the server's defaults", () =>
    Effect.gen(function* () {
      const args = ["--character-set-server=latin1", "--collation-server=latin1_bin", "--autocommit=0"]
      const { rootUrl } = yield* LocalServer.make({ flavor, args })
      const database = "bücher.表`?"
      yield* queryAt(rootUrl, "CREATE DATABASE `bücher.表``?` CHARSET utf8mb4; CREATE TABLE `bücher.表``?`.t (v TEXT)")
      const url = Redacted.make(new URL(encodeURIComponent(database), Redacted.value(rootUrl)).href)
      const { link, rows, text } = yield* linkTo({ url })
      const before = yield* text(state)
      expect(before).toMatchObject([{ collation: "utf8mb4_unicode_ci", autocommit: 1, db: database }])
      yield* rows("INSERT INTO t VALUES (?)", ["😀"])
      yield* link.reset
      expect(yield* text(state)).toEqual(before)
      yield* rows("INSERT INTO t VALUES (?)", ["😀"])
      yield* text("INSERT INTO t VALUES (?)", ["😀"])
      expect(yield* queryAt(url, "SELECT HEX(v) AS v FROM t")).toEqual(Array(3).fill({ v: "F09F9880" }))
    })
  )

  for (const poolConfig of [{}, { multipleStatements: false }, { charset: "utf8mb4_bin" }, { charset: "latin1" }]) {
    it.scopedLive(`is restored by a reset, with ${JSON.stringify(poolConfig)}`, () =>
      Effect.gen(function* () {
        const { b, link, text } = yield* twoSchemas({ poolConfig, sessionVariables: { time_zone: "+02:00" } })
        const before = yield* text(state)
        const [stock] = yield* queryAt(server.rootUrl, state, [], poolConfig)
        expect(before).toMatchObject([{ zone: "+02:00", collation: stock.collation }])
        const mess = ["SET NAMES ascii", "SET @x = 1, time_zone = '+09:00', sql_mode = '', autocommit = 0", `USE ${b}`]
        for (const sql of [...mess, "BEGIN", "DO RELEASE_ALL_LOCKS()"]) yield* text(sql)
        expect([link.inTransaction, link.autocommit]).toEqual([true, false])
        yield* link.reset
        expect([link.inTransaction, link.autocommit]).toEqual([false, true])
        expect(yield* text(state)).toEqual(before)
        expect(yield* link.kill("query")).toBe("acknowledged")
      })
    )
  }

  it.scopedLive("takes a variable's value as a value", () =>
    Effect.gen(function* () {
      const { url } = yield* freshDatabase
      const failure = yield* Effect.flip(linkTo({ url, sessionVariables: { time_zone: "+02:00', @x = '1" } }))
      expect(failure).toMatchObject({ errno: 1298, code: "ER_UNKNOWN_TIME_ZONE" })
      const { rows } = yield* linkTo({ url, sessionVariables: { sql_safe_updates: true, sql_select_limit: 1n } })
      expect(yield* rows("SELECT @@sql_safe_updates AS v UNION ALL SELECT 2")).toEqual([{ v: 1 }])
    })
  )
})

describe("statementTimeout", () => {
  const timedOut = flavor === "mysql" ? 3024 : 1969

  it.scopedLive("ends a waiting statement, also after a reset", () =>
    Effect.gen(function* () {
      const db = yield* freshDatabase
      yield* db.admin("CREATE TABLE t (id INT)")
      yield* db.lockTable("t")
      const { link, send } = yield* linkTo({ url: db.url, statementTimeout: 200.5 })
      expect(yield* send("SELECT * FROM t", [], { prepared: false })).toMatchObject({
        fate: "answered",
        errno: timedOut
      })
      yield* link.reset
      expect(yield* send("SELECT * FROM t", [], { prepared: false })).toMatchObject({
        fate: "answered",
        errno: timedOut
      })
    })
  )

  it.scopedLive("stops a statement whose client has gone", () =>
    Effect.gen(function* () {
      const db = yield* freshDatabase
      const { link, start } = yield* linkTo({ url: db.url, statementTimeout: "2 seconds", cancel: false })
      start("SELECT BENCHMARK(100000000000, SHA2('x', 256))")
      yield* eventually(db.running, (found) => found.length === 1)
      link.close()
      expect(yield* eventually(db.connections, (found) => found.length === 0)).toEqual([])
    })
  )
})

describe("schemas", () => {
  it.scopedLive("each have their own prepared statements, which a switch keeps", () =>
    Effect.gen(function* () {
      const { a, b, link, rows, text, value } = yield* twoSchemas()
      for (const schema of [undefined, b, a, b, undefined]) {
        yield* link.use(schema)
        expect(yield* value("SELECT name FROM t; ")).toBe(schema ?? a)
        expect(yield* rows("SELECT 1 + 1")).toEqual([{ "1 + 1": 2 }])
      }
      // In each of the two schemas: the two statements, and the one that asks for the table's columns.
      expect(yield* status(text, "Com_stmt_prepare")).toBe(6)
    })
  )

  it.scopedLive("follow a USE of the caller's own, and a reset", () =>
    Effect.gen(function* () {
      const { a, b, link, text, value } = yield* twoSchemas()
      expect(yield* value("SELECT name FROM t")).toBe(a)
      yield* text(`USE ${b}`)
      expect(yield* value("SELECT name FROM t")).toBe(b)
      yield* link.reset
      expect(yield* value("SELECT name FROM t")).toBe(a)
      yield* link.use(b)
      expect(yield* value("SELECT name FROM t")).toBe(b)
    })
  )

  it.scopedLive("stay as they are when one is unknown, and its name stays a name", () =>
    Effect.gen(function* () {
      const { a, b, link, value } = yield* twoSchemas()
      expect(yield* Effect.flip(link.use(`${b}\`; DO \`1`))).toMatchObject({ fate: "answered", errno: 1049 })
      expect(yield* value("SELECT name FROM t")).toBe(a)
    })
  )

  it.scopedLive("cannot be left when none is configured", () =>
    Effect.gen(function* () {
      const url = Redacted.make(new URL("/", Redacted.value(server.rootUrl)).href)
      for (const leave of [(link) => link.use(undefined), (link) => link.reset]) {
        const { events, link } = yield* linkTo({ url })
        yield* link.reset
        yield* link.use("app")
        expect(yield* Effect.flip(leave(link))).toMatchObject({ fate: "lost", code: "NO_DEFAULT_DATABASE" })
        expect(events).toEqual(["lost"])
      }
    })
  )
})

describe("the cache of prepared statements", () => {
  for (const [maxPreparedStatements, limit] of [
    [undefined, 256],
    [1, 1],
    [5, 5]
  ]) {
    it.scopedLive(`keeps ${limit} on the server, over all schemas`, () =>
      Effect.gen(function* () {
        const { a, b, link, text, value } = yield* twoSchemas({ maxPreparedStatements })
        for (let n = 0; n < limit + 20; n++) {
          const schema = n % 3 === 0 ? a : b
          yield* link.use(schema)
          expect(yield* value(`SELECT CONCAT(name, ?, ${n >> 1}) FROM t`, [""])).toBe(`${schema}${n >> 1}`)
          yield* value(`SELECT ? + ${n}`, [0])
        }
        expect((yield* status(text, "Com_stmt_prepare")) - (yield* status(text, "Com_stmt_close"))).toBe(limit)
      })
    )
  }
})

describe("the options for values", () => {
  const select = (config) =>
    Effect.gen(function* () {
      const db = yield* freshDatabase
      yield* db.admin(`CREATE TABLE t (small BIGINT, large BIGINT, money DECIMAL(30, 2), at DATETIME(6), doc JSON);
        INSERT INTO t VALUES (1, 9007199254740993, 0.10, '2024-01-02 03:04:05.123456', '[9007199254740993]')`)
      const { rows, text } = yield* linkTo({ url: db.url, ...config })
      const [row] = yield* rows("SELECT * FROM t")
      expect(yield* text("SELECT * FROM t")).toEqual([row])
      return row
    })
  const stock = {
    small: 1,
    large: "9007199254740993",
    money: "0.10",
    at: new Date(2024, 0, 2, 3, 4, 5, 123),
    doc: ["9007199254740993"]
  }

  it.scopedLive("default to the stock client's, and can be exact", () =>
    Effect.gen(function* () {
      expect(yield* select({})).toEqual(stock)
      expect(yield* select({ exactNumbers: true })).toEqual({ ...stock, small: "1", doc: "[9007199254740993]" })
      expect(yield* select({ exactDates: true })).toEqual({ ...stock, at: "2024-01-02 03:04:05.123456" })
    })
  )

  it.scopedLive("leave an insert id a number while it fits one", () =>
    Effect.gen(function* () {
      const db = yield* freshDatabase
      yield* db.admin("CREATE TABLE t (id BIGINT PRIMARY KEY AUTO_INCREMENT) AUTO_INCREMENT = 5000000000")
      const { send } = yield* linkTo({ url: db.url, exactNumbers: true })
      expect(yield* send("INSERT INTO t VALUES ()")).toMatchObject({ affectedRows: 1, insertId: 5000000000 })
    })
  )

  it.scopedLive("count matched rows, or changed ones", () =>
    Effect.gen(function* () {
      const db = yield* freshDatabase
      for (const [affectedRows, count] of [
        [undefined, 2],
        ["matched", 2],
        ["changed", 1]
      ]) {
        yield* db.admin("DROP TABLE IF EXISTS t; CREATE TABLE t AS SELECT 1 AS v UNION SELECT 2")
        const { send } = yield* linkTo({ url: db.url, affectedRows })
        expect(yield* send("UPDATE t SET v = 2")).toMatchObject({ affectedRows: count })
      }
    })
  )

  it.scopedLive("do not reach the driver's own statements", () =>
    Effect.gen(function* () {
      const { url } = yield* freshDatabase
      const poolConfig = { nestTables: true, typeCast: () => "cast", namedPlaceholders: true }
      const { link, rows } = yield* linkTo({ url, poolConfig, exactNumbers: true })
      expect(yield* rows("SELECT ? AS v", [1])).toEqual([{ "": { v: "cast" } }])
      expect(yield* admin("SELECT id FROM information_schema.processlist WHERE id = ?", [link.id])).toHaveLength(1)
      expect(yield* link.kill("query")).toBe("acknowledged")
    })
  )
})
