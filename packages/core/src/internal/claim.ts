// Asking for a connection under a deadline. Statements, sessions and transactions all do it the same way.
import { type Effect, Exit, FiberId, type Tracer } from "effect"
import type { Rejected, SqlError, Work } from "../Errors.js"
import type { Verdict } from "../Verdict.js"
import { type Caller, expired } from "./caller.js"
import { type Frame, track, type Tracked } from "./frame.js"
import type { Level } from "./level.js"
import type { Line } from "./line.js"
import type { Slot } from "./slot.js"

export type Refusal = SqlError | Rejected

/** The pool, or one held connection on which claims take turns. */
export interface Source {
  readonly pooled: boolean
  readonly connecting: boolean
  /** The transaction that its statements are part of. */
  readonly level: Level | undefined
  /** Ends in `claim.grant` or `claim.refuse`, perhaps before it returns. */
  request(claim: Claim): void
  withdraw(claim: Claim): void
  release(slot: Slot): void
}

export const interrupted: Exit.Exit<never> = Exit.interrupt(FiberId.none)

export abstract class Claim implements Tracked {
  // Its place in a Line.
  line: Line | undefined
  previous: Claim | undefined
  next: Claim | undefined
  queuedAt = 0n
  /** How many from behind it have been served before it. */
  overtaken = 0
  /** Whether it has had a second turn, after its first connection proved dead. */
  requeued = false

  private asking = false
  private waitSpan: Tracer.Span | undefined
  protected unpark: (() => void) | undefined

  abstract readonly writes: boolean
  abstract readonly sent: boolean
  abstract readonly verdict: Effect.Effect<Verdict>

  constructor(
    readonly source: Source,
    readonly caller: Caller,
    readonly schema: string | undefined
  ) {}

  /** The connection is ours until we release it. */
  protected abstract begin(slot: Slot): void
  protected abstract refused(error: Refusal): void
  /** The source is ending while we hold its connection. */
  abstract evict(error: Rejected): void

  get frame(): Frame | undefined {
    return this.caller.frame
  }

  protected get phase(): Work["phase"] {
    return this.asking && this.source.connecting ? "connecting" : "queued"
  }

  work(): Work {
    return { branch: this.frame?.path, writes: this.writes, phase: this.phase, verdict: this.verdict }
  }

  start(): void {
    track(this)
    this.ask()
  }

  grant(slot: Slot): void {
    // An answer can free a connection after the deadline and before its timer.
    if (this.parks(() => this.ask())) {
      this.stopAsking(interrupted)
      this.source.release(slot)
    } else {
      this.stopAsking(Exit.void)
      this.begin(slot)
    }
  }

  refuse(error: Refusal): void {
    this.stopAsking(Exit.fail(error))
    this.whenLive(() => this.refused(error))
  }

  /** Under a passed deadline we wait to be interrupted, so that one expiry gives one error. */
  protected whenLive(next: () => void): void {
    if (!this.parks(() => this.whenLive(next))) next()
  }

  protected leave(): void {
    this.unpark?.()
    this.unpark = undefined
    if (!this.asking) return
    this.stopAsking(interrupted)
    this.source.withdraw(this)
  }

  private parks(wake: () => void): boolean {
    this.unpark = expired(this.caller)?.park(wake)
    return this.unpark !== undefined
  }

  private ask(): void {
    if (this.parks(() => this.ask())) return
    this.asking = true
    this.source.request(this)
    if (this.asking && this.source.pooled) {
      this.waitSpan = this.caller.trace?.start("fanout.pool.wait", this.caller.span, {})
    }
  }

  private stopAsking(exit: Exit.Exit<unknown, unknown>): void {
    this.asking = false
    this.caller.trace?.end(this.waitSpan, exit)
  }
}
