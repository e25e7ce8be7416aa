// Runs many scenarios, and shrinks the first that breaks a promise.
import { Cause, Data, Effect, Exit, FastCheck, Option, Record, Runtime, Stream } from "effect"
import { type ClockName, clocks } from "./clocks.js"
import { measures } from "./coverage.js"
import type { Evidence } from "./evidence.js"
import { scenario as arbitrary } from "./generate.js"
import type { Violation } from "./journal.js"
import { type Oracle, promises } from "./oracles/index.js"
import { play } from "./play.js"
import type { Scenario } from "./scenario.js"

export interface Options {
  readonly seed: number
  readonly runs: number
  readonly clock: ClockName
}

export interface Outcome {
  readonly violations: ReadonlyArray<Violation>
  /** There is none if the run never ended. */
  readonly evidence?: Evidence
}

/** The smallest scenario found that breaks the promise. */
export class Broken extends Data.TaggedError("Broken")<{
  /** Counts from 1. */
  readonly run: number
  /** With this seed, it is the first run. */
  readonly seed: number
  readonly shrinks: number
  readonly scenario: Scenario
  readonly outcome: Outcome
}> {}

type Oracles = ReadonlyArray<Oracle>

const defect = (message: string): Outcome => ({ violations: [{ promise: "defect", message }] })

/** Plays one scenario, and holds every promise against its record. */
export const judge = (scenario: Scenario, clock: ClockName, oracles: Oracles = promises): Effect.Effect<Outcome> =>
  clocks[clock](play(scenario), scenario.seed).pipe(
    Effect.catchAllCause((cause) => Effect.succeedSome(Exit.failCause(cause))),
    Effect.map((ended) => {
      if (Option.isNone(ended)) return defect("The run never ended.")
      if (Exit.isFailure(ended.value)) return defect(Cause.pretty(ended.value.cause))
      const evidence = ended.value.value
      for (const oracle of oracles) oracle(evidence)
      return { violations: evidence.journal.violations, evidence }
    })
  )

/** Each run has a seed of its own, so that it replays without those before it. The stride keeps near seeds apart. */
export const seedOf = (seed: number, index: number): number => (seed + Math.imul(index, 0x9e3779b1)) >>> 0

const once = (seed: number) => ({ seed, numRuns: 1, unbiased: true })

export const scenarioOf = (seed: number): Scenario => FastCheck.sample(arbitrary, once(seed))[0] as Scenario

/** Keeps to the promise that broke first, so that shrinking does not slip to another fault. */
const shrink = (
  seed: number,
  run: number,
  { promise }: Violation,
  verdict: (scenario: Scenario) => Effect.Effect<Outcome>
): Effect.Effect<never, Broken> =>
  Effect.gen(function* () {
    const runPromise = Runtime.runPromise(yield* Effect.runtime())
    const holds = FastCheck.asyncProperty(arbitrary, async (scenario) => {
      const { violations } = await runPromise(verdict(scenario))
      return violations.every((violation) => violation.promise !== promise)
    })
    const { counterexample, numShrinks } = yield* Effect.promise(() => FastCheck.check(holds, once(seed)))
    if (counterexample === null) return yield* Effect.dieMessage(`Seed ${seed} broke ${promise}, and does not replay.`)
    const [scenario] = counterexample
    return yield* new Broken({ run, seed, shrinks: numShrinks, scenario, outcome: yield* verdict(scenario) })
  })

/** Gives what the runs covered. */
export const simulate = (
  { clock, runs, seed }: Options,
  oracles: Oracles = promises
): Effect.Effect<Record<string, number>, Broken> =>
  Stream.range(0, runs - 1).pipe(
    Stream.map((index) => ({ run: index + 1, seed: seedOf(seed, index) })),
    // TestClock spends most of its time on real timers, and independent runs can share that wait.
    Stream.mapEffect(
      (one) => Effect.map(judge(scenarioOf(one.seed), clock, oracles), (outcome) => ({ ...one, ...outcome })),
      {
        concurrency: clock === "test" ? 16 : 1
      }
    ),
    // The virtual clock never returns to the event loop, where signals and a test runner's messages wait.
    Stream.tap(({ run }) => (run % 25 === 0 ? Effect.sleep(1) : Effect.void)),
    Stream.tap(({ run }) => (run % 5000 === 0 ? Effect.logInfo(`Run ${run} of ${runs}`) : Effect.void)),
    Stream.tap(({ run, seed, violations: [first] }) =>
      first === undefined ? Effect.void : shrink(seed, run, first, (scenario) => judge(scenario, clock, oracles))
    ),
    Stream.runFold(
      Record.map(measures, () => 0),
      (covered, { evidence }) =>
        Record.map(measures, (measure, name) => (covered[name] ?? 0) + (evidence ? measure(evidence) : 0))
    )
  )
