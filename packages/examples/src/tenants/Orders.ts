// A repository whose SQL is written by Drizzle.
import { Database } from "@effect-fanout/core"
import { fromDrizzle, makeDrizzle } from "@effect-fanout/mysql/Drizzle"
import { and, desc, eq } from "drizzle-orm"
import { datetime, decimal, int, mysqlTable, varchar } from "drizzle-orm/mysql-core"
import { DateTime, Effect } from "effect"
import type { NewOrder, Order } from "./domain.js"

const orders = mysqlTable("orders", {
  id: int().autoincrement().primaryKey(),
  tenant: varchar({ length: 40 }).notNull(),
  customerId: int().notNull(),
  product: varchar({ length: 100 }).notNull(),
  total: decimal({ precision: 10, scale: 2 }).notNull(),
  placedAt: datetime({ fsp: 3 }).notNull()
})

const drizzle = makeDrizzle({ casing: "snake_case" })

/** The SELECT that the reports merge. */
export const allOrders = fromDrizzle(drizzle.select().from(orders))

export class Orders extends Effect.Service<Orders>()("Orders", {
  effect: Effect.gen(function* () {
    const db = yield* Database.Database

    const add = Effect.fn("Orders.add")(function* (tenant: string, order: NewOrder) {
      const row = { ...order, tenant, placedAt: yield* DateTime.nowAsDate }
      const { insertId } = yield* db.write(fromDrizzle(drizzle.insert(orders).values(row)))
      return { ...row, id: Number(insertId) } satisfies Order
    })

    const latestOf = (tenant: string, customerId: number) => {
      const own = and(eq(orders.tenant, tenant), eq(orders.customerId, customerId))
      return db.query(fromDrizzle(drizzle.select().from(orders).where(own).orderBy(desc(orders.id)).limit(10)))
    }

    return { add, latestOf }
  })
}) {}
