// Where a statement gets its connection, and the transaction that it may be part of.
import type * as Driver from "../driver/driver.js"
import type { DeadlineNode } from "../deadline/deadlineNode.js"
import type { Running } from "../host/fibers.js"
import type { WriteRecord } from "../outcome/writeRecord.js"
import type { PooledConnection, PoolWaiter } from "../pool/pooledConnection.js"
import type { Wishes } from "../pool/waiter.js"
import type { StatementFacts } from "../sql/facts.js"

/** A transaction or a savepoint, as its statements see it. */
export interface Enclosure {
  readonly record: WriteRecord
  /** Whether a ROLLBACK would undo all that it has done. */
  readonly undoable: boolean
  /** Whether a write may be refused only because the transaction was begun READ ONLY. */
  readonly mayBeReadOnly: boolean
  /** Whether stopping this write would leave earlier writes committed without it. */
  mustFinish(facts: StatementFacts): boolean
  sending(request: Driver.Request, writes: boolean, node: DeadlineNode | undefined): void
  /** Runs before the next statement gets its turn, which after a deadlock would commit by itself. */
  observe(
    request: Driver.Request,
    reply: Driver.Reply,
    connection: PooledConnection,
    node: DeadlineNode | undefined
  ): void
  /** A write's caller was not told whether it ran, so the transaction may not commit. */
  markRollbackOnly(): void
}

/** A pool, or one held connection on which waiters take turns. */
export interface Source extends Wishes<PooledConnection> {
  readonly pooled: boolean
  readonly connecting: boolean
  readonly enclosure?: Enclosure | undefined
  /** The one connection on which waiters take turns. */
  readonly connection?: PooledConnection | undefined
  /** Its holder would lose its locks with the connection, so a clean-up has no time limit until the source ends. */
  readonly patient?: boolean
  /** Ends in `waiter.grant` or `waiter.refuse`, perhaps before it returns. */
  request(waiter: PoolWaiter): void
  withdraw(waiter: PoolWaiter): void
  release(connection: PooledConnection): void
  /** A stream can buffer no more, and `consumer` is the fiber that reads it. */
  stalled?(consumer: Running): void
}
