import type { Answer } from "@effect-fanout/core"
import { Effect } from "effect"
import { stockSession } from "../programs/tables.js"
import { updateResult } from "../programs/updateResult.js"
import { count, labelled, scenario } from "../runner/Example.js"

const affected = (answer: Answer) => (answer._tag === "Done" ? answer.affectedRows : undefined)

export default scenario({
  name: "update-result",
  about: "An UPDATE answers with a count in place of rows. The count belongs to the answer, and not to the connection.",
  config: { affectedRows: "changed" },
  run: Effect.fn(function* (timeline) {
    const session = yield* stockSession
    const { afterSend, answer, left } = yield* timeline.record(updateResult(session, 2))
    const reaps = count(yield* timeline.events, "Reaped")
    const unchanged = yield* updateResult(session, 0)
    return {
      ...labelled(
        [
          ["accepted", afterSend === "Pending", true],
          ["rows in the answer", answer.rows.length, 0],
          ["rows affected", affected(answer), 1],
          ["left in stock", left, 5]
        ],
        {
          "the count outlives the next statement": reaps === 2 && affected(answer) === 1,
          "a row that matches but does not change is not counted": affected(unchanged.answer) === 0
        }
      ),
      details: { answer },
      captions: {
        statements: [`take 2 → ${affected(answer)} row affected`, `what is left → ${left}`],
        budget: "2 seconds"
      }
    }
  })
})
