import { expect } from "@effect/vitest"
import type { Redacted } from "effect"
import { Effect, Fiber } from "effect"
import { eventually } from "../support/index.js"
import { makeDatabase } from "../support/shop.js"
import { withWarnings } from "../support/warnings.js"

/** A database with default options, but for a budget that a busy machine does not use up, and a settled time zone. */
export const open = (url: Redacted.Redacted<string>, options = {}) =>
  withWarnings(
    Effect.map(makeDatabase({ url, cleanupBudget: "30 seconds", timeZone: "UTC", ...options }), (db) => ({ db }))
  )

/** Starts `count` statements and abandons them one by one. Each must stop, and none of the others with it. */
export const cancelsOneByOne = (db, count: number, query: (sql: string) => Effect.Effect<Array<unknown>, unknown>) =>
  Effect.gen(function* () {
    const names = Array.from({ length: count }, (_, index) => `SELECT SLEEP(600) AS s${index}`)
    const running = Effect.map(
      query("SELECT info FROM information_schema.processlist WHERE info LIKE 'SELECT SLEEP(600)%'"),
      (rows) => rows.map((row) => Object.values(row)[0]).sort()
    )
    const fibers = yield* Effect.forEach(names, (sql) => Effect.fork(db.unsafe(sql).unprepared))
    yield* eventually(running, (found) => found.length === count)
    for (const [index, fiber] of fibers.entries()) {
      yield* Fiber.interrupt(fiber)
      yield* eventually(db.stats, ({ inUse }) => inUse < count - index)
      expect(yield* eventually(running, (found) => !found.includes(names[index]))).toEqual(names.slice(index + 1))
    }
    expect(yield* db.stats).toMatchObject({ idle: count })
  })
