// One caller: it draws operations, and judges how each one ends.
import { Cause, Effect, Exit, Option, Random } from "effect"
import type { Faults } from "./faults.js"
import type { Operation } from "./operations.js"
import type { Tally } from "./tally.js"
import type { Failure } from "./verdicts.js"

const outcomeOf = (error: Failure): string =>
  error._tag === "SqlError" || error._tag === "Rejected" ? `${error._tag} ${error.reason}` : error._tag

const lostLink = new Set(["SqlError connectionLost", "OutcomeUnknown", "Rejected closed"])

export const caller = (
  operations: Record<string, readonly [number, Operation]>,
  faults: Faults,
  tally: Tally,
  goOn: () => boolean
): Effect.Effect<void> => {
  const deck = Object.entries(operations).flatMap(([name, [weight, run]]) =>
    Array.from({ length: weight }, () => ({ name, run }))
  )

  const judge = (name: string, start: number, cause: Cause.Cause<Failure>): string => {
    const error = Cause.isDie(cause) ? undefined : Option.getOrUndefined(Cause.failureOption(cause))
    const outcome = error === undefined ? "defect" : outcomeOf(error)
    if (outcome === "DeadlineExceeded" || outcome === "GaveUp") return outcome
    const explained = faults.brokeLinksSince(start)
    const describe = () => `${name}: ${error?.message ?? Cause.pretty(cause)}`
    if (outcome === "SqlError interrupted") tally.breach("bystanders", describe())
    else if (lostLink.has(outcome)) tally.expect("bystanders", explained, describe)
    else tally.expect("callers", explained && outcome === "SqlError connectionFailed", describe)
    return outcome
  }

  const one = Effect.gen(function* () {
    const { name, run } = yield* Effect.orDie(Random.choice(deck))
    const start = performance.now()
    const exit = yield* Effect.exit(run)
    const outcome = Exit.isSuccess(exit) ? "succeeded" : judge(name, start, exit.cause)
    tally.operations.add(name)
    tally.outcomes.add(outcome)
    // A server that is down refuses at once, and would use up the run's operations.
    if (outcome === "SqlError connectionFailed") yield* Effect.sleep("50 millis")
  })
  return Effect.whileLoop({ while: goOn, body: () => one, step: () => {} })
}
