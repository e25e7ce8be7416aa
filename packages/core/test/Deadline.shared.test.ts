import { Deadline, Fanout } from "@effect-fanout/core"
import { describe, expect, it } from "@effect/vitest"
import { type Clock, Effect, Either, Fiber, TestClock } from "effect"
import { exceeded, now, story } from "./support/story.js"

describe("P1: deadlines that share a Clock", () => {
  story("each passes at its own time, whichever began or ended first", function* () {
    const passedAt = (budget: number) => Effect.zipRight(exceeded(budget, Effect.never), now)
    const met = Effect.zipRight(Deadline.within(Effect.sleep(5), 20), now)
    const times = yield* Effect.all([passedAt(300), met, passedAt(50), passedAt(300), passedAt(120)], {
      concurrency: "unbounded"
    })
    expect(times).toEqual([300, 5, 50, 300, 120])
  })

  it.effect("no timer is left once the last has ended", () =>
    Effect.gen(function* () {
      const clock = yield* Effect.clock
      let timers = 0
      const counted = (time) =>
        Effect.acquireUseRelease(
          Effect.sync(() => timers++),
          () => clock.sleep(time),
          () => Effect.sync(() => timers--)
        )
      const done = yield* Effect.makeLatch()
      const both = Effect.all([Deadline.within(done.await, 100), Deadline.within(done.await, 200)], { concurrency: 2 })
      const fiber = yield* Effect.fork(Effect.withClock(both, Object.create(clock, { sleep: { value: counted } })))
      yield* TestClock.adjust(5)
      expect(timers).toBe(1)
      yield* Effect.zipRight(done.open, Fiber.join(fiber))
      yield* TestClock.adjust(0)
      expect(timers).toBe(0)
    })
  )

  it.effect("a partial result gets out when a stall makes both deadlines due together", () =>
    Effect.gen(function* () {
      const clock = yield* Effect.clock
      let stall = 0n
      const stalling: Clock.Clock = Object.create(clock, {
        unsafeCurrentTimeNanos: { value: () => clock.unsafeCurrentTimeNanos() + stall }
      })
      const page = Fanout.all([Fanout.optional(Effect.never)], { within: 100 })
      const fiber = yield* Effect.fork(Effect.withClock(page, stalling))
      yield* TestClock.adjust(50)
      stall = 500_000_000n
      yield* TestClock.adjust(40)
      const [panel] = yield* Fiber.join(fiber)
      expect(Either.getLeft(panel)).toMatchObject({ value: { _tag: "DeadlineExceeded" } })
    })
  )
})
