// Statements that run in order on a held connection, in as few round trips as they allow.
import { type Effect, Exit } from "effect"
import { awaitExecution, type Execution, type ExecutionExit } from "../statement/execution.js"
import type { HeldConnection } from "./heldConnection.js"

/** Makes an execution that is not yet started. */
export type Step = (done: (exit: ExecutionExit) => void) => Execution

/** Gives how each step ended. One that did not run because an earlier one failed has `undefined`. */
export const inOrder = (
  held: HeldConnection,
  steps: ReadonlyArray<Step>
): Effect.Effect<ReadonlyArray<ExecutionExit | undefined>> =>
  awaitExecution((done) => {
    const exits = new Array<ExecutionExit | undefined>(steps.length).fill(undefined)
    const open = new Set(steps.keys())
    let stopAt = steps.length
    const stopAfter = (failed: number) => {
      // One that has been sent was lost with the failed one, and will say so itself.
      for (; stopAt > failed + 1; stopAt--) {
        const later = executions[stopAt - 1] as Execution
        if (!later.sent && open.delete(stopAt - 1)) later.abandon()
      }
    }
    const executions = steps.map((step, at) =>
      step((exit) => {
        exits[at] = exit
        open.delete(at)
        if (Exit.isFailure(exit)) stopAfter(at)
        if (open.size === 0) done(Exit.succeed(exits))
      })
    )
    held.atOnce(() => executions.forEach((execution, at) => open.has(at) && execution.start()))
    // Last first, so that none gets the turn of one before it.
    return { abandon: () => executions.toReversed().forEach((execution) => execution.abandon()) }
  })
