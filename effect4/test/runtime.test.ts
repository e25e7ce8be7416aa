// Where Effect 4 differs under the same types. Each test shows what Effect does, and then what the library does.
import { Deadline, Fanout } from "@effect-fanout/core"
import { Clock, Context, Duration, Effect, Fiber, Metric, Supervisor } from "effect"
import { TestClock } from "effect/testing"
import { describe, expect, it } from "vitest"
import * as Host from "../core/src/internal/host/fibers.js"
import * as Shims from "../core/src/internal/host/shims.js"
import { after, live, onFake, onTestClock } from "./support.js"

describe("timing", () => {
  const step = () => Promise.resolve()

  it("an interrupt runs the finalizers inside the call, and ours a step later", async () => {
    const [stock, ours] = [Effect.runFork(Effect.never), Effect.runFork(Effect.never)]
    stock.interruptUnsafe()
    Host.interrupt(ours)
    expect([stock, ours].map(Host.hasEnded)).toEqual([true, false])
    await step()
    expect(Host.hasEnded(ours)).toBe(true)
  })

  it("a resume runs the fiber inside the call, and ours a step later", async () => {
    const resumes = []
    const register = (resume) => void resumes.push(resume)
    const fibers = [Effect.callback(register), Shims.callback(register)].map((wait) => Effect.runFork(wait))
    for (const resume of resumes) resume(Effect.void)
    expect(fibers.map(Host.hasEnded)).toEqual([true, false])
    await step()
    expect(fibers.map(Host.hasEnded)).toEqual([true, true])
  })

  it("a fork waits for the event loop, and ours only for the current step", async () => {
    const fibers = await Effect.runPromise(Effect.all([Effect.forkDetach(Effect.void), Shims.forkDaemon(Effect.void)]))
    await step()
    expect(fibers.map(Host.hasEnded)).toEqual([false, true])
  })

  it("runSync gives up on a fork that yields, and not on a branch that does", () => {
    const yielding = Effect.as(Effect.yieldNow, 1)
    expect(() => Effect.runSync(Effect.flatMap(Effect.forkChild(yielding), Fiber.join))).toThrow(/asynchronous/)
    expect(Effect.runSync(Fanout.all([yielding, Deadline.within(yielding, Infinity)]))).toEqual([1, 1])
  })
})

describe("time", () => {
  live("a step of the wall clock does not end a deadline", function* () {
    const clock = yield* Clock.clockWith(Effect.succeed)
    let step = 0
    const stepped = Object.assign(Object.create(clock), {
      currentTimeMillisUnsafe: () => clock.currentTimeMillisUnsafe() + step,
      currentTimeNanosUnsafe: () => clock.currentTimeNanosUnsafe() + BigInt(step) * 1_000_000n
    })
    const work = Effect.andThen(
      Effect.sync(() => (step = 7_200_000)),
      Deadline.remaining
    )
    const left = yield* Effect.provideService(Deadline.within(work, "1 hour"), Clock.Clock, stepped)
    expect(Duration.toMinutes(left)).toBeGreaterThan(50)
  })

  onTestClock("a misspelt duration is zero to Effect, and is refused here", function* () {
    const typo = { millis: 300 } as Duration.Input
    expect(Duration.toMillis(typo)).toBe(0)
    expect(yield* Effect.flip(Fanout.all([Effect.void], { within: typo }))).toMatchObject({ reason: "invalid" })
    expect(Duration.toMillis(yield* Deadline.within(Deadline.remaining, { milliseconds: 300 }))).toBe(300)
  })

  onTestClock("a negative duration has passed", function* () {
    const error = yield* Effect.flip(Deadline.within(Effect.void, Duration.millis(-5)))
    expect(error).toMatchObject({ _tag: "DeadlineExceeded", budget: Duration.zero })
  })

  onTestClock("a deadline counts from now after TestClock.setTime", function* () {
    yield* TestClock.setTime(1_700_000_000_000)
    const error = yield* after(100, Effect.flip(Deadline.within(Effect.never, 100)))
    expect(Duration.toMillis(error.elapsed)).toBe(100)
  })
})

describe("members of a fiber that Effect's types leave out", () => {
  live("interruptible", function* () {
    const flag = Host.withFiber((_, interruptible) => Effect.succeed(interruptible))
    expect([yield* flag, yield* Effect.uninterruptible(flag)]).toEqual([true, false])
  })

  live("_children", function* () {
    const child = yield* Effect.forkChild(Effect.never)
    expect(yield* Host.withFiber(Host.childrenOf)).toEqual([child])
  })

  onTestClock("_interruptedCause: a statement that a finalizer forks is not held back by the deadline", function* () {
    const { applied, db } = yield* onFake()
    const finalizer = Effect.flatMap(Effect.forkDetach(Effect.orDie(db`UPDATE a`)), Fiber.join)
    yield* after(100, Effect.flip(Deadline.within(Effect.ensuring(Effect.never, finalizer), 100)))
    expect(yield* applied).toEqual(["UPDATE a"])
  })
})

describe("services", () => {
  live("a user's Supervisor still sees the fibers under a deadline", function* () {
    const [started, nothing] = [new Set(), () => {}]
    const supervisor = {
      onStart: (fiber) => void started.add(fiber),
      onEnd: nothing,
      onBlock: nothing,
      onUnblock: nothing
    }
    const fork = Deadline.within(Effect.forkDetach(Effect.void), "1 minute")
    expect(started.has(yield* Effect.provideService(fork, Supervisor.Supervisor, supervisor))).toBe(true)
  })

  live("a Reference reaches every branch", function* () {
    const User = Context.Reference("User", { defaultValue: () => "nobody" })
    const seen = Fanout.all([Effect.service(User), Deadline.within(Effect.service(User), "1 minute")])
    expect(yield* Effect.provideService(seen, User, "ann")).toEqual(["ann", "ann"])
  })

  onTestClock("metrics go to the registry of the fiber that made the database", function* () {
    const names = Effect.gen(function* () {
      const { db } = yield* onFake({}, { name: "own registry" })
      yield* db`SELECT 1`
      return yield* snapshot
    })
    const snapshot = Effect.map(Metric.snapshot, (all) =>
      all.filter(({ attributes }) => attributes?.database === "own registry").map(({ id }) => id)
    )
    expect(yield* Effect.provideService(names, Metric.MetricRegistry, new Map())).toContain("fanout_pool_connections")
    expect(yield* snapshot).toEqual([])
  })
})
