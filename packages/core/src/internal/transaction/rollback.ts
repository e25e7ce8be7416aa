import { Effect } from "effect"
import type * as Driver from "../../Driver.js"
import { statementError } from "../outcome/errors.js"
import type { BackgroundTasks } from "../pool/backgroundTasks.js"
import type { Savepoint, Outcome } from "./savepoint.js"
import type { PooledConnection } from "../pool/pooledConnection.js"
import { tend, textRequest } from "../pool/upkeep.js"

export const savepointOf = (level: Savepoint): string => `effect_sql_${level.depth}`

/** Undoes a level in the background. If that fails, closing the connection makes the server undo the whole. */
export const rollback = (
  background: BackgroundTasks,
  slot: PooledConnection,
  level: Savepoint,
  then: (outcome: Outcome) => void
): void => {
  const { parent } = level
  if (slot.closed) return then("unknown")
  // The savepoint is gone with the transaction, or was never set. Its writes, if any, go the way of the parent's.
  if (parent !== undefined && !level.saved) return then("committed")
  if (parent !== undefined && !slot.link.inTransaction) return then(level.undoable ? "committed" : "unknown")

  let complete = false
  const sql = parent === undefined ? "ROLLBACK" : `ROLLBACK TO SAVEPOINT ${savepointOf(level)}`
  const command = Effect.async<void, Driver.Failure>((resume) => {
    const done = (reply: Driver.Reply) => {
      // Warning 1196 says that a table without transactions keeps its changes.
      complete = reply._tag === "Result" && reply.warnings === 0
      if (reply._tag === "Result" && !complete && level.undoable) level.transaction.state = "tainted"
      resume(reply._tag === "Result" ? Effect.void : Effect.fail(reply))
    }
    slot.link.send(textRequest(sql), done, () => {})
  })
  tend(background, slot, command, background.settings.cleanupBudget, (failure) => {
    if (failure !== undefined) {
      slot.close()
      parent?.abort(statementError(failure, false))
    }
    then(complete && level.undoable ? "rolledBack" : "unknown")
  })
}
