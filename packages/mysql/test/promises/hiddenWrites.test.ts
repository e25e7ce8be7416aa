// Writes and rollbacks that a statement's text does not show.
import { Database } from "@effect-fanout/core"
import { describe, expect, it } from "@effect/vitest"
import { Effect, Fiber, TestClock } from "effect"
import { connect as connectTo, type Socket } from "node:net"
import { Duplex } from "node:stream"
import { ledgerShop } from "../ledger/support.js"
import { flavor, type Untyped } from "../support/index.js"
import { expire, shop, startUntil } from "../support/shop.js"

describe("P6: nothing false is said about a transaction", () => {
  it.scopedLive("that writes only through a function or a view, and whose COMMIT never arrives", () =>
    Effect.gen(function* () {
      const { db, orders, proxy, site } = yield* ledgerShop()
      yield* site.admin(
        "CREATE TABLE unrelated (id INT) ENGINE = MyISAM;" +
          "CREATE FUNCTION créé() RETURNS INT DETERMINISTIC BEGIN INSERT INTO orders VALUES (1); RETURN 1; END;" +
          "CREATE VIEW innocent AS SELECT créé() AS n"
      )
      for (const body of [
        db`SELECT créé()`,
        db.query(db`SELECT créé()`),
        db`SELECT * FROM innocent`
      ] as Array<Untyped>) {
        const trap = yield* proxy.hold("COMMIT")
        const work = yield* startUntil(Effect.flip(db.transaction(body)), trap.reached)
        yield* proxy.cut
        expect(yield* Fiber.join(work)).toMatchObject({ _tag: "SqlError", retryable: true })
        expect(yield* orders).toEqual([])
      }

      yield* site.admin(
        "CREATE FUNCTION kept() RETURNS INT DETERMINISTIC BEGIN INSERT INTO unrelated VALUES (1); RETURN 1; END"
      )
      const trap = yield* proxy.hold("COMMIT")
      const work = yield* startUntil(Effect.flip(db.transaction(db`SELECT kept()`)), trap.reached)
      yield* proxy.cut
      expect(Database.isRetryable(yield* Fiber.join(work))).toBe(false)
    })
  )

  it.scopedLive("that writes to MyISAM and loses its link, after the write or during it", () =>
    Effect.gen(function* () {
      const { column, db, order, proxy, site } = yield* ledgerShop()
      yield* site.admin("CREATE TABLE plain (id INT) ENGINE = MyISAM")
      const write = db`INSERT INTO plain VALUES (1)`
      const bodies: Array<Untyped> = [
        Effect.all([write, proxy.cut, order(1)]),
        Effect.all([proxy.dropReply("INTO plain"), write]),
        Effect.all([write, proxy.dropReply("INTO orders"), order(1)])
      ]
      for (const body of bodies) expect(Database.isRetryable(yield* Effect.flip(db.transaction(body)))).toBe(false)
      expect(yield* column("SELECT id FROM plain")).toEqual([1, 1, 1])
      const innodb = Effect.all([proxy.dropReply("INTO orders"), order(1)])
      expect(Database.isRetryable(yield* Effect.flip(db.transaction(innodb)))).toBe(true)
    })
  )

  it.scopedLive("that writes to MyISAM through a function, a view or a trigger, and loses its link", () =>
    Effect.gen(function* () {
      const { column, db, proxy, site } = yield* shop()
      yield* site.admin(
        "CREATE TABLE plain (id INT) ENGINE = MyISAM; CREATE VIEW seen AS SELECT * FROM plain;" +
          "CREATE FUNCTION logged() RETURNS INT DETERMINISTIC BEGIN INSERT INTO plain VALUES (1); RETURN 1; END;" +
          "CREATE TRIGGER audit BEFORE INSERT ON orders FOR EACH ROW INSERT INTO plain VALUES (1)"
      )
      const bodies: Array<Untyped> = [
        Effect.all([db`SELECT logged()`, proxy.cut, db`SELECT 1`]),
        Effect.all([proxy.dropReply("INTO seen"), db`INSERT INTO seen VALUES (1)`]),
        Effect.all([proxy.dropReply("INTO orders"), db`INSERT INTO orders VALUES (1)`])
      ]
      for (const body of bodies) expect(Database.isRetryable(yield* Effect.flip(db.transaction(body)))).toBe(false)
      expect(yield* column("SELECT id FROM plain")).toEqual([1, 1, 1])
    })
  )

  it.scopedLive("whose procedure rolls it back, whatever that does next", () =>
    Effect.gen(function* () {
      const { db, order, orders, site } = yield* shop()
      const handlers = [
        "ROLLBACK",
        "ROLLBACK; START TRANSACTION",
        "ROLLBACK AND CHAIN; UPDATE stock SET qty = 0; SELECT 1",
        "ROLLBACK AND CHAIN; RESIGNAL"
      ]
      for (const [at, handler] of handlers.entries()) {
        const body = `DECLARE EXIT HANDLER FOR SQLEXCEPTION BEGIN ${handler}; END; SIGNAL SQLSTATE '45000'`
        yield* site.admin(`CREATE PROCEDURE p${at}() BEGIN ${body}; END`)
        const call = Effect.ignore(db.unsafe(`CALL p${at}()`))
        for (const steps of [
          [order(1), call, order(2)],
          [order(1), call],
          [Effect.ignore(db.unsafe(`INSERT INTO orders VALUES (1); CALL p${at}()`).unprepared), order(2)]
        ]) {
          const error = yield* Effect.flip(db.transaction(Effect.all(steps)))
          expect([handler, Database.isRetryable(error), yield* orders]).toEqual([handler, false, []])
        }
      }
    })
  )

  it.scopedLive("and a procedure that leaves the transaction alone, or has nothing before it, still runs", () =>
    Effect.gen(function* () {
      const { db, order, orders, site } = yield* shop()
      yield* site.admin(
        "CREATE PROCEDURE calm() BEGIN INSERT INTO orders VALUES (2); SELECT 1; END;" +
          "CREATE PROCEDURE own() BEGIN START TRANSACTION; INSERT INTO orders VALUES (4); COMMIT; END"
      )
      yield* db.transaction(Effect.all([order(1), db`CALL calm()`, order(3)]))
      yield* db.transaction(db`CALL own()`)
      expect(yield* orders).toEqual([1, 2, 3, 4])
    })
  )

  it.scopedLive("and so does one that commits it, as with DDL", () =>
    Effect.gen(function* () {
      const { db, order, orders, site } = yield* shop({ maxConnections: 1 })
      const bodies = ["START TRANSACTION; COMMIT", "CREATE TABLE extra (a INT); SELECT 1", "COMMIT AND CHAIN"]
      for (const [at, body] of bodies.entries()) {
        yield* site.admin(`CREATE PROCEDURE p${at}() BEGIN ${body}; END`)
        yield* Effect.flip(db.transaction(Effect.zipRight(order(99), Effect.fail("no"))))
        yield* db.transaction(Effect.all([order(at + 1), db.unsafe(`CALL p${at}()`), order(at + 11)]))
      }
      expect(yield* orders).toEqual([1, 2, 3, 11, 12, 13])
    })
  )

  it.scoped("of db.once that is refused for its fingerprint, when its deadline passes before it has ended", () =>
    Effect.gen(function* () {
      const { db, proxy, take } = yield* ledgerShop()
      yield* db.once("pay", take(1), { fingerprint: "100" })
      const trap = yield* proxy.hold(/COMMIT|ROLLBACK/)
      const work = Effect.flatMap(Effect.flip(db.once("pay", take(1), { fingerprint: "999" })), () => Effect.never)
      const error = yield* expire(work, trap.reached)
      yield* trap.release
      expect((yield* error.verdict)._tag).toBe("NotSent")
    })
  )
})

it.scopedLive("P6: a write that is sent with db.query, and loses its reply, is not retryable", () =>
  Effect.gen(function* () {
    const { db, orders, proxy } = yield* shop()
    yield* proxy.dropReply("INTO orders")
    const error = yield* Effect.flip(db.query(db`INSERT INTO orders VALUES (1)`))
    expect([error._tag, Database.isRetryable(error), yield* orders]).toEqual(["OutcomeUnknown", false, [1]])
  })
)

describe("a transaction", () => {
  it.scoped("goes on after a plain SELECT that is given up", () =>
    Effect.gen(function* () {
      const { db, order, orders, running } = yield* shop()
      const slow = Effect.timeoutOption(db`SELECT DATE_FORMAT(NOW(), '%Y'), SLEEP(600)`, "1 second")
      const work = yield* startUntil(db.transaction(Effect.all([order(1), slow, order(2)])), running(1))
      yield* Effect.zipRight(TestClock.adjust("1 second"), Fiber.join(work))
      expect(yield* orders).toEqual([1, 2])
    })
  )

  it.scopedLive("whose link is reset on the client's side only does not hold up its retry", () =>
    Effect.gen(function* () {
      const pairs: Array<readonly [Duplex, Socket]> = []
      // Destroying this stream leaves the socket behind it open, so the server notices nothing.
      const stream = ({ config }) => {
        const socket = connectTo(config.port, config.host).on("error", () => {})
        const near = new Duplex({ read: () => {}, write: (chunk, _, done) => void socket.write(chunk, () => done()) })
        pairs.push([near, socket.on("data", (chunk) => near.push(chunk))])
        return near
      }
      yield* Effect.addFinalizer(() => Effect.sync(() => pairs.forEach(([, socket]) => socket.destroy())))
      const { db, quantities, stats, take } = yield* shop({ maxConnections: 1, poolConfig: { stream } })
      const reset = yield* Effect.once(Effect.sync(() => pairs.at(-1)[0].destroy(new Error("ECONNRESET"))))
      const work = db.transaction(Effect.all([take(1), reset, Effect.sleep(1), take(2)]))
      yield* Effect.retry(work, { while: Database.isRetryable, times: 1 })
      expect(yield* quantities).toEqual([9, 9, 10])
      yield* stats({ inUse: 0 })
    })
  )

  it.scopedLive.each([
    { completion_type: "RELEASE" },
    { completion_type: "CHAIN" },
    { sql_mode: flavor === "mariadb" ? "ORACLE" : "ANSI" }
  ])("commits and rolls back with %j, and keeps its connection", (sessionVariables) =>
    Effect.gen(function* () {
      const { db, order, orders, thread } = yield* shop({ maxConnections: 1, sessionVariables })
      const before = yield* thread
      yield* db.transaction(order(1))
      yield* Effect.flip(db.transaction(Effect.zipRight(order(2), Effect.fail("no"))))
      yield* order(3)
      expect([yield* orders, yield* thread]).toEqual([[1, 3], before])
    })
  )
})
