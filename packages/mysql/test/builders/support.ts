// One pair of tables, as SQL and as each builder describes them.
import * as Orm from "drizzle-orm"
import * as D from "drizzle-orm/mysql-core"
import { Effect } from "effect"
import { CamelCasePlugin, type Generated } from "kysely"
import { makeDrizzle } from "../../src/Drizzle.js"
import { makeKysely } from "../../src/Kysely.js"
import type { Untyped } from "../support/index.js"
import { shop } from "../support/shop.js"

export const tables = `
  CREATE TABLE buyers (id INT PRIMARY KEY, full_name VARCHAR(50) NOT NULL);
  CREATE TABLE sales (
    id INT AUTO_INCREMENT PRIMARY KEY, buyer_id INT, is_paid BOOLEAN NOT NULL, sold_at DATETIME(3) NOT NULL,
    due_on DATE, seen_at TIMESTAMP NULL, total DECIMAL(30, 10) NOT NULL, serial_no BIGINT, weight FLOAT,
    tags JSON, note VARCHAR(100), state ENUM('open', 'done'), digest VARBINARY(8))`

export const buyerRows = [
  [1, "Ada"],
  [2, "Grace"]
]

export const saleRows = Array.from({ length: 12 }, (_, at) => [
  at + 1,
  [1, 2, null][at % 3],
  at % 2,
  // The hour that New York skips, in which a detour through local time would show.
  `2024-03-10 02:${String((at * 17) % 60).padStart(2, "0")}:00.250`,
  at % 4 === 0 ? null : `2024-0${(at % 3) + 1}-15`,
  "2024-05-01 12:00:00",
  `${(at * 7) % 5}.1000000001`,
  String(9007199254740993n + BigInt(at)),
  0.1,
  JSON.stringify({ at: [at] }),
  `it's "${at}" \\ ? 😀`,
  at % 2 ? "open" : "done",
  Buffer.from([65, 66 + at])
])

export const buyers = D.mysqlTable("buyers", {
  id: D.int().primaryKey(),
  fullName: D.varchar("full_name", { length: 50 }).notNull()
})

export const sales = D.mysqlTable("sales", {
  id: D.int().autoincrement().primaryKey(),
  buyerId: D.int("buyer_id"),
  paid: D.boolean("is_paid").notNull(),
  soldAt: D.datetime("sold_at", { fsp: 3 }).notNull(),
  dueOn: D.date("due_on", { mode: "string" }),
  seenAt: D.timestamp("seen_at"),
  total: D.decimal({ precision: 30, scale: 10 }).notNull(),
  serialNo: D.bigint("serial_no", { mode: "bigint" }),
  weight: D.float(),
  tags: D.json().$type<{ at: Array<number> }>(),
  note: D.varchar({ length: 100 }),
  state: D.mysqlEnum(["open", "done"]),
  digest: D.varbinary({ length: 8 })
})

/** The Effect 4 edition is tested on Drizzle 1.0, and the other on 0.45. */
export const onDrizzle1 = "defineRelations" in Orm

const configOf0 = () => ({
  schema: {
    buyers,
    sales,
    buyerRelations: Orm.relations(buyers, ({ many }) => ({ sales: many(sales) })),
    saleRelations: Orm.relations(sales, ({ one }) => ({
      buyer: one(buyers, { fields: [sales.buyerId], references: [buyers.id] })
    }))
  }
})

const configOf1 = (): Untyped => ({
  relations: (Orm as Untyped).defineRelations({ buyers, sales }, (r) => ({
    buyers: { sales: r.many.sales({ from: r.buyers.id, to: r.sales.buyerId }) },
    sales: { buyer: r.one.buyers({ from: r.sales.buyerId, to: r.buyers.id }) }
  }))
})

export const drizzleConfig: ReturnType<typeof configOf0> = onDrizzle1 ? configOf1() : configOf0()

/** The `orderBy` of a relational query on `sales`. */
export const byId = (table) => table.id
export const drizzle = makeDrizzle(drizzleConfig)

export interface Tables {
  buyers: { id: number; fullName: string }
  sales: {
    id: Generated<number>
    buyerId: number | null
    isPaid: number
    soldAt: Date
    total: string
    note: string | null
  }
}

export const kysely = makeKysely<Tables>({ plugins: [new CamelCasePlugin()] })

/** `shop`, with these tables filled. */
export const withSales = (config = {}) =>
  Effect.tap(shop(config), ({ site }) =>
    site.admin(`${tables}; INSERT INTO buyers VALUES ?; INSERT INTO sales VALUES ?`, [buyerRows, saleRows])
  )
