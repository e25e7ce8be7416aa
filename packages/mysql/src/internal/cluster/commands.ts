// What a cluster asks of a server. None of it needs a grant.
import type { Driver } from "@effect-fanout/core/internal"
import { Effect } from "effect"
import { failure } from "../wire/failure.js"
import { isOn } from "../wire/peer.js"
import type { Wire } from "../wire/wire.js"
import { format, parseMariadb, parseMysql } from "./gtids.js"

type Row = ReadonlyArray<string>

/** How a server shares its writes, if not by plain replication. */
type Grouping = "groupReplication" | "galera" | "none"

const rowsOf = (wire: Wire, sql: string): Effect.Effect<ReadonlyArray<Row>, Driver.Failure> =>
  Effect.flatMap(wire.script([sql]), ({ failure, parts: [rows] }) =>
    failure === undefined
      ? Effect.succeed(Array.isArray(rows) ? rows.map((row) => (row as Array<unknown>).map(String)) : [])
      : Effect.fail(failure)
  )

/** The LIMIT overrides the session's `sql_select_limit`. */
const select = (wire: Wire, columns: string): Effect.Effect<Row, Driver.Failure> =>
  Effect.map(rowsOf(wire, `SELECT ${columns} LIMIT 1`), ([row = []]) => row)

const show = (wire: Wire, kind: "STATUS" | "VARIABLES", ...names: ReadonlyArray<string>) =>
  Effect.map(
    rowsOf(wire, `SHOW GLOBAL ${kind} WHERE Variable_name IN ('${names.join("', '")}')`),
    (rows) => new Map(rows.map(([name, value]) => [name, value]))
  )

const findGrouping = (wire: Wire): Effect.Effect<Grouping, Driver.Failure> =>
  Effect.map(show(wire, "VARIABLES", "group_replication_group_name", "wsrep_on", "wsrep_provider"), (variables) => {
    if (variables.has("group_replication_group_name")) return "groupReplication"
    const provider = variables.get("wsrep_provider") ?? "none"
    return provider !== "none" && variables.get("wsrep_on") !== "OFF" ? "galera" : "none"
  })

const unavailable = (code: string, message: string): Effect.Effect<never, Driver.Failure> =>
  Effect.fail({ ...failure("answered", new Error(message)), code })

const readOnly = "@@read_only, @@innodb_read_only"

const mysqlRole = (wire: Wire, inGroup: boolean): Effect.Effect<Driver.Role, Driver.Failure> => {
  const group = inGroup ? ", @@group_replication_single_primary_mode, @@group_replication_group_name" : ""
  return Effect.flatMap(
    select(wire, `${readOnly}, @@offline_mode, @@gtid_mode, @@GLOBAL.gtid_executed${group}`),
    ([server, engine, offline, mode, executed = "", singlePrimary, name]) =>
      isOn(offline)
        ? unavailable("OFFLINE_MODE", "The server is in offline mode.")
        : Effect.succeed({
            writable: !isOn(server) && !isOn(engine),
            multiPrimaryGroup: inGroup && !isOn(singlePrimary) && name !== "null" ? name : undefined,
            executed: mode === "ON" ? parseMysql(executed) : undefined
          })
  )
}

/** A replica records what it has applied even without a binary log, but a primary numbers nothing without one. */
const mariadbRole = (wire: Wire): Effect.Effect<Driver.Role, Driver.Failure> =>
  Effect.map(select(wire, `${readOnly}, @@log_bin, @@gtid_current_pos`), ([server, engine, logs, executed = ""]) => {
    const writable = !isOn(server) && !isOn(engine)
    return {
      writable,
      multiPrimaryGroup: undefined,
      executed: writable && !isOn(logs) ? undefined : parseMariadb(executed)
    }
  })

/** The members of a Galera cluster may each number their binary log in their own way, so its GTIDs are not used. */
const galeraRole = (wire: Wire): Effect.Effect<Driver.Role, Driver.Failure> =>
  Effect.gen(function* () {
    const status = yield* show(wire, "STATUS", "wsrep_ready", "wsrep_cluster_state_uuid")
    if (status.get("wsrep_ready") !== "ON")
      return yield* unavailable("WSREP_NOT_READY", "The member is not in a quorum.")
    const writable = !(yield* select(wire, readOnly)).some(isOn)
    return { writable, multiPrimaryGroup: status.get("wsrep_cluster_state_uuid"), executed: undefined }
  })

const roleOf = (wire: Wire, grouping: Grouping): Effect.Effect<Driver.Role, Driver.Failure> =>
  grouping === "galera"
    ? galeraRole(wire)
    : wire.flavor === "mariadb"
      ? mariadbRole(wire)
      : mysqlRole(wire, grouping === "groupReplication")

/** One read that waits until the member has applied all that its cluster has committed. */
const catchUpWithGalera = (wire: Wire): Effect.Effect<boolean, Driver.Failure> =>
  Effect.as(
    rowsOf(wire, "/*M! SET STATEMENT wsrep_sync_wait = 1 FOR */ SELECT /*+ SET_VAR(wsrep_sync_wait = 1) */ 1"),
    true
  )

const reach = (
  wire: Wire,
  gtids: ReadonlyArray<Driver.GtidRange>,
  millis: number
): Effect.Effect<boolean, Driver.Failure> => {
  const text = format(gtids, wire.flavor)
  if (text === undefined) return Effect.succeed(false)
  // To MySQL, 0 means no limit.
  const wait = `('${text}', ${(Math.max(millis, 1) / 1000).toFixed(3)})`
  if (wire.flavor !== "mariadb") {
    return Effect.map(select(wire, `WAIT_FOR_EXECUTED_GTID_SET${wait} AS late`), ([late]) => late === "0")
  }
  // MariaDB's wait counts only what a server has replicated, and none of its own writes.
  const isPrimary = "CONCAT(@@read_only) IN ('0', 'OFF')"
  return Effect.map(
    select(wire, `IF(${isPrimary}, -1, MASTER_GTID_WAIT${wait}) AS late, @@gtid_current_pos`),
    ([late, executed = ""]) =>
      late === "0" ||
      gtids.every(({ last, source }) => parseMariadb(executed).some((own) => own.source === source && own.last >= last))
  )
}

/** `onWire` runs a command on the link's connection, or fails if that is not open. */
export const clusterCommands = (
  onWire: <A>(use: (wire: Wire) => Effect.Effect<A, Driver.Failure>) => Effect.Effect<A, Driver.Failure>
): Driver.ClusterCommands => {
  let known: Grouping | undefined
  const grouping = (wire: Wire) =>
    known === undefined ? Effect.map(findGrouping(wire), (found) => (known = found)) : Effect.succeed(known)
  return {
    role: onWire((wire) => Effect.flatMap(grouping(wire), (found) => roleOf(wire, found))),
    reach: (gtids, millis) =>
      onWire((wire) =>
        gtids.length > 0
          ? reach(wire, gtids, millis)
          : Effect.flatMap(grouping(wire), (found) =>
              found === "galera" ? catchUpWithGalera(wire) : Effect.succeed(true)
            )
      )
  }
}
