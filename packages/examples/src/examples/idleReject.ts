import { Effect } from "effect"
import { idleReject } from "../programs/idleReject.js"
import { plainSession } from "../programs/tables.js"
import { count, labelled, scenario } from "../runner/Example.js"

export default scenario({
  name: "idle-reject",
  about: "A poll reports a session that has nothing pending as rejected, and goes on waiting for the others.",
  run: Effect.fn(function* (timeline) {
    const [busy, idle] = [yield* plainSession, yield* plainSession]
    const { answer, first, last, later } = yield* timeline.record(idleReject(busy, [idle]))
    const events = yield* timeline.events
    const [rejected] = last.rejected
    const onIdle = events.filter(({ connection }) => connection === idle.connectionId).map(({ _tag }) => _tag)
    return {
      ...labelled(
        [
          ["rejected", last.rejected.length, 1],
          ["from the busy session", answer, 42],
          ["then, from the idle session", later[0], 9]
        ],
        {
          "the idle one is Rejected(idle)": rejected?.session === idle && rejected.error.reason === "idle",
          "it is not reaped until it has a statement": onIdle.join() === "Sent,Ready,Reaped",
          "it is reported even when nothing is ready": first.ready.length === 0 && first.rejected[0]?.session === idle,
          "the busy one is reaped once": count(events, "Reaped", busy.connectionId) === 1
        }
      ),
      details: { message: rejected?.error.message },
      captions: {
        statements: [`slow answer → ${answer}`, `still works → ${later[0]}`],
        notes: [
          {
            connection: idle.connectionId,
            label: "polled with nothing pending",
            result: `Rejected(${rejected?.error.reason})`,
            at: events.filter(({ _tag }) => _tag === "Poll").map(({ at }) => at)
          }
        ],
        budget: "2 seconds"
      }
    }
  })
})
