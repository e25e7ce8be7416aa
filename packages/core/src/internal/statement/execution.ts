// One statement, from its place in the queue to its verdict. It runs on callbacks, so it needs no fiber.
import { Deferred, Effect, Exit, FiberId } from "effect"
import type * as Driver from "../driver/driver.js"
import type { Rejected, Work } from "../../Errors.js"
import type { Verdict } from "../../Verdict.js"
import { interrupted } from "../deadline/branchRunner.js"
import { type Caller, emit, expired, withCaller } from "../deadline/caller.js"
import { countApplied, type DeadlineNode, type Tracked } from "../deadline/deadlineNode.js"
import type { Abandonable } from "../deadline/inline.js"
import type { Event } from "../deadline/recorder.js"
import { Progress } from "../diagnosis/progress.js"
import { type Fault, outcomeUnknown, sqlError, statementError, unretryable } from "../outcome/errors.js"
import type { StatementFacts } from "../sql/facts.js"
import { meaning, meaningOf } from "../outcome/reasons.js"
import { type Ending, leavesDoubt, proofOf, verdictOf } from "../outcome/verdict.js"
import { changedNothing, type Proof, WriteRecord } from "../outcome/writeRecord.js"
import type { PooledConnection } from "../pool/pooledConnection.js"
import type { Policy } from "../runtime/settings.js"
import type { Activity, Refusal } from "../pool/waiter.js"
import { isInside } from "../routing/route.js"
import { atOnce, Cancellation } from "./cancellation.js"
import { type Borrower, Checkout, type Lending } from "./checkout.js"
import { digest, leftOpen, missedPrimary } from "./replies.js"
import { board, noteCompany } from "./sharing/boarding.js"
import type { Passenger, Seat } from "./sharing/seat.js"
import { describeEnd, describeServer } from "./spans.js"
import type { Spec } from "./spec.js"

export type ExecutionExit = Exit.Exit<Driver.Result, Fault>

export interface Listener {
  done(exit: ExecutionExit): void
  /** Makes it a session's statement, which is reaped later and under whatever deadline holds then. */
  sent?(): void
  /** Makes it a streamed statement. */
  readonly rows?: RowSink | undefined
}

export interface RowSink {
  readonly paused: boolean
  add(row: unknown): void
  /** Another statement waits for the stream's connection. */
  crowd(): void
}

/** A seat has only the first three, since its trip hears the replies and the pool's end. */
type CleanUp = Pick<Cancellation, "join" | "span" | "tainted"> & Partial<Pick<Cancellation, "hurry" | "receive">>

/** The server's side. The caller's side is `listener`, which is unset once the caller has its answer or has gone. */
type State =
  | { readonly _tag: "Queued" }
  | { readonly _tag: "Running"; readonly connection: PooledConnection }
  | { readonly _tag: "Cancelling"; readonly cancellation: CleanUp; ending: Ending }
  | { readonly _tag: "Done"; readonly ending: Ending }

const queued: State = { _tag: "Queued" }
const unsent: Ending = { _tag: "Unsent" }
const unanswered: Ending = { _tag: "Unanswered" }
const toTheEnd: Policy = { _tag: "finish", budget: Infinity }
const ignore = (): void => {}

export class Execution implements Borrower, Passenger, Tracked, Abandonable {
  flow: Driver.Flow | undefined
  /** Set while a trip does its asking, its clean-up and its release. */
  seat: Seat | undefined
  private readonly checkout: Checkout
  private readonly progress: Progress
  private state: State = queued
  /** Set when it is sent. */
  private threadId: number | undefined
  /** Set when a write is sent. */
  private record: WriteRecord | undefined
  private overflowed = false
  private over: Deferred.Deferred<Ending> | undefined

  constructor(
    readonly spec: Spec,
    readonly source: Lending,
    readonly caller: Caller,
    private listener: Listener | undefined,
    /** Whether `caller.span` is this statement's own, and whether it is to be ended here. */
    private readonly span?: "describe" | "end"
  ) {
    this.checkout = new Checkout(source, caller, spec.target.schema, this)
    this.progress = new Progress(spec.target, spec.request.sql, spec.own === true && spec.leads === true)
  }

  get node(): DeadlineNode | undefined {
    return this.caller.node
  }

  get facts(): StatementFacts {
    return this.spec.request.facts
  }

  get writes(): boolean {
    return this.spec.kind !== "read"
  }

  get needsPrimary(): boolean {
    return (this.writes && this.facts.mayWrite) || this.facts.takesLocks
  }

  get leads(): boolean {
    return this.spec.leads === true
  }

  get mayFollow(): boolean {
    return this.listener?.rows === undefined && this.spec.request.maxRows === Infinity
  }

  get sent(): boolean {
    return this.threadId !== undefined
  }

  get activity(): Activity {
    return this.listener?.rows?.paused === true ? "resting" : "working"
  }

  get fateSharedWith(): object | undefined {
    const ending = this.endingNow
    return ending !== undefined && proofOf(this.spec, ending) === "Applied" ? this.record?.parent : undefined
  }

  /** Waits until the statement has ended and its connection is free or closed. */
  get ending(): Effect.Effect<Ending> {
    return Effect.suspend(() =>
      this.state._tag === "Done"
        ? Effect.succeed(this.state.ending)
        : Deferred.await((this.over ??= Deferred.unsafeMake(FiberId.none)))
    )
  }

  get endingNow(): Ending | undefined {
    return this.state._tag === "Done" ? this.state.ending : undefined
  }

  get verdict(): Effect.Effect<Verdict> {
    return Effect.flatMap(this.ending, (ending) =>
      withCaller(({ context }) => {
        const { record, source, spec } = this
        const own = proofOf(spec, ending)
        const judge = (proof: Proof) => verdictOf(spec, ending, proof, record?.root.transactionId)
        // Asked from inside its transaction, it cannot wait for the end of that.
        const inside = source.enclosure !== undefined && isInside(context, source.enclosure)
        // A statement of the library's own is none of the caller's work, so its success must not read as that work's.
        if (spec.own === true && record === undefined && own === "Applied") return Effect.succeed(judge("NotApplied"))
        if (record === undefined || own === "NotSent" || inside) return Effect.succeed(judge(own))
        return Effect.map(
          Effect.async<Proof>((resume) => record.whenFinal((proof) => resume(Effect.succeed(proof)))),
          judge
        )
      })
    )
  }

  work(): Work {
    const phase = !this.sent
      ? (this.seat?.trip ?? this.checkout).phase
      : this.state._tag === "Done"
        ? "answered"
        : "running"
    const report = this.progress.report(this.mayLockRows, this.source.connection)
    const work = { branch: this.node?.path, writes: this.writes, phase, ...report, verdict: this.verdict } as const
    const transactionId = this.sent ? this.spec.commits?.transactionId : undefined
    return transactionId === undefined ? work : { ...work, transactionId }
  }

  start(): this {
    this.node?.track(this)
    if (!board(this)) this.checkout.start()
    return this
  }

  /** The caller has gone without the answer. Clean-up starts now, and nobody has to wait for it. */
  abandon(): void {
    if (this.writes && this.sent) this.source.enclosure?.markRollbackOnly()
    // In a transaction the holder is not this statement's checkout, but the transaction's.
    const holder = this.state._tag === "Running" ? this.state.connection.holder : undefined
    if (holder !== undefined) holder.abandoned = true
    this.checkout.leave()
    if (this.state._tag === "Queued") this.seat?.trip.withdraw(this.seat)
    this.part(interrupted)
    if (this.state._tag === "Queued") this.finish(unsent)
    else if (this.state._tag === "Running") this.cancel(this.state.connection, this.policy)
  }

  evict(error: Rejected): void {
    if (this.state._tag === "Running") {
      const stopped = sqlError(meaning("interrupted"), { cause: error }, false)
      this.cut(this.changedNothing("Unknown") ? stopped : outcomeUnknown(stopped))
    }
    if (this.state._tag === "Cancelling") this.state.cancellation.hurry?.()
  }

  crowd(): void {
    this.listener?.rows?.crowd()
  }

  emit(tag: Event["_tag"], detail?: string): void {
    emit(this.caller, tag, this.spec.target.background.settings.name, this.threadId, detail)
  }

  granted(connection: PooledConnection): void {
    const { link } = connection
    const { commits, own, request } = this.spec
    const { enclosure } = this.source
    this.state = { _tag: "Running", connection }
    this.threadId = link.id
    if (this.source.pooled) link.newBorrower?.(false)
    if (this.source.pooled)
      this.progress.lent(connection, this.listener?.rows ? "stream" : "statement", this.caller.span)
    this.progress.sent(connection)
    if (own !== true) enclosure?.sending(request, this.writes, this.node)
    if (this.writes) this.count((this.record = commits ?? new WriteRecord(enclosure?.record)))
    if (this.span !== undefined) describeServer(this.caller.span, link, this.caller.trace)
    this.emit("Sent")
    const done = this.seat?.hear ?? ((reply: Driver.Reply) => this.receive(connection, reply))
    if (this.listener?.rows !== undefined) this.flow = link.stream(request, done, (row) => this.pass(row))
    else link.send(request, done, request.maxRows === Infinity ? ignore : () => this.overflow())
    this.listener?.sent?.()
  }

  goAlone(): void {
    if (this.state._tag === "Done") return
    this.seat = this.threadId = undefined
    this.state = queued
    this.progress.requeued()
    this.checkout.requeued = !this.source.pooled
    this.checkout.start()
  }

  refused(error: Refusal): void {
    this.finish(unsent)
    this.hand(Exit.fail(error))
  }

  private pass(row: unknown): void {
    this.progress.streamed++
    this.listener?.rows?.add(row)
  }

  /** In a SERIALIZABLE transaction, even a plain SELECT does. */
  private get mayLockRows(): boolean {
    return this.facts.mayWrite || this.facts.takesLocks || this.source.enclosure !== undefined
  }

  /** The deadlines above count a write as applied until it is proven not to be. In a transaction, its COMMIT counts. */
  private count(record: WriteRecord): void {
    const { node } = this
    record.send()
    if (node === undefined || record.parent !== undefined) return
    countApplied(node, 1)
    record.whenFinal((proof) => {
      if (changedNothing(proof)) countApplied(node, -1)
    })
  }

  private get policy(): Policy {
    const { policy, request, target } = this.spec
    const mustFinish = policy === undefined && this.writes && this.source.enclosure?.mustFinish(request.facts) === true
    return policy ?? (mustFinish ? toTheEnd : target.background.settings.cleanup)
  }

  receive(connection: PooledConnection, received: Driver.Reply): void {
    const { source, spec } = this
    if (received._tag === "Failure" && received.skipped === true) return this.skip(connection, received)
    this.progress.ended(received)
    const reply = digest(received, spec, source, connection)
    const uncommitted = source.enclosure === undefined && connection.link.inTransaction
    const ending: Ending = { _tag: "Replied", reply, tainted: false, uncommitted }
    this.flow = undefined
    source.enclosure?.observe(spec.request, reply, connection, this.node)
    if (this.state._tag === "Running") {
      this.emit("Ready", reply._tag === "Failure" ? "error" : undefined)
      if (reply._tag === "Result") return this.succeed(connection, reply, ending, uncommitted && source.pooled)
      if (this.mayResend(reply, ending)) return this.askAgain(connection, ending)
      if (reply.fate !== "lost") return this.fail(connection, this.faultOf(reply, ending), ending)
      this.cancel(connection, this.policy === toTheEnd ? toTheEnd : atOnce)
      this.deliver(Exit.fail(this.faultOf(reply, ending)))
    }
    if (this.state._tag !== "Cancelling") return
    if (!(this.overflowed && reply._tag === "Result")) this.state.ending = ending
    this.state.cancellation.receive?.(reply)
  }

  /** It did not run, through no fault of its own. */
  private skip(connection: PooledConnection, reply: Driver.Failure): void {
    const { state } = this
    this.flow = undefined
    if (state._tag === "Running") return this.askAgain(connection, unsent)
    if (state._tag !== "Cancelling") return
    state.ending = unsent
    state.cancellation.receive?.(reply)
  }

  /** A stream may have given rows already. */
  private mayResend(failure: Driver.Failure, ending: Ending): boolean {
    // The KILL was meant for the statement behind this BEGIN, whose transaction may yet go on.
    if (this.leads && this.source.isCancelling?.() === true && meaningOf(failure).reason === "interrupted") return true
    const missed = this.listener?.rows === undefined && missedPrimary(failure, proofOf(this.spec, ending))
    return missed && this.checkout.takeRetry()
  }

  private askAgain(connection: PooledConnection, ending: Ending): void {
    const { source } = this
    const lender = this.seat?.trip ?? source
    if (this.spec.commits === undefined) this.record?.settle(proofOf(this.spec, ending))
    this.record = this.seat = this.threadId = undefined
    this.state = queued
    this.progress.requeued()
    // On a held connection it must be back in line before its turn goes to a later statement.
    if (!source.pooled) this.checkout.start()
    lender.release(connection)
    // The release can make another statement fail, and its fan-out abandon this one.
    if (source.pooled && this.listener !== undefined) this.checkout.start()
  }

  private succeed(connection: PooledConnection, result: Driver.Result, ending: Ending, isLeftOpen: boolean): void {
    if (isLeftOpen) return this.fail(connection, leftOpen(), ending)
    if (this.seat === undefined) noteCompany(this.spec, connection)
    this.finish(ending)
    this.release(connection)
    this.deliver(Exit.succeed(result))
  }

  private fail(connection: PooledConnection, fault: Fault, ending: Ending): void {
    this.finish(ending)
    if (fault._tag === "OutcomeUnknown") this.countUnknown()
    this.deliver(Exit.fail(fault))
    // A fan-out must hear of the failure before a queued sibling gets the connection, and a fiber needs a step for that.
    if (this.node?.fanout === undefined) this.release(connection)
    else this.spec.target.background.fork(Effect.void, () => this.release(connection))
  }

  /** Whether running it again, or its whole transaction, could not apply anything twice. */
  private changedNothing(own: Proof): boolean {
    return this.source.enclosure?.undoable ?? (!this.writes || changedNothing(own))
  }

  private faultOf(failure: Driver.Failure, ending: Ending): Fault {
    const safe = this.changedNothing(proofOf(this.spec, ending))
    const error = statementError(failure, safe)
    const inDoubt = this.writes && !safe && leavesDoubt(this.spec, failure)
    return inDoubt ? outcomeUnknown(error, this.spec.commits?.transactionId) : error
  }

  private overflow(): void {
    this.overflowed = true
    this.cut(sqlError(meaning("tooManyRows"), {}, false))
  }

  /** Abandons it while its caller still waits. */
  private cut(fault: Fault): void {
    const { listener, state } = this
    if (state._tag !== "Running") return
    if (this.writes) this.source.enclosure?.markRollbackOnly()
    // Rows that follow a KILL must not reach a stream's buffer.
    if (listener?.rows !== undefined) this.listener = { done: (exit) => listener.done(exit) }
    this.cancel(state.connection, this.policy)
    this.deliver(Exit.fail(fault))
  }

  private cancel(connection: PooledConnection, policy: Policy): void {
    const { caller, source, spec } = this
    const patient = source.patient === true && policy._tag !== "close"
    const make = () => new Cancellation(spec.target.background, caller, connection, policy, patient)
    const cancellation = this.seat ?? source.share?.(make) ?? make()
    const state: State = (this.state = { _tag: "Cancelling", cancellation, ending: unanswered })
    this.progress.cleanupSpan = cancellation.span
    cancellation.join(() => {
      const ending = state.ending._tag === "Replied" ? { ...state.ending, tainted: cancellation.tainted } : state.ending
      if (this.writes && !this.changedNothing("Unknown") && proofOf(spec, ending) === "Unknown") this.countUnknown()
      connection.isKilled ||= connection.closed
      this.finish(ending)
      this.release(connection)
    })
    // A paused statement would not even notice its KILL.
    this.flow?.resume()
    this.flow = undefined
  }

  /** A transaction with a ledger row is counted only if the ledger cannot tell either. */
  private countUnknown(): void {
    if (this.spec.commits?.transactionId === undefined) this.spec.target.background.metrics.unknownOutcomes(1)
  }

  private release(connection: PooledConnection): void {
    const lender = this.seat?.trip ?? this.source
    lender.release(connection)
  }

  private finish(ending: Ending): void {
    this.state = { _tag: "Done", ending }
    this.progress.finished()
    if (this.spec.commits === undefined) this.record?.settle(proofOf(this.spec, ending))
    if (this.over !== undefined) Deferred.unsafeDone(this.over, Effect.succeed(ending))
  }

  private deliver(exit: ExecutionExit): void {
    if (this.listener === undefined) return
    if (this.listener.sent !== undefined || expired(this.caller) === undefined) this.hand(exit)
    else this.checkout.whenLive(() => this.hand(exit))
  }

  private hand(exit: ExecutionExit): void {
    const { listener } = this
    if (listener === undefined) return
    if (this.sent && listener.sent === undefined) this.emit("Reaped")
    // Every caller in a batch gets this error, though another statement may have written for it.
    if (this.node?.batch?.applied) exit = Exit.mapError(exit, unretryable)
    this.part(exit)
    listener.done(exit)
  }

  private part(exit: ExecutionExit): void {
    const { span, trace } = this.caller
    if (this.listener === undefined) return
    this.listener = undefined
    this.node?.untrack(this)
    if (this.span === undefined || span?._tag !== "Span") return
    describeEnd(span, exit)
    if (this.span === "end") trace?.end(span, exit)
  }
}

/** Runs an execution as an effect. The handler is in place before it starts, so no interruption can slip between. */
export const awaitExecution = <A, E>(
  start: (done: (exit: Exit.Exit<A, E>) => void) => Abandonable | undefined
): Effect.Effect<A, E> => {
  let execution: Abandonable | undefined
  return Effect.onInterrupt(
    Effect.async<A, E>((resume) => {
      execution = start(resume)
    }),
    () => Effect.sync(() => execution?.abandon())
  )
}
