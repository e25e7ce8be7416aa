// Checks a database's options, and fills in the defaults.
import { type Duration, Either } from "effect"
import type { Cleanup } from "../../Cleanup.js"
import type { Rejected } from "../../Errors.js"
import { toBudget, toCount, toMillis } from "./budget.js"
import type { Names } from "./optionNames.js"
import { invalid } from "../outcome/errors.js"
import type { Options } from "./options.js"

export interface Policy {
  /** `finish` drains with no limit, and never sends a KILL. */
  readonly _tag: Cleanup["_tag"] | "finish"
  readonly budget: number
}

/** Times are in milliseconds, and `Infinity` is no limit. */
export interface Settings {
  readonly name: string
  readonly maxConnections: number
  readonly minConnections: number
  readonly maxOptional: number
  readonly maxWaiting: number
  readonly rejectWhenOverloaded: boolean
  readonly maxRows: number
  readonly connectTimeout: number
  readonly idleTimeout: number
  readonly maxLifetime: number
  readonly cleanupBudget: number
  readonly shutdownGrace: number
  readonly slowStatement: number
  readonly cleanup: Policy
}

export const optionNames: Names<Options> = {
  cleanup: true,
  cleanupBudget: true,
  connectTimeout: true,
  idleTimeout: true,
  ledger: true,
  maxConnections: true,
  maxLifetime: true,
  maxOptional: true,
  maxRows: true,
  maxWaiting: true,
  minConnections: true,
  name: true,
  rejectWhenOverloaded: true,
  shutdownGrace: true,
  slowStatement: true,
  spanAttributes: true,
  transformQueryNames: true,
  transformResultNames: true
}

const millis = (input: Duration.DurationInput, name: string): Either.Either<number, Rejected> =>
  Either.map(toBudget(input, name), toMillis)

export const toPolicy = ({ _tag, budget }: Cleanup, fallback: number): Either.Either<Policy, Rejected> =>
  _tag === "cancel" || _tag === "drain" || _tag === "close"
    ? Either.map(millis(budget ?? fallback, "A clean-up budget"), (limit) => ({ _tag, budget: limit }))
    : Either.left(invalid("cleanup must be Cleanup.cancel(), Cleanup.drain() or Cleanup.close()."))

const positive = (input: Duration.DurationInput, name: string): Either.Either<number, Rejected> =>
  Either.flatMap(millis(input, name), (limit) =>
    limit > 0 ? Either.right(limit) : Either.left(invalid(`${name} must be longer than zero.`))
  )

export const toSettings = (options: Options): Either.Either<Settings, Rejected> =>
  Either.gen(function* () {
    const maxConnections = yield* toCount(options.maxConnections ?? 10, "maxConnections", 1)
    const minConnections = yield* toCount(options.minConnections ?? 0, "minConnections", 0)
    const cleanupBudget = yield* positive(options.cleanupBudget ?? "1 second", "cleanupBudget")
    if (cleanupBudget === Infinity) return yield* Either.left(invalid("cleanupBudget must be finite."))
    if (maxConnections === Infinity) return yield* Either.left(invalid("maxConnections must be finite."))
    if (minConnections > maxConnections) {
      return yield* Either.left(invalid(`minConnections must be at most maxConnections, which is ${maxConnections}.`))
    }
    return {
      name: options.name ?? "default",
      maxConnections,
      minConnections,
      maxOptional: yield* toCount(options.maxOptional ?? Math.max(1, Math.floor(maxConnections / 2)), "maxOptional", 1),
      maxWaiting: yield* toCount(options.maxWaiting ?? 10_000, "maxWaiting", 0),
      rejectWhenOverloaded: options.rejectWhenOverloaded === true,
      maxRows: yield* toCount(options.maxRows ?? Infinity, "maxRows", 1),
      connectTimeout: yield* positive(options.connectTimeout ?? "10 seconds", "connectTimeout"),
      idleTimeout: yield* millis(options.idleTimeout ?? "1 minute", "idleTimeout"),
      maxLifetime: yield* positive(options.maxLifetime ?? "30 minutes", "maxLifetime"),
      cleanupBudget,
      shutdownGrace: yield* millis(options.shutdownGrace ?? 0, "shutdownGrace"),
      slowStatement: yield* millis(options.slowStatement ?? Infinity, "slowStatement"),
      cleanup: yield* toPolicy(options.cleanup ?? { _tag: "cancel", budget: undefined }, cleanupBudget)
    }
  })
