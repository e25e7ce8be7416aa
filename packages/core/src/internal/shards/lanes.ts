// The rows that have arrived from each shard, and the tournament that picks the next. It allocates nothing for a row.
import type { Order, Ranks } from "./order.js"
import { presenter } from "./select.js"
import type { RawRow, Read } from "./shard.js"

/** A shard's next rows, or `undefined` at its end. */
export type Batch = ReadonlyArray<RawRow> | undefined

export class Lane {
  rows: ReadonlyArray<RawRow> = []
  ranks: Ranks = []
  /** How many of `rows` have been passed on. */
  taken = 0
  ended = false
  readonly present: (row: RawRow) => object

  constructor(
    private readonly order: Order,
    private readonly read: Read
  ) {
    this.present = presenter(read.shard, order.keys)
  }

  accept(rows: Batch): void {
    const previous = this.ranks
    if (previous.length === 0) this.order.checkTypes(this.read)
    this.ended = rows === undefined
    this.rows = rows ?? []
    this.ranks = this.order.ranksOf(this.read, this.rows)
    this.taken = 0
    this.order.checkOrder(this.read, this.ranks, previous)
  }
}

export class Tournament {
  /** The index of the lane that wins at each node. Node 1 is the root, and the lanes are the second half. */
  private readonly winners: Int32Array

  /** Each lane must have rows, or have ended. */
  constructor(
    private readonly order: Order,
    private readonly lanes: ReadonlyArray<Lane>
  ) {
    this.winners = new Int32Array(2 * lanes.length)
    lanes.forEach((_, index) => (this.winners[lanes.length + index] = index))
    for (let node = lanes.length - 1; node > 0; node--) this.play(node)
  }

  /** The lane that gave the last row. */
  get leader(): number {
    return this.winners[1] as number
  }

  /** Takes rows until it has `most`, the leader needs a new batch, or every lane has ended. */
  take(most: number): Array<object> {
    const rows: Array<object> = []
    while (rows.length < most) {
      for (let node = (this.lanes.length + this.leader) >> 1; node > 0; node >>= 1) this.play(node)
      const lane = this.lanes[this.leader] as Lane
      if (lane.ended) break
      rows.push(lane.present(lane.rows[lane.taken++] as RawRow))
      if (lane.taken === lane.rows.length) break
    }
    return rows
  }

  private play(node: number): void {
    const { lanes, order, winners } = this
    const left = winners[2 * node] as number
    const right = winners[2 * node + 1] as number
    const a = lanes[left] as Lane
    const b = lanes[right] as Lane
    const width = order.keys.length
    const leftWins =
      b.ended || (!a.ended && (order.compareAt(a.ranks, a.taken * width, b.ranks, b.taken * width) || left - right) < 0)
    winners[node] = leftWins ? left : right
  }
}
