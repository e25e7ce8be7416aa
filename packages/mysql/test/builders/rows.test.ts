// Each builder's own mysql2 driver is the reference for what a query gives.
import { describe, expect, it } from "@effect/vitest"
import { count, eq, gt, inArray, max, sql, sum } from "drizzle-orm"
import { mysqlTable, text, union } from "drizzle-orm/mysql-core"
import { drizzle as onMysql2 } from "drizzle-orm/mysql2"
import { Effect, Redacted, Stream } from "effect"
import { CamelCasePlugin, Kysely, MysqlDialect, sql as raw } from "kysely"
import { createPool } from "mysql2"
import { fromDrizzle, makeDrizzle } from "../../src/Drizzle.js"
import { fromKysely, makeKysely } from "../../src/Kysely.js"
import { flavor, type Untyped } from "../support/index.js"
import { buyers, byId, drizzle, drizzleConfig, kysely, onDrizzle1, sales, type Tables, withSales } from "./support.js"

const poolAt = (url) =>
  Effect.acquireRelease(
    Effect.sync(() => createPool({ uri: Redacted.value<string>(url), supportBigNumbers: true })),
    (pool) => Effect.promise(() => pool.promise().end())
  )

const collect = (stream) => Effect.map(Stream.runCollect(stream), (rows) => Array.from(rows))

/** A builder's names and rows must get past these untouched. */
const shouting = { transformQueryNames: (name) => `${name}?`, transformResultNames: (name) => name.toUpperCase() }

const hostile = `'; DROP TABLE sales; -- \\' ? ?? :name`

describe("Drizzle", () => {
  const band = sql<number>`floor(${sales.id} / ${5})`.mapWith(Number)
  const reads: Record<string, (d: typeof drizzle) => Untyped> = {
    "every column type": (d) => d.select().from(sales).orderBy(sales.id),
    "a left join, with two columns named id": (d) =>
      d.select().from(sales).leftJoin(buyers, eq(buyers.id, sales.buyerId)).orderBy(sales.id),
    "nested fields, a limit and an offset": (d) =>
      d
        .select({ id: sales.id, when: { sold: sales.soldAt, due: sales.dueOn } })
        .from(sales)
        .orderBy(sales.id)
        .limit(3)
        .offset(2),
    "groups by an expression with a value": (d) =>
      d
        .select({ band, n: count(), total: sum(sales.total), last: max(sales.soldAt) })
        .from(sales)
        .groupBy(band)
        .orderBy(band),
    "a date and a list as values": (d) =>
      d
        .select({ id: sales.id })
        .from(sales)
        .where(sql`${gt(sales.soldAt, new Date("2024-03-10T02:20:00Z"))} and ${inArray(sales.id, [2, 3, 4])}`),
    "a union": (d) =>
      union(d.select({ id: buyers.id }).from(buyers), d.select({ id: sales.id }).from(sales)).orderBy(sql`id`),
    findMany: (d) => d.query.sales.findMany({ columns: { paid: true, soldAt: true }, orderBy: byId }),
    // Drizzle writes `with` as a lateral join, which MariaDB does not have.
    ...(flavor === "mysql" && {
      "findMany with relations": (d) =>
        d.query.buyers.findMany({ with: { sales: { columns: { paid: true, soldAt: true }, orderBy: byId } } })
    })
  }

  it.scoped("gives the rows that its own driver gives, buffered and streamed", () =>
    Effect.gen(function* () {
      const { db, site } = yield* withSales(shouting)
      const own = onMysql2({ client: yield* poolAt(site.url), ...drizzleConfig, mode: "default" })
      for (const [name, read] of Object.entries(reads)) {
        const expected = yield* Effect.promise<Untyped>(() => read(own as Untyped).execute())
        expect(expected.length, name).toBeGreaterThan(1)
        expect(yield* db.query(fromDrizzle(read(drizzle))), name).toStrictEqual(expected)
        expect(yield* collect(db.stream(fromDrizzle(read(drizzle)))), name).toStrictEqual(expected)
        expect(yield* db.query(fromDrizzle(read(own as Untyped))), name).toStrictEqual(expected)
      }
    })
  )

  // Effect 3 only: Drizzle 1.0 has no such option.
  it("names columns by `casing`", () => {
    const table = mysqlTable("t", { fullName: text() })
    expect(fromDrizzle(makeDrizzle({ casing: "snake_case" }).select().from(table)).sql).toContain("`full_name`")
  })

  it.scoped("findFirst gives one row or none, and placeholders take their values", () =>
    Effect.gen(function* () {
      const { db } = yield* withSales()
      const id = sql.placeholder("id")
      const find = drizzle.query.buyers.findFirst({
        where: onDrizzle1 ? ({ id: { eq: id } } as Untyped) : eq(buyers.id, id)
      })
      const found: ReadonlyArray<typeof buyers.$inferSelect> = yield* db.query(fromDrizzle(find, { id: 2 }))
      expect(found).toEqual([{ id: 2, fullName: "Grace" }])
      expect(yield* db.query(fromDrizzle(find, { id: 9 }))).toEqual([])
      expect(() => fromDrizzle(find)).toThrow(/placeholder "id"/)
    })
  )

  it.scoped.each(["", "NO_BACKSLASH_ESCAPES"])("writes values that read back as they were (sql_mode '%s')", (mode) =>
    Effect.gen(function* () {
      const { db } = yield* withSales({ sessionVariables: { sql_mode: mode } })
      const sale = {
        paid: true,
        soldAt: new Date("2024-03-10T02:30:00.125Z"),
        total: "12345678901234567890.0000000001",
        serialNo: 2n ** 63n - 1n,
        note: hostile
      }
      const done = yield* db.write(fromDrizzle(drizzle.insert(sales).values(sale)))
      expect(done).toMatchObject({ affectedRows: 1, insertId: 13 })
      const added = drizzle
        .update(sales)
        .set({ total: sql`${sales.total} + ${0.1}` })
        .where(eq(sales.note, hostile))
      expect(yield* db.write(fromDrizzle(added))).toMatchObject({ affectedRows: 1 })
      expect(yield* db.query(fromDrizzle(drizzle.select().from(sales).where(eq(sales.id, 13))))).toMatchObject([
        { ...sale, total: "12345678901234567890.1000000001" }
      ])
      expect(yield* db.write(fromDrizzle(drizzle.delete(sales)))).toMatchObject({ affectedRows: 13 })
    })
  )
})

describe("Kysely", () => {
  const reads: Record<string, (k: Kysely<Tables>) => Untyped> = {
    "every column type": (k) => k.selectFrom("sales").selectAll().orderBy("id"),
    "a join, a limit and an offset": (k) =>
      k
        .selectFrom("sales")
        .leftJoin("buyers", "buyers.id", "sales.buyerId")
        .select(["sales.id as saleId", "fullName"])
        .where("sales.id", "in", [1, 2, 3, 4, 5])
        .orderBy("saleId")
        .limit(3)
        .offset(1),
    "a common table expression": (k) =>
      k
        .with("paid", (q) => q.selectFrom("sales").selectAll().where("isPaid", "=", 1))
        .selectFrom("paid")
        .select(({ fn }) => ["buyerId", fn.sum("total").as("paidTotal")])
        .groupBy("buyerId")
        .orderBy("buyerId")
  }

  it.scoped("gives the rows that its own driver gives, buffered and streamed", () =>
    Effect.gen(function* () {
      const { db, site } = yield* withSales(shouting)
      const dialect = new MysqlDialect({ pool: (yield* poolAt(site.url)) as Untyped })
      const own = new Kysely<Tables>({ dialect, plugins: [new CamelCasePlugin()] })
      for (const [name, read] of Object.entries(reads)) {
        const expected = yield* Effect.promise<Untyped>(() => read(own).execute())
        expect(expected.length, name).toBeGreaterThan(1)
        expect(yield* db.query(fromKysely(kysely, read(kysely))), name).toEqual(expected)
        expect(yield* collect(db.stream(fromKysely(kysely, read(kysely)))), name).toEqual(expected)
        expect(yield* db.query(fromKysely(own, read(own))), name).toEqual(expected)
      }
    })
  )

  it.scoped("runs writes, schema changes and sql templates, with and without plugins", () =>
    Effect.gen(function* () {
      const { db } = yield* withSales()
      const run = (query) => db.write(fromKysely(kysely, query))
      yield* run(kysely.schema.alterTable("buyers").addColumn("nickName", "text"))
      expect(yield* run(kysely.insertInto("buyers").values({ id: 3, fullName: hostile }))).toMatchObject({
        affectedRows: 1
      })
      const found = raw`select id, nick_name from buyers where full_name = ${hostile}`
      expect(yield* db.query(fromKysely(kysely, found))).toEqual([{ id: 3, nickName: null }])
      expect(yield* db.query(fromKysely(makeKysely(), found))).toEqual([{ id: 3, nick_name: null }])
    })
  )
})
