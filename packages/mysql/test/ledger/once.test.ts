import { Deadline } from "@effect-fanout/core"
import { describe, expect, it } from "@effect/vitest"
import { Effect, Fiber, Schema, type Scope } from "effect"
import { eventually } from "../support/index.js"
import { makeDatabase, startUntil } from "../support/shop.js"
import { commit, ledgerShop } from "./support.js"

const test = <A, E>(name: string, body: Effect.Effect<A, E, Scope.Scope>) => it.live(name, () => Effect.scoped(body))

const claiming = (site, count) =>
  eventually(
    site.running,
    (threads) => threads.filter(({ sql }) => /^INSERT.*fanout_ledger/.test(sql)).length === count
  )

describe("db.once", () => {
  test(
    "gives the first result to every repeat, in any process",
    Effect.gen(function* () {
      const { db, quantities, site, take } = yield* ledgerShop({ poolConfig: { charset: "latin1_swedish_ci" } })
      const other = yield* makeDatabase({ url: site.url, ledger: true })
      const result = Schema.Struct({ note: Schema.String, total: Schema.Number })
      const first = { note: "it's \\ 🧾 \0", total: 12.5 }
      let repeats = 0
      const options = { result, onRepeat: Effect.sync(() => repeats++) }
      expect(yield* db.once("order 1", Effect.as(take(1), first), options)).toEqual(first)
      expect(yield* other.once("order 1", Effect.die("It ran again."), options)).toEqual(first)
      expect([yield* quantities, repeats]).toEqual([[9, 10, 10], 1])
    })
  )

  test(
    "compares keys byte for byte, and keeps them as text",
    Effect.gen(function* () {
      const { db, keys } = yield* ledgerShop()
      const all = [
        "a",
        "A",
        "a ",
        "a\0",
        "é",
        "e\u0301",
        "'); DROP TABLE stock; --",
        "?",
        "m",
        "🧾".repeat(63),
        "x".repeat(255)
      ]
      for (const round of [0, 1]) {
        for (const key of all) expect(yield* db.once(key, Effect.succeed(round), { result: Schema.Number })).toBe(0)
      }
      expect(yield* keys).toBe(all.length)
    })
  )

  for (const isolation of ["read uncommitted", "read committed", "repeatable read", "serializable"] as const) {
    test(
      `lets one of the waiting repeats run when the first fails, at ${isolation}`,
      Effect.gen(function* () {
        const { db, quantities, site, take } = yield* ledgerShop()
        const [begun, failing] = [yield* Effect.makeLatch(), yield* Effect.makeLatch()]
        const options = { result: Schema.Number, isolation }
        const doomed = Effect.all([take(1), begun.open, failing.await]).pipe(Effect.zipRight(Effect.fail("no")))
        const first = yield* startUntil(Effect.flip(db.once("k", doomed, options)), begun.await)
        const repeats = Effect.forEach([1, 2, 3, 4], (n) => db.once("k", Effect.as(take(1), n), options), {
          concurrency: 4
        })
        const waiting = yield* startUntil(repeats, claiming(site, 4))
        yield* failing.open
        expect([yield* Fiber.join(first), new Set(yield* Fiber.join(waiting)).size]).toEqual(["no", 1])
        expect(yield* quantities).toEqual([9, 10, 10])
      })
    )
  }

  test(
    "waits for the first under its own deadline, past the server's lock timeout",
    Effect.gen(function* () {
      const { db, site } = yield* ledgerShop({ sessionVariables: { innodb_lock_wait_timeout: 1 } })
      const [begun, done] = [yield* Effect.makeLatch(), yield* Effect.makeLatch()]
      const slow = Effect.as(Effect.zipRight(begun.open, done.await), 1)
      const first = yield* startUntil(db.once("k", slow, { result: Schema.Number }), begun.await)
      const repeat = db.once("k", Effect.succeed(2), { result: Schema.Number })
      expect(yield* Effect.flip(Deadline.within(repeat, "1500 millis"))).toMatchObject({ _tag: "DeadlineExceeded" })
      yield* claiming(site, 0)
      yield* done.open
      expect([yield* Fiber.join(first), yield* repeat]).toEqual([1, 1])
    })
  )

  test(
    "applies once when the reply to its COMMIT is lost",
    Effect.gen(function* () {
      const { db, proxy, quantities, take } = yield* ledgerShop()
      yield* proxy.dropReply(commit)
      yield* Effect.all([db.once("k", take(1)), db.once("k", take(1))])
      expect(yield* quantities).toEqual([9, 10, 10])
    })
  )

  test(
    "stores a result of the stated size, and applies nothing for a larger one",
    Effect.gen(function* () {
      const { db, orders, order } = yield* ledgerShop()
      const run = (id, size) => db.once(`k${id}`, Effect.as(order(id), "x".repeat(size)), { result: Schema.String })
      yield* run(1, 2 ** 20 - 12)
      expect(yield* run(1, 0)).toHaveLength(2 ** 20 - 12)
      expect(yield* Effect.flip(run(2, 2 ** 20))).toMatchObject({ _tag: "Rejected", reason: "invalid" })
      expect(yield* orders).toEqual([1])
    })
  )

  test(
    "refuses DDL, which would commit its key without its work",
    Effect.gen(function* () {
      const { db, keys, order, orders } = yield* ledgerShop()
      const error = yield* Effect.flip(db.once("k", Effect.all([order(1), db`TRUNCATE stock`])))
      expect([error, yield* orders, yield* keys]).toMatchObject([{ _tag: "Rejected", reason: "invalid" }, [], 0])
    })
  )

  test(
    "writes nothing after a procedure's ROLLBACK",
    Effect.gen(function* () {
      const { db, quantities, site, take } = yield* ledgerShop()
      yield* site.admin("CREATE PROCEDURE give_up() ROLLBACK")
      const work = Effect.all([take(1), db`CALL give_up()`, take(2)])
      expect(yield* Effect.flip(db.once("a", work))).toMatchObject({ _tag: "OutcomeUnknown" })
      expect(yield* quantities).toEqual([10, 10, 10])
      yield* db.once("a", take(3))
      expect(yield* quantities).toEqual([10, 10, 9])
    })
  )

  test(
    "works where mysql2 nests each row by its tables",
    Effect.gen(function* () {
      const { db, quantities, take } = yield* ledgerShop({ poolConfig: { nestTables: true } })
      const call = db.once("k", Effect.as(take(1), 7), { result: Schema.Number })
      expect([yield* call, yield* call, yield* quantities]).toEqual([7, 7, [9, 10, 10]])
    })
  )

  test(
    "never runs again once a procedure has committed half of it",
    Effect.gen(function* () {
      const { db, quantities, site, take } = yield* ledgerShop()
      yield* site.admin("CREATE PROCEDURE early() COMMIT")
      yield* Effect.flip(db.once("k", Effect.all([take(1), db`CALL early()`, Effect.fail("no")])))
      expect(yield* Effect.flip(db.once("k", take(1)))).toMatchObject({ _tag: "OutcomeUnknown" })
      expect(yield* quantities).toEqual([9, 10, 10])
    })
  )
})
