// What users hand in and match on: a driver with only the release's members, a FakeServer script, and every union.
import {
  Database,
  Deadline,
  type Driver,
  Fanout,
  type Inexact,
  type Rejected,
  type Replicas,
  type Session,
  type SqlErrorReason,
  type Timeline,
  type Verdict,
  type Work
} from "@effect-fanout/core"
import { FakeServer } from "@effect-fanout/core/testing"
import { Reactivity } from "@effect/experimental"
import { MysqlClient } from "@effect/sql-mysql2"
import { Effect, Fiber, TestClock, TestContext } from "effect"

const show = (label: string, value: unknown) => console.log(label, JSON.stringify(value))

/** It compiles only while `Union` has exactly these members, as an exhaustive `switch` would. */
const exactly =
  <Union extends string>() =>
  <const All extends ReadonlyArray<Union>>(..._all: All & ([Union] extends [All[number]] ? unknown : never)) => {}

exactly<Rejected["reason"]>()("idle", "busy", "closed", "overloaded", "invalid", "stale")
exactly<Inexact["reason"]>()("type", "value", "mismatch", "order", "ties")
exactly<Verdict["_tag"]>()("NotSent", "NotApplied", "Completed", "Unknown")
exactly<Work["phase"]>()("connecting", "queued", "running", "answered")
exactly<Session.State>()("Idle", "Pending", "Ready", "Cleaning", "Closed")
exactly<Replicas.Status["state"]>()("ready", "failing", "stale")
exactly<FakeServer.Event["_tag"]>()("Statement", "Kill", "Command", "Breach")
exactly<Timeline.Event["_tag"]>()(
  "Sent",
  "Ready",
  "Reaped",
  "Poll",
  "Deadline",
  "Cleanup",
  "Kill",
  "Drained",
  "Cleaned"
)
exactly<SqlErrorReason>()(
  "accessDenied",
  "connectionFailed",
  "connectionLost",
  "constraint",
  "deadlock",
  "duplicate",
  "interrupted",
  "lockWaitTimeout",
  "readOnly",
  "statementTimeout",
  "syntax",
  "tooManyConnections",
  "tooManyRows",
  "unknownColumn",
  "unknownDatabase",
  "unknownTable",
  "other"
)

/** Answers each statement with its own text. */
const echo: Driver.Driver = {
  attributes: { "db.system.name": "echo" },
  compiler: MysqlClient.makeCompiler,
  open: () => {
    let inTransaction = false
    const send: Driver.Link["send"] = ({ params, sql }, done) => {
      inTransaction = sql === "BEGIN" || (inTransaction && sql !== "COMMIT" && sql !== "ROLLBACK")
      setImmediate(() => done({ _tag: "Result", raw: [{ sql, params }], affectedRows: 0, insertId: 0, warnings: 0 }))
    }
    return {
      id: 1,
      get inTransaction() {
        return inTransaction
      },
      autocommit: true,
      connect: Effect.void,
      ping: Effect.void,
      reset: Effect.void,
      use: () => Effect.void,
      send,
      stream: (request, done) => (send(request, done, () => {}), { pause: () => {}, resume: () => {} }),
      kill: () => Effect.succeed("absent"),
      close: () => {}
    }
  }
}

await Effect.gen(function* () {
  const db = yield* Database.make(echo, { maxConnections: 2 })
  show("own driver", yield* Fanout.all([db`SELECT ${1}`, db.transaction(db.query(db`SELECT ${"two"}`))]))
}).pipe(Effect.scoped, Effect.provide(Reactivity.layer), Effect.runPromise)

await Effect.gen(function* () {
  const server = yield* FakeServer.make({
    script: [
      ["SELECT", { rows: [{ n: 1 }], delay: "20 millis" }],
      ["UPDATE", { delay: Infinity }]
    ]
  })
  const db = yield* server.database()
  const work = Fanout.all({ read: db.query(db`SELECT 1`), write: db.write(db`UPDATE t`, { atomic: true }) })
  const fiber = yield* Effect.fork(Effect.flip(Deadline.within(work, "100 millis")))
  yield* TestClock.adjust("1 second")
  const error = yield* Fiber.join(fiber)
  show("fake server", error._tag === "DeadlineExceeded" && [error.branches, (yield* error.verdict)._tag])
  show(
    "killed",
    (yield* server.killed).map(({ sql }) => sql)
  )
  show("breaches", yield* server.breaches)
}).pipe(Effect.scoped, Effect.provide(TestContext.TestContext), Effect.runPromise)
