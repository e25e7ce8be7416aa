// Sets of transactions. A set is a list of ranges, of which no two overlap or touch.
import type { GtidRange } from "../driver/driver.js"

export type Gtids = ReadonlyArray<GtidRange>

const overlap = (a: GtidRange, b: GtidRange): number =>
  a.source === b.source ? Math.min(a.last, b.last) - Math.max(a.first, b.first) + 1 : -Infinity

export const holds = (set: Gtids, range: GtidRange): boolean =>
  set.some(({ first, last, source }) => source === range.source && first <= range.first && range.last <= last)

export const covers = (set: Gtids | undefined, wanted: Gtids): boolean =>
  set !== undefined && wanted.every((range) => holds(set, range))

/** A range that grows moves to the end, so the oldest come first. Gaps of up to `slack` transactions are filled. */
export const union = (set: Gtids, more: Gtids, slack = 0): Gtids =>
  more.reduce((ranges, range) => {
    if (holds(ranges, range)) return ranges
    const near = [range, ...ranges.filter((other) => overlap(other, range) >= -slack)]
    const first = Math.min(...near.map((one) => one.first))
    const last = Math.max(...near.map((one) => one.last))
    return [...ranges.filter((other) => !near.includes(other)), { source: range.source, first, last }]
  }, set)

export const intersection = (set: Gtids, other: Gtids): Gtids =>
  set.flatMap((a) =>
    other
      .filter((b) => overlap(a, b) > 0)
      .map((b) => ({ source: a.source, first: Math.max(a.first, b.first), last: Math.min(a.last, b.last) }))
  )

export const count = (set: Gtids): number => set.reduce((sum, { first, last }) => sum + last - first + 1, 0)
