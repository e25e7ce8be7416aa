// Runs one program on the stock client and on ours, and compares all that it saw.
import { expect, it } from "@effect/vitest"
import { Effect, Stream, String } from "effect"
import type { Untyped } from "../support/index.js"
import { runOn } from "./clients.js"

const bytes = Buffer.from([0, 39, 92, 255])
const moment = new Date(2024, 1, 29, 23, 59, 58, 123)
const texts = ["", "it's \\ ? \0 \n", "é🛒"]

/** Every column type, with values at its edges. Those that the stock client changes are tested under values/. */
const columns = {
  "TINYINT(1)": [true, false],
  TINYINT: [-128, 127],
  "SMALLINT UNSIGNED": [0, 65535],
  MEDIUMINT: [-8388608, 8388607],
  INT: [-2147483648, 2147483647],
  "INT(5) ZEROFILL": [42],
  BIGINT: [1, 9007199254740991, 9007199254740993n, "-9223372036854775808"],
  "BIGINT UNSIGNED": [18446744073709551615n],
  "DECIMAL(40, 10)": [0.1, "-123456789012345678901234567890.0123456789"],
  FLOAT: [0.5, -1024],
  DOUBLE: [0.1, 5e-324, 1.7976931348623157e308],
  "BIT(1)": [0, 1],
  "BIT(64)": [Buffer.alloc(8, 255)],
  DATE: ["1000-01-01", "9999-12-31"],
  DATETIME: ["2024-02-29 23:59:58"],
  "DATETIME(6)": [moment, "2024-02-29 23:59:58.123456"],
  "TIMESTAMP(3)": [moment],
  "TIME(6)": ["-838:59:59", "01:02:03.000004"],
  YEAR: [1901, 2155],
  "CHAR(20)": texts,
  "VARCHAR(20)": texts,
  "VARCHAR(20) CHARACTER SET latin1": ["é"],
  "VARCHAR(20) COLLATE utf8mb4_bin": texts,
  TINYTEXT: texts,
  TEXT: texts,
  MEDIUMTEXT: ["é".repeat(70_000)],
  LONGTEXT: texts,
  "BINARY(6)": [bytes],
  "VARBINARY(6)": [bytes, Buffer.alloc(0)],
  TINYBLOB: [bytes],
  BLOB: [bytes, new Uint8Array([1, 2, 255])],
  MEDIUMBLOB: [bytes],
  LONGBLOB: [bytes],
  "ENUM('a', 'é')": ["a", "é"],
  "SET('a', 'b')": ["", "a,b"],
  JSON: ['{"snake_key": [1, null, {"b": "é"}]}', "9007199254740991", '"text"', "null"],
  GEOMETRY: [(sql) => sql`ST_GeomFromText(${"LINESTRING(0 0, 1 2)"})`],
  POINT: [(sql) => sql`POINT(${1.5}, ${-2})`]
}

const everyForm = (statement) =>
  Effect.all({
    rows: statement,
    raw: statement.raw,
    values: statement.values,
    unprepared: statement.unprepared,
    stream: Effect.map(Stream.runCollect(statement.stream), (rows) => Array.from(rows))
  })

let marks = 0

/** Effect 4's stock client reuses a prepared statement with the types of its first values, and so changes later ones. */
const distinct = (sql, statement) => sql`${statement} /* ${sql.literal(`${marks++}`)} */`

/** Gives what the program saw, once both clients agree on it. */
const compare = (config, program) =>
  Effect.gen(function* () {
    const [stock, ours] = yield* Effect.all([runOn("stock", config, program), runOn("ours", config, program)])
    expect(ours).toStrictEqual(stock)
    return ours
  })

const camelCase = { transformQueryNames: String.camelToSnake, transformResultNames: String.snakeToCamel }

it.live.each([
  ["as they are", {}],
  ["under name transforms", camelCase]
])("every column type, written and read in every way, %s", ([, config]) =>
  Effect.gen(function* () {
    const seen = yield* compare(config, function* (sql) {
      const seen = {}
      for (const [type, values] of Object.entries(columns)) {
        const table = sql(`t${Object.keys(seen).length}`)
        yield* sql`CREATE TABLE ${table} (id INT PRIMARY KEY AUTO_INCREMENT, the_value ${sql.literal(type)} NULL)`
        for (const value of [...values, null]) {
          const insert = sql`INSERT INTO ${table} (the_value) VALUES (${typeof value === "function" ? value(sql) : value})`
          yield* Effect.all([distinct(sql, insert), insert.unprepared])
        }
        seen[type] = yield* everyForm(sql`SELECT the_value FROM ${table} ORDER BY id`)
      }
      return seen
    })
    expect(Object.values(seen).map(({ rows }) => rows.length)).toEqual(
      Object.values(columns).map((values) => 2 * (values.length + 1))
    )
    expect(seen["BIGINT UNSIGNED"].values[0]).toEqual(["18446744073709551615"])
  })
)

it.live("expressions, parameters and the session's settings", () =>
  compare({}, function* (sql) {
    return yield* Effect.forEach(
      [
        sql`SELECT COUNT(*), SUM(n), AVG(n), NULL, 1 = 1, 1 / 3, X'00FF' FROM (SELECT 1 AS n UNION SELECT 2) t`,
        sql`SELECT 1 AS same, 2 AS same`,
        sql`SELECT 1 FROM DUAL WHERE FALSE`,
        sql`SELECT 1 UNION SELECT 2 LIMIT ${1}`,
        sql`SELECT @@sql_mode, @@time_zone, @@autocommit, @@collation_connection, @@character_set_results`,
        ...[1, 2n ** 62n, true, null, "é🛒"].map((value) => distinct(sql, sql`SELECT ${value} AS value`))
      ],
      everyForm
    )
  })
)

it.live("a fraction, bytes and a Date come back as they were bound, which they do not on the stock client", () =>
  runOn("ours", {}, function* (sql) {
    for (const value of [-0.5, bytes, moment]) {
      const { values, ...forms }: Untyped = yield* everyForm(sql`SELECT ${value} AS value`)
      expect([values, ...Object.values(forms)]).toEqual([[[value]], ...Array(4).fill([{ value }])])
    }
  })
)

const counter = "CREATE TABLE t (id BIGINT PRIMARY KEY AUTO_INCREMENT, n INT)"

it.live("the counts of writes", () =>
  compare({ schema: counter }, function* (sql) {
    return yield* Effect.forEach(
      [
        sql`INSERT INTO t (n) VALUES (1), (2)`,
        sql`UPDATE t SET n = 1`,
        sql`INSERT INTO t VALUES (1, 1) ON DUPLICATE KEY UPDATE n = 1`,
        sql`INSERT INTO t VALUES (1, 1) ON DUPLICATE KEY UPDATE n = 5`,
        sql`INSERT IGNORE INTO t VALUES (1, 1)`,
        sql`REPLACE INTO t VALUES (2, 7)`,
        sql`INSERT INTO t VALUES (9007199254740993, 0)`,
        sql`DELETE FROM t`
      ],
      (statement) => statement.raw
    )
  })
)

it.live("several results: a procedure, and text with several statements", () =>
  compare({ schema: counter }, function* (sql) {
    yield* sql`CREATE PROCEDURE two() BEGIN SELECT 1 AS a; SELECT 2 AS b; END`.unprepared
    const text = sql`INSERT INTO t (n) VALUES (${1}); SELECT n FROM t; DELETE FROM t`
    const call = sql`CALL two()`
    return yield* Effect.all([call, call.raw, call.values, call.unprepared, text.unprepared])
  })
)

it.live("a stream differs in one way: it gives only rows, where the stock client adds mysql2's status object", () =>
  Effect.gen(function* () {
    function* program(sql) {
      yield* sql`CREATE PROCEDURE two() BEGIN SELECT 1 AS a; SELECT 2 AS b; END`.unprepared
      return Array.from(yield* Stream.runCollect(sql`CALL two()`.stream))
    }
    const rows = [{ a: 1 }, { b: 2 }]
    expect(yield* runOn("stock", {}, program)).toEqual([...rows, expect.objectContaining({ affectedRows: 0 })])
    expect(yield* runOn("ours", {}, program)).toEqual(rows)
  })
)

it.live("the errors of the server", () =>
  compare({ schema: counter }, function* (sql) {
    const statements = ["SELECT nope FROM t", "SELEC", "INSERT INTO t VALUES (1, 'x')", "SELECT 1; SELECT 2", ""]
    return yield* Effect.forEach(statements, (text) =>
      Effect.map(Effect.flip(sql.unsafe(text)), ({ _tag, cause }: Untyped) => [
        _tag,
        cause.code,
        cause.errno,
        cause.sqlState
      ])
    )
  })
)
