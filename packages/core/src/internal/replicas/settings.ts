// Checks the options of a replica set, and fills in the defaults.
import { type Duration, Either, Predicate } from "effect"
import type { Rejected } from "../../Errors.js"
import { toBudget, toMillis } from "../runtime/budget.js"
import type { Names } from "../runtime/optionNames.js"
import { invalid } from "../outcome/errors.js"
import { type Delay, fixed, Percentile } from "./delay.js"
import type { Lag, Options, ReadOptions } from "./options.js"

export interface LagLimit {
  readonly limit: bigint
  readonly measure: Lag["measure"]
}

export interface Settings {
  readonly name: string
  /** Each kind of work has a percentile of its own, since a whole effect or a wait for a position takes longer. */
  readonly delays: Readonly<Record<"read" | "readAfter" | "run", Delay>>
  readonly hedgeBudget: number
  /** In milliseconds. */
  readonly retryAfter: number
  readonly lag: LagLimit | undefined
}

export const optionNames: Names<Options> = {
  hedgeAfter: true,
  hedgeBudget: true,
  lag: true,
  name: true,
  retryAfter: true
}
export const readNames: Names<ReadOptions> = { after: true, hedgeAfter: true }

export const toFixedDelay = (input: Duration.DurationInput): Either.Either<Delay, Rejected> =>
  Either.map(toBudget(input, "hedgeAfter"), fixed)

const toDelay = (input: NonNullable<Options["hedgeAfter"]>): Either.Either<Delay, Rejected> => {
  if (!Predicate.hasProperty(input, "percentile")) return toFixedDelay(input)
  const { percentile } = input
  // Below 50 most reads would want a hedge, and 0.99 is likely to have been meant as 99.
  return percentile >= 50 && percentile < 100
    ? Either.right(new Percentile(percentile))
    : Either.left(invalid(`The percentile of hedgeAfter must be at least 50 and below 100, not ${percentile}.`))
}

const toLag = ({ limit, measure }: Lag): Either.Either<LagLimit | undefined, Rejected> =>
  Either.flatMap(toBudget(limit, "The lag limit"), (limit) =>
    limit !== undefined && limit < 100_000_000n
      ? Either.left(invalid("The lag limit must be at least 100 milliseconds."))
      : Either.right(limit === undefined ? undefined : { limit, measure })
  )

export const toSettings = (options: Options): Either.Either<Settings, Rejected> =>
  Either.gen(function* () {
    const { hedgeBudget = 0.05, name = "default" } = options
    if (!(Predicate.isNumber(hedgeBudget) && hedgeBudget >= 0 && hedgeBudget <= 1)) {
      return yield* Either.left(invalid(`hedgeBudget must be a share from 0 to 1, such as 0.05, not ${hedgeBudget}.`))
    }
    const retryAfter = toMillis(yield* toBudget(options.retryAfter ?? "1 second", "retryAfter"))
    if (retryAfter === Infinity) return yield* Either.left(invalid("retryAfter must be finite."))
    const delay = () => toDelay(options.hedgeAfter ?? { percentile: 98 })
    const delays = { read: yield* delay(), readAfter: yield* delay(), run: yield* delay() }
    return { name, delays, hedgeBudget, retryAfter, lag: options.lag && (yield* toLag(options.lag)) }
  })
