import { Database, Deadline } from "@effect-fanout/core"
import { FaultProxy, LocalServer } from "@effect-fanout/mysql/testing"
import { describe, expect, it } from "@effect/vitest"
import { Effect, Fiber } from "effect"
import { eventually, freshDatabase, queryAt } from "../support/index.js"
import { expire, makeDatabase, startUntil, verdicts } from "../support/shop.js"
import { commit, ledgerShop } from "./support.js"

describe("a transaction with a ledger", () => {
  it.live("has a row if it writes, which travels with its COMMIT", () =>
    Effect.gen(function* () {
      const { db, order, proxy, records } = yield* ledgerShop()
      const trap = yield* proxy.hold(/fanout_ledger/)
      const work = yield* Effect.fork(db.withTransaction(order(1)))
      expect(yield* trap.reached).toMatch(commit)
      yield* Effect.zipRight(trap.release, Fiber.join(work))
      yield* db.transaction(db`SELECT COUNT(*) FROM orders`)
      yield* db.transaction(db`SELECT 1`, { readOnly: true })
      yield* Effect.flip(db.transaction(Effect.zipRight(order(2), Effect.fail("no"))))
      yield* order(3)
      expect(yield* records).toBe(1)
    }).pipe(Effect.scoped)
  )

  it.live.each(["transaction", "withTransaction"])("%s succeeds with its value when the reply is lost", (method) =>
    Effect.gen(function* () {
      const { db, proxy, quantities, take } = yield* ledgerShop({ maxConnections: 1 })
      yield* proxy.dropReply(commit)
      expect(yield* db[method](Effect.as(take(1), "mine"))).toBe("mine")
      expect(yield* quantities).toEqual([9, 10, 10])
    }).pipe(Effect.scoped)
  )

  it.live("succeeds when the reply is held up on a link that stays open", () =>
    Effect.gen(function* () {
      const { db, proxy, quantities, take } = yield* ledgerShop()
      yield* proxy.holdReply(commit)
      yield* db.transaction(take(1))
      expect(yield* quantities).toEqual([9, 10, 10])
    }).pipe(Effect.scoped)
  )

  it.live("fails as retryable when the COMMIT is lost, and the retry applies it once", () =>
    Effect.gen(function* () {
      const { db, fences, proxy, quantities, take } = yield* ledgerShop()
      const held = yield* proxy.hold(commit)
      const errors: Array<unknown> = []
      const once = Effect.tapError(db.transaction(take(1)), (error) => Effect.sync(() => errors.push(error)))
      const work = yield* startUntil(Effect.retry(once, { while: Database.isRetryable }), held.reached)
      yield* Effect.zipRight(proxy.cut, Fiber.join(work))
      expect(errors).toMatchObject([{ _tag: "SqlError", retryable: true }])
      expect([yield* quantities, yield* fences]).toEqual([[9, 10, 10], 1])
    }).pipe(Effect.scoped)
  )

  it.live.each([true, false])("cannot commit after a no, though its COMMIT then arrives (cancel: %s)", (cancel) =>
    Effect.gen(function* () {
      const { db, order, orders, proxy, site } = yield* ledgerShop({ cancel })
      const held = yield* proxy.hold(commit)
      const error = yield* Effect.flip(Deadline.within(db.transaction(order(1)), "1 minute"))
      expect(error).toMatchObject({ _tag: "SqlError", retryable: true })
      yield* held.release
      yield* eventually(site.admin("SELECT * FROM orders FOR UPDATE NOWAIT"))
      expect(yield* orders).toEqual([])
    }).pipe(Effect.scoped)
  )

  it.live("frees the locks that it holds behind a silent link, so that the retry gets through", () =>
    Effect.gen(function* () {
      const { db, proxy, quantities, take } = yield* ledgerShop()
      yield* proxy.hold(commit)
      yield* Effect.retry(db.transaction(take(1)), { while: Database.isRetryable })
      expect(yield* quantities).toEqual([9, 10, 10])
    }).pipe(Effect.scoped)
  )

  it.live("keeps its row when a savepoint rolls back, and in the schema of a view", () =>
    Effect.gen(function* () {
      const { db, order, orders, proxy, records, site } = yield* ledgerShop()
      const other = yield* freshDatabase
      yield* other.admin(`GRANT ALL ON ${other.name}.* TO ${site.name}; CREATE TABLE notes (id INT PRIMARY KEY)`)
      yield* db.recycle
      yield* proxy.dropReply(commit)
      const undone = Effect.ignore(db.transaction(Effect.zipRight(order(1), Effect.fail("no"))))
      yield* db.transaction(Effect.all([undone, db.transaction(order(2))]))
      const view = db.schema(other.name)
      yield* proxy.dropReply(commit)
      yield* view.transaction(view`INSERT INTO notes VALUES (1)`)
      expect([yield* orders, yield* records]).toEqual([[2], 1])
      expect(yield* other.admin("SELECT 1 FROM notes, fanout_ledger l WHERE l.id LIKE 't%'")).toHaveLength(1)
    }).pipe(Effect.scoped)
  )

  it.live("is unknown after an implicit commit, where a row could say nothing", () =>
    Effect.gen(function* () {
      const { db, order, proxy } = yield* ledgerShop()
      yield* proxy.dropReply(/^COMMIT/)
      const work = db.transaction(Effect.all([order(1), db`CREATE TABLE t (id INT)`, order(2)]))
      expect(yield* Effect.flip(work)).toMatchObject({ _tag: "OutcomeUnknown" })
    }).pipe(Effect.scoped)
  )
})

describe("when the deadline passes during the COMMIT", () => {
  it.scoped.each([
    ["holdReply", "Completed", [1]],
    ["hold", "NotApplied", []]
  ] as const)("after a %s, the verdict is %s, here and in another process", ([fault, verdict, kept]) =>
    Effect.gen(function* () {
      const { db, order, orders, proxy, site } = yield* ledgerShop()
      const held = yield* proxy[fault](commit)
      const error = yield* expire(db.transaction(order(1)), held.reached)
      expect(yield* verdicts([...error.finished, ...error.unfinished])).toEqual([verdict, verdict])
      const other = yield* makeDatabase({ url: site.url, ledger: true })
      expect(yield* other.resolve(` ${error.transactionId}\n`)).toMatchObject({ _tag: verdict })
      yield* held.release
      expect(yield* orders).toEqual(kept)
    })
  )

  it.scoped("an unrelated server and a pruned record say Unknown, and are not fenced", () =>
    Effect.gen(function* () {
      const { db, fences, order, proxy, site } = yield* ledgerShop()
      const held = yield* proxy.holdReply(commit)
      const { transactionId = "", verdict } = yield* expire(db.transaction(order(1)), held.reached)
      yield* verdict
      yield* site.admin("DELETE FROM fanout_ledger WHERE id LIKE 't%'; UPDATE fanout_ledger SET at = 9e15")
      expect(yield* db.resolve(transactionId)).toEqual({ _tag: "Unknown", transactionId })
      yield* site.admin("DELETE FROM fanout_ledger; INSERT INTO fanout_ledger VALUES ('m', 0, 0, NULL, 'another')")
      expect([yield* db.resolve(transactionId), yield* fences]).toMatchObject([{ _tag: "Unknown" }, 0])
    })
  )
})

describe("on servers of its own", () => {
  it.live("the answer is true through a crash", () =>
    Effect.gen(function* () {
      const on = yield* LocalServer.make({ args: ["--innodb-flush-log-at-trx-commit=1"] })
      const { db, order, orders, proxy, site } = yield* ledgerShop({ on, cancel: false })
      const lost = yield* proxy.hold(commit)
      const first = yield* startUntil(Effect.flip(db.transaction(order(1))), lost.reached)
      yield* proxy.holdReply(commit)
      const committed = eventually(orders, (ids) => ids.length === 1)
      const second = yield* startUntil(db.transaction(order(2)), committed)
      yield* Effect.all([on.kill, proxy.cut, on.start])
      // After one login over the socket, MySQL accepts the password over plain TCP again.
      yield* queryAt(site.url, "DO 0", [], { socketPath: on.socketPath })
      yield* Fiber.join(second)
      expect([yield* Fiber.join(first), yield* orders]).toMatchObject([{ retryable: true }, [2]])

      // A later id must name the new run. With the old one, the server would now pass for a copy of itself.
      yield* eventually(site.admin("SHOW GLOBAL STATUS LIKE 'Uptime'"), ([{ Value }]) => Value >= 4)
      const later = yield* proxy.hold(commit)
      const third = yield* startUntil(Effect.flip(db.transaction(order(3))), later.reached)
      yield* proxy.cut
      expect(yield* Fiber.join(third)).toMatchObject({ _tag: "SqlError", retryable: true })
    }).pipe(Effect.scoped)
  )

  it.live("a replica behind the same balancer is never believed to say no", () =>
    Effect.gen(function* () {
      const { primary, replicas } = yield* LocalServer.replicated({ replicas: 1 })
      const replica = replicas[0]!
      const direct = yield* makeDatabase({ url: primary.url, ledger: true })
      yield* direct`CREATE TABLE orders (id INT PRIMARY KEY)`
      yield* direct.transaction(direct`INSERT INTO orders VALUES (0)`)
      yield* eventually(queryAt(replica.rootUrl, "SELECT * FROM orders"), (rows) => rows.length === 1)
      yield* queryAt(replica.rootUrl, "STOP REPLICA")

      const balancer = yield* FaultProxy.make(primary.url, replica.url)
      const db = yield* makeDatabase({ url: balancer.url, ledger: true, cancel: false, maxConnections: 1 })
      yield* balancer.holdReply(commit)
      const committed = eventually(direct`SELECT id FROM orders`, (rows) => rows.length === 2)
      const work = yield* startUntil(db.transaction(db`INSERT INTO orders VALUES (1)`), committed)
      yield* Effect.zipRight(balancer.cut, Fiber.join(work))
      expect((yield* balancer.connections).total).toBeGreaterThanOrEqual(3)
    }).pipe(Effect.scoped)
  )
})
