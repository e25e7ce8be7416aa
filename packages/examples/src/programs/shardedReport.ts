// The latest orders and the revenue by country, from whichever shards answer within a second.
import { type Database, Deadline, Fanout, type Shards } from "@effect-fanout/core"
import { SortKey } from "@effect-fanout/mysql"
import type { Effect } from "effect"

export interface Order {
  readonly id: number
  readonly country: string
  readonly total: string
  readonly placed_at: string
}

export interface Report {
  readonly latest: Shards.PartialResult<ReadonlyArray<Order>, Error>
  readonly revenue: Shards.PartialResult<
    ReadonlyArray<{ country: string; orders: number; total: string | null }>,
    Error
  >
}

const paidOrders = (sql: Database.Database) =>
  sql<Order>`SELECT id, country, total, placed_at FROM orders WHERE status = ${"paid"}`

export const shardedReport = (shards: Shards.Shards): Effect.Effect<Report, Error> => {
  const some = shards.partial({ atLeast: 2 })
  return Fanout.all({
    latest: some.merge(paidOrders, {
      orderBy: [SortKey.datetime("placed_at", "desc"), SortKey.number("id", "desc")],
      limit: 3
    }),
    revenue: some.aggregate(paidOrders, {
      groupBy: [SortKey.text("country")],
      select: { orders: "count", total: { sum: "total" } }
    })
  }).pipe(Deadline.within("1 second"))
}
