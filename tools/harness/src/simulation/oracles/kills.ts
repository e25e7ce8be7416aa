// P3 and P4: an abandoned statement is stopped, and no other is.
import { SqlError } from "@effect-fanout/core"
import { describe, type Evidence, ranPast } from "../evidence.js"
import { errorOf } from "../journal.js"

/** The longest that the library may wait between a KILL's acknowledgement and the next KILL. */
const longestPause = 100

export const abandonedStatementsStop = ({ closedAt, journal, sent }: Evidence): void => {
  for (const statement of sent) {
    const { call, kills, server, sql } = statement
    const name = describe(statement)
    const cutAt = kills.find(({ target }) => target === "connection")?.at ?? Infinity
    // A KILL would not end a ROLLBACK any sooner.
    if (ranPast(statement, closedAt[server] ?? 0) && !sql.startsWith("ROLLBACK")) {
      journal.expect("P3", cutAt < Infinity, `${name} was left running, with no KILL CONNECTION`)
    }
    if (call?.endedAt === undefined) continue
    const { endedAt: left, policy } = call
    if (policy._tag !== "drain" && ranPast(statement, left)) {
      journal.expect("P3", (kills[0]?.at ?? Infinity) <= left, `${name} was abandoned at ${left}, and not killed`)
    }
    if (ranPast(statement, left + policy.budget)) {
      journal.expect("P3", cutAt <= left + policy.budget, `${name} outlasted its clean-up budget`)
    }
    kills.forEach(({ answeredAt, target }, index) => {
      if (target === "connection" || answeredAt === undefined || !ranPast(statement, answeredAt + longestPause)) return
      const next = kills[index + 1]?.at ?? Infinity
      journal.expect("P3", next <= answeredAt + longestPause, `the KILL of ${name} was not repeated`)
    })
  }
}

export const noBystanderIsKilled = ({ journal, logs }: Evidence): void => {
  for (const event of logs.flat()) {
    if (event._tag === "Kill" && event.hit !== undefined) {
      journal.expect("P4", event.hit === event.aimedAt, `a KILL for entry ${event.aimedAt} hit entry ${event.hit}`)
    }
    if (event._tag === "Breach" && event.breach === "unacknowledgedKill") {
      journal.expect("P4", false, `${event.sent} was sent before a KILL's acknowledgement`)
    }
  }
  for (const { exit, id } of journal.calls.values()) {
    const error = errorOf(exit)
    const killed = error instanceof SqlError && error.errno === 1317
    journal.expect("P4", !killed, `statement ${id} was killed while its caller waited`)
  }
}
