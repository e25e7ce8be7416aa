import { Database, Deadline, Session } from "@effect-fanout/core"
import { Effect } from "effect"

/** Takes from item 1 if it has enough. With `affectedRows: "changed"`, the count says whether anything changed. */
export const updateResult = Effect.fn(
  function* (session: Session.Session, amount: number) {
    const db = yield* Database.Database
    yield* session.send(db`UPDATE stock SET qty = qty - ${amount} WHERE id = 1 AND qty >= ${amount}`)
    const afterSend = yield* session.state

    yield* Session.wait([session])
    const answer = yield* session.reap
    // The count is in the answer, so a later statement cannot overwrite it.
    const { rows } = yield* session.run(db<{ qty: number }>`SELECT qty FROM stock WHERE id = 1`)
    return { afterSend, answer, left: rows[0]?.qty }
  },
  Effect.scoped,
  Deadline.within("2 seconds")
)
