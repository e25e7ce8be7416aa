// A streamed statement on each shard, merged in order. One step takes all the rows that can be placed, so that no row
// or batch costs an Effect.
import { Effect, ExecutionStrategy, Exit, Scope } from "effect"
import { whenLive, withCaller } from "../deadline/caller.js"
import { type Fault, inBranch } from "../outcome/errors.js"
import { type Batch, type Reader, readerOf, type Room } from "../statement/rowBuffer.js"
import { exactly, type MergeError } from "./inexact.js"
import { type Converter, Lane, Tournament } from "./lanes.js"
import type { Order } from "./order.js"
import type { Read } from "./shard.js"

/** Some of Effect's sinks, such as `Stream.runFold`'s, use a node of the stack for each row of a chunk. */
const largestChunk = 1024

/** Few enough that a row is passed on while it is still in the CPU's cache, and before a collection has to move it. */
const batchRows = 64

/** The shards share 8 MB of read-ahead. With less than 256 KB each, they would wait for the socket too often. */
const roomFor = (shards: number): Room => ({ rows: batchRows, bytes: Math.max(2 ** 23 / shards, 2 ** 18) })

export interface Feed {
  readonly reader: Reader
  readonly next: Effect.Effect<Batch, Fault>
  /** The batches that were read before the merge began, oldest first. */
  readonly early: Array<Batch>
}

/** Opens the feeds of one merge, which last as long as the scope. */
export class Opener {
  private readonly readers = new Map<Read, Reader>()
  /** How many of the reads, from the first on, are known to have been sent. */
  private sent = 0

  constructor(
    private readonly reads: ReadonlyArray<Read>,
    private readonly scope: Scope.Scope
  ) {}

  /**
   * For a merge that has reserved no connections. It reads on while another shard still waits for one, since pausing
   * could keep the very connection that the other needs.
   */
  readonly openUnreserved = (read: Read): Effect.Effect<Feed, Fault> =>
    Effect.tap(this.open(read), ({ early, next }) =>
      Effect.whileLoop({
        while: () => early.at(-1) !== undefined && !this.allSent(),
        body: () => next,
        step: (batch) => void early.push(batch)
      })
    )

  /** Reads the first batch. Each statement has a scope of its own, so that its span ends when it does. */
  readonly open = (read: Read): Effect.Effect<Feed, Fault> => {
    const { readers, reads, scope: parent } = this
    return read.send(
      (input) =>
        Effect.gen(function* () {
          const scope = yield* Scope.fork(parent, ExecutionStrategy.sequential)
          const reader = yield* Scope.extend(readerOf(input, roomFor(reads.length)), scope)
          const close = (exit: Exit.Exit<void, Fault>) => Effect.uninterruptible(Scope.close(scope, exit))
          const next = reader.pull.pipe(
            Effect.tapError((error) => close(Exit.fail(error))),
            Effect.tap((rows) => (rows === undefined ? close(Exit.void) : Effect.void))
          )
          readers.set(read, reader)
          return { reader, next, early: [yield* next] }
        }),
      false
    )
  }

  private allSent(): boolean {
    const { readers, reads } = this
    while (readers.get(reads[this.sent] as Read)?.sent === true) this.sent++
    return this.sent === reads.length
  }
}

interface Source extends Feed {
  readonly lane: Lane
  readonly shard: string
}

const refill = ({ early, lane, next, shard }: Source) =>
  (early.length > 0 ? Effect.succeed(early.shift()) : next).pipe(
    Effect.catchAll((error) =>
      withCaller(({ node }) => {
        const path = node?.path === undefined ? shard : `${node.path}/${shard}`
        return Effect.fail(inBranch(error, path, true) as Fault)
      })
    ),
    Effect.flatMap((rows) => exactly(() => lane.accept(rows)))
  )

/** An effect that gives the next of the first `limit` rows each time it is run. It throws an `Inexact`. */
export const merged = (
  order: Order,
  feeds: ReadonlyArray<readonly [Read, Feed]>,
  converter: Converter,
  limit: number
): Effect.Effect<Batch, MergeError> => {
  const sources = feeds.map(([read, feed]): Source => {
    const lane = new Lane(order, read, converter)
    lane.accept(feed.early.shift())
    return { ...feed, lane, shard: read.shard.name }
  })
  const tournament = new Tournament(
    order,
    sources.map(({ lane }) => lane)
  )
  const leader = () => sources[tournament.leader] as Source
  let left = limit
  const take = (): Batch => {
    const rows: Array<object> = []
    const most = Math.min(left, largestChunk)
    for (;;) {
      tournament.take(rows, most)
      const { early, lane, reader } = leader()
      const more = rows.length < most && lane.isDry && early.length === 0 ? reader.poll() : undefined
      if (more === undefined) break
      lane.accept(more)
    }
    left -= rows.length
    return rows.length === 0 ? undefined : rows
  }
  const live = withCaller((caller) => whenLive(caller, () => exactly(take)))
  return Effect.suspend(() => (left > 0 && leader().lane.isDry ? Effect.zipRight(refill(leader()), live) : live))
}
