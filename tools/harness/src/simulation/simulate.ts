// Runs many scenarios, and shrinks the first that breaks a promise.
import { Cause, Data, Effect, Exit, FastCheck, Option, Record, Runtime, Stream } from "effect"
import { type ClockName, clocks } from "./clocks.js"
import type { Violation } from "./journal.js"
import type { Recorded, Seeded, Simulation } from "./simulations.js"

export interface Options {
  readonly seed: number
  readonly runs: number
  readonly clock: ClockName
}

export interface Outcome<E extends Recorded = Recorded> {
  readonly violations: ReadonlyArray<Violation>
  /** There is none if the run never ended. */
  readonly evidence?: E
}

/** The smallest scenario found that breaks the promise. */
export class Broken extends Data.TaggedError("Broken")<{
  /** Counts from 1. */
  readonly run: number
  readonly simulation: string
  /** With this seed, it is the first run. */
  readonly seed: number
  readonly shrinks: number
  readonly scenario: Seeded
  readonly outcome: Outcome
}> {}

const defect = (message: string): Outcome<never> => ({ violations: [{ promise: "defect", message }] })

/** Plays one scenario, and holds every promise against its record. */
export const judge = <S extends Seeded, E extends Recorded>(
  { oracles, play }: Simulation<S, E>,
  scenario: S,
  clock: ClockName
): Effect.Effect<Outcome<E>> =>
  clocks[clock](play(scenario), scenario.seed).pipe(
    Effect.catchAllCause((cause) => Effect.succeedSome(Exit.failCause(cause))),
    Effect.map((ended): Outcome<E> => {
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

export const scenarioOf = <S extends Seeded, E extends Recorded>({ scenario }: Simulation<S, E>, seed: number): S =>
  FastCheck.sample(scenario, once(seed))[0] as S

/** Keeps to the promise that broke first, so that shrinking does not slip to another fault. */
const shrink = <S extends Seeded, E extends Recorded>(
  simulation: Simulation<S, E>,
  seed: number,
  run: number,
  { promise }: Violation,
  clock: ClockName
): Effect.Effect<never, Broken> =>
  Effect.gen(function* () {
    const runPromise = Runtime.runPromise(yield* Effect.runtime())
    const verdict = (scenario: S) => judge(simulation, scenario, clock)
    const holds = FastCheck.asyncProperty(simulation.scenario, async (scenario) => {
      const { violations } = await runPromise(verdict(scenario))
      return violations.every((violation) => violation.promise !== promise)
    })
    const { counterexample, numShrinks } = yield* Effect.promise(() => FastCheck.check(holds, once(seed)))
    if (counterexample === null) return yield* Effect.dieMessage(`Seed ${seed} broke ${promise}, and does not replay.`)
    const [scenario] = counterexample
    return yield* new Broken({
      simulation: simulation.name,
      run,
      seed,
      shrinks: numShrinks,
      scenario,
      outcome: yield* verdict(scenario)
    })
  })

/** Gives what the runs covered. */
export const simulate = <S extends Seeded, E extends Recorded>(
  simulation: Simulation<S, E>,
  { clock, runs, seed }: Options
): Effect.Effect<Record<string, number>, Broken> =>
  Stream.range(0, runs - 1).pipe(
    Stream.map((index) => ({ run: index + 1, seed: seedOf(seed, index) })),
    // TestClock spends most of its time on real timers, and independent runs can share that wait.
    Stream.mapEffect(
      (one) =>
        Effect.map(judge(simulation, scenarioOf(simulation, one.seed), clock), (outcome) => ({ ...one, ...outcome })),
      {
        concurrency: clock === "test" ? 16 : 1
      }
    ),
    // The virtual clock never returns to the event loop, where signals and a test runner's messages wait.
    Stream.tap(({ run }) => (run % 25 === 0 ? Effect.sleep(1) : Effect.void)),
    Stream.tap(({ run }) => (run % 5000 === 0 ? Effect.logInfo(`Run ${run} of ${runs}`) : Effect.void)),
    Stream.tap(({ run, seed, violations: [first] }) =>
      first === undefined ? Effect.void : shrink(simulation, seed, run, first, clock)
    ),
    Stream.runFold(
      Record.map(simulation.measures, () => 0),
      (covered, { evidence }) =>
        Record.map(simulation.measures, (measure, name) => (covered[name] ?? 0) + (evidence ? measure(evidence) : 0))
    )
  )
