// One transaction or savepoint, from its place in the queue to its end. Every step can be interrupted.
import { Cause, Deferred, Effect, Exit, FiberId } from "effect"
import type * as Driver from "../driver/driver.js"
import type { OutcomeUnknown } from "../../Errors.js"
import { awaitCleanup, type Caller } from "../deadline/caller.js"
import * as HostSql from "../host/sql.js"
import { changed, closed, type Fault } from "../outcome/errors.js"
import { proofOf } from "../outcome/verdict.js"
import { changedNothing, type Proof } from "../outcome/writeRecord.js"
import type { PooledConnection } from "../pool/pooledConnection.js"
import { factsOf } from "../sql/facts.js"
import { awaitExecution, type Execution } from "../statement/execution.js"
import type { Source } from "../routing/source.js"
import { describeServer } from "../statement/spans.js"
import type { Target } from "../routing/target.js"
import { askOn, type Control, controlExecution } from "./control.js"
import { HeldConnection } from "./heldConnection.js"
import { type Entry, ledgerOf } from "../ledger/ledger.js"
import type { Site } from "../ledger/site.js"
import { checkOptions, type Opening, openingOf, type TransactionOptions } from "./options.js"
import { rollback } from "./rollback.js"
import { Savepoint, ServerTransaction } from "./savepoint.js"

/** Whether an open one can only roll back is known to its savepoint. The ROLLBACK follows `Ended` in the background. */
type State =
  | { readonly _tag: "Beginning" | "Open" }
  | { readonly _tag: "Committing"; readonly commit: Execution; readonly entry: Entry | undefined }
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
  /** Done when the connection has been given back. Unset until it has one. */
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

  /** False once part of it is known, or feared, to outlast a ROLLBACK. */
  get undoable(): boolean {
    return this.savepoint?.undoable ?? true
  }

  /** How it ends, as far as that is known when its caller leaves. */
  get outcome(): "commit" | "savepoint" | "rollback" | "unknown" {
    const proof = this.savepoint?.record.final ?? this.proofOfCommit
    if (this.isKept || proof === "Applied") return this.parent === undefined ? "commit" : "savepoint"
    return this.undoable && (this.state._tag !== "Committing" || changedNothing(proof)) ? "rollback" : "unknown"
  }

  private get proofOfCommit(): Proof {
    const { state } = this
    if (state._tag !== "Committing") return state._tag === "Kept" ? "Applied" : "NotSent"
    const ending = state.commit.endingNow
    return ending === undefined
      ? "Unknown"
      : proofOf({ kind: "atomic", request: { facts: factsOf("COMMIT") }, transform: undefined }, ending)
  }

  begin(): Effect.Effect<Savepoint, Fault> {
    return Effect.flatMap(this.held.acquire, (connection) => {
      const { link } = connection
      describeServer(this.caller.span, link, this.caller.trace)
      this.released = Deferred.unsafeMake<void>(FiberId.none)
      // BEGIN would commit what the caller has open, so this is a savepoint in it.
      if (this.parent === undefined && (link.inTransaction || !link.autocommit)) this.parent = begunByHand(this.held)
      const refusal = checkOptions(this.options, this.parent?.transaction.characteristics)
      if (refusal !== undefined) return Effect.fail(refusal)
      if (this.parent !== undefined) return this.setSavepoint(this.parent)
      const options = this.target.readOnly ? { ...this.options, readOnly: true } : this.options
      return this.beginOutermost(connection, openingOf(options, HostSql.beginStatementOf(this.caller.fiber)))
    })
  }

  private setSavepoint(parent: Savepoint): Effect.Effect<Savepoint, Fault> {
    const savepoint = this.open(parent, parent.transaction)
    return Effect.map(this.control({ operation: "SAVEPOINT", sql: `SAVEPOINT ${savepoint.name}` }), () => {
      savepoint.saved = true
      return savepoint
    })
  }

  private beginOutermost(connection: PooledConnection, opening: Opening): Effect.Effect<Savepoint, Fault> {
    const { held, target } = this
    return Effect.gen(this, function* () {
      const ledger = opening.mayBeReadOnly ? undefined : ledgerOf(target)
      if (ledger !== undefined) this.site = yield* ledger.siteOf(target, connection, askOn(target, held))
      // SET TRANSACTION applies to the next BEGIN. The connection is reset unless ours has run.
      const wasDirty = connection.dirty
      connection.dirty ||= opening.statements.length > 1
      for (const sql of opening.statements) yield* this.control({ operation: "BEGIN", sql })
      if (held.refusal !== undefined) return yield* Effect.fail(held.refusal)
      connection.dirty = wasDirty
      return this.open(undefined, new ServerTransaction(opening))
    })
  }

  private open(parent: Savepoint | undefined, transaction: ServerTransaction): Savepoint {
    this.state = { _tag: "Open" }
    return (this.savepoint = this.held.enclosure = new Savepoint(parent, transaction, () => this.held.dispatch()))
  }

  /** It takes the last turn on the connection, so that whatever a forked fiber queued before has run. */
  keep(savepoint: Savepoint): Effect.Effect<unknown, Fault> {
    const { held } = this
    const turn = new HeldConnection(this.target, held, this.caller, { needsPrimary: false })
    const kept = Effect.flatMap(turn.acquire, (connection): Effect.Effect<unknown, Fault> => {
      // A write can be abandoned between our turn and this line.
      const refusal = held.refusal ?? savepoint.refusalOf(undefined)
      if (refusal !== undefined) return Effect.fail(refusal)
      held.refuseNew(ended)
      if (this.parent === undefined) return this.commit(savepoint, turn, connection)
      this.state = { _tag: "Kept" }
      return Effect.void
    })
    return Effect.ensuring(
      kept,
      Effect.sync(() => turn.end(ended))
    )
  }

  private commit(savepoint: Savepoint, turn: HeldConnection, connection: PooledConnection): Effect.Effect<void, Fault> {
    const { caller, target } = this
    return Effect.gen(this, function* () {
      const entry = yield* (
        ledgerOf(target)?.entryFor(target, this.site, savepoint, connection) ?? Effect.succeed(undefined)
      )
      const sql = entry === undefined ? "COMMIT" : yield* entry.commitText(askOn(target, turn))
      const committed = awaitExecution<Driver.Result, Fault>((done) => {
        const commit = controlExecution(
          target,
          turn,
          caller,
          { operation: "COMMIT", sql, commits: savepoint.record },
          done
        )
        this.state = { _tag: "Committing", commit, entry }
        entry?.watch(caller)
        return commit.start()
      })
      yield* entry === undefined
        ? committed
        : Effect.catchAll(committed, (fault) =>
            fault._tag === "OutcomeUnknown" ? this.findOut(entry, savepoint, fault) : Effect.fail(entry.explain(fault))
          )
      entry?.stopWatching()
      this.state = { _tag: "Kept" }
    })
  }

  /** The ledger may need this very connection's place in the pool, so that is given up first. */
  private findOut(entry: Entry, { record }: Savepoint, unknown: OutcomeUnknown): Effect.Effect<void, Fault> {
    return Effect.async<void, Fault>((resume) => {
      this.held.end(ended)
      entry.resolve()
      record.whenFinal((proof) => {
        const message = `The transaction did not commit, and no longer can. ${unknown.cause.message}`
        if (proof === "Applied") resume(Effect.void)
        else resume(Effect.fail(proof === "Unknown" ? unknown : changed(unknown.cause, { message, retryable: true })))
      })
    })
  }

  /** A caller who has failed waits for the ROLLBACK, if there is time, so that a retry finds the rows unlocked. */
  finish(exit: Exit.Exit<unknown, unknown>): Effect.Effect<void> {
    const { released } = this
    this.failed = Exit.isFailure(exit) && !Cause.isInterruptedOnly(exit.cause)
    this.held.end(ended)
    return this.isKept || released === undefined ? Effect.void : awaitCleanup(Deferred.await(released), exit)
  }

  private conclude(connection: PooledConnection, giveBack: () => void): void {
    const { proofOfCommit, savepoint, state } = this
    const entry = state._tag === "Committing" ? state.entry : undefined
    const settle = (proof: Proof | undefined) => {
      if (proof !== undefined) savepoint?.settle(proof)
      if (savepoint?.transaction.tookLock === true && proofOfCommit !== "Applied") connection.dirty = true
      giveBack()
      if (this.released !== undefined) Deferred.unsafeDone(this.released, Exit.void)
    }
    entry?.stopWatching()
    // Without a savepoint, BEGIN was not confirmed and nothing was written. The pool resets what is left.
    if (savepoint === undefined || proofOfCommit === "Applied") return settle("Applied")
    // Only a ROLLBACK's reply tells of a table without transactions. A ledger and a retry both assume there is none.
    const proofOfClose = this.failed || this.site !== undefined ? "NotApplied" : "Unknown"
    if (proofOfCommit !== "Unknown") {
      return rollback(this.target, this.caller, connection, savepoint, proofOfClose, settle)
    }
    entry?.resolve()
    settle(entry === undefined ? "Unknown" : undefined)
  }

  private control(control: Control): Effect.Effect<Driver.Result, Fault> {
    return awaitExecution((done) => controlExecution(this.target, this.held, this.caller, control, done).start())
  }
}
