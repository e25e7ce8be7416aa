// Transactions and savepoints. Every step can be interrupted, and ROLLBACK runs in the background.
import { Cause, Deferred, Effect, Exit, FiberId, type Tracer } from "effect"
import type { TransactionOptions } from "../../Database.js"
import type * as Driver from "../../Driver.js"
import { awaitCleanup, type Caller, withCaller } from "../deadline/caller.js"
import type { Source } from "../statement/checkout.js"
import { boundConnection } from "../client/connection.js"
import { spanOptions } from "../statement/queryInput.js"
import { closed, type Fault, invalid, unretryable } from "../outcome/errors.js"
import { awaitExecution, Execution } from "../statement/execution.js"
import { type Kind, proofOf } from "../outcome/verdict.js"
import { HeldConnection } from "./heldConnection.js"
import { Savepoint, type Outcome } from "./savepoint.js"
import { rollback, savepointOf } from "./rollback.js"
import type { PooledConnection } from "../pool/pooledConnection.js"
import { bindingOf, sourceFor, type Target } from "../statement/target.js"
import { textRequest } from "../pool/upkeep.js"
import * as Host from "../host/fibers.js"
import * as HostSql from "../host/sql.js"

const isolations = new Set(["read uncommitted", "read committed", "repeatable read", "serializable"])

const ended = closed("The transaction has ended.")

const checkOptions = (options: TransactionOptions, parent: Savepoint | undefined): Fault | undefined => {
  const { isolation, readOnly } = options
  if (isolation !== undefined && !isolations.has(isolation)) {
    return invalid(`isolation must be one of: ${[...isolations].join(", ")}.`)
  }
  const outer = parent?.transaction
  if (outer === undefined) return undefined
  const same = (isolation ?? outer.isolation) === outer.isolation && (readOnly ?? outer.readOnly) === outer.readOnly
  return same ? undefined : invalid("A nested transaction cannot change isolation or readOnly.")
}

/** Stands for a transaction that the caller began by hand on a reserved connection, and whose end we never see. */
const handMade = (lease: HeldConnection): Savepoint => {
  const level = new Savepoint(lease, undefined, { state: "whole", isolation: undefined, readOnly: false })
  level.settle("unknown")
  return level
}

class Attempt {
  readonly lease: HeldConnection
  private level: Savepoint | undefined
  /** The last turn on the connection: whatever a forked fiber queued before it has run. */
  private lastTurn: HeldConnection | undefined
  private commit: Execution | undefined
  private kept = false
  private readonly finished = Deferred.unsafeMake<void>(FiberId.none)

  constructor(
    private readonly target: Target,
    private readonly caller: Caller,
    private parent: Savepoint | undefined,
    source: Source
  ) {
    this.lease = new HeldConnection(source, caller, target.schema)
  }

  /** False once part of it is known, or feared, to outlast a ROLLBACK. */
  get undoable(): boolean {
    return this.level?.undoable ?? true
  }

  begin(options: TransactionOptions): Effect.Effect<Savepoint, Fault> {
    const { isolation, readOnly = false } = options
    return Effect.gen(this, function* () {
      const { lease } = this
      const slot = yield* lease.acquire
      if (this.parent === undefined && (slot.link.inTransaction || !slot.link.autocommit)) {
        // BEGIN would commit what the caller has open, so this is a savepoint in it.
        const refusal = checkOptions(options, (this.parent = handMade(lease)))
        if (refusal !== undefined) return yield* Effect.fail(refusal)
      }
      const { parent } = this
      const level = new Savepoint(lease, parent, parent?.transaction ?? { state: "whole", isolation, readOnly })
      this.level = level
      if (parent !== undefined) {
        lease.level = level
        yield* this.control(`SAVEPOINT ${savepointOf(level)}`, "read", lease)
        level.saved = true
        return level
      }
      const wasDirty = slot.dirty
      if (isolation !== undefined) {
        // The level waits for the next transaction, which must not be somebody else's.
        slot.dirty = true
        yield* this.control(`SET TRANSACTION ISOLATION LEVEL ${isolation.toUpperCase()}`, "read", lease)
      }
      yield* this.control(readOnly ? "START TRANSACTION READ ONLY" : "BEGIN", "read", lease)
      slot.dirty = wasDirty
      lease.level = level
      return level
    })
  }

  readonly keep: Effect.Effect<void, Fault> = Effect.gen(this, function* () {
    const turn = (this.lastTurn = new HeldConnection(this.lease, this.caller, this.target.schema))
    yield* turn.acquire
    // A write can be abandoned between our turn and this line.
    if (this.lease.refusal !== undefined) return yield* this.lease.refusal
    this.lease.shut(ended)
    if (this.parent === undefined) yield* this.control("COMMIT", "atomic", turn)
    this.kept = true
  })

  finish(exit: Exit.Exit<unknown, unknown>, span: Tracer.Span): Effect.Effect<void> {
    const event = !this.kept ? "rollback" : this.parent === undefined ? "commit" : "savepoint"
    span.event(`db.transaction.${event}`, Host.wallNanos(this.caller.clock))
    this.lastTurn?.end(ended)
    this.lease.end(ended, (slot, giveBack) =>
      this.conclude(slot, (outcome) => {
        this.level?.settle(outcome)
        giveBack()
        Deferred.unsafeDone(this.finished, Exit.void)
      })
    )
    return this.kept || this.lease.slot === undefined ? Effect.void : awaitCleanup(Deferred.await(this.finished), exit)
  }

  private conclude(slot: PooledConnection, then: (outcome: Outcome) => void): void {
    const ending = this.commit?.endingNow
    const commit = ending === undefined ? "NotSent" : proofOf("atomic", ending)
    if (this.kept || commit === "Completed") return then("committed")
    // Without a level on the lease, BEGIN was not confirmed and nothing was written. The pool resets what is left.
    if (commit === "Unknown" || this.lease.level === undefined) return then("unknown")
    rollback(this.target.background, slot, this.lease.level, then)
  }

  /** These statements are short, and a KILL would only put COMMIT in doubt, so they are drained. */
  private control(sql: string, kind: Kind, source: Source): Effect.Effect<Driver.Result, Fault> {
    const { caller, target } = this
    const policy = { _tag: "drain", budget: target.background.settings.cleanupBudget } as const
    const spec = { target, request: textRequest(sql), kind, policy, transform: undefined }
    return awaitExecution((done) => {
      const execution = new Execution(spec, source, caller, { done })
      if (kind === "atomic") this.commit = execution
      execution.start()
      return execution
    })
  }
}

/** `mapFault` applies to the transaction's own errors, and not to the body's. */
export const transaction = <A, E, R, F>(
  target: Target,
  body: Effect.Effect<A, E, R>,
  options: TransactionOptions,
  mapFault: (fault: Fault) => F
): Effect.Effect<A, E | F, R> =>
  Effect.useSpan("sql.transaction", { ...spanOptions, attributes: target.attributes }, (span) =>
    withCaller<A, E | F, R>((caller) => {
      const source = sourceFor(target, caller.context)
      const refusal = checkOptions(options, source.level)
      if (refusal !== undefined) return Effect.fail(mapFault(refusal))
      const attempt = new Attempt(target, { ...caller, span }, source.level, source)
      const connection = boundConnection({ target, source: attempt.lease, enclosing: bindingOf(caller.context) })
      return Effect.mapError(attempt.begin(options), mapFault).pipe(
        Effect.flatMap((level) =>
          body.pipe(HostSql.inTransaction(connection, level.depth), Effect.withParentSpan(span))
        ),
        Effect.zipLeft(Effect.mapError(attempt.keep, mapFault)),
        Effect.onExit((exit) => attempt.finish(exit, span)),
        Effect.mapErrorCause((cause) => (attempt.undoable ? cause : Cause.map(cause, unretryable)))
      )
    })
  )
