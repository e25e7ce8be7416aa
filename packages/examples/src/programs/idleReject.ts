import { Database, Deadline, Session } from "@effect-fanout/core"
import { Effect } from "effect"

/** Polls a busy session together with others that have nothing pending, and then uses those. */
export const idleReject = Effect.fn(
  function* (busy: Session.Session, others: ReadonlyArray<Session.Session>) {
    const db = yield* Database.Database
    const pending = yield* busy.send(db<{ n: number }>`SELECT 42 + SLEEP(0.02) AS n`)

    // A slice of zero looks without waiting.
    const first = yield* Session.poll([busy, ...others], 0)
    let last = first
    while (last.ready.length === 0) last = yield* Session.poll([busy, ...others], "10 millis")
    const answer = yield* pending.await

    // A rejection only says that there was nothing to wait for. The session still works.
    const later = yield* Effect.forEach(last.rejected, ({ session }) => session.run(db<{ n: number }>`SELECT 9 AS n`))
    return { first, last, answer: answer.rows[0]?.n, later: later.map(({ rows }) => rows[0]?.n) }
  },
  Effect.scoped,
  Deadline.within("2 seconds")
)
