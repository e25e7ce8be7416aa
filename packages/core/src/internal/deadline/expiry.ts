// The error that a deadline ends in.
import { Duration } from "effect"
import { DeadlineExceeded, type Work } from "../../Errors.js"
import { wholeMillis } from "./budget.js"
import type { DeadlineNode, Tracked } from "./deadlineNode.js"

type Entry = readonly [Tracked, Work]

const entryOf = (tracked: Tracked): Entry => [tracked, tracked.work()]

const namedBranches = 5

const listed = (names: ReadonlyArray<string>): string => {
  const shown = names.slice(0, namedBranches).map((name) => JSON.stringify(name))
  return [...shown, ...(names.length > namedBranches ? [`${names.length - namedBranches} more`] : [])].join(", ")
}

/** What a node held when its deadline passed. */
export class Expiry {
  private readonly unfinished: Array<Entry> = []
  private finished: ReadonlyArray<Entry> = []
  private omitted = 0
  private readonly elapsed: bigint

  constructor(
    private readonly node: DeadlineNode,
    private readonly budget: bigint,
    elapsed: bigint,
    /** The paths of the branches that had not finished. */
    private readonly branches: ReadonlyArray<string>
  ) {
    // The timer can be a millisecond early.
    this.elapsed = elapsed > budget ? elapsed : budget
    this.collect()
  }

  /** Called again once the work has stopped, since its finalizers may have written too. */
  collect(): void {
    const { node } = this
    for (const tracked of node.running ?? []) this.unfinished.push(entryOf(tracked))
    node.running?.clear()
    this.finished = node.finished?.map(entryOf) ?? []
    this.omitted = node.omitted
  }

  error(): DeadlineExceeded {
    return this.make(this.branches, this.unfinished, this.finished)
  }

  /** Gives each branch an error of its own, which lists only its own statements. */
  byBranch(): (branch: DeadlineNode | undefined, path: string) => DeadlineExceeded {
    const [unfinished, finished] = [this.grouped(this.unfinished), this.grouped(this.finished)]
    return (branch, path) => this.make([path], unfinished.get(branch) ?? [], finished.get(branch) ?? [])
  }

  private grouped(entries: ReadonlyArray<Entry>): Map<DeadlineNode | undefined, Array<Entry>> {
    const groups = new Map<DeadlineNode | undefined, Array<Entry>>()
    for (const entry of entries) {
      let branch = entry[0].node
      while (branch !== undefined && branch.parent !== this.node) branch = branch.parent
      if (branch === undefined) continue
      if (groups.get(branch)?.push(entry) === undefined) groups.set(branch, [entry])
    }
    return groups
  }

  private make(own: ReadonlyArray<string>, unfinished: ReadonlyArray<Entry>, finished: ReadonlyArray<Entry>) {
    // A plain deadline names the branches of a fan-out inside it, or else the branch that it is in.
    const inner = unfinished.flatMap(([, work]) => work.branch ?? [])
    const { path } = this.node
    const branches = own.length > 0 ? own : inner.length > 0 || path === undefined ? [...new Set(inner)] : [path]
    const wrote = this.omitted > 0 || [...unfinished, ...finished].some(([one]) => one.writes && one.sent)
    const budget = Duration.nanos(this.budget)
    const message = [
      `The deadline of ${Duration.format(wholeMillis(this.budget))} passed`,
      branches.length > 0 ? `, with ${listed(branches)} unfinished.` : ".",
      wrote ? " A statement that may write was sent: see its verdict." : ""
    ].join("")
    return new DeadlineExceeded({
      message,
      budget,
      elapsed: Duration.nanos(this.elapsed),
      branches,
      unfinished: unfinished.map(([, work]) => work),
      finished: finished.map(([, work]) => work),
      omitted: this.omitted,
      retryable: !wrote
    })
  }
}
