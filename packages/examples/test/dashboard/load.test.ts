// A test to copy. It needs no database and never waits: the real pool and clean-up run on FakeServer, under TestClock.
import { expect, it } from "@effect/vitest"
import { FakeServer } from "@effect-fanout/core/testing"
import { Effect, Either, Fiber, TestClock } from "effect"
import { load } from "../../src/dashboard/load.js"

const revenue = [{ day: "Mon", cents: "1250" }]

// Each rule answers the statements that contain its text.
const TestDb = FakeServer.layer({
  script: [
    ["AS cents", { delay: "100 millis", rows: revenue }],
    ["GROUP BY status", { delay: "100 millis", rows: [{ status: "paid", total: 2 }] }],
    ["ORDER BY units", { delay: "100 millis", rows: [{ title: "Tea", units: 7 }] }],
    ["AS sold", { delay: "100 millis", rows: [{ title: "Tea", sold: "3" }] }],
    ["FROM reviews", { delay: "100 millis", rows: [{ stars: 5, total: 1 }] }]
  ]
})

/** Starts the page, moves the clock, and takes the result. It hangs if the page needs longer than that. */
const pageAfter = (millis: number) =>
  Effect.gen(function* () {
    const request = yield* Effect.fork(load("300 millis"))
    yield* TestClock.adjust(millis)
    return yield* Fiber.join(request)
  })

it.effect("five panels of 100 ms take 100 ms together, and are decoded", () =>
  Effect.gen(function* () {
    const page = yield* pageAfter(100)
    expect(page.revenue).toEqual([{ day: "Mon", cents: 1250 }])
    expect(page.sellers).toEqual(Either.right([{ title: "Tea", sold: 3 }]))
  }).pipe(Effect.provide(TestDb))
)

it.effect("a slow optional panel is left out before the deadline, and its query is killed", () =>
  Effect.gen(function* () {
    const server = yield* FakeServer.FakeServer
    yield* server.on("FROM reviews", { delay: "1 minute" })

    const page = yield* pageAfter(290)
    expect(page.stock).toEqual([{ title: "Tea", units: 7 }])
    expect(page.ratings).toMatchObject({ left: { _tag: "DeadlineExceeded" } })

    // Clean-up runs in the background.
    yield* TestClock.adjust("10 millis")
    expect(yield* server.killed).toMatchObject([{ sql: expect.stringContaining("FROM reviews") }])
    expect(yield* server.running).toEqual([])
  }).pipe(Effect.provide(TestDb))
)

it.effect("a slow required panel fails the page at the deadline", () =>
  Effect.gen(function* () {
    const server = yield* FakeServer.FakeServer
    yield* server.on("ORDER BY units", { delay: "1 minute" })

    expect(yield* Effect.flip(pageAfter(300))).toMatchObject({ _tag: "DeadlineExceeded", branches: ["stock"] })
  }).pipe(Effect.provide(TestDb))
)

it.effect("a broken required panel fails the page at once, and stops the others", () =>
  Effect.gen(function* () {
    const server = yield* FakeServer.FakeServer
    yield* server.on("GROUP BY status", { delay: "20 millis", error: 1054 })

    expect(yield* Effect.flip(pageAfter(20))).toMatchObject({ _tag: "SqlError", errno: 1054, branch: "orders" })
    yield* TestClock.adjust("10 millis")
    expect(yield* server.killed).toHaveLength(4)
  }).pipe(Effect.provide(TestDb))
)

it.effect("rows of the wrong shape are an error that names the column, and not its value", () =>
  Effect.gen(function* () {
    const server = yield* FakeServer.FakeServer
    yield* server.on("GROUP BY status", { rows: [{ status: "secret", total: 2 }] })

    expect(yield* Effect.flip(pageAfter(100))).toMatchObject({
      _tag: "BadRows",
      branch: "orders",
      message: "The rows do not match their schema, at [0.status]."
    })
  }).pipe(Effect.provide(TestDb))
)
