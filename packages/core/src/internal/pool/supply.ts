// Opens, checks and retires a pool's connections. It does not know who wants them.
import type { Effect } from "effect"
import type * as Driver from "../driver/driver.js"
import { SqlError } from "../../Errors.js"
import * as HostSql from "../host/sql.js"
import { loginError } from "../outcome/errors.js"
import type { BackgroundTasks } from "../runtime/backgroundTasks.js"
import { backOff } from "../runtime/backOff.js"
import { hasGone } from "../server/server.js"
import { Connections } from "./connections.js"
import { type Home, PooledConnection } from "./pooledConnection.js"
import { connect, question, tend } from "./upkeep.js"

export interface Consumer extends Home {
  readonly isShut: boolean
  /** A connection has come or gone. */
  dispatch(): void
  /** A login has failed, for a reason that waiting will not cure. */
  loginFailed(error: SqlError): void
}

export type Checked = (result: Driver.Link | SqlError) => void

/** A connection that has been quiet for this many milliseconds is pinged before use. */
const trustedFor = 1000
/** A login that has taken this many milliseconds may make way for a new one. */
const hangsAfter = 900
const demotionPause = backOff(1000, 8000)

export class Supply {
  readonly connections: Connections
  /** How many logins in a row were given up although no other was under way. */
  private givenUp = 0
  private warming = false
  private hasSeenPrimary = false
  private demotion = { quietUntil: 0, tries: 0 }

  constructor(
    private readonly driver: Driver.Driver,
    private readonly background: BackgroundTasks,
    private readonly pool: Consumer
  ) {
    this.connections = new Connections(background, (connection, at) => this.expire(connection, at))
  }

  get hasRoom(): boolean {
    return this.connections.all.size < this.background.settings.maxConnections && !this.pool.isShut
  }

  get mayOpen(): boolean {
    return this.hasRoom && this.pool.server.mayOpen(this.connections.opening)
  }

  fitness(connection: PooledConnection, now: number): "fit" | "stale" | "old" {
    return now >= connection.retireAt ? "old" : now - connection.checkedAt > trustedFor ? "stale" : "fit"
  }

  /** The login belongs to the pool: it goes on when its caller gives up, or short deadlines would never fill it. */
  open(then?: Checked): void {
    const { background, connections, pool } = this
    const { failures } = pool.server.logins
    const connection = new PooledConnection(this.driver, pool, background.now(), (dead) => {
      if (dead.state === "Idle") this.drop(dead)
    })
    connections.add(connection)
    question("login", connection, connect(background, connection), background.settings.connectTimeout, (failure) => {
      const error = failure && loginError(failure)
      if (connection.state !== "Dropped") {
        if (error === undefined) this.opened(connection)
        else this.failedToOpen(connection, error, failures)
      }
      then?.(error ?? connection.link)
    })
  }

  private opened(connection: PooledConnection): void {
    const now = (connection.checkedAt = connection.idleSince = this.background.now())
    this.givenUp = 0
    if (connection.link.serverReadOnly !== true) {
      this.hasSeenPrimary = true
      this.demotion = { quietUntil: 0, tries: 0 }
    }
    this.pool.server.logins.succeeded()
    // These were begun while the server was away, and would keep callers waiting until they time out.
    for (const other of this.connections.opening > 1 ? this.connections.inState("Opening") : []) {
      if (now - other.openedAt > Math.max(hangsAfter, 4 * (now - connection.openedAt)))
        this.connections.move(other, "Dropped")
    }
    this.shelve(connection)
  }

  private failedToOpen(connection: PooledConnection, error: SqlError, failuresBefore: number): void {
    const { connections, pool } = this
    connections.move(connection, "Dropped")
    if (pool.isShut) return
    if (pool.server.loginFailed(error, failuresBefore, connections.all.size > 0)) {
      if (hasGone(error)) pool.server.role.doubt()
      pool.loginFailed(error)
    }
    this.keepWarm()
    pool.dispatch()
  }

  /** Asks a silent server again, on an idle connection or on a new one. */
  probe(how: "ping" | "login"): void {
    const { connections } = this
    const idle = connections.idle.at(-1)
    if (how === "ping") return idle && this.prepare(idle, "ping")
    const unused = this.hasRoom ? undefined : (this.hungLogin() ?? connections.idle[0])
    if (unused !== undefined) connections.move(unused, "Dropped")
    if (this.hasRoom) this.open()
  }

  /** The oldest may only be slow, so it is kept unless logins are known to be faster, and for longer each time. */
  private hungLogin(): PooledConnection | undefined {
    const now = this.background.now()
    const usual = this.pool.server.silence.usual("login")
    const limit = Math.max(hangsAfter, 4 * (usual ?? 0))
    const [oldest, ...others] = this.connections.inState("Opening")
    const hung = others.findLast(({ openedAt }) => now - openedAt > limit)
    if (hung !== undefined || usual === undefined || oldest === undefined) return hung
    if (now - oldest.openedAt <= backOff(limit, Infinity)(this.givenUp)) return undefined
    this.givenUp++
    return oldest
  }

  /** One round trip, on a connection that nobody needs or else on one of its own. */
  check(then: Checked): void {
    const { background } = this
    const idle = this.connections.idle.at(-1)
    if (idle !== undefined) return this.prepare(idle, "ping", (alive) => (alive ? then(idle.link) : this.check(then)))
    // A full server has answered, and the connections that we hold still work.
    const loggedIn: Checked = (result) => {
      const isFull = result instanceof SqlError && HostSql.kindOf(result) === "tooManyConnections"
      then((isFull ? this.connections.inState("Lent")[0]?.link : undefined) ?? result)
    }
    if (this.hasRoom) return this.open(loggedIn)
    const extra = new PooledConnection(this.driver, this.pool, background.now(), () => {})
    question("login", extra, extra.link.connect, background.settings.connectTimeout, (failure) => {
      extra.close()
      loggedIn(failure === undefined ? extra.link : loginError(failure))
    })
  }

  /** Readies a connection that nobody holds. Any quick command can stand for a ping. If it fails, a new one is opened. */
  prepare(
    connection: PooledConnection,
    command: "ping" | "reset" | Effect.Effect<void, Driver.Failure>,
    then?: (alive: boolean) => void
  ): void {
    const { background } = this
    const { cleanupBudget } = background.settings
    this.connections.move(connection, command === "reset" ? "Resetting" : "Pinging")
    const done = (failure: Driver.Failure | undefined) => {
      const now = (connection.checkedAt = background.now())
      if (failure !== undefined) connection.close()
      // What silenced this link has likely silenced the other quiet ones, and each ping would cost the same wait.
      if (command !== "reset" && failure?.fate === "lost") {
        this.dropIdle((other) => this.fitness(other, now) === "stale")
      }
      this.shelve(connection)
      then?.(failure === undefined)
    }
    // A reset may have a large transaction to roll back, so its silence says nothing about the server.
    if (command === "reset") tend(background, connection, connection.link.reset, cleanupBudget, done)
    else question("roundTrip", connection, command === "ping" ? connection.link.ping : command, cleanupBudget, done)
  }

  shelve(connection: PooledConnection): void {
    if (connection.closed || connection.tenure !== "current" || this.pool.isShut) return this.drop(connection)
    this.connections.move(connection, "Idle")
    this.pool.dispatch()
  }

  drop(connection: PooledConnection): void {
    this.connections.move(connection, "Dropped")
    this.keepWarm()
    this.pool.dispatch()
  }

  /** None of these is lent again. */
  retire(test: (connection: PooledConnection) => boolean): void {
    for (const connection of this.connections.all) if (test(connection)) connection.retire()
    this.dropIdle(test)
  }

  /**
   * The address may by now lead to a new primary, so the connections to this server are replaced. Where that keeps
   * finding a read-only server, as in a pool that is meant for a replica, it is done less and less often.
   */
  demoted(connection: PooledConnection): void {
    const now = this.background.now()
    const { serverId, serverReadOnly } = connection.link
    const { quietUntil, tries } = this.demotion
    if (connection.tenure !== "current") return
    if (serverReadOnly === true && now < quietUntil) {
      if (this.hasSeenPrimary) connection.retire()
      return
    }
    this.demotion = { quietUntil: now + demotionPause(tries), tries: tries + 1 }
    this.retire((other) => other.state !== "Opening" && other.link.serverId === serverId)
  }

  warm(): void {
    while (this.connections.all.size < this.background.settings.minConnections && this.mayOpen) this.open()
    this.keepWarm()
  }

  /** After a pause, so that a server which drops each new connection is not flooded. */
  private keepWarm(): void {
    if (this.warming || this.connections.all.size >= this.background.settings.minConnections) return
    this.warming = true
    this.background.timer(100, () => {
      this.warming = false
      this.warm()
    })
  }

  private expire(connection: PooledConnection, at: number): void {
    const needed = this.connections.all.size <= this.background.settings.minConnections
    if (connection.retireAt <= at || !needed) return this.drop(connection)
    connection.idleSince = at + Math.max(0, trustedFor - connection.idleLimit)
    this.prepare(connection, "ping")
  }

  /** All leave before the pool looks for another. */
  private dropIdle(test: (connection: PooledConnection) => boolean): void {
    for (const connection of this.connections.idle.filter(test)) this.connections.move(connection, "Dropped")
    this.keepWarm()
    this.pool.dispatch()
  }
}
