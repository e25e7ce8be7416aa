// Who waits for the pool. Required work goes first, and optional work has a share of the connections.
import { LinkedQueue } from "../runtime/linkedQueue.js"
import type { BackgroundTasks } from "../runtime/backgroundTasks.js"
import type { PooledConnection, PoolWaiter } from "./pooledConnection.js"
import { QueuePolicy } from "./policy/queuePolicy.js"

/**
 * Counts callers. A fan-out is one, so that one wider than the limit still queues and finishes.
 *
 * Each fan-out keeps its own count. A long-lived Map with keys that come and go makes V8 keep all that they point to
 * through the next minor collections.
 */
export class Callers {
  size = 0

  has(waiter: PoolWaiter): boolean {
    return (waiter.group?.waiting?.get(this) ?? 0) > 0
  }

  count(waiter: PoolWaiter, change: 1 | -1): void {
    const fanout = waiter.group
    const counts = fanout && (fanout.waiting ??= new Map<object, number>())
    const before = counts?.get(this) ?? 0
    counts?.set(this, before + change)
    if (before === 0 || before + change === 0) this.size += change
  }
}

class Line {
  readonly waiters = new LinkedQueue<PoolWaiter>()
  readonly policy: QueuePolicy

  constructor(connections: number) {
    this.policy = new QueuePolicy(connections)
  }

  next(now: number): PoolWaiter | undefined {
    const { first, last } = this.waiters
    return first && last && (this.policy.next(first, last, now) as PoolWaiter | undefined)
  }
}

export class WaitQueue {
  /** Waiters whose fiber has a transaction open on this pool. They go first, since that frees a connection. */
  readonly nested: Set<PoolWaiter> = new Set()
  private optionalHeld = 0
  private readonly required: Line
  private readonly optional: Line
  private readonly callers = new Callers()
  private readonly requiredCallers = new Callers()

  constructor(private readonly background: BackgroundTasks) {
    const { maxConnections, maxOptional } = background.settings
    this.required = new Line(maxConnections)
    this.optional = new Line(Math.min(maxOptional, maxConnections))
  }

  get length(): number {
    return this.required.waiters.length + this.optional.waiters.length
  }

  /** How many could be served now, if there were connections. */
  get demand(): number {
    return this.required.waiters.length + Math.min(this.optional.waiters.length, this.optionalRoom)
  }

  get optionalRoom(): number {
    return this.background.settings.maxOptional - this.optionalHeld
  }

  /** The one that has waited longest, of those that could be served. */
  get oldest(): PoolWaiter | undefined {
    return this.required.waiters.first ?? (this.optionalRoom > 0 ? this.optional.waiters.first : undefined)
  }

  /** A waiter that can no longer make its deadline. */
  get hopeless(): PoolWaiter | undefined {
    return (this.required.policy.hopeless.first ?? this.optional.policy.hopeless.first)?.first as PoolWaiter | undefined
  }

  /** Who should get this connection. Nobody, if all who wait are hopeless. */
  next(connection: PooledConnection, now: number): PoolWaiter | undefined {
    if (this.nested.size > 0) return this.nested.values().next().value
    const chosen = this.required.next(now) ?? (this.optionalRoom > 0 ? this.optional.next(now) : undefined)
    return chosen && this.bySchema(chosen, connection)
  }

  /**
   * `first`, or a sibling close behind it whose schema the connection has been in. So in a fan-out over many schemas
   * each connection keeps to a share of them, which its caches can hold.
   */
  private bySchema(first: PoolWaiter, connection: PooledConnection): PoolWaiter {
    const fanout = first.group
    const reach = 4 * this.background.settings.maxConnections
    if (fanout === undefined || first.schema === undefined || first.overtaken >= reach) return first
    let waiter: PoolWaiter | undefined = first
    for (let left = reach; left >= 0 && waiter?.group === fanout; left--, waiter = waiter.next) {
      if (!connection.visited.has(waiter.schema)) continue
      for (let passed = first; passed !== waiter; passed = passed.next as PoolWaiter) passed.overtaken++
      return waiter
    }
    return first
  }

  /** `spare` connections are unused or yet to be opened, so that many waiters do not count as waiting. */
  admits(waiter: PoolWaiter, spare: number): boolean {
    // Required work goes first, so optional waiters take none of its places.
    const optional = waiter.optional
    const ahead = optional ? this.demand : this.required.waiters.length
    const servable = ahead < spare && (!optional || this.optional.waiters.length < this.optionalRoom)
    const waiting = (optional ? this.callers : this.requiredCallers).size - Math.min(ahead, spare)
    return servable || waiting < this.background.settings.maxWaiting || this.callers.has(waiter)
  }

  has(waiter: PoolWaiter): boolean {
    return waiter.queue === this.lineOf(waiter).waiters
  }

  hasBegun(waiter: PoolWaiter): boolean {
    return this.lineOf(waiter).policy.hasBegun(waiter)
  }

  add(waiter: PoolWaiter, now: number): void {
    const line = this.lineOf(waiter)
    waiter.queuedAt = now
    if (line.waiters.length === 0) line.policy.overload.queueBegins(now)
    line.waiters.push(waiter)
    line.policy.add(waiter, now)
    this.tally(waiter, 1)
  }

  remove(waiter: PoolWaiter, now: number, how: "served" | "gaveUp" | "refused"): void {
    const { policy, waiters } = this.lineOf(waiter)
    if (waiter.queue !== waiters) return
    const { metrics } = this.background
    waiters.remove(waiter)
    if (this.nested.size > 0) this.nested.delete(waiter)
    policy.remove(waiter, now, how)
    this.tally(waiter, -1)
    metrics.waits(now - waiter.queuedAt)
    if (how === "gaveUp" && policy.overload.isOn(now)) metrics.shed(1)
  }

  lent(waiter: PoolWaiter, now: number): void {
    if (waiter.optional) this.optionalHeld++
    this.lineOf(waiter).policy.lent(waiter, now)
  }

  released(waiter: PoolWaiter, now: number): void {
    if (waiter.optional) this.optionalHeld--
    this.lineOf(waiter).policy.released(waiter, now)
  }

  /** Those that wait now. One that is refused can withdraw others, or add new ones. */
  snapshot(): Array<PoolWaiter> {
    return [...this.required.waiters.toArray(), ...this.optional.waiters.toArray()]
  }

  private lineOf(waiter: PoolWaiter): Line {
    return waiter.optional ? this.optional : this.required
  }

  private tally(waiter: PoolWaiter, change: 1 | -1): void {
    this.callers.count(waiter, change)
    if (!waiter.optional) this.requiredCallers.count(waiter, change)
    this.background.metrics.waiting(change)
  }
}
