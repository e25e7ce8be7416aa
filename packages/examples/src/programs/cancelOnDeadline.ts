import { Database, Fanout } from "@effect-fanout/core"
import { Effect } from "effect"

/** Four reads under one deadline. Those that are still running when it passes are stopped on the server. */
export const cancelOnDeadline = Effect.flatMap(Database.Database, (db) =>
  Fanout.all(
    {
      stock: db.query(db`SELECT SUM(qty) + (SELECT SLEEP(0.04)) AS n FROM stock`),
      titles: db.query(db`SELECT title, SLEEP(0.03) AS pause FROM stock`),
      // This one would take half a minute.
      forecast: db.query(db`SELECT id, SLEEP(10) AS pause FROM stock`),
      // This one waits for as long as somebody else holds the row.
      "locked row": db.query(db`SELECT qty FROM stock WHERE id = 1 FOR UPDATE`)
    },
    { within: "300 millis" }
  )
)
