import { Cleanup, Database, Deadline, Fanout } from "@effect-fanout/core"
import type { FakeServer } from "@effect-fanout/core/testing"
import * as Stock from "@effect/sql/SqlError"
import { describe, expect, it } from "@effect/vitest"
import { Effect, TestClock } from "effect"
import { after, expire, onFake, settle, sqlOf } from "./support/onFake.js"

const hang = { delay: Infinity }

describe("P6: nothing false is said about a write", () => {
  interface Case {
    readonly name: string
    readonly script: FakeServer.Behavior
    readonly kill?: FakeServer.KillFault
    readonly cleanup?: Cleanup.Cleanup
    /** The verdict and what the server really applied: for a plain write, an atomic one, and one in a transaction. */
    readonly said: readonly [string, string | undefined, string]
  }
  // prettier-ignore
  const cases: ReadonlyArray<Case> = [
    { name: "is killed", script: hang, said: ["Unknown no", "NotApplied no", "NotApplied no"] },
    { name: "is killed on MyISAM", script: { ...hang, transactional: false }, said: ["Unknown partly", undefined, "Unknown partly"] },
    { name: "succeeds when killed", script: { ...hang, onKill: {} }, said: ["Unknown yes", "Completed yes", "NotApplied no"] },
    { name: "ends before its KILL", script: { delay: 110 }, kill: { delay: 20 }, said: ["Unknown yes", "Completed yes", "NotApplied no"] },
    { name: "ends after a refused KILL", script: { delay: 110 }, kill: { fate: "refused" }, said: ["Completed yes", "Completed yes", "NotApplied no"] },
    { name: "is drained", script: { delay: 110 }, cleanup: Cleanup.drain(), said: ["Completed yes", "Completed yes", "NotApplied no"] },
    { name: "fails while drained", script: { delay: 110, error: 1062 }, cleanup: Cleanup.drain(), said: ["Unknown no", "NotApplied no", "NotApplied no"] },
    { name: "is never answered", script: { replyDelay: Infinity }, said: ["Unknown yes", "Unknown yes", "Unknown no"] },
    { name: "loses its reply", script: { delay: 110, drop: "reply" }, cleanup: Cleanup.drain(), said: ["Unknown yes", "Unknown yes", "Unknown no"] },
    { name: "is closed under", script: hang, cleanup: Cleanup.close(), said: ["Unknown no", "Unknown no", "Unknown no"] }
  ]

  it.effect.each(cases)("when it outlives its deadline and $name", ({ cleanup, kill, said, script }) =>
    Effect.forEach(["plain", "atomic", "transaction"], (mode, index) =>
      Effect.gen(function* () {
        if (said[index] === undefined) return
        const { db, server } = yield* onFake({ cleanup }, { UPDATE: script })
        yield* server.faults({ kill })
        const write = db.write(db`UPDATE t`, { atomic: mode === "atomic" })
        const error = yield* expire(mode === "transaction" ? db.transaction(write) : write)
        const verdict = yield* after("3 seconds", error.unfinished[0]!.verdict)
        const sent = (yield* server.statements).filter(({ sql }) => sql === "UPDATE t")
        expect([mode, `${verdict._tag} ${sent.map(({ applied }) => applied)}`]).toEqual([mode, said[index]])
        expect(error.retryable).toBe(false)
      }).pipe(Effect.scoped)
    )
  )

  it.scoped.each(["queued", "connecting"])("one that was %s is NotSent, and is not sent later", (phase) =>
    Effect.gen(function* () {
      const { db, server } = yield* onFake({ maxConnections: 1 }, { SELECT: { delay: 200 } })
      if (phase === "connecting") yield* server.faults({ connect: { delay: 200 } })
      else yield* Effect.fork(db`SELECT first`)
      const { retryable, unfinished } = yield* expire(db`UPDATE t`)
      expect([unfinished[0]!.phase, yield* unfinished[0]!.verdict, retryable]).toEqual([
        phase,
        { _tag: "NotSent" },
        true
      ])
      yield* TestClock.adjust(200)
      expect(yield* sqlOf(server.statements)).not.toContain("UPDATE t")
    })
  )

  it.scoped("the deadline tells of writes that completed or were lost under it", () =>
    Effect.gen(function* () {
      const { db } = yield* onFake({}, { lost: { drop: "reply" } })
      const { finished } = yield* expire(Effect.all([db`UPDATE t`, Effect.ignore(db`UPDATE lost`), Effect.never]))
      const verdicts = yield* Effect.all(finished.map(({ verdict }) => verdict))
      expect(verdicts).toMatchObject([{ _tag: "Completed", answer: { affectedRows: 1 } }, { _tag: "Unknown" }])
    })
  )

  // TestClock wakes the later of two sleeps first, and a slow connect makes the write's the later one.
  it.scoped.each([0, 1])("and of one that commits on its very tick (connect: %s ms)", (delay) =>
    Effect.gen(function* () {
      const { db, server } = yield* onFake({ cleanup: Cleanup.drain() }, { UPDATE: { delay: 100 - delay } })
      yield* server.faults({ connect: { delay } })
      const { finished, retryable, unfinished } = yield* expire(db`UPDATE t`)
      const verdicts = yield* Effect.all([...finished, ...unfinished].map(({ verdict }) => verdict))
      expect([verdicts, retryable]).toMatchObject([[{ _tag: "Completed" }], false])
    })
  )

  it.scoped.each(["statement", "reply"] as const)("a lost %s is OutcomeUnknown, and is never sent again", (drop) =>
    Effect.gen(function* () {
      const { db, server } = yield* onFake({}, { UPDATE: { drop } })
      const error = yield* Effect.flip(db.write(db`UPDATE t`, { atomic: true }))
      expect(error).toMatchObject({ _tag: "OutcomeUnknown", cause: { reason: "connectionLost" } })
      expect((yield* Effect.flip(db`UPDATE plain`)).cause).toMatchObject({ _tag: "OutcomeUnknown" })
      yield* TestClock.adjust("1 minute")
      expect(yield* sqlOf(server.statements)).toEqual(["UPDATE t", "UPDATE plain"])
    })
  )

  it.scoped.each(["BEGIN", "SET autocommit = 0"])("after a session's own %s, a write is not Completed", (opening) =>
    Effect.gen(function* () {
      const { db, server } = yield* onFake()
      const pending = yield* Effect.gen(function* () {
        const session = yield* db.session
        yield* session.run(db.unsafe(opening))
        return yield* Effect.tap(session.send(db`UPDATE t`, { atomic: true }), session.reap)
      }).pipe(Effect.scoped)
      yield* settle
      expect([yield* pending.verdict, yield* server.applied]).toEqual([{ _tag: "Unknown" }, []])
    })
  )
})

describe("isRetryable", () => {
  type Use = (db: Database.Database) => Effect.Effect<unknown, unknown>
  const uses: Record<string, Use> = {
    query: (db) => db.query(db`SELECT fault`),
    atomic: (db) => db.write(db`UPDATE fault`, { atomic: true }),
    write: (db) => db.write(db`UPDATE fault`),
    plain: (db) => db`UPDATE fault`,
    transaction: (db) => db.transaction(Effect.all([db`UPDATE t`, db`UPDATE fault`])),
    withTransaction: (db) => db.withTransaction(Effect.all([db`UPDATE t`, db`UPDATE fault`])),
    afterDdl: (db) => db.transaction(Effect.all([db`UPDATE t`, db`DROP TABLE t`, db`UPDATE fault`])),
    fanoutOfReads: (db) => Fanout.all([db.query(db`SELECT 1`), db.query(db`SELECT fault`)]),
    fanoutWithWrite: (db) => Fanout.all([db.write(db`UPDATE t`), db.query(db`SELECT fault`)])
  }
  const undone = ["query", "transaction", "withTransaction", "fanoutOfReads"]

  it.scoped.each<[string, FakeServer.Behavior, ReadonlyArray<string>]>([
    ["a deadlock", { error: 1213 }, [...undone, "atomic"]],
    ["a lock wait timeout", { error: 1205 }, [...undone, "atomic"]],
    ["a lost reply", { drop: "reply" }, undone],
    ["a duplicate key", { error: 1062 }, []],
    ["a passed deadline", hang, ["query", "fanoutOfReads"]]
  ])("after %s holds only where nothing was applied", ([, fault, expected]) =>
    Effect.gen(function* () {
      const { db } = yield* onFake({}, { DROP: {}, fault: { delay: 1, ...fault } })
      const retryable = yield* Effect.filter(Object.keys(uses), (name) =>
        Effect.map(after(100, Effect.flip(Deadline.within(uses[name]!(db), 100))), Database.isRetryable)
      )
      expect(retryable.sort()).toEqual([...expected].sort())
    })
  )

  it.scoped.each<[FakeServer.CommandFault, boolean]>([
    [{ drop: true }, true],
    [{ delay: Infinity }, true],
    [{ error: 1040 }, true],
    [{ error: 1045 }, false],
    [{ error: 1049 }, false]
  ])("for a write whose connect fails: %j", ([connect, expected]) =>
    Effect.gen(function* () {
      const { db, server } = yield* onFake()
      yield* server.faults({ connect })
      expect(Database.isRetryable(yield* after("10 seconds", Effect.flip(db`UPDATE t`)))).toBe(expected)
    })
  )

  it.scoped("holds for an overloaded pool, and not for a closed one, a lost COMMIT or a stranger's error", () =>
    Effect.gen(function* () {
      const { db, shutdown } = yield* onFake({ maxConnections: 1, maxWaiting: 0 }, { COMMIT: { drop: "reply" } })
      const overloaded = yield* Effect.scoped(Effect.zipRight(db.session, Effect.flip(db`UPDATE t`)))
      const lostCommit = yield* Effect.flip(db.withTransaction(db`UPDATE t`))
      yield* shutdown
      const strangers = [new Stock.SqlError({ cause: { errno: 1213 } }), { retryable: true }, undefined]
      const errors = [overloaded, lostCommit, yield* Effect.flip(db`UPDATE t`), ...strangers]
      expect(errors.map(Database.isRetryable)).toEqual([true, false, false, false, false, false])
    })
  )

  it.scoped("lets Effect.retry apply a deadlocked transaction exactly once", () =>
    Effect.gen(function* () {
      const { db, server } = yield* onFake()
      yield* server.once("UPDATE b", { error: 1213 })
      yield* Effect.retry(db.transaction(Effect.all([db`UPDATE a`, db`UPDATE b`])), { while: Database.isRetryable })
      expect(yield* sqlOf(server.applied)).toEqual(["UPDATE a", "UPDATE b"])
    })
  )
})
