// Each test shows a fault of Effect 3 that the source works round. When one fails, the fault has been fixed upstream,
// and the workaround can go once that version is the oldest that we support.
// This file is for Effect 3 only: effect4/test/runtime.test.ts does the same for Effect 4.
import { describe, expect, it } from "@effect/vitest"
import {
  Array,
  Cause,
  Chunk,
  Clock,
  Duration,
  Effect,
  Equal,
  Exit,
  Fiber,
  Mailbox,
  MetricBoundaries,
  Stream,
  TestClock
} from "effect"
import { wholeMillis } from "../src/internal/runtime/budget.js"
import { atMost, race } from "../src/internal/runtime/race.js"
import { settle } from "./support/onFake.js"

/**
 * A fiber is made to yield after a number of steps. This moves that point through `wait`, and calls `end` a few turns
 * later. It gives in how many of those schedules the wait goes on for ever.
 */
const stuck = (setUp: Effect.Effect<{ wait: Effect.Effect<unknown>; end: (fiber) => Effect.Effect<unknown> }>) =>
  Effect.gen(function* () {
    const fibers = yield* Effect.forEach(Array.cartesian(Array.range(12, 30), Array.range(0, 5)), ([steps, turns]) =>
      Effect.gen(function* () {
        const { end, wait } = yield* setUp
        const fiber = yield* Effect.forkDaemon(Effect.withMaxOpsBeforeYield(wait, steps))
        for (let turn = 0; turn < turns; turn++) yield* Effect.yieldNow()
        yield* end(fiber)
        return fiber
      })
    )
    yield* settle
    return fibers.filter((fiber) => fiber.unsafePoll() === null).length
  })

describe("common/race.ts", () => {
  it.effect("Effect.raceFirst waits for ever if it is interrupted between making its fibers and starting them", () =>
    Effect.gen(function* () {
      const interrupting = (wait: Effect.Effect<never>) =>
        stuck(Effect.succeed({ wait: Effect.zipRight(Effect.void, wait), end: Fiber.interruptFork }))
      expect(yield* interrupting(Effect.raceFirst(Effect.never, Effect.never))).toBeGreaterThan(0)
      expect(yield* interrupting(race(Effect.never, Effect.never))).toBe(0)
    })
  )

  it.effect("Effect.timeout is not interrupted when its sibling in a concurrent Effect.all fails", () =>
    Effect.gen(function* () {
      const stops = (wait: Effect.Effect<unknown, unknown>) =>
        Effect.gen(function* () {
          const branches = [wait, Effect.delay(Effect.fail("sibling"), 20)]
          const fiber = yield* Effect.forkDaemon(Effect.all(branches, { concurrency: 2 }))
          yield* TestClock.adjust("1 minute")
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
      const handOver = Effect.map(Mailbox.make<number>(), (mailbox) => ({
        wait: mailbox.takeAll,
        end: () => mailbox.offer(1)
      }))
      expect(yield* stuck(handOver)).toBeGreaterThan(0)
    })
  )
})

describe("host/telemetry.ts", () => {
  it("histogram boundaries with the same values are not equal", () => {
    const make = () => MetricBoundaries.fromIterable([1, 2])
    expect(Equal.equals(make(), make())).toBe(false)
  })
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
  it.effect("TestClock can throw once it has been moved by a fraction of a millisecond", () =>
    Effect.gen(function* () {
      const readAfter = (duration: Duration.Duration) =>
        Effect.exit(Effect.zipRight(TestClock.adjust(duration), Clock.currentTimeNanos))
      expect(yield* readAfter(wholeMillis(1_000_001n))).toEqual(Exit.succeed(2_000_000n))
      const exits = yield* Effect.forEach(Array.range(1, 20), () => readAfter(Duration.nanos(1_000_001n)))
      expect(exits.some((exit) => Exit.isFailure(exit) && Cause.squash(exit.cause) instanceof RangeError)).toBe(true)
    })
  )
})
