// The reference is the same builder's query on one table that holds all the rows.
import { describe, expect, it } from "@effect/vitest"
import { count, countDistinct, desc, eq, max, min, sql, sum } from "drizzle-orm"
import { Effect, Stream } from "effect"
import { CamelCasePlugin, sql as raw } from "kysely"
import { fromDrizzle } from "../../src/Drizzle.js"
import { SortKey } from "../../src/index.js"
import { fromKysely, makeKysely } from "../../src/Kysely.js"
import { freshShards, range } from "../shards/support.js"
import { flavor, type Untyped } from "../support/index.js"
import { makeDatabase } from "../support/shop.js"
import { buyerRows, buyers, byId, drizzle, kysely, saleRows, sales, tables } from "./support.js"

const fill = `${tables}; INSERT INTO buyers VALUES ?; INSERT INTO sales VALUES ?`

const split = Effect.gen(function* () {
  // A builder's names and rows must get past these untouched.
  const set = yield* freshShards(3, { transformQueryNames: (name) => `${name}?`, transformResultNames: () => "lost" })
  for (const [index, name] of set.names.entries()) {
    yield* set.at(name, fill, [buyerRows, saleRows.filter((_, at) => Math.floor(at / 2) % 3 === index)])
  }
  yield* set.db.admin(fill, [buyerRows, saleRows])
  return { shards: set.shards as Untyped, whole: yield* makeDatabase({ url: set.db.url }) }
})

const expectMerges = (shards, select, orderBy, expected) =>
  Effect.gen(function* () {
    expect(expected.length).toBeGreaterThan(5)
    expect(yield* shards.merge(select, { orderBy })).toEqual(expected)
    expect(yield* shards.merge(() => select, { orderBy, limit: 4 })).toEqual(expected.slice(0, 4))
    expect((yield* shards.partial().merge(select, { orderBy })).value).toEqual(expected)
    expect(Array.from(yield* Stream.runCollect(shards.stream(select, { orderBy })))).toEqual(expected)
    const paged = []
    let after
    do {
      const page = yield* shards.page(select, { orderBy, limit: 5, after })
      paged.push(...page.rows)
      after = page.next
    } while (after !== undefined)
    expect(paged).toEqual(expected)
    const { next } = yield* shards.page(select, { orderBy, limit: 3 })
    const { previous } = yield* shards.page(select, { orderBy, limit: 3, after: next })
    expect((yield* shards.page(select, { orderBy, limit: 3, before: previous })).rows).toEqual(expected.slice(0, 3))
  })

const newestFirst = [SortKey.datetime("soldAt", "desc"), SortKey.number("id")]

describe("Drizzle on shards", () => {
  it.scoped("merges by the row's fields, and maps each column", () =>
    Effect.gen(function* () {
      const { shards, whole } = yield* split
      const selects = [
        () => drizzle.select().from(sales).$dynamic(),
        () =>
          drizzle
            .select({ id: sales.id, soldAt: sales.soldAt, ID: sql`${sales.id} + ${1}`, buyer: buyers })
            .from(sales)
            .leftJoin(buyers, eq(buyers.id, sales.buyerId))
            .$dynamic(),
        () => {
          const paid = drizzle.$with("paid").as(drizzle.select().from(sales).where(eq(sales.paid, true)))
          return drizzle.with(paid).select().from(paid).$dynamic()
        }
      ] as Array<Untyped>
      for (const select of selects) {
        const ordered = select().orderBy(({ id, soldAt }) => [desc(soldAt), id])
        yield* expectMerges(shards, fromDrizzle(select()), newestFirst, yield* whole.query(fromDrizzle(ordered)))
      }
      const all = yield* whole.query(fromDrizzle(drizzle.query.sales.findMany({ orderBy: byId })))
      yield* expectMerges(shards, fromDrizzle(drizzle.query.sales.findMany()), [SortKey.number("id")], all)
    })
  )

  // MariaDB has no lateral joins.
  if (flavor === "mysql")
    it.scoped("merges a relational query, whose subqueries are tied to each row", () =>
      Effect.gen(function* () {
        const { shards, whole } = yield* split
        const orderBy = [SortKey.number("id")]
        const all = yield* whole.query(
          fromDrizzle(drizzle.query.sales.findMany({ with: { buyer: true }, orderBy: ({ id }) => id }))
        )
        yield* expectMerges(shards, fromDrizzle(drizzle.query.sales.findMany({ with: { buyer: true } })), orderBy, all)
        const latest = { orderBy: ({ id }) => desc(id), limit: 1, with: { buyer: true } } as const
        const withLatest = fromDrizzle(drizzle.query.buyers.findMany({ with: { sales: latest } }))
        const apart: Map<string, Array<Untyped>> = yield* shards.scatter((db) => db.query(withLatest))
        expect(yield* shards.merge(withLatest, { orderBy })).toEqual(
          [...apart.values()].flat().sort((a, b) => a.id - b.id)
        )
      })
    )

  it.scoped("maps a group's keys, minimums and maximums", () =>
    Effect.gen(function* () {
      const { shards, whole } = yield* split
      const grouped = drizzle
        .select({
          paid: sales.paid,
          n: count(),
          total: sum(sales.total),
          last: max(sales.soldAt),
          low: min(sales.serialNo)
        })
        .from(sales)
        .groupBy(sales.paid)
        .orderBy(sales.paid)
      const groups = yield* shards.aggregate(fromDrizzle(drizzle.select().from(sales)), {
        groupBy: [SortKey.number("paid")],
        select: {
          n: "count",
          total: { sum: "total" },
          last: { max: SortKey.datetime("soldAt") },
          low: { min: SortKey.number("serialNo") }
        }
      })
      expect(groups).toEqual(yield* whole.query(fromDrizzle(grouped)))
      expect(groups[0]).toMatchObject({ paid: false, last: expect.any(Date), low: 9007199254740993n })

      const filtered = (having) =>
        shards.aggregate(fromDrizzle(drizzle.select().from(sales)), {
          groupBy: [SortKey.number("buyerId"), SortKey.number("paid")],
          select: { days: { countDistinct: SortKey.datetime("dueOn") }, last: { max: SortKey.datetime("soldAt") } },
          having,
          orderBy: [["last", "desc"]],
          limit: 2
        })
      const top = drizzle
        .select({ buyerId: sales.buyerId, paid: sales.paid, days: countDistinct(sales.dueOn), last: max(sales.soldAt) })
        .from(sales)
        .groupBy(sales.buyerId, sales.paid)
        .having(eq(sales.paid, true))
        .orderBy(({ last }) => desc(last))
        .limit(2)
      const expected = yield* whole.query(fromDrizzle(top))
      expect(yield* filtered(({ paid }) => paid === true)).toEqual(expected)
      expect(yield* filtered([["paid", "=", 1]])).toEqual(expected)
    })
  )

  it.scoped("a later page reads its rows from an index, and not the whole table", () =>
    Effect.gen(function* () {
      const { at, shards } = yield* freshShards(1, { maxConnections: 1 })
      const rows = range(3000).map((second) => [0, new Date(second * 1000), 0])
      const insert = "INSERT INTO sales (is_paid, sold_at, total) VALUES ?; ANALYZE TABLE sales"
      yield* at("s0", `${tables}; CREATE INDEX by_time ON sales (sold_at); ${insert}`, [rows])
      const db: Untyped = yield* shards.route("s0")
      const rowsRead = Effect.map(db`SHOW SESSION STATUS LIKE 'Handler_read%'`, (counters: Untyped) =>
        counters.reduce((total, { Value }) => total + Number(Value), 0)
      )
      const select = fromDrizzle(drizzle.select().from(sales))
      const options = { orderBy: [SortKey.datetime("soldAt"), SortKey.number("id")], limit: 10 }
      const { next } = yield* shards.page(select, options)
      const before = yield* rowsRead
      expect((yield* shards.page(select, { ...options, after: next })).rows[0].id).toBe(11)
      expect((yield* rowsRead) - before).toBeLessThan(500)
    })
  )

  it.scoped("refuses a write, a LIMIT, and a query that was not compiled", () =>
    Effect.gen(function* () {
      const { shards } = yield* split
      const refusal = (select) => Effect.flip<Untyped, Untyped, never>(shards.merge(select, { orderBy: newestFirst }))
      expect((yield* refusal(fromDrizzle(drizzle.delete(sales)))).message).toMatch(/db\.write/)
      expect((yield* refusal(fromDrizzle(drizzle.select().from(sales).limit(1)))).message).toMatch(/LIMIT/)
      expect((yield* refusal(fromDrizzle(drizzle.query.sales.findFirst()))).message).toMatch(/LIMIT/)
      expect((yield* refusal(fromDrizzle(drizzle.selectDistinct().from(sales)))).message).toMatch(/DISTINCT/)
      expect((yield* refusal(fromDrizzle(drizzle.select({ n: count() }).from(sales)))).message).toMatch(/aggregate/)
      const grouped = kysely.selectFrom("sales").select("buyerId").groupBy("buyerId")
      expect((yield* refusal(fromKysely(kysely, grouped))).message).toMatch(/GROUP BY/)
      const first = fromDrizzle(drizzle.select().from(sales).orderBy(sales.id).limit(1))
      const firsts = yield* shards.merge(first, { orderBy: [SortKey.number("id")], perShard: true })
      expect(firsts.map(({ id }) => id)).toEqual([1, 3, 5])
      expect((yield* refusal(drizzle.select().from(sales))).message).toMatch(/fromDrizzle/)
      expect((yield* refusal(() => kysely.selectFrom("sales").selectAll())).message).toMatch(/fromKysely/)
    })
  )
})

describe("Kysely on shards", () => {
  it.scoped("maps rows with the query's own plugins, with and without a merge", () =>
    Effect.gen(function* () {
      const { shards, whole } = yield* split
      const plain = makeKysely<Untyped>()
      const camel = new CamelCasePlugin()
      const select = plain.selectFrom("sales").select(["id", "soldAt"]).withPlugin(camel)
      const expected = yield* whole.query(fromKysely(plain, select.orderBy("soldAt", "desc").orderBy("id")))
      expect(Object.keys(expected[0])).toEqual(["id", "soldAt"])
      yield* expectMerges(shards, fromKysely(plain, select), newestFirst, expected)

      const name = raw`SELECT full_name FROM buyers WHERE id = 1`
      expect(yield* whole.query(fromKysely(plain, name.withPlugin(camel)))).toEqual([{ fullName: "Ada" }])
      expect(yield* whole.query(fromKysely(plain, name))).toEqual([{ full_name: "Ada" }])
      const inner = plain.selectFrom("buyers").select("fullName").where("id", "=", 1).withPlugin(camel)
      const outer = plain.selectFrom(inner.as("b")).selectAll()
      expect(yield* whole.query(fromKysely(plain, outer))).toEqual([{ full_name: "Ada" }])
    })
  )

  it.scoped("merges and groups by the names that its plugins give", () =>
    Effect.gen(function* () {
      const { shards, whole } = yield* split
      const select = kysely.selectFrom("sales").selectAll().where("id", ">", 1)
      const expected = yield* whole.query(fromKysely(kysely, select.orderBy("soldAt", "desc").orderBy("id")))
      yield* expectMerges(shards, fromKysely(kysely, select), newestFirst, expected)

      const grouped = select
        .clearSelect()
        .select(({ fn }) => ["buyerId", fn.count("buyerId").as("saleCount"), fn.max("soldAt").as("lastSale")])
        .groupBy("buyerId")
        .orderBy("buyerId")
      expect(
        yield* shards.aggregate(fromKysely(kysely, select), {
          groupBy: [SortKey.number("buyerId")],
          select: { saleCount: { count: "buyerId" }, lastSale: { max: SortKey.datetime("soldAt") } }
        })
      ).toEqual(yield* whole.query(fromKysely(kysely, grouped)))
    })
  )
})
