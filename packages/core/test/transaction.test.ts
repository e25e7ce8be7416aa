import { Database, Deadline, Fanout } from "@effect-fanout/core"
import { describe, expect } from "@effect/vitest"
import { Effect, Fiber, Option } from "effect"
import { cleanedUp, exceeded, failure, now, setUp, story, verdicts } from "./support/story.js"

describe("a transaction", () => {
  story("commits and gives its value, or rolls back and gives its error", function* () {
    const { applied, db, sent } = yield* setUp()
    expect(yield* db.transaction(Effect.as(db`INSERT a`, "done"))).toBe("done")
    expect(yield* Effect.flip(db.withTransaction(Effect.zipRight(db`INSERT b`, Effect.fail("mine"))))).toBe("mine")
    expect(yield* sent).toEqual(["BEGIN", "INSERT a", "COMMIT", "BEGIN", "INSERT b", "ROLLBACK"])
    expect(yield* applied).toEqual(["INSERT a"])
  })

  story("P2: has its concurrent statements take turns", function* () {
    const { db, server, write } = yield* setUp()
    yield* db.transaction(Fanout.all([write("INSERT a AFTER 10"), db`INSERT b AFTER 10`, write("INSERT c AFTER 10")]))
    const statements = yield* server.statements
    expect(statements.map(({ at }) => at)).toEqual([0, 0, 10, 20, 30])
    expect(new Set(statements.map(({ transaction }) => transaction)).size).toBe(1)
  })

  story("starts with its isolation level and read-only mode, which the next one does not inherit", function* () {
    const { db, sent, server } = yield* setUp({ maxConnections: 1 })
    yield* db.transaction(db`SELECT 1`, { isolation: "serializable", readOnly: true })
    yield* db.transaction(db`SELECT 2`)
    expect(yield* sent).toContain("START TRANSACTION READ ONLY")
    const reads = (yield* server.statements).filter(({ sql }) => sql.startsWith("SELECT"))
    expect(reads.map(({ isolation }) => isolation?.toLowerCase())).toEqual(["serializable", undefined])
  })

  story("that is cut after setting its isolation level does not leave it to the next", function* () {
    const { db, server } = yield* setUp({ maxConnections: 1 })
    yield* server.once("SET TRANSACTION", { delay: 50 })
    yield* exceeded(10, db.transaction(Effect.void, { isolation: "read uncommitted" }))
    yield* db.transaction(db`SELECT 1`)
    expect((yield* server.statements).at(-2)).toMatchObject({ sql: "SELECT 1", isolation: undefined })
  })

  story("P12: refuses an isolation level that is none of the four", function* () {
    const { db, sent } = yield* setUp()
    const error = yield* failure("Rejected", db.transaction(Effect.void, { isolation: "snapshot; DROP" as never }))
    expect([error.message, yield* sent]).toEqual([expect.stringContaining("read committed"), []])
  })

  story("can be retried after a deadlock", function* () {
    const { applied, db, server } = yield* setUp()
    yield* server.once("UPDATE b", { error: 1213 })
    yield* Effect.retry(db.transaction(Effect.all([db`UPDATE a`, db`UPDATE b`])), { while: Database.isRetryable })
    expect(yield* applied).toEqual(["UPDATE a", "UPDATE b"])
  })
})

describe("P8: a transaction belongs to one database", () => {
  story("so a statement of another runs on that one, if it is meant to be outside", function* () {
    const [a, b] = [yield* setUp(), yield* setUp()]
    const writes = Database.outsideTransaction(Effect.all([b.db`INSERT plain`, b.write("INSERT query")]))
    yield* Effect.flip(a.db.transaction(Effect.all([a.db`INSERT own`, writes, Effect.fail("no")])))
    expect([yield* a.sent, yield* b.applied]).toEqual([
      ["BEGIN", "INSERT own", "ROLLBACK"],
      ["INSERT plain", "INSERT query"]
    ])
  })

  story("and keeps its statements inside another's transaction", function* () {
    const [a, b] = [yield* setUp(), yield* setUp()]
    const inner = b.db.transaction(Effect.all([a.db`INSERT a`, Database.outsideTransaction(b.db`INSERT b`)]))
    yield* Effect.flip(a.db.transaction(Effect.zipRight(inner, Effect.fail("no"))))
    expect([yield* a.sent, yield* a.applied, yield* b.applied]).toEqual([
      ["BEGIN", "INSERT a", "ROLLBACK"],
      [],
      ["INSERT b"]
    ])
  })
})

describe("P8: a transaction holds its deadline", () => {
  story("behind a lock: back on time, rolled back, and its writes proven undone", function* () {
    const { db, sent, server } = yield* setUp()
    const error = yield* exceeded(300, db.withTransaction(Effect.all([db`INSERT a`, db`UPDATE HANG`])))
    expect(yield* now).toBe(300)
    expect(yield* verdicts([...error.finished, ...error.unfinished])).toEqual(["NotApplied", "NotApplied"])
    expect([(yield* sent).at(-1), yield* server.connections]).toMatchObject(["ROLLBACK", [{ inTransaction: false }]])
  })

  story("in a slow BEGIN, and leaves no transaction open", function* () {
    const { applied, db, server } = yield* setUp()
    yield* server.on("BEGIN", { delay: 200 })
    const error = yield* exceeded(100, db.transaction(db`INSERT a`))
    expect([yield* now, (yield* error.verdict)._tag]).toEqual([100, "NotSent"])
    yield* cleanedUp
    expect([yield* applied, yield* server.connections]).toMatchObject([[], [{ inTransaction: false }]])
  })

  story("in a slow COMMIT, which is not killed and gives its verdict", function* () {
    const { db, server } = yield* setUp()
    yield* server.on("COMMIT", { delay: 200 })
    const error = yield* exceeded(100, db.transaction(db`INSERT a`))
    expect([yield* now, error.retryable]).toEqual([100, false])
    expect(yield* verdicts([...error.finished, ...error.unfinished])).toEqual(["Completed", "Completed"])
    expect(yield* server.kills).toEqual([])
  })
})

describe("P8: a transaction refuses further statements", () => {
  story("after a deadlock, though a sibling was waiting its turn", function* () {
    const { db, sent } = yield* setUp()
    const both = Effect.all([db`UPDATE FAIL 1213 AFTER 10`, db`INSERT sibling`], { concurrency: 2, mode: "either" })
    const error = yield* failure("Rejected", db.transaction(both))
    expect(error).toMatchObject({ reason: "closed", cause: { reason: "deadlock" }, retryable: true })
    expect(yield* sent).toEqual(["BEGIN", "UPDATE FAIL 1213 AFTER 10", "ROLLBACK"])
  })

  for (const sql of [
    "CREATE TEMPORARY TABLE t SELECT 1",
    "create or replace /*!32302 temporary */ table t SELECT 1",
    "ANALYZE UPDATE t SET n = 1"
  ]) {
    story(`after a deadlock in ${sql}, which only looks as if it commits`, function* () {
      const { applied, db, server } = yield* setUp()
      yield* server.on(sql, { error: 1213 })
      const body = Effect.all([db`INSERT a`, Effect.ignore(db.unsafe(sql)), db`INSERT b`])
      const error = yield* failure("Rejected", db.transaction(body))
      expect([error.cause, yield* applied]).toMatchObject([{ reason: "deadlock" }, []])
    })
  }

  story("after its link was lost", function* () {
    const { db, sent, server } = yield* setUp()
    yield* server.on("UPDATE", { drop: "reply" })
    const error = yield* failure("Rejected", db.transaction(Effect.all([Effect.ignore(db`UPDATE a`), db`INSERT b`])))
    expect([error.cause, yield* sent]).toMatchObject([{ reason: "connectionLost" }, ["BEGIN", "UPDATE a"]])
  })

  story("after it has ended", function* () {
    const { applied, db, write } = yield* setUp()
    const straggler = yield* db.transaction(Effect.fork(Effect.delay(write("INSERT late"), 10)))
    expect([(yield* failure("Rejected", Fiber.join(straggler))).reason, yield* applied]).toEqual(["closed", []])
  })

  story("after a write was abandoned, and cannot commit in that doubt", function* () {
    const { applied, db, server } = yield* setUp()
    yield* server.on("UPDATE", { delay: 50, onKill: "ignore" })
    const error = yield* failure("Rejected", db.transaction(Effect.timeoutOption(db`UPDATE a`, 10)))
    yield* cleanedUp
    expect([error.message, yield* applied]).toEqual([expect.stringContaining("abandoned"), []])
  })

  story("but not after an abandoned read, or an error that it caught", function* () {
    const { applied, db, read } = yield* setUp()
    const body = [Effect.timeoutOption(read("SELECT HANG"), 10), Effect.option(db`INSERT FAIL 1062`), db`INSERT a`]
    expect(yield* db.transaction(Effect.all(body))).toEqual([Option.none(), Option.none(), []])
    expect(yield* applied).toEqual(["INSERT a"])
  })
})

describe("P8: the end of a transaction", () => {
  story("a lost COMMIT is an unknown outcome, applied once", function* () {
    const { applied, db, server } = yield* setUp()
    yield* server.on("COMMIT", { drop: "reply" })
    yield* failure("OutcomeUnknown", Effect.retry(db.transaction(db`INSERT a`), { while: Database.isRetryable }))
    expect(yield* applied).toEqual(["INSERT a"])
    const plain = yield* failure("SqlError", db.withTransaction(db`INSERT b`))
    expect(plain.cause).toHaveProperty("_tag", "OutcomeUnknown")
    yield* failure("OutcomeUnknown", Database.refine(Effect.fail(plain)))
  })

  story("a read-only transaction keeps its answer when its COMMIT is lost", function* () {
    const { db, server } = yield* setUp()
    yield* server.on("COMMIT", { drop: "reply" })
    expect(yield* db.transaction(Effect.as(db`SELECT a`, "read"), { readOnly: true })).toBe("read")
    yield* cleanedUp
    expect(yield* db.stats).toMatchObject({ inUse: 0, open: 0 })
  })

  story("a refused COMMIT is the server's error", function* () {
    const { applied, db, server } = yield* setUp()
    yield* server.on("COMMIT", { error: 1213 })
    expect(yield* failure("SqlError", db.transaction(db`INSERT a`))).toMatchObject({ errno: 1213, retryable: true })
    expect(yield* applied).toEqual([])
  })

  for (const [fault, script, backAt] of [
    ["fails", { error: 1105 }, 0],
    ["loses the link", { drop: "statement" }, 0],
    ["hangs", { delay: Infinity }, 90]
  ] as const) {
    story(`a ROLLBACK that ${fault} keeps the caller's error, on time, and closes the connection`, function* () {
      const { db, server } = yield* setUp()
      yield* server.on("ROLLBACK", script)
      const work = db.transaction(Effect.zipRight(db`INSERT a`, Effect.fail("mine")))
      expect([yield* Effect.flip(Deadline.within(work, "100 millis")), yield* now]).toEqual(["mine", backAt])
      yield* cleanedUp
      expect([yield* server.connections, (yield* db.stats).open]).toEqual([[], 0])
    })
  }

  story("an implicit commit refuses nothing", function* () {
    const { applied, db } = yield* setUp()
    yield* db.transaction(Effect.all([db`INSERT a`, db`CREATE TABLE t`, db.transaction(db`INSERT b`)]))
    expect(yield* applied).toEqual(["INSERT a", "CREATE TABLE t", "INSERT b"])
  })

  story("an implicit commit rules out NotApplied, and a retry", function* () {
    const { db } = yield* setUp()
    const start = Effect.all([db`INSERT a`, db`CREATE TABLE t`])
    const { finished } = yield* exceeded(100, db.transaction(Effect.zipRight(start, Effect.never)))
    expect(yield* verdicts(finished)).toEqual(["Unknown", "Unknown"])
    for (const last of [db`UPDATE FAIL 1205`, Deadline.within(Effect.never, "10 millis")]) {
      const error = yield* Effect.flip(db.transaction(Effect.all([start, last])))
      expect(Database.isRetryable(error)).toBe(false)
    }
  })

  for (const [sql, verdict, kept] of [
    ["ROLLBACK", "Unknown", []],
    ["COMMIT", "Completed", ["INSERT a"]],
    ["CREATE TABLE t", "Completed", ["INSERT a", "CREATE TABLE t"]]
  ] as const) {
    story(`P6: a write before the body's own ${sql} is ${verdict}`, function* () {
      const { applied, db } = yield* setUp()
      const work = db.transaction(Effect.all([db`INSERT a`, db.unsafe(sql)]))
      const { finished } = yield* exceeded(100, Effect.zipRight(Effect.ignore(work), Effect.never))
      expect([(yield* verdicts(finished))[0], yield* applied]).toEqual([verdict, kept])
    })
  }

  story("P6: a write that the body's own ROLLBACK TO undid is not Completed, and a later one is", function* () {
    const { applied, db } = yield* setUp()
    const work = db.transaction(Effect.all([db`SAVEPOINT s`, db`INSERT a`, db`ROLLBACK TO s`, db`INSERT b`]))
    const { finished } = yield* exceeded(100, Effect.zipRight(work, Effect.never))
    const [, a, , b, commit] = yield* verdicts(finished)
    expect([a, b, commit, yield* applied]).toEqual(["Unknown", "Completed", "Completed", ["INSERT b"]])
  })

  story("a table without transactions rules out NotApplied, and a retry", function* () {
    const { db, server } = yield* setUp()
    yield* server.on("myisam", { affectedRows: 1, transactional: false })
    const { finished } = yield* exceeded(100, db.transaction(Effect.zipRight(db`INSERT myisam`, Effect.never)))
    expect(yield* verdicts(finished)).toEqual(["Unknown"])
    const error = yield* Effect.flip(db.transaction(Effect.all([db`INSERT myisam`, db`UPDATE FAIL 1205`])))
    expect(Database.isRetryable(error)).toBe(false)
  })
})

describe("P8: a nested transaction", () => {
  story("that fails undoes only its own writes", function* () {
    const { applied, db } = yield* setUp()
    const inner = db.transaction(Effect.all([db.transaction(db`INSERT deepest`), db`INSERT inner`, Effect.fail("no")]))
    yield* db.transaction(Effect.all([db`INSERT before`, Effect.ignore(inner), db`INSERT after`]))
    expect(yield* applied).toEqual(["INSERT before", "INSERT after"])
  })

  story("that fails spares the rows of those that run beside it", function* () {
    const { applied, db } = yield* setUp()
    const failing = db.transaction(Effect.all([db`INSERT a`, Effect.sleep(20), Effect.fail("no")]))
    const beside = [failing, db.transaction(db`INSERT b`), Effect.delay(db`INSERT c`, 10)]
    yield* db.transaction(Effect.all(beside, { concurrency: 3, mode: "either" }))
    expect(yield* applied).toEqual(["INSERT b", "INSERT c"])
  })

  story("confines the doubt of a write that its own deadline cut", function* () {
    const { applied, db, server } = yield* setUp()
    yield* server.on("UPDATE", { delay: 50, onKill: "ignore" })
    const error = yield* db.transaction(Effect.zipLeft(exceeded(10, db.transaction(db`UPDATE a`)), db`INSERT b`))
    expect([yield* verdicts(error.unfinished), yield* applied]).toEqual([["NotApplied"], ["INSERT b"]])
  })

  story("that was kept shares the fate of the outer one", function* () {
    const { db } = yield* setUp()
    const { finished } = yield* exceeded(
      100,
      db.transaction(Effect.zipRight(db.transaction(db`INSERT a`), Effect.never))
    )
    expect(yield* verdicts(finished)).toEqual(["NotApplied"])
  })

  for (const [fault, pattern, error] of [
    ["a deadlock", "INSERT inner", 1213],
    ["a failed rollback to its savepoint", "ROLLBACK TO", 1105]
  ] as const) {
    story(`aborts the outer one after ${fault}`, function* () {
      const { applied, db, server } = yield* setUp()
      yield* server.on(pattern, { error })
      const inner = Effect.ignore(db.transaction(Effect.zipRight(db`INSERT inner`, Effect.fail("no"))))
      const refusal = yield* failure("Rejected", db.transaction(Effect.all([db`INSERT a`, inner, db`INSERT b`])))
      expect([refusal.cause, yield* applied]).toMatchObject([{ errno: error }, []])
    })
  }

  story("cannot change the isolation level or the mode", function* () {
    const { db } = yield* setUp()
    for (const options of [{ isolation: "serializable" }, { readOnly: true }] as const) {
      expect((yield* failure("Rejected", db.transaction(db.transaction(Effect.void, options)))).reason).toBe("invalid")
      yield* db.transaction(db.transaction(Effect.void, options), options)
    }
  })
})
