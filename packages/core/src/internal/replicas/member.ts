// One replica: how busy it is, and whether it is failing.
import type { Database } from "../../Database.js"
import type { Pool } from "../pool/pool.js"
import type { LagWatch } from "./lag.js"

/** A silent replica gives no error, so this many reads in a row that it left unanswered count as one. */
const maxMisses = 3

type Health =
  { readonly _tag: "Well"; readonly misses: number } | { readonly _tag: "Failing"; readonly trialAt: bigint }

const well: Health = { _tag: "Well", misses: 0 }

export class Member {
  private health: Health = well

  constructor(
    readonly name: string,
    readonly db: Database,
    readonly pool: Pool,
    readonly lag: LagWatch | undefined,
    private readonly retryAfter: bigint
  ) {}

  /** It is the pool's count, so work that does not come through the set weighs too. */
  get load(): number {
    const { inUse, waiting } = this.pool.stats
    return inUse + waiting
  }

  get failing(): boolean {
    return this.health._tag === "Failing"
  }

  isFresh(now: bigint): boolean {
    return this.lag?.isFresh(now) ?? true
  }

  isResting(now: bigint): boolean {
    return this.health._tag === "Failing" && now < this.health.trialAt
  }

  /** A failing replica gets one trial, and rests again until that has been answered. */
  asked(now: bigint): void {
    if (this.failing && !this.isResting(now)) this.failed(now)
  }

  answered(): void {
    this.health = well
  }

  missed(now: bigint): void {
    if (this.health._tag === "Failing") return
    const misses = this.health.misses + 1
    if (misses < maxMisses) this.health = { _tag: "Well", misses }
    else this.failed(now)
  }

  failed(now: bigint): void {
    this.health = { _tag: "Failing", trialAt: now + this.retryAfter }
  }
}
