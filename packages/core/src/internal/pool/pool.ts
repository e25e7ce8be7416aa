// A bounded pool that knows no SQL. It matches waiters with connections, and a waiter can withdraw.
import { Effect } from "effect"
import type * as Driver from "../driver/driver.js"
import { Rejected, SqlError } from "../../Errors.js"
import { connectError, loginError } from "../outcome/errors.js"
import type { BackgroundTasks, Cancel } from "../runtime/backgroundTasks.js"
import type { Connections } from "./connections.js"
import { Server, type ServerListener } from "../server/server.js"
import type { Lender } from "./lender.js"
import type { Stats } from "../runtime/options.js"
import type { PooledConnection, PoolWaiter } from "./pooledConnection.js"
import { DeadlockWatch, standstill } from "./selfDeadlock.js"
import { type Checked, type Consumer, Supply } from "./supply.js"
import { question, tend } from "./upkeep.js"
import type { Refusal } from "./waiter.js"
import { WaitQueue } from "./waitQueue.js"

type State =
  | { readonly _tag: "Open" }
  /** Only callers that have begun are served. */
  | { readonly _tag: "Draining"; readonly refusal: Rejected; readonly drained: () => void }
  | { readonly _tag: "Shut"; readonly refusal: Rejected }

/** How long connections stay idle beside callers that seem hopeless, before those get their chance after all. */
const secondChance = 100
/** Checks that begin this close together share a round trip. An older one may hang. */
const sharedFor = 100

const overloaded = (message: string): Rejected => new Rejected({ reason: "overloaded", message, retryable: true })

export class Pool implements Lender, Consumer, ServerListener {
  readonly pooled = true
  readonly server: Server
  readonly supply: Supply
  readonly connections: Connections
  private state: State = { _tag: "Open" }
  private readonly waiters: WaitQueue
  private readonly deadlocks: DeadlockWatch
  /** Waiters whose connection is changing schema for them, or is being vetted. */
  private readonly switching = new Set<PoolWaiter>()
  private readonly turnedAway = new Set<PoolWaiter>()
  private checks: { readonly at: number; readonly listeners: Set<Checked> } | undefined
  private dispatching = false
  private idling: Cancel | undefined

  constructor(
    readonly driver: Driver.Driver,
    readonly background: BackgroundTasks
  ) {
    this.server = new Server(background)
    this.server.listen(this)
    this.supply = new Supply(driver, background, this)
    this.connections = this.supply.connections
    this.waiters = new WaitQueue(background)
    this.deadlocks = new DeadlockWatch(background, this.connections, this.waiters)
    this.supply.warm()
  }

  get connecting(): boolean {
    return this.connections.opening > 0
  }

  get isShut(): boolean {
    return this.state._tag === "Shut"
  }

  get stats(): Stats {
    const { all, idle, opening } = this.connections
    return {
      maxConnections: this.background.settings.maxConnections,
      open: all.size - opening,
      connecting: opening,
      idle: idle.length,
      inUse: all.size - opening - idle.length,
      waiting: this.waiters.length
    }
  }

  request(waiter: PoolWaiter): void {
    const { connections, server, waiters } = this
    const now = this.background.now()
    server.wanted(now)
    if ((this.state._tag !== "Open" || server.isSuspect) && this.turnAway(waiter)) return
    const idle = connections.idle[connections.idle.length - 1]
    const free = waiters.length === 0 && (!waiter.optional || waiters.optionalRoom > 0)
    if (free && idle !== undefined && this.supply.fitness(idle, now) === "fit") return this.lend(idle, waiter, now)
    this.enqueue(waiter, now)
  }

  /** Refuses the waiter, if the pool is closing or its server is down. */
  private turnAway(waiter: PoolWaiter): boolean {
    const { connections, state } = this
    const hasBegun = state._tag === "Draining" && (this.waiters.hasBegun(waiter) || this.deadlocks.isNested(waiter))
    if (state._tag !== "Open" && !hasBegun) {
      waiter.refuse(state.refusal)
      return true
    }
    const error = this.server.refusal(waiter.timeLeft, connections.all.size > connections.opening)
    if (error === undefined) return false
    // Only after a turn of the event loop, or a caller who retries at once would keep the probes from ever running.
    this.turnedAway.add(waiter)
    this.background.soon(() => this.turnedAway.delete(waiter) && waiter.refuse(error))
    return true
  }

  private enqueue(waiter: PoolWaiter, now: number): void {
    const { connections, deadlocks, waiters } = this
    const { maxConnections, maxWaiting } = this.background.settings
    if (!waiters.admits(waiter, maxConnections - connections.held)) {
      this.background.metrics.shed(1)
      return waiter.refuse(overloaded(`The pool is full, and ${maxWaiting} callers (maxWaiting) already wait for it.`))
    }
    const nested = deadlocks.isNested(waiter)
    const refusal = nested ? deadlocks.refusal(waiter) : undefined
    if (refusal !== undefined) return waiter.refuse(refusal)
    waiters.add(waiter, now)
    if (nested) waiters.nested.add(waiter)
    if ((waiter.party?.budget ?? 0) > standstill) deadlocks.watch()
    this.dispatch()
  }

  withdraw(waiter: PoolWaiter): void {
    this.waiters.remove(waiter, this.background.now(), "gaveUp")
    this.switching.delete(waiter)
    this.turnedAway.delete(waiter)
    this.checkDrained()
  }

  /** Takes those out of the queue who should wait elsewhere. */
  handBack(test: (waiter: PoolWaiter) => boolean, take: (waiter: PoolWaiter) => void): void {
    for (const waiter of this.waiters.snapshot()) {
      if (!this.waiters.has(waiter) || !test(waiter)) continue
      this.waiters.remove(waiter, this.background.now(), "refused")
      take(waiter)
    }
    this.checkDrained()
  }

  release(connection: PooledConnection): void {
    const { holder, link } = connection
    const now = (connection.checkedAt = connection.idleSince = this.background.now())
    if (holder !== undefined) this.waiters.released(holder, now)
    connection.holder = undefined
    this.deadlocks.releases++
    const clean = !connection.dirty && !link.inTransaction && link.autocommit
    if (clean || connection.closed || this.isShut) this.supply.shelve(connection)
    else {
      connection.dirty = false
      connection.schema = undefined
      connection.visited.clear()
      this.supply.prepare(connection, "reset")
      this.dispatch()
    }
    this.checkDrained()
  }

  readonly check: Effect.Effect<Driver.CancelMode, Refusal> = Effect.async((resume) => {
    if (this.state._tag !== "Open") return resume(Effect.fail(this.state.refusal))
    const hear: Checked = (result) =>
      resume(result instanceof SqlError ? Effect.fail(result) : Effect.succeed(result.cancelMode ?? "kill"))
    const now = this.background.now()
    this.server.wanted(now)
    const refusal = this.server.refusal(0, false)
    if (refusal !== undefined) return this.background.soon(() => hear(refusal))
    if (this.checks !== undefined && now - this.checks.at < sharedFor) return void this.checks.listeners.add(hear)
    const checks = (this.checks = { at: now, listeners: new Set([hear]) })
    this.supply.check((result) => {
      if (this.checks === checks) this.checks = undefined
      checks.listeners.forEach((one) => one(result))
    })
  })

  recycle(): void {
    this.server.logins.succeeded()
    this.supply.retire(() => true)
  }

  demoted(connection: PooledConnection): void {
    // A cluster knows each server by its own address, so there is no other to find behind it.
    if (this.server.role.isWatched) this.server.role.doubt()
    else this.supply.demoted(connection)
  }

  /** Closes every link, since another server has become the primary. What runs on them fails as lost. */
  sever(): void {
    this.supply.retire(() => true)
    for (const connection of [...this.connections.all]) {
      connection.tenure = "deposed"
      connection.close()
    }
  }

  /** Refuses new callers, and calls `drained` whenever those that have begun are done. */
  drain(refusal: Rejected, drained: () => void): void {
    this.state = { _tag: "Draining", refusal, drained }
    this.checkDrained()
  }

  get isQuiet(): boolean {
    return this.connections.held === 0 && this.waiters.length === 0
  }

  private checkDrained(): void {
    if (this.state._tag === "Draining" && this.isQuiet) this.state.drained()
  }

  /** Refuses everyone, and closes what nobody holds. Those who hold a connection are told to give it up. */
  shut(refusal: Rejected): void {
    this.state = { _tag: "Shut", refusal }
    this.server.forgive()
    this.refuseWaiting(() => refusal)
    this.supply.retire(() => true)
    for (const connection of [...this.connections.all]) {
      const { holder } = connection
      if (holder === undefined) connection.close()
      else if (this.switching.delete(holder)) holder.refuse(refusal)
      else holder.evict(refusal)
    }
  }

  resume(probe: boolean): void {
    if (probe && this.supply.mayOpen) this.supply.open()
    this.dispatch()
  }

  silent(probe: "ping" | "login" | undefined): void {
    if (probe !== undefined) this.supply.probe(probe)
    const { server } = this
    if (server.isSuspect) this.refuseWaiting((waiter) => server.refusal(waiter.party?.budget ?? Infinity, true))
  }

  loginFailed(error: SqlError): void {
    const { connections, dispatching, waiters } = this
    // No new login may start until those who should hear of this one have been refused.
    this.dispatching = true
    if (connections.all.size === connections.opening) {
      // The logins that probe a silent server must not prolong anyone's wait.
      const since = this.background.now() - this.background.settings.connectTimeout
      this.refuseWaiting(({ queuedAt }) => (queuedAt <= since ? error : undefined))
    }
    const { oldest } = waiters
    if (connections.all.size === 0) this.refuseWaiting(() => error)
    else if (oldest !== undefined && connections.opening + connections.preparing < waiters.demand) {
      this.refuse(oldest, error)
    }
    this.dispatching = dispatching
  }

  /** A loop and not a recursion, since a waiter may give its connection straight back. */
  dispatch(): void {
    const { connections, supply, waiters } = this
    if (this.dispatching || waiters.length === 0) return
    this.dispatching = true
    while (waiters.demand > 0) {
      const idle = connections.idle[connections.idle.length - 1]
      if (idle === undefined) {
        if (connections.opening + connections.preparing >= waiters.demand || !supply.mayOpen) break
        supply.open()
        continue
      }
      const now = this.background.now()
      const fitness = supply.fitness(idle, now)
      if (fitness === "old") supply.drop(idle)
      else if (fitness === "stale") {
        // A login under way is no reason to leave this one unused: it may hang.
        if (connections.preparing >= waiters.demand) break
        supply.prepare(idle, "ping")
      } else if (!this.serve(waiters.next(idle, now), idle, now)) break
    }
    this.dispatching = false
    if (this.background.settings.rejectWhenOverloaded) this.rejectHopeless()
  }

  private serve(waiter: PoolWaiter | undefined, connection: PooledConnection, now: number): boolean {
    if (waiter === undefined) {
      this.idling ??= this.background.timer(secondChance, () => this.serveHopeless())
      return false
    }
    this.idling?.()
    this.idling = undefined
    this.waiters.remove(waiter, now, "served")
    this.lend(connection, waiter, now)
    return true
  }

  private serveHopeless(): void {
    const { connections, supply, waiters } = this
    const now = this.background.now()
    this.idling = undefined
    for (let idle; (idle = connections.idle.at(-1)) !== undefined && supply.fitness(idle, now) === "fit";) {
      if (waiters.oldest === undefined || !this.serve(waiters.oldest, idle, now)) break
    }
    this.dispatch()
  }

  private rejectHopeless(): void {
    for (let waiter; (waiter = this.waiters.hopeless) !== undefined;) {
      this.background.metrics.shed(1)
      this.refuse(waiter, overloaded("The pool is overloaded, and could not have answered before the deadline."))
    }
  }

  private lend(connection: PooledConnection, waiter: PoolWaiter, now: number): void {
    const inPlace = connection.schema === waiter.schema
    this.connections.move(connection, inPlace ? "Lent" : "Switching")
    connection.holder = waiter
    this.waiters.lent(waiter, now)
    if (inPlace) this.handOver(connection, waiter)
    else this.switchSchema(connection, waiter)
  }

  private handOver(connection: PooledConnection, waiter: PoolWaiter): void {
    const { background } = this
    const vetting = waiter.source.vet?.(connection, waiter)
    if (vetting === undefined) return waiter.grant(connection)
    let refusal: Refusal | undefined
    const command = Effect.map(vetting.command, (given) => void (refusal = given))
    this.switching.add(waiter)
    this.connections.move(connection, "Switching")
    // A member of a group may answer only once the group has noticed the loss of another.
    tend(background, connection, command, vetting.wait + background.settings.connectTimeout, (failure) => {
      const wanted = this.switching.delete(waiter)
      this.connections.move(connection, "Lent")
      // The caller's statement was not sent, so this is like a failed login, and another server may take it.
      const error = failure === undefined ? refusal : loginError(failure)
      if (failure !== undefined) this.server.role.doubt()
      if (wanted && error === undefined) return waiter.grant(connection)
      this.release(connection)
      if (wanted && error !== undefined) waiter.refuse(error)
    })
  }

  private switchSchema(connection: PooledConnection, waiter: PoolWaiter): void {
    const { background } = this
    const use = connection.link.use(waiter.schema)
    this.switching.add(waiter)
    question("roundTrip", connection, use, background.settings.connectTimeout, (failure) => {
      const wanted = this.switching.delete(waiter)
      this.connections.move(connection, "Lent")
      if (failure === undefined) connection.enter(waiter.schema)
      if (wanted && failure === undefined) return this.handOver(connection, waiter)
      // There is no way back to having no schema, but a new connection has none. A dead link is worth one more try.
      const again = connection.closed && (waiter.schema === undefined || !waiter.requeued)
      waiter.requeued ||= again
      if (wanted && again) this.waiters.add(waiter, background.now())
      this.release(connection)
      if (wanted && !again && failure !== undefined) waiter.refuse(connectError(failure))
    })
  }

  private refuse(waiter: PoolWaiter, error: Refusal): void {
    this.waiters.remove(waiter, this.background.now(), "refused")
    waiter.refuse(error)
    this.checkDrained()
  }

  private refuseWaiting(errorFor: (waiter: PoolWaiter) => Refusal | undefined): void {
    for (const waiter of this.waiters.snapshot()) {
      const error = this.waiters.has(waiter) ? errorFor(waiter) : undefined
      if (error !== undefined) this.refuse(waiter, error)
    }
  }
}
