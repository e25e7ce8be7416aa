// One statement, from its place in the queue to its verdict. It runs on callbacks, so it needs no fiber.
import { Deferred, Effect, Exit, FiberId } from "effect"
import type * as Driver from "../../Driver.js"
import type { Rejected, SqlError, Work } from "../../Errors.js"
import type { Event } from "../../Timeline.js"
import type { Verdict } from "../../Verdict.js"
import { type Caller, emit, withCaller } from "../deadline/caller.js"
import type { Refusal } from "../pool/waiter.js"
import { type Borrower, Checkout, interrupted, type Source } from "./checkout.js"
import { Cleaning } from "./cancellation.js"
import { type Fault, outcomeUnknown, sqlError, statementError } from "../outcome/errors.js"
import { countApplied, type DeadlineNode, track, type Tracked, untrack } from "../deadline/deadlineNode.js"
import { type Ending, verdictOf, type Kind, proofOf, type TransformRows } from "../outcome/verdict.js"
import type { Policy } from "../pool/settings.js"
import type { PooledConnection } from "../pool/pooledConnection.js"
import { isInside, type Target } from "./target.js"

export interface Spec {
  readonly target: Target
  readonly request: Driver.Request
  readonly kind: Kind
  readonly policy: Policy
  readonly transform: TransformRows
}

export type ExecutionExit = Exit.Exit<Driver.Result, Fault>

export interface Listener {
  readonly done: (exit: ExecutionExit) => void
  /** Makes it a session's statement, which is reaped later and under whatever deadline holds then. */
  readonly sent?: () => void
  /** Makes it a streamed statement. */
  readonly row?: (row: unknown) => void
}

type State =
  | { readonly _tag: "Queued" }
  | { readonly _tag: "Running"; readonly slot: PooledConnection }
  | { readonly _tag: "Cleaning"; readonly cleaning: Cleaning }
  | { readonly _tag: "Over"; readonly ending: Ending }

const queued: State = { _tag: "Queued" }
const unsent: Ending = { _tag: "Unsent" }

export class Execution implements Borrower, Tracked {
  readonly writes: boolean
  sent = false
  flow: Driver.Flow | undefined
  private readonly checkout: Checkout
  private state: State = queued
  private connection: number | undefined
  private overflowed = false
  private uncommitted = false
  private over: Deferred.Deferred<Ending> | undefined

  constructor(
    private readonly spec: Spec,
    private readonly source: Source,
    private readonly caller: Caller,
    /** Unset once the caller has its answer, or has gone. */
    private listener: Listener | undefined,
    /** Whether `caller.span` is this statement's own, to be ended here. */
    private readonly ownsSpan = false
  ) {
    this.checkout = new Checkout(source, caller, spec.target.schema, this)
    this.writes = spec.kind !== "read"
  }

  /** Waits until the statement has ended and its connection is free or closed. */
  get ending(): Effect.Effect<Ending> {
    return Effect.suspend(() =>
      this.state._tag === "Over"
        ? Effect.succeed(this.state.ending)
        : Deferred.await((this.over ??= Deferred.unsafeMake(FiberId.none)))
    )
  }

  get endingNow(): Ending | undefined {
    return this.state._tag === "Over" ? this.state.ending : undefined
  }

  get verdict(): Effect.Effect<Verdict> {
    return Effect.flatMap(this.ending, (ending) =>
      withCaller((caller) => {
        const own = verdictOf(this.spec.kind, ending, this.spec.transform)
        const level = this.source.level
        // Asked from inside its transaction, it cannot wait for the end of that.
        if (level === undefined || !this.writes || own._tag === "NotSent" || isInside(caller.context, level)) {
          return Effect.succeed(own)
        }
        return Effect.map(level.outcome, (outcome): Verdict => {
          if (outcome === "committed" || own._tag === "NotApplied") return own
          return { _tag: outcome === "rolledBack" ? "NotApplied" : "Unknown" }
        })
      })
    )
  }

  get node(): DeadlineNode | undefined {
    return this.caller.node
  }

  start(): void {
    track(this)
    this.checkout.start()
  }

  work(): Work {
    return { branch: this.node?.path, writes: this.writes, phase: this.phase, verdict: this.verdict }
  }

  private get phase(): Work["phase"] {
    return this.state._tag === "Queued" || !this.sent
      ? this.checkout.phase
      : this.state._tag === "Over"
        ? "answered"
        : "running"
  }

  /** The caller has gone without the answer. Clean-up starts now, and nobody has to wait for it. */
  abandon(): void {
    if (this.writes && this.sent) this.source.level?.doubt()
    this.checkout.leave()
    this.part(interrupted)
    if (this.state._tag === "Queued") this.finish(unsent)
    else if (this.state._tag === "Running") this.clean(this.state.slot, this.spec.policy)
  }

  evict(error: Rejected): void {
    if (this.state._tag === "Running") this.cut(this.unanswered(sqlError("interrupted", { cause: error }, false)))
  }

  emit(tag: Event["_tag"], detail?: string): void {
    emit(this.caller, tag, this.spec.target.background.settings.name, this.connection, detail)
  }

  granted(slot: PooledConnection): void {
    const { request } = this.spec
    const { level } = this.source
    this.state = { _tag: "Running", slot }
    this.sent = true
    this.connection = slot.link.id
    if (level !== undefined) level.sending(request.sql, this.node)
    else if (this.writes) countApplied(this.node, 1)
    this.emit("Sent")
    const done = (reply: Driver.Reply) => this.receive(slot, reply)
    if (this.listener?.row === undefined) slot.link.send(request, done, () => this.overflow())
    else this.flow = slot.link.stream(request, done, (row) => this.listener?.row?.(row))
    this.listener?.sent?.()
  }

  refused(error: Refusal): void {
    this.finish(unsent)
    this.hand(Exit.fail(error))
  }

  private receive(slot: PooledConnection, reply: Driver.Reply): void {
    this.flow = undefined
    this.uncommitted = this.source.level === undefined && slot.link.inTransaction
    this.source.level?.observe(this.spec.request.sql, reply, slot.link)
    if (this.state._tag === "Cleaning") return this.state.cleaning.receive(reply)
    if (this.state._tag !== "Running") return
    this.emit("Ready", reply._tag === "Failure" ? "error" : undefined)
    if (reply._tag === "Failure" && reply.fate === "lost") {
      this.clean(slot, { _tag: "close", budget: undefined }).receive(reply)
      return this.deliver(Exit.fail(this.unanswered(statementError(reply, this.safe(false)))))
    }
    this.finish({ _tag: "Replied", reply, tainted: false, uncommitted: this.uncommitted })
    if (reply._tag === "Result") {
      this.source.release(slot)
      return this.deliver(Exit.succeed(reply))
    }
    this.deliver(Exit.fail(statementError(reply, this.safe(reply.fate === "unsent" || this.spec.kind === "atomic"))))
    // A fan-out must hear of the failure before a queued sibling gets the connection, and a fiber needs a step for that.
    if (this.node?.fanout === undefined) this.source.release(slot)
    else this.spec.target.background.fork(Effect.void, () => this.source.release(slot))
  }

  /** Whether running it again, or its whole transaction, could not apply anything twice. */
  private safe(undone: boolean): boolean {
    return this.source.level?.undoable ?? (undone || !this.writes)
  }

  /** In a transaction that can no longer commit, a write's outcome is no open question. */
  private unanswered(error: SqlError): Fault {
    return this.writes && !this.safe(false) ? outcomeUnknown(error) : error
  }

  private overflow(): void {
    this.overflowed = true
    if (this.state._tag === "Running") this.cut(sqlError("tooManyRows", {}, false))
  }

  /** Abandons it while its caller still waits. */
  private cut(fault: Fault): void {
    if (this.state._tag !== "Running") return
    if (this.writes) this.source.level?.doubt()
    // Rows that follow a KILL must not reach a stream's buffer.
    if (this.listener?.row !== undefined) this.listener = { done: this.listener.done }
    this.clean(this.state.slot, this.spec.policy)
    this.deliver(Exit.fail(fault))
  }

  private clean(slot: PooledConnection, policy: Policy): Cleaning {
    const { background } = this.spec.target
    const cleaning = new Cleaning(background, this.caller, slot)
    this.state = { _tag: "Cleaning", cleaning }
    // A paused statement would not even notice its KILL.
    this.flow?.resume()
    this.flow = undefined
    cleaning.run(policy, () => {
      const { reply, tainted } = cleaning
      const whole = reply !== undefined && !(this.overflowed && reply._tag === "Result")
      const ending: Ending = whole
        ? { _tag: "Replied", reply, tainted, uncommitted: this.uncommitted }
        : { _tag: "Unanswered" }
      if (this.writes && !this.safe(false) && proofOf(this.spec.kind, ending) === "Unknown") {
        background.metrics.unknownOutcomes(1)
      }
      this.finish(ending)
      this.source.release(slot)
    })
    return cleaning
  }

  private finish(ending: Ending): void {
    this.state = { _tag: "Over", ending }
    if (this.writes && this.sent && this.source.level === undefined) {
      const verdict = proofOf(this.spec.kind, ending)
      if (verdict === "NotApplied" || verdict === "NotSent") countApplied(this.node, -1)
    }
    if (this.over !== undefined) Deferred.unsafeDone(this.over, Effect.succeed(ending))
  }

  private deliver(exit: ExecutionExit): void {
    if (this.listener?.sent !== undefined) this.hand(exit)
    else if (this.listener !== undefined) this.checkout.whenLive(() => this.hand(exit))
  }

  private hand(exit: ExecutionExit): void {
    const listener = this.listener
    if (listener === undefined) return
    if (this.sent && listener.sent === undefined) this.emit("Reaped")
    this.part(exit)
    listener.done(exit)
  }

  private part(exit: Exit.Exit<unknown, unknown>): void {
    const { span, trace } = this.caller
    this.listener = undefined
    untrack(this)
    if (this.ownsSpan && span?._tag === "Span") trace?.end(span, exit)
  }
}

/** Runs an execution as an effect. The handler is in place before the execution starts, so no interruption can slip between. */
export const awaitExecution = <A, E>(
  start: (done: (exit: Exit.Exit<A, E>) => void) => Execution | undefined
): Effect.Effect<A, E> => {
  let execution: Execution | undefined
  return Effect.onInterrupt(
    Effect.async<A, E>((resume) => {
      execution = start(resume)
    }),
    () => Effect.sync(() => execution?.abandon())
  )
}
