// Tells where a fence stands in the way of a transaction's COMMIT: on its own server, or anywhere in its group.
import { Effect } from "effect"
import type { Fault } from "../outcome/errors.js"
import { checksum } from "../runtime/checksum.js"
import type { Ask } from "../transaction/control.js"
import { statements } from "./table.js"
import type { TransactionId } from "./transactionId.js"

export interface Server {
  readonly schema: string | undefined
  /** Its clock, in milliseconds. */
  readonly time: number
  readonly version: string
  readonly inGroup: boolean
  /** A hash of its group, or else of its name, port and folder. A copy of the machine has the same. */
  readonly place: string
  /** What an id holds: `place`, whose second half gives way to a hash of this run if the server is in no group. */
  readonly home: string
}

const half = 8
/** `Uptime` counts whole seconds, and the time in an id is an estimate. */
const slackMillis = 2000

const named = (ask: Ask, sql: string): Effect.Effect<ReadonlyMap<string | undefined, string | undefined>, Fault> =>
  Effect.map(ask(sql), ({ rows }) => new Map(rows.map(([name, value]) => [name?.toLowerCase(), value || undefined])))

export const identify = (ask: Ask): Effect.Effect<Server, Fault> =>
  Effect.gen(function* () {
    const variables = yield* named(ask, statements.identity)
    const [schema, time, host, where, run, readOnly, version = ""] = (yield* ask(statements.place)).rows[0] ?? []
    let group = variables.get("group_replication_group_name")
    if (variables.get("wsrep_on") === "ON") {
      // Not `wsrep_cluster_name`, which is a label with a default.
      group = (yield* named(ask, statements.status)).get("wsrep_cluster_state_uuid")
    } else if (group !== undefined && readOnly === "0") {
      // A copy of a member has the group's name in its settings, but takes writes without having joined.
      if ((yield* named(ask, statements.status)).get("gr_all_consensus_proposals_count") === "0") group = undefined
    }
    const place = checksum(group ?? `${variables.get("server_uuid") ?? host}:${where}`)
    const home = group !== undefined || run === undefined ? place : place.slice(0, half) + checksum(run).slice(half)
    return { schema, time: Number(time), version, inGroup: group !== undefined, place, home }
  })

/**
 * Whether the transaction ran on this server or in its group. Another run in the same place is the server after a
 * restart, unless it was already up at the time of the transaction: then it is a copy.
 */
export const isHomeOf = (ask: Ask, server: Server, id: TransactionId): Effect.Effect<boolean, Fault> => {
  if (id.home === server.home || id.home === server.place) return Effect.succeed(true)
  if (server.inGroup || !id.home.startsWith(server.place.slice(0, half))) return Effect.succeed(false)
  return Effect.map(
    named(ask, statements.status),
    (status) => server.time - Number(status.get("uptime")) * 1000 > id.time - slackMillis
  )
}
