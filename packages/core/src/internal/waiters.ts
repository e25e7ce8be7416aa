// Who waits for the pool. Required work goes first, and optional work has a share of the connections.
import type { Claim } from "./claim.js"
import type { Kernel } from "./kernel.js"
import { Line } from "./line.js"

/** A fan-out is one caller, so that one wider than the limit still queues and finishes. */
const callerOf = (claim: Claim): object => claim.frame?.fanout ?? claim

export const isOptional = (claim: Claim): boolean => claim.frame?.optional ?? false

export class Waiters {
  /** Connections that optional work holds. */
  optionalHeld = 0
  private readonly required = new Line()
  private readonly optional = new Line()
  private readonly callers = new Map<object, number>()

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

  /** `spare` connections are unused or yet to be opened, so that many claims do not count as waiting. */
  admits(claim: Claim, spare: number): boolean {
    const servable = this.demand < spare && (!isOptional(claim) || this.optional.length < this.optionalRoom)
    const waiting = this.callers.size - Math.min(this.demand, spare)
    return servable || waiting < this.kernel.settings.maxWaiting || this.callers.has(callerOf(claim))
  }

  add(claim: Claim): void {
    const caller = callerOf(claim)
    const line = isOptional(claim) ? this.optional : this.required
    line.push(claim)
    this.callers.set(caller, (this.callers.get(caller) ?? 0) + 1)
    claim.queuedAt = this.kernel.now()
    this.kernel.metrics.waiting.unsafeModify(1, [])
  }

  remove(claim: Claim): void {
    if (claim.line === undefined) return
    claim.line.remove(claim)
    const caller = callerOf(claim)
    const count = this.callers.get(caller) ?? 0
    if (count > 1) this.callers.set(caller, count - 1)
    else this.callers.delete(caller)
    this.kernel.metrics.waiting.unsafeModify(-1, [])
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
}
