import { HttpApiBuilder } from "@effect/platform"
import { Database, Fanout } from "@effect-fanout/core"
import { SortKey } from "@effect-fanout/mysql"
import { Effect, Layer } from "effect"
import { Api } from "./api.js"
import { Customers } from "./Customers.js"
import { BadCursor, KeyReused, Order } from "./domain.js"
import { asRequest, onRefusal } from "./errors.js"
import { Migrated } from "./migrations.js"
import { allOrders, Orders } from "./Orders.js"
import { TenantShards } from "./shards.js"

const Tenants = HttpApiBuilder.group(
  Api,
  "tenants",
  Effect.fn(function* (handlers) {
    const [shards, db, customers, orders] = yield* Effect.all([TenantShards, Database.Database, Customers, Orders])

    /** Sends the repositories' statements to the tenant's shard, and gives the tenant a fair share of its pool. */
    const asTenant =
      (tenant: string) =>
      <A, E, R>(effect: Effect.Effect<A, E, R>) =>
        effect.pipe(shards.on(tenant), Database.withTenant(tenant))

    return handlers
      .handle("addCustomer", ({ path: { tenant }, payload }) =>
        customers.add(tenant, payload).pipe(asTenant(tenant), asRequest)
      )
      .handle("customer", ({ path: { id, tenant } }) =>
        Fanout.all({ customer: customers.get(tenant, id), latestOrders: orders.latestOf(tenant, id) }).pipe(
          asTenant(tenant),
          asRequest
        )
      )
      .handle("placeOrder", ({ headers, path: { tenant }, payload }) => {
        const place = Effect.zipRight(customers.get(tenant, payload.customerId), orders.add(tenant, payload))
        const options = { result: Order, fingerprint: JSON.stringify(payload) }
        return db.once(`order:${tenant}:${headers["idempotency-key"]}`, place, options).pipe(
          Effect.retry({ while: Database.isRetryable, times: 2 }),
          onRefusal("fingerprint", () => new KeyReused({ message: "This key was used for another order." })),
          asTenant(tenant),
          asRequest
        )
      })
  })
)

const Reports = HttpApiBuilder.group(Api, "reports", (handlers) =>
  Effect.map(TenantShards, (shards) =>
    handlers
      .handle("orders", ({ urlParams: { after, before, limit = 20 } }) =>
        shards
          .page(allOrders, {
            orderBy: [SortKey.datetime("placedAt", "desc"), SortKey.number("id", "desc")],
            limit,
            after,
            before
          })
          .pipe(
            onRefusal("cursor", (message) => new BadCursor({ message })),
            asRequest
          )
      )
      .handle("topProducts", () =>
        shards
          .aggregate(allOrders, {
            groupBy: [SortKey.text("product")],
            select: { revenue: { sum: "total" }, orders: "count", tenants: { countDistinct: SortKey.text("tenant") } },
            orderBy: [
              ["revenue", "desc"],
              ["product", "asc"]
            ],
            limit: 10
          })
          .pipe(asRequest)
      )
  )
)

/** The whole application. It needs `shardsLayer`, and an HTTP server to serve it. */
export const ApiLive = HttpApiBuilder.api(Api).pipe(
  Layer.provide([Tenants, Reports]),
  Layer.provide([Customers.Default, Orders.Default, Migrated])
)
