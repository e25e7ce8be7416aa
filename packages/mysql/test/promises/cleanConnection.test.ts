import { LocalServer } from "@effect-fanout/mysql/testing"
import { describe, expect, it } from "@effect/vitest"
import { Effect } from "effect"
import { eventually, flavor, type Untyped } from "../support/index.js"
import { expire, shop } from "../support/shop.js"

// With one connection, the next borrower gets the very one that the test has dirtied.
const single = (config = {}) => shop({ maxConnections: 1, ...config })

const inSession = (db, ...statements) =>
  Effect.scoped(
    Effect.flatMap(db.session, (session: Untyped) => Effect.forEach(statements, (sql) => session.run(db.unsafe(sql))))
  )

describe("P7: the next borrower gets a clean connection", () => {
  it.scoped("with no unread answer", () =>
    Effect.gen(function* () {
      const { db } = yield* single()
      const unread = Effect.flatMap(db.session, (session) =>
        Effect.zipRight(
          session.send(db`SELECT 'theirs' AS answer`),
          eventually(session.state, (state) => state === "Ready")
        )
      )
      yield* Effect.scoped(unread)
      expect(yield* db`SELECT 'mine' AS answer`).toEqual([{ answer: "mine" }])
    })
  )

  it.scoped.each([
    "BEGIN; INSERT INTO orders VALUES (1)",
    "BEGIN; INSERT INTO orders VALUES (1); SELECT * FROM orders",
    "BEGIN; INSERT INTO orders VALUES (1); SELECT nope",
    "SET autocommit = 0",
    "SET autocommit = 0; SELECT nope",
    "XA START 'left'; INSERT INTO orders VALUES (1)"
  ])("after the pooled text %s", (text) =>
    Effect.gen(function* () {
      const { db, order, orders, recovered, site } = yield* single()
      yield* Effect.ignore(db.unsafe(text.replace("left", site.name)).unprepared)
      yield* order(2)
      expect(yield* orders).toEqual([2])
      yield* recovered
    })
  )

  it.scoped.each([
    ["returns", "DO 0"],
    ["fails", "SIGNAL SQLSTATE '45000'"]
  ])("after a procedure that begins a transaction and %s", ([, ending]) =>
    Effect.gen(function* () {
      const { db, order, orders } = yield* single()
      const body = `BEGIN START TRANSACTION; INSERT INTO orders VALUES (1); ${ending}; END`
      yield* db.unsafe(`CREATE PROCEDURE careless() ${body}`).unprepared
      yield* Effect.ignore(db`CALL careless()`)
      yield* order(2)
      expect(yield* orders).toEqual([2])
    })
  )

  it.scoped("after a procedure that begins a transaction and is killed", () =>
    Effect.gen(function* () {
      const { db, lock, order, orders, site, thread } = yield* single()
      const body = "BEGIN START TRANSACTION; INSERT INTO orders VALUES (1); UPDATE stock SET qty = 0; END"
      yield* db.unsafe(`CREATE PROCEDURE careless() ${body}`).unprepared
      const [before] = yield* Effect.all([thread, lock(1)])
      const blocked = eventually(site.running, ([thread]) => thread?.sql.startsWith("UPDATE"))
      yield* expire(db`CALL careless()`, blocked)
      yield* order(2)
      expect(yield* orders).toEqual([2])
      expect(yield* thread).toBe(before)
    })
  )

  it.scoped("without a session's transaction, variables, temporary tables and locks", () =>
    Effect.gen(function* () {
      const { db, orders, thread } = yield* single()
      const before = yield* thread
      yield* inSession(
        db,
        "SET @secret = 1",
        "CREATE TEMPORARY TABLE stock (id INT)",
        "DO GET_LOCK(DATABASE(), 0)",
        "SET autocommit = 0",
        "INSERT INTO orders VALUES (1)"
      )
      expect(
        yield* db`SELECT @secret AS secret, IS_USED_LOCK(DATABASE()) AS holder, COUNT(*) AS items FROM stock`
      ).toEqual([{ secret: null, holder: null, items: 3 }])
      expect(yield* orders).toEqual([])
      expect(yield* thread).toBe(before)
    })
  )

  it.scoped("without a role that a session took, which outlasts a reset", () =>
    Effect.gen(function* () {
      const { db, site } = yield* single({ poolConfig: { allowPublicKeyRetrieval: true } })
      const role = `${site.name}_admin`
      yield* site.admin(`CREATE ROLE ${role}; GRANT ${role} TO ${site.name}`)
      const current = db`SELECT CURRENT_ROLE() AS role`
      const before = yield* current
      const take = (session) => session.run(db`SET ROLE ${db(role)}`, { prepared: false })
      yield* Effect.scoped(Effect.flatMap(db.session, take))
      expect(yield* current).toEqual(before)
    })
  )

  it.scoped("without what a reserved connection left", () =>
    Effect.gen(function* () {
      const { db, order, orders } = yield* single()
      const dirty = (connection) => connection.executeUnprepared("SET @secret = 1; LOCK TABLES stock READ", [])
      yield* Effect.scoped(Effect.flatMap(db.reserve, dirty))
      yield* order(1)
      expect(yield* db`SELECT @secret AS secret`).toEqual([{ secret: null }])
      expect(yield* orders).toEqual([1])
    })
  )

  it.scoped("with its database, character set and configured settings restored", () =>
    Effect.gen(function* () {
      const { db } = yield* single({ sessionVariables: { time_zone: "+02:00" } })
      const settings = db`
        SELECT DATABASE() AS db, @@time_zone AS zone, @@sql_mode AS mode, @@collation_connection AS collation,
          @@character_set_results AS results, ${"🛒"} AS emoji, CONNECTION_ID() AS thread`
      const before = yield* settings
      expect(before).toMatchObject([{ zone: "+02:00", results: "utf8mb4", emoji: "🛒" }])
      yield* Effect.scoped(
        Effect.flatMap(db.reserve, (connection: Untyped) =>
          connection.executeUnprepared(
            "USE information_schema; SET time_zone = '-05:00', sql_mode = 'ANSI'; SET NAMES latin1",
            []
          )
        )
      )
      expect(yield* settings).toEqual(before)
    })
  )

  it.scoped("with what the server's init_connect sets", () =>
    Effect.gen(function* () {
      const on = yield* LocalServer.make({ flavor, args: ["--init-connect=SET time_zone = '+05:00'"] })
      const { db } = yield* single({ on })
      yield* inSession(db, "DO 0")
      expect(yield* db`SELECT @@time_zone AS zone`).toEqual([{ zone: "+05:00" }])
    })
  )

  it.scoped("that can still be cancelled after a reset", () =>
    Effect.gen(function* () {
      const { db, endless, site, thread } = yield* single()
      const before = yield* thread
      yield* inSession(db, "DO RELEASE_ALL_LOCKS()")
      const asleep = eventually(site.running, ([thread]) => thread?.state === "User sleep")
      yield* expire(endless, asleep)
      expect(yield* thread).toBe(before)
    })
  )

  it.scoped("without the isolation level of a transaction that never began", () =>
    Effect.gen(function* () {
      const { db, proxy, rival } = yield* single()
      const level = yield* proxy.holdReply(/^SET TRANSACTION/)
      yield* expire(db.transaction(Effect.void, { isolation: "read uncommitted" }), level.reached)
      yield* level.release
      const link = yield* rival
      yield* Effect.all([link.query("BEGIN"), link.query("INSERT INTO orders VALUES (1)")])
      expect(yield* db`SELECT * FROM orders`).toEqual([])
    })
  )

  it.scoped("in its own schema, after a view of another has used it", () =>
    Effect.gen(function* () {
      const { db, site } = yield* single()
      const current = (view) => Effect.map(view`SELECT DATABASE() AS name`, ([{ name }]: Untyped) => name)
      const views = [db, db.schema("information_schema"), db]
      expect(yield* Effect.forEach(views, current)).toEqual([site.name, "information_schema", site.name])
    })
  )
})
