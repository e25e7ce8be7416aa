// Puts each caller in the queue of whichever server is the primary, and moves it when that changes. While there is
// none, it holds the callers back.
import { Effect } from "effect"
import { Rejected } from "../../Errors.js"
import type { Lender } from "../pool/lender.js"
import type { PooledConnection, PoolWaiter } from "../pool/pooledConnection.js"
import { commandsOf } from "../pool/upkeep.js"
import type { Vetting } from "../pool/waiter.js"
import { Callers } from "../pool/waitQueue.js"
import type { BackgroundTasks, Cancel } from "../runtime/backgroundTasks.js"
import type { Stats } from "../runtime/options.js"
import { count } from "../server/gtids.js"
import { Front } from "./front.js"
import type { Node } from "./node.js"
import type { Roles } from "./roles.js"
import type { Writes } from "./writes.js"

/** How long a caller without a deadline waits for a primary, in milliseconds. */
const longestWait = 10_000

/** Whether it is down, or has already been silent for longer than a caller with this much time could wait. */
const isAwayFor = ({ pool, role: { standing } }: Node, millis: number): boolean =>
  standing._tag === "Down" || (standing._tag === "Silent" && pool.server.silence.millis >= millis)

const needsPrimary = (waiter: PoolWaiter): boolean => waiter.needsPrimary || waiter.source.needsPrimary === true

export class PrimaryLender extends Front {
  readonly followsPrimary = true
  /** Those that wait for a primary, oldest first, each with the timer that will refuse it. */
  private readonly held = new Map<PoolWaiter, Cancel>()
  private readonly callers = new Callers()
  private closed: Rejected | undefined

  constructor(
    private readonly roles: Roles,
    private readonly writes: Writes,
    private readonly background: BackgroundTasks,
    /** Whether a server is within the lag limit, if there is one. */
    private readonly isFresh: (node: Node) => boolean
  ) {
    super()
    roles.listen(() => this.review())
  }

  /** The pool that stands for the cluster in what it reports. */
  protected get inner(): Lender {
    return (this.roles.latest ?? (this.roles.nodes[0] as Node)).pool
  }

  override get connecting(): boolean {
    return this.roles.primary?.pool.connecting ?? true
  }

  override get connections(): Lender["connections"] {
    return this.roles.primary?.pool.connections
  }

  override get stats(): Stats {
    const { stats } = this.inner
    return { ...stats, waiting: stats.waiting + this.held.size }
  }

  override get check(): Lender["check"] {
    const { roles } = this
    // As on a single server, a first login may take up to connectTimeout.
    const isKnown = () =>
      roles.primary !== undefined || !roles.nodes.some(({ isNew, role }) => isNew || role.isChecking)
    return Effect.flatMap(
      roles.until(() => this.closed !== undefined || (roles.discovered && isKnown())),
      () => roles.primary?.pool.check ?? Effect.fail(this.closed ?? roles.lastingError ?? roles.noPrimary)
    )
  }

  override request(waiter: PoolWaiter): void {
    const node = this.nodeFor(waiter)
    const refusal = node === undefined ? (this.closed ?? this.roles.lastingError) : undefined
    if (node === undefined && refusal === undefined) return this.hold(waiter)
    this.letGo(waiter)
    if (refusal !== undefined) waiter.refuse(refusal)
    else node?.pool.request(waiter)
  }

  override withdraw(waiter: PoolWaiter): void {
    this.letGo(waiter)
    for (const { pool } of this.roles.nodes) pool.withdraw(waiter)
  }

  override recycle(): void {
    for (const { pool } of this.roles.nodes) pool.recycle()
  }

  /** A member of a multi-primary group that has taken over may not yet have applied the last one's writes. */
  vet({ home, link }: PooledConnection): Vetting | undefined {
    const { roles } = this
    const { catchingUp } = roles
    if (catchingUp?.pool !== home) return undefined
    const command = Effect.map(commandsOf(link).reach([], 0), () => {
      if (roles.catchingUp !== catchingUp) return undefined
      roles.catchingUp = undefined
      return void this.acknowledge()
    })
    return { command, wait: 0 }
  }

  acknowledge(): void {
    this.writes.addUnnumbered()
  }

  /** Those that are queued stay, since a pool serves them through its grace period. */
  close(refusal: Rejected): void {
    this.closed = refusal
    this.review()
  }

  private nodeFor(waiter: PoolWaiter): Node | undefined {
    const { discovered, latest, nodes, primary } = this.roles
    if (primary !== undefined) return primary
    if (!discovered || latest?.role.isChecking === true || needsPrimary(waiter)) return undefined
    if (latest?.role.current !== undefined) return latest
    // Of the replicas that have this process's writes, the one that is furthest ahead stands in.
    const fit = nodes.filter((node) => this.writes.areOn(node) && this.isFresh(node))
    return fit.sort((a, b) => count(b.role.last?.proven) - count(a.role.last?.proven))[0]
  }

  /** It is refused just before its deadline, so that its error names the cause. */
  private hold(waiter: PoolWaiter): void {
    const { background, callers, held, roles } = this
    const { maxConnections, maxWaiting } = background.settings
    if (held.has(waiter)) return
    if (!callers.has(waiter) && callers.size >= maxConnections + maxWaiting) {
      const message = `${maxWaiting} callers (maxWaiting) already wait for a primary. ${roles.noPrimary.message}`
      background.metrics.shed(1)
      return waiter.refuse(new Rejected({ reason: "overloaded", message, retryable: true }))
    }
    const { timeLeft } = waiter
    // A read does not wait for an election, so with every server away it fails as it would on a single one.
    const isHopeless = !needsPrimary(waiter) && roles.nodes.every((node) => isAwayFor(node, timeLeft))
    const limit = timeLeft === Infinity ? longestWait : Math.floor(timeLeft - Math.min(timeLeft / 5, 50))
    const giveUp = () => {
      this.letGo(waiter)
      waiter.refuse(roles.noPrimary)
    }
    held.set(waiter, background.timer(isHopeless ? 0 : limit, giveUp))
    callers.count(waiter, 1)
    background.metrics.waiting(1)
  }

  private letGo(waiter: PoolWaiter): void {
    const cancel = this.held.get(waiter)
    if (cancel === undefined) return
    cancel()
    this.held.delete(waiter)
    this.callers.count(waiter, -1)
    this.background.metrics.waiting(-1)
  }

  /** One caller's answer can withdraw others, or add new ones. */
  private review(): void {
    const wereHeld = [...this.held.keys()]
    for (const node of this.roles.nodes) {
      if (node === this.roles.primary) continue
      const mustMove = (waiter: PoolWaiter) => waiter.source.followsPrimary === true && this.nodeFor(waiter) !== node
      node.pool.handBack(mustMove, (waiter) => this.request(waiter))
    }
    for (const waiter of wereHeld) if (this.held.has(waiter)) this.request(waiter)
  }
}
