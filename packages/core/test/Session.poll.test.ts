import { Session } from "@effect-fanout/core"
import { describe, expect } from "@effect/vitest"
import { Effect } from "effect"
import { exceeded, failure, now, setUp, story } from "./support/story.js"

/** A session for each statement, with ids from 1. `undefined` leaves one idle. */
const sessions = (...statements: ReadonlyArray<string | undefined>) =>
  Effect.flatMap(setUp(), ({ db }) =>
    Effect.forEach(statements, (sql) => Effect.tap(db.session, (session) => sql && session.send(db.unsafe(sql))))
  )

const poll = (all: ReadonlyArray<Session.Session>, slice: number) =>
  Effect.zipWith(Session.poll(all, slice), now, ({ ready, rejected }, at) => ({
    at,
    ready: ready.map(({ connectionId }) => connectionId),
    rejected: rejected.map(({ error, session }) => [session.connectionId, error.reason])
  }))

describe("Session.poll", () => {
  story("returns as soon as one is ready, and reaps nothing", function* () {
    const all = yield* sessions("SELECT 1 AFTER 30", "SELECT 2 AFTER 20")
    expect(yield* poll(all, 50)).toEqual({ at: 20, ready: [2], rejected: [] })
    expect(yield* Effect.forEach(all, ({ state }) => state)).toEqual(["Pending", "Ready"])
  })

  story("lists the ready in the order of their answers, an error among them", function* () {
    const all = yield* sessions("SELECT 1 AFTER 30", "SELECT FAIL 1054 AFTER 20")
    expect(yield* Effect.delay(poll(all, 50), 40)).toEqual({ at: 40, ready: [2, 1], rejected: [] })
  })

  story("finds none ready after its slice, or at once with a slice of zero", function* () {
    const all = yield* sessions("SELECT HANG")
    expect(yield* poll(all, 0)).toEqual({ at: 0, ready: [], rejected: [] })
    expect(yield* poll(all, 50)).toEqual({ at: 50, ready: [], rejected: [] })
  })

  story("rejects an idle session, whether or not another is ready", function* () {
    const all = yield* sessions("SELECT 42 AFTER 20", undefined)
    expect(yield* poll(all, 5)).toEqual({ at: 5, ready: [], rejected: [[2, "idle"]] })
    expect(yield* poll(all, Infinity)).toEqual({ at: 20, ready: [1], rejected: [[2, "idle"]] })
  })

  story("returns at once when nothing is pending", function* () {
    expect(yield* poll([], 50)).toEqual({ at: 0, ready: [], rejected: [] })
    expect(yield* poll(yield* sessions(undefined), 50)).toEqual({ at: 0, ready: [], rejected: [[1, "idle"]] })
  })

  story("reports once a session that is listed twice", function* () {
    const all = yield* sessions("SELECT 1 AFTER 20", undefined)
    expect(yield* poll([...all, ...all], 50)).toEqual({ at: 20, ready: [1], rejected: [[2, "idle"]] })
  })

  story("is capped by the deadline", function* () {
    yield* exceeded(30, poll(yield* sessions("SELECT HANG"), 50))
    expect(yield* now).toBe(30)
  })

  story("is interrupted inside a concurrent Effect.all", function* () {
    const all = yield* sessions("SELECT HANG")
    yield* exceeded(30, Effect.all([poll(all, 500), poll(all, 500)], { concurrency: 2 }))
    expect(yield* now).toBe(30)
  })

  for (const slice of [50, Infinity]) {
    story(`waits in a finalizer, with a slice of ${slice}`, function* () {
      const all = yield* sessions("SELECT 1 AFTER 20")
      let polled: unknown
      const finalizer = Effect.map(poll(all, slice), (result) => (polled = result))
      yield* exceeded(10, Effect.ensuring(Effect.never, Effect.orDie(finalizer)))
      expect(polled).toEqual({ at: 20, ready: [1], rejected: [] })
    })
  }

  story("refuses a slice that is no duration", function* () {
    expect((yield* failure("Rejected", Session.poll([], NaN))).message).toMatch(/slice of a poll.*NaN/)
  })
})

describe("Session.wait", () => {
  story("gives the first that is ready", function* () {
    const all = yield* sessions("SELECT 1 AFTER 30", "SELECT 2 AFTER 20")
    expect([(yield* Session.wait(all)).connectionId, yield* now]).toEqual([2, 20])
    expect((yield* Effect.delay(Session.wait(all), 20)).connectionId).toBe(2)
  })

  story("fails at once on an idle session, and on none", function* () {
    const all = yield* sessions("SELECT HANG", undefined)
    expect((yield* failure("Rejected", Session.wait(all))).reason).toBe("idle")
    expect([(yield* failure("Rejected", Session.wait([]))).reason, yield* now]).toEqual(["invalid", 0])
  })

  story("wakes when the link is lost, and the reap tells of it", function* () {
    const { db, server } = yield* setUp()
    const session = yield* db.session
    yield* session.send(db`SELECT HANG`)
    yield* Effect.fork(Effect.delay(server.cut(), 20))
    const error = yield* failure("OutcomeUnknown", (yield* Session.wait([session])).reap)
    expect([error.cause.reason, yield* now]).toEqual(["connectionLost", 20])
  })
})
