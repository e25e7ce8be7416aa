// Combines the shards' parts of each group, and keeps the groups that the caller asked for.
import type { Converter } from "../lanes.js"
import type { Place } from "../order.js"
import type { RawRow, Read } from "../shard.js"
import type { Measure } from "./measure.js"
import { limitsShards, type Plan, type Sorting, valueAlias } from "./plan.js"

/** Some of a group's rows. `index` and `row` are those of the first shard that has it, whose spelling it bears. */
export interface Group extends Place {
  index: number
  row: RawRow
  /** One for each measure. */
  readonly parts: Array<unknown>
}

export const toGroups =
  ({ measures, order }: Plan): Converter =>
  (read) => {
    order.checkTypes(read, valueAlias)
    const readers = measures.map((measure) => measure.reader(read))
    return (rows, ranks) =>
      rows.map((row, at): Group => ({
        ranks: order.ranksAt(ranks, at),
        index: read.index,
        row,
        parts: readers.map((partIn) => partIn(row))
      }))
  }

const absorb = (measures: ReadonlyArray<Measure>, into: Group, { index, parts, row }: Group): void => {
  for (let at = 0; at < parts.length; at++) into.parts[at] = (measures[at] as Measure).add(into.parts[at], parts[at])
  if (index >= into.index) return
  into.index = index
  into.row = row
}

/** Holds the groups of shards that answer in any order, with one entry for all that have the very same ranks. */
export class GroupTable {
  private readonly groups = new Map<unknown, Group>()

  constructor(private readonly plan: Plan) {}

  add(read: Read, rows: ReadonlyArray<RawRow>): void {
    const { groups, plan } = this
    const convert = toGroups(plan)(read)
    const ranks = plan.order.ranker(read)(rows)
    // The shard chose its first groups by its own order, so that must be ours.
    if (limitsShards(plan)) plan.order.checkOrder(read, ranks)
    for (const group of convert(rows, ranks) as ReadonlyArray<Group>) {
      const key = group.ranks.length === 1 ? group.ranks[0] : JSON.stringify(group.ranks)
      const known = groups.get(key)
      if (known === undefined) groups.set(key, group)
      else absorb(plan.measures, known, group)
    }
  }

  get sorted(): ReadonlyArray<Group> {
    return [...this.groups.values()].sort(this.plan.order.compare)
  }
}

/** A group with all its rows. `ranks` has those of its keys, and then those of its measures. */
interface Whole {
  readonly ranks: ReadonlyArray<unknown>
}

/** NULL is the least value. */
const comparing =
  (sorting: ReadonlyArray<Sorting>) =>
  (a: Whole, b: Whole): number => {
    for (const { at, scale, sign } of sorting) {
      const [x, y] = [a.ranks[at], b.ranks[at]]
      const order = x === null || y === null ? Number(y === null) - Number(x === null) : scale.compare(x, y)
      if (order !== 0) return order * sign
    }
    return 0
  }

/** A kept group, and its row of the result. */
interface Kept extends Whole {
  readonly row: RawRow
}

/** Takes the parts of groups in the order of their keys. It holds at most twice as many groups as the result needs. */
export class Report {
  private open: Group | undefined
  private readonly kept: Array<Kept> = []
  /** The last that is kept, once there are enough. A later group must come before it. */
  private threshold: Kept | undefined
  private readonly compare: ReturnType<typeof comparing>

  constructor(private readonly plan: Plan) {
    this.compare = comparing(plan.sorting)
    if (plan.order.keys.length > 0) return
    // Without keys there is one group, even of no rows.
    this.open = { ranks: [], index: Infinity, row: {}, parts: plan.measures.map(({ none }) => none) }
  }

  /** Whether no further group could be in the result. */
  get isFull(): boolean {
    return this.kept.length >= this.plan.end && this.plan.sorting.length === 0
  }

  add(groups: ReadonlyArray<Group>): void {
    const { measures, order } = this.plan
    for (const group of groups) {
      if (this.open !== undefined && order.compare(this.open, group) === 0) absorb(measures, this.open, group)
      else {
        this.close()
        this.open = group
      }
    }
  }

  finish(): Array<RawRow> {
    this.close()
    this.trim()
    return this.kept.slice(this.plan.offset).map(({ row }) => row)
  }

  private close(): void {
    const { open: group, plan, threshold } = this
    this.open = undefined
    if (group === undefined || this.isFull) return
    const ranks = [...group.ranks, ...plan.measures.map((measure, at) => measure.rank(group.parts[at]))]
    for (const { at, holds, operand, scale } of plan.conditions) {
      if (ranks[at] === null || !holds(scale.compare(ranks[at], operand))) return
    }
    if (threshold !== undefined && this.compare({ ranks }, threshold) >= 0) return
    const row = this.toRow(group, ranks)
    if (plan.test !== undefined && !plan.test(row)) return
    if (this.kept.push({ ranks, row }) >= 2 * plan.end) this.trim()
  }

  /** The sort is stable, so groups that tie stay in the order of their keys. */
  private trim(): void {
    const { kept, plan } = this
    if (plan.sorting.length > 0) kept.sort(this.compare)
    if (kept.length < plan.end) return
    kept.length = plan.end
    this.threshold = kept.at(-1)
  }

  private toRow({ parts, row }: Group, ranks: ReadonlyArray<unknown>): RawRow {
    const { groupBy, measures, names, order } = this.plan
    return Object.fromEntries([
      ...groupBy.map((key) => [key.column, row[valueAlias(key)]]),
      ...measures.map((measure, at) => [names[at], measure.value(parts[at], ranks[order.keys.length + at])])
    ])
  }
}
