// The rows that have arrived from each shard, and the tournament that picks the next. It allocates nothing for a row.
import type { Batch } from "../statement/rowBuffer.js"
import type { Order, Ranker, Ranks } from "./order.js"
import type { RawRow, Read } from "./shard.js"

/** Turns a batch of a shard's rows into what is passed on. */
export type Convert = (rows: ReadonlyArray<RawRow>, ranks: Ranks) => ReadonlyArray<object>

/** Called once a shard has answered and its columns are known. It throws if they would make the result inexact. */
export type Converter = (read: Read) => Convert

export class Lane {
  rows: ReadonlyArray<object> = []
  ranks: Ranks = []
  /** How many of `rows` have been passed on. */
  taken = 0
  ended = false
  private readonly convert: Convert
  private readonly rank: Ranker

  constructor(
    private readonly order: Order,
    private readonly read: Read,
    converter: Converter
  ) {
    this.convert = converter(read)
    this.rank = order.ranker(read)
  }

  /** Whether it needs another batch before its place can be told. */
  get isDry(): boolean {
    return this.taken === this.rows.length && !this.ended
  }

  accept(batch: Batch): void {
    const { order, ranks: previous, read } = this
    const rows = (batch ?? []) as ReadonlyArray<RawRow>
    this.ranks = this.rank(rows)
    order.checkOrder(read, this.ranks, previous)
    this.rows = this.convert(rows, this.ranks)
    this.taken = 0
    this.ended = batch === undefined
  }
}

export class Tournament {
  /** The index of the lane that wins at each node. Node 1 is the root, and the lanes are the second half. */
  private readonly winners: Int32Array
  /** Each lane's `Order.leadAt`, which settles most matches. */
  private readonly leads: Float64Array

  /** No lane may be dry. */
  constructor(
    private readonly order: Order,
    private readonly lanes: ReadonlyArray<Lane>
  ) {
    this.winners = new Int32Array(2 * lanes.length)
    this.leads = Float64Array.from(lanes, (lane) => this.leadOf(lane))
    lanes.forEach((_, index) => (this.winners[lanes.length + index] = index))
    for (let node = lanes.length - 1; node > 0; node--) this.play(2 * node, this.winners[2 * node] as number)
  }

  /** The lane that gave the last row. It is the only one that can be dry. */
  get leader(): number {
    return this.winners[1] as number
  }

  /** Adds to `rows` until it has `most`, the leader is dry, or every lane has ended. */
  take(rows: Array<object>, most: number): void {
    const { lanes, leads } = this
    let winner = this.leader
    let lane = lanes[winner] as Lane
    while (rows.length < most && !lane.isDry) {
      leads[winner] = this.leadOf(lane)
      for (let node = lanes.length + winner; node > 1; node >>= 1) winner = this.play(node, winner)
      lane = lanes[winner] as Lane
      if (lane.ended) return
      rows.push(lane.rows[lane.taken++] as object)
    }
  }

  private leadOf({ ended, ranks, taken }: Lane): number {
    return ended ? Infinity : this.order.leadAt(ranks, taken * this.order.keys.length)
  }

  /** Plays the lane that won at `node` against the winner at its sibling, and gives the one that goes up. */
  private play(node: number, lane: number): number {
    const { leads, winners } = this
    const rival = winners[node ^ 1] as number
    const gap = (leads[lane] as number) - (leads[rival] as number)
    return (winners[node >> 1] = (gap || this.compare(lane, rival) || lane - rival) < 0 ? lane : rival)
  }

  private compare(left: number, right: number): number {
    const a = this.lanes[left] as Lane
    const b = this.lanes[right] as Lane
    if (a.ended || b.ended) return a.ended ? 1 : -1
    const width = this.order.keys.length
    return this.order.compareAt(a.ranks, a.taken * width, b.ranks, b.taken * width)
  }
}
