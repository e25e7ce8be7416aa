import { Database } from "@effect-fanout/core"
import { describe, expect, it } from "@effect/vitest"
import { Effect } from "effect"
import type { Untyped } from "../support/index.js"
import { shop } from "../support/shop.js"

const routines = `
  CREATE TABLE counted (id INT AUTO_INCREMENT PRIMARY KEY);
  CREATE TABLE watched (id INT);
  CREATE TRIGGER note BEFORE INSERT ON watched FOR EACH ROW SET @tenant = 7;
  CREATE TABLE audited (id INT PRIMARY KEY);
  CREATE TRIGGER audit BEFORE INSERT ON audited FOR EACH ROW SELECT 7 INTO @tenant;
  CREATE PROCEDURE careless() BEGIN SELECT 7 INTO @tenant; DO GET_LOCK(DATABASE(), 0); END;
  CREATE FUNCTION sly() RETURNS INT DETERMINISTIC BEGIN SET @tenant = 7; RETURN 1; END;
  CREATE VIEW innocent AS SELECT sly() AS n`

// With one connection, the next borrower gets the very one that the test has used.
const single = Effect.tap(shop({ maxConnections: 1 }), ({ site }) => site.admin(routines))

const state = (db) => db`
  SELECT DATABASE() AS db, @tenant AS tenant, @@foreign_key_checks AS checks, IS_USED_LOCK(DATABASE()) AS holder,
    (SELECT COUNT(*) FROM stock) AS items, CONNECTION_ID() AS thread`

const inserts = (db) =>
  Effect.map(db`SHOW SESSION STATUS LIKE 'Com_insert'`.unprepared, ([{ Value }]: Untyped) => Number(Value))

describe("P7: no state crosses borrowers", () => {
  it.scopedLive("however a transaction or a pooled statement has set it", () =>
    Effect.gen(function* () {
      const { db } = yield* single
      const before = yield* state(db)
      const hidden = ["INSERT INTO watched VALUES (1)", "CALL careless()", "SELECT sly()", "SELECT @tenant := 7"]
      const plain = [
        ...["USE information_schema", "SET foreign_key_checks = 0, @tenant = 7", "SELECT 7 INTO @tenant"],
        ...["CREATE TEMPORARY TABLE stock (id INT)", "DO GET_LOCK(DATABASE(), 0)", "LOCK TABLES orders READ"]
      ]
      for (const text of [...hidden, ...plain]) {
        yield* db.transaction(db.unsafe(text).unprepared)
        expect([text, yield* state(db)]).toEqual([text, before])
      }
      for (const text of [
        ...hidden,
        "SET @tenant = 7; SELECT 1",
        "SET foreign_key_checks = 0; DO 1; SET foreign_key_checks = 1"
      ]) {
        yield* db.unsafe(text).unprepared
        expect([text, yield* state(db)]).toEqual([text, before])
      }
    })
  )

  it.scopedLive("also where a trigger or a view has set it, and the statement or its transaction has failed", () =>
    Effect.gen(function* () {
      const { db } = yield* single
      const before = yield* state(db)
      const texts = ["INSERT INTO audited VALUES (1)", "INSERT INTO audited VALUES (1)", "SELECT * FROM innocent"]
      for (const text of [...texts, "GET DIAGNOSTICS @tenant = NUMBER"]) {
        const statement = db.unsafe(text).unprepared
        const rolledBack = db.transaction(Effect.zipRight(statement, Effect.fail("no")))
        for (const way of [statement, rolledBack] as Array<Untyped>) {
          yield* Effect.ignore(way)
          expect([text, yield* state(db)]).toEqual([text, before])
        }
      }
      const own = Effect.zipRight(db`INSERT INTO audited VALUES (2)`, db`SELECT @tenant AS tenant`)
      expect(yield* db.transaction(own)).toEqual([{ tenant: 7 }])

      // The variable is not named before the second statement, so only the reset has cleared it.
      yield* Effect.flip(db.transaction(Effect.zipRight(db`SELECT * FROM innocent`, Effect.fail("no"))))
      expect(yield* db.transaction(Effect.flatMap(db`SELECT 1`, () => state(db)))).toEqual(before)
    })
  )

  it.scopedLive("and a statement keeps its turn while that is cleared for it", () =>
    Effect.gen(function* () {
      const { db } = yield* single
      const count = db`INSERT INTO counted VALUES ()`
      const ended: Array<string> = []
      const note = (name: string, work: Effect.Effect<unknown, unknown>) =>
        Effect.tap(work, () => Effect.sync(() => ended.push(name)))
      yield* count
      yield* Effect.all([note("call", db`CALL careless()`), note("insert", count)], { concurrency: "unbounded" })
      expect(ended).toEqual(["call", "insert"])
    })
  )

  it.scopedLive("and ordinary work causes no reset", () =>
    Effect.gen(function* () {
      const { db, order, take } = yield* single
      yield* db.transaction(Effect.all([state(db), order(1), take(1)]), { isolation: "read committed" })
      yield* Effect.all([order(2), Effect.flip(order(2)), db.schema("information_schema")`SELECT 1`, state(db)])
      yield* Effect.flip(db.transaction(Effect.zipRight(db`INSERT INTO counted VALUES ()`, Effect.fail("no"))))
      yield* db.transaction(db`SELECT * FROM stock`, { readOnly: true })
      // A reset sets the session's counters to zero.
      expect(yield* inserts(db)).toBe(4)
    })
  )

  it.scopedLive("nor does LAST_INSERT_ID()", () =>
    Effect.gen(function* () {
      const { db, order } = yield* single
      const count = db`INSERT INTO counted VALUES ()`
      const last = db`SELECT LAST_INSERT_ID() AS id`
      const ways: Array<Effect.Effect<unknown, unknown>> = [
        db.transaction(Effect.zipRight(order(1), last)),
        Effect.map(
          db`INSERT INTO orders VALUES (2); SELECT LAST_INSERT_ID() AS id`.unprepared,
          (results) => results[1]
        ),
        Effect.map(db.batch([order(3), last]), (results) => results[1]),
        Effect.scoped(Effect.flatMap(db.session, ({ run }) => Effect.map(run(last), ({ rows }) => rows)))
      ]
      for (const way of ways) expect(yield* Effect.zipRight(count, way)).toEqual([{ id: 0 }])
      expect(yield* db.transaction(Effect.zipRight(count, last))).toEqual([{ id: 5 }])
    })
  )

  it.scopedLive("so a pooled statement that only sets or reads such state is refused", () =>
    Effect.gen(function* () {
      const { db } = yield* single
      const refusal = (text) => Effect.flip(Database.refine(db.unsafe(text)))
      for (const text of [
        "USE mysql",
        "SET @a = 1",
        "CREATE TEMPORARY TABLE t (a INT)",
        "BEGIN",
        "SELECT GET_LOCK('a', 0)",
        "SELECT IF(GET_LOCK('a', 0), 'mine', 'taken')",
        "SELECT id FROM stock WHERE GET_LOCK(id, 0) LIMIT 1",
        "HANDLER stock OPEN",
        "DELETE FROM orders; USE information_schema",
        "FLUSH TABLES stock, orders, counted WITH READ LOCK"
      ]) {
        expect(yield* refusal(text)).toMatchObject({
          _tag: "Rejected",
          message: expect.stringMatching(/db.session.*db.schema.*sessionVariables/)
        })
      }
      for (const text of [
        "SELECT LAST_INSERT_ID()",
        "INSERT INTO orders VALUES (LAST_INSERT_ID())",
        "SHOW WARNINGS",
        "SELECT LASTVAL(s)",
        "SELECT PREVIOUS VALUE FOR s"
      ]) {
        expect(yield* refusal(text)).toMatchObject({ _tag: "Rejected", message: expect.stringContaining("db.write") })
      }
    })
  )
})
