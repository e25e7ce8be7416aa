// A Date is written to a DATETIME as wall-clock time in the driver's zone. For NOW() to agree with it, the session must
// be in that zone too. Few servers know zones by name, so it is kept at the offset that the zone has at the moment.
import type { Driver } from "@effect-fanout/core/internal"
import { Effect } from "effect"
import { ask } from "../wire/peer.js"
import type { Wire } from "../wire/wire.js"
import { driverZoneOf, isNamedZone, isOffset, offsetOf, utc, type Zone, zoneAt } from "./dates.js"

/** The zone that a session has after its login. */
export interface HomeZone {
  /** The value of `time_zone`. */
  readonly setting: string
  readonly zone: Zone
  /** The session stays there, since it is the driver's zone too or was chosen, as by the server's `init_connect`. */
  readonly isKept: boolean
}

const middlesOf = (year: number): Array<number> => [Date.UTC(year, 0, 15), Date.UTC(year, 6, 15)]

/** Winter and summer of each year that a TIMESTAMP can hold. */
const seasons = Array.from({ length: 68 }, (_, index) => middlesOf(1970 + index)).flat()

export const isSameZone = (a: Zone, b: Zone): boolean =>
  a === b || seasons.every((time) => offsetOf(a, time) === offsetOf(b, time))

/** `undefined` for SYSTEM, and for a name that only the server knows. */
export const zoneOfSetting = (setting: string): Zone | undefined =>
  /^(Etc\/)?UTC$/i.test(setting)
    ? utc
    : isOffset(setting) || (setting !== "SYSTEM" && isNamedZone(setting))
      ? setting
      : undefined

const offsetAt = (time: number): string =>
  `TIMESTAMPDIFF(MINUTE, '1970-01-01' + INTERVAL ${time / 1000} SECOND, FROM_UNIXTIME(${time / 1000}))`

export const findHomeZone = (wire: Wire, isChosen: boolean): Effect.Effect<HomeZone, Driver.Failure> => {
  const driver = driverZoneOf(wire.connection.config.timezone)
  const now = new Date()
  const times = [now.setMilliseconds(0), ...middlesOf(now.getUTCFullYear())]
  const query = `SELECT @@time_zone, @@system_time_zone, @@GLOBAL.time_zone, ${times.map(offsetAt).join()} LIMIT 1`
  return Effect.map(ask(wire, query), (row) => {
    if (row === undefined) return { setting: "SYSTEM", zone: driver, isKept: true }
    const [setting, offsets] = [String(row[0]), row.slice(3).map(Number)]
    const agrees = times.every((time, at) => offsetOf(driver, time) === offsets[at])
    const known = zoneOfSetting(setting) ?? (row[1] === "UTC" ? utc : undefined)
    return {
      setting,
      zone: known ?? (agrees ? driver : zoneAt(offsets[0] as number)),
      isKept: agrees || isChosen || setting !== row[2]
    }
  })
}
