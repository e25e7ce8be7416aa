// All that is known of one server: whether it takes logins, whether it answers, how long that takes, and its role.
// Pools, replicas, clusters and shards all read this, and keep none of it themselves. Times are in milliseconds.
import type { SqlError } from "../../Errors.js"
import * as HostSql from "../host/sql.js"
import type { BackgroundTasks } from "../runtime/backgroundTasks.js"
import type { Gtids } from "./gtids.js"
import { Logins } from "./logins.js"
import { Role } from "./role.js"
import { Silence, silentAfter, tick } from "./silence.js"

export interface ServerListener {
  /** A pause between logins has ended. With `probe`, one should be tried even if nobody waits. */
  resume?(probe: boolean): void
  /** It has been silent for another tick. With `probe`, it should be asked again in that way. */
  silent?(probe: "ping" | "login" | undefined): void
  /** A probe of its role has ended, or its standing has changed. */
  roleChanged?(): void
  roleDoubted?(): void
  /** It has acknowledged a write, whose GTIDs it may not have told. */
  committed?(gtids: Gtids | undefined): void
}

/** How it has served replica reads. That only changes the order in which replicas are asked. */
type Reads = { readonly _tag: "Answered"; readonly misses: number } | { readonly _tag: "Failing"; readonly at: number }

/** A silent link gives no error, so this many unanswered reads in a row count as one. */
const mostMisses = 3
/** Probing goes on for this long after the last caller. */
const interest = 30_000

/** A silent server is asked again in both ways before it counts as down, and then in each once a second. */
const probeAt = (silence: number): "ping" | "login" | undefined => {
  if (silence > 1000) return silence % 1000 === 0 ? "ping" : "login"
  return silence === silentAfter - 2 * tick ? "ping" : silence === silentAfter - tick ? "login" : undefined
}

/** Whether a login's error suggests that the server has gone, so that another may have taken its place. */
export const hasGone = (error: SqlError): boolean => error.retryable && HostSql.kindOf(error) !== "tooManyConnections"

export class Server {
  readonly logins: Logins
  readonly silence: Silence
  readonly role: Role
  reads: Reads = { _tag: "Answered", misses: 0 }
  private readonly listeners: Array<ServerListener> = []
  private wantedAt = -Infinity
  private isDown = false

  constructor(readonly background: BackgroundTasks) {
    this.logins = new Logins(background, {
      changed: () => this.review(),
      resumed: (afterPause) => this.listeners.forEach((one) => one.resume?.(afterPause && this.isWanted))
    })
    this.silence = new Silence(background, {
      matters: () => this.isWanted || this.role.isWatched,
      changed: () => this.silenceChanged()
    })
    this.role = new Role({
      changed: () => this.listeners.forEach((one) => one.roleChanged?.()),
      doubted: () => this.listeners.forEach((one) => one.roleDoubted?.())
    })
  }

  listen(listener: ServerListener): void {
    this.listeners.push(listener)
  }

  /** Why it is taken to be down, if it is. */
  get fault(): SqlError | undefined {
    const { standing } = this.role
    return this.silence.fault ?? this.logins.fault ?? (standing._tag === "Down" ? standing.error : undefined)
  }

  get isSuspect(): boolean {
    return this.isDown || this.logins.state._tag !== "Accepted"
  }

  mayOpen(opening: number): boolean {
    const { _tag } = this.logins.state
    return !this.isSuspect || (opening === 0 && (_tag === "Accepted" || _tag === "Probing"))
  }

  wanted(now: number): void {
    this.wantedAt = now
    this.silence.listen()
  }

  /** The error for a caller who should not wait: it has no more time than the server has already been silent for. */
  refusal(budget: number, hasConnections: boolean): SqlError | undefined {
    const { logins, silence } = this
    const { state } = logins
    const { connectTimeout } = this.background.settings
    if (state._tag === "BackingOff" && !hasConnections) return state.error
    // A short connectTimeout ends each login before its silence counts, and the next would outlast this caller too.
    const probing = state._tag === "Probing" && state.afterPause && silence.isWaiting
    if (probing && !hasConnections && budget <= connectTimeout && connectTimeout < silentAfter) return state.error
    return silence.millis >= Math.min(budget, connectTimeout) ? silence.fault : undefined
  }

  /** Says whether the failure counts. A server that is only full still serves the connections that we have. */
  loginFailed(error: SqlError, failuresBefore: number, hasConnections: boolean): boolean {
    const isFull = hasConnections && HostSql.kindOf(error) === "tooManyConnections"
    if (isFull) this.logins.full(error)
    else this.logins.failed(error, failuresBefore)
    return !isFull
  }

  committed(gtids: Gtids | undefined): void {
    for (const listener of this.listeners) listener.committed?.(gtids)
  }

  noteRead(ending: "answered" | "missed" | "failed"): void {
    const { reads } = this
    if (ending === "missed" && reads._tag === "Failing") return
    const misses = ending === "missed" && reads._tag === "Answered" ? reads.misses + 1 : 0
    const fails = ending === "failed" || misses === mostMisses
    this.reads = fails ? { _tag: "Failing", at: this.background.now() } : { _tag: "Answered", misses }
  }

  /** Holds nothing against it any more. */
  forgive(): void {
    this.silence.heard()
    this.logins.succeeded()
  }

  private get isWanted(): boolean {
    return this.background.settings.minConnections > 0 || this.background.now() - this.wantedAt < interest
  }

  private silenceChanged(): void {
    const { millis } = this.silence
    this.review()
    if (millis === silentAfter && this.role.isWatched) this.role.become({ _tag: "Silent" })
    if (millis > 0 && this.isWanted) for (const listener of this.listeners) listener.silent?.(probeAt(millis))
  }

  private review(): void {
    const isDown = this.silence.millis >= silentAfter || this.logins.failures > 0
    if (isDown === this.isDown) return
    this.isDown = isDown
    this.background.metrics.down(isDown ? 1 : -1)
    this.noteRead(isDown ? "failed" : "answered")
  }
}
