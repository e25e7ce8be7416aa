// The error that a deadline ends in.
import { Duration, Effect, type Types } from "effect"
import { DeadlineExceeded, type Work } from "../../Errors.js"
import { toMillis } from "../runtime/budget.js"
import { overall } from "../outcome/overall.js"
import type { DeadlineNode, Tracked } from "./deadlineNode.js"

type Entry = readonly [Tracked, Work]

const entryOf = (tracked: Tracked): Entry => [tracked, tracked.work()]

// A thousand errors may be made at once, before any of this is compiled. Unpacking a tuple is slow until then.
const workOf = (entry: Entry): Work => entry[1]
const branchOf = (entry: Entry): string | undefined => entry[1].branch
const hasId = (entry: Entry): boolean => entry[1].transactionId !== undefined
const mayHaveWritten = (entry: Entry): boolean => entry[0].writes && entry[0].sent

let lastFormatted = { millis: NaN, text: "" }

/** Deadlines that pass together mostly have the same length. */
const formatted = (budget: bigint): string => {
  const millis = Math.ceil(toMillis(budget))
  if (millis !== lastFormatted.millis) lastFormatted = { millis, text: Duration.format(Duration.millis(millis)) }
  return lastFormatted.text
}

const namedBranches = 5

const listed = (names: ReadonlyArray<string>): string => {
  const shown = names.slice(0, namedBranches).map((name) => JSON.stringify(name))
  return shown.join(", ") + (names.length > namedBranches ? `, ${names.length - namedBranches} more` : "")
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
    const inner = own.length > 0 ? [] : unfinished.map(branchOf).filter((branch) => branch !== undefined)
    const { path } = this.node
    const branches = own.length > 0 ? own : inner.length > 0 || path === undefined ? [...new Set(inner)] : [path]
    const wrote = this.omitted > 0 || unfinished.some(mayHaveWritten) || finished.some(mayHaveWritten)
    const named = branches.length > 0 ? `, with ${listed(branches)} unfinished.` : "."
    const warning = wrote ? " A statement that may write was sent: see its verdict." : ""
    const fields: Types.Mutable<ConstructorParameters<typeof DeadlineExceeded>[0]> = {
      message: `The deadline of ${formatted(this.budget)} passed${named}${warning}`,
      budget: Duration.nanos(this.budget),
      elapsed: Duration.nanos(this.elapsed),
      branches,
      unfinished: unfinished.map(workOf),
      finished: finished.map(workOf),
      omitted: this.omitted,
      retryable: !wrote
    }
    const transactionId = (unfinished.findLast(hasId) ?? finished.findLast(hasId))?.[1].transactionId
    if (transactionId !== undefined) fields.transactionId = transactionId
    if (this.omittedVerdict !== undefined) fields.omittedVerdict = this.omittedVerdict
    return withoutStack(() => new DeadlineExceeded(fields))
  }
}
