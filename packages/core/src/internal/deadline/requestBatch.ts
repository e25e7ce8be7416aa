// Ties the statements of a RequestResolver's batch to the deadlines of its callers.
import { type Clock, Effect } from "effect"
import type { Work } from "../../Errors.js"
import type { Verdict } from "../../Verdict.js"
import * as Host from "../host/fibers.js"
import type { Requests } from "../host/requesters.js"
import { requestsOf } from "../host/requests.js"
import { overall } from "../outcome/overall.js"
import { type Batch, countApplied, currentNode, DeadlineNode, isStopping, type Tracked } from "./deadlineNode.js"

/**
 * Callers under one node are its parent, and their deadline binds the batch. Otherwise none binds it, and each caller's
 * deadline lists the whole batch as one piece of work. Either way it is stopped when the last caller has left.
 */
export class RequestBatch extends DeadlineNode implements Batch {
  override readonly batch: Batch = this
  mustNotWrite = false
  /** Empty when the callers share a node. */
  private readonly callers: ReadonlyArray<DeadlineNode>
  private readonly standIns: Array<Tracked> = []
  private readonly written: Array<Tracked> = []
  private latest: Tracked | undefined
  private mayWrite = false
  private wasCut = false
  private present: number
  /** The nodes of callers that left while a write could still follow. */
  private readonly owed: Array<DeadlineNode> = []

  constructor(
    readonly requests: Requests,
    clock: Clock.Clock
  ) {
    const nodes = requests.requesters.map((one) => nodeIn(one.outer, one.read(currentNode), clock))
    const distinct = new Set(nodes)
    const parent = distinct.size === 1 ? nodes[0] : undefined
    // A caller that still waits under a deadline that is being stopped is a finalizer.
    super(parent, "deadline", undefined, isStopping(parent))
    this.callers = distinct.size === 1 ? [] : [...distinct].filter((node) => node !== undefined)
    this.present = nodes.length
    if (requests.dismiss !== undefined) for (const node of distinct) if (node) this.dismissWhenStuck(node, nodes, clock)
    requests.requesters.forEach((requester, index) => {
      const changed = () => this.depart(requester.state === "left", nodes[index])
      if (requester.state === "waiting") requester.watch(changed)
      else changed()
    })
  }

  protected override list(tracked: Tracked): void {
    if (this.closed || this.callers.length === 0) return
    const isFirst = this.latest === undefined
    this.latest = tracked
    this.mayWrite ||= tracked.writes || tracked.needsPrimary === true
    if (tracked.writes) this.written.push(tracked)
    if (!isFirst) return
    for (const node of this.callers) {
      const standIn = new StandIn(node, this)
      this.standIns.push(standIn)
      node.track(standIn)
    }
  }

  override count(change: number): void {
    super.count(change)
    for (const node of this.callers) countApplied(node, change)
  }

  get writesForAll(): boolean {
    return this.mayWrite && !this.mustNotWrite
  }

  /** While another caller waits, what has not been sent yet still will be. */
  get sentForAll(): boolean {
    return this.present > 0 || this.written.some(({ sent }) => sent)
  }

  workForAll(): Work {
    const work = (this.latest as Tracked).work()
    if (!this.writesForAll) return work
    const ended = Effect.async<void>((resume) => {
      if (this.unblocked) resume(Effect.void)
      else this.block(() => resume(Effect.void))
    })
    const verdicts = Effect.flatMap(ended, () => Effect.forEach(this.written, (one) => one.work().verdict))
    // A batch of several writes that was cut may not have reached this caller's.
    const judge = (all: ReadonlyArray<Verdict>): Verdict =>
      this.wasCut && all.length > 1 && overall(all)._tag === "Completed" ? { _tag: "Unknown" } : overall(all)
    return { ...work, writes: true, verdict: Effect.map(verdicts, judge) }
  }

  /** A daemon's request goes on: its deadline has ended within the millisecond, since nothing holds that up. */
  private dismissWhenStuck(node: DeadlineNode, nodes: ReadonlyArray<DeadlineNode | undefined>, clock: Clock.Clock) {
    const { dismiss, requesters } = this.requests
    const listeners = (node.root.onStopping ??= new Set())
    const stuck = () => requesters.filter(({ state }, index) => nodes[index] === node && state === "waiting")
    const check = () => {
      if (!isStopping(node)) return
      listeners.delete(check)
      const later = Effect.map(Effect.sleep(1), () => isStopping(node) && stuck().length > 0 && dismiss?.(stuck()))
      Host.Launcher.on(clock).later(later)
    }
    listeners.add(check)
    this.block(() => listeners.delete(check))
    check()
  }

  private depart(left: boolean, node: DeadlineNode | undefined): void {
    if (left && node !== undefined && this.callers.length > 0) {
      this.mustNotWrite ||= !this.mayWrite
      if (this.writesForAll) {
        this.owed.push(node)
        countApplied(node, 1)
      }
    }
    if (--this.present > 0) return
    for (const one of this.owed.splice(0)) countApplied(one, -1)
    if (!left) return this.end()
    this.wasCut = true
    this.advance("Stopping")
    this.requests.stop(() => this.end())
  }

  private end(): void {
    for (const standIn of this.standIns) standIn.node?.untrack(standIn)
    this.advance("Closed")
  }
}

/** The batch, as the deadlines of one caller see it. */
class StandIn implements Tracked {
  readonly fateSharedWith = undefined

  constructor(
    readonly node: DeadlineNode,
    private readonly batch: RequestBatch
  ) {}

  get writes(): boolean {
    return this.batch.writesForAll
  }

  get sent(): boolean {
    return this.batch.sentForAll
  }

  work(): Work {
    return { ...this.batch.workForAll(), branch: this.node.path }
  }
}

const batches = new WeakMap<Requests, RequestBatch>()

/** A fiber of a batch inherits the node of one caller at most, so the batch takes the place of that. */
const nodeIn = (
  requests: Requests | undefined,
  own: DeadlineNode | undefined,
  clock: Clock.Clock
): DeadlineNode | undefined => {
  if (requests === undefined) return own
  let batch = batches.get(requests)
  if (batch === undefined) batches.set(requests, (batch = new RequestBatch(requests, clock)))
  return batch.closed || own?.batch === batch ? own : batch
}

export const nodeOf = (fiber: Host.Running, clock: Clock.Clock): DeadlineNode | undefined =>
  nodeIn(requestsOf(fiber), Host.read(fiber, currentNode), clock)
