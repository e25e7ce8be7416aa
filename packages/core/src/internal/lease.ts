// One connection held for a session or a transaction. Its statements take turns here, never in the driver.
import { Effect } from "effect"
import type { Rejected } from "../Errors.js"
import type { Verdict } from "../Verdict.js"
import { Claim, type Refusal, type Source } from "./claim.js"
import { closed, sqlError } from "./failure.js"
import { untrack } from "./frame.js"
import type { Level } from "./level.js"
import { Line } from "./line.js"
import type { Slot } from "./slot.js"

export class Lease extends Claim implements Source {
  readonly pooled = false
  readonly connecting = false
  readonly writes = false
  readonly sent = false
  readonly verdict: Effect.Effect<Verdict> = Effect.succeed({ _tag: "NotSent" })
  level: Level | undefined
  slot: Slot | undefined
  /** Set once it takes no more statements. */
  refusal: Rejected | undefined
  holder: Claim | undefined
  private readonly turns = new Line()
  private resume: ((result: Effect.Effect<Slot, Refusal>) => void) | undefined
  private onFree: (() => void) | undefined
  private ending = false
  private dispatching = false

  /** Waits for the connection. The caller must call `end` whatever happens. */
  get acquire(): Effect.Effect<Slot, Refusal> {
    return Effect.async((resume) => {
      if (this.refusal !== undefined) return resume(Effect.fail(this.refusal))
      this.resume = resume
      this.start()
    })
  }

  request(claim: Claim): void {
    this.turns.push(claim)
    this.dispatch()
  }

  withdraw(claim: Claim): void {
    claim.line?.remove(claim)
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
  end(error: Rejected, last?: (slot: Slot, giveBack: () => void) => void): void {
    if (this.ending) return
    this.ending = true
    this.leave()
    untrack(this)
    this.resume?.(Effect.fail(error))
    this.evict(error)
    const slot = this.slot
    if (slot === undefined) return
    const giveBack = () => this.source.release(slot)
    this.onFree = last === undefined ? giveBack : () => last(slot, giveBack)
    this.dispatch()
  }

  protected begin(slot: Slot): void {
    this.slot = slot
    this.answer(Effect.succeed(slot))
  }

  protected refused(error: Refusal): void {
    this.answer(Effect.fail(error))
  }

  private answer(result: Effect.Effect<Slot, Refusal>): void {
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
      const claim = this.turns.first
      this.turns.remove(claim)
      if (refusal !== undefined) claim.refuse(refusal)
      else (this.holder = claim).grant(slot)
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
