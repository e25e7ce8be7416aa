// What the library's errors say about a write, read as a careful caller would.
import {
  Database,
  Deadline,
  type DeadlineExceeded,
  type OutcomeUnknown,
  type Rejected,
  type SqlError,
  type Verdict
} from "@effect-fanout/core"
import { Data, Effect } from "effect"
import type { Tally } from "./tally.js"
import type { Said } from "./writeLog.js"

/** The load's own reasons to fail: it rolls a transaction back, or leaves without a deadline. */
export class GaveUp extends Data.TaggedError("GaveUp") {}

export type Failure = SqlError | Rejected | OutcomeUnknown | DeadlineExceeded | GaveUp

/** What an error says about the one write, or the one transaction, under it. */
export const verdictOf = (error: Failure): Effect.Effect<Verdict> => {
  if (error._tag === "DeadlineExceeded") {
    const work = [...error.finished, ...error.unfinished].find(({ writes }) => writes)
    return work === undefined || error.retryable ? Effect.succeed({ _tag: "NotSent" }) : work.verdict
  }
  const undone = error._tag === "GaveUp" || error._tag === "Rejected" || Database.isRetryable(error)
  return Effect.succeed({ _tag: undone ? "NotApplied" : "Unknown" })
}

/** No fault of the soak keeps the server away for this many tries. */
const tries = 50

const resolve = (db: Database.Database, id: string): Effect.Effect<Said> =>
  Effect.gen(function* () {
    for (let left = tries; left > 0; left--) {
      const said = yield* Effect.match(Deadline.within(db.resolve(id), "1 second"), {
        onSuccess: ({ _tag }): Said => _tag,
        onFailure: (): Said => "Unknown"
      })
      if (said !== "Unknown") return said
      yield* Effect.sleep("500 millis")
    }
    return "Unknown"
  })

/** The verdict of a transaction that has a ledger row. Where the library gave up waiting, its id is resolved. */
export const ledgerVerdictOf = (db: Database.Database, tally: Tally, error: Failure): Effect.Effect<Said> =>
  Effect.gen(function* () {
    const told = error._tag === "SqlError" ? "NotApplied" : (yield* verdictOf(error))._tag
    const id = error._tag === "DeadlineExceeded" || error._tag === "OutcomeUnknown" ? error.transactionId : undefined
    const said = told === "Unknown" && id !== undefined ? yield* resolve(db, id) : told
    const how = told !== said ? " by db.resolve" : id === undefined ? "" : " after the deadline"
    tally.transactions.add(`${said}${how}`)
    tally.expect("ledger", said !== "Unknown", () => `${error._tag} with the id ${id}: ${error.message}`)
    return said
  })
