import { Deadline, Fanout } from "@effect-fanout/core"
import { describe, expect, it } from "@effect/vitest"
import { Cause, Effect, Either, Stream } from "effect"
import { cleanedUp, collect, failure, now, setUp, story, verdicts } from "./support/story.js"

const late = (...branches: Array<string>) => ({ _tag: "Left", left: { _tag: "DeadlineExceeded", branches } })

describe("P9: an optional branch", () => {
  story("gives its value, or why that is missing, and spares its siblings", function* () {
    const { db, read } = yield* setUp()
    const page = yield* Fanout.all({
      ads: Fanout.optional(db`SELECT FAIL 1146`),
      tips: Fanout.optional(read("SELECT 2")),
      stock: read("SELECT 1 AFTER 20")
    })
    expect(page).toMatchObject({
      ads: { _tag: "Left", left: { reason: "unknownTable", branch: "ads" } },
      tips: Either.right([{ n: 2 }]),
      stock: [{ n: 1 }]
    })
  })

  story("ends 10 ms before the fan-out's deadline, and is stopped on the server", function* () {
    const { killed, read } = yield* setUp()
    const page = yield* Fanout.all(
      { stock: read("SELECT 1"), ads: Fanout.optional(read("SELECT HANG")) },
      { within: 100 }
    )
    expect([page, yield* now]).toMatchObject([{ stock: [{ n: 1 }], ads: late("ads") }, 90])
    yield* cleanedUp
    expect(yield* killed).toEqual(["SELECT HANG"])
  })

  story("is named when it was not running a statement", function* () {
    expect(yield* Fanout.all({ ads: Fanout.optional(Effect.never) }, { within: 100 })).toMatchObject({
      ads: late("ads")
    })
  })

  story("ends its reserve before any enclosing deadline", function* () {
    const result = yield* Fanout.optional(Effect.never, { reserve: 25 }).pipe(Deadline.within("100 millis"))
    expect([result, yield* now]).toMatchObject([late(), 75])
  })

  story("ends at a deadline of its own if that is sooner", function* () {
    const result = yield* Fanout.optional(Effect.never, { within: 30 }).pipe(Deadline.within("100 millis"))
    expect([result, yield* now]).toMatchObject([late(), 30])
  })

  story("is not started within the reserve", function* () {
    const { read, sent } = yield* setUp()
    const result = yield* Fanout.optional(read("SELECT 1")).pipe(Effect.delay(95), Deadline.within("100 millis"))
    expect([result, yield* sent]).toMatchObject([late(), []])
  })

  story("does not save a fan-out whose required branch is late", function* () {
    const page = Fanout.all({ stock: Effect.never, ads: Fanout.optional(Effect.never) }, { within: 100 })
    expect((yield* failure("DeadlineExceeded", page)).branches).toEqual(["stock"])
  })

  story("starts after the required ones", function* () {
    const { read, sent } = yield* setUp()
    yield* Fanout.all([Fanout.optional(read("SELECT 1")), read("SELECT 2")], { concurrency: 1 })
    expect(yield* sent).toEqual(["SELECT 2", "SELECT 1"])
  })

  story("tells of a write that it left behind", function* () {
    const { write } = yield* setUp()
    const result = yield* Fanout.optional(write("INSERT HANG"), { within: 30 })
    expect(yield* verdicts((yield* failure("DeadlineExceeded", result)).unfinished)).toEqual(["Unknown"])
  })

  story("does not hide a defect", function* () {
    expect(yield* Effect.cause(Fanout.all([Fanout.optional(Effect.die("bug"))]))).toEqual(Cause.die("bug"))
  })

  story("gives a bad option as the reason", function* () {
    for (const options of [{ within: NaN }, { reserve: NaN }, { reserve: Infinity }]) {
      const error = yield* failure("Rejected", yield* Fanout.optional(Effect.void, options))
      expect(error.message).toMatch(`${Object.keys(options)[0]} must be`)
    }
  })
})

describe("P9: Fanout.settled", () => {
  story("gives every outcome, and a failure stops nothing", function* () {
    const { db, read } = yield* setUp()
    const all = yield* Fanout.settled({ a: db`SELECT FAIL 1054`, b: read("SELECT 2 AFTER 20"), c: Effect.fail("mine") })
    expect(all).toMatchObject({
      a: { left: { errno: 1054, branch: "a" } },
      b: { right: [{ n: 2 }] },
      c: { left: "mine" }
    })
  })

  story("gives each late branch an error with its own statements", function* () {
    const { read, sent, write } = yield* setUp()
    const branches = [read("SELECT 1"), read("SELECT HANG"), write("INSERT HANG"), write("INSERT unstarted")] as const
    const all = yield* Fanout.settled(branches, { within: 100, concurrency: 2 })
    expect([all, yield* now]).toMatchObject([[{ right: [{ n: 1 }] }, late("1"), late("2"), late("3")], 100])
    expect(all.slice(1)).toMatchObject([
      { left: { unfinished: [{ writes: false }], retryable: true } },
      { left: { unfinished: [{ writes: true }], retryable: false } },
      { left: { unfinished: [], retryable: true } }
    ])
    expect(yield* sent).toHaveLength(3)
  })

  story("ends 10 ms before an enclosing deadline", function* () {
    const all = yield* Fanout.settled({ a: Effect.succeed(1), b: Effect.never }).pipe(Deadline.within("100 millis"))
    expect([all, yield* now]).toMatchObject([{ a: { right: 1 }, b: late("b") }, 90])
  })

  story("stops at a defect", function* () {
    expect(yield* Effect.cause(Fanout.settled([Effect.never, Effect.die("bug")]))).toEqual(Cause.die("bug"))
  })
})

describe("P9: Fanout.stream", () => {
  story("gives keys and values in finishing order, as they come", function* () {
    const { db, read } = yield* setUp()
    const stream = Fanout.stream({ slow: read("SELECT 1 AFTER 30"), quick: db`SELECT 2 AFTER 10` })
    const { seen } = yield* collect(Stream.mapEffect(stream, ([key, rows]) => Effect.map(now, (at) => [key, rows, at])))
    expect(seen).toEqual([
      ["quick", [{ n: 2 }], 10],
      ["slow", [{ n: 1 }], 30]
    ])
  })

  it("loses no wake-up, wherever its consumer is made to yield", () => {
    for (let slice = 12; slice <= 20; slice++) {
      for (let turns = 0; turns <= 24; turns++) {
        const branch = Effect.as(Effect.repeatN(Effect.yieldNow(), turns), 1)
        const { seen } = Effect.runSync(Effect.withMaxOpsBeforeYield(collect(Fanout.stream([branch])), slice))
        expect(seen).toEqual([[0, 1]])
      }
    }
  })

  story("ends at once when it is empty", function* () {
    expect(yield* collect(Fanout.stream([]))).toEqual({ seen: [], error: undefined })
  })

  story("fails after the values that came before a failure, even for a slow consumer", function* () {
    const { read } = yield* setUp()
    const branches = [read("SELECT 1"), read("SELECT 2 AFTER 5"), read("SELECT FAIL 1054 AFTER 10"), Effect.never]
    const { error, seen } = yield* collect(Stream.tap(Fanout.stream(branches), () => Effect.sleep(50)))
    expect([seen.map(([key]) => key), error]).toMatchObject([[0, 1], { errno: 1054, branch: "2" }])
  })

  story("fails at its deadline, and never just ends", function* () {
    const result = yield* collect(Fanout.stream({ a: Effect.succeed(1), b: Effect.never }, { within: 100 }))
    expect(result).toMatchObject({ seen: [["a", 1]], error: late("b").left })
  })

  story("is bound by an enclosing deadline", function* () {
    const { read } = yield* setUp()
    const run = Stream.runDrain(Fanout.stream({ a: read("SELECT HANG") })).pipe(Deadline.within("100 millis"))
    expect([(yield* failure("DeadlineExceeded", run)).branches, yield* now]).toEqual([["a"], 100])
  })

  story("cancels the rest when the consumer stops early", function* () {
    const { killed, read } = yield* setUp()
    const { seen } = yield* collect(Stream.take(Fanout.stream([read("SELECT HANG"), read("SELECT 2 AFTER 10")]), 1))
    expect([seen, yield* now]).toEqual([[[1, [{ n: 2 }]]], 10])
    yield* cleanedUp
    expect(yield* killed).toEqual(["SELECT HANG"])
  })
})
