import { Cleanup, Deadline, Fanout, Session } from "@effect-fanout/core"
import { describe, expect, it } from "@effect/vitest"
import { Duration, Effect } from "effect"
import { readdirSync, readFileSync } from "node:fs"
import { exceeded, failure, now, onClock, setUp, story } from "./support/story.js"

describe("P11: all time goes through the Effect Clock", () => {
  it("no source file reads the time or sets a timer by itself", () => {
    const root = new URL("../src/", import.meta.url)
    const files = readdirSync(root, { recursive: true, encoding: "utf8" }).filter((file) => file.endsWith(".ts"))
    const ownTime = /\b(setTimeout|setInterval|setImmediate|Date\.now|performance\.now|hrtime|new Date\(\))/
    expect(files).toContain("Deadline.ts")
    expect(files.filter((file) => ownTime.test(readFileSync(new URL(file, root), "utf8")))).toEqual([])
  })

  story("every sleep is rounded up to whole milliseconds", function* () {
    const { db } = yield* setUp()
    const session = yield* db.session
    const took = <A, E, R>(effect: Effect.Effect<A, E, R>) =>
      Effect.map(Effect.timed(effect), ([duration]) => Duration.toMillis(duration))
    expect(yield* took(exceeded(10.2, Effect.never))).toBe(11)
    expect(yield* took(Deadline.within(Fanout.optional(Effect.never, { reserve: 4.5 }), 20))).toBe(16)
    const polled = Effect.zipRight(
      session.send(db`SELECT HANG`, { cleanup: Cleanup.drain("2500 micros") }),
      Session.poll([session], 0.1)
    )
    expect(yield* took(Effect.scoped(polled))).toBe(1 + 3)
  })

  story("readiness is an event: waiting takes no sleep of its own", function* () {
    const { server } = yield* setUp()
    const sleeps: Array<number> = []
    const counted = onClock((clock) => ({
      sleep: (duration) => Effect.suspend(() => (sleeps.push(Duration.toMillis(duration)), clock.sleep(duration)))
    }))
    const db = yield* counted(server.database({ maxConnections: 1, connectTimeout: Infinity, idleTimeout: Infinity }))
    const session = yield* db.session
    // The timers of the login run out first.
    yield* Effect.sleep(5000)
    sleeps.length = 0
    yield* counted(Effect.zipRight(session.send(db`SELECT 1 AFTER 500`), Session.wait([session])))
    yield* counted(Effect.all([session.reap, session.send(db`SELECT 2 AFTER 500`), Session.poll([session], 900)]))
    expect([yield* now, sleeps]).toEqual([6000, [900]])
  })

  story("a login's time starts when it does, and not while its caller keeps the CPU", function* () {
    const { server } = yield* setUp()
    yield* server.faults({ connect: { delay: 20 } })
    let busy = 0n
    const stalling = onClock((clock) => ({ unsafeCurrentTimeNanos: () => clock.unsafeCurrentTimeNanos() + busy }))
    const db = yield* stalling(server.database({ connectTimeout: 300 }))
    const compute = Effect.sync(() => (busy = 400_000_000n))
    yield* Fanout.all([db.query(db`SELECT 1`), compute])
    expect(yield* now).toBe(20)
  })

  story("P1: a deadline ignores the wall clock", function* () {
    const { read } = yield* setUp()
    let wall = 0
    const leap = () => (wall += 3_600_000)
    const leaping = onClock((clock) => ({
      unsafeCurrentTimeNanos: () => clock.unsafeCurrentTimeNanos(),
      unsafeCurrentTimeMillis: leap,
      currentTimeMillis: Effect.sync(leap)
    }))
    const work = Effect.zipRight(read("SELECT 1 AFTER 30"), Deadline.remaining)
    expect(Duration.toMillis(yield* leaping(Deadline.within(work, "100 millis")))).toBe(70)
  })

  story("P1: a timer that fires early still ends the deadline for everyone", function* () {
    const { db, sent } = yield* setUp()
    const early = onClock((clock) => ({ sleep: (duration) => clock.sleep(Duration.subtract(duration, 2)) }))
    const late = Effect.forkScoped(Effect.delay(db`INSERT late`, 101))
    const work = late.pipe(Effect.zipRight(Effect.never), Effect.ensuring(Effect.sleep(10)), Effect.scoped)
    const { elapsed } = yield* failure("DeadlineExceeded", early(Deadline.within(work, "100 millis")))
    expect([yield* now, Duration.toMillis(elapsed), yield* sent]).toEqual([106, 100, []])
  })
})
