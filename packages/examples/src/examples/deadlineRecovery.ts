import { Cleanup } from "@effect-fanout/core"
import { Array, Duration, Effect } from "effect"
import { deadlineRecovery } from "../programs/deadlineRecovery.js"
import { plainSession } from "../programs/tables.js"
import { count, labelled, scenario } from "../runner/Example.js"

export default scenario({
  name: "deadline-recovery",
  about:
    "The deadline has passed before the wait begins, so nothing is polled. " +
    "Clean-up drains the answer under a budget of its own, and the session works on.",
  run: Effect.fn(function* (timeline) {
    const program = deadlineRecovery(yield* plainSession, Duration.zero, Cleanup.drain("2 seconds"))
    const { next, verdict, waited } = yield* timeline.record(program)
    const events = yield* timeline.events
    const beforeDrain = Array.takeWhile(events, ({ _tag }) => _tag !== "Drained")
    const drained = verdict._tag === "Completed" ? verdict.answer.rows[0]?.n : undefined
    return {
      ...labelled(
        [
          ["the wait", waited._tag, "DeadlineExceeded"],
          ["polls", count(events, "Poll"), 0],
          ["drained, from the verdict", drained, 21],
          ["then, on the same session", next, 22]
        ],
        {
          "nothing was reaped under the dead deadline": count(beforeDrain, "Reaped") === 0,
          "no KILL was sent": count(events, "Kill") === 0,
          "no new statement was sent before the drain": count(beforeDrain, "Sent") === 1,
          "there was exactly one clean-up reap": count(events, "Drained") === 1
        }
      ),
      details: { verdict: verdict._tag },
      captions: { statements: [`abandoned → verdict has ${drained}`, `next statement → ${next}`] }
    }
  })
})
