import { Database, Deadline, Fanout } from "@effect-fanout/core"
import { describe, expect, it } from "@effect/vitest"
import { Effect, Fiber } from "effect"
import { onLiveClock } from "../../src/testing/internal/liveClock.js"
import { admin, eventually } from "../support/index.js"
import { expire, shop, startUntil, verdicts } from "../support/shop.js"

const asleep = (site) => eventually(site.running, ([thread]) => thread?.state === "User sleep")

describe("P6: nothing false is said about a write", () => {
  it.scoped.each([
    [true, "NotApplied"],
    [false, "Unknown"]
  ])("a decrement that times out on a row lock is not applied (atomic: %s gives %s)", ([atomic, verdict]) =>
    Effect.gen(function* () {
      const { db, lock, quantities, recovered, running, take } = yield* shop()
      const held = yield* lock(1)
      const error = yield* expire(db.write(take(1), { atomic }), running(1))
      expect(Database.isRetryable(error)).toBe(false)
      expect(yield* verdicts(error.unfinished)).toEqual([verdict])
      yield* held.release
      yield* recovered
      expect(yield* quantities).toEqual([10, 10, 10])
    })
  )

  it.scoped("an atomic write that beats its KILL is Completed", () =>
    Effect.gen(function* () {
      const { db, lock, proxy, quantities, running, take } = yield* shop()
      const held = yield* lock(1)
      const kill = yield* proxy.hold(/^KILL/)
      const error = yield* expire(db.write(take(1), { atomic: true }), running(1))
      yield* Effect.all([kill.reached, held.release, running(0), kill.release])
      expect(yield* error.unfinished[0].verdict).toMatchObject({ _tag: "Completed", answer: { affectedRows: 1 } })
      expect(yield* quantities).toEqual([9, 10, 10])
    })
  )

  it.scoped("a killed MyISAM update is Unknown, since it keeps the rows it had changed", () =>
    Effect.gen(function* () {
      const { column, db, site } = yield* shop()
      yield* site.admin("CREATE TABLE legacy ENGINE = MyISAM AS SELECT * FROM stock")
      const error = yield* expire(db.write(db`UPDATE legacy SET qty = IF(id = 2, SLEEP(600), 0)`), asleep(site))
      expect(yield* verdicts(error.unfinished)).toEqual(["Unknown"])
      const [first, , last] = yield* column("SELECT qty FROM legacy ORDER BY id")
      expect([first, last]).toEqual([0, 10])
    })
  )

  it.scoped("a MyISAM insert that fails half way is Unknown, and not safe to retry", () =>
    Effect.gen(function* () {
      const { column, db, site } = yield* shop()
      yield* site.admin("CREATE TABLE legacy (id INT PRIMARY KEY) ENGINE = MyISAM")
      const session = yield* db.session
      const pending = yield* session.send(db`INSERT INTO legacy VALUES (1), (1)`)
      expect(yield* Effect.flip(pending.await)).toMatchObject({ reason: "duplicate", retryable: false })
      expect(yield* pending.verdict).toMatchObject({ _tag: "Unknown" })
      expect(yield* column("SELECT id FROM legacy")).toEqual([1])
    })
  )

  it.scoped("a ROLLBACK that leaves a MyISAM row behind proves nothing", () =>
    Effect.gen(function* () {
      const { column, db, endless, order, site } = yield* shop()
      yield* site.admin("CREATE TABLE legacy (id INT) ENGINE = MyISAM")
      const work = Effect.all([order(1), db`INSERT INTO legacy VALUES (1)`, db.query(endless)])
      const error = yield* expire(db.transaction(work), asleep(site))
      expect(yield* verdicts(error.finished)).toEqual(["Unknown", "Unknown"])
      expect(yield* column("SELECT id FROM legacy")).toEqual([1])
    })
  )

  it.scoped("a transaction that changed a MyISAM table before it failed is not safe to retry", () =>
    Effect.gen(function* () {
      const { column, db, lock, site } = yield* shop()
      yield* Effect.all([site.admin("CREATE TABLE legacy (id INT) ENGINE = MyISAM"), lock(1)])
      const work = Effect.all([db`INSERT INTO legacy VALUES (1)`, db`SELECT * FROM stock FOR UPDATE NOWAIT`])
      const error = yield* Effect.flip(db.transaction(work))
      expect(yield* column("SELECT id FROM legacy")).toEqual([1])
      expect(error).toMatchObject({ reason: "lockWaitTimeout", retryable: false })
    })
  )

  it.scoped("a killed INSERT that may succeed with a wrong value is not called Completed", () =>
    Effect.gen(function* () {
      const { db, site } = yield* shop()
      const error = yield* expire(db.write(db`INSERT INTO orders VALUES (SLEEP(600))`), asleep(site))
      expect(yield* verdicts(error.unfinished)).toEqual(["Unknown"])
    })
  )

  it.scoped("a killed procedure is Unknown, since its earlier writes stay", () =>
    Effect.gen(function* () {
      const { db, lock, orders } = yield* shop()
      yield* db`CREATE PROCEDURE buy() BEGIN INSERT INTO orders VALUES (1); UPDATE stock SET qty = 0; END`.unprepared
      yield* lock(1)
      const ordered = eventually(orders, (ids) => ids.length === 1)
      const error = yield* expire(db.write(db`CALL buy()`), ordered)
      expect(yield* verdicts(error.unfinished)).toEqual(["Unknown"])
    })
  )

  it.scoped("DeadlineExceeded tells of a write that had completed under it", () =>
    Effect.gen(function* () {
      const { db, endless, order, site } = yield* shop()
      const error = yield* expire(Effect.zipRight(order(1), db.query(endless)), asleep(site))
      expect(error.unfinished).toMatchObject([{ writes: false }])
      expect(yield* verdicts(error.finished)).toEqual(["Completed"])
      expect(error.retryable).toBe(false)
    })
  )

  it.scoped("a write whose reply is lost is OutcomeUnknown, and is not sent again", () =>
    Effect.gen(function* () {
      const { db, proxy, quantities, recovered, take } = yield* shop()
      const retried = (write) => Effect.flip(Effect.retry(write, { while: Database.isRetryable }))
      yield* proxy.dropReply("UPDATE")
      const typed = yield* retried(db.write(take(1), { atomic: true }))
      expect(typed).toMatchObject({ _tag: "OutcomeUnknown", cause: { reason: "connectionLost" } })
      yield* proxy.dropReply("UPDATE")
      expect(yield* retried(take(2))).toMatchObject({ _tag: "SqlError", cause: { _tag: "OutcomeUnknown" } })
      yield* recovered
      expect(yield* quantities).toEqual([9, 9, 10])
    })
  )

  it.scoped("a write whose connection an administrator kills is OutcomeUnknown", () =>
    Effect.gen(function* () {
      const { db, lock, running, take, thread } = yield* shop({ maxConnections: 1 })
      const [id] = yield* Effect.all([thread, lock(1)])
      const writing = yield* startUntil(db.write(take(1)), running(1))
      yield* admin("KILL ?", [id])
      expect(yield* Effect.flip(Fiber.join(writing))).toMatchObject({ _tag: "OutcomeUnknown" })
    })
  )

  it.scoped.each([1158, 1160, 2006, 2013])("a write is OutcomeUnknown when a proxy relays error %i", (errno) =>
    Effect.gen(function* () {
      const { db } = yield* shop()
      const relayed = db.unsafe(`SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO = ${errno}`)
      const error = yield* Effect.flip(db.write(relayed, { atomic: true, prepared: false }))
      expect(error).toMatchObject({ _tag: "OutcomeUnknown", cause: { reason: "connectionLost", errno } })
    })
  )

  it.scoped("a read whose reply is lost is safe to retry, unless a sibling wrote", () =>
    Effect.gen(function* () {
      const { db, order, proxy } = yield* shop()
      const read = db.query(db`SELECT qty FROM stock WHERE id = 1`)
      const trap = yield* proxy.dropReply("FROM stock")
      expect(yield* Effect.retry(read, { while: Database.isRetryable })).toEqual([{ qty: 10 }])
      yield* trap.reached

      yield* proxy.dropReply("FROM stock")
      const error = yield* Effect.flip(Fanout.all({ order: db.write(order(1)), read }, { concurrency: 1 }))
      expect(error).toMatchObject({ reason: "connectionLost", branch: "read", retryable: false })
    })
  )

  // Budgets from 0.1 to 50 ms end before, during and after these writes. Whichever it is, the table must agree.
  it.scoped.each([
    ["an atomic write", ({ db, order }, id) => db.write(order(id), { atomic: true })],
    ["a transaction and its COMMIT", ({ db, order }, id) => db.transaction(order(id))]
  ])("every verdict is true when deadlines race %s", ([, write]) =>
    Effect.gen(function* () {
      const context = yield* shop({ maxConnections: 4 })
      const attempt = (id) =>
        Deadline.within(
          write(context, id) as Effect.Effect<unknown>,
          id % 10 === 0 ? Infinity : 0.1 * 2 ** ((id % 37) / 4)
        ).pipe(
          Effect.as(["Completed"]),
          Effect.catchTag("DeadlineExceeded", (error) =>
            verdicts([...error.finished, ...error.unfinished].filter(({ writes }) => writes))
          )
        )
      const said = yield* onLiveClock(Effect.forEach(Array(300).keys(), attempt, { concurrency: 4 }))
      yield* context.recovered
      expect(said.flat()).not.toContain("Unknown")
      expect(yield* context.orders).toEqual(said.flatMap((tags, id) => (tags.includes("Completed") ? [id] : [])))
    })
  )
})
