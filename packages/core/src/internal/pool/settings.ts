// Checks a database's options, and fills in the defaults.
import { type Duration, Either } from "effect"
import type { Cleanup } from "../../Cleanup.js"
import type { Options } from "../../Database.js"
import type { Rejected } from "../../Errors.js"
import { type Budget, toBudget, toCount } from "../deadline/budget.js"
import { invalid } from "../outcome/errors.js"

export interface Policy {
  readonly _tag: Cleanup["_tag"]
  readonly budget: Budget
}

export interface Settings {
  readonly name: string
  readonly maxConnections: number
  readonly maxOptional: number
  readonly maxWaiting: number
  readonly maxRows: number
  readonly connectTimeout: Budget
  readonly idleTimeout: Budget
  readonly maxLifetime: Budget
  readonly cleanupBudget: bigint
  readonly cleanup: Policy
}

export const toPolicy = (cleanup: Cleanup, fallback: bigint): Either.Either<Policy, Rejected> =>
  Either.map(toBudget(cleanup.budget ?? fallback, "A clean-up budget"), (budget) => ({ _tag: cleanup._tag, budget }))

const positive = (input: Duration.DurationInput, name: string): Either.Either<Budget, Rejected> =>
  Either.filterOrLeft(
    toBudget(input, name),
    (budget) => budget !== 0n,
    () => invalid(`${name} must be longer than zero.`)
  )

export const toSettings = (options: Options): Either.Either<Settings, Rejected> =>
  Either.gen(function* () {
    const maxConnections = yield* toCount(options.maxConnections ?? 10, "maxConnections", 1)
    const cleanupBudget = yield* positive(options.cleanupBudget ?? "1 second", "cleanupBudget")
    if (cleanupBudget === undefined) return yield* Either.left(invalid("cleanupBudget must be finite."))
    if (maxConnections === Infinity) return yield* Either.left(invalid("maxConnections must be finite."))
    return {
      name: options.name ?? "default",
      maxConnections,
      maxOptional: yield* toCount(options.maxOptional ?? Math.max(1, Math.floor(maxConnections / 2)), "maxOptional", 1),
      maxWaiting: yield* toCount(options.maxWaiting ?? 10_000, "maxWaiting", 0),
      maxRows: yield* toCount(options.maxRows ?? Infinity, "maxRows", 1),
      connectTimeout: yield* positive(options.connectTimeout ?? "10 seconds", "connectTimeout"),
      idleTimeout: yield* toBudget(options.idleTimeout ?? "1 minute", "idleTimeout"),
      maxLifetime: yield* positive(options.maxLifetime ?? "30 minutes", "maxLifetime"),
      cleanupBudget,
      cleanup: yield* toPolicy(options.cleanup ?? { _tag: "cancel", budget: undefined }, cleanupBudget)
    }
  })
