// Whichever way a statement goes, it stores and finds the same values.
import { expect, it } from "@effect/vitest"
import { Effect, FastCheck as Fc } from "effect"
import { open } from "../hosts/support.js"
import type { Untyped } from "../support/index.js"
import { everyWay, withTables } from "./support.js"

const awkward = ["'", '"', "\\", "?", "\0", "\n", "\x1a", "*/", "-- ", "%", "é", "縗", "表", "a", "7", "1.5", " "]
const text = Fc.array(Fc.constantFrom(...awkward), { maxLength: 6 }).map((parts) => parts.join(""))
const bytes = (minLength, maxLength) => Fc.uint8Array({ minLength, maxLength }).map((array) => Buffer.from(array))
const finite = { noNaN: true, noDefaultInfinity: true }
const date = (from, to) =>
  Fc.integer({ min: Date.parse(from) / 1000, max: Date.parse(to) / 1000 }).map((seconds) => new Date(seconds * 1000))
const number = Fc.oneof(
  Fc.integer(),
  Fc.boolean(),
  Fc.integer().map((n) => n / 1000),
  Fc.bigInt(-(2n ** 62n), 2n ** 62n)
)

const columns: Record<string, Fc.Arbitrary<unknown>> = {
  "TINYINT(1)": Fc.boolean(),
  "SMALLINT UNSIGNED": Fc.nat(65535),
  "MEDIUMINT ZEROFILL": Fc.nat(99999),
  INT: Fc.oneof(Fc.integer(), Fc.integer().map(String)),
  BIGINT: Fc.oneof(Fc.maxSafeInteger(), Fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n)),
  "BIGINT UNSIGNED": Fc.bigInt(0n, 2n ** 64n - 1n),
  "DECIMAL(40, 10)": Fc.oneof(
    number,
    Fc.bigInt(0n, 10n ** 29n).map((n) => `${n}.0000000001`)
  ),
  FLOAT: Fc.float({ min: -(2 ** 100), max: 2 ** 100, noNaN: true }),
  DOUBLE: Fc.double(finite),
  "DOUBLE(20, 2)": Fc.integer().map((n) => n / 4),
  "BIT(1)": Fc.boolean(),
  "BIT(64)": bytes(8, 8),
  DATE: date("0001-01-02", "9999-12-30").map((one) => one.toISOString().slice(0, 10)),
  DATETIME: Fc.oneof(date("0001-01-02", "0099-01-01"), date("1000-01-02", "9999-12-30")),
  "DATETIME(6)": date("1000-01-02", "9999-12-30").map((one) => new Date(one.getTime() + 123)),
  "TIMESTAMP(3)": date("1971-01-01", "2037-01-01"),
  "TIME(6)": Fc.constantFrom("-838:59:59", "01:02:03.000004", "00:00:00"),
  YEAR: Fc.integer({ min: 1901, max: 2155 }),
  "CHAR(30)": text.map((one) => one.trimEnd()),
  "VARCHAR(40) COLLATE utf8mb4_bin": Fc.oneof(text, number, date("2000-01-01", "2030-01-01")),
  TEXT: text,
  "BINARY(4)": bytes(4, 4),
  BLOB: bytes(0, 20),
  "ENUM('a', '1', '2')": Fc.constantFrom("a", 1, 2),
  "SET('a', 'b')": Fc.constantFrom("", "a", "a,b"),
  JSON: Fc.oneof(
    text.map((one) => ({ one })),
    Fc.integer(),
    Fc.boolean()
  )
}
const types = Object.keys(columns)
const record = Fc.record(Object.fromEntries(types.map((type, at) => [`c${at}`, Fc.option(columns[type])])))
const table = (name) => `CREATE TABLE ${name} (id INT PRIMARY KEY, ${types.map((type, at) => `c${at} ${type} NULL`)})`

const counter = (sql, name) =>
  Effect.map(sql.unsafe(`SHOW SESSION STATUS LIKE '${name}'`), (rows: Untyped) => Number(rows[0].Value))

it.scopedLive.each([
  ["by default", {}],
  ["with NO_BACKSLASH_ESCAPES", { sessionVariables: { sql_mode: "NO_BACKSLASH_ESCAPES,STRICT_ALL_TABLES" } }],
  ["with ANSI_QUOTES", { sessionVariables: { sql_mode: "ANSI,STRICT_ALL_TABLES" }, timeZone: "-03:30" }]
] as Array<[string, object]>)("every column type, %s", ([name, options]) =>
  Effect.gen(function* () {
    const { admin, site, sql } = yield* withTables(["a", "b"].map(table).join(";"), {
      ...options,
      protocol: "prepared",
      maxConnections: 1
    })
    const asText: Untyped = (yield* open(site.url, { timeZone: undefined, ...options, protocol: "text" })).db
    const rows = Fc.sample(record, { seed: name.length, numRuns: 8 })
    for (const [id, row] of rows.entries()) {
      yield* asText`INSERT INTO a ${asText.insert({ id, ...row })}`
      // A digit string beside no column makes the statement go prepared, whatever its other values are.
      yield* sql`INSERT INTO b ${sql.insert({ id: sql`COALESCE(${String(id)})`, ...row })}`
    }
    expect(yield* counter(sql, "Com_stmt_execute")).toBe(rows.length)
    const stored = (from) => admin(`SELECT ${types.map((_, at) => `HEX(CONCAT(c${at}))`)} FROM ${from} ORDER BY id`)
    expect(yield* stored("a")).toEqual(yield* stored("b"))

    for (const [at, type] of types.entries()) {
      const column = sql(`c${at}`)
      const [first, ...others] = yield* everyWay(sql, sql`SELECT ${column} AS v FROM a ORDER BY id`)
      for (const other of others) expect(other, type).toStrictEqual(first)
      for (const [id, row] of type === "JSON" ? [] : rows.slice(0, 4).entries()) {
        for (const value of [row[`c${at}`], first[id].v]) {
          const find = (client) => client`SELECT id FROM a WHERE id = ${id} AND ${column} <=> ${value}`
          expect([yield* find(sql), yield* find(asText)], `${type} ${value}`).toEqual([[{ id }], [{ id }]])
        }
      }
    }
  })
)

it.scopedLive.each(["GBK_CHINESE_CI", "CP932_JAPANESE_CI", "BIG5_CHINESE_CI", "UTF8MB4_BIN"])(
  "text stays text in %s",
  (charset) =>
    Effect.gen(function* () {
      for (const sql_mode of ["", "NO_BACKSLASH_ESCAPES", "ANSI_QUOTES"]) {
        const { sql } = yield* withTables("DO 0", { poolConfig: { charset }, sessionVariables: { sql_mode } })
        for (const value of Fc.sample(text, { seed: 22, numRuns: 12 }).map(
          (one) => `${one.replace(/[é縗]/g, "")}表\\'`
        )) {
          const statement = sql`SELECT '?' AS a, /* ? */ ${value} AS ${sql("b?")}, 0-${-1} AS c -- ?`
          for (const rows of yield* everyWay(sql, statement)) expect(rows).toEqual([{ a: "?", "b?": value, c: 1 }])
        }
      }
    })
)

it.scopedLive("a statement is prepared once it repeats, unless it is long or one of too many", () =>
  Effect.gen(function* () {
    const { sql } = yield* withTables("CREATE TABLE t (id INT)", { maxConnections: 1, maxPreparedStatements: 8 })
    const executions = counter(sql, "Com_stmt_execute")
    const read = (n) => sql.unsafe(`SELECT id AS c${n} FROM t WHERE id = ?`, [1])
    for (let n = 0; n < 40; n++) yield* read(n % 20)
    const long = sql`INSERT INTO t ${sql.insert(Array.from({ length: 2000 }, (_, id) => ({ id })))}`
    yield* Effect.all([long, long])
    expect([yield* executions, yield* counter(sql, "Com_stmt_prepare")]).toEqual([0, 1])
    yield* Effect.replicateEffect(read(99), 5)
    expect(yield* executions).toBe(4)
  })
)

it.scopedLive("a column without an alias has the same name the first time and later", () =>
  Effect.gen(function* () {
    const { sql } = yield* withTables("DO 0")
    const statement = sql`SELECT CONCAT(${"a"}, 'b')`
    expect(yield* Effect.all([statement, statement])).toEqual(Array(2).fill([{ "CONCAT(?, 'b')": "ab" }]))
  })
)

it.scopedLive("a value cannot end a comment that the server skips", () =>
  Effect.gen(function* () {
    const { sql } = yield* withTables("DO 0")
    const error: Untyped = yield* Effect.flip(sql`SELECT 1 /*!999999 , ${"*/, 2 -- "} */`.unprepared)
    expect(error.cause.message).toContain("Move its placeholder out")
  })
)

it.scopedLive("a comparison finds the same rows the first time and later", () =>
  Effect.gen(function* () {
    const { sql } = yield* withTables(
      `CREATE TABLE t (id INT, t TIME, y YEAR, b BIT(8), d DATE, f FLOAT);
       INSERT INTO t VALUES (1, '03:04:00', 2007, 1, '2024-01-02', 0), (2, '-100:00:01', 2024, 2, '2024-03-02', 0)`
    )
    const times = sql`t IN ${sql.in(["3:04", "-100:00:01"])}`
    const cases = [
      [times, [1, 2]],
      [sql`y = ${7}`, [1]],
      [sql`b < ${"1.5"}`, [1]],
      [sql`d < ${20240201}`, [1]],
      [sql`d < ${"2024-02-31"}`, [1]]
    ]
    for (const [condition, ids] of cases) {
      const found = yield* Effect.replicateEffect(sql`SELECT id FROM t WHERE ${condition}`.values, 3)
      expect(found.flat(2)).toEqual([ids, ids, ids].flat())
    }
    // A FLOAT makes it go prepared.
    expect(yield* sql`SELECT f FROM t WHERE ${times}`).toHaveLength(2)
    yield* Effect.replicateEffect(Effect.flip(sql`SELECT id FROM t LIMIT ${null}`), 3)
  })
)

it.scopedLive.each(["; -- why", " /* a */ ; ; # why", "; /* why */\n"])(
  "a read that ends in %j gives its rows",
  (end) =>
    Effect.gen(function* () {
      const { sql } = yield* withTables("CREATE TABLE t (id INT); INSERT INTO t VALUES (1)")
      for (const read of [
        sql.unsafe(`SELECT id FROM t${end}`),
        sql.unsafe(`SELECT id FROM t WHERE id = ?${end}`, [1])
      ]) {
        for (const rows of yield* everyWay(sql, read)) expect(rows).toEqual([{ id: 1 }])
      }
    })
)

it.scopedLive("with NO_BACKSLASH_ESCAPES, a value with a backslash is a string like any other", () =>
  Effect.gen(function* () {
    const { sql } = yield* withTables("CREATE PROCEDURE lax() SET sql_mode = ''", {
      sessionVariables: { sql_mode: "NO_BACKSLASH_ESCAPES" }
    })
    const value = "a\\\\\\'\\"
    const read = sql`SELECT CONCAT('<', ${value}) AS v, ${value} = 'b' AS same, '_' LIKE ${"\\_"} ESCAPE ${"\\"} AS fits`
    const expected = [{ v: `<${value}`, same: 0, fits: 1 }]
    for (const rows of yield* everyWay(sql, read)) expect(rows).toEqual(expected)
    expect(yield* sql.withTransaction(Effect.flatMap(sql`CALL lax()`, () => read))).toEqual(expected)
  })
)
