import { Cleanup, Fanout, Session, Timeline } from "@effect-fanout/core"
import { describe, expect } from "@effect/vitest"
import { Effect, Fiber } from "effect"
import { cleanedUp, exceeded, setUp, story } from "./support/story.js"

const lines = (timeline: Timeline.Timeline) =>
  Effect.map(timeline.events, (events) =>
    events.map(({ _tag, at, detail }) => `${at / 1_000_000n} ${_tag} ${detail ?? ""}`.trim())
  )

/** The events of an effect and of its clean-up. */
const recorded = <A, E, R>(effect: Effect.Effect<A, E, R>) =>
  Effect.flatMap(Timeline.make, (timeline) =>
    timeline.record(effect).pipe(Effect.zipRight(cleanedUp), Effect.zipRight(lines(timeline)))
  )

describe("a Timeline", () => {
  story("shows a statement sent, ready and reaped, and each poll", function* () {
    const { db } = yield* setUp()
    const session = yield* db.session
    const steps = [session.send(db`SELECT FAIL 1054 AFTER 20`), Session.poll([session], 5), Session.wait([session])]
    const events = yield* recorded(Effect.all([...steps, Effect.delay(Effect.flip(session.reap), 10)]))
    expect(events).toEqual(["0 Sent", "0 Poll", "5 Poll", "20 Ready error", "30 Reaped"])
  })

  story("shows a deadline, and the cancel that outlives it", function* () {
    const { db, server } = yield* setUp()
    yield* server.faults({ kill: { delay: 3 } })
    expect(yield* recorded(exceeded(100, db`SELECT HANG`))).toEqual([
      "0 Sent",
      "100 Deadline",
      "100 Cleanup cancel",
      "100 Kill query",
      "103 Drained",
      "103 Cleaned cancelled"
    ])
  })

  story("shows no poll and no reap under a passed deadline, and one drain after it", function* () {
    const { db } = yield* setUp()
    const session = yield* db.session
    const send = session.send(db`SELECT 21 AFTER 40`, { cleanup: Cleanup.drain() })
    const events = yield* recorded(Effect.scoped(Effect.zipRight(send, exceeded(0, Session.wait([session])))))
    expect(events).toEqual(["0 Sent", "0 Deadline", "0 Cleanup drain", "40 Drained", "40 Cleaned drained"])
  })

  story("names the database, the connection and the branch, and holds nothing else", function* () {
    const { db, read } = yield* setUp({ name: "shop" })
    const timeline = yield* Timeline.make
    yield* timeline.record(Fanout.all({ a: read("SELECT 1 AFTER 10"), b: db`SELECT 2 AFTER 20` }))
    expect((yield* timeline.events).filter(({ _tag }) => _tag === "Ready")).toEqual([
      { _tag: "Ready", at: 10_000_000n, database: "shop", connection: 1, branch: "a" },
      { _tag: "Ready", at: 20_000_000n, database: "shop", connection: 2, branch: "b" }
    ])
  })

  story("records only what it is given, inside another timeline too", function* () {
    const { read } = yield* setUp()
    const [outer, inner] = [yield* Timeline.make, yield* Timeline.make]
    const fork = yield* outer.record(Effect.zipRight(inner.record(read("SELECT 1")), Effect.fork(read("SELECT 2"))))
    yield* Effect.zipRight(Fiber.join(fork), read("SELECT 3"))
    expect([(yield* outer.events).length, (yield* inner.events).length]).toEqual([6, 3])
  })
})
