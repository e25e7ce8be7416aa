// From the database's errors to the API's.
import { Database, Deadline, DeadlineExceeded, Inexact, OutcomeUnknown, Rejected, SqlError } from "@effect-fanout/core"
import { Effect } from "effect"
import { Unavailable } from "./domain.js"

type Fault = DeadlineExceeded | Inexact | OutcomeUnknown | Rejected | SqlError

/** What is left of an effect's errors without the database's. */
type Own<E> = Exclude<Database.Refined<E>, Fault>

const isFault = (error: unknown): error is Fault =>
  [DeadlineExceeded, Inexact, OutcomeUnknown, Rejected, SqlError].some((kind) => error instanceof kind)

/** A fault that may pass is a 503. Any other is our own bug, and so a defect and a 500. */
const toResponse = (fault: Fault): Effect.Effect<never, Unavailable> => {
  if (Database.isRetryable(fault)) return new Unavailable({ message: "Nothing was changed. Try again." })
  if (fault._tag !== "DeadlineExceeded" && fault._tag !== "OutcomeUnknown") return Effect.die(fault)
  return new Unavailable({ message: "The request may have been applied. One with an Idempotency-Key can be repeated." })
}

/** Gives a request its deadline, and leaves only the API's own errors. */
export const asRequest = <A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<A, Own<E> | Unavailable, R> =>
  Database.refine(effect).pipe(
    Deadline.within("2 seconds"),
    Effect.catchAll((error): Effect.Effect<never, Unavailable | Own<E>> =>
      isFault(error)
        ? Effect.zipRight(Effect.logWarning(error.message), toResponse(error))
        : Effect.fail(error as Own<E>)
    )
  )

/** Turns one kind of refusal, which the client has caused, into an error of the API. */
export const onRefusal =
  <E2>(detail: "cursor" | "fingerprint", error: (message: string) => E2) =>
  <A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<A, E | E2, R> =>
    Effect.mapError(effect, (cause) =>
      cause instanceof Rejected && cause.detail === detail ? error(cause.message) : cause
    )
