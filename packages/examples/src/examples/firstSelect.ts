import { Effect } from "effect"
import { isDeepStrictEqual } from "node:util"
import { firstSelect } from "../programs/firstSelect.js"
import { stockSession } from "../programs/tables.js"
import { count, scenario } from "../runner/Example.js"

export default scenario({
  name: "first-select",
  about: "Sends a SELECT, waits until its answer is ready, and reaps it. The send does not wait for the rows.",
  run: Effect.fn(function* (timeline) {
    const found = yield* timeline.record(firstSelect(yield* stockSession, 1))
    const rows = found.rows.map(({ id, qty, title }) => [id, title, qty])
    return {
      columns: ["id", "title", "qty"],
      rows,
      checks: {
        "the rows are Чай and Кофе": isDeepStrictEqual(rows, [
          [1, "Чай", 7],
          [2, "Кофе", 4]
        ]),
        "the send returned before any rows": found.afterSend === "Pending",
        "there was exactly one reap": count(yield* timeline.events, "Reaped") === 1
      },
      details: { stateAfterSend: found.afterSend },
      captions: { statements: [`items in stock → ${rows.length} rows`], budget: "2 seconds" }
    }
  })
})
