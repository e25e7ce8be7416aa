import { Fanout } from "@effect-fanout/core"
import { type Duration, Effect } from "effect"
import { type Faults, spoil } from "./faults.js"
import * as Panels from "./panels.js"

/** Five panels under one budget. The page fails without a required one, and says why an optional one is missing. */
export const load = Effect.fn("dashboard.load")((within: Duration.DurationInput, faults: Faults = {}) =>
  Fanout.all(
    {
      revenue: spoil(Panels.revenue, faults.revenue),
      orders: spoil(Panels.orders, faults.orders),
      stock: spoil(Panels.stock, faults.stock),
      sellers: Fanout.optional(spoil(Panels.sellers, faults.sellers)),
      ratings: Fanout.optional(spoil(Panels.ratings, faults.ratings))
    },
    { within }
  )
)

export type Page = Effect.Effect.Success<ReturnType<typeof load>>
export type PageError = Effect.Effect.Error<ReturnType<typeof load>>

/** The HTTP status of each error. A new kind of error will not compile until it has one. */
export const statuses: Readonly<Record<PageError["_tag"], number>> = {
  BadRows: 500,
  SqlError: 502,
  Rejected: 503,
  DeadlineExceeded: 504
}
