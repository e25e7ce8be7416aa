// Effect 3's members of Results, fibers and clocks, which the shared tests read. The source is compiled without them.
import { Clock, Effect, Option, Result } from "effect"
import { TestClock } from "effect/testing"

const add = (sample, getters) => {
  for (const [name, get] of Object.entries(getters)) {
    const descriptor = {
      configurable: true,
      get() {
        return get(this)
      },
      set(value) {
        Object.defineProperty(this, name, { value, enumerable: true, configurable: true, writable: true })
      }
    }
    Object.defineProperty(Object.getPrototypeOf(sample), name, descriptor)
  }
}

add(Result.succeed(0), { right: (result) => result.success })
add(Result.fail(0), { left: (result) => result.failure })

add(Effect.runFork(Effect.void), {
  poll: (fiber) => Effect.sync(() => Option.fromNullishOr(fiber.pollUnsafe())),
  unsafePoll: (fiber) => () => fiber.pollUnsafe() ?? null,
  unsafeInterruptAsFork: (fiber) => () => fiber.interruptUnsafe()
})

for (const clock of [Clock.Clock.defaultValue(), Effect.runSync(Effect.scoped(TestClock.make()))]) {
  add(clock, {
    unsafeCurrentTimeMillis: (clock) => () => clock.currentTimeMillisUnsafe(),
    unsafeCurrentTimeNanos: (clock) => () => clock.monotonicTimeNanosUnsafe()
  })
}
