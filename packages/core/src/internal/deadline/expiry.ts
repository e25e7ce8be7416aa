// The error that a deadline ends in.
import { Duration, Effect } from "effect"
import { DeadlineExceeded, type Work } from "../../Errors.js"
import { wholeMillis } from "../common/budget.js"
import { overall } from "../outcome/overall.js"
import type { DeadlineNode, Tracked } from "./deadlineNode.js"

type Entry = readonly [Tracked, Work]

const entryOf = (tracked: Tracked): Entry => [tracked, tracked.work()]

const namedBranches = 5

const listed = (names: ReadonlyArray<string>): string => {
  const shown = names.slice(0, namedBranches).map((name) => JSON.stringify(name))
  return [...shown, ...(names.length > namedBranches ? [`${names.length - namedBranches} more`] : [])].join(", ")
}

/** The stack would show only our timer, and taking it is most of the cost of a thousand branches that expire at once. */
const withoutStack = <A>(make: () => A): A => {
  const limit: unknown = Reflect.get(Error, "stackTraceLimit")
  Reflect.set(Error, "stackTraceLimit", 0)
  const made = make()
  Reflect.set(Error, "stackTraceLimit", limit)
  return made
}

/** What a node held when its deadline passed. */
export class Expiry {
  private readonly unfinished: Array<Entry> = []
  private finished: ReadonlyArray<Entry> = []
  private omitted = 0
  private omittedVerdict: DeadlineExceeded["omittedVerdict"]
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
    const { writes } = node
    for (const tracked of node.takeRunning()) this.unfinished.push(entryOf(tracked))
    this.finished = writes?.recent.map(entryOf) ?? []
    this.omitted = writes?.omitted ?? 0
    const examples = this.omitted > 0 ? writes?.examples?.map((tracked) => tracked.work().verdict) : undefined
    this.omittedVerdict = examples && Effect.map(Effect.all(examples), overall)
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
    const transactionId = [...finished, ...unfinished].findLast(([, work]) => work.transactionId)?.[1].transactionId
    const fields = {
      ...(transactionId !== undefined && { transactionId }),
      ...(this.omittedVerdict !== undefined && { omittedVerdict: this.omittedVerdict }),
      message,
      budget,
      elapsed: Duration.nanos(this.elapsed),
      branches,
      unfinished: unfinished.map(([, work]) => work),
      finished: finished.map(([, work]) => work),
      omitted: this.omitted,
      retryable: !wrote
    }
    return withoutStack(() => new DeadlineExceeded(fields))
  }
}
