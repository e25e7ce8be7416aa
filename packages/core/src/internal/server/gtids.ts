// Sets of transactions. A set is a list of ranges in order of source and number, of which no two overlap or touch.
import type { GtidRange } from "../driver/driver.js"

export type Gtids = ReadonlyArray<GtidRange>

const compare = (a: GtidRange, b: GtidRange): number =>
  a.source === b.source ? a.first - b.first : a.source < b.source ? -1 : 1

/** The index of the last range that begins no later than `range`, or -1. */
const search = (set: Gtids, range: GtidRange): number => {
  let [low, high] = [0, set.length]
  while (low < high) {
    const middle = (low + high) >> 1
    if (compare(set[middle] as GtidRange, range) <= 0) low = middle + 1
    else high = middle
  }
  return low - 1
}

export const holds = (set: Gtids, range: GtidRange): boolean => {
  const found = set[search(set, range)]
  return found?.source === range.source && range.last <= found.last
}

/** `wanted` may be in any order. */
export const covers = (set: Gtids | undefined, wanted: Gtids): boolean =>
  wanted.every((range) => set !== undefined && holds(set, range))

/** `more` may be in any order. Gaps of up to `slack` transactions are filled. */
export const union = (set: Gtids, more: Gtids, slack = 0): Gtids => {
  if (covers(set, more)) return set
  const merged: Array<GtidRange> = []
  for (const range of [...set, ...more].sort(compare)) {
    const before = merged.at(-1)
    if (before?.source !== range.source || range.first > before.last + slack + 1) merged.push(range)
    else if (range.last > before.last) merged[merged.length - 1] = { ...before, last: range.last }
  }
  return merged
}

export const intersection = (set: Gtids, other: Gtids): Gtids =>
  set.flatMap((a) =>
    other
      .slice(Math.max(0, search(other, a)), search(other, { ...a, first: a.last }) + 1)
      .filter((b) => b.source === a.source && b.last >= a.first)
      .map((b) => ({ source: a.source, first: Math.max(a.first, b.first), last: Math.min(a.last, b.last) }))
  )

export const count = (set: Gtids = []): number => set.reduce((sum, { first, last }) => sum + last - first + 1, 0)
