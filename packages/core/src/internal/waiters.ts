// Who waits for the pool. Required work goes first, and optional work has a share of the connections.
import type { Claim } from "./claim.js"
import type { Kernel } from "./kernel.js"
import { Line } from "./line.js"
import type { Slot } from "./slot.js"

export const isOptional = (claim: Claim): boolean => claim.frame?.optional ?? false

/**
 * Counts callers. A fan-out is one, so that one wider than the limit still queues and finishes.
 *
 * Each fan-out keeps its own count. A long-lived Map with keys that come and go makes V8 keep all that they point to
 * through the next minor collections.
 */
class Callers {
  size = 0

  has(claim: Claim): boolean {
    return (claim.frame?.fanout?.waiting?.get(this) ?? 0) > 0
  }

  count(claim: Claim, change: 1 | -1): void {
    const fanout = claim.frame?.fanout
    const counts = fanout && (fanout.waiting ??= new Map<object, number>())
    const before = counts?.get(this) ?? 0
    counts?.set(this, before + change)
    if (before === 0 || before + change === 0) this.size += change
  }
}

export class Waiters {
  /** Connections that optional work holds. */
  optionalHeld = 0
  private readonly required = new Line()
  private readonly optional = new Line()
  private readonly callers = new Callers()
  private readonly requiredCallers = new Callers()

  constructor(private readonly kernel: Kernel) {}

  get length(): number {
    return this.required.length + this.optional.length
  }

  /** How many could be served now, if there were connections. */
  get demand(): number {
    return this.required.length + Math.min(this.optional.length, this.optionalRoom)
  }

  get optionalRoom(): number {
    return this.kernel.settings.maxOptional - this.optionalHeld
  }

  /** The next to be served. */
  get first(): Claim | undefined {
    return this.required.first ?? (this.optionalRoom > 0 ? this.optional.first : undefined)
  }

  /**
   * Who gets this connection: `first`, or a sibling close behind it whose schema the connection has been in. So in a
   * fan-out over many schemas each connection keeps to a share of them, which its caches can hold.
   */
  choose(first: Claim, slot: Slot): Claim {
    const fanout = first.frame?.fanout
    const reach = 4 * this.kernel.settings.maxConnections
    if (fanout === undefined || first.schema === undefined || first.overtaken >= reach) return first
    let claim: Claim | undefined = first
    for (let left = reach; left >= 0 && claim?.frame?.fanout === fanout; left--, claim = claim.next) {
      if (!slot.visited.has(claim.schema)) continue
      for (let passed = first; passed !== claim; passed = passed.next as Claim) passed.overtaken++
      return claim
    }
    return first
  }

  /** `spare` connections are unused or yet to be opened, so that many claims do not count as waiting. */
  admits(claim: Claim, spare: number): boolean {
    // Required work goes first, so optional waiters take none of its places.
    const optional = isOptional(claim)
    const ahead = optional ? this.demand : this.required.length
    const servable = ahead < spare && (!optional || this.optional.length < this.optionalRoom)
    const waiting = (optional ? this.callers : this.requiredCallers).size - Math.min(ahead, spare)
    return servable || waiting < this.kernel.settings.maxWaiting || this.callers.has(claim)
  }

  add(claim: Claim): void {
    const line = isOptional(claim) ? this.optional : this.required
    line.push(claim)
    this.tally(claim, 1)
    claim.queuedAt = this.kernel.now()
  }

  remove(claim: Claim): void {
    if (claim.line === undefined) return
    claim.line.remove(claim)
    this.tally(claim, -1)
    this.kernel.metrics.waits.unsafeUpdate(Number(this.kernel.now() - claim.queuedAt) / 1e6, [])
  }

  /** Those that wait now. One that is refused can withdraw others, or add new ones. */
  snapshot(): Array<Claim> {
    const claims: Array<Claim> = []
    for (const line of [this.required, this.optional]) {
      for (let claim = line.first; claim !== undefined; claim = claim.next) claims.push(claim)
    }
    return claims
  }

  private tally(claim: Claim, change: 1 | -1): void {
    this.callers.count(claim, change)
    if (!isOptional(claim)) this.requiredCallers.count(claim, change)
    this.kernel.metrics.waiting.unsafeModify(change, [])
  }
}
