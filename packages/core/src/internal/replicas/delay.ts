// How long a read may run before it is hedged.
import type { Budget } from "../runtime/budget.js"

export interface Delay {
  /** `undefined` is never. */
  readonly current: Budget
  /** Takes the nanoseconds that a read needed to succeed. */
  observe(elapsed: bigint): void
}

export const fixed = (current: Budget): Delay => ({ current, observe: () => {} })

const kept = 1000
const sortEvery = 100

/** A hedged read counts with its whole time. That is past the delay, so hedging does not drag the percentile down. */
export class Percentile implements Delay {
  current: Budget
  private readonly samples = new BigInt64Array(kept)
  private seen = 0

  constructor(private readonly percentile: number) {}

  observe(elapsed: bigint): void {
    this.samples[this.seen++ % kept] = elapsed
    if (this.seen % sortEvery !== 0) return
    const sorted = this.samples.slice(0, Math.min(this.seen, kept)).sort()
    // A read that takes exactly as long as the percentile is not late.
    this.current = (sorted[Math.ceil((sorted.length * this.percentile) / 100) - 1] ?? 0n) + 1n
  }
}
