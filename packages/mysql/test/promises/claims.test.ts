// P6: counts, errors and `atomic` claim no more than is true.
import { describe, expect, it } from "@effect/vitest"
import { Effect } from "effect"
import { eventually, flavor } from "../support/index.js"
import { expire, shop, verdicts } from "../support/shop.js"

const atomic = { atomic: true, prepared: false }

describe("an error", () => {
  it.scoped.each([1030, 1105, 1598, 3100, 9999])("that proves nothing (%i) leaves a write in doubt", (errno) =>
    Effect.gen(function* () {
      const { db, order, site } = yield* shop()
      yield* site.admin(`CREATE TRIGGER refuse BEFORE INSERT ON orders FOR EACH ROW
        SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO = ${errno}`)
      const error = yield* Effect.flip(db.write(order(1), atomic))
      expect(error).toMatchObject({ _tag: "OutcomeUnknown", cause: { errno, retryable: false } })
    })
  )

  it.scoped("4031 ends the link only on MySQL, where it means that it was idle too long", () =>
    Effect.gen(function* () {
      const { db } = yield* shop()
      const error = yield* Effect.flip(
        db.query(db`SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO = 4031`, { prepared: false })
      )
      expect(error).toMatchObject(
        flavor === "mysql" ? { reason: "connectionLost", retryable: true } : { reason: "other", retryable: false }
      )
    })
  )

  it.scoped("leaves its warnings to be read", () =>
    Effect.gen(function* () {
      const { db, order } = yield* shop({ maxConnections: 1 })
      yield* order(1)
      const warnings = Effect.zipRight(Effect.flip(order(1)), db`SHOW WARNINGS`.unprepared)
      expect(yield* db.transaction(warnings)).toMatchObject([{ Code: 1062 }])
    })
  )

  it.scoped("of a row that changed after the snapshot is retryable where the server gives one", () =>
    Effect.gen(function* () {
      const sessionVariables = flavor === "mariadb" ? { innodb_snapshot_isolation: true } : {}
      const { db, site, take } = yield* shop({ sessionVariables })
      const work = Effect.all([db`SELECT * FROM stock`, site.admin("UPDATE stock SET qty = 5"), take(1)])
      const outcome = yield* Effect.catchAll(Effect.as(db.transaction(work), { committed: true }), Effect.succeed)
      expect(outcome).toMatchObject(flavor === "mariadb" ? { errno: 1020, retryable: true } : { committed: true })
    })
  )
})

describe("atomic is not believed", () => {
  it.scoped("of a killed CALL", () =>
    Effect.gen(function* () {
      const { db, lock, orders, running, site } = yield* shop()
      yield* db`CREATE PROCEDURE p() BEGIN INSERT INTO orders VALUES (1); UPDATE stock SET qty = 0; END`.unprepared
      yield* lock(1)
      const error = yield* expire(db.write(db`CALL p()`, atomic), running(1))
      expect([yield* verdicts(error.unfinished), yield* orders]).toEqual([["Unknown"], [1]])
      yield* eventually(site.running, (found) => found.length === 0)
    })
  )

  it.scoped("of a DELETE IGNORE that answers OK after a KILL", () =>
    Effect.gen(function* () {
      const { db, lock, proxy, site } = yield* shop()
      const held = yield* lock(2)
      const kill = yield* proxy.hold(/^KILL/)
      const deleting = (count) =>
        eventually(site.running, (found) => found.filter(({ sql }) => /^DELETE/.test(sql)).length === count)
      const error = yield* expire(db.write(db`DELETE IGNORE FROM stock`, atomic), deleting(1))
      yield* Effect.all([kill.reached, held.release, deleting(0), kill.release])
      expect(yield* verdicts(error.unfinished)).toEqual(["Unknown"])
    })
  )

  it.scoped.each(["DROP TABLE orders, missing", "DELETE FROM stock; DELETE FROM missing"])("of a failed %s", (sql) =>
    Effect.gen(function* () {
      const { db, endless, running } = yield* shop()
      const work = Effect.zipRight(Effect.flip(db.write(db.unsafe(sql), atomic)), db.query(endless))
      const error = yield* expire(work, running(1))
      expect(yield* verdicts(error.finished)).toEqual(["Unknown"])
      expect(error.retryable).toBe(false)
    })
  )
})

describe("a count", () => {
  it.scoped.each(["BEGIN", "SET autocommit = 0"])(
    "is not given for a pooled write after %s, which is undone",
    (start) =>
      Effect.gen(function* () {
        const { db, orders, recovered } = yield* shop()
        const statement = db.unsafe(`${start}; INSERT INTO orders VALUES (1)`)
        const attempts: Array<Effect.Effect<unknown, Error>> = [
          db.write(statement, { prepared: false }),
          statement.unprepared
        ]
        for (const attempt of attempts) {
          expect((yield* Effect.flip(attempt)).message).toContain("left a transaction open")
        }
        yield* recovered
        expect(yield* orders).toEqual([])
      })
  )

  it.scoped.each([true, false])("includes the rows of RETURNING, which only MariaDB has (prepared: %s)", (prepared) =>
    Effect.gen(function* () {
      const { db } = yield* shop()
      const count = (sql, options = { prepared }) =>
        Effect.match(db.write(db.unsafe(sql), options), {
          onSuccess: ({ affectedRows }) => affectedRows,
          onFailure: (error) => error._tag === "SqlError" && error.reason
        })
      const counts = yield* Effect.all([
        count("DELETE FROM stock WHERE id < 3 RETURNING id"),
        count("/* ; */ INSERT INTO orders VALUES (1), (2), (3) RETURNING id, ';'"),
        count("DELETE FROM orders WHERE id = 9 RETURNING id"),
        count("DELETE FROM stock RETURNING id; SELECT 1; DELETE FROM orders", { prepared: false })
      ])
      expect(counts).toEqual(flavor === "mariadb" ? [2, 3, 0, 4] : Array(4).fill("syntax"))
      expect(yield* count("SELECT 'DELETE FROM stock RETURNING id'")).toBe(0)
    })
  )

  it.scoped("comes with an insert id that keeps its value above 2^63", () =>
    Effect.gen(function* () {
      const { db, site } = yield* shop()
      yield* site.admin(
        "CREATE TABLE t (id BIGINT UNSIGNED PRIMARY KEY AUTO_INCREMENT) AUTO_INCREMENT = 18446744073709551610"
      )
      expect(yield* db.write(db`INSERT INTO t VALUES ()`)).toMatchObject({ insertId: "18446744073709551610" })
    })
  )
})
