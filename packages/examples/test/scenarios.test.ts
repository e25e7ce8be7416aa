import { describe, expect, it } from "@effect/vitest"
import { Cleanup, Database, Session } from "@effect-fanout/core"
import { Duration, Effect, TestContext } from "effect"
import { examples } from "../src/examples/index.js"
import { deadlineRecovery } from "../src/programs/deadlineRecovery.js"
import { firstSelect } from "../src/programs/firstSelect.js"
import { idleReject } from "../src/programs/idleReject.js"
import { sqlError } from "../src/programs/sqlError.js"
import { ordersSession, plainSession, stockSession } from "../src/programs/tables.js"
import { twoConnections } from "../src/programs/twoConnections.js"
import { updateResult } from "../src/programs/updateResult.js"
import { reportOf, withDatabase } from "./support.js"

const reports = (name, rows, counters) =>
  it.scopedLive("reports its values, and passes its checks", () =>
    Effect.gen(function* () {
      const report = yield* reportOf(examples.find((example) => example.name === name))
      expect(report.rows.map((row) => (row.length === 2 ? row[1] : row))).toEqual(rows)
      expect(report.failed).toEqual([])
      expect(report.counters).toMatchObject(counters)
    })
  )

const variation = (name, body, options = {}) =>
  it.scopedLive(name, () => withDatabase(Effect.flatMap(Database.Database, Effect.fnUntraced(body)), options))

describe("first-select", () => {
  reports(
    "first-select",
    [
      [1, "Чай", 7],
      [2, "Кофе", 4]
    ],
    { polls: 1, reaps: 1 }
  )

  variation("qty >= 5 leaves only Чай", function* () {
    const { rows } = yield* firstSelect(yield* stockSession, 5)
    expect(rows).toEqual([{ id: 1, title: "Чай", qty: 7 }])
  })
})

describe("two-connections", () => {
  reports("two-connections", [11, 2], { polls: 2, reaps: 2 })

  variation("a third paid order gives 3", function* (db) {
    const orders = yield* ordersSession
    yield* orders.run(db`INSERT INTO orders VALUES (104, 'paid')`)
    expect(yield* twoConnections(yield* stockSession, orders)).toMatchObject({ totalStock: 11, paidOrders: 3 })
  })
})

describe("update-result", () => {
  const changed = { affectedRows: "changed" }
  reports("update-result", [true, 0, 1, 5], { polls: 1, reaps: 2 })

  variation(
    "taking 9 succeeds, and changes nothing",
    function* () {
      const result = yield* updateResult(yield* stockSession, 9)
      expect(result).toMatchObject({ answer: { _tag: "Done", affectedRows: 0 }, left: 7 })
    },
    changed
  )

  variation(
    "SET qty = qty counts no row",
    function* (db) {
      const answer = yield* (yield* stockSession).run(db`UPDATE stock SET qty = qty WHERE id = 1`)
      expect(answer).toMatchObject({ _tag: "Done", affectedRows: 0 })
    },
    changed
  )
})

describe("sql-error", () => {
  reports("sql-error", [true, 1054, "42S22", 7], { polls: 1, reaps: 2 })

  variation("the right column gives 7 and no error", function* () {
    expect(yield* sqlError(yield* stockSession, "qty")).toMatchObject({ qty: 7, error: undefined })
  })

  variation("a missing table is not swallowed", function* () {
    const error = yield* Effect.flip(sqlError(yield* plainSession, "qty"))
    expect(error).toMatchObject({ _tag: "SqlError", errno: 1146 })
  })
})

describe("idle-reject", () => {
  reports("idle-reject", [1, 42, 9], { reaps: 2 })

  variation("without the idle session none is rejected", function* () {
    const { answer, first, last } = yield* idleReject(yield* plainSession, [])
    expect([answer, first.rejected, last.rejected]).toEqual([42, [], []])
  })

  variation("polling nothing returns at once", function* () {
    // Nobody moves this clock, so a poll that slept would never end.
    const polled = yield* Effect.provide(Session.poll([], "1 hour"), TestContext.TestContext)
    expect(polled).toEqual({ ready: [], rejected: [] })
  })
})

describe("deadline-recovery", () => {
  reports("deadline-recovery", ["DeadlineExceeded", 0, 21, 22], { polls: 0, reaps: 2 })

  variation("a live deadline gives 21", function* () {
    const result = yield* deadlineRecovery(yield* plainSession, Duration.seconds(2), Cleanup.drain("2 seconds"))
    expect(result).toMatchObject({ waited: { _tag: "Rows", rows: [{ n: 21 }] }, next: 22 })
  })

  variation("Cleanup.close() leaves the session Closed, and out of the pool", function* (db) {
    const session = yield* Effect.scoped(
      Effect.tap(plainSession, (session) =>
        Effect.gen(function* () {
          const result = yield* deadlineRecovery(session, Duration.zero, Cleanup.close())
          expect(result).toMatchObject({ waited: { _tag: "DeadlineExceeded" }, verdict: { _tag: "Unknown" } })
          expect(yield* session.state).toBe("Closed")
        })
      )
    )
    expect((yield* plainSession).connectionId).not.toBe(session.connectionId)
    expect(yield* db.stats).toMatchObject({ open: 1, idle: 0 })
  })
})
