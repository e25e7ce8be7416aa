// What the API takes and gives.
import { HttpApiSchema } from "@effect/platform"
import { Schema } from "effect"

const Name = Schema.NonEmptyTrimmedString.pipe(Schema.maxLength(100))

/** Money stays text from end to end, so that no cent is rounded. */
const Money = Schema.String.pipe(Schema.pattern(/^(0|[1-9]\d{0,7})\.\d\d$/))

export const NewCustomer = Schema.Struct({ name: Name })
export type NewCustomer = typeof NewCustomer.Type

export const Customer = Schema.Struct({ id: Schema.Int, ...NewCustomer.fields })
export type Customer = typeof Customer.Type

export const NewOrder = Schema.Struct({ customerId: Schema.Int, product: Name, total: Money })
export type NewOrder = typeof NewOrder.Type

/** Each shard numbers its own orders, so it takes `tenant` and `id` together to name one. */
export const Order = Schema.Struct({ tenant: Schema.String, id: Schema.Int, ...NewOrder.fields, placedAt: Schema.Date })
export type Order = typeof Order.Type

export const OrderPage = Schema.Struct({
  rows: Schema.Array(Order),
  next: Schema.optional(Schema.String),
  previous: Schema.optional(Schema.String)
})

export const TopProduct = Schema.Struct({
  product: Schema.String,
  revenue: Schema.NullOr(Schema.String),
  orders: Schema.Int,
  tenants: Schema.Int
})

const fields = { message: Schema.String }
const status = <A>(status: number) => HttpApiSchema.annotations<A>({ status })

export class BadCursor extends Schema.TaggedError<BadCursor>()("BadCursor", fields, status(400)) {}
export class NotFound extends Schema.TaggedError<NotFound>()("NotFound", fields, status(404)) {}
export class KeyReused extends Schema.TaggedError<KeyReused>()("KeyReused", fields, status(422)) {}
export class Unavailable extends Schema.TaggedError<Unavailable>()("Unavailable", fields, status(503)) {}
