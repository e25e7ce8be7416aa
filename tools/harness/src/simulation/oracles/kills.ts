// P3 and P4: an abandoned statement is stopped, and no other is.
import { SqlError } from "@effect-fanout/core"
import { describe, type Evidence, isSharedRead, ranPast, type Sent } from "../evidence.js"
import { errorOf } from "../journal.js"

/** How long the library may wait after a KILL's answer. In a shared round trip it can be that of a statement before. */
const pauseAfter = (index: number, { roundTrip }: Sent): number =>
  roundTrip !== undefined ? 100 : Math.min(5 * 2 ** index, 100)

/** DDL in a transaction has committed what came before it, so by default it is left to finish. */
export const mustFinish = ({ call }: Sent): boolean =>
  call?.sql.text === "ddl" && call.levels.length > 0 && call.sql.cleanup === null

/** So is a write after that DDL, if the client has heard that the transaction is over. */
const mayFinish = ({ call, id }: Sent, sent: ReadonlyArray<Sent>): boolean => {
  const top = call?.sql.text === "insert" && call.sql.cleanup === null ? call.levels[0] : undefined
  return (
    top !== undefined && sent.some((one) => one.id < id && one.call?.levels[0] === top && one.call.sql.text === "ddl")
  )
}

/**
 * When a statement's clean-up must begin. A read that was moved is unwanted from then on. But no KILL is safe before
 * the client has had the replies to the wanted reads ahead of it.
 */
const unwantedAt = (statement: Sent, endedAt: number, { scenario, sent, sentBy }: Evidence): number => {
  const { call, id, roundTrip, server } = statement
  if (call === undefined || !isSharedRead(statement)) return endedAt
  const ahead = sent.filter((one) => one.server === server && one.roundTrip === roundTrip && one.id < id && one.call)
  const { controls, outages } = scenario.faults
  // Replies keep their order, so a late one to BEGIN holds up those behind it.
  const followsBegin = sent.some((one) => one.server === server && one.id === roundTrip && one.call === undefined)
  const held =
    outages.some(({ kind }) => kind === "silence" || kind === "unnoticedCut") ||
    (followsBegin && controls.some(({ replyDelay }) => replyDelay !== undefined))
  const heardAt = ahead.map((one) =>
    held ? Infinity : (one.endedAt ?? Infinity) + (one.call?.trouble.replyDelay ?? 0)
  )
  const waitedFor = ahead.map((one, index) => Math.min(heardAt[index] ?? 0, one.call?.endedAt ?? Infinity))
  const again = sentBy(call).find((one) => one.id > id)
  return Math.max(Math.min(endedAt, again?.at ?? Infinity), ...waitedFor)
}

export const abandonedStatementsStop = (evidence: Evidence): void => {
  const { closedAt, journal, scenario, sent } = evidence
  if (scenario.host.cancelMode === "none") return
  for (const statement of sent) {
    const { call, kills, server, sql } = statement
    const name = describe(statement)
    if (mustFinish(statement)) {
      // A transaction whose link is lost after the DDL has ended gets a KILL of its own.
      const inTime = kills.filter(({ at, target }) => target === "query" || at < (statement.endedAt ?? Infinity))
      // If its BEGIN was killed, it has not run, and has committed nothing.
      journal.expect(
        "P8",
        inTime.length === 0 || statement.receivedAt === undefined,
        `${name} was killed, though it commits its transaction`
      )
      continue
    }
    if (kills.length === 0 && mayFinish(statement, sent)) continue
    const cutAt = kills.find(({ target }) => target === "connection")?.at ?? Infinity
    // A KILL would not end a ROLLBACK any sooner.
    if (ranPast(statement, closedAt[server] ?? 0) && !sql.startsWith("ROLLBACK")) {
      journal.expect("P3", cutAt < Infinity, `${name} was left running, with no KILL CONNECTION`)
    }
    if (call?.endedAt === undefined) continue
    const { policy } = call
    const left = unwantedAt(statement, call.endedAt, evidence)
    if (policy._tag !== "drain" && ranPast(statement, left)) {
      journal.expect("P3", (kills[0]?.at ?? Infinity) <= left, `${name} was abandoned at ${left}, and not killed`)
    }
    if (ranPast(statement, left + policy.budget)) {
      journal.expect("P3", cutAt <= left + policy.budget, `${name} outlasted its clean-up budget`)
    }
    kills.forEach(({ answeredAt, target }, index) => {
      const pause = pauseAfter(index, statement)
      if (target === "connection" || answeredAt === undefined || !ranPast(statement, answeredAt + pause)) return
      const next = kills[index + 1]?.at ?? Infinity
      journal.expect("P3", next <= answeredAt + pause, `the KILL of ${name} was not repeated`)
    })
  }
}

export const noBystanderIsKilled = ({ journal, logs, sent }: Evidence): void => {
  for (const [server, log] of logs.entries()) {
    for (const kill of log) {
      if (kill._tag !== "Kill" || kill.hit === undefined) continue
      const victim = sent.find((one) => one.server === server && one.id === kill.hit)
      const meant = victim?.kills.includes(kill) === true
      journal.expect("P4", meant, `a KILL for entry ${kill.aimedAt} hit entry ${kill.hit}`)
    }
  }
  for (const event of logs.flat()) {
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
