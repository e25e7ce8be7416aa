// Values and options at the edges, where an answer could be wrong without any error.
import { describe, expect, it } from "@effect/vitest"
import { Chunk, Effect, Stream, String as Text } from "effect"
import { SortKey } from "../../src/index.js"
import type { Untyped } from "../support/index.js"
import { allPages, everything, ids, makeShards, range, withRows } from "./support.js"

const byId = SortKey.number("id")

describe("the driver's options", () => {
  // The larger of each pair comes first by shard name, so values that were rounded would tie and come out swapped.
  const rows = [
    [1, "9007199254740993", "0.100000000000000000002"],
    [0, "9007199254740992", "0.100000000000000000001"]
  ]
  const definition = "id INT, big BIGINT, fine DECIMAL(30, 21)"

  it.scopedLive("that round numbers change no order", () =>
    Effect.gen(function* () {
      const { config } = yield* withRows(2, definition, rows)
      const typeCast = (field, next) => (field.type === "LONGLONG" ? Number(next()) : next())
      for (const poolConfig of [
        {},
        { bigNumberStrings: true },
        { supportBigNumbers: false },
        { decimalNumbers: true },
        { rowsAsArray: true },
        { typeCast }
      ]) {
        const shards = yield* makeShards({ shards: config({ poolConfig }) })
        for (const column of ["big", "FINE"]) {
          const options = { orderBy: [SortKey.number(column)] }
          expect(ids(yield* shards.merge(everything, options))).toEqual([0, 1])
          expect(ids(Chunk.toArray(yield* Stream.runCollect(shards.stream(everything, options))))).toEqual([0, 1])
        }
      }
    })
  )

  it.scopedLive("leave a merge by date in order, with the rows of the SELECT itself", () =>
    Effect.gen(function* () {
      // Neighbours that differ in one part, in and around the years whose ordinal is a safe integer.
      const years = ["0001", "1000", "1949", "1950", "2039", "2040", "2129", "2130", "9999"]
      const times = ["01-01 00:00:00.000000", "01-01 00:00:00.000001", "01-01 23:59:59.999999", "01-02 00:00:00.000000"]
      const ends = ["01-31 23:59:59.999999", "02-01 00:00:00.000000", "12-31 23:59:59.999998", "12-31 23:59:59.999999"]
      const dates = [null, ...years.flatMap((year) => [...times, ...ends].map((rest) => `${year}-${rest}`))]
      const { config } = yield* withRows(3, "id INT, dt DATETIME(6)", dates.map((date, id) => [id, date]).reverse())
      const select = (sql) => sql`SELECT id, dt, id + 1 AS t FROM t`
      for (const options of [
        {},
        { protocol: "text" },
        { exactNumbers: true, exactDates: true },
        { poolConfig: { supportBigNumbers: false } },
        { poolConfig: { decimalNumbers: true } },
        { poolConfig: { disableEval: true } },
        { poolConfig: { disableEval: true }, protocol: "text" },
        { poolConfig: { rowsAsArray: true } },
        { transformResultNames: Text.toUpperCase }
      ]) {
        const shards = yield* makeShards({ shards: config(options) })
        const all = Array.from((yield* shards.scatter((db) => db.query(select(db)))).values()).flat()
        const expected = all.sort((a: Untyped, b: Untyped) => (a.id ?? a.ID) - (b.id ?? b.ID))
        for (const direction of ["asc", "desc"] as const) {
          const order = { orderBy: [SortKey.datetime("dt", direction)] }
          const label = `${JSON.stringify(options)} ${direction}`
          expect(yield* shards.merge(select, order), label).toStrictEqual(expected)
          expect(Chunk.toArray(yield* Stream.runCollect(shards.stream(select, order))), label).toStrictEqual(expected)
          expect((yield* allPages(shards, select, { ...order, limit: 30 })).flat(), label).toStrictEqual(expected)
          expected.reverse()
        }
      }
    })
  )

  it.scopedLive("that nest rows are refused by a merge", () =>
    Effect.gen(function* () {
      const { config } = yield* withRows(1, "id INT, dt DATETIME", [[1, "2020-01-01"]])
      const shards = yield* makeShards({ shards: config({ poolConfig: { nestTables: true } }) })
      for (const key of [byId, SortKey.datetime("dt")]) {
        const error = yield* Effect.flip(shards.merge(everything, { orderBy: [key] }))
        expect(error).toMatchObject({ _tag: "Inexact", reason: "type", message: expect.stringContaining("nestTables") })
      }
    })
  )

  it.scopedLive("that change names or rows give the right aggregates, or are refused", () =>
    Effect.gen(function* () {
      const { config } = yield* withRows(2, definition, rows)
      const aggregate = (options, request) =>
        Effect.flatMap(makeShards({ shards: config(options) }), (shards) => shards.aggregate(everything, request))
      const totals = { select: { n: "count", sum: { sum: "big" }, avg: { avg: "id" } } }
      const expected = [{ n: 2, sum: "18014398509481985", avg: "0.5000" }]

      const upper = { transformQueryNames: Text.toUpperCase }
      expect(yield* aggregate(upper, totals)).toEqual(expected)
      expect(yield* aggregate(upper, { groupBy: [byId], select: { last: { max: byId } } })).toEqual([
        { id: 0, last: 0 },
        { id: 1, last: 1 }
      ])
      const unfit = aggregate(upper, { select: { last: { max: SortKey.text("id") } } })
      expect(yield* Effect.flip(unfit)).toMatchObject({ _tag: "Inexact", reason: "type" })

      expect(yield* aggregate({ poolConfig: { typeCast: false } }, totals)).toEqual(expected)
      for (const one of ["count", { sum: "id" }, { max: byId }]) {
        const error = yield* Effect.flip(aggregate({ poolConfig: { nestTables: true } }, { select: { one } }))
        expect(error).toMatchObject({ _tag: "Inexact", reason: "type", message: expect.stringContaining("nestTables") })
      }
    })
  )
})

for (const protocol of ["prepared", "text"]) {
  describe(`pages (${protocol})`, () => {
    /** Pages and merges by the column r of a statement, and compares both with the server's order of one table. */
    const agree = ({ schema, shards, db }, expression, keyOf) =>
      Effect.gen(function* () {
        yield* db.admin(`DROP TABLE IF EXISTS t; CREATE TABLE t LIKE ${schema("s0")}.t;
          SET @mode = @@sql_mode, sql_mode = 'ALLOW_INVALID_DATES';
          INSERT INTO t SELECT * FROM ${schema("s0")}.t; INSERT INTO t SELECT * FROM ${schema("s1")}.t;
          SET sql_mode = @mode`)
        const text = `SELECT id, ${expression} AS r FROM t`
        const select = (sql) => sql.unsafe(text)
        for (const direction of ["asc", "desc"]) {
          const expected = ids(yield* db.admin(`SELECT id FROM (${text}) t ORDER BY r ${direction}, id`))
          const options = { orderBy: [keyOf("r", direction), byId] }
          const pages = yield* allPages(shards, select, { ...options, limit: 1 })
          expect(ids(pages.flat()), `${expression} ${direction}`).toEqual(expected)
          expect(ids(yield* shards.merge(select, options)), `${expression} ${direction}`).toEqual(expected)
          const streamed = yield* Stream.runCollect(shards.stream(select, options))
          expect(ids(Chunk.toArray(streamed)), `${expression} ${direction}`).toEqual(expected)
        }
      })

    it.scopedLive("follow a quotient, which has more digits than it shows", () =>
      Effect.gen(function* () {
        const rows = range(8).map((id) => [id])
        const set = yield* withRows(2, "id INT", rows, { protocol })
        for (const quotient of ["(id DIV 3) / 3", "(9 - id) / 300000", "(id - 4) / 50000", "0.5 + (id - 3) / 300000"]) {
          yield* agree(set, quotient, SortKey.number)
          yield* agree(set, `SEC_TO_TIME(${quotient})`, SortKey.time)
          yield* agree(set, `FROM_UNIXTIME(86400 + ${quotient})`, SortKey.datetime)
        }
      })
    )

    it.scopedLive("follow dates that the SQL mode no longer accepts", () =>
      Effect.gen(function* () {
        const set = yield* withRows(2, "id INT, d DATE, dt DATETIME(2)", [], { protocol })
        const days = ["2020-00-04", "0000-00-00", null, "0000-00-00", "2020-02-31", "2020-01-00", "2020-03-01"]
        for (const [id, day] of [...days, ...days].entries()) {
          const insert = `SET @mode = @@sql_mode, sql_mode = 'ALLOW_INVALID_DATES';
            INSERT INTO t VALUES (?); SET sql_mode = @mode`
          yield* set.at(`s${id % 2}`, insert, [[id, day, day]])
        }
        for (const sql_mode of [undefined, "", "TRADITIONAL"]) {
          const shards = yield* makeShards({ shards: set.config({ sessionVariables: { sql_mode } }) })
          for (const column of ["d", "dt"]) yield* agree({ ...set, shards }, column, SortKey.datetime)
        }
      })
    )

    it.scopedLive("follow a DECIMAL whose scale differs between shards", () =>
      Effect.gen(function* () {
        const rows = ["0.5001", "0.50", "0.4999", "0.50", "0.5000", "0.51"].map((price, id) => [id, price])
        const set = yield* withRows(2, "id INT, price DECIMAL(8, 4)", rows, { protocol })
        yield* set.at("s1", "ALTER TABLE t MODIFY price DECIMAL(8, 2)")
        yield* agree(set, "price", SortKey.number)
      })
    )
  })
}
