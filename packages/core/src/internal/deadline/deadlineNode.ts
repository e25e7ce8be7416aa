// What a deadline, a fan-out or a branch leaves in the fiber for the statements under it.
import type { Clock } from "effect"
import type { Work } from "../../Errors.js"
import * as Host from "../host/fibers.js"
import type { Requests } from "../host/requesters.js"
import { noteRequests } from "../host/requests.js"
import type { PartyOwner } from "../pool/policy/party.js"
import type { CallerGroup } from "../pool/waiter.js"
import { FinishedWrites, type Write } from "./finishedWrites.js"

/** A statement, as the deadlines above it see it. */
export interface Tracked extends Write {
  readonly node: DeadlineNode | undefined
  readonly writes: boolean
  readonly sent: boolean
  /** True also for a transaction that may go on to write. */
  readonly needsPrimary?: boolean
  work(): Work
}

/** A batch of a RequestResolver, as its statements see it. */
export interface Batch {
  readonly requests: Requests
  readonly applied: number
  /** A caller's error may have said that nothing was written, so the batch may not start to write. */
  readonly mustNotWrite: boolean
}

/**
 * - `Stopping`: its timer has fired, or a branch has failed. Statements under it wait to be interrupted.
 * - `Unblocked`: it no longer blocks statements, but still records their writes.
 */
type State = "Active" | "Stopping" | "Unblocked" | "Closed"

export class DeadlineNode implements CallerGroup, PartyOwner {
  readonly parent: DeadlineNode | undefined
  readonly root: DeadlineNode
  readonly depth: number
  readonly batch: Batch | undefined
  readonly path: string | undefined
  readonly optional: boolean
  /** The nearest fan-out, which `maxWaiting` counts as one caller. */
  readonly fanout: DeadlineNode | undefined
  /** The node with the earliest deadline that binds here. */
  readonly soonest: DeadlineNode | undefined
  /** The node whose statements succeed or fail together, so that the pool should serve all of them or none. */
  readonly caller: DeadlineNode | undefined
  /** Writes under this node that may have been applied. */
  applied = 0
  writes: FinishedWrites<Tracked> | undefined
  /** Optional work under it whose time is up, and whose partial result is on its way out. */
  handingIn = 0
  /** The pools keep their notes on a caller here. */
  waiting: CallerGroup["waiting"]
  parties: PartyOwner["parties"]
  /** On a root: how many nodes of its tree are `Stopping`. While none is, no check needs to walk up the tree. */
  stoppingBelow = 0
  /** On a root: told whenever one of those nodes begins to stop. */
  onStopping: Set<() => void> | undefined
  private state: State = "Active"
  private readonly running: Set<Tracked> | undefined
  private blocked: Set<() => void> | undefined

  constructor(
    parent: DeadlineNode | undefined,
    readonly role: "deadline" | "optional" | "fanout" | "branch",
    readonly at: bigint | undefined,
    /** Made in an uninterruptible region, where the deadlines above only keep records. */
    readonly shielded: boolean,
    name?: string
  ) {
    // A chain of daemons would otherwise keep every node it ever passed through.
    while (parent?.closed && !parent.shielded) parent = parent.parent
    this.parent = parent
    this.root = parent?.root ?? this
    this.depth = (parent?.depth ?? 0) + 1
    this.batch = parent?.batch
    this.path = name === undefined ? parent?.path : parent?.path === undefined ? name : `${parent.path}/${name}`
    this.optional = role === "optional" || (parent?.optional ?? false)
    this.fanout = role === "fanout" ? this : parent?.fanout
    this.running = at === undefined ? undefined : new Set()
    const above = this.outer?.soonest
    const binds = at !== undefined && (above?.at === undefined || at < above.at)
    this.soonest = binds ? this : above
    const isCaller = role !== "optional" && (binds || (role === "fanout" && above === undefined))
    this.caller = isCaller ? this : this.outer?.caller
  }

  /** The next node whose deadline binds here. */
  get outer(): DeadlineNode | undefined {
    return this.shielded ? undefined : this.parent
  }

  get stopping(): boolean {
    return this.state === "Stopping"
  }

  get unblocked(): boolean {
    return this.state === "Unblocked" || this.state === "Closed"
  }

  get closed(): boolean {
    return this.state === "Closed"
  }

  /** A node only ever moves forward. */
  advance(to: Exclude<State, "Active">): void {
    if (this.closed || (to === "Stopping" && this.state !== "Active")) return
    this.root.stoppingBelow += to === "Stopping" ? 1 : this.stopping ? -1 : 0
    this.state = to
    if (to === "Stopping") return this.root.onStopping?.forEach((tell) => tell())
    if (to === "Closed") {
      this.writes = undefined
      if (this.running?.size) this.running.clear()
    }
    this.blocked?.forEach((wake) => wake())
    this.blocked = undefined
  }

  /** Calls `wake` when this node unblocks. Returns the way to take that back. */
  block(wake: () => void): () => void {
    const blocked = (this.blocked ??= new Set())
    blocked.add(wake)
    return () => blocked.delete(wake)
  }

  /** Lists a statement here and in the deadlines above, until its caller has the answer. */
  track(tracked: Tracked): void {
    this.list(tracked)
    for (let node = this.parent; node !== undefined; node = node.parent) node.list(tracked)
  }

  untrack(tracked: Tracked): void {
    this.unlist(tracked)
    for (let node = this.parent; node !== undefined; node = node.parent) node.unlist(tracked)
  }

  count(change: number): void {
    this.applied += change
  }

  takeRunning(): ReadonlyArray<Tracked> {
    const running = [...(this.running ?? [])]
    this.running?.clear()
    return running
  }

  protected list(tracked: Tracked): void {
    if (!this.closed) this.running?.add(tracked)
  }

  private unlist(tracked: Tracked): void {
    if (this.running?.delete(tracked) && tracked.writes && tracked.sent)
      (this.writes ??= new FinishedWrites()).add(tracked)
  }
}

/** A node whose deadline has passed or whose work is being stopped, if any binds at `node`. */
export const passed = (node: DeadlineNode | undefined, clock: Clock.Clock): DeadlineNode | undefined => {
  const at = node?.soonest?.at
  const now = at === undefined ? undefined : Host.nanos(clock)
  if (!node?.root.stoppingBelow && (now === undefined || now < (at as bigint))) return undefined
  for (; node !== undefined; node = node.outer) {
    if (node.unblocked) continue
    if (node.stopping || (node.at !== undefined && (now as bigint) >= node.at)) return node
  }
  return undefined
}

/** Nanoseconds to the nearest deadline that binds at `node`. */
export const remaining = (node: DeadlineNode | undefined, now: bigint): bigint | undefined => {
  const soonest = node?.soonest
  if (soonest?.at === undefined) return undefined
  if (soonest.root.stoppingBelow === 0 && !soonest.unblocked) return now < soonest.at ? soonest.at - now : 0n
  let least: bigint | undefined
  for (; node !== undefined; node = node.outer) {
    if (node.at === undefined || node.unblocked) continue
    if (node.stopping || now >= node.at) return 0n
    if (least === undefined || node.at - now < least) least = node.at - now
  }
  return least
}

export const countApplied = (node: DeadlineNode | undefined, change: number): void => {
  for (; node !== undefined; node = node.parent) node.count(change)
}

/** A node that the deadlines above do not bind, though they still hear of its writes. */
export const detached = (node: DeadlineNode | undefined): DeadlineNode | undefined => {
  let listener = node
  while (listener !== undefined && (listener.closed || listener.role === "branch")) listener = listener.parent
  return listener && new DeadlineNode(node, "branch", undefined, true)
}

export const isStopping = (node: DeadlineNode | undefined): boolean => {
  if (!node?.root.stoppingBelow) return false
  while (node !== undefined && !node.stopping) node = node.outer
  return node !== undefined
}

// A fiber that a finalizer forks would wait for the deadline to end, while the deadline waits for the finalizer.
export const currentNode: Host.Local<DeadlineNode> = Host.makeLocal<DeadlineNode>(
  "DeadlineNode",
  (node, inFinalizer) => {
    noteRequests()
    return isStopping(node) && inFinalizer() ? detached(node) : node
  }
)
