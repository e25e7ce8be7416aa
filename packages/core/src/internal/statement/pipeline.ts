// Sibling reads that are sent together on one connection.
//
// Only the branches of one fan-out share a connection. They are all abandoned at the same moment or not at all, so a
// KILL can never reach a read that someone still wants.
import type { Rejected } from "../../Errors.js"
import type { Caller } from "../deadline/caller.js"
import type { Gathering, Siblings } from "../deadline/inline.js"
import type { PooledConnection, PoolWaiter } from "../pool/pooledConnection.js"
import type { Refusal } from "../pool/waiter.js"
import type { Cancellation } from "./cancellation.js"
import { type Borrower, Checkout } from "./checkout.js"
import type { Source } from "../routing/source.js"
import type { Target } from "../routing/target.js"

/** More would save little CPU, and each read waits for those before it. */
const longestBatch = 16

type State =
  | { readonly _tag: "Gathering" | "Free" }
  | { readonly _tag: "Queued"; readonly checkout: Checkout }
  | { readonly _tag: "Sent"; readonly reads: ReadonlyArray<PoolWaiter>; unreleased: number; shared?: Cancellation }

class Batch implements Source, Borrower, Gathering {
  readonly pooled = true
  readonly activity = "working"
  readonly needsPrimary = false
  size = 0
  private state: State = { _tag: "Gathering" }
  private waiting: Array<PoolWaiter> = []

  constructor(
    private readonly target: Target,
    private readonly caller: Caller
  ) {}

  get connecting(): boolean {
    return this.target.pool.connecting
  }

  flush(): void {
    if (this.waiting.length === 0) return void (this.state = { _tag: "Free" })
    const checkout = new Checkout(this.target.pool, this.caller, this.target.schema, this)
    this.state = { _tag: "Queued", checkout }
    checkout.start()
  }

  request(waiter: PoolWaiter): void {
    this.waiting.push(waiter)
    if (this.state._tag === "Free") this.flush()
  }

  withdraw(waiter: PoolWaiter): void {
    const { state } = this
    this.waiting = this.waiting.filter((other) => other !== waiter)
    if (this.waiting.length > 0 || state._tag !== "Queued") return
    this.state = { _tag: "Free" }
    state.checkout.leave()
  }

  granted(connection: PooledConnection): void {
    const reads = this.waiting
    this.waiting = []
    this.state = { _tag: "Sent", reads, unreleased: reads.length }
    for (const read of reads) read.grant(connection)
  }

  refused(error: Refusal): void {
    this.state = { _tag: "Free" }
    // One refusal can end the fan-out, which withdraws the rest.
    for (let read; (read = this.waiting.shift()) !== undefined;) read.refuse(error)
  }

  release(connection: PooledConnection): void {
    if (this.state._tag !== "Sent" || --this.state.unreleased > 0) return
    this.state = { _tag: "Gathering" }
    this.target.pool.release(connection)
    this.flush()
  }

  evict(error: Rejected): void {
    if (this.state._tag === "Sent") for (const read of this.state.reads) read.evict(error)
  }

  share(make: () => Cancellation): Cancellation {
    return this.state._tag === "Sent" ? (this.state.shared ??= make()) : make()
  }
}

/** The source for a read that may share a connection with its siblings. */
export const batchFor = (target: Target, caller: Caller, siblings: Siblings): Source => {
  const gatherings = (siblings.gatherings ??= new Map<object, Gathering>())
  let batch = gatherings.get(target) as Batch | undefined
  if (batch === undefined || batch.size === longestBatch) {
    if (batch !== undefined) gatherings.set(batch, batch)
    gatherings.set(target, (batch = new Batch(target, caller)))
  }
  batch.size++
  return batch
}
