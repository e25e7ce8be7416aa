import { type Cleanup, Database, Deadline, Session } from "@effect-fanout/core"
import { type Duration, Effect } from "effect"

/** Gives up on a statement at a deadline, learns what became of it, and goes on with the same session. */
export const deadlineRecovery = Effect.fn(function* (
  session: Session.Session,
  budget: Duration.Duration,
  cleanup: Cleanup.Cleanup
) {
  const db = yield* Database.Database
  const { pending, waited } = yield* Effect.gen(function* () {
    const pending = yield* session.send(db<{ n: number }>`SELECT 21 + SLEEP(0.04) AS n`, { cleanup })
    const waited = yield* Session.wait([session]).pipe(
      Effect.andThen(pending.await),
      Deadline.within(budget),
      Effect.catchTag("DeadlineExceeded", Effect.succeed)
    )
    return { pending, waited }
  }).pipe(Effect.scoped) // The clean-up runs here, under a budget of its own.

  const verdict = yield* pending.verdict
  if ((yield* session.state) === "Closed") return { waited, verdict, next: undefined }

  const { rows } = yield* session.run(db<{ n: number }>`SELECT 22 AS n`).pipe(Deadline.within("2 seconds"))
  return { waited, verdict, next: rows[0]?.n }
})
