// One transaction or savepoint, from its place in the queue to its end. Every step can be interrupted.
import { Cause, Deferred, Effect, Exit, FiberId, Option } from "effect"
import { awaitCleanup, type Caller, callerIn, expired } from "../deadline/caller.js"
import * as HostSql from "../host/sql.js"
import { ledgerOf } from "../ledger/ledger.js"
import type { Site } from "../ledger/site.js"
import { closed, type Fault } from "../outcome/errors.js"
import { changedNothing, type Proof } from "../outcome/writeRecord.js"
import type { PooledConnection } from "../pool/pooledConnection.js"
import type { Source } from "../routing/source.js"
import type { Target } from "../routing/target.js"
import type { StatementFacts } from "../sql/facts.js"
import { awaitExecution, type ExecutionExit } from "../statement/execution.js"
import { describeServer } from "../statement/spans.js"
import { Commit } from "./commit.js"
import { askOn, controlExecution } from "./control.js"
import { HeldConnection } from "./heldConnection.js"
import { checkOptions, type Opening, openingOf, type TransactionOptions } from "./options.js"
import { afterLoss, rollback } from "./rollback.js"
import { Savepoint, ServerTransaction } from "./savepoint.js"
import { inOrder, type Step } from "./sequence.js"

/** Whether an open one can only roll back is known to its savepoint. The ROLLBACK follows in the background. */
type State =
  | { readonly _tag: "Beginning" | "Open" }
  | { readonly _tag: "Committing"; readonly commit: Commit }
  | { readonly _tag: "Kept" }

const ended = closed("The transaction has ended.")

/** Stands for a transaction that the caller began by hand on a reserved connection, and whose end we never see. */
const begunByHand = (held: HeldConnection): Savepoint => {
  const transaction = new ServerTransaction({ isolation: undefined, readOnly: false, mayBeReadOnly: true })
  const savepoint = new Savepoint(undefined, transaction, () => held.dispatch())
  savepoint.hooks = undefined
  savepoint.settle("Unknown")
  return savepoint
}

export class Transaction {
  readonly held: HeldConnection
  /** Where its ledger row would go, or why it can have none. Unset without a ledger. */
  site: Site | Fault | undefined
  savepoint: Savepoint | undefined
  private state: State = { _tag: "Beginning" }
  /** BEGIN waits for the first statement, so that the two share a round trip. */
  private begun: "notYet" | "sent" | "confirmed" = "notYet"
  private hasConnection = false
  /** Made only for a caller who waits until the connection has been given back. */
  private released: Deferred.Deferred<void> | undefined
  /** Its caller left with an error, which may have said that a retry is safe. */
  private failed = false

  constructor(
    private readonly target: Target,
    private readonly caller: Caller,
    source: Source,
    private parent: Savepoint | undefined,
    private readonly options: TransactionOptions
  ) {
    this.held = new HeldConnection(target, source, caller, {
      needsPrimary: options.readOnly !== true,
      conclude: (connection, giveBack) => this.conclude(connection, giveBack)
    })
  }

  get isKept(): boolean {
    return this.state._tag === "Kept"
  }

  get hasBegun(): boolean {
    return this.begun === "confirmed"
  }

  /** False once part of it is known, or feared, to outlast a ROLLBACK. */
  get undoable(): boolean {
    return this.savepoint?.undoable ?? true
  }

  /** Whether its COMMIT can share a round trip with statements before it. */
  get mayCommitAtOnce(): boolean {
    return this.parent === undefined && this.held.connection?.link.takesMultipleStatements === true
  }

  /** How it ends, as far as that is known when its caller leaves. */
  get outcome(): "commit" | "savepoint" | "rollback" | "unknown" {
    const proof = this.savepoint?.record.final ?? this.proofOfCommit
    if (this.isKept || proof === "Applied") return this.parent === undefined ? "commit" : "savepoint"
    return this.undoable && changedNothing(proof) ? "rollback" : "unknown"
  }

  private get proofOfCommit(): Proof {
    const { state } = this
    return state._tag === "Committing" ? state.commit.proof : state._tag === "Kept" ? "Applied" : "NotSent"
  }

  begin(): Effect.Effect<Savepoint, Fault> {
    const { caller, held, target } = this
    return Effect.flatMap(held.acquire, (connection) => {
      const { link } = connection
      if (caller.trace !== undefined) describeServer(caller.span, link, caller.trace)
      this.hasConnection = true
      // BEGIN would commit what the caller has open, so this is a savepoint in it.
      if (this.parent === undefined && (link.inTransaction || !link.autocommit)) this.parent = begunByHand(held)
      const refusal = checkOptions(this.options, this.parent?.transaction.characteristics)
      if (refusal !== undefined) return Effect.fail(refusal)
      if (this.parent !== undefined) return this.setSavepoint(this.parent)
      const options = target.readOnly ? { ...this.options, readOnly: true } : this.options
      const opening = openingOf(options, HostSql.beginStatementOf(caller.fiber), link.beginStatement)
      const ledger = opening.mayBeReadOnly ? undefined : ledgerOf(target)
      if (ledger === undefined) return this.openOutermost(opening)
      return Effect.flatMap(ledger.siteOf(target, connection, askOn(target, held)), (site) => {
        this.site = site
        return this.openOutermost(opening)
      })
    })
  }

  private setSavepoint(parent: Savepoint): Effect.Effect<Savepoint, Fault> {
    const savepoint = this.open(parent, parent.transaction)
    const control = { operation: "SAVEPOINT", sql: `SAVEPOINT ${savepoint.name}` } as const
    const set = awaitExecution<unknown, Fault>((done) =>
      controlExecution(this.target, this.held, this.caller, control, done).start()
    )
    return Effect.map(set, () => {
      savepoint.saved = true
      return savepoint
    })
  }

  private openOutermost(opening: Opening): Effect.Effect<Savepoint, Fault> {
    const { held } = this
    if (held.refusal !== undefined) return Effect.fail(held.refusal)
    const savepoint = this.open(undefined, new ServerTransaction(opening))
    held.beforeFirst = () => this.sendBegin(opening, savepoint)
    // The caller's own words may take a snapshot, which must be of this moment.
    return opening.isCallers
      ? Effect.flatMap(this.whenQuiet(savepoint, false), () => Effect.succeed(savepoint))
      : Effect.succeed(savepoint)
  }

  /** No deadline holds BEGIN back, since the statement behind it may be a finalizer's, which none holds back either. */
  private sendBegin({ statements }: Opening, savepoint: Savepoint): void {
    const caller = callerIn(this.caller, undefined, false, this.caller.span)
    this.begun = "sent"
    for (const [at, sql] of statements.entries()) {
      const done = (exit: ExecutionExit) => {
        if (Exit.isFailure(exit)) Option.map(Cause.failureOption(exit.cause), (fault) => savepoint.failToBegin(fault))
        else if (at === statements.length - 1) this.begun = "confirmed"
      }
      controlExecution(this.target, this.held.control, caller, { operation: "BEGIN", sql }, done).start()
    }
  }

  private open(parent: Savepoint | undefined, transaction: ServerTransaction): Savepoint {
    this.state = { _tag: "Open" }
    return (this.savepoint = this.held.enclosure = new Savepoint(parent, transaction, () => this.held.dispatch()))
  }

  /** Takes a turn on the connection, so that whatever was queued before has run. With `last`, none may follow. */
  private whenQuiet(savepoint: Savepoint, last: boolean): Effect.Effect<void, Fault> {
    const { held } = this
    const check = (): Effect.Effect<void, Fault> => {
      // A write can be abandoned between our turn and this line.
      const refusal = held.refusal ?? savepoint.refusalOf(undefined)
      if (refusal === undefined && last) held.seal(ended)
      return refusal === undefined ? Effect.void : Effect.fail(refusal)
    }
    if (last && held.isIdle && expired(this.caller) === undefined) return check()
    const turn = new HeldConnection(this.target, held, this.caller, { needsPrimary: false })
    return Effect.ensuring(
      Effect.flatMap(turn.acquire, check),
      Effect.sync(() => turn.end(ended))
    )
  }

  /** Commits it, or leaves a savepoint's writes to its parent. */
  keep(savepoint: Savepoint): Effect.Effect<unknown, Fault> {
    if (this.isKept) return Effect.void
    return Effect.flatMap(this.whenQuiet(savepoint, true), () => {
      if (this.parent === undefined) return this.commitAfter([], savepoint)
      this.state = { _tag: "Kept" }
      return Effect.void
    })
  }

  /** Sends the statements that are its whole body with the COMMIT behind them, and gives how each ended. */
  runAndCommit(
    steps: ReadonlyArray<Step>,
    facts: ReadonlyArray<StatementFacts>
  ): Effect.Effect<ReadonlyArray<ExecutionExit | undefined>, Fault> {
    const savepoint = this.savepoint as Savepoint
    savepoint.transaction.commitsAtOnce = true
    for (const one of facts) savepoint.transaction.noteWrite(one)
    return this.commitAfter(steps, savepoint)
  }

  private commitAfter(steps: ReadonlyArray<Step>, savepoint: Savepoint) {
    const { caller, held, target } = this
    const { connection } = held
    if (connection === undefined) return Effect.fail(held.refusal ?? ended)
    const commit = new Commit(target, caller, held, connection, savepoint)
    this.state = { _tag: "Committing", commit }
    return Effect.flatMap(commit.prepare(this.site), (last) =>
      Effect.flatMap(inOrder(held, [...steps, last]), (all) => {
        const exits = all.slice(0, -1)
        const hasFailed = exits.some((exit) => exit?._tag === "Failure")
        // Where nothing can have been committed, a statement's own error says the most.
        if (hasFailed && !(commit.sent && savepoint.transaction.hasWritten)) return Effect.succeed(exits)
        return Effect.map(
          commit.conclude(all.at(-1) as ExecutionExit, () => held.end(ended)),
          () => {
            this.state = { _tag: "Kept" }
            return exits
          }
        )
      })
    )
  }

  /** A caller who has failed waits for the ROLLBACK, if there is time, so that a retry finds the rows unlocked. */
  finish(exit: Exit.Exit<unknown, unknown>): Effect.Effect<void> {
    const waits = this.hasConnection && !this.isKept
    const released = (this.released = waits ? Deferred.unsafeMake<void>(FiberId.none) : undefined)
    this.failed = Exit.isFailure(exit) && !Cause.isInterruptedOnly(exit.cause)
    this.held.end(ended)
    return released === undefined ? Effect.void : awaitCleanup(Deferred.await(released), exit)
  }

  private conclude(connection: PooledConnection, giveBack: () => void): void {
    const { caller, parent, proofOfCommit, savepoint, state, target } = this
    const entry = state._tag === "Committing" ? state.commit.entry : undefined
    const settle = (proof: Proof | undefined) => {
      if (proof !== undefined) savepoint?.settle(proof)
      giveBack()
      this.hasConnection = false
      if (this.released !== undefined) Deferred.unsafeDone(this.released, Exit.void)
    }
    entry?.stopWatching()
    if (savepoint === undefined || proofOfCommit === "Applied") return settle("Applied")
    if (parent === undefined && this.begun !== "confirmed") {
      // SET TRANSACTION applies to the next BEGIN, so the connection is reset unless ours has run.
      connection.dirty ||= this.begun === "sent"
      if (!connection.closed || this.begun === "notYet") return settle("NotApplied")
    }
    const undo = () => {
      // Only a ROLLBACK's reply tells of a table without transactions, on a host that reports nothing else.
      const proofOfClose = this.failed || this.site !== undefined ? "NotApplied" : "Unknown"
      if (proofOfCommit !== "Unknown") return rollback(target, caller, connection, savepoint, proofOfClose, settle)
      entry?.resolve()
      settle(entry === undefined ? "Unknown" : undefined)
    }
    if (parent === undefined && connection.closed) afterLoss(target, connection, savepoint, undo)
    else undo()
  }
}
