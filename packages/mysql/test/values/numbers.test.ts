import { describe, expect, it } from "@effect/vitest"
import { Effect, FastCheck } from "effect"
import { fromKysely, makeKysely } from "../../src/Kysely.js"
import { parseJson, shortestFloat, toDecimal } from "../../src/internal/values/numbers.js"
import { flavor, type Untyped } from "../support/index.js"
import { everyWay, withTables } from "./support.js"

const expectRows = (sql, statement, rows) =>
  Effect.map(everyWay(sql, statement), (ways) =>
    ways.forEach((way) => expect(way, statement.compile()[0]).toEqual(rows))
  )

const expectIds = (sql, statement, ...ids: Array<number>) =>
  expectRows(
    sql,
    statement,
    ids.map((id) => ({ id }))
  )

describe.each([undefined, "prepared", "text"])("with protocol %s", (protocol) => {
  it.scopedLive("arithmetic on a DECIMAL is exact, and elsewhere a fraction stays a number", () =>
    Effect.gen(function* () {
      const { admin, sql } = yield* withTables(
        `CREATE TABLE t (id INT, a DECIMAL(17, 2), b DECIMAL(30, 18));
         INSERT INTO t VALUES (1, 900719925474099.91, 1.000000000000000001)`,
        { protocol }
      )
      yield* expectRows(sql, sql`SELECT a + ${0.01} AS a, b + ${1} AS b FROM t`, [
        { a: "900719925474099.92", b: "2.000000000000000001" }
      ])
      yield* expectRows(sql, sql`SELECT a, ${1.5} AS x, id * ${0.5} AS y FROM t`, [
        { a: "900719925474099.91", x: 1.5, y: 0.5 }
      ])
      yield* expectRows(sql, sql`SELECT id / ${3} AS q FROM t`, [{ q: flavor === "mariadb" ? 1 / 3 : "0.3333" }])
      yield* expectIds(sql, sql`SELECT id FROM t WHERE b IN ${sql.in(["1", 2])}`)
      for (const cent of [0.01, 0.01, "0.01"]) yield* sql`UPDATE t SET a = a + ${cent}, b = b + ${1} WHERE id = ${1}`
      yield* sql`UPDATE t SET a = a + ${0.01}, b = b + ${1n}, id = COALESCE(${"1"}, id)`
      expect(yield* admin("SELECT a, b FROM t")).toEqual([{ a: "900719925474099.95", b: "5.000000000000000001" }])
    })
  )

  it.scopedLive("a number is compared with text as its digits, wherever the column is", () =>
    Effect.gen(function* () {
      const { admin, sql } = yield* withTables(
        `CREATE TABLE t (id INT PRIMARY KEY, token VARCHAR(20), KEY (token)); CREATE TABLE u (id INT, token INT);
         CREATE VIEW v AS SELECT id, token AS secret FROM t; INSERT INTO u VALUES (2, 0);
         INSERT INTO t VALUES (1, 'secret'), (2, '0'), (3, '00'), (4, ''), (5, '0.0')`,
        { protocol }
      )
      for (const zero of [0, 0n, false]) {
        for (const statement of [
          sql`SELECT id FROM t WHERE token=${zero} LIMIT ${5}`,
          sql`SELECT id FROM t WHERE ${zero} <=> t.token`,
          sql`SELECT id FROM t WHERE NOT token <> ${zero}`,
          sql`SELECT id FROM t WHERE token IN ${sql.in([zero, 7])}`,
          sql`SELECT id FROM t WHERE (token, id) IN ((${zero}, ${2}), (${zero}, ${3}))`,
          sql`SELECT id FROM t WHERE LOWER(token) = ${zero}`,
          sql`SELECT id FROM t WHERE CASE token WHEN ${zero} THEN TRUE END`,
          sql`SELECT id FROM v WHERE secret = ${zero}`,
          sql`SELECT b.id FROM u a RIGHT JOIN t AS b ON a.token = ${zero} WHERE b.token = ${zero}`,
          sql`SELECT id FROM t WHERE EXISTS (SELECT 1 FROM u WHERE token = ${zero}) AND token = ${zero}`,
          sql`WITH c AS (SELECT * FROM t) SELECT id FROM c WHERE token = ${zero}`
        ]) {
          yield* expectIds(sql, statement, 2)
        }
        expect(yield* sql`SELECT id FROM t WHERE token IN (${[zero, 7]})`).toEqual([{ id: 2 }])
      }
      const kysely = makeKysely<Untyped>()
      expect(yield* sql.query(fromKysely(kysely, kysely.selectFrom("t").select("id").where("token", "=", 0)))).toEqual([
        { id: 2 }
      ])
      yield* sql`UPDATE t SET token = ${4000000000000000} WHERE token = ${0}`
      // MySQL refuses these, and on MariaDB they find nothing.
      yield* Effect.ignore(sql`DELETE FROM t WHERE CONCAT('x', token) = ${0}`)
      yield* Effect.ignore(
        sql`DELETE FROM t WHERE id IN (SELECT id FROM (SELECT id, 'x' AS z FROM t) q WHERE z = ${0n})`
      )
      yield* sql`DELETE FROM t WHERE token = ${0}`
      yield* sql`INSERT INTO t VALUES (${6}, ${1e-7})`
      const tokens = (yield* admin("SELECT token FROM t ORDER BY id")).map(({ token }) => token)
      expect(tokens).toEqual(["secret", "4000000000000000", "00", "", "0.0", "0.0000001"])
    })
  )

  it.scopedLive("each other type is found by the value that was written, and by no other", () =>
    Effect.gen(function* () {
      const { sql } = yield* withTables(
        `CREATE TABLE t (id INT, flag BIT(1), grade ENUM('0', '1'), f FLOAT, slug TEXT, KEY (id), KEY (flag))`,
        { protocol }
      )
      yield* sql`INSERT INTO t ${sql.insert([
        { id: 2, flag: true, grade: 1, f: 0.1, slug: "a" },
        { id: 5, flag: false, grade: 0, f: 2, slug: "2abc" }
      ])}`
      yield* expectRows(sql, sql`SELECT id, grade FROM t WHERE grade = ${1}`, [{ id: 2, grade: "1" }])
      for (const flag of [true, Buffer.from([1])]) yield* expectIds(sql, sql`SELECT id FROM t WHERE flag = ${flag}`, 2)
      yield* expectRows(sql, sql`SELECT id, f FROM t WHERE f = ${0.1}`, [{ id: 2, f: 0.1 }])
      yield* expectIds(sql, sql`SELECT id FROM t WHERE id = ${1.5}`)
      yield* expectIds(sql, sql`SELECT id FROM t WHERE id = ${"2abc"} OR slug = ${"2abc"}`, 5)
      yield* expectIds(sql, sql`SELECT id FROM t WHERE id <> ${"2abc"} ORDER BY id LIMIT ${"1"}`, 2)
    })
  )

  it.scopedLive("a number in JSON is whole, and one that JavaScript can hold keeps its type", () =>
    Effect.gen(function* () {
      const { sql } = yield* withTables("DO 0", { protocol })
      const statement = sql`SELECT JSON_OBJECT('id', 9007199254740993, 'sum', 900719925474099.91, 'n', ${7},
        'ratio', 0.30000000000000004, 'text', '9007199254740993', 'on', ${true}) AS j`
      const j = {
        id: "9007199254740993",
        sum: "900719925474099.91",
        n: 7,
        ratio: 0.1 + 0.2,
        text: "9007199254740993",
        on: true
      }
      yield* expectRows(sql, statement, [{ j }])
    })
  )
})

it.scopedLive("a FLOAT has all its digits, also in a column that another process has just added", () =>
  Effect.gen(function* () {
    const { admin, sql } = yield* withTables("CREATE TABLE t (id INT); INSERT INTO t VALUES (1)")
    yield* sql`SELECT id FROM t`
    yield* admin("ALTER TABLE t ADD f FLOAT DEFAULT 1.2345678, ADD g FLOAT DEFAULT 16777216")
    yield* expectRows(sql, sql`SELECT * FROM t`, [{ id: 1, f: 1.2345678, g: 16777216 }])
    yield* expectRows(sql, sql`SELECT PI() AS p`, [{ p: Math.PI }])
  })
)

it.scopedLive("a column's type is asked again after DDL, and a temporary table's is kept from other sessions", () =>
  Effect.gen(function* () {
    const { sql } = yield* withTables("CREATE TABLE t (id INT, code INT); INSERT INTO t VALUES (1, 7)")
    const byCode = sql`SELECT id FROM t WHERE code = ${7}`
    expect(yield* byCode).toHaveLength(1)
    yield* sql`ALTER TABLE t MODIFY code TEXT`
    yield* sql`UPDATE t SET code = '007'`
    yield* Effect.scoped(
      Effect.gen(function* () {
        const own = yield* sql.reserve
        yield* own.execute("CREATE TEMPORARY TABLE t (id INT, code INT)", [])
        yield* own.execute("SELECT id FROM t WHERE code = ?", [7])
        expect(yield* byCode).toEqual([])
      })
    )
  })
)

it.scopedLive("asking for a table's columns does not fix a transaction's snapshot", () =>
  Effect.gen(function* () {
    const { admin, sql } = yield* withTables("CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)")
    const body = Effect.gen(function* () {
      yield* sql`DO 0`
      yield* sql`SELECT id FROM t WHERE id = ${1} FOR UPDATE`
      yield* admin("INSERT INTO t VALUES (9)")
      return yield* sql`SELECT id FROM t`
    })
    expect(yield* sql.withTransaction(body)).toHaveLength(2)
  })
)

describe("digits", () => {
  const holds = (arbitrary, test: (value: Untyped) => void) =>
    FastCheck.assert(
      FastCheck.property(arbitrary, (value) => void test(value)),
      { seed: 19, numRuns: 2000 }
    )
  const finite = { noNaN: true, noDefaultInfinity: true }

  it("toDecimal keeps a number's value", () =>
    holds(FastCheck.double({ min: -1e70, max: 1e70, noNaN: true }), (value) => {
      const digits = toDecimal(value)
      if (digits === undefined) return expect(Math.abs(value) >= 1e65 || Math.abs(value) < 1e-13).toBe(true)
      expect(digits).toMatch(/^-?\d+(\.\d+)?$/)
      expect(Number(digits) === value).toBe(true)
    }))

  it("shortestFloat is the same FLOAT", () =>
    holds(FastCheck.float(finite), (value) => expect(Math.fround(shortestFloat(value))).toBe(value)))

  it("parseJson reads what JSON.stringify wrote as JSON.parse does, but for integers past 2^53", () =>
    holds(FastCheck.tuple(FastCheck.string(), FastCheck.double(finite)), ([text, number]) => {
      const json = JSON.stringify([`${text}\\"12345678901234567890`, number])
      const isLarge = Math.abs(number) >= 2 ** 53 && Math.abs(number) < 1e21
      expect(parseJson(json)).toEqual([JSON.parse(json)[0], isLarge ? String(number) : JSON.parse(json)[1]])
    }))
})
