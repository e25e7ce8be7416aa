// Learns which reads are short. Times are in milliseconds.
import type { BackgroundTasks } from "../../runtime/backgroundTasks.js"
import type { StatementFacts } from "../../sql/facts.js"

/** A read is short if the server takes less than this for it. */
export const short = 1
/** A round trip that is this much later than expected has stalled. */
const grace = 10
/** The same, while the length of a round trip is not known. */
const firstGrace = 100
/** After a read has stalled, it goes alone until it has been on time this often in a row. */
const probation = 8
const longestGap = 64

/** Falls quickly and rises slowly, since noise only ever adds time. */
const toward = (estimate: number, sample: number): number =>
  estimate + (sample - estimate) / (sample < estimate ? 2 : 8)

/** What is known about one text. */
export class Timing {
  /** The server's time for it, without the round trip. */
  millis = Infinity
  /** How many more runs it must make alone. */
  probation = 0
  private runsUntilTimed = 0
  private runsBetween = 1

  /** Whether its next run alone should tell the server's time from the round trip. That is asked less and less often. */
  get wantsTiming(): boolean {
    return this.runsUntilTimed <= 0
  }

  /** `total` includes the round trip. `own` does not, and is known if the run was timed. */
  ranAlone(total: number, own: number | undefined, roundTrip: number): void {
    this.millis = Math.min(this.millis, own ?? total)
    this.probation = total > 1.5 * roundTrip + grace ? Math.max(this.probation, probation) : this.probation - 1
    if (own === undefined) this.runsUntilTimed--
    else if (this.wantsTiming) this.runsUntilTimed = this.runsBetween = Math.min(2 * this.runsBetween, longestGap)
  }

  /** Its reply came `gap` after that of the read before it. */
  ranBehind(gap: number): void {
    this.millis = this.millis === Infinity ? gap : toward(this.millis, Math.min(gap, 4 * short))
    this.runsUntilTimed = 0
    this.runsBetween = 1
  }

  stalled(): void {
    this.probation = probation
    this.runsUntilTimed = 0
  }

  /** The driver could not put it in one text with another. */
  didNotFit(): void {
    this.probation = this.runsUntilTimed = longestGap
  }
}

const paces = new WeakMap<BackgroundTasks, Pace>()

/** What is known about one database. */
export class Pace {
  private measured: number | undefined
  /** Only texts that have run side by side with others are here. They go when their facts leave the cache. */
  readonly timings: WeakMap<StatementFacts, Timing> = new WeakMap()

  static of(background: BackgroundTasks): Pace {
    let pace = paces.get(background)
    if (pace === undefined) paces.set(background, (pace = new Pace()))
    return pace
  }

  get roundTrip(): number {
    return this.measured ?? 0
  }

  watch(facts: StatementFacts): Timing {
    let timing = this.timings.get(facts)
    if (timing === undefined) this.timings.set(facts, (timing = new Timing()))
    return timing
  }

  /** `isExact` if the server did nothing in that time. Otherwise it ran one short read. */
  sawRoundTrip(millis: number, isExact: boolean): void {
    this.measured = isExact ? millis : toward(this.measured ?? millis, millis)
  }

  /** How long to wait for reads that should take `expected`, and still leave time to send them again. */
  patience(expected: number, timeLeft: number): number {
    const { roundTrip } = this
    const slack = this.measured === undefined ? firstGrace : roundTrip / 2 + grace
    return roundTrip + expected + Math.max(short, Math.min(slack, (timeLeft - 2 * roundTrip) / 4))
  }
}
