// A bounded pool that knows no SQL. It connects on demand, and a waiter can withdraw.
import { Effect } from "effect"
import type { Stats } from "../../Database.js"
import type * as Driver from "../../Driver.js"
import { Rejected } from "../../Errors.js"
import type { Refusal } from "./waiter.js"
import { connectError, loginErrors } from "../outcome/errors.js"
import { Idle } from "./idle.js"
import type { BackgroundTasks } from "./backgroundTasks.js"
import { PooledConnection, type PoolWaiter } from "./pooledConnection.js"
import { connect, tend } from "./upkeep.js"
import { WaitQueue } from "./waitQueue.js"
import * as HostSql from "../host/sql.js"

/** A connection that has been quiet for this many nanoseconds is pinged before use. */
const trustedFor = 1_000_000_000n

type Health =
  | "well"
  /** The last connect failed, so we try one at a time. */
  | "failing"
  /** The server is full, so for a moment we make do with what we have. */
  | "resting"

export class Pool {
  readonly pooled = true
  readonly level = undefined
  /** Every connection that counts against the limit, in whatever state. */
  readonly slots = new Set<PooledConnection>()
  private readonly idle: Idle
  private readonly waiters: WaitQueue
  /** Waiters whose connection is changing schema for them. */
  private readonly switching = new Set<PoolWaiter>()
  private opening = 0
  /** Connections that will be free without anyone's help: opening, being pinged or being reset. */
  private expected = 0
  private held = 0
  private health: Health = "well"
  private dispatching = false
  private refusal: Rejected | undefined

  constructor(
    readonly driver: Driver.Driver,
    readonly background: BackgroundTasks
  ) {
    this.idle = new Idle(background, (slot) => this.drop(slot))
    this.waiters = new WaitQueue(background)
  }

  get connecting(): boolean {
    return this.opening > 0
  }

  get stats(): Stats {
    return {
      maxConnections: this.background.settings.maxConnections,
      open: this.slots.size - this.opening,
      connecting: this.opening,
      idle: this.idle.length,
      inUse: this.slots.size - this.opening - this.idle.length,
      waiting: this.waiters.length
    }
  }

  request(waiter: PoolWaiter): void {
    if (this.refusal !== undefined) return waiter.refuse(this.refusal)
    const { maxConnections, maxWaiting } = this.background.settings
    const slot = this.idle.last
    const free = this.waiters.length === 0 && (!waiter.optional || this.waiters.optionalRoom > 0)
    if (free && slot !== undefined && this.fitness(slot) === "fit") return this.lend(slot, waiter)
    if (!this.waiters.admits(waiter, maxConnections - this.held)) {
      const message = `The pool is full, and ${maxWaiting} callers (maxWaiting) already wait for it.`
      return waiter.refuse(new Rejected({ reason: "overloaded", message, retryable: true }))
    }
    this.waiters.add(waiter)
    this.dispatch()
  }

  withdraw(waiter: PoolWaiter): void {
    this.waiters.remove(waiter)
    this.switching.delete(waiter)
  }

  release(slot: PooledConnection): void {
    if (slot.holder !== undefined && slot.holder.optional) this.waiters.optionalHeld--
    slot.holder = undefined
    this.held--
    this.background.metrics.inUse(-1)
    slot.checkedAt = slot.idleSince = this.background.now()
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

  private fitness(slot: PooledConnection): "fit" | "stale" | "old" {
    const now = this.background.now()
    if (slot.retireAt !== undefined && now >= slot.retireAt) return "old"
    return now - slot.checkedAt > trustedFor ? "stale" : "fit"
  }

  /** A loop and not a recursion, since a waiter may give its connection straight back. */
  private dispatch(): void {
    if (this.dispatching) return
    this.dispatching = true
    for (let waiter = this.waiters.first; waiter !== undefined; waiter = this.waiters.first) {
      const slot = this.idle.last
      if (slot === undefined) {
        if (this.expected >= this.waiters.demand || !this.mayOpen()) break
        this.open()
        continue
      }
      const fitness = this.fitness(slot)
      if (fitness === "fit") {
        const chosen = this.waiters.choose(waiter, slot)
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

  private lend(slot: PooledConnection, waiter: PoolWaiter): void {
    this.idle.remove(slot)
    slot.holder = waiter
    this.held++
    if (waiter.optional) this.waiters.optionalHeld++
    this.background.metrics.inUse(1)
    if (slot.schema === waiter.schema) return waiter.grant(slot)

    this.switching.add(waiter)
    tend(this.background, slot, slot.link.use(waiter.schema), this.background.settings.connectTimeout, (failure) => {
      const wanted = this.switching.delete(waiter)
      if (failure === undefined) slot.enter(waiter.schema)
      if (wanted && failure === undefined) return waiter.grant(slot)
      // There is no way back to having no schema, but a new connection has none. A dead link is worth one more try.
      const again = slot.closed && (waiter.schema === undefined || !waiter.requeued)
      waiter.requeued ||= again
      if (wanted && again) this.waiters.add(waiter)
      else if (wanted && failure !== undefined) waiter.refuse(connectError(failure))
      this.release(slot)
    })
  }

  private mayOpen(): boolean {
    if (this.slots.size >= this.background.settings.maxConnections) return false
    return this.health === "well" || (this.health === "failing" && this.opening === 0)
  }

  /** The connect belongs to the pool: it goes on when its caller gives up, or short deadlines would never fill it. */
  private open(): void {
    const slot = new PooledConnection(this.driver, (dead) => {
      if (this.idle.remove(dead)) this.drop(dead)
    })
    this.slots.add(slot)
    this.background.metrics.open(1)
    this.opening++
    this.expected++
    tend(this.background, slot, connect(this.background, slot), this.background.settings.connectTimeout, (failure) => {
      this.opening--
      this.expected--
      if (failure !== undefined) return this.failedToOpen(slot, failure)
      if (this.health === "failing") this.health = "well"
      slot.checkedAt = slot.idleSince = this.background.now()
      this.shelve(slot)
    })
  }

  private failedToOpen(slot: PooledConnection, failure: Driver.Failure): void {
    const error = connectError(failure)
    loginErrors.add(error)
    const wasResting = this.health === "resting"
    // No new connect may start until those who should hear of this one have been refused.
    this.health = "resting"
    this.drop(slot)
    const full = HostSql.kindOf(error) === "tooManyConnections" && this.slots.size > 0 && this.refusal === undefined
    const first = this.waiters.first
    if (this.slots.size === 0) this.refuseAll(error)
    else if (!full && first !== undefined && this.expected < this.waiters.demand) this.refuseOne(first, error)
    const resume = () => {
      this.health = "failing"
      this.dispatch()
    }
    if (wasResting) return
    if (full) this.background.fork(Effect.sleep("100 millis"), resume)
    else resume()
  }

  private refuseOne(waiter: PoolWaiter, error: Refusal): void {
    this.waiters.remove(waiter)
    waiter.refuse(error)
  }

  private refuseAll(error: Refusal): void {
    for (const waiter of this.waiters.snapshot()) if (waiter.queue !== undefined) this.refuseOne(waiter, error)
  }

  /** Readies a connection that nobody holds. If that fails, a new one takes its place. */
  private prepare(slot: PooledConnection, command: "ping" | "reset"): void {
    this.expected++
    tend(this.background, slot, slot.link[command], this.background.settings.cleanupBudget, (failure) => {
      this.expected--
      if (failure !== undefined) slot.close()
      // What silenced this link has likely silenced the other quiet ones, and each ping would cost the same wait.
      if (command === "ping" && failure?.fate === "lost") this.idle.retireIf((other) => this.fitness(other) === "stale")
      slot.checkedAt = this.background.now()
      this.shelve(slot)
    })
  }

  private shelve(slot: PooledConnection): void {
    if (slot.closed || this.refusal !== undefined) return this.drop(slot)
    this.idle.push(slot)
    this.dispatch()
  }

  private drop(slot: PooledConnection): void {
    slot.close()
    this.slots.delete(slot)
    this.background.metrics.open(-1)
    this.dispatch()
  }
}
