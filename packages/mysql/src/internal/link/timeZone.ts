// mysql2 writes and reads a Date as wall-clock time in its own zone, and the server takes that to be in the session's.
import type { Driver } from "@effect-fanout/core/internal"
import { Effect } from "effect"
import { ask } from "../wire/peer.js"
import type { Wire } from "../wire/wire.js"
import type { Host } from "./host.js"

/** Minutes east of UTC. */
const driverOffset = (zone: string, at: Date): number => {
  if (zone === "local") return -at.getTimezoneOffset()
  const [, sign, hours = 0, minutes = 0] = /^([+-])(\d\d):(\d\d)$/.exec(zone) ?? []
  return (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes))
}

const format = (offset: number): string =>
  (offset < 0 ? "-" : "+") +
  [Math.trunc(Math.abs(offset) / 60), Math.abs(offset) % 60].map((part) => String(part).padStart(2, "0")).join(":")

const sessionOffset = (at: Date): string =>
  `TIMESTAMPDIFF(MINUTE, '${at.toISOString().slice(0, 10)}', FROM_UNIXTIME(${at.getTime() / 1000}))`

/** Warns once if the two zones differ. It compares them in January and in July, for daylight saving time. */
export const checkTimeZone = (wire: Wire, host: Host): Effect.Effect<void, Driver.Failure> =>
  Effect.gen(function* () {
    if (host.timeZoneChecked) return
    const days = [0, 6].map((month) => new Date(Date.UTC(new Date().getUTCFullYear(), month, 15)))
    const row = yield* ask(wire, `SELECT ${days.map(sessionOffset).join()} LIMIT 1`)
    host.timeZoneChecked = true
    for (const [index, day] of days.entries()) {
      const [ours, theirs] = [driverOffset(wire.connection.config.timezone ?? "local", day), row?.[index]]
      if (theirs === undefined || theirs === null || Number(theirs) === ours) continue
      return yield* host.warnOnce(
        "timeZone",
        `The driver reads and writes dates at ${format(ours)}, but the session's time zone is ` +
          `${format(Number(theirs))}. A Date is then off against NOW() and in TIMESTAMP columns. The timeZone option ` +
          "sets both. Choose the zone in which your DATETIME values were written, or they change their meaning."
      )
    }
  })
