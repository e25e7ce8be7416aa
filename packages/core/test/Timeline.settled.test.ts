import { expect, it } from "@effect/vitest"
import { Effect, Fiber, Option, TestClock } from "effect"
import { Cleanup, Fanout, Timeline } from "../src/index.js"
import { FakeServer } from "../src/testing/index.js"

it.scoped("settled waits for the last clean-up, which outlives the recorded effect", () =>
  Effect.gen(function* () {
    const server = yield* FakeServer.make({ script: [["SLEEP", ({ params }) => ({ delay: Number(params[0]) })]] })
    const db = yield* server.database({ cleanup: Cleanup.drain("1 second") })
    const timeline = yield* Timeline.make
    yield* timeline.settled

    const both = Fanout.forEach([200, 300], (millis) => db.query(db`SELECT SLEEP(${millis})`), { within: 100 })
    const caller = yield* Effect.fork(Effect.flip(timeline.record(both)))
    yield* TestClock.adjust(100)
    yield* Fiber.join(caller)
    const settled = yield* Effect.fork(Effect.zipRight(timeline.settled, timeline.events))
    yield* TestClock.adjust(199)
    expect(Option.isNone(yield* settled.poll)).toBe(true)
    yield* TestClock.adjust(1)
    expect((yield* Fiber.join(settled)).filter(({ _tag }) => _tag === "Cleaned")).toHaveLength(2)
  })
)
