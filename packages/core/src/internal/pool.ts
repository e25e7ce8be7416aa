// A bounded pool that knows no SQL. It connects on demand, and a waiter can withdraw.
import { Effect } from "effect"
import type { Stats } from "../Database.js"
import type * as Driver from "../Driver.js"
import { Rejected } from "../Errors.js"
import type { Claim, Refusal, Source } from "./claim.js"
import { connectError, loginErrors } from "./failure.js"
import { Idle } from "./idle.js"
import type { Kernel } from "./kernel.js"
import { Slot } from "./slot.js"
import { connect, tend } from "./upkeep.js"
import { isOptional, Waiters } from "./waiters.js"

/** A connection that has been quiet for this many nanoseconds is pinged before use. */
const trustedFor = 1_000_000_000n

type Health =
  | "well"
  /** The last connect failed, so we try one at a time. */
  | "failing"
  /** The server is full, so for a moment we make do with what we have. */
  | "resting"

export class Pool implements Source {
  readonly pooled = true
  readonly level = undefined
  /** Every connection that counts against the limit, in whatever state. */
  readonly slots = new Set<Slot>()
  private readonly idle: Idle
  private readonly waiters: Waiters
  /** Claims whose connection is changing schema for them. */
  private readonly switching = new Set<Claim>()
  private opening = 0
  /** Connections that will be free without anyone's help: opening, being pinged or being reset. */
  private expected = 0
  private held = 0
  private health: Health = "well"
  private dispatching = false
  private refusal: Rejected | undefined

  constructor(
    readonly driver: Driver.Driver,
    readonly kernel: Kernel
  ) {
    this.idle = new Idle(kernel, (slot) => this.drop(slot))
    this.waiters = new Waiters(kernel)
  }

  get connecting(): boolean {
    return this.opening > 0
  }

  get stats(): Stats {
    return {
      maxConnections: this.kernel.settings.maxConnections,
      open: this.slots.size - this.opening,
      connecting: this.opening,
      idle: this.idle.length,
      inUse: this.slots.size - this.opening - this.idle.length,
      waiting: this.waiters.length
    }
  }

  request(claim: Claim): void {
    if (this.refusal !== undefined) return claim.refuse(this.refusal)
    const { maxConnections, maxWaiting } = this.kernel.settings
    const slot = this.idle.last
    const free = this.waiters.length === 0 && (!isOptional(claim) || this.waiters.optionalRoom > 0)
    if (free && slot !== undefined && this.fitness(slot) === "fit") return this.lend(slot, claim)
    if (!this.waiters.admits(claim, maxConnections - this.held)) {
      const message = `The pool is full, and ${maxWaiting} callers (maxWaiting) already wait for it.`
      return claim.refuse(new Rejected({ reason: "overloaded", message, retryable: true }))
    }
    this.waiters.add(claim)
    this.dispatch()
  }

  withdraw(claim: Claim): void {
    this.waiters.remove(claim)
    this.switching.delete(claim)
  }

  release(slot: Slot): void {
    if (slot.holder !== undefined && isOptional(slot.holder)) this.waiters.optionalHeld--
    slot.holder = undefined
    this.held--
    this.kernel.metrics.inUse.unsafeModify(-1, [])
    slot.checkedAt = slot.idleSince = this.kernel.now()
    const clean = !slot.dirty && !slot.link.inTransaction && slot.link.autocommit
    if (clean || slot.closed || this.refusal !== undefined) return this.shelve(slot)
    slot.dirty = false
    slot.schema = undefined
    slot.visited.clear()
    this.prepare(slot, "reset")
    this.dispatch()
  }

  /** Refuses everyone, and closes what nobody holds. Those who hold a connection are told to give it up. */
  shut(refusal: Rejected): void {
    this.refusal = refusal
    this.refuseAll(refusal)
    this.idle.close()
    for (const slot of [...this.slots]) {
      const holder = slot.holder
      if (holder === undefined) slot.close()
      else if (this.switching.delete(holder)) holder.refuse(refusal)
      else holder.evict(refusal)
    }
  }

  private fitness(slot: Slot): "fit" | "stale" | "old" {
    const now = this.kernel.now()
    if (slot.retireAt !== undefined && now >= slot.retireAt) return "old"
    return now - slot.checkedAt > trustedFor ? "stale" : "fit"
  }

  /** A loop and not a recursion, since a claim may give its connection straight back. */
  private dispatch(): void {
    if (this.dispatching) return
    this.dispatching = true
    for (let claim = this.waiters.first; claim !== undefined; claim = this.waiters.first) {
      const slot = this.idle.last
      if (slot === undefined) {
        if (this.expected >= this.waiters.demand || !this.mayOpen()) break
        this.open()
        continue
      }
      const fitness = this.fitness(slot)
      if (fitness === "fit") {
        const chosen = this.waiters.choose(claim, slot)
        this.waiters.remove(chosen)
        this.lend(slot, chosen)
        continue
      }
      // A connect under way is no reason to leave this one unused: it may hang.
      if (fitness === "stale" && this.expected - this.opening >= this.waiters.demand) break
      this.idle.remove(slot)
      if (fitness === "old") this.drop(slot)
      else this.prepare(slot, "ping")
    }
    this.dispatching = false
  }

  private lend(slot: Slot, claim: Claim): void {
    this.idle.remove(slot)
    slot.holder = claim
    this.held++
    if (isOptional(claim)) this.waiters.optionalHeld++
    this.kernel.metrics.inUse.unsafeModify(1, [])
    if (slot.schema === claim.schema) return claim.grant(slot)

    this.switching.add(claim)
    tend(this.kernel, slot, slot.link.use(claim.schema), this.kernel.settings.connectTimeout, (failure) => {
      const wanted = this.switching.delete(claim)
      if (failure === undefined) slot.enter(claim.schema)
      if (wanted && failure === undefined) return claim.grant(slot)
      // There is no way back to having no schema, but a new connection has none. A dead link is worth one more try.
      const again = slot.closed && (claim.schema === undefined || !claim.requeued)
      claim.requeued ||= again
      if (wanted && again) this.waiters.add(claim)
      else if (wanted && failure !== undefined) claim.refuse(connectError(failure))
      this.release(slot)
    })
  }

  private mayOpen(): boolean {
    if (this.slots.size >= this.kernel.settings.maxConnections) return false
    return this.health === "well" || (this.health === "failing" && this.opening === 0)
  }

  /** The connect belongs to the pool: it goes on when its caller gives up, or short deadlines would never fill it. */
  private open(): void {
    const slot = new Slot(this.driver, (dead) => {
      if (this.idle.remove(dead)) this.drop(dead)
    })
    this.slots.add(slot)
    this.kernel.metrics.open.unsafeModify(1, [])
    this.opening++
    this.expected++
    tend(this.kernel, slot, connect(this.kernel, slot), this.kernel.settings.connectTimeout, (failure) => {
      this.opening--
      this.expected--
      if (failure !== undefined) return this.failedToOpen(slot, failure)
      if (this.health === "failing") this.health = "well"
      slot.checkedAt = slot.idleSince = this.kernel.now()
      this.shelve(slot)
    })
  }

  private failedToOpen(slot: Slot, failure: Driver.Failure): void {
    const error = connectError(failure)
    loginErrors.add(error)
    const wasResting = this.health === "resting"
    // No new connect may start until those who should hear of this one have been refused.
    this.health = "resting"
    this.drop(slot)
    const full = error.reason === "tooManyConnections" && this.slots.size > 0 && this.refusal === undefined
    const first = this.waiters.first
    if (this.slots.size === 0) this.refuseAll(error)
    else if (!full && first !== undefined && this.expected < this.waiters.demand) this.refuseOne(first, error)
    const resume = () => {
      this.health = "failing"
      this.dispatch()
    }
    if (wasResting) return
    if (full) this.kernel.fork(Effect.sleep("100 millis"), resume)
    else resume()
  }

  private refuseOne(claim: Claim, error: Refusal): void {
    this.waiters.remove(claim)
    claim.refuse(error)
  }

  private refuseAll(error: Refusal): void {
    for (const claim of this.waiters.snapshot()) if (claim.line !== undefined) this.refuseOne(claim, error)
  }

  /** Readies a connection that nobody holds. If that fails, a new one takes its place. */
  private prepare(slot: Slot, command: "ping" | "reset"): void {
    this.expected++
    tend(this.kernel, slot, slot.link[command], this.kernel.settings.cleanupBudget, (failure) => {
      this.expected--
      if (failure !== undefined) slot.close()
      // What silenced this link has likely silenced the other quiet ones, and each ping would cost the same wait.
      if (command === "ping" && failure?.fate === "lost") this.idle.retireIf((other) => this.fitness(other) === "stale")
      slot.checkedAt = this.kernel.now()
      this.shelve(slot)
    })
  }

  private shelve(slot: Slot): void {
    if (slot.closed || this.refusal !== undefined) return this.drop(slot)
    this.idle.push(slot)
    this.dispatch()
  }

  private drop(slot: Slot): void {
    slot.close()
    this.slots.delete(slot)
    this.kernel.metrics.open.unsafeModify(-1, [])
    this.dispatch()
  }
}
