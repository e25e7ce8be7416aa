// One server of a cluster: its pool, and a connection of its own that keeps asking what its role is.
import { Effect } from "effect"
import type * as Driver from "../driver/driver.js"
import { loginError } from "../outcome/errors.js"
import type { Pool } from "../pool/pool.js"
import { PooledConnection } from "../pool/pooledConnection.js"
import { commandsOf, isTimeout, question } from "../pool/upkeep.js"
import type { Target } from "../routing/target.js"
import type { Cancel } from "../runtime/backgroundTasks.js"
import { backOff } from "../runtime/backOff.js"
import type { Role } from "../server/role.js"
import type { Question } from "../server/silence.js"
import { markOf } from "./position.js"

type Line =
  | { readonly _tag: "Closed" | "Stopped" }
  | { readonly _tag: "LoggingIn" | "Asking" | "Idle"; readonly connection: PooledConnection }

/** The milliseconds between two probes, by the number of logins that have failed. */
const pauseAfter = backOff(200, 500)
const leastPatience = 1000

export class Node {
  readonly pool: Pool
  readonly role: Role
  /** True until its first login and probe have been answered, have failed or have run out of time. */
  isNew = true
  private line: Line = { _tag: "Closed" }
  /** How many of its links in a row were given up for their silence. */
  private timeouts = 0
  private isBorrowing = false
  private isWanted = false
  private cancelPause: Cancel | undefined

  constructor(
    readonly name: string,
    readonly target: Target & { readonly pool: Pool }
  ) {
    this.pool = target.pool
    this.role = target.pool.server.role
  }

  get isWritable(): boolean {
    return this.role.current?.writable === true
  }

  /** Another process may know it by the same address, or reach the same server by another. */
  get marks(): ReadonlyArray<string> {
    const { "server.address": address, "server.port": port } = this.pool.driver.attributes
    const identities = [this.role.last?.serverId, address === undefined ? undefined : JSON.stringify([address, port])]
    return identities.flatMap((identity) => (identity === undefined ? [] : markOf(identity)))
  }

  get description(): string {
    const { standing } = this.role
    const name = JSON.stringify(this.name)
    if (standing._tag === "Up") return `${name} is ${this.isWritable ? "writable" : "read-only"}.`
    return standing._tag === "Down" ? `${name}: ${standing.error.message}` : `${name} does not answer.`
  }

  start(): void {
    this.pool.server.listen({ roleDoubted: () => this.askNow() })
    this.role.become({ _tag: "Checking" })
    this.poll()
  }

  stop(): void {
    const { line } = this
    this.line = { _tag: "Stopped" }
    if ("connection" in line) line.connection.close()
  }

  /** Has the next probe sent without the usual pause. */
  askNow(): void {
    this.isWanted = true
    this.poll()
  }

  private poll(): void {
    const { line, pool } = this
    if (line._tag === "Stopped") return
    this.cancelPause?.()
    this.cancelPause = pool.background.timer(pauseAfter(pool.server.logins.failures), () => this.poll())
    if (line._tag === "Idle") return this.ask(line.connection, false)
    if (line._tag === "Closed") this.logIn()
    if (line._tag !== "Asking" || this.role.standing._tag === "Silent") this.borrow()
  }

  private logIn(): void {
    const { background, driver } = this.pool
    const connection = new PooledConnection(driver, this.pool, background.now(), () => {
      if (this.line._tag !== "Idle" || this.line.connection !== connection) return
      this.line = { _tag: "Closed" }
      this.role.doubt()
    })
    this.line = { _tag: "LoggingIn", connection }
    question("login", connection, connection.link.connect, this.patience("login"), (failure) => {
      if (this.line._tag === "Stopped") return
      if (failure !== undefined) {
        connection.close()
        return this.lost(failure, true)
      }
      this.pool.server.forgive()
      this.pool.dispatch()
      this.ask(connection, true)
    })
  }

  private ask(connection: PooledConnection, isFirst: boolean): void {
    this.line = { _tag: "Asking", connection }
    question("roundTrip", connection, this.probe(connection.link), this.patience("roundTrip"), (failure) => {
      if (this.line._tag === "Stopped") return
      if (failure !== undefined && connection.closed) return this.lost(failure, isFirst)
      this.line = { _tag: "Idle", connection }
      this.timeouts = 0
      if (this.isWanted) this.poll()
    })
  }

  /** While its own link does not work, one that the pool can spare will do. */
  private borrow(): void {
    const connection = this.pool.connections.idle.at(-1)
    if (connection === undefined || this.isBorrowing) return
    this.isBorrowing = true
    this.pool.supply.prepare(connection, this.probe(connection.link), () => {
      this.isBorrowing = false
      const { logins } = this.pool.server
      if (connection.closed && this.role.isChecking && logins.fault)
        this.role.become({ _tag: "Down", error: logins.fault })
    })
  }

  private probe(link: Driver.Link): Effect.Effect<void, Driver.Failure> {
    const { pool, role } = this
    const number = ++role.asked
    this.isWanted = false
    return Effect.mapBoth(commandsOf(link).role, {
      onSuccess: (answer) => {
        this.isNew = false
        // The pool may still be backing off.
        if (role.standing._tag === "Silent") pool.server.forgive()
        role.answered(number, answer, link, pool.background.now())
        pool.dispatch()
      },
      onFailure: (failure) => {
        if (failure.fate === "answered") this.refused(failure)
        return failure
      }
    })
  }

  /** The error may have been that of one statement, such as an administrator's KILL, so it must come twice. */
  private refused(failure: Driver.Failure): void {
    this.isNew = false
    if (this.role.current !== undefined) this.role.doubt()
    else this.role.become({ _tag: "Down", error: loginError(failure) })
  }

  private lost(failure: Driver.Failure, wasNew: boolean): void {
    const { pool, role } = this
    this.line = { _tag: "Closed" }
    this.isNew = false
    if (isTimeout(failure)) {
      this.timeouts++
      role.become(role.isChecking ? { _tag: "Silent" } : role.standing)
      return this.poll()
    }
    // A link that has worked may have been closed for reasons of its own, so only a new one can tell.
    if (!wasNew) return role.doubt()
    const [error, hasConnections] = [loginError(failure), pool.stats.open > 0]
    pool.server.loginFailed(error, pool.server.logins.failures, hasConnections)
    const mayStillWork = role.isChecking ? this.isBorrowing : role.current !== undefined && hasConnections
    if (!mayStillWork) role.become({ _tag: "Down", error })
  }

  /** Each link that is given up for its silence doubles the next one's time, since the server may only be slow. */
  private patience(kind: Question): number {
    const { background, server } = this.pool
    const first = Math.max(leastPatience, 4 * (server.silence.usual(kind) ?? Infinity))
    return backOff(first, background.settings.connectTimeout)(this.timeouts)
  }
}
