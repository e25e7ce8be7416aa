import { SqlError } from "@effect-fanout/core"
import { Effect } from "effect"
import { sqlError } from "../programs/sqlError.js"
import { stockSession } from "../programs/tables.js"
import { labelled, scenario } from "../runner/Example.js"

export default scenario({
  name: "sql-error",
  about: "A statement with an unknown column is accepted. Its error comes at the reap, and the session works on.",
  run: Effect.fn(function* (timeline) {
    const session = yield* stockSession
    const { afterSend, error, qty } = yield* timeline.record(sqlError(session, "missing_quantity"))
    const [, , answered, reaped] = yield* timeline.events
    // A name of four parts is a syntax error.
    const other = yield* Effect.merge(sqlError(session, "a.b.c.d"))
    return {
      ...labelled(
        [
          ["accepted", afterSend === "Pending", true],
          ["errno", error?.errno, 1054],
          ["SQLSTATE", error?.sqlState, "42S22"],
          ["then, on the same session", qty, 7]
        ],
        {
          "the error comes at the reap, as SqlError":
            error instanceof SqlError && answered?.detail === "error" && reaped?._tag === "Reaped",
          "another errno is not swallowed": other instanceof SqlError && other.errno === 1064,
          "the message holds no SQL": error !== undefined && !/SELECT|missing_quantity|stock/i.test(error.message)
        }
      ),
      details: { reason: error?.reason, message: error?.message },
      captions: { statements: [`missing_quantity → errno ${error?.errno}`, `qty → ${qty}`], budget: "2 seconds" }
    }
  })
})
