import { Duration, Either, Option } from "effect"
import type { Rejected } from "../../Errors.js"
import { invalid } from "../outcome/errors.js"

/** How long before an enclosing deadline optional work ends, in nanoseconds. */
export const defaultReserve = 10_000_000n

/** Node's timers, and so Effect's Clock, treat any more milliseconds (24.8 days) as never. */
const longestTimer = 2 ** 31 - 1

/** Nanoseconds, or `undefined` for no limit. */
export type Budget = bigint | undefined

/** `Duration.decode` would turn NaN into zero, and throw on a bad string. */
export const toBudget = (input: Duration.DurationInput, name: string): Either.Either<Budget, Rejected> => {
  // A deadline is read for each call, and most are whole milliseconds.
  if (typeof input === "number" && Number.isInteger(input) && input >= 0 && input <= longestTimer) {
    return Either.right(BigInt(input) * 1_000_000n)
  }
  const isNaN = Array.isArray(input) ? input.some(Number.isNaN) : Number.isNaN(input)
  const duration = isNaN ? Option.none() : Duration.decodeUnknown(input)
  if (Option.isNone(duration)) {
    return Either.left(invalid(`${name} must be a duration such as "300 millis", not ${String(input) || "empty"}.`))
  }
  return Either.right(
    Duration.toMillis(duration.value) > longestTimer ? undefined : Duration.unsafeToNanos(duration.value)
  )
}

export const least = (a: Budget, b: Budget): Budget => (a === undefined ? b : b === undefined || a < b ? a : b)

/** Rounds up, since TestClock throws on a fraction of a millisecond. */
export const wholeMillis = (budget: Budget): Duration.Duration =>
  budget === undefined ? Duration.infinity : Duration.millis(Number((budget + 999_999n) / 1_000_000n))

export const toMillis = (budget: Budget): number => (budget === undefined ? Infinity : Number(budget) / 1e6)

export const toCount = (input: number, name: string, min: number): Either.Either<number, Rejected> =>
  (Number.isInteger(input) || input === Infinity) && input >= min
    ? Either.right(input)
    : Either.left(invalid(`${name} must be a whole number of at least ${min}, not ${String(input)}.`))
