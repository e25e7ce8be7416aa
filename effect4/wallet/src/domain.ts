import { Schema } from "effect"

export const AccountId = Schema.String.check(Schema.isPattern(/^[a-z0-9-]{1,40}$/))

/** Names a moment in the database's history. A read that passes it sees everything up to then. */
export const Position = Schema.String

export const Order = Schema.Struct({
  from: AccountId,
  to: AccountId,
  cents: Schema.Int.check(Schema.isGreaterThan(0))
}).check(Schema.makeFilter(({ from, to }) => from !== to || "from and to must differ"))
export type Order = typeof Order.Type

export const Receipt = Schema.Struct({ id: Schema.Int, position: Position })

export const Transfer = Schema.Struct({ id: Schema.Int, from: AccountId, to: AccountId, cents: Schema.Int })
export type Transfer = typeof Transfer.Type

export const Statement = Schema.Struct({
  balance: Schema.Int,
  latest: Schema.Array(Transfer),
  /** Null if the sum took too long. */
  spent: Schema.NullOr(Schema.Int)
})

export class NoSuchAccount extends Schema.TaggedError<NoSuchAccount>()(
  "NoSuchAccount",
  { account: AccountId },
  { httpApiStatus: 404 }
) {}

export class TooLittleMoney extends Schema.TaggedError<TooLittleMoney>()(
  "TooLittleMoney",
  { balance: Schema.Int },
  { httpApiStatus: 422 }
) {}

/** The idempotency key was first used for another order. */
export class KeyReused extends Schema.TaggedError<KeyReused>()("KeyReused", {}, { httpApiStatus: 409 }) {}

/** The position is damaged, or names writes that a failover lost. Ask again without it. */
export class BadPosition extends Schema.TaggedError<BadPosition>()("BadPosition", {}, { httpApiStatus: 400 }) {}

/** Send the same request again. A transfer may have been made, and its key keeps it from being made twice. */
export class Unavailable extends Schema.TaggedError<Unavailable>()("Unavailable", {}, { httpApiStatus: 503 }) {}
