import { Effect } from "effect"

/** Waits for a real server, which follows no TestClock. It ends after the replies that came meanwhile have been read. */
export const realPause = (millis: number): Effect.Effect<void> =>
  Effect.async((resume) => {
    const timer = setTimeout(() => setImmediate(resume, Effect.void), millis)
    return Effect.sync(() => clearTimeout(timer))
  })
