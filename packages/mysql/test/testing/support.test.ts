import { expect, it } from "@effect/vitest"
import { Effect, Fiber } from "effect"
import { admin, connect, eventually, flavor, freshDatabase, queryAt } from "../support/index.js"

it.scoped("runs on the project's flavour, in utf8mb4", () =>
  Effect.gen(function* () {
    const [{ version }] = yield* admin("SELECT VERSION() AS version")
    expect(yield* (yield* freshDatabase).admin("SELECT @@character_set_database AS charset")).toEqual([
      { charset: "utf8mb4" }
    ])
    expect(version.includes("MariaDB") ? "mariadb" : "mysql").toBe(flavor)
  })
)

it.scoped("gives each test a database that others cannot reach, and drops it", () =>
  Effect.gen(function* () {
    const mine = yield* freshDatabase
    const name = yield* Effect.gen(function* () {
      const other = yield* freshDatabase
      const link = yield* connect(other.url)
      expect((yield* Effect.flip(link.query(`USE ${mine.name}`))).errno).toBe(1044)
      expect(yield* other.connections).toMatchObject([{ id: link.id }])
      expect(yield* mine.connections).toEqual([])
      return other.name
    }).pipe(Effect.scoped)
    expect(yield* admin("SHOW DATABASES LIKE ?", [name])).toEqual([])
  })
)

it.scoped.each([
  ["row", (db) => db.lockRows("SELECT * FROM t FOR UPDATE")],
  ["table", (db) => db.lockTable("t")]
])("shows a statement as running until a %s lock is released", ([, take]) =>
  Effect.gen(function* () {
    const db = yield* freshDatabase
    yield* db.admin("CREATE TABLE t (n INT); INSERT INTO t VALUES (1)")
    const lock = yield* take(db)
    const update = yield* Effect.fork(queryAt(db.url, "UPDATE t SET n = 2"))
    expect(yield* eventually(db.running, (all) => all.length > 0)).toMatchObject([{ sql: "UPDATE t SET n = 2" }])
    yield* lock.release
    expect((yield* Fiber.join(update)).affectedRows).toBe(1)
    yield* eventually(db.running, (all) => all.length === 0)
  })
)
