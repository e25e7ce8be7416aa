import { Session } from "@effect-fanout/core"
import { expect, it } from "@effect/vitest"
import { Array, Effect, Fiber, TestClock } from "effect"
import { onFake, settle } from "./support/onFake.js"

it.scoped("P1: a timed wait can be interrupted wherever its fiber is made to yield", () =>
  Effect.gen(function* () {
    const { db } = yield* onFake()
    const session = yield* db.session
    yield* session.send(db`SELECT hang`)
    yield* TestClock.adjust(1)
    const interruptAfter = (slice: number, turns: number) =>
      Effect.gen(function* () {
        const fiber = yield* Effect.forkDaemon(Effect.withMaxOpsBeforeYield(Session.poll([session], "1 hour"), slice))
        for (let turn = 0; turn < turns; turn++) yield* Effect.yieldNow()
        yield* Fiber.interrupt(fiber)
      })
    const cases = Array.cartesian(Array.range(12, 30), Array.range(0, 5))
    const fibers = yield* Effect.forEach(cases, ([slice, turns]) => Effect.forkDaemon(interruptAfter(slice, turns)))
    yield* settle
    expect(cases.filter((_, index) => fibers[index]?.unsafePoll() === null)).toEqual([])
  })
)
