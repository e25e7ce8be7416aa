// What could make a merge lose rows or digits without a word.
import { expect, it } from "@effect/vitest"
import { Effect, Stream } from "effect"
import { SortKey } from "../../src/index.js"
import { flavor, type Untyped } from "../support/index.js"
import { allPages, everything, ids, makeShards, range, withRows } from "./support.js"

const orderBy = [SortKey.number("id")]

it.scopedLive("sql_select_limit cuts nothing short", () =>
  Effect.gen(function* () {
    const options = { sessionVariables: { sql_select_limit: 2 } }
    const { shards } = yield* withRows(
      2,
      "id INT",
      range(20).map((id) => [id]),
      options
    )
    const grouped = { groupBy: orderBy, select: { n: "count" } } as const
    expect(yield* everything(yield* shards.route("s0"))).toHaveLength(2)
    for (const rows of [
      yield* shards.merge(everything, { orderBy }),
      yield* shards.merge((sql) => sql`SELECT id FROM t UNION SELECT id FROM t`, { orderBy, perShard: true }),
      [...(yield* Stream.runCollect(shards.stream(everything, { orderBy })))],
      (yield* allPages(shards, everything, { orderBy, limit: 7 })).flat(),
      yield* shards.aggregate(everything, grouped),
      yield* shards.aggregate(everything, { ...grouped, having: [["n", "=", 1]] })
    ]) {
      expect(ids(rows)).toEqual(range(20))
    }
  })
)

it.scopedLive("a MAX_EXECUTION_TIME hint does what it does without the merge", () =>
  Effect.gen(function* () {
    const { shards } = yield* withRows(1, "id INT", [[1], [2]])
    const slow = (sql) => sql`SELECT /*+ MAX_EXECUTION_TIME(20) */ id FROM t WHERE SLEEP(id / 10) = 0`
    const outcome = (call: Effect.Effect<unknown, Untyped>) =>
      Effect.match(call, { onSuccess: () => "rows", onFailure: ({ errno }) => errno })
    const plain = yield* outcome(slow(yield* shards.route("s0")))
    expect(plain).toBe(flavor === "mysql" ? 3024 : "rows")
    expect(yield* outcome(shards.merge(slow, { orderBy }))).toBe(plain)
    expect(yield* outcome(shards.aggregate(slow, { select: { n: "count" } }))).toBe(plain)
  })
)

it.scopedLive("an average has the server's digits, at every scale and div_precision_increment", () =>
  Effect.gen(function* () {
    const scales = [0, 1, 2, 4, 5, 6, 9, 14, 23, 26, 27, 30]
    const definition = scales.map((scale) => `d${scale} DECIMAL(40, ${scale}), n${scale} DECIMAL(40, ${scale})`).join()
    const rows = [0, 1, 1].map((value) => scales.flatMap(() => [value, -value]))
    const { config, db, names, schema } = yield* withRows(3, definition, rows)
    const columns = scales.flatMap((scale) => [`d${scale}`, `n${scale}`])
    yield* db.admin(`CREATE TABLE t AS ${names.map((name) => `SELECT * FROM ${schema(name)}.t`).join(" UNION ALL ")}`)
    for (const div_precision_increment of [4, 0, 7, 9]) {
      const sessionVariables = { div_precision_increment }
      const shards = yield* makeShards({ shards: config({ sessionVariables }) })
      const sql = yield* shards.route("s0")
      const expected = yield* sql.unsafe(`SELECT ${columns.map((name) => `AVG(${name}) AS ${name}`)} FROM ${db.name}.t`)
      const select = Object.fromEntries(columns.map((name) => [name, { avg: name }]))
      expect(yield* shards.aggregate(everything, { select })).toEqual(expected)
      if (div_precision_increment === 4) expect(expected[0]).toMatchObject({ d5: "0.666666666", n4: "-0.66666667" })
    }
  })
)

it.scopedLive("a sum of quotients does not depend on which shard holds which rows", () =>
  Effect.gen(function* () {
    const values = [1, 1, 1, 2, 2, 2, 1, 1, 1].map((n) => [n])
    const select = { sum: { sum: "third" }, avg: { avg: "third" }, minus: { sum: "minus" } } as const
    const thirds = (sql) => sql`SELECT n / 3 AS third, -n / 7 AS minus FROM t`
    const { shards: whole } = yield* withRows(1, "n INT", values)
    const sql = yield* whole.route("s0")
    const expected =
      yield* sql`SELECT SUM(third) AS sum, AVG(third) AS avg, SUM(minus) AS minus FROM (${thirds(sql)}) t`
    const { shards } = yield* withRows(3, "n INT", values)
    expect(yield* shards.aggregate(thirds, { select })).toEqual(expected)
  })
)

it.scopedLive("a column with the name of one of ours is refused", () =>
  Effect.gen(function* () {
    const { shards } = yield* withRows(2, "id INT", [[1], [2]])
    const select = (sql) => sql`SELECT id, '0' AS fanoutkey0 FROM t`
    const error = yield* Effect.flip(shards.page(select, { orderBy, limit: 1 }))
    expect(error).toMatchObject({ _tag: "Inexact", column: "fanoutkey0" })
  })
)

it.scopedLive("a text key that the connection cannot carry is refused, since a cursor would lose its place", () =>
  Effect.gen(function* () {
    const options = { poolConfig: { charset: "latin1_swedish_ci" } }
    const { shards } = yield* withRows(
      2,
      "id INT, v VARCHAR(4)",
      ["a", "é", "中", "文"].map((v, id) => [id, v]),
      options
    )
    const paged = (most) =>
      allPages(shards, (sql) => sql`SELECT * FROM t WHERE id < ${most}`, { orderBy: [SortKey.text("v")], limit: 1 })
    expect(ids((yield* paged(2)).flat())).toEqual([0, 1])
    expect(yield* Effect.flip(paged(4))).toMatchObject({
      reason: "value",
      message: expect.stringContaining("character set")
    })
  })
)

it.scopedLive("a cursor from before a change of collation is a bad cursor", () =>
  Effect.gen(function* () {
    const { each, shards } = yield* withRows(2, "v VARCHAR(4) COLLATE utf8mb4_general_ci", [["a"], ["B"], ["c"]])
    const options = { orderBy: [SortKey.text("v")], limit: 1 }
    const { next } = yield* shards.page(everything, options)
    yield* each("ALTER TABLE t MODIFY v VARCHAR(4) COLLATE utf8mb4_bin")
    expect(yield* Effect.flip(shards.page(everything, { ...options, after: next }))).toMatchObject({ detail: "cursor" })
  })
)

it.scopedLive("an expression over dates that are in no calendar gives every row, or is refused", () =>
  Effect.gen(function* () {
    const { each, shards } = yield* withRows(2, "id INT, a DATE, b DATETIME", [])
    const dates = ["0000-00-00", "2020-00-10", "2020-02-31", "2020-03-01", "2020-03-02", "2019-12-31"]
    const rows = dates.flatMap((a) => dates.map((b) => [a, b])).map(([a, b], id) => `(${id}, '${a}', '${b}')`)
    yield* each(`SET sql_mode = 'ALLOW_INVALID_DATES'; INSERT INTO t VALUES ${rows}`)
    for (const expression of [
      "GREATEST(a, b)",
      "LEAST(a, b)",
      "COALESCE(a, b)",
      "IF(id % 2, a, b)",
      "DATE(b)",
      "a + INTERVAL 1 DAY"
    ]) {
      for (const direction of ["asc", "desc"] as const) {
        const select = (sql) => sql`SELECT id, ${sql.literal(expression)} AS d FROM t`
        const pages = allPages(shards, select, { orderBy: [SortKey.datetime("d", direction), ...orderBy], limit: 5 })
        const outcome = yield* Effect.match(pages, {
          onSuccess: (all) => ids(all.flat()).sort((a, b) => a - b),
          onFailure: ({ _tag }) => _tag
        })
        expect([range(72).map((n) => n >> 1), "Inexact"], `${expression} ${direction}`).toContainEqual(outcome)
      }
    }
  })
)

it.scopedLive("a merge of large rows reads only a little ahead", () =>
  Effect.gen(function* () {
    const { db, shards } = yield* withRows(
      4,
      "id INT PRIMARY KEY",
      range(240).map((id) => [id])
    )
    let decoded = 0
    const typeCast = (field, next) => {
      if (field.name === "filler") decoded++
      return next()
    }
    const entries = [...shards.databases.keys()].map((name) => [
      name,
      { url: db.url, schema: db.name + name, poolConfig: { typeCast } }
    ])
    const counting = yield* makeShards({ shards: Object.fromEntries(entries) })
    const stalled = counting
      .stream((sql) => sql`SELECT id, REPEAT('x', 1048576) AS filler FROM t`, { orderBy })
      .pipe(
        Stream.take(1),
        Stream.tap(() => Effect.sleep(500)),
        Stream.map(() => decoded)
      )
    const [megabytes] = yield* Stream.runCollect(stalled)
    expect(megabytes).toBeGreaterThan(3)
    expect(megabytes).toBeLessThan(32)
  })
)
