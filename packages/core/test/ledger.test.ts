import type { Database } from "@effect-fanout/core"
import { Cleanup, Deadline } from "@effect-fanout/core"
import { FakeServer } from "@effect-fanout/core/testing"
import { describe, expect } from "@effect/vitest"
import { Effect, Fiber, Schema } from "effect"
import { exceeded, failure, now, setUp, story, verdicts } from "./support/story.js"
import { spanEvents } from "./support/witness.js"

const withLedger = setUp({ ledger: true })

describe("P13: a COMMIT whose reply is lost", () => {
  story("is waited for while a replica holds it up, though a read would find no row", function* () {
    const { applied, db, server } = yield* withLedger
    yield* server.once("COMMIT", { delay: 8000, onKill: "survive" })
    const work = yield* Effect.fork(db.transaction(db`INSERT a`))
    yield* Effect.zipRight(Effect.delay(server.cut(), 100), Fiber.join(work))
    expect([yield* applied, (yield* now) >= 8000]).toEqual([["INSERT a"], true])
  })

  story("is resolved within a short deadline on a link that has gone silent", function* () {
    const { db, server } = yield* withLedger
    yield* server.once("COMMIT", { replyDelay: Infinity })
    expect(yield* Deadline.within(db.transaction(Effect.as(db`INSERT a`, 7)), 150)).toBe(7)
  })

  story("is not presumed when the question overtakes the COMMIT", function* () {
    const { db, server } = yield* withLedger
    yield* server.once("COMMIT", { sendDelay: 60 })
    expect(yield* Deadline.within(db.transaction(Effect.as(db`INSERT a`, 7)), 150)).toBe(7)
    expect([yield* now, yield* server.kills]).toEqual([60, []])
  })

  story("is not presumed when it is only slow", function* () {
    const { db, server } = yield* withLedger
    yield* server.once("COMMIT", { delay: 5000 })
    yield* Deadline.within(db.transaction(db`INSERT a`), "6 seconds")
    const { connection } = (yield* server.statements).find(({ sql }) => sql === "BEGIN")!
    expect([yield* server.kills, (yield* server.connections).map(({ id }) => id)]).toEqual([
      [],
      expect.arrayContaining([connection])
    ])
  })

  story("gets its verdict in the background once the deadline has passed", function* () {
    const { db, server } = yield* withLedger
    yield* server.once("COMMIT", { delay: 10, replyDelay: Infinity })
    yield* Effect.fork(Effect.all([Effect.delay(server.down, 20), Effect.delay(server.heal, "20 seconds")]))
    const error = yield* exceeded(100, db.transaction(db`INSERT a`))
    expect([yield* now, error.retryable]).toEqual([100, false])
    expect(yield* verdicts([...error.finished, ...error.unfinished])).toEqual(["Completed", "Completed"])
  })

  story("is unknown after 30 seconds, with an id that another process resolves", function* () {
    const { db, server } = yield* withLedger
    yield* server.once("COMMIT", { delay: 10, replyDelay: Infinity })
    yield* Effect.fork(Effect.delay(server.down, 20))
    const { transactionId = "" } = yield* failure("OutcomeUnknown", db.transaction(db`INSERT a`))
    expect(yield* now).toBe(30_020)
    const other = yield* server.database({ ledger: true })
    yield* failure("SqlError", other.resolve(transactionId))
    yield* Effect.zipRight(server.heal, Effect.sleep("2 seconds"))
    expect(yield* other.resolve(transactionId)).toMatchObject({ _tag: "Completed" })
  })

  story("keeps a verdict that has been read", function* () {
    const { db, server } = yield* withLedger
    yield* server.once("COMMIT", { delay: 10, replyDelay: Infinity })
    yield* Effect.fork(Effect.delay(server.down, 20))
    const error = yield* exceeded(100, db.transaction(db`INSERT a`))
    const first = yield* error.verdict
    yield* Effect.zipRight(server.heal, Effect.sleep("1 minute"))
    expect([first, yield* error.verdict]).toMatchObject(
      Array(2).fill({ _tag: "Unknown", transactionId: error.transactionId })
    )
  })

  story("is unknown to an unrelated server, and after a switchover that did not carry its row", function* () {
    const { db, server } = yield* withLedger
    yield* server.once("COMMIT", { sendDelay: Infinity })
    const work = yield* Effect.fork(failure("OutcomeUnknown", db.transaction(db`INSERT a`)))
    yield* Effect.delay(Effect.zipRight(server.switchover, server.cut()), 10)
    const { transactionId = "" } = yield* Fiber.join(work)
    const stranger = (yield* withLedger).db
    yield* stranger.transaction(stranger`INSERT b`)
    expect(yield* stranger.resolve(transactionId)).toEqual({ _tag: "Unknown", transactionId })
  })

  story("is never called a no after a procedure, which may have committed", function* () {
    const { db, server } = yield* withLedger
    yield* Effect.all([server.on("CALL", {}), server.once("COMMIT", { drop: "statement" })])
    yield* failure("OutcomeUnknown", db.transaction(db`CALL p()`))
  })

  for (const [declared, sql] of [
    ["read", "INSERT INTO t VALUES (1) RETURNING id"],
    ["read", "CALL place_order()"],
    ["write", "--\nINSERT INTO archive\nSELECT 1"],
    ["write", "LOAD DATA INFILE 'rows' INTO TABLE t"]
  ] as const) {
    story(`is a no if it never arrived, after the ${declared} ${JSON.stringify(sql)}`, function* () {
      const made = yield* withLedger
      yield* Effect.all([made.server.on(sql, {}), made.server.once("COMMIT", { drop: "statement" })])
      const error = yield* failure("SqlError", made.db.transaction(Effect.all([made[declared](sql)])))
      expect([error.message, error.retryable]).toEqual([expect.stringContaining("did not commit"), true])
    })
  }

  story("needs no answer if nothing was written", function* () {
    const { db, server } = yield* withLedger
    yield* server.once("COMMIT", { drop: "statement" })
    expect(yield* db.transaction(db`SELECT 1`)).toEqual([{ n: 1 }])
  })

  story("gives its span the answer", function* () {
    const { db, server } = yield* withLedger
    const ending = (drop: "reply" | "statement") =>
      Effect.zipRight(server.once("COMMIT", { drop }), spanEvents(db.transaction(db`INSERT a`)))
    expect([yield* ending("reply"), yield* ending("statement")].flat()).toEqual([
      "db.transaction.commit",
      "db.transaction.rollback"
    ])
  })
})

describe("db.resolve", () => {
  const version1 = "t1.01a2a126bc00.5f0c7a1e9b2d4c38a6e1f4077d93b2c5.0123456789abcdef.fedcba9876543210.w.YXBw.392b6e18"

  story("takes an id of format version 1", function* () {
    const { db } = yield* withLedger
    expect(yield* db.resolve(version1)).toEqual({ _tag: "Unknown", transactionId: version1 })
  })

  story("refuses a damaged id, and sends nothing", function* () {
    const { db, sent } = yield* withLedger
    for (const id of ["", "x'; DROP TABLE t", version1.slice(0, -1), version1.replace(".w.", ".p."), "t".repeat(1e7)]) {
      expect(yield* failure("Rejected", db.resolve(id))).toMatchObject({ reason: "invalid", detail: "transactionId" })
    }
    expect(yield* sent).toEqual([])
  })
})

describe("db.once is refused, with nothing applied,", () => {
  const refused = <A, E>(effect: Effect.Effect<A, E>) =>
    Effect.map(Effect.flip(effect), (error) => {
      expect(error).toMatchObject({ _tag: "Rejected", reason: "invalid" })
      return (error as Error).message
    })

  story("without a ledger, or in another transaction", function* () {
    const [plain, { applied, db }] = [yield* setUp(), yield* withLedger]
    expect(yield* refused(plain.db.once("k", plain.db`INSERT a`))).toContain("ledger: true")
    expect(yield* refused(db.transaction(db.once("k", db`INSERT a`)))).toContain("inside another transaction")
    expect(yield* refused(db.once("a", db.once("b", db`INSERT a`)))).toContain("inside another transaction")
    expect([yield* plain.sent, yield* applied]).toEqual([[], []])
  })

  story("for a key or a fingerprint that cannot be stored", function* () {
    const { db, sent } = yield* withLedger
    const once = (key: unknown, fingerprint?: string) => refused(db.once(key as string, db`INSERT a`, { fingerprint }))
    expect(yield* once("")).toContain("empty")
    expect(yield* once(undefined)).toContain("string")
    expect(yield* once("é".repeat(128))).toContain("255 bytes")
    expect(yield* once("\ud800")).toContain("Unicode")
    expect(yield* once("k", "x".repeat(1025))).toContain("1024 bytes")
    expect(yield* sent).toEqual([])
  })

  story("for a result that JSON would change, and the key stays free", function* () {
    const { applied, db } = yield* withLedger
    for (const value of [new Map(), { at: new Date(0) }, 1n, () => 1, [undefined], { tag: Symbol() }]) {
      expect(yield* refused(db.once("k", Effect.as(db`INSERT a`, value), { result: Schema.Any }))).toContain("JSON")
    }
    yield* db.once("k", db`INSERT b`)
    expect(yield* applied).toEqual(["INSERT b"])
  })

  story("for a repeat with other input, or whose result no longer decodes", function* () {
    const { applied, db } = yield* withLedger
    const work = Effect.as(db`INSERT a`, 1)
    yield* db.once("k", work, { result: Schema.Number, fingerprint: "cart 1" })
    expect(yield* refused(db.once("k", work, { fingerprint: "cart 2" }))).toContain("another fingerprint")
    const asText = db.once("k", Effect.as(work, "1"), { result: Schema.String })
    expect(yield* refused(asText)).toContain("does not decode")
    expect(yield* applied).toEqual(["INSERT a"])
  })
})

story("nothing in a call of db.once with other input is Completed, wherever its deadline passes", function* () {
  const { db, server } = yield* withLedger
  yield* db.once("k", db`INSERT a`, { fingerprint: "100" })
  yield* server.faults({ ledger: { replyDelay: 10 } })
  for (const budget of [5, 15]) {
    const { finished, unfinished } = yield* exceeded(budget, db.once("k", db`INSERT a`, { fingerprint: "999" }))
    expect(yield* verdicts([...finished, ...unfinished])).toEqual([expect.not.stringMatching("Completed")])
  }
  const drained = yield* server.database({ ledger: true, cleanup: Cleanup.drain() })
  yield* Effect.flip(drained.once("k", db`INSERT a`, { fingerprint: "999" }))
  const { unfinished } = yield* exceeded(15, drained.once("k", db`INSERT a`, { fingerprint: "999" }))
  expect(yield* verdicts(unfinished)).toEqual(["NotApplied"])
})

story("db.once gives a repeat the first result through its schema", function* () {
  const { db } = yield* withLedger
  const result = Schema.Struct({ at: Schema.Date, total: Schema.BigInt })
  const first = { at: new Date(5), total: 2n ** 70n }
  yield* db.once("k", Effect.succeed(first), { result })
  expect(yield* db.once("k", Effect.die("It ran again."), { result })).toEqual(first)
})

story("a ledger option that cannot be used is refused by name", function* () {
  const server = yield* FakeServer.make()
  const options = ["yes", { table: "" }, { table: "a.b.c" }, { table: "`t`" }, { keep: 0 }, { keep: "soon" }]
  for (const ledger of options as Array<Database.Options["ledger"]>) {
    expect((yield* failure("Rejected", server.database({ ledger }))).message).toContain("ledger")
  }
})
