import { Cleanup, Database, Deadline, Fanout } from "@effect-fanout/core"
import { describe, expect } from "@effect/vitest"
import { Effect } from "effect"
import { cleanedUp, exceeded, failure, now, setUp, story, verdicts } from "./support/story.js"
import { logging } from "./support/witness.js"

const minutes = (count: number) => count * 60_000

describe("P8: a statement that commits implicitly", () => {
  for (const sql of [
    "ALTER TABLE t ADD COLUMN c INT",
    "/* 0002_index */ create index i on t (c)",
    "-- a note\nTRUNCATE t",
    "--\n-- A note\n-- on two lines\n--\nALTER TABLE t\nADD COLUMN c INT",
    "-- first; second\nALTER TABLE t COMMENT 'it\\'s new'",
    "/*!40000 ALTER TABLE t ENABLE KEYS */",
    "SET @s = 'ALTER TABLE t ADD c INT'; PREPARE s FROM @s; EXECUTE s",
    "EXECUTE IMMEDIATE 'ALTER TABLE t ADD c INT'",
    "IF @missing THEN ALTER TABLE t ADD c INT; END IF",
    "RENAME TABLE a TO b",
    "OPTIMIZE TABLE t",
    "SET STATEMENT lock_wait_timeout = 5 FOR DROP TABLE t",
    "UPDATE t SET c = 1; ALTER TABLE t DROP COLUMN d"
  ]) {
    story(`runs to its end while the caller returns on time: ${JSON.stringify(sql)}`, function* () {
      const { db, server } = yield* setUp()
      yield* server.on(sql, { delay: minutes(10) })
      const error = yield* exceeded(100, db.withTransaction(Effect.all([db`INSERT migration`, db.unsafe(sql)])))
      expect([yield* now, error.retryable]).toEqual([100, false])
      yield* Effect.sleep(minutes(10))
      expect((yield* server.statements)[2]).toMatchObject({ sql, status: "completed" })
      expect([yield* server.kills, (yield* db.stats).inUse]).toEqual([[], 0])
    })
  }

  story("runs to its end after a comment of any length", function* () {
    const { db, server } = yield* setUp()
    yield* server.on("ALTER", { delay: minutes(1) })
    yield* exceeded(100, db.transaction(db.unsafe(`/* ${"a note ".repeat(100_000)}*/ ALTER TABLE t ADD c INT`)))
    yield* Effect.sleep(minutes(2))
    expect(yield* server.kills).toEqual([])
  })

  story("runs to its end as the EXECUTE of an earlier string, while other EXECUTEs are killed", function* () {
    const { db, killed, server } = yield* setUp()
    yield* Effect.all([server.on(/^(SET @|PREPARE)/, {}), server.on("EXECUTE", { delay: minutes(1) })])
    for (const [name, text] of Object.entries({ ddl: "ALTER TABLE t ADD c INT", report: "SELECT created FROM t" })) {
      const steps = [`SET @s = '${text}'`, `PREPARE ${name} FROM @s`, `EXECUTE ${name}`]
      yield* exceeded(100, db.transaction(Effect.forEach(steps, (sql) => db.unsafe(sql))))
    }
    yield* Effect.sleep(minutes(2))
    expect(yield* killed).toEqual(["EXECUTE report"])
  })

  story("runs to its end when a sibling fails, or a plain timeout passes", function* () {
    const { applied, db, server } = yield* setUp()
    const migrate = (name: string) => db.transaction(db.unsafe(`CREATE TABLE ${name} AFTER 60000`))
    yield* Effect.flip(Fanout.all([migrate("a"), Effect.delay(Effect.fail("no"), 10)]))
    yield* Effect.timeoutOption(migrate("b"), 10)
    expect(yield* now).toBe(20)
    yield* Effect.sleep(minutes(2))
    expect([(yield* applied).length, yield* server.kills]).toEqual([2, []])
  })

  story("outlasts the closing of its database with shutdownGrace, and without is cut with a warning", function* () {
    const { applied, server } = yield* setUp()
    const migrate = (shutdownGrace: number) =>
      Effect.flatMap(server.database({ shutdownGrace }), (db) =>
        Effect.as(exceeded(100, db.transaction(db`CREATE TABLE t AFTER 60000`)), {})
      ).pipe(Effect.scoped, logging)
    expect([(yield* migrate(minutes(5))).messages, yield* applied]).toEqual([[], ["CREATE TABLE t AFTER 60000"]])
    expect((yield* migrate(0)).messages).toEqual([expect.stringContaining("A migration may be recorded as done")])
  })

  story("spares the write that follows it too, since no ROLLBACK could undo the rest", function* () {
    const { applied, db } = yield* setUp()
    yield* exceeded(100, db.transaction(Effect.all([db`CREATE TABLE t`, db`UPDATE backfill AFTER 60000`])))
    yield* Effect.sleep(minutes(1))
    expect(yield* applied).toEqual(["CREATE TABLE t", "UPDATE backfill AFTER 60000"])
  })

  story("is killed outside a transaction, on a temporary table, or if the caller asks", function* () {
    const { db, killed, write } = yield* setUp()
    yield* exceeded(10, write("CREATE TABLE a HANG"))
    yield* exceeded(10, db.transaction(write("CREATE TEMPORARY TABLE b HANG")))
    yield* exceeded(10, db.transaction(db.write(db`CREATE TABLE c HANG`, { cleanup: Cleanup.cancel() })))
    yield* cleanedUp
    expect(yield* killed).toHaveLength(3)
  })
})

describe("P6: an implicit commit that fails", () => {
  for (const error of [1205, 1213, 1290, 1317, 1180]) {
    story(`with ${error} fails the transaction, though the body ignores it`, function* () {
      const { applied, db, server } = yield* setUp()
      yield* server.on("TRUNCATE", { error, outcome: "rolledBack" })
      const body = Effect.all([db`INSERT a`, Effect.ignore(db`TRUNCATE t`), db`INSERT b`])
      const refusal = yield* failure("Rejected", db.transaction(body))
      expect([refusal.message, refusal.retryable]).toEqual([expect.stringContaining("may be lost"), false])
      expect(yield* applied).toEqual([])
    })
  }

  story("fails it when nothing follows, and no earlier write is called Completed", function* () {
    const { db, server } = yield* setUp()
    yield* server.on("TRUNCATE", { error: 1205, outcome: "rolledBack" })
    const work = failure("Rejected", db.transaction(Effect.all([db`INSERT a`, Effect.ignore(db`TRUNCATE t`)])))
    const { finished } = yield* exceeded(100, Effect.zipRight(work, Effect.never))
    expect(yield* verdicts(finished)).toEqual(["Unknown", "Unknown"])
  })

  story("is told from DDL that fails after its commit, which a migration may ignore", function* () {
    const { applied, db } = yield* setUp()
    yield* db.transaction(Effect.all([db`INSERT a`, Effect.ignore(db`CREATE TABLE t FAIL 1050`), db`INSERT b`]))
    expect(yield* applied).toEqual(expect.arrayContaining(["INSERT a", "INSERT b"]))
  })

  story("is not retryable, since the commit may be what succeeded", function* () {
    const { db } = yield* setUp()
    const work = db.transaction(Effect.all([db`INSERT a`, db`CREATE TABLE t FAIL 1205`]))
    expect(Database.isRetryable(yield* Effect.flip(Deadline.within(work, 100)))).toBe(false)
  })
})
