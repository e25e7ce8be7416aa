// What is known about a transaction on the server, and about each savepoint in it.
import type { Effect } from "effect"
import type * as Driver from "../driver/driver.js"
import type { Rejected } from "../../Errors.js"
import { countApplied, type DeadlineNode } from "../deadline/deadlineNode.js"
import { closed, type Fault, invalid, statementError } from "../outcome/errors.js"
import type { StatementFacts } from "../sql/facts.js"
import { mayFailACommit, meaningOf } from "../outcome/reasons.js"
import { type Proof, WriteRecord } from "../outcome/writeRecord.js"
import type { PooledConnection } from "../pool/pooledConnection.js"
import type { Enclosure } from "../routing/source.js"
import type { Characteristics } from "./options.js"

/** The server's transaction, which all its savepoints share. */
export class ServerTransaction {
  /**
   * - `whole`: a ROLLBACK would undo everything.
   * - `tainted`: a statement may have committed.
   * - `over`: one did, and later statements commit as they run.
   * - `gone`: like `over`, but the statement that ended it may have rolled it back.
   */
  state: "whole" | "tainted" | "over" | "gone" = "whole"
  /** How many of its statements may have changed data. */
  writes = 0
  /** One of them was more than a SELECT that calls a function. */
  surelyWrote = false
  /** A write was sent after it had ended, and so committed by itself. */
  wroteAfterEnd = false
  /** Migrations put conditional DDL in a string, and run it with a later EXECUTE. */
  mentionedDdl = false
  /** A named lock outlasts a ROLLBACK. */
  tookLock = false
  /** Statements that would end it are refused, since `db.once` could no longer take its key back. */
  indivisible = false
  /** DDL, and a write after it, is cancelled like any statement when its caller has gone. */
  cancelsDdl = false

  constructor(readonly characteristics: Characteristics) {}

  get isOpen(): boolean {
    return this.state === "whole" || this.state === "tainted"
  }
}

/** The outermost one stands for the transaction itself. */
export class Savepoint implements Enclosure {
  readonly depth: number
  readonly record: WriteRecord
  /** To run after the COMMIT. Unset once its body has ended. */
  hooks: Array<Effect.Effect<void>> | undefined = []
  /** Whether it is known to be set on the server. An older one of the same name must not be rolled back to. */
  saved = false
  /** Set once it can only roll back. */
  private rollbackOnly: Rejected | undefined
  private isAborted = false

  constructor(
    readonly parent: Savepoint | undefined,
    readonly transaction: ServerTransaction,
    private readonly refuseWaiting: () => void
  ) {
    this.depth = parent === undefined ? 0 : parent.depth + 1
    this.record = new WriteRecord(parent?.record)
  }

  get name(): string {
    return `effect_sql_${this.depth}`
  }

  get undoable(): boolean {
    return this.transaction.state === "whole"
  }

  get mayBeReadOnly(): boolean {
    return this.transaction.characteristics.mayBeReadOnly
  }

  settle(proof: Proof): void {
    this.record.settle(this.transaction.state === "gone" ? "Unknown" : proof)
  }

  /** Why a statement may not run in it. Without `facts`, why it may not be kept or nested in. */
  refusalOf(facts: StatementFacts | undefined): Rejected | undefined {
    if (facts === undefined) return this.rollbackOnly
    if (this.rollbackOnly !== undefined) return facts.releasesNamedLock ? undefined : this.rollbackOnly
    if (!this.transaction.indivisible || !facts.endsTransaction) return undefined
    return invalid("DDL, COMMIT and the like cannot run in db.once, since they would end its transaction.")
  }

  mustFinish(facts: StatementFacts): boolean {
    const { cancelsDdl, isOpen, mentionedDdl } = this.transaction
    if (cancelsDdl) return false
    if (!isOpen) return !facts.looksLikeRead
    return facts.commitsImplicitly || (mentionedDdl && facts.runsInnerText)
  }

  sending(facts: StatementFacts, writes: boolean, node: DeadlineNode | undefined): void {
    const { transaction } = this
    transaction.tookLock ||= facts.mayLeaveState
    // A CALL or an INSERT … RETURNING is declared a read for the sake of its rows, and still needs its ledger row.
    if (writes ? facts.mayWrite : !facts.looksLikeRead) transaction.writes++
    if (!writes) return
    transaction.mentionedDdl ||= facts.mentionsDdl
    if (!facts.looksLikeRead) {
      transaction.surelyWrote = true
      transaction.wroteAfterEnd ||= !transaction.isOpen
    }
    if (this.undoable && !facts.mayCommit) return
    if (this.undoable) transaction.state = "tainted"
    // ROLLBACK TO and ROLLBACK AND CHAIN leave a transaction open, so their reply does not show what they did.
    if (facts.rollsBack) this.record.doubtEarlierWrites()
    countApplied(node, 1)
  }

  observe(facts: StatementFacts, reply: Driver.Reply, { link }: PooledConnection): void {
    const { transaction } = this
    const lost = reply._tag === "Failure" && reply.fate === "lost"
    if (!lost && (link.inTransaction || !transaction.isOpen || this.isAborted)) return
    if (reply._tag === "Result") return void (transaction.state = facts.commits ? "over" : "gone")
    if (lost || !facts.commitsImplicitly) return this.abort(statementError(reply, this.undoable))
    // If it was the implicit commit that failed, the server has rolled back the writes before this statement.
    const inDoubt = transaction.writes > 1 && mayFailACommit(meaningOf(reply))
    transaction.state = inDoubt || !facts.commits ? "gone" : "over"
    if (inDoubt)
      this.abort(statementError(reply, false), "A statement that commits failed, and earlier writes may be lost.")
  }

  /** The server's transaction has ended under it. */
  abort(cause: Fault, what = "The transaction was aborted."): void {
    this.isAborted = true
    this.refuse(closed(`${what} ${cause.message}`, cause))
    this.parent?.abort(cause, what)
  }

  markRollbackOnly(): void {
    this.refuse(closed("A write in this transaction was abandoned, so it can only roll back."))
  }

  private refuse(error: Rejected): void {
    this.rollbackOnly ??= error
    this.refuseWaiting()
  }
}
