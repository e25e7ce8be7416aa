// Decides which reads share a round trip.
//
// They must start at the same moment. From a pool, they must be one caller's and known to be short. In a transaction it
// is enough that they are next to each other in line, since they would take turns anyway.
import * as Host from "../../host/fibers.js"
import type { PooledConnection } from "../../pool/pooledConnection.js"
import { currentPlacement } from "../../routing/placement.js"
import type { Target } from "../../routing/target.js"
import { Checkout } from "../checkout.js"
import type { Spec } from "../spec.js"
import { Pace, short } from "./pace.js"
import type { Passenger } from "./seat.js"
import { Trip } from "./trip.js"

/** More would save little CPU, and each read waits for those before it. */
const mostFromPool = 32
const mostInTransaction = 128
/** How many of the latest trips a read looks at. Required and optional reads, for one, can start by turns. */
const lookBack = 4

/** The trips that are gathering, for each pool and schema. */
const gathering = new WeakMap<Target, Array<Trip>>()

const fitsInText = (trip: Trip, { source, spec }: Passenger): boolean => {
  const mostSeats = source.pooled ? mostFromPool : mostInTransaction
  const first = trip.seats[0]?.passenger.spec
  if (first === undefined || !trip.isGathering || trip.seats.length === mostSeats) return false
  const [a, b] = [first.request, spec.request]
  const isSameShape = a.rowsAsArray === b.rowsAsArray && a.datesAsText === b.datesAsText && a.nested === b.nested
  return isSameShape && first.target.schema === spec.target.schema
}

/** The pool must be able to treat them as one waiter. Reads under no deadline or fan-out count as one caller's. */
const isSameCaller = ({ caller: a }: Passenger, { caller: b }: Passenger): boolean =>
  a.node?.caller === b.node?.caller &&
  (a.node?.optional === true) === (b.node?.optional === true) &&
  a.bound === b.bound &&
  (a.fiber === b.fiber || Host.read(a.fiber, currentPlacement) === Host.read(b.fiber, currentPlacement))

const gatherUntilNextTurn = (trip: Trip, { caller }: Passenger, then?: () => void): void => {
  Host.soon(Host.turnsOf(caller.fiber), () => {
    then?.()
    trip.gathered()
  })
  trip.ask()
}

const boardInTransaction = (passenger: Passenger): void => {
  const last = passenger.source.lastInLine
  const ahead = last instanceof Checkout ? last.borrower : undefined
  if (ahead instanceof Trip && fitsInText(ahead, passenger)) return ahead.add(passenger, undefined, 0)
  const trip = new Trip(passenger, Pace.of(passenger.spec.target.background))
  trip.add(passenger, undefined, 0)
  gatherUntilNextTurn(trip, passenger)
}

const boardFromPool = (passenger: Passenger): boolean => {
  const { request, sharing, target } = passenger.spec
  const pace = Pace.of(target.background)
  const timing = sharing === "declaredShort" ? pace.watch(request.facts) : pace.timings.get(request.facts)
  if (timing === undefined) return false
  const millis = sharing === "declaredShort" ? 0 : timing.millis
  if (millis >= short || timing.probation > 0) {
    const alone = new Trip(passenger, pace)
    alone.add(passenger, timing, Infinity)
    alone.gathered()
    alone.ask()
    return true
  }

  let trips = gathering.get(target)
  if (trips === undefined) gathering.set(target, (trips = []))
  for (let at = trips.length - 1; at >= 0 && at >= trips.length - lookBack; at--) {
    const trip = trips[at] as Trip
    // Each further trip takes more, since the more there are, the likelier they are to wait for a connection.
    if (trip.expected + millis > short * (at + 1) || !fitsInText(trip, passenger)) continue
    if (!isSameCaller(trip.seats[0]?.passenger as Passenger, passenger)) continue
    trip.add(passenger, timing, millis)
    return true
  }
  const trip = new Trip(passenger, pace)
  trip.add(passenger, timing, millis)
  trips.push(trip)
  gatherUntilNextTurn(trip, passenger, () => (trips.length = 0))
  return true
}

/** Gives the read a seat in a trip, which asks for the connection. False if it must ask by itself. */
export const board = (passenger: Passenger): boolean => {
  if (passenger.spec.sharing === undefined) return false
  if (passenger.source.pooled) return boardFromPool(passenger)
  if (passenger.source.enclosure === undefined) return false
  boardInTransaction(passenger)
  return true
}

/** A read has run by itself. If its caller had others under way, its text is worth timing. */
export const noteCompany = ({ request, sharing, target }: Spec, { holder, link }: PooledConnection): void => {
  const hadCompany = sharing !== undefined && (holder?.party?.width ?? 0) > 1
  if (hadCompany && link.sharesRoundTrips === true) Pace.of(target.background).watch(request.facts)
}
