// Which server is the primary. It follows what the servers say, and never promotes one.
import { Effect } from "effect"
import { Rejected, type SqlError } from "../../Errors.js"
import * as HostSql from "../host/sql.js"
import type { BackgroundTasks } from "../runtime/backgroundTasks.js"
import type { Server } from "./server.js"

const turnsAway: ReadonlySet<string> = new Set(["accessDenied", "tooManyConnections"])

export class Roles {
  primary: Server | undefined
  /** The primary, or the one that was until there was none. */
  latest: Server | undefined
  /** True once every server has answered, failed or had its time. */
  discovered = false
  private readonly listeners = new Set<() => void>()
  /** Former primaries that may still have statements of ours. */
  private readonly deposed = new Set<Server>()

  constructor(
    readonly servers: ReadonlyArray<Server>,
    private readonly background: BackgroundTasks
  ) {
    for (const server of servers) server.onNews = () => this.review()
  }

  /** `listener` hears of every probe, after the roles have been reviewed. */
  listen(listener: () => void): void {
    this.listeners.add(listener)
  }

  /** Waits for the news that makes `test` true. */
  until(test: () => boolean): Effect.Effect<void> {
    return Effect.async((resume) => {
      if (test()) return resume(Effect.void)
      const listener = () => test() && this.listeners.delete(listener) && resume(Effect.void)
      this.listeners.add(listener)
      return Effect.sync(() => void this.listeners.delete(listener))
    })
  }

  get noPrimary(): Rejected {
    const count = this.servers.filter((server) => server.isWritable).length
    const start = count > 1 ? `${count} servers are writable, outside a multi-primary group.` : "No server is writable."
    const message = [start, ...this.servers.map((server) => server.description)].join(" ")
    return new Rejected({ reason: "closed", detail: "noPrimary", message, retryable: true })
  }

  /** Set if every server refuses us for a reason that waiting will not cure, such as a wrong password. */
  get lastingError(): SqlError | undefined {
    const errors = this.servers.map(({ state }) =>
      state._tag === "Down" && !state.error.retryable ? state.error : undefined
    )
    return errors.includes(undefined) ? undefined : errors[0]
  }

  /** The servers are no longer watched, so nobody may wait to hear of them. */
  close(): void {
    this.discovered = true
    for (const listener of this.listeners) listener()
  }

  private choose(): Server | undefined {
    const { latest, servers } = this
    const writable = servers.filter((server) => server.isWritable)
    const [first] = writable
    if (first === undefined) {
      // A server that turns a new login away, as a full one does, goes on serving the connections that it has.
      const refusesLogins = latest?.state._tag === "Down" && turnsAway.has(HostSql.kindOf(latest.state.error))
      return refusesLogins && latest.role?.writable === true && latest.pool.stats.open > 0 ? latest : undefined
    }
    const group = first.role?.multiPrimaryGroup
    const agree = group !== undefined && writable.every(({ role }) => role?.multiPrimaryGroup === group)
    if (writable.length > 1 && !agree) return undefined
    if (latest !== undefined && latest === this.primary && latest.isWritable) return latest
    // A server that is being checked may turn out to be writable too.
    if (servers.some(({ state }) => state._tag === "Checking")) return undefined
    return latest?.isWritable === true ? latest : first
  }

  private review(): void {
    const { deposed, latest, servers } = this
    const primary = (this.primary = this.choose())
    this.discovered ||= servers.every(({ state }) => state._tag !== "Checking")
    if (primary !== undefined && primary !== latest) {
      this.latest = primary
      deposed.delete(primary)
      if (latest !== undefined) {
        deposed.add(latest)
        this.log(`The primary is now ${JSON.stringify(primary.name)}. ${latest.description}`)
      }
    }
    for (const listener of this.listeners) listener()
    for (const server of deposed) {
      // Its statements would wait for an answer for ever. One that still answers refuses them by itself.
      if (!server.isUp && server.state._tag !== "Checking" && deposed.delete(server)) server.pool.sever()
    }
  }

  private log(message: string): void {
    this.background.fork(Effect.annotateLogs(Effect.logInfo(message), { database: this.background.settings.name }))
  }
}
