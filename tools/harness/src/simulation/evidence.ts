// The journal and the servers' records of one run, joined by the id that each statement carries.
import type { FakeServer } from "@effect-fanout/core/testing"
import { Effect } from "effect"
import type { Call, Journal } from "./journal.js"
import type { Scenario } from "./scenario.js"
import type { Server } from "./servers.js"

/** A statement as its server saw it. Only transaction control and the ledger's statements have no call. */
export interface Sent extends FakeServer.Statement {
  readonly server: number
  readonly call: Call | undefined
  /** The KILLs that were aimed at it. */
  readonly kills: ReadonlyArray<FakeServer.Kill>
}

interface Played {
  readonly scenario: Scenario
  readonly journal: Journal
  /** How many sleeps of the library and of its callers ran to their end. */
  readonly wakeUps: number
  /** When each server's database had closed. */
  readonly closedAt: ReadonlyArray<number>
}

export interface Evidence extends Played {
  readonly logs: ReadonlyArray<ReadonlyArray<FakeServer.Event>>
  readonly sent: ReadonlyArray<Sent>
  /** Without those that the server skipped, since one before them in their round trip had failed. */
  readonly sentBy: (call: Call) => ReadonlyArray<Sent>
  /** Connections that were still open at the end. */
  readonly open: number
}

/** A KILL that follows a round trip of several statements is meant for each of them that has not ended. */
const concerns = (kill: FakeServer.Kill, statement: FakeServer.Statement, log: ReadonlyArray<FakeServer.Event>) => {
  if (statement.roundTrip === undefined) return kill.aimedAt === statement.id
  const last = log[kill.aimedAt ?? -1]
  const sentTogether = last?._tag === "Statement" && last.roundTrip === statement.roundTrip
  return sentTogether && (kill.hit === statement.id || kill.at < (statement.endedAt ?? Infinity))
}

export const gather = (played: Played, servers: ReadonlyArray<Server>): Effect.Effect<Evidence> =>
  Effect.gen(function* () {
    const logs = yield* Effect.forEach(servers, ({ fake }) => fake.log)
    const connections = yield* Effect.forEach(servers, ({ fake }) => fake.connections)
    const sent = logs.flatMap((log, server) => {
      const kills = log.filter((event) => event._tag === "Kill")
      return log
        .filter((event) => event._tag === "Statement")
        .map((statement) => ({
          ...statement,
          server,
          call: played.journal.calls.get(statement.params[0] as number),
          kills: kills.filter((kill) => concerns(kill, statement, log))
        }))
    })
    // A deadline names a statement by its branch, when it is one.
    for (const { verdict, work } of [...played.journal.expiries.values()].flatMap(({ works }) => works)) {
      const call = played.journal.calls.get(Number(work.branch?.split("b").at(-1)))
      if (verdict !== undefined) call?.verdicts.push(verdict)
    }
    const sentBy = (call: Call) => sent.filter((one) => one.call === call && one.status !== "skipped")
    return { ...played, logs, sent, sentBy, open: connections.flat().length }
  })

/** A read that was sent together with other statements. It may be moved, which leaves this copy behind. */
export const isSharedRead = ({ call, roundTrip }: Sent): boolean =>
  roundTrip !== undefined && call?.sql.text === "select"

export const isApplied = ({ applied }: Sent): boolean => applied === "yes" || applied === "partly"

/** Whether the server was still at work on it after `time`. */
export const ranPast = ({ endedAt, receivedAt }: Sent, time: number): boolean =>
  receivedAt !== undefined && (endedAt ?? Infinity) > time

/** With a ledger, its row comes first in the same text. */
export const isCommit = ({ sql }: FakeServer.Statement): boolean => sql.endsWith("COMMIT")

/** Whether its transaction's COMMIT left in the same text, so that only a KILL or an error can keep it from running. */
export const precedesCommit = ({ roundTrip, server }: Sent, { sent }: Evidence): boolean =>
  roundTrip !== undefined && sent.some((one) => one.server === server && one.roundTrip === roundTrip && isCommit(one))

export const describe = ({ call, id, sql }: Sent): string =>
  call === undefined ? `${sql.slice(0, 60)} (entry ${id})` : `${call.sql.text} ${call.id}`
