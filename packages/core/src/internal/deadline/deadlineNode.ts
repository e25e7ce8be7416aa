// What a deadline or a fan-out branch leaves in the fiber for the statements under it.
import { type Clock } from "effect"
import type { Work } from "../../Errors.js"
import * as Host from "../host/fibers.js"

/** A statement, as the deadlines above it see it. */
export interface Tracked {
  readonly node: DeadlineNode | undefined
  readonly writes: boolean
  readonly sent: boolean
  work(): Work
}

const keptWrites = 100

export class DeadlineNode {
  readonly parent: DeadlineNode | undefined
  readonly path: string | undefined
  readonly optional: boolean
  /** The fan-out that the pool counts as one caller. */
  readonly fanout: DeadlineNode | undefined
  /** Its work is being stopped: its timer fired, which can be before `at`, or a branch failed. */
  fired = false
  /** It binds no more, though it keeps records until it has ended. */
  unblocked = false
  ended = false
  /** Writes under this node that may have been applied. */
  applied = 0
  omitted = 0
  /** For a fan-out, how many of its claims are in each queue. */
  waiting: Map<object, number> | undefined
  readonly running: Set<Tracked> | undefined
  finished: Array<Tracked> | undefined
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
    while (parent?.ended && !parent.shielded) parent = parent.parent
    this.parent = parent
    this.path = name === undefined ? parent?.path : parent?.path === undefined ? name : `${parent.path}/${name}`
    this.optional = role === "optional" || (parent?.optional ?? false)
    this.fanout = role === "fanout" ? this : parent?.fanout
    this.running = at === undefined ? undefined : new Set()
  }

  /** The next node whose deadline binds here. */
  get outer(): DeadlineNode | undefined {
    return this.shielded ? undefined : this.parent
  }

  /** Calls `wake` when this node unblocks. Returns the way to take that back. */
  block(wake: () => void): () => void {
    const blocked = (this.blocked ??= new Set())
    blocked.add(wake)
    return () => blocked.delete(wake)
  }

  end(): void {
    this.ended = true
    this.finished = undefined
    this.running?.clear()
    this.unblock()
  }

  unblock(): void {
    this.unblocked = true
    this.blocked?.forEach((wake) => wake())
    this.blocked = undefined
  }
}

/** A node whose deadline has passed or whose work is being stopped, if any binds at `node`. */
export const passed = (node: DeadlineNode | undefined, clock: Clock.Clock): DeadlineNode | undefined => {
  let now: bigint | undefined
  for (; node !== undefined; node = node.outer) {
    if (node.unblocked) continue
    if (node.fired || (node.at !== undefined && (now ??= Host.nanos(clock)) >= node.at)) return node
  }
  return undefined
}

/** Nanoseconds to the nearest deadline that binds at `node`. */
export const remaining = (node: DeadlineNode | undefined, now: bigint): bigint | undefined => {
  let least: bigint | undefined
  for (; node !== undefined; node = node.outer) {
    if (node.at === undefined || node.unblocked) continue
    if (node.fired || now >= node.at) return 0n
    if (least === undefined || node.at - now < least) least = node.at - now
  }
  return least
}

export const track = (tracked: Tracked): void => {
  for (let node = tracked.node; node !== undefined; node = node.parent) {
    if (!node.ended) node.running?.add(tracked)
  }
}

export const untrack = (tracked: Tracked): void => {
  for (let node = tracked.node; node !== undefined; node = node.parent) {
    if (!node.running?.delete(tracked) || !tracked.writes || !tracked.sent) continue
    if ((node.finished ??= []).push(tracked) > keptWrites) {
      node.finished.shift()
      node.omitted++
    }
  }
}

export const countApplied = (node: DeadlineNode | undefined, change: number): void => {
  for (; node !== undefined; node = node.parent) node.applied += change
}

/** A node that the deadlines above do not bind, though they still hear of its writes. */
export const detached = (node: DeadlineNode | undefined): DeadlineNode | undefined => {
  let listener = node
  while (listener !== undefined && (listener.ended || listener.role === "branch")) listener = listener.parent
  return listener && new DeadlineNode(node, "branch", undefined, true)
}

const hasFired = (node: DeadlineNode | undefined): boolean =>
  node !== undefined && ((node.fired && !node.unblocked) || hasFired(node.outer))

// A fiber that a finalizer forks would wait for the deadline to end, while the deadline waits for the finalizer.
export const currentNode: Host.Local<DeadlineNode> = Host.makeLocal<DeadlineNode>("Frame", (node, inFinalizer) =>
  hasFired(node) && inFinalizer() ? detached(node) : node
)
