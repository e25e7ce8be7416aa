// One connection held for a session or a transaction. Its statements take turns here, never in the driver.
import { Effect } from "effect"
import type { Rejected, Work } from "../../Errors.js"
import type { Verdict } from "../../Verdict.js"
import { LinkedQueue } from "../runtime/linkedQueue.js"
import type { Caller } from "../deadline/caller.js"
import type { DeadlineNode, Tracked } from "../deadline/deadlineNode.js"
import { Progress } from "../diagnosis/progress.js"
import * as Host from "../host/fibers.js"
import { closed, connectError, sqlError } from "../outcome/errors.js"
import { meaning } from "../outcome/reasons.js"
import type { Cancel } from "../runtime/backgroundTasks.js"
import type { PooledConnection, PoolWaiter } from "../pool/pooledConnection.js"
import { selfDeadlock, standstill } from "../pool/selfDeadlock.js"
import { tend } from "../pool/upkeep.js"
import type { Activity, Refusal } from "../pool/waiter.js"
import type { Cancellation } from "../statement/cancellation.js"
import { type Borrower, Checkout, type Lending } from "../statement/checkout.js"
import type { Source } from "../routing/source.js"
import type { Target } from "../routing/target.js"
import type { Savepoint } from "./savepoint.js"
import { borrowerOf, Turn } from "./turn.js"

/** While it is `Held` or `Draining`, `holder` says whether it is free or busy. */
type State =
  | { readonly _tag: "Acquiring"; readonly resume?: (result: Effect.Effect<PooledConnection, Refusal>) => void }
  | { readonly _tag: "Held" | "Draining"; readonly connection: PooledConnection }
  | { readonly _tag: "Released" }

export interface Purpose {
  readonly needsPrimary: boolean
  readonly patient?: boolean
  /** Has the use of the connection once all else is quiet, until it calls `giveBack`. */
  readonly conclude?: (connection: PooledConnection, giveBack: () => void) => void
}

const notSent: Effect.Effect<Verdict> = Effect.succeed({ _tag: "NotSent" })

const behindNested =
  "A statement of an outer transaction waits for a nested one, which holds the connection until it ends. " +
  "Run the statement in the nested transaction, or after it."
const behindStream =
  "A statement waits for the connection of its own transaction, on which a stream of over 16 MB is still being read. " +
  "Read the rows in pages, or stream them outside the transaction."

/** A session cannot go back to having no schema. In this one, too, a table's name alone finds nothing of the user's. */
const schemaFor = ({ schema }: PoolWaiter, connection: PooledConnection): string | undefined =>
  schema ??
  (connection.schema === undefined || connection.link.configuredSchema !== undefined ? undefined : "information_schema")

/** Once statements have been skipped, so few go together that sending the rest again and again costs little. */
const mostAfterSkip = 64

export class HeldConnection implements Source, Borrower, Tracked {
  readonly pooled = false
  readonly connecting = false
  readonly writes = false
  readonly sent = false
  readonly fateSharedWith = undefined
  readonly verdict = notSent
  /** Set once a transaction or a savepoint has begun on it. */
  enclosure: Savepoint | undefined
  /** Set once it takes no more statements. */
  refusal: Rejected | undefined
  /** Queues the statements that must come before the first. */
  beforeFirst: (() => void) | undefined
  /** For BEGIN and COMMIT, which are no statements of the transaction that they begin and end. */
  readonly control: Lending = {
    pooled: false,
    connecting: false,
    request: (waiter) => this.enqueue(waiter),
    withdraw: (waiter) => this.withdraw(waiter),
    release: () => this.release(),
    isCancelling: () => this.turn?.cancellation !== undefined
  }
  /** Set once only `control` takes statements. */
  private sealed: Rejected | undefined
  private turn: Turn | undefined
  private mostTogether = Infinity
  private state: State = { _tag: "Acquiring" }
  private readonly turns = new LinkedQueue<PoolWaiter>()
  private readonly checkout: Checkout
  private readonly progress: Progress
  private dispatching = false
  /** The connection is changing schema for the first in line. */
  private switching = false
  private stopWatching: Cancel | undefined

  constructor(
    private readonly target: Target,
    private readonly source: Source,
    private readonly caller: Caller,
    private readonly purpose: Purpose
  ) {
    this.checkout = new Checkout(source, caller, target.schema, this)
    this.progress = new Progress(target, undefined)
  }

  get node(): DeadlineNode | undefined {
    return this.caller.node
  }

  get needsPrimary(): boolean {
    return this.purpose.needsPrimary
  }

  get patient(): boolean {
    return this.purpose.patient === true && this.state._tag === "Held"
  }

  get connection(): PooledConnection | undefined {
    return "connection" in this.state ? this.state.connection : undefined
  }

  get holder(): PoolWaiter | undefined {
    return this.turn?.last
  }

  get lastInLine(): PoolWaiter | undefined {
    return this.turns.last
  }

  get isIdle(): boolean {
    return this.turn === undefined && this.turns.length === 0 && !this.switching
  }

  get activity(): Activity {
    if (this.state._tag !== "Held" || this.holder?.activity === "working") return "working"
    return this.enclosure === undefined ? "resting" : "transaction"
  }

  work(): Work {
    const report = this.progress.report(false, this.source.connection)
    return { branch: this.node?.path, writes: false, phase: this.checkout.phase, ...report, verdict: notSent }
  }

  /** Waits for the connection. The caller must call `end` whatever happens. */
  get acquire(): Effect.Effect<PooledConnection, Refusal> {
    return Effect.async<PooledConnection, Refusal>((resume) => {
      if (this.refusal !== undefined) return resume(Effect.fail(this.refusal))
      this.state = { _tag: "Acquiring", resume }
      this.node?.track(this)
      this.checkout.start()
    })
  }

  granted(connection: PooledConnection): void {
    const kind = this.purpose.conclude === undefined ? "session" : "transaction"
    if (this.source.pooled) this.progress.lent(connection, kind, this.caller.span)
    if (this.source.pooled) connection.link.newBorrower?.(true)
    this.answer({ _tag: "Held", connection }, Effect.succeed(connection))
  }

  refused(error: Refusal): void {
    this.answer({ _tag: "Released" }, Effect.fail(error))
  }

  request(waiter: PoolWaiter): void {
    const { holder } = this
    if (this.refusal === undefined && holder?.fiber === waiter.fiber && holder.activity === "transaction") {
      return waiter.refuse(selfDeadlock("invalid", behindNested))
    }
    if (this.sealed === undefined || this.turn?.holders.has(waiter) === true) this.enqueue(waiter)
    else this.turnAway(waiter, this.sealed)
  }

  private enqueue(waiter: PoolWaiter): void {
    const { beforeFirst, turn } = this
    this.beforeFirst = undefined
    this.atOnce(() => {
      beforeFirst?.()
      if (turn?.holders.has(waiter) === true) turn.skipped.push(waiter)
      else if (waiter.requeued) this.turns.unshift(waiter)
      else this.turns.push(waiter)
    })
  }

  /** Gives no turn until `queue` has returned, so that the statements which it starts can travel together. */
  atOnce(queue: () => void): void {
    const { dispatching } = this
    this.dispatching = true
    queue()
    this.dispatching = dispatching
    this.dispatch()
  }

  share(make: () => Cancellation): Cancellation {
    return this.turn === undefined ? make() : (this.turn.cancellation ??= make())
  }

  withdraw(waiter: PoolWaiter): void {
    waiter.queue?.remove(waiter)
  }

  release(): void {
    const { turn } = this
    if (turn?.release() !== true) return
    this.turn = undefined
    for (const waiter of turn.takeSkipped().reverse()) {
      this.turns.unshift(waiter)
      this.mostTogether = mostAfterSkip
    }
    this.stopWatching?.()
    this.stopWatching = undefined
    this.dispatch()
  }

  stalled(consumer: Host.Running): void {
    // A merge opens its streams in the branches of a fan-out, and reads none until all are open.
    const merge = Host.hasEnded(consumer) ? this.holder?.group : undefined
    for (const waiter of this.turns.toArray()) {
      const isAwaited = waiter.fiber === consumer || (merge !== undefined && waiter.group === merge)
      if (!isAwaited || waiter.queue === undefined) continue
      this.turnAway(waiter, selfDeadlock("invalid", behindStream))
    }
    this.watch(behindStream)
  }

  /** Refuses every statement that has not been sent, and from now on all but those of `control`. */
  seal(error: Rejected): void {
    this.sealed = error
    for (let waiter; (waiter = this.turns.first) !== undefined;) this.turnAway(waiter, error)
  }

  evict(error: Rejected): void {
    this.end(error)
  }

  /** Abandons what runs, and gives the connection back once it is quiet. */
  end(error: Rejected): void {
    const { state } = this
    this.refusal ??= error
    if (state._tag === "Acquiring") {
      this.checkout.leave()
      this.refused(error)
    } else if (state._tag === "Held") {
      this.state = { _tag: "Draining", connection: state.connection }
      // The last is the caller's own statement, whose policy should stop the server.
      for (const holder of [...(this.turn?.holders ?? [])].reverse()) holder.evict(error)
      this.dispatch()
    }
  }

  /** A loop and not a recursion, since a waiter may give its turn straight back. */
  dispatch(): void {
    if (this.dispatching) return
    this.dispatching = true
    for (let waiter; (waiter = this.turns.first) !== undefined;) {
      const { connection } = this
      const refusal = this.refusalFor(waiter, connection)
      if (refusal === undefined && (this.holder !== undefined || connection === undefined)) break
      if (refusal === undefined && borrowerOf(this.turns.last ?? waiter)?.isGathering === true) break
      if (refusal === undefined && connection !== undefined && !this.bringToSchema(connection, waiter)) break
      if (refusal !== undefined) this.turnAway(waiter, refusal)
      else if (connection !== undefined) this.lend(connection, waiter)
    }
    this.dispatching = false
    const { holder, state } = this
    if (this.switching) return
    if (holder === undefined) return state._tag === "Draining" ? this.giveBack(state.connection) : undefined
    if (this.turns.length === 0) return
    if (borrowerOf(holder) instanceof HeldConnection) this.watch(behindNested)
    holder.crowd()
  }

  private lend(connection: PooledConnection, first: PoolWaiter): void {
    const { turns } = this
    const turn = (this.turn = new Turn(first))
    turns.remove(first)
    for (let next; (next = turns.first) !== undefined && turn.holders.size < this.mostTogether;) {
      if (!turn.admits(next, connection.link) || this.refusalFor(next, connection) !== undefined) break
      turns.remove(next)
      turn.add(next)
    }
    turn.start(connection)
  }

  private turnAway(waiter: PoolWaiter, refusal: Refusal): void {
    waiter.queue?.remove(waiter)
    waiter.refuse(refusal)
  }

  /** Returns whether the connection is in the waiter's schema already. Otherwise `dispatch` runs again once it is. */
  private bringToSchema(connection: PooledConnection, waiter: PoolWaiter): boolean {
    if (this.switching) return false
    const schema = schemaFor(waiter, connection)
    if (schema === connection.schema) return true
    const { background } = this.target
    this.switching = true
    tend(background, connection, connection.link.use(schema), background.settings.connectTimeout, (failure) => {
      this.switching = false
      if (failure === undefined) connection.enter(schema)
      else if (!connection.closed && this.turns.first === waiter) {
        this.turnAway(waiter, connectError(failure))
      }
      this.dispatch()
    })
    return false
  }

  private refusalFor(waiter: PoolWaiter, connection: PooledConnection | undefined): Refusal | undefined {
    const { enclosure } = this
    const refusal =
      this.refusal ??
      enclosure?.refusalOf(waiter instanceof Checkout && waiter.source === this ? waiter.borrower.facts : undefined)
    if (refusal !== undefined || connection?.closed !== true || this.holder !== undefined) return refusal
    if (enclosure === undefined) return closed("The session's connection is closed.")
    return sqlError(meaning("connectionLost"), {}, enclosure.undoable)
  }

  private answer(next: State, result: Effect.Effect<PooledConnection, Refusal>): void {
    const { state } = this
    this.state = next
    this.node?.untrack(this)
    if (state._tag === "Acquiring") state.resume?.(result)
  }

  private giveBack(connection: PooledConnection): void {
    this.state = { _tag: "Released" }
    const release = () => this.source.release(connection)
    if (this.purpose.conclude === undefined) release()
    else this.purpose.conclude(connection, release)
  }

  /** The holder may be waiting for those who wait for it. That cannot be told from slow code, so we only warn. */
  private watch(cause: string): void {
    if (this.turns.length === 0) return
    const { background } = this.target
    this.stopWatching ??= background.timer(standstill, () => {
      this.stopWatching = undefined
      if (this.holder?.activity === "working") this.watch(cause)
      else if (this.turns.length > 0) background.warnOnce(`This may be a deadlock, and has lasted 3 seconds. ${cause}`)
    })
  }
}
