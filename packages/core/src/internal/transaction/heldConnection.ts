// One connection held for a session or a transaction. Its statements take turns here, never in the driver.
import { Effect } from "effect"
import type { Rejected, Work } from "../../Errors.js"
import type { Verdict } from "../../Verdict.js"
import type { Caller } from "../deadline/caller.js"
import type { Refusal } from "../pool/waiter.js"
import { type Borrower, Checkout, type Source } from "../statement/checkout.js"
import { closed, sqlError } from "../outcome/errors.js"
import { type DeadlineNode, track, type Tracked, untrack } from "../deadline/deadlineNode.js"
import type { Savepoint } from "./savepoint.js"
import { LinkedQueue } from "../pool/linkedQueue.js"
import type { PooledConnection, PoolWaiter } from "../pool/pooledConnection.js"

export class HeldConnection implements Source, Borrower, Tracked {
  readonly pooled = false
  readonly connecting = false
  readonly writes = false
  readonly sent = false
  readonly verdict: Effect.Effect<Verdict> = Effect.succeed({ _tag: "NotSent" })
  level: Savepoint | undefined
  slot: PooledConnection | undefined
  /** Set once it takes no more statements. */
  refusal: Rejected | undefined
  holder: PoolWaiter | undefined
  private readonly turns = new LinkedQueue<PoolWaiter>()
  private resume: ((result: Effect.Effect<PooledConnection, Refusal>) => void) | undefined
  private onFree: (() => void) | undefined
  private ending = false
  private dispatching = false
  private readonly checkout: Checkout

  constructor(
    private readonly source: Source,
    private readonly caller: Caller,
    schema: string | undefined
  ) {
    this.checkout = new Checkout(source, caller, schema, this)
  }

  get node(): DeadlineNode | undefined {
    return this.caller.node
  }

  work(): Work {
    return { branch: this.node?.path, writes: false, phase: this.checkout.phase, verdict: this.verdict }
  }

  /** Waits for the connection. The caller must call `end` whatever happens. */
  get acquire(): Effect.Effect<PooledConnection, Refusal> {
    return Effect.async((resume) => {
      if (this.refusal !== undefined) return resume(Effect.fail(this.refusal))
      this.resume = resume
      track(this)
      this.checkout.start()
    })
  }

  request(waiter: PoolWaiter): void {
    this.turns.push(waiter)
    this.dispatch()
  }

  withdraw(waiter: PoolWaiter): void {
    waiter.queue?.remove(waiter)
  }

  release(): void {
    this.holder = undefined
    this.dispatch()
  }

  /** Refuses every statement that has not been sent. */
  shut(error: Rejected): void {
    this.refusal ??= error
    this.dispatch()
  }

  evict(error: Rejected): void {
    this.shut(error)
    this.holder?.evict(error)
  }

  /** Abandons what runs. Once the connection is quiet, `last` has the use of it until it calls `giveBack`. */
  end(error: Rejected, last?: (slot: PooledConnection, giveBack: () => void) => void): void {
    if (this.ending) return
    this.ending = true
    this.checkout.leave()
    untrack(this)
    this.resume?.(Effect.fail(error))
    this.evict(error)
    const slot = this.slot
    if (slot === undefined) return
    const giveBack = () => this.source.release(slot)
    this.onFree = last === undefined ? giveBack : () => last(slot, giveBack)
    this.dispatch()
  }

  granted(slot: PooledConnection): void {
    this.slot = slot
    this.answer(Effect.succeed(slot))
  }

  refused(error: Refusal): void {
    this.answer(Effect.fail(error))
  }

  private answer(result: Effect.Effect<PooledConnection, Refusal>): void {
    untrack(this)
    this.resume?.(result)
    this.resume = undefined
  }

  private dispatch(): void {
    if (this.dispatching) return
    this.dispatching = true
    const slot = this.slot
    while (slot !== undefined && this.turns.first !== undefined) {
      const refusal = this.refusal ?? (slot.closed && this.holder === undefined ? this.lostLink() : undefined)
      if (refusal === undefined && this.holder !== undefined) break
      const waiter = this.turns.first
      this.turns.remove(waiter)
      if (refusal !== undefined) waiter.refuse(refusal)
      else (this.holder = waiter).grant(slot)
    }
    this.dispatching = false
    const onFree = this.onFree
    if (onFree === undefined || this.holder !== undefined) return
    this.onFree = undefined
    onFree()
  }

  private lostLink(): Refusal {
    if (this.level === undefined) return closed("The session's connection is closed.")
    return sqlError("connectionLost", {}, this.level.undoable)
  }
}
