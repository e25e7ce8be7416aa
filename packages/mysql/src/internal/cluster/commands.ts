// What a cluster asks of a server. Only a MySQL replica without a binary log needs a grant for it.
//
// A session's `sql_select_limit` also cuts SHOW short. So each SELECT has a LIMIT, and each SHOW gives one row.
import type { Driver } from "@effect-fanout/core/internal"
import { Effect } from "effect"
import { failure, isRefusal } from "../wire/failure.js"
import { firstRow, isOn } from "../wire/peer.js"
import type { Wire } from "../wire/wire.js"
import { format, parseMariadb, parseMysql, replicated } from "./gtids.js"

type Asked<A> = Effect.Effect<A, Driver.Failure>

/** The commands for one kind of server. `reach` is given a text that is safe in SQL. */
interface Dialect {
  readonly role: Asked<Driver.Role>
  readonly reach: (gtids: string, seconds: string) => Asked<Driver.Progress>
  readonly catchUp: Asked<Driver.Progress>
}

const run = (wire: Wire, sql: string): Asked<ReadonlyArray<string>> =>
  Effect.flatMap(wire.script([sql]), ({ failure, parts }) =>
    failure === undefined ? Effect.succeed(firstRow(parts[0])?.map(String) ?? []) : Effect.fail(failure)
  )

/** `undefined` if the server has no such variable. */
const variable = (wire: Wire, name: string): Asked<string | undefined> =>
  Effect.map(run(wire, `SHOW GLOBAL VARIABLES LIKE '${name}'`), ([, value]) => value)

const unavailable = (code: string, message: string): Asked<never> =>
  Effect.fail({ ...failure("answered", new Error(message)), code })

/** The place of `Replica_SQL_Running` in SHOW REPLICA STATUS. */
const sqlRunningColumn = 11
const readOnly = "@@read_only, @@innodb_read_only"

const mysql = (wire: Wire, hasGroupPlugin: boolean, logs: boolean): Dialect => {
  const group = hasGroupPlugin ? ", @@group_replication_group_name, @@group_replication_single_primary_mode" : ""
  const sets = "@@GLOBAL.gtid_executed, @@GLOBAL.gtid_purged"
  const columns = `${readOnly}, @@offline_mode, @@gtid_mode, @@server_uuid, ${sets}${group}`
  let hasGrant = true
  const isApplying = Effect.gen(function* () {
    const { failure, parts } = hasGrant ? yield* wire.script(["SHOW REPLICA STATUS"]) : { parts: [] }
    if (failure !== undefined && !isRefusal(failure)) return yield* Effect.fail(failure)
    hasGrant &&= failure === undefined
    return String(firstRow(parts[0])?.[sqlRunningColumn]) === "Yes"
  })
  const roleAfter = (first: string): Asked<Driver.Role> =>
    Effect.gen(function* () {
      const row = yield* run(wire, `SELECT ${first}, ${columns} LIMIT 1`)
      const [, server, engine, offline, mode, uuid, listed = "", purged = "", name = "null", singlePrimary] = row
      if (isOn(offline)) return yield* unavailable("OFFLINE_MODE", "The server is in offline mode.")
      const writable = !isOn(server) && !isOn(engine)
      const group = name === "null" || name === "" ? undefined : { name, multiPrimary: !isOn(singlePrimary) }
      const executed = mode === "ON" ? parseMysql(listed) : undefined
      // A replica that logs nothing lists all as purged, and only its running applier shows that it is no restore.
      const proven =
        executed &&
        (logs || writable ? replicated(executed, parseMysql(purged)) : (yield* isApplying) ? executed : undefined)
      return { writable, group, source: (group?.name ?? uuid)?.toLowerCase(), executed, proven }
    })
  const role = roleAfter("0")
  return {
    role,
    reach: (gtids, seconds) => roleAfter(`WAIT_FOR_EXECUTED_GTID_SET('${gtids}', ${seconds}) AS late`),
    catchUp: Effect.tap(role, ({ group, writable }) =>
      writable && group?.multiPrimary === true ? catchUpWithGroup(wire) : Effect.void
    )
  }
}

/** With this consistency, a statement that could begin a transaction waits for all that the group has committed. */
const catchUpWithGroup = (wire: Wire): Asked<unknown> =>
  Effect.gen(function* () {
    const level = "@@SESSION.group_replication_consistency"
    const [usual] = yield* run(wire, `SELECT ${level} LIMIT 1`)
    yield* run(wire, `SET ${level} = 'BEFORE'`)
    const waited = yield* Effect.exit(run(wire, "ROLLBACK AND NO CHAIN NO RELEASE"))
    yield* run(wire, `SET ${level} = ${wire.connection.escape(usual)}`)
    yield* waited
  })

/**
 * `gtid_current_pos` counts what was logged on a replica itself, such as OPTIMIZE TABLE, so only `gtid_slave_pos` proves
 * anything there. A restore sets that while replication is stopped.
 */
const mariadb = (wire: Wire): Dialect => {
  const appliers = "SELECT VARIABLE_VALUE FROM information_schema.GLOBAL_STATUS WHERE VARIABLE_NAME = 'SLAVES_RUNNING'"
  const roleAfter = (first: string): Asked<Driver.Role> =>
    Effect.map(
      run(wire, `SELECT ${first}, ${readOnly}, @@log_bin, @@gtid_current_pos, @@gtid_slave_pos, (${appliers}) LIMIT 1`),
      ([, server, engine, logs, current = "", applied = "", running]) => {
        const writable = !isOn(server) && !isOn(engine)
        // A primary numbers nothing without a binary log.
        const executed = writable && !isOn(logs) ? undefined : parseMariadb(current)
        const proven = Number(running) > 0 ? parseMariadb(applied) : undefined
        // Domains replicate independently of each other, so no source implies another.
        return { writable, group: undefined, source: undefined, executed, proven }
      }
    )
  const role = roleAfter("0")
  // The wait counts none of a server's own writes, so on the primary it would only run out.
  const isPrimary = "CONCAT(@@read_only) IN ('0', 'OFF')"
  return {
    role,
    reach: (gtids, seconds) => roleAfter(`IF(${isPrimary}, 0, MASTER_GTID_WAIT('${gtids}', ${seconds})) AS late`),
    catchUp: role
  }
}

/** The members of a Galera cluster may each number their binary log in their own way, so its GTIDs are not used. */
const galera = (wire: Wire): Dialect => {
  const status = (name: string) => Effect.map(run(wire, `SHOW GLOBAL STATUS LIKE '${name}'`), ([, value = ""]) => value)
  const progress = (select: string): Asked<Driver.Progress> =>
    Effect.flatMap(run(wire, `${select} @@wsrep_reject_queries, ${readOnly} LIMIT 1`), ([rejects, ...flags]) =>
      rejects === "NONE"
        ? Effect.succeed({ writable: !flags.some(isOn), executed: undefined, proven: undefined })
        : unavailable("WSREP_REJECT_QUERIES", "The member rejects queries.")
    )
  const role = Effect.gen(function* () {
    if ((yield* status("wsrep_ready")) !== "ON")
      return yield* unavailable("WSREP_NOT_READY", "The member is not in a quorum.")
    const group = { name: yield* status("wsrep_cluster_state_uuid"), multiPrimary: true }
    return { ...(yield* progress("SELECT")), group, source: undefined }
  })
  const catchUp = progress("/*M! SET STATEMENT wsrep_sync_wait = 1 FOR */ SELECT /*+ SET_VAR(wsrep_sync_wait = 1) */")
  return { role, reach: () => catchUp, catchUp }
}

const findDialect = (wire: Wire): Asked<Dialect> =>
  Effect.gen(function* () {
    const provider = (yield* variable(wire, "wsrep_provider")) ?? "none"
    if (provider !== "none" && (yield* variable(wire, "wsrep_on")) !== "OFF") return galera(wire)
    if (wire.flavor === "mariadb") return mariadb(wire)
    const logs = [yield* variable(wire, "log_bin"), yield* variable(wire, "log_%_updates")]
    return mysql(wire, (yield* variable(wire, "group_replication_group_name")) !== undefined, !logs.includes("OFF"))
  })

/** `onWire` runs a command on the link's connection, or fails if that is not open. */
export const clusterCommands = (
  onWire: <A>(use: (wire: Wire) => Asked<A>) => Asked<A>,
  isProxied: () => boolean
): Driver.ClusterCommands => {
  let known: Dialect | undefined
  const command = <A extends Driver.Progress>(use: (dialect: Dialect, wire: Wire) => Asked<A>): Asked<A> =>
    onWire((wire) =>
      Effect.gen(function* () {
        const answer = yield* use((known ??= yield* findDialect(wire)), wire)
        // A proxy that reads SQL may send this question and the next statement to different servers.
        return isProxied() ? { ...answer, executed: undefined, proven: undefined } : answer
      })
    )
  return {
    role: command(({ role }) => role),
    reach: (gtids, millis) =>
      command(({ catchUp, reach, role }, { flavor }): Asked<Driver.Progress> => {
        const text = format(gtids, flavor)
        // To MySQL, a limit of 0 means none.
        return text === undefined ? role : text === "" ? catchUp : reach(text, (Math.max(millis, 1) / 1000).toFixed(3))
      })
  }
}
