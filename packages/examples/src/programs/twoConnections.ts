import { Database, Deadline, Session } from "@effect-fanout/core"
import { Effect } from "effect"

/** Two statements side by side under one deadline, each reaped as soon as it is ready. */
export const twoConnections = Effect.fn(
  function* (stock: Session.Session, orders: Session.Session) {
    const db = yield* Database.Database
    yield* stock.send(db`SELECT SUM(qty) + (SELECT SLEEP(0.02)) AS n FROM stock`)
    yield* orders.send(db`SELECT COUNT(*) + (SELECT SLEEP(0.01)) AS n FROM orders WHERE status = ${"paid"}`)

    const answers = new Map<Session.Session, number>()
    while (answers.size < 2) {
      const ready = yield* Session.wait([stock, orders].filter((session) => !answers.has(session)))
      const { rows } = yield* ready.reap
      answers.set(ready, Number(rows[0]?.n))
    }
    return { totalStock: answers.get(stock), paidOrders: answers.get(orders), finished: [...answers.keys()] }
  },
  Effect.scoped,
  Deadline.within("2 seconds")
)
