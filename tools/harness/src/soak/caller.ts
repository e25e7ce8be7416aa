// One caller: it draws operations, and judges how each one ends.
import { Cause, Effect, Exit, Option, Random } from "effect"
import { kindOf } from "../edition.js"
import type { Diagnoses } from "./diagnoses.js"
import type { Faults, Harm } from "./faults.js"
import type { Operation } from "./operations.js"
import type { Tally } from "./tally.js"
import type { Failure } from "./verdicts.js"

const outcomeOf = (error: Failure): string =>
  error._tag === "SqlError"
    ? `SqlError ${kindOf(error)}`
    : error._tag === "Rejected"
      ? `Rejected ${error.reason}`
      : error._tag

const harms: Partial<Record<string, Harm>> = {
  "SqlError connectionLost": "lostLink",
  OutcomeUnknown: "lostLink",
  "Rejected closed": "lostLink",
  "SqlError connectionFailed": "unreachable",
  "SqlError readOnly": "readOnly",
  "SqlError lockWaitTimeout": "lockWait"
}

/** A fault that cuts links also cuts a login that is under way, though the server can be reached. */
const cutLogin = /\((PROTOCOL_CONNECTION_LOST|ECONNRESET)\)/

export const caller = (
  operations: Record<string, readonly [number, Operation]>,
  faults: Faults,
  tally: Tally,
  diagnoses: Diagnoses,
  goOn: () => boolean
): Effect.Effect<void> => {
  const deck = Object.entries(operations).flatMap(([name, [weight, run]]) =>
    Array.from({ length: weight }, () => ({ name, run }))
  )

  const judge = (name: string, start: number, cause: Cause.Cause<Failure>): string => {
    const error = Cause.isDie(cause) ? undefined : Option.getOrUndefined(Cause.failureOption(cause))
    const outcome = error === undefined ? "defect" : outcomeOf(error)
    if (outcome === "DeadlineExceeded" || outcome === "GaveUp") return outcome
    const harm = harms[outcome]
    // With no fault to blame, only a stray KILL can stop a statement or lose a link.
    const check = harm === "lostLink" || outcome === "SqlError interrupted" ? "bystanders" : "callers"
    const describe = () => `${name}, ${faults.moment}: ${error?.message ?? Cause.pretty(cause)}`
    const isLoginCut =
      harm === "unreachable" && cutLogin.test(error?.message ?? "") && faults.explain("lostLink", start)
    // A KILL in doubt closes its connection, and only a snapshot has a transaction that goes on after a KILL.
    const isOwnKill = name === "snapshot" && harm === "lostLink" && faults.explain("killInDoubt", start)
    tally.expect(check, isLoginCut || isOwnKill || (harm !== undefined && faults.explain(harm, start)), describe)
    return outcome
  }

  const one = Effect.gen(function* () {
    const { name, run } = yield* Effect.orDie(Random.choice(deck))
    const start = performance.now()
    const exit = yield* Effect.exit(
      Effect.tapError(run, (error) =>
        error._tag === "DeadlineExceeded" ? diagnoses.follow(error, start) : Effect.void
      )
    )
    const outcome = Exit.isSuccess(exit) ? "succeeded" : judge(name, start, exit.cause)
    tally.operations.add(name)
    tally.outcomes.add(outcome)
    // These come back at once, and would use up the run's operations.
    if (outcome === "SqlError connectionFailed" || outcome === "SqlError readOnly") yield* Effect.sleep("50 millis")
  })
  return Effect.whileLoop({ while: goOn, body: () => one, step: () => {} })
}
