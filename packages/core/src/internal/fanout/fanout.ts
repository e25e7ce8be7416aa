// Turns a fan-out's input into branches, and their ends into results.
import { Cause, type Duration, Effect, Either, Exit, Option, type Stream } from "effect"
import type { Rejected } from "../../Errors.js"
import { type Budget, defaultReserve, toBudget, toCount } from "../runtime/budget.js"
import { type Names, withKnownOptions } from "../runtime/optionNames.js"
import { Inline } from "../deadline/inline.js"
import { inBranch, invalid } from "../outcome/errors.js"
import { Branch, pathOf, type Plan, runBranches } from "../deadline/branchRunner.js"
import { fromOffers } from "../host/streams.js"
import type { AnyEffect, AnyExit } from "../deadline/branchFibers.js"
import * as Host from "../host/fibers.js"

export type Input = Iterable<AnyEffect> | Readonly<Record<string, AnyEffect>>

/** The limits of one fan-out. */
export interface Options {
  /** One deadline for all the branches. An enclosing deadline holds as well. */
  readonly within?: Duration.DurationInput | undefined
  /** How many branches run at once. By default all start, and those beyond the pool wait for it. */
  readonly concurrency?: number | "unbounded" | undefined
}

const optionNames: Names<Options> = { concurrency: true, within: true }

class Keyed extends Branch {
  value: unknown
  constructor(
    effect: AnyEffect,
    readonly key: string | number
  ) {
    super(effect, String(key))
  }
}

type Limits = Pick<Plan<Keyed>, "budget" | "concurrency">

const noLimit: Either.Either<Budget, Rejected> = Either.right(undefined)

export const optionalBudget = (input: Options["within"], name: string): Either.Either<Budget, Rejected> =>
  input === undefined ? noLimit : toBudget(input, name)

const toLimits = ({ concurrency = "unbounded", within }: Options): Either.Either<Limits, Rejected> =>
  Either.zipWith(
    optionalBudget(within, "within"),
    toCount(concurrency === "unbounded" ? Infinity : concurrency, "concurrency", 1),
    (budget, concurrency) => ({ budget, concurrency })
  )

type Draft = Limits & Pick<Plan<Keyed>, "branches">

// Written out, since spreading an object is slow enough to show in a profile.
const complete = (
  { branches, budget, concurrency }: Draft,
  reserve: Budget,
  onExit: Plan<Keyed>["onExit"]
): Plan<Keyed> => ({
  role: "fanout",
  branches,
  budget,
  concurrency,
  reserve,
  onExit
})

const isList = (input: Input): input is Iterable<AnyEffect> => Symbol.iterator in input

/** Builds the plan when the fan-out runs, so that one value can be run many times. */
const withPlan = <A, E>(
  input: Input,
  options: Options,
  run: (plan: Draft, results: () => unknown) => Effect.Effect<A, E>
): Effect.Effect<A, E | Rejected> =>
  withKnownOptions(
    "A fan-out",
    options,
    optionNames,
    Effect.suspend((): Effect.Effect<A, E | Rejected> => {
      const limits = toLimits(options)
      if (Either.isLeft(limits)) return Effect.fail(Host.leftOf(limits))
      const all = isList(input)
        ? [...input].map((effect, index) => new Keyed(effect, index))
        : Object.entries(input).map(([key, effect]) => new Keyed(effect, key))
      const wrong = all.find(({ effect }) => !Effect.isEffect(effect))
      if (wrong !== undefined) return Effect.fail(invalid(`Branch ${JSON.stringify(wrong.name)} is not an Effect.`))
      const isOptional = ({ effect }: Keyed) => effect instanceof Inline && effect.isOptional
      const branches = all.some(isOptional)
        ? [...all.filter((one) => !isOptional(one)), ...all.filter(isOptional)]
        : all
      const results = () =>
        isList(input) ? all.map(({ value }) => value) : Object.fromEntries(all.map(({ key, value }) => [key, value]))
      return run(
        { branches, budget: Host.rightOf(limits).budget, concurrency: Host.rightOf(limits).concurrency },
        results
      )
    })
  )

const named = (branch: Keyed, cause: Cause.Cause<unknown>, applied: number): Cause.Cause<unknown> =>
  Cause.map(cause, (error) => inBranch(error, branch.node?.path, applied === 0))

/** Runs until the first failure, and hands each success to `onValue`. */
const failFast = <A>(
  plan: Draft,
  onValue: (branch: Keyed, value: unknown) => void,
  result: () => A
): Effect.Effect<A, unknown> => {
  let failed: readonly [Keyed, Cause.Cause<unknown>] | undefined
  const onExit = (branch: Keyed, exit: AnyExit) => {
    if (Exit.isSuccess(exit)) onValue(branch, exit.value)
    else failed = [branch, exit.cause]
    return failed === undefined
  }
  return runBranches(complete(plan, undefined, onExit), ({ expiry, node }) => {
    if (failed !== undefined) return Effect.failCause(named(...failed, node.applied))
    return expiry === undefined ? Effect.succeed(result()) : Effect.fail(expiry.error())
  })
}

const keep = (branch: Keyed, value: unknown): void => {
  branch.value = value
}

export const all = (input: Input, options: Options): Effect.Effect<unknown, unknown> =>
  withPlan(input, options, (plan, results) => failFast(plan, keep, results))

/** A typed error, if that is all that went wrong. A defect is a bug, and is not hidden in a result. */
export const plainFailure = <E>(cause: Cause.Cause<E>): Option.Option<E> =>
  Cause.isDie(cause) ? Option.none() : Cause.failureOption(cause)

export const settled = (input: Input, options: Options): Effect.Effect<unknown, unknown> =>
  withPlan(input, options, (plan, results) => {
    let fatal: Cause.Cause<unknown> | undefined
    const onExit = (branch: Keyed, exit: AnyExit) => {
      if (Exit.isSuccess(exit)) {
        branch.value = Either.right(exit.value)
        return true
      }
      const cause = named(branch, exit.cause, branch.node?.applied ?? 0)
      const error = plainFailure(cause)
      if (Option.isSome(error)) branch.value = Either.left(error.value)
      else fatal = Cause.stripFailures(cause)
      return fatal === undefined
    }
    return runBranches(complete(plan, defaultReserve, onExit), ({ expiry, node }) => {
      if (fatal !== undefined) return Effect.failCause(fatal)
      const errorOf = expiry?.byBranch()
      for (const branch of plan.branches) {
        branch.value ??= Either.left(errorOf?.(branch.node, pathOf(node, String(branch.key))))
      }
      return Effect.succeed(results())
    })
  })

export const stream = (input: Input, options: Options): Stream.Stream<unknown, unknown> =>
  fromOffers((offer) =>
    withPlan(input, options, (plan) =>
      failFast(
        plan,
        ({ key }, value) => offer([key, value]),
        () => {}
      )
    )
  )
