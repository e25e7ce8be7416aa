import { Database, Deadline, type Verdict } from "@effect-fanout/core"
import { type Duration, Effect } from "effect"

/** Takes 2 of an item, and says what is proven about that. Only `NotSent` and `NotApplied` are safe to send again. */
export const takeTwo = Effect.fn(function* (id: number, options: { within: Duration.Duration; atomic: boolean }) {
  const db = yield* Database.Database
  // `atomic` declares one statement on transactional tables, which makes the server's answer to a KILL a proof.
  const write = db.write(db`UPDATE stock SET qty = qty - 2 WHERE id = ${id}`, { atomic: options.atomic })

  return yield* write.pipe(
    Deadline.within(options.within),
    Effect.map((answer): Verdict => ({ _tag: "Completed", answer })),
    Effect.catchTags({
      // We are back on time. The verdict comes a moment later, when the clean-up has ended.
      DeadlineExceeded: (error) => error.verdict,
      OutcomeUnknown: ({ cause }) => Effect.succeed<Verdict>({ _tag: "Unknown", error: cause })
    })
  )
})
