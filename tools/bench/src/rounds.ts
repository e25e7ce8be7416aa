// On a noisy machine only figures taken moments apart can be compared.
import { Array, Effect, Number } from "effect"

export const percentile = (values: ReadonlyArray<number>, share: number): number =>
  Array.sort(values, Number.Order)[Math.max(0, Math.ceil(values.length * share) - 1)] ?? NaN

export const median = (values: ReadonlyArray<number>): number => percentile(values, 0.5)

/** The median of the ratios of each round. */
export const pairedRatio = (values: ReadonlyArray<number>, baseline: ReadonlyArray<number>): number =>
  median(Array.zipWith(values, baseline, (value, base) => value / base))

/** Measures each contender once a round, starting one further along each time. Gives each one's samples. */
export const takeTurns = <C, A, E, R>(
  contenders: ReadonlyArray<C>,
  rounds: number,
  measure: (contender: C) => Effect.Effect<A, E, R>
): Effect.Effect<Array<readonly [C, Array<A>]>, E, R> =>
  Effect.gen(function* () {
    const results = contenders.map((contender) => [contender, Array.empty<A>()] as const)
    for (let round = 0; round < rounds; round++) {
      for (const [contender, samples] of Array.rotate(results, -round)) samples.push(yield* measure(contender))
    }
    return results
  })
