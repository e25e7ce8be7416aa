import { Fanout } from "@effect-fanout/core"
import { describe, expect } from "@effect/vitest"
import { Effect } from "effect"
import { exceeded, setUp, story } from "./support/story.js"

describe("P6: a deadline's one verdict", () => {
  const test = (name, expected, program) =>
    story(`is ${expected} when ${name}`, function* () {
      const tools = yield* setUp({ maxConnections: 1 })
      const error = yield* exceeded(100, Effect.zipRight(program(tools), Effect.never))
      expect((yield* error.verdict)._tag).toBe(expected)
    })
  const atomic = (db, sql) => db.write(db.unsafe(sql), { atomic: true })

  test("only reads ran", "NotSent", ({ read }) => read("SELECT HANG"))
  test("the write was still queued", "NotSent", ({ read, write }) =>
    Fanout.all([read("SELECT HANG"), write("UPDATE a")])
  )
  test("every write had ended", "Completed", ({ write }) => Effect.all([write("UPDATE a"), write("UPDATE b")]))
  test("one was undone and one queued", "NotApplied", ({ db, write }) =>
    Fanout.all([atomic(db, "UPDATE HANG"), write("UPDATE b")])
  )
  test("a transaction was rolled back", "NotApplied", ({ db, write }) =>
    db.transaction(Effect.all([write("UPDATE a"), write("UPDATE HANG")]))
  )
  test("one had ended and one was undone", "Unknown", ({ db, write }) =>
    Effect.all([write("UPDATE a"), atomic(db, "UPDATE HANG")])
  )
  test("one had ended and one was queued", "Unknown", ({ read, write }) =>
    Fanout.all([write("UPDATE a"), read("SELECT HANG"), write("UPDATE b")])
  )
  test("the record leaves writes out", "Unknown", ({ write }) => Effect.repeatN(write("UPDATE a"), 100))
})
