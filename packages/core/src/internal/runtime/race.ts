import { Duration, Effect, Fiber } from "effect"

/**
 * Ends as the first of two effects does, once the other has stopped. Both can be interrupted, wherever this runs.
 *
 * `Effect.raceFirst` makes its fibers in one step and starts them in the next. A fiber that is made to yield between
 * the two, and is interrupted then, waits for them for ever.
 */
export const race = <A, E, B, F>(left: Effect.Effect<A, E>, right: Effect.Effect<B, F>): Effect.Effect<A | B, E | F> =>
  Effect.acquireUseRelease(
    Effect.zip(Effect.fork(Effect.interruptible(left)), Effect.fork(Effect.interruptible(right))),
    (fibers) =>
      Effect.async<A | B, E | F>((resume) => {
        for (const fiber of fibers) fiber.addObserver(resume)
      }),
    (fibers) => Fiber.interruptAll(fibers)
  )

/** Waits for at most `limit`. `Effect.timeout` cannot be interrupted in a branch of a concurrent `Effect.all`. */
export const atMost = (wait: Effect.Effect<unknown>, limit: Duration.Duration): Effect.Effect<unknown> =>
  Duration.isFinite(limit) ? race(wait, Effect.sleep(limit)) : wait
