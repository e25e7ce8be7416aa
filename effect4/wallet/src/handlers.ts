import { Database, type DeadlineExceeded, type OutcomeUnknown, type Rejected, type SqlError } from "@effect-fanout/core"
import { Effect, Layer } from "effect"
import { HttpApiBuilder } from "effect/http-api"
import { Api } from "./api.js"
import { BadPosition, KeyReused, Unavailable } from "./domain.js"
import { Wallet } from "./Wallet.js"

type Fault = DeadlineExceeded | OutcomeUnknown | Rejected | SqlError

const unavailable = (fault: Fault) => Effect.andThen(Effect.logWarning(fault.message), new Unavailable())

/** A fault that will not pass, such as an unknown column, is a defect and answers 500. */
const otherwise = (fault: Fault) =>
  fault._tag === "DeadlineExceeded" || fault._tag === "OutcomeUnknown" || Database.isRetryable(fault)
    ? unavailable(fault)
    : Effect.die(fault)

export const Handlers = HttpApiBuilder.group(
  Api,
  "wallet",
  Effect.fn(function* (handlers) {
    const wallet = yield* Wallet
    return handlers.handleAll({
      transfer: ({ headers, payload }) =>
        wallet.transfer(headers["idempotency-key"], payload).pipe(
          Effect.catchTag("Rejected", (error) => Effect.fail(error.detail === "fingerprint" ? new KeyReused() : error)),
          Effect.catchTag(["DeadlineExceeded", "OutcomeUnknown", "Rejected", "SqlError"], otherwise)
        ),
      statement: ({ params, query }) =>
        wallet.statement(params.account, query.after).pipe(
          Effect.catchTag("Rejected", (error) =>
            Effect.fail(error.detail === "position" || error.reason === "stale" ? new BadPosition() : error)
          ),
          Effect.catchTag(["DeadlineExceeded", "Rejected", "SqlError"], otherwise)
        ),
      ready: () => Effect.catch(wallet.ready, unavailable)
    })
  })
).pipe(Layer.provide(Wallet.layer))
