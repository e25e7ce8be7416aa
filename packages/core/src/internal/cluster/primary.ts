// Lends the connections of whichever server is the primary. While there is none, it holds the callers back.
import { Effect } from "effect"
import type { CancelMode } from "../driver/driver.js"
import { Rejected } from "../../Errors.js"
import * as HostSql from "../host/sql.js"
import type { BackgroundTasks, Cancel } from "../runtime/backgroundTasks.js"
import type { Lender } from "../pool/lender.js"
import type { Stats } from "../runtime/options.js"
import type { PooledConnection, PoolWaiter } from "../pool/pooledConnection.js"
import type { Refusal } from "../pool/waiter.js"
import { count } from "./gtids.js"
import { Relay, type RelayListener } from "./relay.js"
import type { Roles } from "./roles.js"
import type { Server } from "./server.js"
import type { Writes } from "./writes.js"

/** How long a caller without a deadline waits for a primary, in milliseconds. */
const longestWait = 10_000
/** How often a failed login makes us ask the server's role again, before the caller hears of it. */
const mostDoubts = 2

type Place =
  | { readonly _tag: "Nowhere" }
  | { readonly _tag: "Held"; readonly cancel: Cancel }
  | { readonly _tag: "Queued"; readonly server: Server; readonly relay: Relay }

const nowhere: Place = { _tag: "Nowhere" }

/** One caller's request, from server to server. */
class Request implements RelayListener {
  place: Place = nowhere
  doubts = 0
  /** When it will be refused, once it has been held. */
  limit: number | undefined

  constructor(
    readonly waiter: PoolWaiter,
    private readonly lender: PrimaryLender
  ) {}

  granted(connection: PooledConnection): void {
    this.lender.forget(this)
    this.waiter.grant(connection)
  }

  refused(error: Refusal): void {
    this.lender.refused(this, error)
  }

  evict(error: Rejected): void {
    this.waiter.evict(error)
  }
}

const isUnreachable = (error: Refusal): boolean =>
  error._tag === "SqlError" && error.retryable && HostSql.kindOf(error) !== "tooManyConnections"

export class PrimaryLender implements Lender {
  readonly pooled = true
  readonly resends = true
  /** Those that are held or queued, oldest first. */
  private readonly requests = new Map<PoolWaiter, Request>()
  /** How many are held for each caller. A fan-out is one. */
  private readonly held = new Map<object, number>()
  private closed: Rejected | undefined

  constructor(
    private readonly roles: Roles,
    private readonly writes: Writes,
    private readonly background: BackgroundTasks,
    /** Whether a server is within the lag limit, if there is one. */
    private readonly isFresh: (server: Server) => boolean
  ) {
    roles.listen(() => this.review())
    for (const server of roles.servers) server.pool.onDemoted = () => server.doubt()
  }

  /** The pool that stands for the cluster in what it reports. */
  private get pool() {
    return (this.roles.latest ?? (this.roles.servers[0] as Server)).pool
  }

  get connecting(): boolean {
    return this.roles.primary?.pool.connecting ?? true
  }

  get health(): Lender["health"] {
    const { answers, fault } = this.pool.health
    const { latest, primary, servers } = this.roles
    // Callers are held back while there is no primary, so its pool may never hear of the fault.
    return { answers, fault: primary === undefined ? (fault ?? (latest ?? servers[0])?.fault) : fault }
  }

  get stats(): Stats {
    const { stats } = this.pool
    return { ...stats, waiting: [...this.held.values()].reduce((sum, held) => sum + held, stats.waiting) }
  }

  readonly check: Effect.Effect<CancelMode, Refusal> = Effect.gen(this, function* () {
    const { roles } = this
    // As on a single server, a first login may take up to connectTimeout.
    const isPending = ({ isNew, state }: Server) => isNew || state._tag === "Checking"
    const isKnown = () => roles.primary !== undefined || !roles.servers.some(isPending)
    yield* roles.until(() => this.closed !== undefined || (roles.discovered && isKnown()))
    return yield* roles.primary?.pool.check ?? Effect.fail(this.closed ?? roles.lastingError ?? roles.noPrimary)
  })

  request(waiter: PoolWaiter): void {
    const request = new Request(waiter, this)
    this.requests.set(waiter, request)
    this.route(request)
  }

  withdraw(waiter: PoolWaiter): void {
    const request = this.requests.get(waiter)
    if (request === undefined) return
    this.leave(request)
    this.forget(request)
  }

  release(connection: PooledConnection): void {
    connection.home.release(connection)
  }

  recycle(): void {
    for (const { pool } of this.roles.servers) pool.recycle()
  }

  acknowledge(): void {
    this.writes.add(undefined)
  }

  /** Those that are queued stay, since a pool serves them through its grace period. */
  close(refusal: Rejected): void {
    this.closed = refusal
    this.review()
  }

  forget(request: Request): void {
    request.place = nowhere
    this.requests.delete(request.waiter)
  }

  /** Nothing was sent, so the caller can go to another server. */
  refused(request: Request, error: Refusal): void {
    const { place } = request
    request.place = nowhere
    if (place._tag !== "Queued" || !isUnreachable(error) || ++request.doubts > mostDoubts) {
      return this.refuse(request, error)
    }
    place.server.doubt()
    this.route(request)
  }

  private serverFor({ waiter }: Request): Server | undefined {
    const { roles } = this
    const { latest, primary } = roles
    if (primary !== undefined) return primary
    if (!roles.discovered || latest?.state._tag === "Checking" || waiter.needsPrimary) return undefined
    return latest?.isUp === true ? latest : this.standIn
  }

  /** The replica that takes the primary's reads: of those that have this process's writes, the furthest ahead. */
  private get standIn(): Server | undefined {
    const size = ({ executed }: Server) => count(executed ?? [])
    const fit = this.roles.servers.filter((server) => this.writes.areOn(server) && this.isFresh(server))
    return fit.sort((a, b) => size(b) - size(a))[0]
  }

  private route(request: Request): void {
    const { place } = request
    const server = this.serverFor(request)
    if (server === undefined) {
      const refusal = this.closed ?? this.roles.lastingError
      if (refusal !== undefined) this.refuse(request, refusal)
      else if (place._tag !== "Held") this.hold(request)
    } else if (place._tag !== "Queued" || place.server !== server) {
      this.leave(request)
      const relay = new Relay(request.waiter, request)
      request.place = { _tag: "Queued", server, relay }
      server.pool.request(relay)
    }
  }

  /** It is refused just before its deadline, so that its error names the cause. */
  private hold(request: Request): void {
    const { background, held } = this
    const { group, needsPrimary, timeLeft } = request.waiter
    const { maxConnections, maxWaiting } = background.settings
    const caller = group ?? request
    this.leave(request)
    if (!held.has(caller) && held.size >= maxConnections + maxWaiting) {
      const message = `${maxWaiting} callers (maxWaiting) already wait for a primary. ${this.roles.noPrimary.message}`
      background.metrics.shed(1)
      return this.refuse(request, new Rejected({ reason: "overloaded", message, retryable: true }))
    }
    const now = background.now()
    // A read does not wait for an election, so with every server away it fails as it would on a single one.
    if (!needsPrimary && this.roles.servers.every((server) => server.isAwayFor(timeLeft))) request.limit = now
    request.limit ??= now + (timeLeft === Infinity ? longestWait : timeLeft - Math.min(timeLeft / 5, 50))
    const cancel = background.timer(Math.floor(request.limit - now), () => this.refuse(request, this.roles.noPrimary))
    request.place = { _tag: "Held", cancel }
    held.set(caller, (held.get(caller) ?? 0) + 1)
    background.metrics.waiting(1)
  }

  private leave(request: Request): void {
    const { place } = request
    request.place = nowhere
    if (place._tag === "Queued") place.server.pool.withdraw(place.relay)
    if (place._tag !== "Held") return
    const caller = request.waiter.group ?? request
    const others = (this.held.get(caller) ?? 1) - 1
    if (others > 0) this.held.set(caller, others)
    else this.held.delete(caller)
    this.background.metrics.waiting(-1)
    place.cancel()
  }

  private refuse(request: Request, error: Refusal): void {
    this.leave(request)
    this.forget(request)
    request.waiter.refuse(error)
  }

  /** One caller's answer can withdraw others, or add new ones. */
  private review(): void {
    for (const request of [...this.requests.values()]) if (request.place !== nowhere) this.route(request)
  }
}
