// The hedge budget. A token bucket would let a full bucket come on top of the share, so this is a sliding window.

/** The most hedges in one window. The window is as many reads in a row as make that the allowed share. */
const burst = 20

const remembered = 1000

export class Allowance {
  private reads = 0
  private hedges = 0
  /** The numbers of the last reads that were hedged, sorted. They need not have become due in that order. */
  private readonly hedged: Array<number> = []
  /** The highest number that was dropped from `hedged`. */
  private forgotten = -Infinity

  constructor(private readonly share: number) {}

  /** Counts a read, and gives its number. */
  count(): number {
    return ++this.reads
  }

  /** Takes one hedge for that read, if the budget has it. */
  take(read: number): boolean {
    const { hedged } = this
    if ((this.hedges + 1) / this.reads > this.share || this.inOneWindow(this.forgotten, read)) return false
    const at = hedged.findLastIndex((other) => other < read) + 1
    const near = [...hedged.slice(Math.max(0, at - burst), at), read, ...hedged.slice(at, at + burst)]
    if (near.some((first, index) => this.inOneWindow(first, near[index + burst] ?? Infinity))) return false
    hedged.splice(at, 0, read)
    if (++this.hedges > remembered) this.forgotten = hedged.shift() ?? this.forgotten
    return true
  }

  private inOneWindow(first: number, last: number): boolean {
    return last <= first || burst / (last - first) > this.share
  }
}
