// What is known about a transaction, or about one savepoint in it.
import { Deferred, Effect, FiberId } from "effect"
import type * as Driver from "../../Driver.js"
import type { Isolation } from "../../Database.js"
import { closed, type Fault, statementError } from "../outcome/errors.js"
import { countApplied, type DeadlineNode } from "../deadline/deadlineNode.js"
import { commits, commitsImplicitly, mayCommit } from "../outcome/keywords.js"
import type { HeldConnection } from "./heldConnection.js"

export type Outcome = "committed" | "rolledBack" | "unknown"

/** The state of the server's transaction, which all levels share. */
export interface Transaction {
  /**
   * - `whole`: a ROLLBACK would undo everything.
   * - `tainted`: a statement may have committed.
   * - `over`: one did, and later statements commit as they run.
   * - `gone`: like `over`, but the statement that ended it may have rolled it back.
   */
  state: "whole" | "tainted" | "over" | "gone"
  readonly isolation: Isolation | undefined
  readonly readOnly: boolean
}

export class Savepoint {
  readonly depth: number
  /** Whether its savepoint is known to be set. An older one of the same name must not be rolled back to. */
  saved = false
  private readonly ended = Deferred.unsafeMake<Outcome>(FiberId.none)

  constructor(
    readonly lease: HeldConnection,
    readonly parent: Savepoint | undefined,
    readonly transaction: Transaction
  ) {
    this.depth = parent === undefined ? 0 : parent.depth + 1
  }

  get undoable(): boolean {
    return this.transaction.state === "whole"
  }

  /** What became of its writes. A savepoint that was kept shares the fate of its parent. */
  get outcome(): Effect.Effect<Outcome> {
    return Effect.flatMap(Deferred.await(this.ended), (outcome) =>
      outcome === "committed" && this.parent !== undefined ? this.parent.outcome : Effect.succeed(outcome)
    )
  }

  settle(outcome: Outcome): void {
    Deferred.unsafeDone(this.ended, Effect.succeed(this.transaction.state === "gone" ? "unknown" : outcome))
  }

  sending(sql: string, node: DeadlineNode | undefined): void {
    if (this.undoable && !mayCommit(sql)) return
    if (this.undoable) this.transaction.state = "tainted"
    countApplied(node, 1)
  }

  /** Runs before the next statement gets its turn, which after a deadlock would commit by itself. */
  observe(sql: string, reply: Driver.Reply, link: Driver.Link): void {
    const lost = reply._tag === "Failure" && reply.fate === "lost"
    const { state } = this.transaction
    if (!lost && (link.inTransaction || state === "over" || state === "gone")) return
    if (reply._tag === "Failure" && (lost || !commitsImplicitly(sql))) this.abort(statementError(reply, this.undoable))
    else this.transaction.state = commits(sql) ? "over" : "gone"
  }

  abort(cause: Fault): void {
    this.lease.shut(closed(`The transaction was aborted. ${cause.message}`, cause))
    this.parent?.abort(cause)
  }

  /** The caller was not told whether a write ran, so only a rollback can make what it was told true. */
  doubt(): void {
    this.lease.shut(closed("A write in this transaction was abandoned, so it can only roll back."))
  }
}
