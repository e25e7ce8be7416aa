// Aggregates and paging, on FakeServer from plain rows. Real servers hold the same calls against one table.
import { type Database, Deadline, Shards } from "@effect-fanout/core"
import { describe, expect, it } from "@effect/vitest"
import { Effect, Stream } from "effect"
import { after, onFake, sqlOf } from "./support/onFake.js"
import { by, invalid, onFakes } from "./support/shards.js"

type Row = { id: number; n: number }
const select = (sql: Database.Database) => sql<Row>`SELECT id, n FROM t`
const orderBy = [by("id")]
const table = (...ids: Array<number>) => ({ rows: ids.map((id) => ({ id, n: 1 })) })
const ids = (rows: Iterable<{ id: number }>) => Array.from(rows, ({ id }) => id)
const range = (count: number) => [...Array(count).keys()]
const topTwo = { groupBy: orderBy, select: { sum: { sum: "n" } }, orderBy: [["sum", "desc"]], limit: 2 } as const

describe("the SELECT", () => {
  const merging = (text: string) =>
    Effect.gen(function* () {
      const { servers, shards } = yield* onFakes({ a: table(...range(6)), b: table() })
      yield* shards.merge((sql) => sql.unsafe<Row>(text), { orderBy })
      return (yield* sqlOf(servers.a.statements))[0]
    })

  it.scoped("may not cut its own rows short", () =>
    Effect.gen(function* () {
      for (const text of [
        "SELECT id FROM t LIMIT 5",
        "select id from t order by id\nlimit ?",
        "((SELECT id FROM t LIMIT 5))",
        "(SELECT id FROM t LIMIT 5) ORDER BY id",
        "(SELECT id FROM t) UNION (SELECT id FROM u) LIMIT 1",
        "WITH u AS (SELECT 'it\\'s') SELECT id FROM t, u LIMIT 1",
        "SELECT id FROM t FETCH FIRST 5 ROWS ONLY",
        "SELECT id FROM t OFFSET 5 ROWS",
        "SELECT id FROM t /*! LIMIT 5 */",
        "SELECT * FROM (SELECT id FROM t LIMIT 5) firsts",
        "(SELECT id FROM t LIMIT 1) UNION (SELECT id FROM u LIMIT 1)"
      ]) {
        expect(yield* Effect.flip(merging(text)), text).toMatchObject(invalid("LIMIT of its own"))
      }
      expect(yield* Effect.flip(merging("SELECT id FROM t;"))).toMatchObject(invalid("semicolon"))
      for (const text of [
        "SELECT (SELECT id FROM u WHERE u.t_id = t.id LIMIT 1) AS id FROM t ORDER BY id",
        "SELECT `limit`, t.limit, credit_limit, offset, 'LIMIT;' /* LIMIT */ FROM t -- LIMIT 1;"
      ]) {
        expect(yield* merging(text)).toContain(text)
      }
    })
  )

  it.scoped("has its statement's hints moved to where the server obeys them", () =>
    Effect.gen(function* () {
      const hinted = "SELECT /*+ INDEX(t i) max_execution_time(50) SET_VAR(sql_mode='') */ id FROM t"
      expect(yield* merging(hinted)).toMatch(
        /^SELECT \/\*\+ max_execution_time\(50\) SET_VAR\(sql_mode=''\) \*\/ t\.\*/
      )
      expect(yield* merging("SELECT '/*+ MAX_EXECUTION_TIME(50) */' FROM t")).toMatch(/^SELECT t\.\*/)
    })
  )
})

it.scoped("streams and aggregates schemas that share the connection of a transaction", () =>
  Effect.gen(function* () {
    const { db } = yield* onFake({}, { SELECT: table(...range(500)) })
    const shards = yield* Shards.make({ a: db.schema("a"), b: db.schema("b") })
    const both = Effect.all([Stream.runCount(shards.stream(select, { orderBy })), shards.aggregate(select, topTwo)])
    const inTransaction = shards.client.transaction(both).pipe(shards.on("a"), Deadline.within(100))
    expect(yield* after(100, inTransaction)).toEqual(yield* both)
  })
)

it.scoped("only a misspelt option is refused", () =>
  Effect.gen(function* () {
    const { shards } = yield* onFakes({ a: table(1, 3), b: table(2, 4) })
    const [merged, streamed] = yield* Effect.all([
      shards.merge(select, { orderBy, offset: 1, limit: 2, within: 100 }),
      Stream.runCollect(shards.stream(select, { orderBy, offset: 3 })),
      shards.aggregate(select, { ...topTwo, having: [], offset: 0, concurrency: 1 })
    ])
    const refusal = yield* Effect.flip(shards.page(select, { orderBy, limit: 1, befor: "" } as never))
    expect([ids(merged), ids(streamed)]).toEqual([[2, 3], [4]])
    expect(refusal.message).toMatch(/^shards.page has no option "befor".*"before"/)
  })
)

describe("aggregate", () => {
  it.scoped("refuses what it cannot do exactly before it sends anything", () =>
    Effect.gen(function* () {
      const { servers, shards } = yield* onFakes({ a: table(1) })
      const opaque = { ...by("n"), type: { ...by("n").type, tokenIsValue: false } }
      for (const [options, message] of [
        [{ orderBy: ["sum"] }, "array of [name"],
        [{ orderBy: [["total", "asc"]] }, '"total", which is neither'],
        [{ having: [["total", ">", 1]] }, '"total", which is neither'],
        [{ having: ["sum", ">", 1] }, "having must be"],
        [{ having: "sum > 1" }, "having must be"],
        [{ having: [["sum", "LIKE", 1]] }, "having must be"],
        [{ having: [["sum", ">", "1; DROP"]] }, "cannot compare"],
        [{ having: [["sum", ">", NaN]] }, "cannot compare"],
        [{ having: [["sum", "=", null]] }, "cannot compare"],
        [{ select: { sum: { max: opaque } }, having: [["sum", ">", 1]] }, "cannot compare"],
        [{ select: { sum: { countDistinct: "n" } } }, "takes a SortKey"],
        [{ limit: -1 }, "limit must be"],
        [{ offset: 0.5 }, "offset must be"],
        [{ within: NaN }, "within must be"]
      ] as const) {
        const call = shards.aggregate(select, { ...topTwo, ...options } as never)
        expect(yield* Effect.flip(call), JSON.stringify(options)).toMatchObject(invalid(message))
      }
      expect(yield* servers.a.log).toEqual([])
    })
  )

  it.scoped("limits the shards only where the first groups of each are enough", () =>
    Effect.gen(function* () {
      const { servers, shards } = yield* onFakes({ a: table(1, 2, 3, 4), b: table(3, 4, 5) })
      const limitOf = (options) =>
        Effect.gen(function* () {
          const groups = yield* shards.aggregate(select, { ...topTwo, ...options })
          return [ids(groups as never), (yield* servers.a.statements).at(-1)?.params]
        })
      expect(
        yield* limitOf({
          orderBy: [
            ["id", "desc"],
            ["sum", "asc"]
          ],
          offset: 1
        })
      ).toEqual([[4, 3], [3]])
      expect(yield* limitOf({ orderBy: undefined })).toEqual([[1, 2], [2]])
      expect(yield* limitOf({})).toEqual([[3, 4], []])
      expect(yield* limitOf({ orderBy: [], having: [["sum", ">", 1]] })).toEqual([[3, 4], []])
      expect(yield* limitOf({ orderBy: [], select: { sum: { sumDistinct: "n" } } })).toEqual([[1, 2], []])
    })
  )

  it.scoped("refuses a shard that chose its first groups by another order", () =>
    Effect.gen(function* () {
      const rows = [2, 1].map((id) => ({ fanoutkey0value: id, fanoutkey0: `${id}`, fanoutpart0text: "1" }))
      const { shards } = yield* onFakes({ a: { rows } })
      const error = yield* Effect.flip(shards.aggregate(select, { ...topTwo, orderBy: [] }))
      expect(error).toMatchObject({ _tag: "Inexact", reason: "order", shard: "a" })
    })
  )

  it.scoped("without streams, cancels the other shards at a refusal or at its deadline", () =>
    Effect.gen(function* () {
      const unreadable = { rows: [{ fanoutpart0: "many" }], delay: 10 }
      const { servers, shards } = yield* onFakes({ a: unreadable, b: { delay: Infinity } })
      const count = (within: number) => Effect.flip(shards.aggregate(select, { select: { n: "count" }, within }))
      expect(yield* after(10, count(100))).toMatchObject({ _tag: "Inexact", reason: "type", shard: "a" })
      expect(yield* servers.b.killed).toHaveLength(1)
      expect(yield* after(5, count(5))).toMatchObject({ _tag: "DeadlineExceeded" })
      expect(yield* servers.b.killed).toHaveLength(2)
    })
  )

  /** A shard's groups as the server sends them, without end. */
  function* endless(sent: { count: number }) {
    for (let id = 0; ; id++, sent.count++)
      yield { fanoutkey0value: id, fanoutkey0: `${id}`, fanoutpart0text: `${id % 7}` }
  }

  it.scoped("combines groups as they stream, and stops the shards once it has enough", () =>
    Effect.gen(function* () {
      const sent = { count: 0 }
      const { servers, shards } = yield* onFakes({ a: { rows: endless(sent) }, b: { rows: endless(sent), delay: 50 } })
      const call = shards.aggregate(select, { ...topTwo, orderBy: [], having: [["sum", "=", 12]] })
      expect(yield* after(100, call)).toEqual([
        { id: 6, sum: "12" },
        { id: 13, sum: "12" }
      ])
      expect(sent.count).toBeLessThan(1000)
      expect(yield* servers.a.killed).toHaveLength(1)
    })
  )

  it.scoped("keeps to its deadline while it streams, and names a shard that fails halfway", () =>
    Effect.gen(function* () {
      const slow = () => ({ rows: endless({ count: 0 }), rowDelay: 10 })
      const { servers, shards } = yield* onFakes({ a: slow, b: { ...table(1, 2, 3), rowDelay: 10, error: 1317 } })
      const late = yield* after(100, Effect.flip(shards.only(["a"]).aggregate(select, { ...topTwo, within: 100 })))
      expect(late._tag).toBe("DeadlineExceeded")
      expect(yield* after(100, Effect.flip(shards.aggregate(select, topTwo)))).toMatchObject({
        errno: 1317,
        branch: "b"
      })
      expect(yield* servers.a.killed).toHaveLength(2)
    })
  )

  it.scoped("finishes in a pool that is narrow, busy or shared with other aggregates", () =>
    Effect.gen(function* () {
      const rows = { rows: range(300).map((id) => ({ id, n: id })) }
      const { db } = yield* onFake({ maxConnections: 3 }, { SELECT: rows })
      const top = (count: number, concurrency?: number) =>
        Effect.gen(function* () {
          const shards = yield* Shards.make(Object.fromEntries(range(count).map((n) => [n, db.schema(`s${n}`)])))
          const groups = yield* shards.aggregate(select, { ...topTwo, concurrency })
          expect(groups).toEqual([299, 298].map((id) => ({ id, sum: `${id * count}` })))
        })
      yield* top(4)
      yield* top(3, 1)
      yield* db.transaction(top(3))
      yield* Effect.all([top(2), top(3), top(2)], { concurrency: 3 })
    })
  )

  it.scoped("takes nothing from a shard that is missing from a partial result", () =>
    Effect.gen(function* () {
      const { shards } = yield* onFakes({ a: table(1, 2, 2), b: { ...table(1, 1, 3), error: 1317 } })
      expect(yield* shards.partial().aggregate(select, topTwo)).toMatchObject({
        value: [
          { id: 2, sum: "2" },
          { id: 1, sum: "1" }
        ],
        missing: [{ shard: "b" }]
      })
    })
  )

  it.scoped("gives one group of no rows, unless having drops it", () =>
    Effect.gen(function* () {
      const { shards } = yield* onFakes({ a: table() })
      const all = {
        n: "count",
        kinds: { countDistinct: by("n") },
        sum: { sumDistinct: "n" },
        avg: { avg: "n" }
      } as const
      expect(yield* shards.aggregate(select, { select: all })).toEqual([{ n: 0, kinds: 0, sum: null, avg: null }])
      expect(yield* shards.aggregate(select, { select: all, having: [["sum", "<", 1]] })).toEqual([])
    })
  )
})

describe("page", () => {
  it.scoped("gives each row once on the way back too, while shards come and go", () =>
    Effect.gen(function* () {
      const evens = range(12).map((n) => 2 * n)
      const { servers, shards } = yield* onFakes({
        a: table(...evens),
        b: table(...evens.map((id) => id + 1)),
        c: table(...evens)
      })
      const turn = (out: string, cursor: { after?: string; before?: string }) =>
        Effect.gen(function* () {
          for (const name of out) yield* servers[name].once("SELECT", { error: 1205 })
          const { value } = yield* shards.partial().page(select, { orderBy, limit: 5, ...cursor })
          expect(ids(value.rows)).toEqual(ids(value.rows).sort((a, b) => a - b))
          return value
        })
      const given: Array<number> = []
      let cursor: string | undefined
      for (const out of ["c", "ac", "c", "bc", ""]) {
        const page = yield* turn(out, { after: cursor })
        given.push(...ids(page.rows))
        cursor = page.next
      }
      const back: Array<number> = []
      for (const outages = ["a", "bc", "", "a"]; cursor !== undefined;) {
        const page = yield* turn(outages.shift() ?? "", { before: cursor })
        back.push(...ids(page.rows))
        cursor = page.previous
      }
      expect(given).toHaveLength(24)
      expect(back.sort()).toEqual(given.sort())
    })
  )

  it.scoped("keeps its place when shards are added and removed", () =>
    Effect.gen(function* () {
      const { servers, shards } = yield* onFakes({ b: table(1, 2, 3), d: table(1, 2, 3), f: table(1, 2, 3) })
      const labelled = (sql: Database.Database, shard: string) => sql<Row>`SELECT id, ${shard} FROM t`
      yield* servers.f.once("SELECT", { error: 1205 })
      const { value: first } = yield* shards.partial().page(labelled, { orderBy, limit: 3 })
      expect(ids(first.rows)).toEqual([1, 1, 2])

      // The last row was b's, so the 2 of a lies before the cursor, and that of c after it.
      for (const name of ["a", "c"]) yield* shards.add(name, (yield* onFake({}, { SELECT: table(0, 2, 9) })).db)
      yield* shards.remove("b")
      const rest = yield* shards.page(labelled, { orderBy, limit: 20, after: first.next })
      expect(ids(rest.rows)).toEqual([1, 2, 2, 2, 3, 3, 9, 9])
      const before = yield* shards.page(labelled, { orderBy, limit: 20, before: rest.previous })
      expect([ids(before.rows), before.previous]).toEqual([[0, 0, 1, 2], undefined])
      expect(yield* Effect.flip(shards.page(select, { orderBy, limit: 1, after: first.next }))).toMatchObject({
        detail: "cursor"
      })
    })
  )

  it.scoped("marks a bad cursor, and no mistake of the service, with the detail cursor", () =>
    Effect.gen(function* () {
      const { shards } = yield* onFakes({ a: table(1, 2) })
      const { next } = yield* shards.page(select, { orderBy, limit: 1 })
      const failure = (options) => Effect.flip(shards.page(select, { orderBy, limit: 1, ...options }))
      for (const options of [
        { after: "" },
        { before: "x" },
        { before: "9.a.b" },
        { after: "1".repeat(20_000) },
        { after: next, before: next },
        { before: next, orderBy: [by("n")] }
      ]) {
        expect(yield* failure(options)).toMatchObject({ reason: "invalid", detail: "cursor" })
      }
      for (const options of [{ limit: 0 }, { orderBy: [] }])
        expect(yield* failure({ after: next, ...options })).not.toHaveProperty("detail")
    })
  )
})
