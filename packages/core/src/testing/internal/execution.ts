import { Function } from "effect"
import type { Failure, Reply, Request, Sighting } from "../../internal/driver/driver.js"
import type { Plan } from "./extension.js"
import { errnos, scriptFailure, serverFailure } from "./failures.js"
import { endsInCommit, type LedgerOperation, ledgerOperationOf } from "./ledgerSql.js"
import type { Live, Statement } from "./record.js"
import type { Answer } from "./script.js"
import type { Session } from "./session.js"
import type { Shared } from "./shared.js"
import { type Meaning, meaningInLedger, meaningOf, needsScript, writes } from "./sql.js"
import { type Cancel, millis } from "./timeline.js"

/** The client's end of a statement. */
export interface Receiver {
  readonly columns: NonNullable<Request["columns"]>
  /** Takes rows, and calls `more` once it would take others. */
  readonly rows: (rows: ReadonlyArray<object>, more: () => void) => void
  /** Takes the reply after a delay. A reply with rows has an empty array as `raw`. */
  readonly reply: (reply: Reply, delay: number) => void
}

/** The thread that a statement runs on. */
export interface Runner {
  readonly server: Shared
  readonly session: Session
  readonly term: number
  readonly open: boolean
  readonly readOnly: boolean
  advance(): void
  idle(succeeded: boolean): void
  hangUp(tell: boolean): void
}

/** As many rows as fit the buffers between a server and a client that has paused. */
const batchSize = 16

type Phase =
  | { readonly _tag: "Travelling" | "Working" | "Ended" }
  /** A server that is blocked on writing notices a KILL QUERY only when the client reads again. */
  | { readonly _tag: "Sending"; killed: boolean }
  | { readonly _tag: "Undoing" }

/** One statement on the server, from its arrival to its end. */
export class Execution {
  private phase: Phase = { _tag: "Working" }
  private behavior: Plan = {}
  private delays = { send: 0, work: 0, row: 0, reply: 0, undo: 0 }
  private cancel: Cancel = Function.constVoid
  private blocked = false
  private readonly meaning: Meaning
  private readonly operation: LedgerOperation | undefined

  constructor(
    private readonly thread: Runner,
    readonly statement: Live<Statement>,
    private readonly request: Request,
    private readonly receiver: Receiver
  ) {
    this.operation = ledgerOperationOf(statement.sql)
    this.meaning = this.operation === undefined ? meaningOf(statement.sql) : meaningInLedger(this.operation)
  }

  start(): void {
    const { statement, thread } = this
    statement.status = "running"
    statement.receivedAt = thread.server.time.now()
    const refusal = thread.session.admit(statement, this.meaning) ?? this.readOnlyRefusal()
    if (refusal !== undefined) return this.fail(serverFailure(refusal))
    const behavior = this.guard(() => this.choose())
    if (behavior === undefined) return this.fail(scriptFailure("FakeServer has no script for it", statement.sql))
    if (this.delays.send === 0) return this.work()
    // Only its script could say that it has not arrived yet.
    this.phase = { _tag: "Travelling" }
    statement.status = "sent"
    statement.receivedAt = undefined
    this.wait(this.delays.send, () => {
      statement.status = "running"
      statement.receivedAt = thread.server.time.now()
      const late = this.readOnlyRefusal()
      if (late !== undefined) return this.fail(serverFailure(late))
      this.phase = { _tag: "Working" }
      this.work()
    })
  }

  private readOnlyRefusal() {
    const { readOnly, session } = this.thread
    // It is the row that is refused, so the COMMIT does not run and the transaction stays open.
    if (readOnly && endsInCommit(this.operation)) return errnos.readOnlyServer
    return readOnly && session.refusedAsReadOnly(this.statement, this.meaning) ? errnos.readOnlyServer : undefined
  }

  /** A row that travels with a COMMIT is written first, and is locked for as long as the COMMIT takes. */
  private work() {
    if (endsInCommit(this.operation)) this.useLedger(() => this.takeTime())
    else this.takeTime()
  }

  private useLedger(then: () => void) {
    const { operation, statement, thread } = this
    if (operation === undefined) return then()
    let waits = true
    const cancel = thread.server.ledger.run(operation, statement, thread, ({ error, ...answer }) => {
      waits = false
      if (error !== undefined) return this.fail(serverFailure(error))
      this.behavior = { ...this.behavior, ...answer }
      then()
    })
    if (waits) this.cancel = cancel
  }

  private takeTime() {
    const { thread } = this
    const { outcome, until } = this.behavior
    if (outcome !== "rolledBack") thread.session.commitImplicitly(this.meaning)
    this.wait(this.delays.work, () => {
      if (until === undefined) this.worked()
      else this.cancel = thread.server.time.when(until, () => this.worked())
    })
  }

  /** What a look finds, once it has arrived. */
  get sighting(): Sighting | undefined {
    const state = this.phase._tag === "Sending" ? "Sending to client" : "executing"
    return this.phase._tag === "Travelling" ? undefined : (this.behavior.diagnosis ?? { _tag: "Working", state })
  }

  /** KILL QUERY. Says whether it struck. */
  killQuery(): boolean {
    const { phase } = this
    if (phase._tag === "Travelling") return false
    const { at, receivedAt, roundTrip } = this.statement
    // A KILL can overtake a statement that arrives with it, but not one that was waiting behind another of its text.
    const hasJustArrived =
      receivedAt === this.thread.server.time.now() && (roundTrip === undefined || at === receivedAt)
    if (phase._tag === "Working" && hasJustArrived) return false
    if (typeof this.behavior.onKill === "string" || phase._tag === "Undoing") return true
    if (phase._tag === "Sending" && this.blocked) phase.killed = true
    else this.interrupt()
    return true
  }

  /** KILL CONNECTION, which no statement can answer. */
  killConnection(): void {
    if (this.phase._tag === "Travelling") this.abort("dropped")
    else if (this.behavior.onKill !== "survive") this.undo(() => this.abort("killed"))
  }

  /** Only a statement that is writing rows notices that its client has gone. */
  socketClosed(): void {
    if (this.phase._tag === "Sending") this.abort("dropped")
  }

  /** Ends the statement with no reply. */
  abort(status: "killed" | "dropped"): void {
    this.leavePart()
    this.end(status)
  }

  private script(): Plan | undefined {
    const { request, statement, thread } = this
    const { extensions, faults, rules } = thread.server
    if (this.meaning.kind === "ledger") {
      return typeof faults.ledger === "function" ? faults.ledger({ ...statement }) : faults.ledger
    }
    const seen = () => ({ ...statement, ...(this.operation && { sql: "COMMIT" }) })
    return extensions.reduce<Plan | undefined>(
      (before, { plan }) => plan?.(before, seen(), request) ?? before,
      rules.choose(seen(), thread.session.variables)
    )
  }

  private choose() {
    const scripted = this.script()
    if (scripted === undefined) return needsScript(this.meaning) ? undefined : this.behavior
    const { delay, replyDelay, rowDelay, sendDelay, undoDelay } = scripted
    this.delays = {
      send: millis(sendDelay),
      work: millis(delay),
      row: millis(rowDelay),
      reply: millis(replyDelay),
      undo: millis(undoDelay)
    }
    return (this.behavior = scripted)
  }

  /** A script is the user's code, and no method of a driver may throw. */
  private guard<A>(script: () => A): A | undefined {
    try {
      return script()
    } catch (error) {
      return void this.fail(scriptFailure("FakeServer's script threw", String(error)))
    }
  }

  private wait(delay: number, task: () => void) {
    if (delay === 0) task()
    else this.cancel = this.thread.server.time.after(delay, task)
  }

  private worked() {
    const { drop, error, outcome } = this.behavior
    if (drop === "statement") {
      this.abort("dropped")
      return this.thread.hangUp(true)
    }
    const takesEffect = error === undefined || outcome === "applied"
    if (this.meaning.kind === "ledger" && takesEffect) this.useLedger(() => this.answer())
    else this.answer()
  }

  private answer() {
    const { columns, rows } = this.behavior
    if (columns !== undefined) this.receiver.columns(columns)
    if (rows === undefined || !this.thread.open) return this.finish()
    const iterator = this.guard(() => rows[Symbol.iterator]())
    if (iterator === undefined) return
    this.phase = { _tag: "Sending", killed: false }
    this.send(
      iterator,
      this.guard(() => iterator.next())
    )
  }

  /** Reads one row ahead, so that the statement ends with its last row. */
  private send(iterator: Iterator<object>, first: IteratorResult<object> | undefined) {
    const batch: Array<object> = []
    const size = this.delays.row > 0 ? 1 : batchSize
    let next = first
    while (next !== undefined && next.done !== true && batch.length < size) {
      batch.push(next.value)
      next = this.guard(() => iterator.next())
    }
    if (next === undefined) return
    this.blocked = true
    this.receiver.rows(batch, () => {
      this.blocked = false
      if (this.phase._tag !== "Sending") return
      if (this.phase.killed) this.interrupt()
      else this.wait(this.delays.row, () => this.send(iterator, next))
    })
    if (next.done === true) this.finish()
  }

  private finish() {
    const { error, outcome, transactional } = this.behavior
    if (error === undefined) return this.succeed(this.behavior, "completed")
    const failure = serverFailure(error)
    if (outcome !== "applied") return this.fail(failure)
    this.thread.session.complete(this.statement, this.meaning, transactional !== false)
    this.statement.errno = failure.errno
    this.end("failed", failure)
  }

  private interrupt() {
    const { onKill } = this.behavior
    this.undo(() => {
      if (typeof onKill !== "object") return this.fail(serverFailure(errnos.interrupted), "killed")
      this.receiver.rows(Array.from(onKill.rows ?? []), Function.constVoid)
      this.succeed(onKill, "killed")
    })
  }

  private undo(then: () => void) {
    this.cancel()
    this.phase = { _tag: "Undoing" }
    this.wait(this.delays.undo, then)
  }

  private succeed(answer: Answer, status: "completed" | "killed") {
    const own = this.thread.session.complete(this.statement, this.meaning, this.behavior.transactional !== false)
    const { affectedRows = 0, insertId = 0, rows, warnings = own } = answer
    const hasRows = rows !== undefined || (this.meaning.kind === "read" && this.meaning.rows)
    const raw = hasRows ? [] : { affectedRows, insertId, warningStatus: warnings }
    const { effects, gtids } = this.thread.session
    this.end(status, { _tag: "Result", raw, affectedRows, insertId, warnings, effects, ...(gtids && { gtids }) })
  }

  private fail(failure: Failure, status: "failed" | "killed" = "failed") {
    if (this.phase._tag === "Ended") return
    this.leavePart()
    if (failure.errno === errnos.deadlock || this.behavior.outcome === "rolledBack") this.thread.session.end("no")
    this.statement.errno = failure.errno
    this.end(status, { ...failure, effects: this.thread.session.effects })
  }

  private leavePart() {
    if (this.phase._tag !== "Travelling" && writes(this.meaning) && this.behavior.transactional === false)
      this.thread.session.keep(this.statement, "partly")
  }

  private end(status: Statement["status"], reply?: Reply) {
    this.cancel()
    this.phase = { _tag: "Ended" }
    this.statement.status = status
    this.statement.endedAt = this.thread.server.time.now()
    this.thread.idle(status === "completed")
    if (reply === undefined || !this.thread.open) return
    if (this.behavior.drop === "reply") return this.thread.hangUp(true)
    this.receiver.reply(reply, this.delays.reply)
    this.thread.advance()
  }
}
