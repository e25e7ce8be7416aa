// Learns whether the pool is overloaded, and who can still be served in time. Times are in milliseconds.
import type { Party } from "./party.js"

const keptSamples = 128
const leastSamples = 8
/** After this long with nothing finished, the next queue is of other work than the last. */
const rest = 250

/** How long callers of one kind have taken, from their first connection to giving back their last. */
class Need {
  estimate = 0
  private readonly samples = new Float64Array(keptSamples)
  private seen = 0
  private estimatedAt = 0

  add(millis: number): void {
    this.samples[this.seen++ % keptSamples] = millis
  }

  forget(): void {
    this.estimate = this.seen = this.estimatedAt = 0
  }

  /** The 95th percentile, leaving out as many slow ones as one stall of the whole pool would give. */
  refresh(poolSize: number): number {
    if (this.seen - this.estimatedAt < leastSamples) return this.estimate
    this.estimatedAt = this.seen
    const sorted = this.samples.slice(0, Math.min(this.seen, keptSamples)).sort()
    const slowest = Math.min(Math.max(poolSize, Math.floor(sorted.length / 20)), sorted.length >> 1)
    return (this.estimate = sorted[sorted.length - 1 - slowest] ?? 0)
  }
}

const kindOf = (party: Party): number =>
  (party.budget === Infinity ? 33 : Math.clz32(party.budget)) + 64 * (party.lane?.size ?? 0)

export class Overload {
  private until = -Infinity
  private readonly needs = new Map<number, Need>()
  /** When the last callers gave up waiting. */
  private readonly departures: Array<number> = []
  /** How long the last callers without a visible deadline had waited when they gave up. */
  private readonly patiences: Array<number> = []
  private patience: number | undefined
  private finishedAt = 0

  constructor(private readonly poolSize: number) {}

  isOn(now: number): boolean {
    return now < this.until
  }

  /** A caller could not be served in time. */
  enter(party: Party, now: number): void {
    if (!this.isOn(now) && party.budget !== Infinity) this.forgetPatience(now)
    this.until = Math.max(this.until, now + Math.min(30_000, Math.max(1000, 5 * this.budgetOf(party))))
  }

  /** A queue begins to form. Unless an overload goes on, only the work that ends from now on tells what it needs. */
  queueBegins(now: number): void {
    if (!this.isOn(now) || now - this.finishedAt > rest) for (const need of this.needs.values()) need.forget()
  }

  finished(party: Party, now: number): void {
    this.finishedAt = now
    const kind = kindOf(party)
    let need = this.needs.get(kind)
    if (need === undefined) this.needs.set(kind, (need = new Need()))
    if (party.begun !== undefined) need.add(now - party.begun.since)
  }

  /** A caller has left the queue unserved. Three in a short time mean overload. */
  gaveUp(party: Party, now: number): void {
    const waited = now - party.arrivedAt
    const timed = party.budget !== Infinity
    // One that leaves early was stopped for another reason, such as a sibling's failure.
    if (party.gaveUp || waited < (timed ? 0.8 * party.budget : 5)) return
    party.gaveUp = true
    if (!timed) {
      if (this.patiences.push(waited) > leastSamples) this.patiences.shift()
      this.patience = [...this.patiences].sort((a, b) => a - b)[this.patiences.length >> 1]
    }
    if (this.departures.push(now) > 3) this.departures.shift()
    const [first = now, , third] = this.departures
    if (this.isOn(now) || (third !== undefined && now - first <= Math.max(1000, waited))) this.enter(party, now)
  }

  /** A caller has left while it was being served. That counts like giving up, if much of its time went on waiting. */
  cutShort(party: Party, now: number): void {
    if ((party.begun?.since ?? 0) - party.arrivedAt > (now - party.arrivedAt) / 3) this.gaveUp(party, now)
  }

  /** It has used a quarter of its time waiting. */
  isStale(party: Party, now: number): boolean {
    return now - party.arrivedAt > this.budgetOf(party) / 4
  }

  /** If it began now, it would most likely be cancelled before its end. */
  isHopeless(party: Party, now: number): boolean {
    const budget = this.budgetOf(party)
    const waited = now - party.arrivedAt
    if (waited <= budget / 10) return false
    return budget - waited < 1.25 * this.needOf(party)
  }

  mightMakeIt(party: Party, now: number): boolean {
    return party.expiresAt - now > this.needOf(party)
  }

  /** It has no deadline that we can see, and has outwaited those who turned out to have one. */
  isPatient(party: Party, now: number): boolean {
    return party.budget === Infinity && now - party.arrivedAt >= 1.25 * (this.patience ?? 0)
  }

  private needOf(party: Party): number {
    return this.needs.get(kindOf(party))?.refresh(this.poolSize) ?? 0
  }

  private budgetOf(party: Party): number {
    return party.budget === Infinity ? (this.patience ?? 0) : party.budget
  }

  private forgetPatience(now: number): void {
    if (now - (this.departures.at(-1) ?? now) < 10_000) return
    this.patiences.length = 0
    this.patience = undefined
  }
}
