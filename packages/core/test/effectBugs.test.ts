// Each test shows a fault of Effect 3 that the source works round. When one fails, the fault has been fixed upstream,
// and the workaround can go once that version is the oldest that we support.
// This file is for Effect 3 only: effect4/test/runtime.test.ts does the same for Effect 4.
import { describe, expect, it } from "@effect/vitest"
import { Array, Cause, Chunk, Duration, Effect, Exit, Fiber, Mailbox, Stream, TestClock } from "effect"
import { wholeMillis } from "../src/internal/common/budget.js"
import { atMost, race } from "../src/internal/common/race.js"
import { settle } from "./support/onFake.js"

/** A fiber is made to yield after a fixed number of steps. These move that point through an effect. */
const preemptions = Array.cartesian(Array.range(12, 30), Array.range(0, 24))

/** In how many of those schedules the effect is still running once everything has settled. */
const stuck = (run: (turns: number) => Effect.Effect<unknown>) =>
  Effect.gen(function* () {
    const fibers = yield* Effect.forEach(preemptions, ([steps, turns]) =>
      Effect.forkDaemon(Effect.withMaxOpsBeforeYield(run(turns), steps))
    )
    for (let turn = 0; turn < 500; turn++) yield* Effect.yieldNow()
    yield* settle
    return fibers.filter((fiber) => fiber.unsafePoll() === null).length
  })

describe("common/race.ts", () => {
  it.effect("Effect.raceFirst waits for ever if it is interrupted between making its fibers and starting them", () =>
    Effect.gen(function* () {
      const interrupted = (racing: Effect.Effect<unknown>) => (turns: number) =>
        Effect.flatMap(Effect.forkDaemon(Effect.zipRight(Effect.repeatN(Effect.void, turns), racing)), (fiber) =>
          Effect.zipRight(Effect.yieldNow(), Fiber.interrupt(fiber))
        )
      expect(yield* stuck(interrupted(Effect.raceFirst(Effect.never, Effect.never)))).toBeGreaterThan(0)
      expect(yield* stuck(interrupted(race(Effect.never, Effect.never)))).toBe(0)
    })
  )

  it.effect("Effect.timeout cannot be interrupted in a branch of a concurrent Effect.all", () =>
    Effect.gen(function* () {
      const stops = (wait: Effect.Effect<unknown, unknown>) =>
        Effect.gen(function* () {
          const fiber = yield* Effect.forkDaemon(Effect.all([wait, wait], { concurrency: 2 }))
          yield* settle
          yield* Fiber.interruptFork(fiber)
          yield* settle
          return fiber.unsafePoll() !== null
        })
      expect(yield* stops(Effect.timeout(Effect.never, "1 hour"))).toBe(false)
      expect(yield* stops(atMost(Effect.never, Duration.hours(1)))).toBe(true)
    })
  )
})

describe("deadline/deadlineTimers.ts", () => {
  const limit = Effect.timeoutFail({ duration: 100, onTimeout: () => "late" })

  it.effect("Effect.timeoutFail kills what the work forked, though the work ended in time", () =>
    Effect.gen(function* () {
      const child = yield* limit(Effect.fork(Effect.never))
      expect(Exit.isInterrupted(yield* Fiber.await(child))).toBe(true)
    })
  )

  it.effect("Effect.timeoutFail drops a defect of the work's finalizer", () =>
    Effect.gen(function* () {
      const fiber = yield* Effect.fork(Effect.cause(limit(Effect.ensuring(Effect.never, Effect.die("boom")))))
      yield* TestClock.adjust(100)
      expect(yield* Fiber.join(fiber)).toEqual(Cause.fail("late"))
    })
  )
})

describe("host/streams.ts", () => {
  it.effect("a Mailbox's consumer misses a wake-up if it is made to yield between finding it empty and waiting", () =>
    Effect.gen(function* () {
      const handOver = (turns: number) =>
        Effect.gen(function* () {
          const mailbox = yield* Mailbox.make<number>()
          yield* Effect.forkDaemon(Effect.map(Effect.yieldNow(), () => mailbox.unsafeOffer(1)))
          yield* Effect.zipRight(Effect.repeatN(Effect.void, turns), mailbox.takeAll)
        })
      expect(yield* stuck(handOver)).toBeGreaterThan(0)
    })
  )
})

describe("shards/feeds.ts", () => {
  it.effect("Stream.runFold overflows the stack on a large chunk", () =>
    Effect.gen(function* () {
      const count = (rows: number) => Stream.runFold(Stream.fromChunk(Chunk.range(1, rows)), 0, (sum) => sum + 1)
      expect(Cause.squash(yield* Effect.cause(count(100_000)))).toBeInstanceOf(RangeError)
      expect(yield* count(1024)).toBe(1024)
    })
  )
})

describe("common/budget.ts", () => {
  it.effect("TestClock dies on a sleep that ends between two milliseconds", () =>
    Effect.gen(function* () {
      const sleepFor = (duration: Duration.Duration) =>
        Effect.zipRight(Effect.fork(Effect.sleep(duration)), TestClock.adjust(2)).pipe(
          Effect.exit,
          Effect.map(Exit.isSuccess)
        )
      expect(yield* sleepFor(wholeMillis(1_500_000n))).toBe(true)
      expect(yield* sleepFor(Duration.nanos(1_500_000n))).toBe(false)
    })
  )
})
