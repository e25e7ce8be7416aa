import { Database, Timeline } from "@effect-fanout/core"
import { FakeServer } from "@effect-fanout/core/testing"
import { describe, expect, it } from "@effect/vitest"
import { Effect, Fiber, Schema, TestClock } from "effect"
import { after, onFake, sqlOf } from "./support/onFake.js"

describe.each([true, false])("the ledger on a FakeServer with multipleStatements: %s", (multipleStatements) => {
  const setUp = (ledger: Database.Options["ledger"] = true) =>
    Effect.map(onFake({ ledger }, {}, { multipleStatements }), ({ db, server }) => ({
      db,
      server,
      charge: db.transaction(Effect.as(db`UPDATE account`, "charged")),
      applied: sqlOf(server.applied)
    }))

  it.scoped("needs no script, and is out of reach of rules for the caller's own statements", () =>
    Effect.gen(function* () {
      const { applied, charge, server } = yield* setUp()
      for (const word of ["SELECT", "INSERT", "CREATE"]) yield* server.on(word, { error: 1064 })
      expect(yield* charge).toBe("charged")
      expect(yield* applied).toEqual(["UPDATE account"])
      const others = (yield* server.statements).filter(({ ledger }) => ledger !== true)
      expect(others.map(({ sql }) => sql.replace(/^INSERT.*; /, "row; "))).toEqual([
        "BEGIN",
        "UPDATE account",
        multipleStatements ? "row; COMMIT" : "COMMIT"
      ])
    })
  )

  it.scoped.each([
    { drop: "reply" },
    { replyDelay: Infinity },
    { error: 3100, outcome: "applied" },
    { delay: 3000, drop: "reply" }
  ] as const)("finds a COMMIT that went through: %o", (fault) =>
    Effect.gen(function* () {
      const { applied, charge, server } = yield* setUp()
      yield* server.once(/^COMMIT$/, fault)
      expect(yield* after("5 seconds", charge)).toBe("charged")
      expect(yield* applied).toEqual(["UPDATE account"])
    })
  )

  it.scoped.each([{ drop: "statement" }, { error: 3100, outcome: "rolledBack" }] as const)(
    "finds a COMMIT that did not: %o",
    (fault) =>
      Effect.gen(function* () {
        const { applied, charge, server } = yield* setUp()
        yield* server.once("COMMIT", fault)
        expect(Database.isRetryable(yield* after("5 seconds", Effect.flip(charge)))).toBe(true)
        expect(yield* applied).toEqual([])
      })
  )

  it.scoped("tells the truth about a COMMIT that is held in the network", () =>
    Effect.gen(function* () {
      const { applied, charge, server } = yield* setUp()
      yield* server.faults({ kill: { fate: "refused" } })
      yield* server.once("COMMIT", { sendDelay: "10 seconds" })
      const succeeded = yield* after("20 seconds", Effect.isSuccess(charge))
      // A row that came ahead of its COMMIT is locked, so no fence can take its place.
      expect([succeeded, yield* applied]).toEqual(multipleStatements ? [false, []] : [true, ["UPDATE account"]])
    })
  )

  it.scoped("keeps its rows through a restart, and follows faults.ledger", () =>
    Effect.gen(function* () {
      const { charge, server } = yield* setUp()
      yield* server.once("COMMIT", { delay: 10, replyDelay: Infinity })
      const fiber = yield* Effect.fork(charge)
      yield* TestClock.adjust(20)
      yield* server.faults({ ledger: { error: 1213 } })
      yield* server.restart
      yield* TestClock.adjust("5 seconds")
      expect((yield* server.statements).at(-1)).toMatchObject({ ledger: true, errno: 1213 })
      yield* server.heal
      expect(yield* after("1 second", Fiber.join(fiber))).toBe("charged")
    })
  )

  it.scoped("makes a repeat of db.once wait for the first call, and frees the key of one that failed", () =>
    Effect.gen(function* () {
      const { applied, db } = yield* setUp()
      const call = (name: string, end: Effect.Effect<void, string>) =>
        db.once("key", db.unsafe(`UPDATE ${name}`).pipe(Effect.zipRight(Effect.delay(end, 50)), Effect.as(name)), {
          result: Schema.String
        })
      const calls = [
        Effect.flip(call("a", Effect.fail("refused"))),
        Effect.delay(call("b", Effect.void), 10),
        Effect.delay(call("c", Effect.void), 20)
      ]
      expect(yield* after(100, Effect.all(calls, { concurrency: 3 }))).toEqual(["refused", "b", "b"])
      expect(yield* applied).toEqual(["UPDATE b"])
    })
  )

  it.scoped("shows a COMMIT's resolution on its timeline", () =>
    Effect.gen(function* () {
      const { charge, server } = yield* setUp()
      yield* charge
      yield* server.once(/^COMMIT$/, { drop: "reply" })
      const timeline = yield* Timeline.make
      yield* after("5 seconds", timeline.record(charge))
      const sent = (yield* timeline.events).filter(({ _tag }) => _tag === "Sent")
      expect(sent.findIndex(({ detail }) => detail === "ledger")).toBe(multipleStatements ? 3 : 4)
    })
  )

  it.scoped("forgets a key once it has been pruned", () =>
    Effect.gen(function* () {
      const { applied, db } = yield* setUp({ keep: "10 seconds" })
      const call = db.once("key", db`UPDATE account`)
      yield* Effect.all([call, TestClock.adjust("9 seconds"), call])
      expect(yield* applied).toHaveLength(1)
      yield* Effect.all([TestClock.adjust("4 seconds"), call])
      expect(yield* applied).toHaveLength(2)
    })
  )
})

it.effect("FakeServer.layer lets a test lose the reply to the COMMIT of db.once", () =>
  Effect.gen(function* () {
    const server = yield* FakeServer.FakeServer
    const db = yield* Database.Database
    yield* server.on("INSERT INTO charges", { affectedRows: 1 })
    yield* server.once("COMMIT", { drop: "reply" })
    const charge = db.once("order 7", db.write(db`INSERT INTO charges VALUES (7)`))
    const running = yield* Effect.fork(Effect.all([charge, charge]))
    yield* TestClock.adjust("1 second")
    yield* Fiber.join(running)
    expect(yield* server.applied).toHaveLength(1)
  }).pipe(Effect.provide(FakeServer.layer({ database: { ledger: true } })))
)
