// Who waits for the pool. Required work goes first, and optional work has a share of the connections.
import type { BackgroundTasks } from "./backgroundTasks.js"
import { LinkedQueue } from "./linkedQueue.js"
import type { PooledConnection, PoolWaiter } from "./pooledConnection.js"

/**
 * Counts callers. A fan-out is one, so that one wider than the limit still queues and finishes.
 *
 * Each fan-out keeps its own count. A long-lived Map with keys that come and go makes V8 keep all that they point to
 * through the next minor collections.
 */
class Callers {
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

export class WaitQueue {
  /** Connections that optional work holds. */
  optionalHeld = 0
  private readonly required = new LinkedQueue<PoolWaiter>()
  private readonly optional = new LinkedQueue<PoolWaiter>()
  private readonly callers = new Callers()
  private readonly requiredCallers = new Callers()

  constructor(private readonly background: BackgroundTasks) {}

  get length(): number {
    return this.required.length + this.optional.length
  }

  /** How many could be served now, if there were connections. */
  get demand(): number {
    return this.required.length + Math.min(this.optional.length, this.optionalRoom)
  }

  get optionalRoom(): number {
    return this.background.settings.maxOptional - this.optionalHeld
  }

  /** The next to be served. */
  get first(): PoolWaiter | undefined {
    return this.required.first ?? (this.optionalRoom > 0 ? this.optional.first : undefined)
  }

  /**
   * Who gets this connection: `first`, or a sibling close behind it whose schema the connection has been in. So in a
   * fan-out over many schemas each connection keeps to a share of them, which its caches can hold.
   */
  choose(first: PoolWaiter, slot: PooledConnection): PoolWaiter {
    const fanout = first.group
    const reach = 4 * this.background.settings.maxConnections
    if (fanout === undefined || first.schema === undefined || first.overtaken >= reach) return first
    let waiter: PoolWaiter | undefined = first
    for (let left = reach; left >= 0 && waiter?.group === fanout; left--, waiter = waiter.next) {
      if (!slot.visited.has(waiter.schema)) continue
      for (let passed = first; passed !== waiter; passed = passed.next as PoolWaiter) passed.overtaken++
      return waiter
    }
    return first
  }

  /** `spare` connections are unused or yet to be opened, so that many waiters do not count as waiting. */
  admits(waiter: PoolWaiter, spare: number): boolean {
    // Required work goes first, so optional waiters take none of its places.
    const optional = waiter.optional
    const ahead = optional ? this.demand : this.required.length
    const servable = ahead < spare && (!optional || this.optional.length < this.optionalRoom)
    const waiting = (optional ? this.callers : this.requiredCallers).size - Math.min(ahead, spare)
    return servable || waiting < this.background.settings.maxWaiting || this.callers.has(waiter)
  }

  add(waiter: PoolWaiter): void {
    const line = waiter.optional ? this.optional : this.required
    line.push(waiter)
    this.tally(waiter, 1)
    waiter.queuedAt = this.background.now()
  }

  remove(waiter: PoolWaiter): void {
    if (waiter.queue === undefined) return
    waiter.queue.remove(waiter)
    this.tally(waiter, -1)
    this.background.metrics.waits(Number(this.background.now() - waiter.queuedAt) / 1e6)
  }

  /** Those that wait now. One that is refused can withdraw others, or add new ones. */
  snapshot(): Array<PoolWaiter> {
    const waiters: Array<PoolWaiter> = []
    for (const line of [this.required, this.optional]) {
      for (let waiter = line.first; waiter !== undefined; waiter = waiter.next) waiters.push(waiter)
    }
    return waiters
  }

  private tally(waiter: PoolWaiter, change: 1 | -1): void {
    this.callers.count(waiter, change)
    if (!waiter.optional) this.requiredCallers.count(waiter, change)
    this.background.metrics.waiting(change)
  }
}
