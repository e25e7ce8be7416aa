import { type Database, Deadline, OutcomeUnknown, Rejected, SqlError } from "@effect-fanout/core"
import { Mysql } from "@effect-fanout/mysql"
import { LocalServer } from "@effect-fanout/mysql/testing"
import * as Reactivity from "@effect/experimental/Reactivity"
import { expect, it, layer } from "@effect/vitest"
import { Context, Effect, Layer } from "effect"
import { report } from "../src/soak/report.js"
import { soak } from "../src/soak/soak.js"
import { Tally } from "../src/soak/tally.js"
import { WriteLog } from "../src/soak/writeLog.js"

const Server = Context.GenericTag<LocalServer.LocalServer>("Server")

const run = (options = {}) =>
  Effect.flatMap(Server, (server) =>
    soak(server, {
      seed: 1,
      seconds: Infinity,
      operations: 400,
      faults: false,
      ledger: true,
      patience: "10 seconds",
      ...options
    })
  )

/** The database, with some of its members replaced. */
const altered = (db, members) => Object.assign((...args) => db(...args), db, members)
const sqlOf = (statement) => statement.compile()[0]
const isEcho = (statement) => sqlOf(statement).includes("SLEEP(?) AS woken")
const another = (db) => Mysql.make(db.config).pipe(Effect.provide(Reactivity.layer), Effect.orDie)

/** Replaces `db.write` for single inserts that are declared atomic. */
const writes = (replace) => (db) =>
  Effect.succeed(
    altered(db, {
      write: (statement, options) => (options?.atomic ? replace : (same) => same)(db.write(statement, options))
    })
  )

/** Replaces `db.query` for the load's own reads. The hedged ones, which come with no options, need real queries. */
const reads = (db, replace) =>
  altered(db, {
    query: (statement, options) =>
      options !== undefined && isEcho(statement) ? replace(db.query(statement, options)) : db.query(statement, options)
  })

/** For each check, a database that breaks it. */
const broken = {
  answers: (db) => {
    let last
    return Effect.succeed(
      reads(
        db,
        Effect.map((rows) => (last ??= rows))
      )
    )
  },
  completed: writes(() => Effect.succeed({ _tag: "Done" })),
  notApplied: writes(Effect.zipRight(Effect.fail(new Rejected({ reason: "overloaded", message: "A lie." })))),
  ledger: (db) => {
    const cause = new SqlError({ reason: "connectionLost", message: "Lost." })
    const transaction = () => Effect.fail(new OutcomeUnknown({ message: "No id.", cause }))
    return Effect.succeed(altered(db, { transaction }))
  },
  once: (db) => Effect.succeed(altered(db, { once: (_key, effect) => db.transaction(effect) })),
  bystanders: (db: Database.Database) => {
    const killed = Effect.flatMap(db.session, (session) => session.run(db.unsafe(`KILL QUERY ${session.connectionId}`)))
    return Effect.succeed(reads(db, () => Effect.scoped(killed)))
  },
  diagnoses: (db) => {
    const blameLock = (error) => {
      for (const work of error.unfinished ?? []) work.diagnosis = Effect.succeed({ _tag: "RowLock", table: "gate" })
    }
    const late = Deadline.within(db.query(db`SELECT SLEEP(1)`), 1)
    return Effect.succeed(reads(db, () => Effect.tapError(late, (error) => Effect.sync(() => blameLock(error)))))
  },
  running: (db) =>
    Effect.gen(function* () {
      const other = yield* another(db)
      yield* Effect.forkScoped(other`SELECT id FROM gate FOR UPDATE`)
      return db
    }),
  pool: (db) => Effect.as(Effect.orDie(db.session), db),
  heap: (db) => {
    const kept = []
    return Effect.succeed(reads(db, (read) => Effect.suspend(() => (kept.push(Array(20_000).fill(0.5)), read))))
  },
  callers: (db) => {
    let first = true
    const hang = Deadline.detach(Effect.uninterruptible(Effect.never))
    return Effect.succeed(reads(db, (read) => Effect.suspend(() => (first ? ((first = false), hang) : read))))
  }
}

layer(Layer.scoped(Server, LocalServer.make()), { excludeTestServices: true, timeout: "2 minutes" })(
  "the soak",
  (it) => {
    it.effect("passes the real database, and stops after the operations asked for", () =>
      Effect.gen(function* () {
        const result = yield* run({ patience: "30 seconds" })
        expect(report(result)).not.toContain("FAIL")
        expect(result.tally.operations.total).toBe(400)
        expect(result.log.verdicts.get("Completed")).toBeGreaterThan(0)
      })
    )

    for (const [check, wrap] of Object.entries(broken)) {
      it.effect(`fails its check of ${check} when that is broken`, () =>
        Effect.gen(function* () {
          const result = yield* run({ wrap, patience: "3 seconds" })
          expect([...result.tally.breaches.keys()]).toContain(check)
          expect(report(result)).toContain("FAIL")
        })
      )
    }
  }
)

for (const [verdict, copies, check] of [
  ["Completed", 4, "completed"],
  ["Completed", 1, "completed"],
  ["NotSent", 2, "notApplied"],
  ["Unknown", 4, "unknown"],
  ["Unknown", 1, "unknown"],
  ["Unknown", 2, undefined]
] as const) {
  it(`judges ${copies} rows of a ${verdict} write that has two`, () => {
    const [log, tally] = [new WriteLog(), new Tally()]
    // Far enough for the log to have grown.
    for (let id = log.open(); id <= 3000; id = log.open()) log.record(id, id === 7 ? verdict : "NotSent")
    log.audit([{ id: 7, copies, parts: 2 }], tally)
    expect([...tally.breaches.keys()]).toEqual(check === undefined ? [] : [check])
  })
}
