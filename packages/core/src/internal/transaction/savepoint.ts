// What is known about a transaction on the server, and about each savepoint in it.
import type { Effect } from "effect"
import type * as Driver from "../driver/driver.js"
import { countApplied, type DeadlineNode } from "../deadline/deadlineNode.js"
import { changed, closed, type Fault, invalid, outcomeUnknown, sqlError, statementError } from "../outcome/errors.js"
import type { StatementFacts } from "../sql/facts.js"
import { mayFailACommit, meaning, meaningOf } from "../outcome/reasons.js"
import { type Proof, WriteRecord } from "../outcome/writeRecord.js"
import type { PooledConnection } from "../pool/pooledConnection.js"
import type { Refusal } from "../pool/waiter.js"
import type { Enclosure } from "../routing/source.js"
import type { Characteristics } from "./options.js"

const mostUnconfirmed = 100

const endedHalfway = (): Fault => {
  const text =
    "A statement in it, such as a CALL, ended it, and may have rolled back its earlier writes. Run a procedure that " +
    "has COMMIT or ROLLBACK in it outside the transaction, or take those out"
  const cause = sqlError(meaning("other", { text }), {}, false)
  return changed(outcomeUnknown(cause), { message: cause.message })
}

/** The server's transaction, which all its savepoints share. */
export class ServerTransaction {
  /**
   * - `whole`: a ROLLBACK would undo everything.
   * - `tainted`: a statement may have committed, or has written to a table without transactions.
   * - `over`: one did, and later statements commit as they run.
   * - `gone`: like `over`, but the statement that ended it may have rolled it back.
   */
  state: "whole" | "tainted" | "over" | "gone" = "whole"
  hasRead = false
  /** A statement that has ended may have changed data. */
  hasWritten = false
  /** One of them was more than a SELECT that calls a function. */
  surelyWrote = false
  /** The texts of the writes for which the server has not said whether their tables have transactions. */
  readonly unconfirmed: Set<string> = new Set()
  /** A statement that may have written answered with rows, which have no room for the trackers' news. */
  wroteUnreported = false
  /** Its COMMIT is sent with its statements. */
  commitsAtOnce = false
  /** Migrations put conditional DDL in a string, and run it with a later EXECUTE. */
  mentionedDdl = false
  /** Statements that would end it are refused, since `db.once` could no longer take its key back. */
  indivisible = false
  /** `MysqlMigrator` runs it. Its DDL can be cancelled, and any statement may commit it. */
  isMigration = false

  constructor(readonly characteristics: Characteristics) {}

  noteWrite({ looksLikeRead, mayChangeData }: StatementFacts): void {
    this.hasWritten ||= mayChangeData
    this.surelyWrote ||= mayChangeData && !looksLikeRead
  }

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
  private rollbackOnly: Refusal | undefined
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
    const isDoubtful = this.transaction.state === "gone" || (proof === "NotApplied" && !this.undoable)
    this.record.settle(isDoubtful ? "Unknown" : proof)
  }

  /** Why a statement may not run in it. Without `facts`, why it may not be kept or nested in. */
  refusalOf(facts: StatementFacts | undefined): Refusal | undefined {
    if (facts === undefined) return this.rollbackOnly
    if (this.rollbackOnly !== undefined) return facts.releasesNamedLock ? undefined : this.rollbackOnly
    if (!this.transaction.indivisible || !facts.endsTransaction) return undefined
    return invalid("DDL, COMMIT and the like cannot run in db.once, since they would end its transaction.")
  }

  mustFinish(facts: StatementFacts): boolean {
    const { isMigration, isOpen, mentionedDdl } = this.transaction
    if (isMigration) return false
    if (!isOpen) return !facts.looksLikeRead
    return facts.commitsImplicitly || (mentionedDdl && facts.runsInnerText)
  }

  sending({ facts, sql }: Driver.Request, writes: boolean, node: DeadlineNode | undefined): void {
    const { transaction } = this
    if (facts.mayChangeData && transaction.unconfirmed.size < mostUnconfirmed) transaction.unconfirmed.add(sql)
    if (!writes) return
    transaction.mentionedDdl ||= facts.mentionsDdl
    // ROLLBACK TO leaves the transaction open, so its reply does not show what it did.
    if (facts.rollsBack) this.record.doubtEarlierWrites()
    if (facts.mayCommit || !this.undoable) this.taint(node)
  }

  observe(
    { facts, sql }: Driver.Request,
    reply: Driver.Reply,
    { link }: PooledConnection,
    node: DeadlineNode | undefined
  ): void {
    const { transaction } = this
    const { effects } = reply
    const hadWritten = transaction.hasWritten || facts.parts?.slice(0, -1).some((part) => part.isRowChange) === true
    transaction.noteWrite(facts)
    transaction.hasRead ||= facts.looksLikeRead
    transaction.hasWritten ||= effects?.wrote !== undefined
    if (effects?.wrote === "forGood") this.taint(node)
    if (reply._tag === "Result" && link.effectsQuery !== undefined) {
      if (Array.isArray(reply.raw)) transaction.wroteUnreported ||= facts.mayChangeData && this.undoable
      else transaction.unconfirmed.delete(sql)
    }

    const isLost = reply._tag === "Failure" && reply.fate === "lost"
    const beganAnew = effects?.beganTransaction === true && facts.mayCommit && !facts.onlySetsState
    if (!isLost && ((link.inTransaction && !beganAnew) || !transaction.isOpen || this.isAborted)) return
    if (reply._tag === "Result") {
      const committed =
        facts.commits || !(effects?.rolledBack ?? (facts.rollsBack || facts.runsOthers || !facts.mayCommit))
      const probablyDdl = transaction.isMigration || (transaction.mentionedDdl && facts.runsInnerText)
      const losesNothing = committed || !hadWritten || (probablyDdl && effects?.rolledBack !== true)
      if (beganAnew && losesNothing) return
      transaction.state = committed ? "over" : "gone"
      return losesNothing ? undefined : this.abort(endedHalfway(), "The transaction cannot go on.")
    }
    if (isLost || !facts.commitsImplicitly) return this.abort(statementError(reply, this.undoable))
    // If it was the implicit commit that failed, the server has rolled back the writes before this statement.
    const inDoubt = hadWritten && mayFailACommit(meaningOf(reply))
    transaction.state = inDoubt || !facts.commits ? "gone" : "over"
    if (inDoubt)
      this.abort(statementError(reply, false), "A statement that commits failed, and earlier writes may be lost.")
  }

  /** Something in it may outlast a ROLLBACK, so the deadlines above count it as applied. */
  taint(node: DeadlineNode | undefined): void {
    if (this.undoable) this.transaction.state = "tainted"
    countApplied(node, 1)
  }

  /** Its statements get the error of its BEGIN. Sent without that, each would commit by itself. */
  failToBegin(fault: Fault): void {
    this.isAborted = true
    this.refuse(fault._tag === "OutcomeUnknown" ? fault.cause : fault)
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

  private refuse(error: Refusal): void {
    this.rollbackOnly ??= error
    this.refuseWaiting()
  }
}
