// Between a Date and the wall-clock time that the server takes and gives.
import { DateTime, Option } from "effect"

/** `"local"` for this process's, an offset such as `"+02:00"`, or a name such as `"Europe/Paris"`. */
export type Zone = string

export const utc: Zone = "+00:00"

/** From mysql2's `timezone` option. */
export const driverZoneOf = (timezone = "local"): Zone => (timezone === "Z" ? utc : timezone)

const minute = 60_000
const hour = 60 * minute
const day = 24 * hour

const pad = (value: number, length = 2): string => String(value).padStart(length, "0")

export const isOffset = (zone: Zone): boolean => zone[0] === "+" || zone[0] === "-"

/** `offset` is in minutes east of UTC. */
export const zoneAt = (offset: number): Zone =>
  `${offset < 0 ? "-" : "+"}${pad(Math.trunc(Math.abs(offset) / 60))}:${pad(Math.abs(offset) % 60)}`

export const isNamedZone = (name: string): boolean => Option.isSome(DateTime.zoneMakeNamed(name))

/** Minutes east of UTC. */
export const offsetOf = (zone: Zone, time: number): number => {
  if (zone === "local") return -new Date(time).getTimezoneOffset() || 0
  if (!isOffset(zone))
    return DateTime.zonedOffset(Option.getOrThrow(DateTime.makeZoned(time, { timeZone: zone }))) / minute
  const offset = Number(zone.slice(1, 3)) * 60 + Number(zone.slice(4))
  return zone[0] === "-" ? -offset : offset
}

/** Whether the clocks go back so near to this time that it may have the wall-clock time of another. */
export const mayRepeat = (zone: Zone, time: number): boolean =>
  !isOffset(zone) && offsetOf(zone, time - 2 * hour) > offsetOf(zone, time + 2 * hour)

class Adopter {
  constructor(object: object) {
    return object
  }
}

/**
 * A Date holds milliseconds, so one that was read gets the rest in a private field. Nothing else sees that, and it costs
 * far less than a WeakMap.
 */
class Microseconds extends Adopter {
  readonly #time: number
  readonly #rest: number

  constructor(date: Date, rest: number) {
    super(date)
    this.#time = date.getTime()
    this.#rest = rest
  }

  static of(date: Date): number {
    const time = date.getTime()
    return #time in date && date.#time === time ? date.#rest : 0
  }
}

/** `rest` is the microseconds within the Date's millisecond. */
export const withMicroseconds = (date: Date, rest: number): Date => {
  if (rest > 0) new Microseconds(date, rest)
  return date
}

export const microsecondsOf: (date: Date) => number = Microseconds.of

/** As `2024-02-29 23:59:58.123456`. */
export const toWallClock = (date: Date, zone: Zone): string => {
  const shifted = zone === "local" ? undefined : new Date(date.getTime() + offsetOf(zone, date.getTime()) * minute)
  const [year, month, dayOfMonth, hours, minutes, seconds] =
    shifted === undefined
      ? [date.getFullYear(), date.getMonth(), date.getDate(), date.getHours(), date.getMinutes(), date.getSeconds()]
      : [
          shifted.getUTCFullYear(),
          shifted.getUTCMonth(),
          shifted.getUTCDate(),
          shifted.getUTCHours(),
          shifted.getUTCMinutes(),
          shifted.getUTCSeconds()
        ]
  const microseconds = date.getUTCMilliseconds() * 1000 + microsecondsOf(date)
  const fraction = microseconds === 0 ? "" : `.${pad(microseconds, 6)}`
  return `${pad(year, 4)}-${pad(month + 1)}-${pad(dayOfMonth)} ${pad(hours)}:${pad(minutes)}:${pad(seconds)}${fraction}`
}

/** A date that is in no calendar, such as 0000-00-00, gives an invalid Date. */
export const fromWallClock = (text: string, zone: Zone): Date => {
  const iso = `${text.slice(0, 10)}T${text.slice(11, 23) || "00:00:00"}`
  const date = new Date(zone === "local" ? iso : `${iso}Z`)
  const wall = date.getTime()
  if (zone !== "local" && !Number.isNaN(wall)) {
    const [before, after] = [offsetOf(zone, wall - day), offsetOf(zone, wall + day)]
    date.setTime(wall - (offsetOf(zone, wall - before * minute) === before ? before : after) * minute)
  }
  return withMicroseconds(date, Number(text.slice(23).padEnd(3, "0")))
}
