import { Database, Deadline, Session } from "@effect-fanout/core"
import { Effect } from "effect"
import type { Item } from "./tables.js"

/** One SELECT in three steps: send, wait, reap. */
export const firstSelect = Effect.fn(
  function* (session: Session.Session, atLeast: number) {
    const db = yield* Database.Database
    const pending = yield* session.send(
      db<Item>`SELECT id, title, qty FROM stock WHERE qty >= ${atLeast} ORDER BY id LIMIT 2`
    )
    // The server is at work, and we are free to do something else.
    const afterSend = yield* session.state

    yield* Session.wait([session])
    const { rows } = yield* pending.await
    return { afterSend, rows }
  },
  Effect.scoped,
  Deadline.within("2 seconds")
)
