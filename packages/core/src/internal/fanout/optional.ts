// Work that a result can do without.
import { Cause, type Duration, Effect, Either, Exit, Option } from "effect"
import type { Rejected } from "../../Errors.js"
import { defaultReserve, toBudget } from "../runtime/budget.js"
import { type Names, withKnownOptions } from "../runtime/optionNames.js"
import type { AnyEffect, AnyExit } from "../deadline/branchFibers.js"
import { type Limits, runAlone, startAlone } from "../deadline/branchRunner.js"
import { type Caller, withCaller } from "../deadline/caller.js"
import { type Abandonable, Inline } from "../deadline/inline.js"
import * as Host from "../host/fibers.js"
import { inBranch, invalid } from "../outcome/errors.js"
import { optionalBudget, plainFailure } from "./fanout.js"

/** When optional work gives up. */
export interface OptionalOptions {
  /** A deadline of its own. */
  readonly within?: Duration.DurationInput | undefined
  /** How long before an enclosing deadline it ends, so that the rest of the result gets out. Default 10 ms. */
  readonly reserve?: Duration.DurationInput | undefined
}

const optionNames: Names<OptionalOptions> = { reserve: true, within: true }

const toLimits = (options: OptionalOptions | undefined): Either.Either<Limits, Rejected> =>
  Either.flatMap(optionalBudget(options?.within, "within"), (budget) =>
    Either.flatMap(toBudget(options?.reserve ?? defaultReserve, "reserve"), (reserve) =>
      reserve === undefined
        ? Either.left(invalid("reserve must be finite."))
        : Either.right({ role: "optional", budget, reserve })
    )
  )

/** A typed error becomes a value. A defect is a bug, and stays one. */
const toResult = (exit: AnyExit, { node }: Caller): AnyExit => {
  if (Exit.isSuccess(exit)) return Exit.succeed(Either.right(exit.value))
  const error = plainFailure(exit.cause)
  if (Option.isNone(error)) return Exit.failCause(Cause.stripFailures(exit.cause))
  return Exit.succeed(Either.left(inBranch(error.value, node?.path, !node?.applied)))
}

class Optional extends Inline<unknown, unknown> {
  constructor(
    private readonly effect: AnyEffect,
    private readonly limits: Either.Either<Limits, Rejected>
  ) {
    super()
  }

  override get isOptional(): boolean {
    return true
  }

  override get needsFiber(): boolean {
    return !(this.effect instanceof Inline) || this.effect.needsFiber
  }

  commit(): Effect.Effect<unknown, unknown> {
    const run = Effect.flatMap(Host.fromEither(this.limits), (limits) => runAlone(this.effect, limits))
    return withCaller((caller) =>
      Effect.flatMap(Effect.exit(run as Effect.Effect<unknown, unknown>), (exit) => toResult(exit, caller))
    )
  }

  start(caller: Caller, done: (exit: AnyExit) => void): Abandonable | undefined {
    const { effect, limits } = this
    if (Either.isLeft(limits)) return void done(toResult(Exit.fail(Host.leftOf(limits)), caller))
    return startAlone(effect, Host.rightOf(limits), caller, (exit) => done(toResult(exit, caller)))
  }
}

export const optionalOf = (effect: AnyEffect, options: OptionalOptions | undefined): AnyEffect =>
  new Optional(withKnownOptions("Fanout.optional", options, optionNames, effect), toLimits(options))
