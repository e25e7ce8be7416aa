// The two clocks that a scenario can run on. Each runs an effect until no timer is left to fire.
import {
  Clock,
  Duration,
  Effect,
  Exit,
  Fiber,
  Logger,
  LogLevel,
  type Option,
  Runtime,
  Scheduler,
  TestClock,
  TestContext
} from "effect"

/** Gives `None` if the effect never ends. */
export type Runner = <A>(effect: Effect.Effect<A>, seed: number) => Effect.Effect<Option.Option<Exit.Exit<A>>>

export const makeClock = (now: () => number, sleep: Clock.Clock["sleep"]): Clock.Clock => {
  const nanos = () => BigInt(Math.round(now() * 1e6))
  return {
    [Clock.ClockTypeId]: Clock.ClockTypeId,
    unsafeCurrentTimeMillis: now,
    unsafeCurrentTimeNanos: nanos,
    currentTimeMillis: Effect.sync(now),
    currentTimeNanos: Effect.sync(nanos),
    sleep
  }
}

/** No scenario takes this many milliseconds, or this many turns of the scheduler. */
const longest = 600_000
const busiest = 200_000

const test: Runner = (effect) =>
  Effect.gen(function* () {
    const fiber = yield* Effect.forkDaemon(effect)
    yield* TestClock.adjust(longest)
    return yield* Fiber.poll(fiber)
  }).pipe(
    Effect.provide(TestContext.TestContext),
    // On a busy machine, TestClock would warn that it has waited for five real seconds.
    Logger.withMinimumLogLevel(LogLevel.None)
  )

/**
 * TestClock finds out that every fiber has suspended by waiting for real timers. This clock owns the scheduler, so it
 * knows. It also varies the order of timers that are due together, and whether fibers run between them.
 */
const virtual: Runner = (effect, seed) =>
  Effect.suspend(() => {
    const scheduler = new Scheduler.ControlledScheduler()
    const timers = new Set<{ readonly at: number; readonly fire: () => void }>()
    const [newestFirst, together] = [seed % 2 === 1, seed % 4 >= 2]
    let now = 0
    const sleep = (duration: Duration.Duration) =>
      Effect.async<void>((resume) => {
        const timer = { at: now + Duration.toMillis(duration), fire: () => resume(Effect.void) }
        timers.add(timer)
        return Effect.sync(() => timers.delete(timer))
      })
    const fiber = Runtime.runFork(Runtime.defaultRuntime)(
      Effect.withClock(
        effect,
        makeClock(() => now, sleep)
      ),
      { scheduler }
    )
    for (let turns = 0; turns < busiest; turns++) {
      if (scheduler.tasks.buckets.length > 0) {
        scheduler.step()
        continue
      }
      now = Math.min(...Array.from(timers, ({ at }) => at))
      if (now > longest) return Fiber.poll(fiber)
      const due = [...timers].filter(({ at }) => at === now)
      if (newestFirst) due.reverse()
      for (const timer of together ? due : due.slice(0, 1)) if (timers.delete(timer)) timer.fire()
    }
    return Effect.succeedSome(Exit.die(new Error("The fibers never came to rest.")))
  })

export const clocks: Readonly<Record<"test" | "virtual", Runner>> = { test, virtual }

export type ClockName = keyof typeof clocks
