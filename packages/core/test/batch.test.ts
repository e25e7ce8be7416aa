import { Database } from "@effect-fanout/core"
import { FakeServer } from "@effect-fanout/core/testing"
import { describe, expect } from "@effect/vitest"
import { Array as Arr, Effect } from "effect"
import { cleanedUp, exceeded, failure, now, setUp, story, verdicts } from "./support/story.js"

/** The caller's statements and transaction control, by round trip. */
const trips = (server: FakeServer.FakeServer) =>
  Effect.map(server.statements, (all) => {
    const byTrip = Arr.groupBy(
      all.filter(({ ledger }) => !ledger),
      ({ id, roundTrip }) => String(roundTrip ?? id)
    )
    return Object.values(byTrip).map((trip) => trip.map(({ sql }) => sql.replace(/^INSERT INTO `app`.*; /, "row, ")))
  })

describe("BEGIN", () => {
  story("travels with the first statement, as does the isolation level", function* () {
    const { db, server } = yield* setUp()
    yield* db.transaction(Effect.all([db`INSERT a`, db`INSERT b`]), { isolation: "serializable" })
    const level = "SET TRANSACTION ISOLATION LEVEL SERIALIZABLE"
    expect(yield* trips(server)).toEqual([[level, "BEGIN", "INSERT a"], ["INSERT b"], ["COMMIT"]])
  })

  story("that fails leaves no write to commit by itself, even if the body ignores the error", function* () {
    const { applied, db, server } = yield* setUp()
    yield* server.once("BEGIN", { error: 1047 })
    const body = Effect.all([Effect.ignore(db`INSERT a`), Effect.ignore(db`INSERT b`)])
    expect(yield* failure("SqlError", db.transaction(body))).toMatchObject({ errno: 1047, retryable: true })
    expect(yield* applied).toEqual([])
  })

  story("that fails is not taken by db.once for a wait on its key", function* () {
    const { db, server } = yield* setUp({ ledger: true })
    yield* server.on("BEGIN", { error: 1205 })
    expect((yield* failure("SqlError", db.once("key", db`INSERT a`))).errno).toBe(1205)
  })

  story("is sent again if it takes the KILL of a read that was given up", function* () {
    const { applied, db, server } = yield* setUp()
    yield* server.once("BEGIN", { delay: 50 })
    yield* db.transaction(Effect.all([Effect.timeoutOption(db`SELECT 1`, 10), db`INSERT a`]))
    expect(yield* trips(server)).toEqual([["BEGIN", "SELECT 1"], ["BEGIN", "INSERT a"], ["COMMIT"]])
    expect(yield* applied).toEqual(["INSERT a"])
  })

  story("also comes before a finalizer's write, when that is the first and the deadline has passed", function* () {
    const { applied, db, sent } = yield* setUp()
    yield* exceeded(100, db.transaction(Effect.ensuring(Effect.never, Effect.orDie(db`INSERT a`))))
    yield* cleanedUp
    expect([yield* sent, yield* applied]).toEqual([["BEGIN", "INSERT a", "ROLLBACK"], []])
  })
})

describe("db.batch", () => {
  story("gives each result, from one round trip", function* () {
    const { db, server } = yield* setUp()
    const results = yield* db.batch([db`SELECT 1`, db`INSERT a`, db.write(db`UPDATE b`), db.query(db`SELECT 2`)])
    expect(results).toMatchObject([[{ n: 1 }], [], { affectedRows: 1 }, [{ n: 2 }]])
    expect([yield* trips(server), yield* db.batch([])]).toEqual([
      [["SELECT 1", "INSERT a", "UPDATE b", "SELECT 2"]],
      []
    ])
  })

  story("takes BEGIN, the ledger's row and COMMIT along when it is the whole body", function* () {
    const { applied, db, server } = yield* setUp({ ledger: true })
    yield* db.withTransaction(db.batch([db`INSERT a`, db`INSERT b`]))
    expect(yield* trips(server)).toEqual([["BEGIN", "INSERT a", "INSERT b", "row, COMMIT"]])
    expect(yield* applied).toEqual(["INSERT a", "INSERT b"])
  })

  story("leaves the COMMIT for later when more may follow, or when a KILL could leave a write half done", function* () {
    const { db, server } = yield* setUp()
    yield* db.transaction(Effect.asVoid(db.batch([db`INSERT a`, db`INSERT b`])))
    yield* db.transaction(db.batch([db`INSERT IGNORE c`]))
    expect(yield* trips(server)).toEqual([
      ["BEGIN", "INSERT a", "INSERT b"],
      ["COMMIT"],
      ["BEGIN", "INSERT IGNORE c"],
      ["COMMIT"]
    ])
  })

  for (const multipleStatements of [true, false]) {
    story(
      `runs nothing after a failure, and names it (several statements a text: ${multipleStatements})`,
      function* () {
        const script = [
          ["INSERT", {}],
          ["bad", { error: 1205 }]
        ] as const
        const server = yield* FakeServer.make({ multipleStatements, script })
        const db = yield* server.database({ ledger: true })
        const batch = db.batch([db`INSERT a`, db`INSERT bad`, db`INSERT c`])
        const inside = yield* failure("SqlError", db.transaction(batch))
        expect([inside.message, inside.retryable, yield* server.applied]).toEqual([
          expect.stringMatching(/^Statement 2 of the batch: /),
          true,
          []
        ])
        expect(Database.isRetryable(yield* Effect.flip(batch))).toBe(false)
        yield* db.transaction(db.batch([db`INSERT d`, db`INSERT e`]))
        expect((yield* server.applied).map(({ sql }) => sql)).toEqual(["INSERT a", "INSERT d", "INSERT e"])
        expect(yield* server.breaches).toEqual([])
      }
    )
  }

  story("that fails does not doom a transaction which goes on", function* () {
    const { applied, db } = yield* setUp()
    const batch = db.batch([db`INSERT a`, db`INSERT FAIL 1062`, db`INSERT never`])
    yield* db.transaction(Effect.zipRight(Effect.flip(batch), db`INSERT b`))
    expect(yield* applied).toEqual(["INSERT a", "INSERT b"])
  })

  story("is killed at its deadline, and its COMMIT does not run", function* () {
    const { applied, db, killed, server } = yield* setUp({ ledger: true })
    const error = yield* exceeded(100, db.transaction(db.batch([db`INSERT a`, db`UPDATE HANG`, db`INSERT c`])))
    expect([yield* now, (yield* error.verdict)._tag]).toEqual([100, "NotApplied"])
    expect(yield* verdicts(error.unfinished)).toEqual(["NotApplied", "NotSent", "NotSent"])
    yield* cleanedUp
    expect([yield* killed, yield* applied, yield* server.connections]).toMatchObject([["UPDATE HANG"], [], [{ id: 1 }]])
  })

  story("P13: gets its verdict from the ledger when the reply is lost", function* () {
    const { applied, db, server } = yield* setUp({ ledger: true })
    yield* server.once("COMMIT", { drop: "reply" })
    expect(yield* db.transaction(db.batch([db`INSERT a`, db`INSERT b`]))).toEqual([[], []])
    yield* server.once("INSERT d", { drop: "statement" })
    const error = yield* failure("SqlError", db.transaction(db.batch([db`INSERT c`, db`INSERT d`])))
    expect([error.retryable, yield* applied]).toEqual([true, ["INSERT a", "INSERT b"]])
  })

  story("P6: without a ledger, a lost link is OutcomeUnknown, since the COMMIT may have run", function* () {
    const { db, server } = yield* setUp()
    yield* server.once("INSERT a", { drop: "reply" })
    yield* failure("OutcomeUnknown", db.transaction(db.batch([db`INSERT a`, db`INSERT b`])))
    yield* server.once("SELECT 1", { drop: "reply" })
    yield* failure("OutcomeUnknown", Database.refine(db.batch([db`SELECT 1`, db`INSERT c`])))
  })

  story("P6: a deadline that passes while all replies are held is Completed", function* () {
    const { applied, db, server } = yield* setUp({ ledger: true })
    yield* server.once("INSERT a", { replyDelay: Infinity })
    const error = yield* exceeded(20, db.transaction(db.batch([db`INSERT a`, db`INSERT b`])))
    expect([(yield* error.verdict)._tag, yield* applied]).toEqual(["Completed", ["INSERT a", "INSERT b"]])
  })

  story("makes up no rows for a read whose reply was lost after the transaction had committed", function* () {
    const { db, server } = yield* setUp({ ledger: true })
    yield* server.once("INSERT a", { replyDelay: Infinity })
    const error = yield* failure("OutcomeUnknown", db.transaction(db.batch([db`INSERT a`, db`SELECT 1`])))
    expect([error.message, (yield* db.resolve(error.transactionId))._tag]).toEqual([
      expect.stringContaining("committed"),
      "Completed"
    ])
  })

  story("refuses what is no statement of its own, and state that nothing uses, before it sends any", function* () {
    const [{ db, sent }, other] = [yield* setUp(), yield* setUp()]
    for (const item of [other.write("INSERT b"), Effect.void]) {
      const error = yield* failure("Rejected", Database.refine(db.batch([db`INSERT a`, item as never])))
      expect(error.message).toMatch(/^Statement 2 of the batch/)
    }
    yield* failure("Rejected", Database.refine(db.batch([db`SET @a = 1`, db`USE b`])))
    expect(yield* sent).toEqual([])
  })
})
