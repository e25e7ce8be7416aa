import { HttpApi, HttpApiEndpoint, HttpApiGroup } from "@effect/platform"
import { Schema } from "effect"
import * as Domain from "./domain.js"

const tenant = Schema.String

/** Each of these goes to one tenant's shard. */
const tenants = HttpApiGroup.make("tenants")
  .add(
    HttpApiEndpoint.post("addCustomer", "/tenants/:tenant/customers")
      .setPath(Schema.Struct({ tenant }))
      .setPayload(Domain.NewCustomer)
      .addSuccess(Domain.Customer, { status: 201 })
  )
  .add(
    HttpApiEndpoint.get("customer", "/tenants/:tenant/customers/:id")
      .setPath(Schema.Struct({ tenant, id: Schema.NumberFromString.pipe(Schema.int()) }))
      .addSuccess(Schema.Struct({ customer: Domain.Customer, latestOrders: Schema.Array(Domain.Order) }))
  )
  .add(
    HttpApiEndpoint.post("placeOrder", "/tenants/:tenant/orders")
      .setPath(Schema.Struct({ tenant }))
      .setHeaders(Schema.Struct({ "idempotency-key": Schema.String.pipe(Schema.pattern(/^[\w-]{1,64}$/)) }))
      .setPayload(Domain.NewOrder)
      .addSuccess(Domain.Order, { status: 201 })
      .addError(Domain.KeyReused)
  )
  .addError(Domain.NotFound)

/** These read every shard. */
const reports = HttpApiGroup.make("reports")
  .add(
    HttpApiEndpoint.get("orders", "/orders")
      .setUrlParams(
        Schema.Struct({
          limit: Schema.optional(Schema.NumberFromString.pipe(Schema.int(), Schema.between(1, 100))),
          after: Schema.optional(Schema.String),
          before: Schema.optional(Schema.String)
        }).pipe(
          Schema.filter(({ after, before }) => after === undefined || before === undefined || "Give after or before.")
        )
      )
      .addSuccess(Domain.OrderPage)
      .addError(Domain.BadCursor)
  )
  .add(HttpApiEndpoint.get("topProducts", "/top-products").addSuccess(Schema.Array(Domain.TopProduct)))

export class Api extends HttpApi.make("shop").add(tenants).add(reports).addError(Domain.Unavailable) {}
