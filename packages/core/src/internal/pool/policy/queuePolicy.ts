// Who gets the next free connection. It needs no Effect, and is told the time in milliseconds.
//
// Normally that is whoever has waited longest. When several tenants or widths compete, lanes take turns. Under overload
// a caller that has begun is finished first, the newest is started next, and one that cannot make it is not started.
import { LinkedQueue } from "../../runtime/linkedQueue.js"
import { Overload } from "./overload.js"
import { Lane, Party, type Ticket } from "./party.js"

/** A queue shorter than this is no reason to change the order. */
const shortWait = 50
/** Statements with no fan-out or deadline that come this close together are most likely one `Effect.all`. */
const sameMoment = 0.5
/** Horizons are below this. */
const horizons = 33

export class QueuePolicy {
  readonly overload: Overload
  /** Parties that would be cancelled if they began now. */
  readonly hopeless: LinkedQueue<Party> = new LinkedQueue()
  /** Narrow parties that have had a connection. */
  private readonly begun = new LinkedQueue<Party>()
  /** The lanes in which someone may wait, in the order of their turns. */
  private readonly turns = new LinkedQueue<Lane>()
  private readonly lanes = new Map<string | undefined, Array<Lane | undefined>>()
  private readonly narrow: number
  /** Under overload, the party that each fiber without a visible deadline was last served in. */
  private readonly byFiber = new WeakMap<object, Party>()
  private wideParties = 0
  private lastLoose: Party | undefined

  constructor(private readonly poolSize: number) {
    this.overload = new Overload(poolSize)
    this.narrow = Math.max(8, 2 * poolSize)
  }

  /** The ticket has joined the queue. */
  add(ticket: Ticket, now: number): void {
    const party = this.partyOf(ticket, now)
    party.add(ticket)
    this.widen(party)
    if (party.queue !== undefined) return
    // A caller that goes on and on takes its turn like a new one.
    if ((party.begun?.served ?? 0) > 4 * this.narrow && party.lane?.size === 0) party.step("startOver", now)
    this.enqueue(party)
  }

  /** The ticket has left the queue. */
  remove(ticket: Ticket, now: number, how: "served" | "gaveUp" | "refused"): void {
    const party = ticket.party as Party
    if (how === "gaveUp") this.overload.gaveUp(party, now)
    party.removeOne()
    if (party.waiting === 0) party.queue?.remove(party)
    if (how !== "served" && party.held + party.waiting === 0) this.leaveLane(party)
  }

  lent(ticket: Ticket, now: number): void {
    const party = this.partyOf(ticket, now)
    party.step("lent", now)
    if (party.lane !== undefined) party.lane.held++
    this.widen(party)
    if (party.queue === undefined || party.begun?.served !== 1) return
    party.queue.remove(party)
    this.enqueue(party)
  }

  released(ticket: Ticket, now: number): void {
    const party = ticket.party as Party
    party.step("released", now)
    ;(party.lane as Lane).held--
    if (ticket.abandoned) this.overload.cutShort(party, now)
    else if (party.budget === Infinity && this.overload.isOn(now)) this.byFiber.set(ticket.fiber, party)
    if (party.held + party.waiting > 0) return
    this.overload.finished(party, now)
    this.leaveLane(party)
  }

  hasBegun(ticket: Ticket): boolean {
    return this.knownParty(ticket)?.begun !== undefined
  }

  /** The ticket to serve, given the two ends of the queue. None if all who wait are hopeless. */
  next(oldest: Ticket, newest: Ticket, now: number): Ticket | undefined {
    const { overload } = this
    const party = oldest.party as Party
    if (!party.begun && party.budget !== Infinity && party.queue !== this.hopeless) {
      if (overload.isHopeless(party, now)) overload.enter(party, now)
    } else if (party.begun && party.held === 0 && party.lane?.size === 0 && now - oldest.queuedAt > party.budget / 4) {
      // A sequence waits this long for each of its statements, so few will reach their last.
      overload.enter(party, now)
    }
    const overloaded = overload.isOn(now)
    const contested = this.wideParties > 0 || now - oldest.queuedAt > shortWait
    if (!overloaded && (!contested || this.turns.length < 2 || party.queue === this.hopeless)) return oldest
    return (this.begun.first ?? this.fairest(newest.party as Party, now, overloaded) ?? this.longShot(now))?.first
  }

  /** With nothing else to do, one that has no time to spare is worth starting. */
  private longShot(now: number): Party | undefined {
    const { last } = this.hopeless
    return last !== undefined && this.overload.mightMakeIt(last, now) ? last : undefined
  }

  /** From the lane that holds the fewest connections. Under overload, stale callers of busy lanes come last. */
  private fairest(newest: Party, now: number, overloaded: boolean): Party | undefined {
    const { overload, poolSize, turns } = this
    let best: Party | undefined
    let least = Infinity
    for (let lane = turns.first, seen = 0; lane !== undefined && seen <= 2 * poolSize && least > 0;) {
      const party = lane.begun.first ?? (overloaded ? this.likeliest(lane, now) : this.oldestIn(lane))
      const following: Lane | undefined = lane.next
      if (lane.isEmpty) turns.remove(lane)
      if (party !== undefined) {
        const late = overloaded && !party.begun && overload.isStale(party, now) && !overload.isPatient(party, now)
        const quiet = 4 * lane.parties < (newest.lane?.parties ?? 0)
        const cost = lane.held + (late && !quiet ? poolSize : 0)
        if (cost < least) [best, least] = [party, cost]
        seen++
      }
      lane = following
    }
    if (least >= poolSize && overloaded && !newest.begun && !overload.isStale(newest, now)) best = newest
    const lane = best?.lane
    if (lane?.queue !== undefined) {
      turns.remove(lane)
      turns.push(lane)
      if (best?.begun === undefined) lane.patientTurn = !lane.patientTurn
    }
    return best
  }

  private oldestIn({ timed, untimed }: Lane): Party | undefined {
    return earlier(timed.first, untimed.first)
  }

  /** The party of this lane to start under overload. */
  private likeliest(lane: Lane, now: number): Party | undefined {
    const { overload } = this
    const { timed, untimed } = lane
    const patient = untimed.first !== undefined && overload.isPatient(untimed.first, now) ? untimed.first : undefined
    if (patient !== undefined && lane.patientTurn) return patient
    this.setAside(timed, "first", now)
    this.setAside(timed, "last", now)
    const guess = this.end(untimed, now)
    const unfit = guess === undefined || overload.isPatient(guess, now) || overload.isHopeless(guess, now)
    const lastChance = untimed.last !== undefined && !overload.isHopeless(untimed.last, now) ? untimed.last : undefined
    return earlier(this.end(timed, now), unfit ? undefined : guess) ?? patient ?? lastChance
  }

  /** The newest once the oldest is stale. When all are stale, as after one burst, the order of arrival is kept. */
  private end({ first, last }: LinkedQueue<Party>, now: number): Party | undefined {
    if (first === undefined || last === undefined) return undefined
    // The newest may have a shorter deadline, for which the queue is already too long.
    const tooLong = this.overload.isStale(first, now) || now - first.arrivedAt > last.budget / 4
    return tooLong && !this.overload.isStale(last, now) ? last : first
  }

  private setAside(line: LinkedQueue<Party>, end: "first" | "last", now: number): void {
    for (let party = line[end]; party !== undefined && this.overload.isHopeless(party, now); party = line[end]) {
      line.remove(party)
      this.hopeless.push(party)
      this.overload.enter(party, now)
    }
  }

  private enqueue(party: Party): void {
    const lane = party.lane as Lane
    if (party.begun) (lane.size === 0 ? this.begun : lane.begun).push(party)
    else (party.budget === Infinity ? lane.untimed : lane.timed).push(party)
    if (lane.queue !== undefined) return
    // Under overload, a tenant that has nothing else waiting or running gets the next turn.
    if (lane.parties === 1 && !party.begun && this.overload.isOn(party.arrivedAt)) this.turns.unshift(lane)
    else this.turns.push(lane)
  }

  private knownParty({ party, partyOwner }: Ticket): Party | undefined {
    const known = partyOwner?.parties
    // A cluster moves tickets from one pool to another.
    if (party?.policy === this) return party
    if (known instanceof Party) return known.policy === this ? known : undefined
    return known?.get(this)
  }

  private partyOf(ticket: Ticket, now: number): Party {
    return (ticket.party = this.knownParty(ticket) ?? this.newParty(ticket, now))
  }

  private newParty(ticket: Ticket, now: number): Party {
    const { partyOwner: owner, tenant } = ticket
    const budget = owner === undefined ? Infinity : ticket.timeLeft
    const resumed = budget === Infinity ? this.resumed(ticket, now) : undefined
    if (owner === undefined) return resumed ?? this.looseParty(tenant, now)
    const party = resumed ?? new Party(this, tenant, now, budget, this.horizonOf(budget, now))
    if (owner.parties instanceof Party) owner.parties = new Map([[owner.parties.policy, owner.parties]])
    if (owner.parties === undefined) owner.parties = party
    else owner.parties.set(this, party)
    return party
  }

  /**
   * Callers with a short limit who ask again at once are always the newest. In one lane with them, those with a longer
   * limit would never be started.
   */
  private horizonOf(budget: number, now: number): number {
    return budget !== Infinity && this.overload.isOn(now) ? 32 - Math.clz32(budget) : 0
  }

  private looseParty(tenant: string | undefined, now: number): Party {
    const last = this.lastLoose
    const joins = last?.lane !== undefined && last.tenant === tenant && now - last.arrivedAt < sameMoment
    return joins ? last : (this.lastLoose = new Party(this, tenant, now, Infinity))
  }

  /** A fiber that asks again at once is most likely on the next step of the same request. */
  private resumed({ fiber, tenant }: Ticket, now: number): Party | undefined {
    const party = this.overload.isOn(now) ? this.byFiber.get(fiber) : undefined
    return party?.begun !== undefined && party.tenant === tenant && now - party.begun.releasedAt < shortWait
      ? party
      : undefined
  }

  /** Puts the party in the lane for its width. Each lane is for parties four times as wide as the one before. */
  private widen(party: Party): void {
    party.width = Math.max(party.width, party.waiting + party.held)
    let size = party.lane?.size ?? 0
    while (party.width > this.narrow * 4 ** size) size++
    if (party.lane?.size === size) return
    const { queue } = party
    queue?.remove(party)
    this.leaveLane(party)
    let ofTenant = this.lanes.get(party.tenant)
    if (ofTenant === undefined) this.lanes.set(party.tenant, (ofTenant = []))
    const lane = (party.lane = ofTenant[size * horizons + party.horizon] ??= new Lane(party.tenant, size))
    lane.parties++
    lane.held += party.held
    if (size > 0) this.wideParties++
    if (queue !== undefined) this.enqueue(party)
  }

  private leaveLane(party: Party): void {
    const { lane } = party
    if (lane === undefined) return
    party.lane = undefined
    lane.held -= party.held
    if (lane.size > 0) this.wideParties--
    if (--lane.parties > 0) return
    lane.queue?.remove(lane)
    // The lanes of the unnamed tenant are in constant use, and are kept.
    const ofTenant = lane.tenant === undefined ? undefined : this.lanes.get(lane.tenant)
    if (ofTenant?.every((one) => one === undefined || one.parties === 0)) this.lanes.delete(lane.tenant)
  }
}

const earlier = (a: Party | undefined, b: Party | undefined): Party | undefined =>
  a === undefined || (b !== undefined && b.arrivedAt < a.arrivedAt) ? b : a
