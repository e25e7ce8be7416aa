import { Cleanup, type Database } from "@effect-fanout/core"
import type { FakeServer } from "@effect-fanout/core/testing"
import { describe, expect, it } from "@effect/vitest"
import { Effect, Fiber, Stream, TestClock } from "effect"
import { after, expire, onFake, settle, sqlOf } from "./support/onFake.js"

/** Forks one caller of each kind, and a waiter behind them. It needs a pool of four. */
const busy = (db: Database.Database) =>
  Effect.gen(function* () {
    const session = yield* db.session
    const callers = [
      db.write(db`UPDATE slow`),
      db.transaction(Effect.all([db`UPDATE t`, db`UPDATE slow`])),
      Stream.runDrain(db.stream(db`SELECT slow`)),
      session.run(db`UPDATE slow`),
      Effect.delay(db.write(db`UPDATE queued`), 1)
    ]
    const fibers = yield* Effect.forEach(callers, (caller) => Effect.fork(Effect.flip(caller)))
    yield* TestClock.adjust(10)
    return Fiber.joinAll(fibers)
  })
const slow = { slow: { delay: "5 seconds" } } as const

describe("P10: shutdown is bounded, and leaves nothing", () => {
  it.scoped("idle connections close at once, and no timer is left", () =>
    Effect.gen(function* () {
      const { db, fibers, nextConnection, server, shutdown } = yield* onFake()
      yield* nextConnection
      expect(yield* fibers).not.toHaveLength(0)
      yield* after(0, shutdown)
      expect(yield* fibers).toHaveLength(0)
      const { length } = yield* server.log
      expect(yield* Effect.flip(db.query(db`SELECT 1`))).toMatchObject({ _tag: "Rejected", reason: "closed" })
      yield* TestClock.adjust("1 hour")
      expect([yield* server.connections, (yield* server.log).length, (yield* db.stats).open]).toEqual([[], length, 0])
    })
  )

  it.scoped("running statements are killed, and each caller is told the truth", () =>
    Effect.gen(function* () {
      const { db, server, shutdown } = yield* onFake({ maxConnections: 4 }, slow)
      const errors = yield* busy(db)
      yield* after(0, shutdown)
      expect(yield* errors).toMatchObject([
        { _tag: "OutcomeUnknown" },
        { _tag: "SqlError", reason: "interrupted" },
        { _tag: "SqlError", reason: "interrupted" },
        { _tag: "OutcomeUnknown" },
        { _tag: "Rejected", reason: "closed" }
      ])
      expect([yield* server.running, yield* server.connections, yield* server.applied]).toEqual([[], [], []])
      expect(yield* sqlOf(server.statements)).not.toContain("UPDATE queued")
    })
  )

  it.scoped("session.run never calls a write that it sent Rejected, when the session's scope closes under it", () =>
    Effect.gen(function* () {
      const { db, server } = yield* onFake({}, { UPDATE: { replyDelay: "5 seconds" } })
      const start = Effect.flatMap(db.session, (session) => Effect.fork(Effect.flip(session.run(db`UPDATE t`))))
      const error = yield* after(10, Effect.flatMap(Effect.scoped(Effect.zipLeft(start, Effect.sleep(10))), Fiber.join))
      expect([error._tag, yield* sqlOf(server.applied)]).toEqual(["OutcomeUnknown", ["UPDATE t"]])
    })
  )

  it.scoped.each<[string, Database.Options, FakeServer.Faults["kill"]]>([
    ["the policy is a long drain", { cleanup: Cleanup.drain("1 minute") }, undefined],
    ["every KILL QUERY is lost", { cleanup: Cleanup.cancel("1 minute") }, { fate: "lost" }],
    ["KILL QUERY never arrives", {}, ({ target }) => ({ delay: target === "query" ? Infinity : 0 })]
  ])("no write commits afterwards when %s", ([, options, kill]) =>
    Effect.gen(function* () {
      const { db, server, shutdown } = yield* onFake({ maxConnections: 4, ...options }, slow)
      yield* busy(db)
      yield* server.faults({ kill })
      yield* after("1 second", shutdown)
      yield* TestClock.adjust("5 seconds")
      expect([(yield* server.killed).length, yield* server.applied]).toEqual([4, []])
    })
  )

  it.scoped("a silent server costs the clean-up budget, and every socket is closed", () =>
    Effect.gen(function* () {
      const { commands, db, server, shutdown } = yield* onFake({ maxConnections: 4, cleanupBudget: 300 }, slow)
      const errors = yield* busy(db)
      yield* server.silence
      yield* after(300, shutdown)
      expect([(yield* errors).length, (yield* commands("close")).length]).toEqual([5, 4])
      const { length } = yield* server.log
      yield* TestClock.adjust("1 hour")
      expect(yield* server.log).toHaveLength(length)
    })
  )

  it.scoped.each(["connect", "ping", "reset"] as const)("a %s that hangs does not hold it up", (command) =>
    Effect.gen(function* () {
      const { db, nextConnection, server, shutdown } = yield* onFake()
      if (command === "ping") yield* Effect.zipRight(nextConnection, TestClock.adjust("2 seconds"))
      yield* server.faults({ [command]: { delay: Infinity } })
      if (command === "reset") yield* Effect.scoped(db.session)
      yield* expire(db`SELECT 1`)
      yield* after(0, shutdown)
      expect([yield* server.connections, yield* db.stats]).toMatchObject([[], { open: 0, connecting: 0 }])
    })
  )

  it.scoped("a transaction that is between statements is rolled back, and cannot commit", () =>
    Effect.gen(function* () {
      const { db, server, shutdown } = yield* onFake()
      const pause = yield* Effect.makeLatch()
      const caller = yield* Effect.fork(Effect.flip(db.transaction(Effect.zipRight(db`UPDATE t`, pause.await))))
      yield* settle
      yield* after(0, shutdown)
      yield* pause.open
      expect(yield* Fiber.join(caller)).toMatchObject({ _tag: "Rejected", reason: "closed" })
      expect([yield* server.connections, yield* server.applied]).toEqual([[], []])
    })
  )

  it.scoped("a verdict that was waiting for its clean-up still settles", () =>
    Effect.gen(function* () {
      const { db, server, shutdown } = yield* onFake()
      yield* server.faults({ kill: { delay: Infinity } })
      const { unfinished } = yield* expire(db`UPDATE hang`)
      yield* after("1 second", shutdown)
      expect(yield* after(0, unfinished[0]!.verdict)).toMatchObject({ _tag: "Unknown" })
    })
  )
})
