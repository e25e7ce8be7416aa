// The verdict, `retryable` and the span's event give one answer to "was it applied?".
import { Database, Deadline } from "@effect-fanout/core"
import { FakeServer } from "@effect-fanout/core/testing"
import { describe, expect } from "@effect/vitest"
import { Effect } from "effect"
import { exceeded, failure, setUp, story, verdicts } from "./support/story.js"
import { spanEvents } from "./support/witness.js"

/** The error of some work that fails under a deadline, and the verdict of its first write. */
const judged = <A, E extends { readonly _tag: string }>(work: Effect.Effect<A, E>) =>
  Effect.gen(function* () {
    const errors: Array<E> = []
    const noted = Effect.map(Effect.flip(work), (error) => errors.push(error))
    const { finished } = yield* exceeded(100, Effect.zipRight(noted, Effect.never))
    const [verdict] = yield* verdicts(finished)
    return [errors[0]?._tag, Database.isRetryable(errors[0]), verdict]
  })

describe("P6: an error proves no effect only if it is known to", () => {
  // prettier-ignore
  const cases: ReadonlyArray<readonly [FakeServer.Options["flavor"], FakeServer.ServerError, string, boolean, string]> = [
    ["mysql", 1062, "SqlError", false, "NotApplied"],
    ["mysql", 1213, "SqlError", true, "NotApplied"],
    ["mysql", 3101, "SqlError", true, "NotApplied"],
    ["mysql", 3100, "OutcomeUnknown", false, "Unknown"],
    ["mysql", 1180, "OutcomeUnknown", false, "Unknown"],
    ["mysql", 1598, "OutcomeUnknown", false, "Unknown"],
    ["mysql", { errno: 7777, sqlState: "HY000" }, "OutcomeUnknown", false, "Unknown"],
    ["mysql", { errno: 1969, sqlState: "HY000" }, "OutcomeUnknown", false, "Unknown"],
    ["mariadb", { errno: 1969, sqlState: "70100" }, "SqlError", false, "NotApplied"],
    ["mariadb", { errno: 3101, sqlState: "HY000" }, "OutcomeUnknown", false, "Unknown"],
    ["mariadb", 1020, "SqlError", true, "NotApplied"],
    ["mariadb", 1047, "SqlError", true, "NotApplied"]
  ]
  for (const [flavor, error, ...said] of cases) {
    story(`${flavor} ${JSON.stringify(error)}, for an atomic write and for a COMMIT`, function* () {
      const server = yield* FakeServer.make({ flavor })
      const db = yield* server.database()
      yield* Effect.all([server.on("INSERT", {}), server.on(/^(UPDATE|COMMIT)/, { error })])
      expect(yield* judged(db.write(db`UPDATE t`, { atomic: true }))).toEqual(said)
      expect(yield* judged(db.transaction(db`INSERT a`))).toEqual(said)
    })
  }
})

describe("P6: a write whose ambiguous error is ignored in a transaction with a ledger row", () => {
  for (const [ending, verdict] of [
    ["commits", "Unknown"],
    ["rolls back", "NotApplied"]
  ] as const) {
    story(`is ${verdict} if that ${ending}`, function* () {
      const server = yield* FakeServer.make({ script: [["INSERT", { error: 3100 }]] })
      const db = yield* server.database({ ledger: true })
      const insert = Effect.ignore(db.write(db`INSERT a`, { atomic: true }))
      const body = Effect.zipRight(insert, ending === "commits" ? Effect.void : Effect.fail("no"))
      const { finished } = yield* exceeded(100, Effect.zipRight(Effect.ignore(db.transaction(body)), Effect.never))
      expect((yield* verdicts(finished))[0]).toBe(verdict)
    })
  }
})

describe("P6: atomic is not believed", () => {
  for (const sql of ["CALL move()", "DROP TABLE a, missing", "UPDATE a; UPDATE b", "EXECUTE s", "/*!50000 CALL p */"]) {
    story(`of ${sql}, which may fail halfway`, function* () {
      const { db, server } = yield* setUp()
      yield* server.on(sql, { error: 1213 })
      const [, retryable, verdict] = yield* judged(db.write(db.unsafe(sql), { atomic: true }))
      expect([retryable, verdict]).toEqual([false, "Unknown"])
    })
  }

  for (const sql of ["DELETE IGNORE FROM t", "UPDATE t SET n = SLEEP(1)", "insert ignore t select 1"]) {
    story(`of ${sql}, which may succeed in part when killed`, function* () {
      const { db, server } = yield* setUp()
      yield* server.on(sql, { delay: Infinity, onKill: { affectedRows: 1 } })
      const error = yield* exceeded(10, db.write(db.unsafe(sql), { atomic: true }))
      expect(yield* verdicts(error.unfinished)).toEqual(["Unknown"])
    })
  }
})

describe("a transaction's span", () => {
  const cases: ReadonlyArray<readonly [string, string, FakeServer.Behavior, string]> = [
    ["a COMMIT that is answered", "COMMIT", {}, "commit"],
    ["a COMMIT that is refused", "COMMIT", { error: 1213 }, "rollback"],
    ["a COMMIT whose reply is lost", "COMMIT", { drop: "reply" }, "unknown"],
    ["a COMMIT whose reply is late", "COMMIT", { replyDelay: 500 }, "unknown"],
    ["an ambiguous error", "COMMIT", { error: 3100, outcome: "applied" }, "unknown"],
    ["a link lost before COMMIT", "INSERT", { drop: "reply" }, "rollback"],
    ["a deadline before COMMIT", "INSERT", { delay: Infinity }, "rollback"]
  ]
  for (const [name, pattern, script, event] of cases) {
    story(`says ${event} after ${name}`, function* () {
      const { db, server } = yield* setUp()
      yield* server.on(pattern, script)
      expect(yield* spanEvents(Deadline.within(db.transaction(db`INSERT a`), 100))).toEqual([`db.transaction.${event}`])
    })
  }

  story("does not say rollback after an implicit commit", function* () {
    const { db } = yield* setUp()
    const work = db.transaction(Effect.all([db`INSERT a`, db`CREATE TABLE t`, Effect.fail("no")]))
    expect(yield* spanEvents(work)).toEqual(["db.transaction.unknown"])
  })
})

describe("P6: a link lost before COMMIT", () => {
  story("under a statement is retryable, and the writes are NotApplied", function* () {
    const { db, server } = yield* setUp()
    yield* server.on("UPDATE", { drop: "reply" })
    const work = db.transaction(Effect.all([db`INSERT a`, db`UPDATE b`]))
    expect(yield* judged(work)).toEqual(["SqlError", true, "NotApplied"])
  })

  story("between statements is the same", function* () {
    const { db, server } = yield* setUp()
    const work = db.transaction(Effect.all([db`INSERT a`, server.cut(), Effect.sleep(1)]))
    expect(yield* judged(work)).toEqual(["SqlError", true, "NotApplied"])
  })

  story("after a procedure, which may have committed, is neither", function* () {
    const { db, server } = yield* setUp()
    yield* Effect.all([server.on("CALL", {}), server.on("UPDATE", { drop: "reply" })])
    const work = db.transaction(Effect.all([db`INSERT a`, db`CALL p()`, db`UPDATE b`]))
    expect(yield* judged(work)).toEqual(["OutcomeUnknown", false, "Unknown"])
  })
})

story("a pooled statement that leaves a transaction open is an error, and no silent rollback", function* () {
  const { applied, db, server } = yield* setUp()
  yield* server.on("BEGIN; INSERT", { affectedRows: 1 })
  const error = yield* failure("SqlError", db.unsafe("BEGIN; INSERT a"))
  expect([error.message, yield* applied]).toEqual([expect.stringContaining("transaction"), []])
})
