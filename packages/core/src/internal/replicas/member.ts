// One replica of a set. Whether it is failing is its server's to know.
import type { Database } from "../client/database.js"
import { nameOf } from "../diagnosis/recorder.js"
import type { Target } from "../routing/target.js"
import type { Server } from "../server/server.js"
import type { LagWatch } from "./lag.js"

export class Member {
  /** The same server, for effects that may not write. */
  readonly readOnly: Target

  constructor(
    readonly name: string,
    readonly db: Database,
    readonly target: Target,
    readonly lag: LagWatch | undefined,
    /** In milliseconds. */
    private readonly retryAfter: number
  ) {
    this.readOnly = { ...target, readOnly: true }
  }

  /** Whether its database already goes by the name that its work is to be reported under. */
  get hasOwnName(): boolean {
    return nameOf(this.target) === this.target.background.settings.name
  }

  get server(): Server {
    return this.target.pool.server
  }

  /** It is the pool's count, so work that does not come through the set weighs too. */
  get load(): number {
    const { inUse, waiting } = this.target.pool.stats
    return inUse + waiting
  }

  isFresh(now: bigint): boolean {
    return this.lag?.isFresh(now) ?? true
  }

  get isFailing(): boolean {
    return this.server.reads._tag === "Failing"
  }

  get isResting(): boolean {
    const { background, reads } = this.server
    return reads._tag === "Failing" && background.now() < reads.at + this.retryAfter
  }

  /** A failing replica gets one trial, and rests again until that has been answered. */
  asked(): void {
    if (this.isFailing && !this.isResting) this.server.noteRead("failed")
  }
}
