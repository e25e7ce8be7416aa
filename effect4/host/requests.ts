// Keeps the requests of one shard, replica or transaction out of the batches of another, in Effect 4.
import { Context, Effect } from "effect"

/** SqlResolver makes one batch for each value of the service that this names. Effect does not export it. */
export const BatchedBy = Context.Reference<Context.Key<unknown, object> | undefined>(
  "effect/sql/CurrentTransactionService",
  { defaultValue: () => undefined }
)

const Place = Context.Service<object>("@effect-fanout/core/Place")

export const separateRequests = <A, E, R>(place: object, effect: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> =>
  Effect.updateContext(effect, (context: Context.Context<R>) => {
    // Inside a transaction or another place, `place` alone would join requests that the outer one keeps apart.
    const key = Context.get(context, BatchedBy) === undefined ? place : {}
    return Context.add(Context.add(context, Place, key), BatchedBy, Place)
  })

/** For work that leaves a transaction, and is still on its shard or replica. */
export const batchedByPlace = <R>(context: Context.Context<R>): Context.Context<R> =>
  Context.getOrUndefined(context, Place) === undefined ? context : Context.add(context, BatchedBy, Place)
