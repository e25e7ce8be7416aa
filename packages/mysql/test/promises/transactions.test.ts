import { Database, Deadline } from "@effect-fanout/core"
import { LocalServer } from "@effect-fanout/mysql/testing"
import { describe, expect, it } from "@effect/vitest"
import { Effect, Fiber, Option, TestClock } from "effect"
import { onConnection } from "../dropIn/clients.js"
import { admin, eventually } from "../support/index.js"
import { expire, shop, startUntil, verdicts } from "../support/shop.js"

/** Holds row 2, and gives the step that asks for row 1. It has changed more rows, so it wins the deadlock. */
const deadlocker = ({ rival }: Effect.Effect.Success<ReturnType<typeof shop>>) =>
  Effect.gen(function* () {
    const link = yield* rival
    yield* link.query("BEGIN")
    yield* link.query("INSERT INTO orders VALUES ?", [Array.from({ length: 50 }, (_, index) => [1000 + index])])
    yield* link.query("UPDATE stock SET qty = 0 WHERE id = 2")
    return Effect.zipRight(link.query("UPDATE stock SET qty = 0 WHERE id = 1"), link.query("ROLLBACK"))
  })

const waitsFor = (site, text) => eventually(site.running, ([thread]) => thread?.sql.includes(text))

describe("P8: a transaction holds its deadline", () => {
  it.scoped.each(["transaction", "withTransaction"])("%s is back on time, rolled back, its locks free", (method) =>
    Effect.gen(function* () {
      const { db, lock, quantities, site, take, thread } = yield* shop({ maxConnections: 1 })
      const [before] = yield* Effect.all([thread, lock(2)])
      const work = Effect.zipRight(take(1), db`UPDATE stock SET qty = 0 WHERE id = 2`)
      const error = yield* expire(db[method](work), waitsFor(site, "qty = 0"))
      expect(yield* verdicts([...error.finished, ...error.unfinished])).toEqual(["NotApplied", "NotApplied"])
      expect(yield* site.admin("SELECT qty FROM stock WHERE id = 1 FOR UPDATE NOWAIT")).toEqual([{ qty: 10 }])
      expect(yield* quantities).toEqual([10, 10, 10])
      expect(yield* thread).toBe(before)
    })
  )

  it.scoped("a deadline during BEGIN leaves no transaction for the next caller", () =>
    Effect.gen(function* () {
      const { db, order, orders, proxy } = yield* shop({ maxConnections: 1 })
      const begin = yield* proxy.holdReply(/^BEGIN/)
      yield* expire(db.transaction(order(1)), begin.reached)
      yield* begin.release
      yield* order(2)
      expect(yield* orders).toEqual([2])
    })
  )

  it.scoped("a deadline during COMMIT lets it finish, and the verdict says so", () =>
    Effect.gen(function* () {
      const { db, order, orders, proxy } = yield* shop()
      const commit = yield* proxy.hold(/^COMMIT/)
      const error = yield* expire(db.transaction(order(1)), commit.reached)
      expect(error.retryable).toBe(false)
      yield* commit.release
      expect(yield* verdicts([...error.finished, ...error.unfinished])).toEqual(["Completed", "Completed"])
      expect(yield* orders).toEqual([1])
    })
  )
})

describe("P8: a transaction belongs to one database", () => {
  it.scoped("a write to B inside a transaction of A is refused, unless it asks to outlive A's rollback", () =>
    Effect.gen(function* () {
      const [a, b] = yield* Effect.all([shop(), shop()])
      const error = yield* Effect.flip(a.db.withTransaction(Effect.all([a.order(1), b.db.write(b.order(1))])))
      expect(error).toMatchObject({ _tag: "Rejected", detail: "outsideTransaction" })
      const outside = Database.outsideTransaction(b.order(2))
      expect(yield* Effect.flip(a.db.withTransaction(Effect.all([a.order(1), outside, Effect.fail("no")])))).toBe("no")
      expect(yield* Effect.all([a.orders, b.orders])).toEqual([[], [2]])
    })
  )

  it.scoped("a statement of A inside B's transaction inside A's belongs to A's", () =>
    Effect.gen(function* () {
      const [a, b] = yield* Effect.all([shop(), shop()])
      const threads = yield* a.db.withTransaction(Effect.all([a.thread, b.db.withTransaction(a.thread)]))
      expect(threads[1]).toBe(threads[0])
      const inner = b.db.withTransaction(a.order(1))
      expect(yield* Effect.flip(a.db.withTransaction(Effect.zipRight(inner, Effect.fail("no"))))).toBe("no")
      expect(yield* a.orders).toEqual([])
    })
  )
})

describe("P8: an aborted, cancelled or ended transaction refuses statements", () => {
  it.scoped("a deadlock refuses the INSERT that waits its turn, and the COMMIT", () =>
    Effect.gen(function* () {
      const context = yield* shop()
      const { db, order, orders, quantities, recovered, running, take } = context
      const strike = yield* deadlocker(context)
      const work = Effect.gen(function* () {
        yield* take(1)
        const blocked = yield* startUntil(db.write(take(2)), running(1))
        const sibling = yield* startUntil(db.write(order(1)), running(1))
        yield* strike
        expect(yield* Effect.flip(Fiber.join(blocked))).toMatchObject({ reason: "deadlock", errno: 1213 })
        expect(yield* Effect.flip(Fiber.join(sibling))).toMatchObject({ _tag: "Rejected", reason: "closed" })
      })
      const error = yield* Effect.flip(db.transaction(work))
      expect(error).toMatchObject({ _tag: "Rejected", cause: { reason: "deadlock" }, retryable: true })
      yield* recovered
      expect(yield* Effect.all([quantities, orders])).toEqual([[10, 10, 10], []])
    })
  )

  it.scoped("a deadlock in a savepoint aborts the whole, and a retry applies it once", () =>
    Effect.gen(function* () {
      const context = yield* shop()
      const { db, order, orders, quantities, site, take } = context
      const strike = yield* deadlocker(context)
      let attempts = 0
      const inner = db.withTransaction(db`UPDATE stock SET qty = qty - 5 WHERE id = 2`)
      const work = Effect.all([Effect.sync(() => attempts++), take(1), Effect.ignore(inner), order(1)])
      const retrying = Effect.retry(db.transaction(work), { while: Database.isRetryable })
      const fiber = yield* startUntil(retrying, waitsFor(site, "qty - 5"))
      yield* strike
      yield* Fiber.join(fiber)
      expect(attempts).toBe(2)
      expect(yield* Effect.all([quantities, orders])).toEqual([[9, 5, 10], [1]])
    })
  )

  it.scoped("a write abandoned under timeoutOption keeps it from committing", () =>
    Effect.gen(function* () {
      const { db, lock, order, orders, proxy, quantities, recovered, running, take } = yield* shop()
      const held = yield* lock(1)
      const kill = yield* proxy.hold(/^KILL/)
      const work = Effect.gen(function* () {
        yield* order(1)
        const writing = yield* startUntil(Effect.timeoutOption(take(1), "1 second"), running(1))
        yield* TestClock.adjust("1 second")
        expect(yield* Fiber.join(writing)).toEqual(Option.none())
        // The write beats its KILL, so a COMMIT would apply what the caller was told had timed out.
        yield* Effect.all([kill.reached, held.release, running(0), kill.release])
      })
      expect(yield* Effect.flip(db.transaction(work))).toMatchObject({ _tag: "Rejected", reason: "closed" })
      yield* recovered
      expect(yield* Effect.all([quantities, orders])).toEqual([[10, 10, 10], []])
    })
  )

  it.scoped("an abandoned read does not, nor does a write abandoned with its savepoint", () =>
    Effect.gen(function* () {
      const { db, endless, lock, order, orders, site, take } = yield* shop()
      yield* lock(1)
      const read = expire(db.query(endless), waitsFor(site, "SLEEP"))
      const write = expire(db.transaction(Effect.zipRight(order(2), take(1))), waitsFor(site, "UPDATE"))
      yield* db.transaction(Effect.all([order(1), read, write, order(3)]))
      expect(yield* orders).toEqual([1, 3])
    })
  )

  it.scoped("a fiber that outlives it cannot write", () =>
    Effect.gen(function* () {
      const { db, order, orders } = yield* shop()
      const ended = yield* Effect.makeLatch()
      const straggler = yield* db.transaction(Effect.forkDaemon(ended.whenOpen(db.write(order(1)))))
      yield* ended.open
      expect(yield* Effect.flip(Fiber.join(straggler))).toMatchObject({ _tag: "Rejected", reason: "closed" })
      expect(yield* orders).toEqual([])
    })
  )

  it.scoped("a lost link does not move its statements to another connection", () =>
    Effect.gen(function* () {
      const { db, order, orders, proxy, recovered } = yield* shop()
      yield* proxy.dropReply("UPDATE")
      const work = Effect.all([order(1), Effect.ignore(db`UPDATE stock SET qty = 0`), order(2)])
      const error = yield* Effect.flip(db.transaction(work))
      expect(error).toMatchObject({ _tag: "Rejected", cause: { reason: "connectionLost" }, retryable: true })
      yield* recovered
      expect(yield* orders).toEqual([])
    })
  )

  it.scoped("an ordinary error refuses nothing", () =>
    Effect.gen(function* () {
      const { db, order, orders } = yield* shop()
      const [, error] = yield* db.transaction(Effect.all([order(1), Effect.flip(order(1)), order(2)]))
      expect(error).toMatchObject({ reason: "duplicate", errno: 1062 })
      expect(yield* orders).toEqual([1, 2])
    })
  )

  it.scoped("an implicit commit refuses nothing, but rules out NotApplied", () =>
    Effect.gen(function* () {
      const { db, endless, order, orders, site } = yield* shop()
      const work = Effect.all([order(1), db`CREATE TABLE extra (id INT)`, order(2), db.query(endless)])
      const error = yield* expire(db.transaction(work), waitsFor(site, "SLEEP"))
      expect(yield* verdicts(error.finished)).toEqual(["Unknown", "Unknown", "Unknown"])
      expect(yield* orders).toEqual([1, 2])
    })
  )
})

describe("P8: COMMIT and ROLLBACK", () => {
  it.scoped("a lost reply to COMMIT is OutcomeUnknown, and it is applied once", () =>
    Effect.gen(function* () {
      const { db, proxy, quantities, recovered, take } = yield* shop()
      const retried = (effect) => Effect.flip(Effect.retry(effect, { while: Database.isRetryable }))
      yield* proxy.dropReply(/^COMMIT/)
      expect(yield* retried(db.transaction(take(1)))).toMatchObject({ _tag: "OutcomeUnknown" })
      yield* proxy.dropReply(/^COMMIT/)
      const plain = yield* retried(db.withTransaction(take(2)))
      expect(plain).toMatchObject({ _tag: "SqlError", cause: { _tag: "OutcomeUnknown" } })
      yield* recovered
      expect(yield* quantities).toEqual([9, 9, 10])
    })
  )

  it.scoped("a COMMIT that someone kills under a global read lock fails, and applies nothing", () =>
    Effect.gen(function* () {
      const { db, order, orders, recovered, rival, site } = yield* shop({ on: yield* LocalServer.make() })
      const link = yield* rival
      const work = Effect.zipRight(order(1), link.query("FLUSH TABLES WITH READ LOCK"))
      const blocked = eventually(site.running, ([thread]) => /lock/.test(thread?.state) && thread.sql === "COMMIT")
      const committing = yield* startUntil(db.transaction(work), blocked)
      yield* link.query("KILL QUERY ?", [(yield* blocked)[0].id])
      expect(yield* Effect.flip(Fiber.join(committing))).toMatchObject({ _tag: "SqlError", reason: "interrupted" })
      yield* link.query("UNLOCK TABLES")
      yield* recovered
      expect(yield* orders).toEqual([])
    })
  )

  it.scoped("KILLs that rain on COMMIT and ROLLBACK never make a result false, or leave a transaction open", () =>
    Effect.gen(function* () {
      const { db, order, orders, recovered, rival, thread } = yield* shop({ maxConnections: 1 })
      const link = yield* rival
      const kill = Effect.flatMap(thread, (id) => Effect.fork(Effect.ignore(link.query("KILL QUERY ?", [id]))))
      const committed = []
      for (let n = 0; n < 200; n++) {
        let killer
        const last = Effect.map(kill, (fiber) => (killer = fiber))
        const work = Effect.all([order(n), last, n % 2 === 0 ? Effect.void : Effect.fail("no")])
        if (yield* Effect.isSuccess(db.transaction(work))) committed.push(n)
        yield* Fiber.join(killer)
      }
      yield* recovered
      expect(committed).not.toEqual([])
      expect(yield* orders).toEqual(committed)
    })
  )

  it.scoped("a ROLLBACK that fails keeps the caller's error, and closes the connection", () =>
    Effect.gen(function* () {
      const { db, order, orders, proxy, recovered, thread } = yield* shop({ maxConnections: 1 })
      const before = yield* thread
      yield* proxy.dropReply(/^ROLLBACK/)
      expect(yield* Effect.flip(db.withTransaction(Effect.zipRight(order(1), Effect.fail("mine"))))).toBe("mine")
      yield* recovered
      expect(yield* thread).not.toBe(before)
      expect(yield* orders).toEqual([])
    })
  )

  it.scoped("a ROLLBACK that hangs keeps the caller's error, on time, and closes the connection", () =>
    Effect.gen(function* () {
      const { db, order, orders, proxy, stats } = yield* shop({ testClock: true, cleanupBudget: "1 second" })
      const rollback = yield* proxy.hold(/^ROLLBACK/)
      const failing = db.withTransaction(Effect.zipRight(order(1), Effect.fail("mine")))
      const fiber = yield* startUntil(Deadline.within(failing, "300 millis"), rollback.reached)
      yield* TestClock.adjust("299 millis")
      expect(yield* Effect.flip(Fiber.join(fiber))).toBe("mine")
      expect(yield* db.stats).toMatchObject({ inUse: 1 })
      yield* TestClock.adjust("701 millis")
      yield* stats({ open: 0 })
      expect(yield* orders).toEqual([])
    })
  )

  it.scoped("a connection killed before COMMIT is an error that is safe to retry", () =>
    Effect.gen(function* () {
      const { db, order, orders, proxy, thread } = yield* shop()
      const work = Effect.gen(function* () {
        yield* order(1)
        const { open } = yield* proxy.connections
        yield* admin("KILL ?", [yield* thread])
        yield* eventually(proxy.connections, (now) => now.open < open)
      })
      expect(yield* Effect.flip(db.transaction(work))).toMatchObject({ reason: "connectionLost", retryable: true })
      expect(yield* orders).toEqual([])
    })
  )
})

describe("savepoints and options", () => {
  it.scoped.each([0, 1])("of two concurrent nested transactions, one fails (at %i) and the other is kept", (failing) =>
    Effect.gen(function* () {
      const { db, order, orders } = yield* shop()
      const nested = (id) =>
        Effect.either(db.withTransaction(Effect.all([order(id), id === failing ? Effect.fail("no") : order(id + 10)])))
      yield* db.withTransaction(Effect.all([nested(0), nested(1), order(5)], { concurrency: "unbounded" }))
      expect(yield* orders).toEqual([1 - failing, 5, 11 - failing])
    })
  )

  it.scoped("one inside a hand-made transaction cannot set options, and is never called Completed", () =>
    Effect.gen(function* () {
      const { db, endless, order, orders, site } = yield* shop()
      const connection = yield* db.reserve
      const onIt = onConnection(db, connection)
      yield* connection.executeUnprepared("BEGIN", [], undefined)
      const refusal = yield* Effect.flip(onIt(db.transaction(order(1), { readOnly: true })))
      expect(refusal).toMatchObject({ _tag: "Rejected", reason: "invalid" })
      const work = Effect.zipRight(db.transaction(order(2)), db.query(endless))
      const error = yield* expire(onIt(work), waitsFor(site, "SLEEP"))
      expect(yield* verdicts(error.finished)).toEqual(["Unknown"])
      expect(yield* orders).toEqual([])
      yield* connection.executeUnprepared("COMMIT", [], undefined)
      expect(yield* orders).toEqual([2])
    })
  )

  it.scoped("an isolation level holds for its transaction only", () =>
    Effect.gen(function* () {
      const { db, site } = yield* shop({ maxConnections: 1 })
      const read = Effect.map(db`SELECT qty FROM stock WHERE id = 1`, ([{ qty }]) => qty)
      const twice = Effect.zip(read, Effect.zipRight(site.admin("UPDATE stock SET qty = qty + 1"), read))
      expect(yield* db.transaction(twice, { isolation: "read committed" })).toEqual([10, 11])
      expect(yield* db.transaction(twice)).toEqual([11, 11])
    })
  )

  it.scoped("read-only mode holds for its transaction only", () =>
    Effect.gen(function* () {
      const { db, order, orders } = yield* shop({ maxConnections: 1 })
      expect(yield* Effect.flip(db.transaction(order(1), { readOnly: true }))).toMatchObject({ reason: "readOnly" })
      yield* db.transaction(order(2))
      expect(yield* orders).toEqual([2])
    })
  )
})
