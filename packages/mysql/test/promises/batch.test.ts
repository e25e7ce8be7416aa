import { Database } from "@effect-fanout/core"
import { describe, expect, it } from "@effect/vitest"
import { Effect, Fiber } from "effect"
import { commit, ledgerShop } from "../ledger/support.js"
import { expire, shop } from "../support/shop.js"

describe("db.batch on a real server", () => {
  it.scopedLive("is one text with BEGIN, the ledger's row and COMMIT, and gives each result", () =>
    Effect.gen(function* () {
      const { db, order, proxy, quantities, records, take } = yield* ledgerShop()
      const trap = yield* proxy.hold("BEGIN")
      const read = db`SELECT qty FROM stock WHERE id = ${1};`
      const work = yield* Effect.fork(db.transaction(db.batch([order(7), db.write(take(1)), read])))
      expect(yield* trap.reached).toMatch(/^BEGIN; INSERT INTO orders .*; UPDATE .*; SELECT .*fanout_ledger.*; COMMIT$/)
      yield* trap.release
      expect(yield* Fiber.join(work)).toMatchObject([[], { affectedRows: 1 }, [{ qty: 9 }]])
      expect([yield* quantities, yield* records]).toEqual([[9, 10, 10], 1])
    })
  )

  it.scopedLive.each([{}, { poolConfig: { multipleStatements: false } }, { maxRows: 10 }])(
    "stops at a failure and names it, with %j",
    (config) =>
      Effect.gen(function* () {
        const { db, order, orders, recovered } = yield* shop(config)
        const batch = db.batch([order(1), order(1), order(2)])
        const error = yield* Effect.flip(db.transaction(batch))
        expect(error).toMatchObject({ errno: 1062, message: expect.stringMatching(/^Statement 2 of the batch/) })
        expect(yield* orders).toEqual([])
        yield* Effect.flip(batch)
        expect(yield* orders).toEqual([1])
        yield* recovered
      })
  )

  it.scopedLive("keeps the results apart around comments, procedures and several statements in one", () =>
    Effect.gen(function* () {
      const { db, site } = yield* shop()
      yield* site.admin("CREATE PROCEDURE two() BEGIN SELECT 1 AS a; SELECT 2 AS b; END")
      const [text, called, none, last] = yield* db.batch([
        db`SELECT ${"'; DROP TABLE stock; -- "} AS text -- why`,
        db`CALL two()`,
        db`SELECT id FROM orders`,
        db`SELECT COUNT(*) AS n FROM stock`
      ])
      expect([text, called.slice(0, 2), none, last]).toEqual([
        [{ text: "'; DROP TABLE stock; -- " }],
        [[{ a: 1 }], [{ b: 2 }]],
        [],
        [{ n: 3 }]
      ])
    })
  )

  it.scopedLive("succeeds when its reply is lost, with a ledger, and is OutcomeUnknown without", () =>
    Effect.gen(function* () {
      for (const made of [yield* ledgerShop(), yield* shop()]) {
        const { db, order, orders, proxy } = made
        yield* proxy.dropReply(commit)
        const result = yield* Effect.catchAll(db.transaction(db.batch([order(1), order(2)])), Effect.succeed)
        expect(result).toMatchObject("records" in made ? [[], []] : { _tag: "OutcomeUnknown" })
        expect(yield* orders).toEqual([1, 2])
      }
    })
  )

  it.scoped("is killed behind a lock, commits nothing, and keeps its connection", () =>
    Effect.gen(function* () {
      const { db, lock, order, orders, running, take, thread } = yield* ledgerShop({ maxConnections: 1 })
      const [before] = yield* Effect.all([thread, lock(1)])
      const error = yield* expire(db.transaction(db.batch([order(1), take(1), order(2)])), running(1))
      expect([(yield* error.verdict)._tag, yield* orders, yield* thread]).toEqual(["NotApplied", [], before])
    })
  )

  it.scopedLive("fails if it leaves a transaction open", () =>
    Effect.gen(function* () {
      const { db, order, orders } = yield* shop()
      const error = yield* Effect.flip(Database.refine(db.batch([db.write(db`BEGIN`, { prepared: false }), order(1)])))
      expect([error.message, yield* orders]).toEqual([expect.stringContaining("left a transaction open"), []])
    })
  )
})
