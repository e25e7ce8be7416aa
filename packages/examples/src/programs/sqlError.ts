import { Database, Deadline, Session } from "@effect-fanout/core"
import { Effect } from "effect"

/** Reads a column of item 1, and falls back on `qty` if there is no such column. */
export const sqlError = Effect.fn(
  function* (session: Session.Session, column: string) {
    const db = yield* Database.Database
    const select = (name: string) => db<{ n: number }>`SELECT ${db(name)} AS n FROM stock WHERE id = 1`

    // Neither the send nor the wait fails: an error is an answer too, and comes at the reap.
    const pending = yield* session.send(select(column))
    const afterSend = yield* session.state
    yield* Session.wait([session])

    return yield* pending.await.pipe(
      Effect.map(({ rows }) => ({ afterSend, error: undefined, qty: rows[0]?.n })),
      Effect.catchTag("SqlError", (error) =>
        error.errno === 1054
          ? Effect.map(session.run(select("qty")), ({ rows }) => ({ afterSend, error, qty: rows[0]?.n }))
          : Effect.fail(error)
      )
    )
  },
  Effect.scoped,
  Deadline.within("2 seconds")
)
