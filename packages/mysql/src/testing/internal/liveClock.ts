import { Clock, Effect } from "effect"

/** Real servers take real time, also in a test that runs under TestClock. */
export const onLiveClock = <A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> =>
  Effect.withClock(effect, Clock.make())
