// Draws deadlines around the time that a read takes now. Fixed ones would all pass on a busy machine, and test little.
import { Effect, Number, Random } from "effect"

export class Pace {
  /** A running geometric mean, in milliseconds. */
  private typical = 10

  /** From a quarter of a typical read to `2 ** doublings` of them, with each doubling as likely as the next. */
  budget(doublings: number): Effect.Effect<number> {
    return Effect.map(Random.next, (draw) => this.typical * 2 ** (draw * (doublings + 2) - 2))
  }

  observe<A, E>(read: Effect.Effect<A, E>): Effect.Effect<A, E> {
    return Effect.suspend(() => {
      const start = performance.now()
      return Effect.tap(read, () => {
        const millis = Number.clamp(performance.now() - start, { minimum: 1, maximum: 200 })
        this.typical *= (millis / this.typical) ** 0.05
      })
    })
  }
}
