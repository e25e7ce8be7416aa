// One replica: how busy it is, and whether it is failing.
import type { Database } from "../client/database.js"
import type { Target } from "../routing/target.js"
import type { LagWatch } from "./lag.js"

/** A silent link gives no error, so this many unanswered reads in a row count as one. */
const maxMisses = 3

type State =
  | { readonly _tag: "Well"; readonly misses: number }
  /** `down` is set when the pool's health has seen the fault too, and so will also see it end. */
  | { readonly _tag: "Failing"; readonly trialAt: bigint; readonly down: boolean }

const well: State = { _tag: "Well", misses: 0 }

export class Member {
  /** The same server, for effects that may not write. */
  readonly readOnly: Target
  private state: State = well

  constructor(
    readonly name: string,
    readonly db: Database,
    readonly target: Target,
    readonly lag: LagWatch | undefined,
    private readonly retryAfter: bigint
  ) {
    this.readOnly = { ...target, readOnly: true }
  }

  /** It is the pool's count, so work that does not come through the set weighs too. */
  get load(): number {
    const { inUse, waiting } = this.target.pool.stats
    return inUse + waiting
  }

  isFresh(now: bigint): boolean {
    return this.lag?.isFresh(now) ?? true
  }

  isFailing(now: bigint): boolean {
    return this.stateAt(now)._tag === "Failing"
  }

  isResting(now: bigint): boolean {
    const state = this.stateAt(now)
    return state._tag === "Failing" && now < state.trialAt
  }

  /** A failing replica gets one trial, and rests again until that has been answered. */
  asked(now: bigint): void {
    if (this.isFailing(now) && !this.isResting(now)) this.failed(now)
  }

  answered(): void {
    this.state = well
  }

  missed(now: bigint): void {
    const { state } = this
    if (state._tag === "Failing") return
    const misses = state.misses + 1
    if (misses < maxMisses) this.state = { _tag: "Well", misses }
    else this.failed(now)
  }

  failed(now: bigint): void {
    this.state = { _tag: "Failing", trialAt: now + this.retryAfter, down: this.isDown }
  }

  private get isDown(): boolean {
    return this.target.pool.health.fault !== undefined
  }

  /** Follows the pool's health, which also hears of work that does not come through the set. */
  private stateAt(now: bigint): State {
    const { isDown, state } = this
    if (state._tag === "Well" && isDown) this.failed(now)
    else if (state._tag === "Failing" && state.down && !isDown) this.state = well
    return this.state
  }
}
