// Statements beside DDL, and DDL under a deadline.
import { Migrator, SqlClient } from "@effect/sql"
import { expect, it } from "@effect/vitest"
import { Effect, Fiber } from "effect"
import { eventually } from "../support/index.js"
import { expire, shop, startUntil } from "../support/shop.js"

const waiting = (site, start: string) =>
  eventually(
    site.admin(
      "SELECT id FROM information_schema.processlist WHERE db = DATABASE() AND info LIKE ? AND state LIKE '%lock'",
      [`${start}%`]
    ),
    (found) => found.length === 1
  )

it.scopedLive("the server starts an autocommit write over after a metadata-lock deadlock", () =>
  Effect.gen(function* () {
    const { db, orders, site } = yield* shop()
    yield* site.admin("CREATE TABLE a AS SELECT 7 AS n; CREATE TABLE gate AS SELECT 1 AS open")
    const { release } = yield* site.lockTable("gate")
    // The INSERT holds `orders` and will want `a`. The RENAME holds `a` and wants `orders`.
    const insert = yield* startUntil(db`INSERT INTO orders SELECT n FROM gate, a`.unprepared, waiting(site, "INSERT"))
    const swap = site.admin("RENAME TABLE a TO x, x TO a, orders TO y, y TO orders")
    const rename = yield* startUntil(swap, waiting(site, "RENAME"))
    yield* Effect.all([release, Fiber.join(rename), Fiber.join(insert)])
    expect(yield* orders).toEqual([7])
  })
)

it.scoped("the ALTER of a migration that times out goes on to its end, since its row has been committed", () =>
  Effect.gen(function* () {
    const { column, db, lock, site, stats } = yield* shop({ cleanupBudget: "200 millis" })
    const loader = Migrator.fromRecord({ "1_note": db`ALTER TABLE stock ADD COLUMN note TEXT`.unprepared })
    const migrate = Effect.provideService(Migrator.make({})({ loader }), SqlClient.SqlClient, db)
    const { release } = yield* lock(1)
    yield* expire(migrate, waiting(site, "ALTER"))
    // Well past the budget of a clean-up.
    yield* site.admin("DO SLEEP(1)")
    yield* waiting(site, "ALTER")
    yield* release
    yield* stats({ inUse: 0 })
    expect(yield* column("SELECT note FROM stock")).toEqual([null, null, null])
    expect(yield* column("SELECT name FROM effect_sql_migrations")).toEqual(["note"])
    expect(yield* migrate).toEqual([])
  })
)
