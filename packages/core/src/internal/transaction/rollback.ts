// Undoes a transaction or a savepoint in the background, and says what that proves about its writes.
import { Effect, Exit } from "effect"
import type * as Driver from "../driver/driver.js"
import type { Caller } from "../deadline/caller.js"
import { statementError } from "../outcome/errors.js"
import type { Proof } from "../outcome/writeRecord.js"
import type { PooledConnection } from "../pool/pooledConnection.js"
import type { Target } from "../routing/target.js"
import { textRequest } from "../driver/textRequest.js"
import { tend } from "../pool/upkeep.js"
import { race } from "../runtime/race.js"
import { controlSpan } from "./control.js"
import type { Savepoint } from "./savepoint.js"

/** A savepoint that cannot be rolled back by itself is left to its parent, whose fate its writes then share. */
const leftToParent: Proof = "Applied"

/**
 * What a transaction needs once its link is gone. The server may not have noticed, and would keep its locks. And a write
 * that had no answer may have gone to a table without transactions, which no error then shows.
 */
export const afterLoss = (
  { background }: Target,
  connection: PooledConnection,
  savepoint: Savepoint,
  then: () => void
): void => {
  const { isKilled, link, tenure } = connection
  const { unconfirmed } = savepoint.transaction
  const asks = savepoint.undoable && unconfirmed.size > 0
  if (tenure === "deposed" || (isKilled && !asks)) return then()
  const steps = Effect.gen(function* () {
    if (!isKilled) yield* link.kill("connection")
    if (asks && (yield* link.mayKeepWrites(connection.schema, [...unconfirmed]))) savepoint.taint(undefined)
  })
  background.fork(race(steps, Effect.sleep(background.settings.cleanupBudget)), then)
}

/** If the statement fails, closing the connection makes the server undo the whole. `proofOfClose` is what that counts as. */
export const rollback = (
  { attributes, background }: Target,
  caller: Caller,
  connection: PooledConnection,
  savepoint: Savepoint,
  proofOfClose: Proof,
  then: (proof: Proof) => void
): void => {
  const { parent } = savepoint
  const undone = (proof: Proof) => then(savepoint.undoable ? proof : "Unknown")
  const onceClosed = parent === undefined ? proofOfClose : leftToParent
  if (parent !== undefined && !savepoint.saved) return then(leftToParent)
  if (connection.closed || (parent !== undefined && !connection.link.inTransaction)) return undone(onceClosed)

  const operation = parent === undefined ? "ROLLBACK" : "ROLLBACK TO SAVEPOINT"
  const span = controlSpan(caller, attributes, operation)
  const command = Effect.async<void, Driver.Failure>((resume) => {
    const done = (reply: Driver.Reply) => {
      connection.dirty ||= reply.effects?.changedSession === true
      // Warning 1196 says that a table without transactions keeps its changes.
      if (reply._tag === "Result" && reply.warnings > 0) savepoint.taint(undefined)
      resume(reply._tag === "Result" ? Effect.void : Effect.fail(reply))
    }
    connection.link.send(
      textRequest(parent === undefined ? operation : `${operation} ${savepoint.name}`),
      done,
      () => {}
    )
  })
  tend(background, connection, command, background.settings.cleanupBudget, (failure) => {
    const error = failure && statementError(failure, false)
    caller.trace?.end(span, error === undefined ? Exit.void : Exit.fail(error))
    if (error === undefined) return undone("NotApplied")
    connection.close()
    parent?.abort(error)
    undone(onceClosed)
  })
}
