// A clock for tests with many thousands of wake-ups. TestClock waits for a real timer at each one, and this does not.
import { Clock, Duration, Effect, Runtime, Scheduler } from "effect"
import { Heap } from "../../src/internal/runtime/heap.js"

interface Sleeper {
  index: number
  readonly at: number
  readonly serial: number
  readonly wake: () => void
}

/**
 * Runs an effect from time 0, and moves the clock on whenever no fiber can run. Each reading of the clock takes
 * `cost` milliseconds, which stands in for the time that the CPU takes.
 */
export const inVirtualTime = <A, E>(effect: Effect.Effect<A, E>, cost = 0): Effect.Effect<A, E> =>
  Effect.suspend(() => {
    const scheduler = new Scheduler.ControlledScheduler()
    const sleepers = new Heap<Sleeper>((a, b) => (a.at === b.at ? a.serial < b.serial : a.at < b.at))
    let [now, serial] = [0, 0]
    const nanos = () => BigInt(Math.round((now += cost) * 1e6))
    const clock: Clock.Clock = {
      [Clock.ClockTypeId]: Clock.ClockTypeId,
      unsafeCurrentTimeMillis: () => now,
      unsafeCurrentTimeNanos: nanos,
      currentTimeMillis: Effect.sync(() => now),
      currentTimeNanos: Effect.sync(nanos),
      sleep: (duration) =>
        Effect.async<void>((resume) => {
          const at = now + Duration.toMillis(duration)
          const sleeper = { index: -1, at, serial: serial++, wake: () => resume(Effect.void) }
          sleepers.add(sleeper)
          return Effect.sync(() => sleepers.remove(sleeper))
        })
    }
    const fiber = Runtime.runFork(Runtime.defaultRuntime)(Effect.withClock(effect, clock), { scheduler })
    for (;;) {
      while (scheduler.tasks.buckets.length > 0) scheduler.step()
      const [exit, next] = [fiber.unsafePoll(), sleepers.first]
      if (exit !== null) return exit
      if (next === undefined || next.at > 3_600_000) return Effect.dieMessage("It is still waiting after an hour.")
      sleepers.remove(next)
      now = Math.max(now, next.at)
      next.wake()
    }
  })
