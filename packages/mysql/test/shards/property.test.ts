// Random rows are spread over three shards, and also kept in one table. Both must answer alike.
import { expect, it } from "@effect/vitest"
import { Chunk, Effect, FastCheck as fc, Stream } from "effect"
import { SortKey } from "../../src/index.js"
import { connect, flavor, type Untyped } from "../support/index.js"
import { allPages, freshShards, makeShards } from "./support.js"

const seed = 20_240_229
const digits = (count) => fc.stringOf(fc.constantFrom(..."0019"), { minLength: count, maxLength: count })
const joined = (...parts) =>
  fc.tuple(...parts.map((part) => (Array.isArray(part) ? fc.constantFrom(...part) : part))).map((all) => all.join(""))
const near = (...bases) => fc.tuple(fc.constantFrom(...bases), fc.bigInt(0n, 3n)).map(([a, b]) => String(a + b))
const micros = joined([".000", ".999"], digits(3))
const word = fc.stringOf(fc.constantFrom(..."aAáäbßs z\t\n😀😁中"), { maxLength: 3 })
const collations =
  flavor === "mysql"
    ? ["0900_ai_ci", "0900_as_cs", "0900_bin", "general_ci", "unicode_ci", "bin"]
    : ["uca1400_ai_ci", "uca1400_nopad_ai_ci", "nopad_bin", "general_ci", "unicode_ci", "bin"]

/** Each column's SQL type, key and values. The values lie close together, so that ties and near ties are common. */
const columns = {
  small: ["INT", SortKey.number, fc.integer({ min: -11, max: 11 })],
  padded: ["INT(6) ZEROFILL", SortKey.number, fc.integer({ min: 0, max: 120 })],
  big: ["BIGINT", SortKey.number, near(-(2n ** 63n), -(2n ** 53n) - 2n, -1n, 2n ** 53n - 1n, 2n ** 63n - 4n)],
  huge: ["BIGINT UNSIGNED", SortKey.number, near(0n, 2n ** 63n - 2n, 2n ** 64n - 4n)],
  money: ["DECIMAL(12, 2)", SortKey.number, joined(["", "-"], digits(2), ["."], digits(2))],
  wide: [
    "DECIMAL(50, 24)",
    SortKey.number,
    joined(["", "-"], ["0", "9".repeat(24)], [`.${"0".repeat(22)}`], digits(2))
  ],
  yr: ["YEAR", SortKey.number, fc.constantFrom(0, 1901, 1999, 2000, 2155)],
  single: ["FLOAT", SortKey.float, fc.constantFrom(0, 0.1, 0.10000001, -0.1, 16777216, 16777218, 1e-30, 3e38)],
  twice: ["DOUBLE", SortKey.float, fc.constantFrom(0, 0.3, 0.1 + 0.2, -1.5e300, 1e-300, 2 ** 53, 1e21)],
  day: ["DATE", SortKey.datetime, fc.constantFrom("1000-01-01", "2024-02-29", "2024-03-01", "9999-12-31")],
  moment: ["DATETIME(6)", SortKey.datetime, joined(["1969-12-31 23:59:59", "2024-03-31 02:30:00"], micros)],
  stamp: [
    "TIMESTAMP(6) NULL",
    SortKey.timestamp,
    joined(["1970-01-02 00:00:00", "2001-09-09 01:46:39", "2001-09-09 01:46:40", "2038-01-18 00:00:00"], micros)
  ],
  span: ["TIME(6)", SortKey.time, joined(["", "-"], ["00:00:00", "09:59:59", "99:00:00", "838:00:00"], micros)],
  bytes: [
    "VARBINARY(8)",
    SortKey.binary,
    fc.array(fc.constantFrom(0, 32, 65, 97, 255), { maxLength: 3 }).map((bytes) => Buffer.from(bytes))
  ],
  state: [
    "ENUM('new', 'paid', 'back', '10', '2')",
    SortKey.enumeration,
    fc.constantFrom("new", "paid", "back", "10", "2")
  ],
  fixed: ["CHAR(4) COLLATE utf8mb4_general_ci", SortKey.text, word],
  body: ["TEXT COLLATE utf8mb4_unicode_ci", SortKey.text, word],
  ...Object.fromEntries(
    collations.map((name) => [`t_${name}`, [`VARCHAR(8) COLLATE utf8mb4_${name}`, SortKey.text, word]])
  )
}
const names = Object.keys(columns)
const keyOf = (name, direction = "asc") => columns[name][1](name, direction)

const row = fc.tuple(fc.nat(2), ...names.map((name) => fc.option(columns[name][2], { freq: 8 })))
const rows = fc.sample(row, { seed, numRuns: 180 }).map((values, id) => [id, ...values])

const loaded = (options) =>
  Effect.gen(function* () {
    const { at, config, db, each, names: shardNames } = yield* freshShards(3)
    const create = `CREATE TABLE t (id INT PRIMARY KEY, shard INT, ${names.map((name) => `${name} ${columns[name][0]}`)},
      KEY (moment, id), KEY (stamp), KEY (big), KEY (t_unicode_ci, small))`
    yield* each(create)
    yield* db.admin(`${create}; INSERT INTO t VALUES ?`, [rows])
    for (const [index, name] of shardNames.entries()) {
      yield* at(name, "INSERT INTO t VALUES ?", [rows.filter(([, shard]) => shard === index)])
    }
    const one = yield* connect(db.url, { supportBigNumbers: true, bigNumberStrings: true, dateStrings: true })
    return { shards: yield* makeShards({ shards: config(options) }), one: one.query }
  })

const direction = fc.constantFrom<"asc" | "desc">("asc", "desc")
const key = fc.tuple(fc.constantFrom(...names), direction)
/** Every column alone in both directions, and then mixtures. */
const orders = [
  ...names.flatMap((name) => [[[name, "asc"]], [[name, "desc"]]]),
  ...fc.sample(fc.uniqueArray(key, { minLength: 2, maxLength: 4, selector: ([name]) => name }), { seed, numRuns: 30 })
]
const ids = (rows) => rows.map(({ id }) => id)
const select = (sql) => sql`SELECT * FROM t WHERE id <> ${17}`

// A merge orders numbers by the rows' own values, unless an option makes the driver round them.
const decodings = [
  { protocol: "prepared" },
  { protocol: "text" },
  { protocol: "prepared", poolConfig: { decimalNumbers: true, supportBigNumbers: false } }
]

for (const [variant, options] of decodings.entries()) {
  it.scopedLive(`merge, stream and pages have the order of one table with ${JSON.stringify(options)}`, () =>
    Effect.gen(function* () {
      const { one, shards } = yield* loaded(options)
      const extras = fc.sample(fc.tuple(direction, fc.nat(200), fc.integer({ min: 7, max: 45 })), {
        seed: seed + variant,
        numRuns: orders.length
      })
      for (const [index, order] of orders.entries()) {
        const [last, limit, size] = extras[index]
        const clause = [...order, ["id", last]].map((key) => key.join(" ")).join(", ")
        const orderBy = [...order.map(([name, way]) => keyOf(name, way)), SortKey.number("id", last)]
        const expected = ids(yield* one(`SELECT id FROM t WHERE id <> 17 ORDER BY ${clause}`))

        expect(ids(yield* shards.merge(select, { orderBy, limit })), clause).toEqual(expected.slice(0, limit))
        const streamed = yield* Stream.runCollect(shards.stream(select, { orderBy }))
        expect(ids(Chunk.toArray(streamed)), clause).toEqual(expected)
        expect(ids((yield* allPages(shards, select, { orderBy, limit: size })).flat()), clause).toEqual(expected)
      }
    })
  )
}

it.scopedLive("with no unique key, pages still hold every row once", () =>
  Effect.gen(function* () {
    const { one, shards } = yield* loaded({})
    for (const name of names) {
      const pages = yield* allPages(shards, select, { orderBy: [keyOf(name, "desc")], limit: 30 })
      const expected = yield* one(`SELECT id, shard FROM t WHERE id <> 17 ORDER BY ${name} DESC, shard`)
      expect(ids(pages.flat()).sort(), name).toEqual(ids(expected).sort())
      expect(pages.flatMap((page) => page.map(({ shard }) => shard))).toEqual(expected.map(({ shard }) => shard))
    }
  })
)

it.scopedLive("aggregates equal those of one table", () =>
  Effect.gen(function* () {
    const { one, shards } = yield* loaded({ exactNumbers: true, exactDates: true, protocol: "text" })
    const summable = fc.constantFrom("small", "big", "huge", "money", "wide")
    // Which of two equal texts MIN gives is the server's choice, so the extremes use collations that tell all apart.
    const apart = ["small", "big", "huge", "wide", "twice", "day", "moment", "stamp", "span", "bytes"]
    const comparable = fc.constantFrom(...apart, flavor === "mysql" ? "t_0900_bin" : "t_nopad_bin")
    const pairs = fc.sample(fc.uniqueArray(key, { minLength: 2, maxLength: 2, selector: ([name]) => name }), {
      seed,
      numRuns: 15
    })
    const groupings = [[], [], [], ...names.map((name) => [[name, "asc"]]), ...pairs]
    const picks = fc.sample(fc.tuple(summable, summable, comparable, comparable), { seed, numRuns: groupings.length })
    for (const [index, by] of groupings.entries()) {
      const [sum, avg, min, max] = picks[index]
      const groups = yield* shards.aggregate(select, {
        groupBy: by.map(([name, way]) => keyOf(name, way)),
        select: {
          first: { min: SortKey.number("id") },
          n: "count",
          known: { count: sum },
          sum: { sum },
          avg: { avg },
          min: { min: keyOf(min) },
          max: { max: keyOf(max) }
        }
      })
      const clauses =
        by.length === 0 ? "" : `GROUP BY ${by.map(([name]) => name)} ORDER BY ${by.map((key) => key.join(" "))}`
      const text = `SELECT MIN(id) AS first, COUNT(*) AS n, COUNT(${sum}) AS known, SUM(${sum}) AS sum, AVG(${avg}) AS avg,
        MIN(${min}) AS min, MAX(${max}) AS max FROM (SELECT * FROM t) t WHERE id <> 17 ${clauses}`
      const expected = (yield* one(text)).map((group) => ({ ...group, n: Number(group.n), known: Number(group.known) }))
      expect(groups, text).toMatchObject(expected)
    }
  })
)

it.scopedLive("offsets, and pages in both directions, are those of one table", () =>
  Effect.gen(function* () {
    const { one, shards } = yield* loaded({})
    const extras = fc.sample(fc.tuple(fc.nat(190), fc.integer({ min: 50, max: 89 })), { seed, numRuns: orders.length })
    for (const [index, order] of orders.entries()) {
      const [offset, limit] = extras[index]
      const clause = [...order.map((key) => key.join(" ")), "id"].join(", ")
      const orderBy = [...order.map(([name, way]) => keyOf(name, way)), SortKey.number("id")]
      const expected = ids(yield* one(`SELECT id FROM t WHERE id <> 17 ORDER BY ${clause}`))
      expect(ids(yield* shards.merge(select, { orderBy, offset, limit: 9 })), clause).toEqual(
        expected.slice(offset, offset + 9)
      )

      const { next } = yield* shards.page(select, { orderBy, limit: 2 * limit })
      const second = yield* shards.page(select, { orderBy, limit, before: next })
      const first = yield* shards.page(select, { orderBy, limit, before: second.previous })
      const again = yield* shards.page(select, { orderBy, limit, after: first.next })
      const pages = [first, second, again].map(({ rows }) => ids(rows))
      expect(pages, clause).toEqual([0, limit, limit].map((from) => expected.slice(from, from + limit)))
      expect([first.previous, second.next, again.previous]).toEqual([undefined, next, second.previous])
    }
  })
)

it.scopedLive("with no unique key, going back gives the rows of going forward", () =>
  Effect.gen(function* () {
    const { shards } = yield* loaded({})
    for (const name of ["small", "day", "state", "fixed"]) {
      const orderBy = [keyOf(name)]
      const forward = yield* shards.page(select, { orderBy, limit: 150 })
      const back: Array<Untyped> = []
      for (let before = forward.next; before !== undefined;) {
        const page = yield* shards.page(select, { orderBy, limit: 30, before })
        back.unshift(...page.rows)
        before = page.previous
      }
      expect(ids(back).sort(), name).toEqual(ids(forward.rows).sort())
      expect(back.map(({ shard }) => shard)).toEqual(forward.rows.map(({ shard }: Untyped) => shard))
    }
  })
)

/** Each is asked for as it streams, and in a partial result, which is buffered. */
it.scopedLive("reports with distinct values, having, an order and a limit equal those of one table", () =>
  Effect.gen(function* () {
    const { one, shards } = yield* loaded({ exactNumbers: true, protocol: "text" })
    const measured = fc.constantFrom("first", "n", "kinds", "sum", "apart", "mean", "top")
    const operator = fc.constantFrom("=", "<>", "<", "<=", ">", ">=")
    const report = fc.record({
      by: fc.uniqueArray(key, { maxLength: 2, selector: ([name]) => name }),
      summed: fc.constantFrom("small", "padded", "big", "huge", "money", "wide"),
      terms: fc.array(fc.tuple(fc.oneof(measured, fc.nat(1)), direction), { maxLength: 3 }),
      having: fc.array(fc.tuple(measured, operator, fc.constantFrom(0, 1, 3, "-0.5", 9n)), { maxLength: 2 }),
      distinct: fc.boolean(),
      limit: fc.option(fc.nat(12), { nil: undefined }),
      offset: fc.nat(3)
    })
    for (const [index, drawn] of fc.sample(report, { seed, numRuns: 4 * names.length }).entries()) {
      const { by, limit, offset, summed } = drawn
      // Every column is counted, and then the shards' limit gets its turn.
      const distinct = index < names.length || drawn.distinct
      const counted = names[index % names.length]
      const having = index < names.length ? [] : drawn.having
      const orderBy = drawn.terms.flatMap(([term, way]) => {
        const name = typeof term === "string" ? term : by[term]?.[0]
        return name === undefined ? [] : [[name, way]]
      })
      const options: Untyped = {
        groupBy: by.map(([name, way]) => keyOf(name, way)),
        select: {
          first: { min: SortKey.number("id") },
          n: "count",
          kinds: distinct ? { countDistinct: keyOf(counted) } : { count: counted },
          sum: { sum: summed },
          apart: distinct ? { sumDistinct: summed } : { sum: summed },
          mean: { avg: "money" },
          top: { max: SortKey.number(summed) }
        },
        having,
        orderBy,
        limit,
        offset: by.length === 0 ? 0 : offset
      }
      const word = distinct ? "DISTINCT" : ""
      const clause = (keyword, parts, glue = ", ") => (parts.length === 0 ? "" : `${keyword} ${parts.join(glue)}`)
      const text = `SELECT MIN(id) AS first, COUNT(*) AS n, COUNT(${word} ${counted}) AS kinds, SUM(${summed}) AS sum,
        SUM(${word} ${summed}) AS apart, ROUND(AVG(money), 6) AS mean, MAX(${summed}) AS top FROM t WHERE id <> 17
        ${clause(
          "GROUP BY",
          by.map(([name]) => name)
        )} ${clause(
          "HAVING",
          having.map((one) => one.join(" ")),
          " AND "
        )}
        ${clause(
          "ORDER BY",
          [...orderBy, ...by].map((one) => one.join(" "))
        )} LIMIT ${limit ?? 1000} OFFSET ${options.offset}`
      const expected = (yield* one(text)).map(({ apart, first, kinds, mean, n, sum }) => ({
        apart,
        first: Number(first),
        kinds: Number(kinds),
        mean,
        n: Number(n),
        sum
      }))
      const { value } = yield* shards.partial().aggregate(select, options)
      for (const groups of [yield* shards.aggregate(select, options), value]) {
        expect(
          groups.map((group: Untyped) => ({ ...group, first: Number(group.first) })),
          text
        ).toMatchObject(expected)
      }
    }
  })
)
