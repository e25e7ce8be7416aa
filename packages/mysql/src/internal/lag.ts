// Asks a server how far it is behind its source, or its group.
import { type Database, Rejected, type SqlError } from "@effect-fanout/core"
import { Duration, Effect } from "effect"
import { isOn } from "./wire/peer.js"

/** A number, or its text under `exactNumbers`. */
type Numeric = number | string

type Seconds = Effect.Effect<number, SqlError | Rejected>

interface Server {
  readonly version: string
  readonly server: unknown
  readonly engine: unknown
}

interface Channel {
  readonly Seconds_Behind_Source?: Numeric | null
  readonly Seconds_Behind_Master?: Numeric | null
  readonly Replica_IO_Running?: string
  readonly Slave_IO_Running?: string
}

/** A receiver that is still `Connecting` gets nothing new, so its applier seems to have caught up. */
const behind = (channel: Channel): number =>
  (channel.Replica_IO_Running ?? channel.Slave_IO_Running) === "Yes"
    ? Number(channel.Seconds_Behind_Source ?? channel.Seconds_Behind_Master ?? Infinity)
    : Infinity

/** One name at a time, since a session's `sql_select_limit` also cuts SHOW short. */
const show = (sql: Database.Database, kind: "STATUS" | "VARIABLES", name: string) =>
  Effect.map(sql.query(sql.unsafe<{ Value: string }>(`SHOW GLOBAL ${kind} LIKE '${name}'`)), ([row]) =>
    String(row?.Value ?? "")
  )

const needsGrant = new Rejected({
  reason: "invalid",
  message: "The lag of a Group Replication member needs GRANT SELECT ON performance_schema.* for this user."
})

/** The age of the oldest transaction that it is applying, if it is online and in touch with a majority. */
const behindGroup = (sql: Database.Database): Seconds =>
  sql
    .query(
      sql<{ follows: Numeric | null; seconds: Numeric | null }>`
        SELECT
          (SELECT SUM(member_id = @@server_uuid AND member_state = 'ONLINE') > 0
             AND 2 * SUM(member_state <> 'UNREACHABLE') > COUNT(*)
           FROM performance_schema.replication_group_members)
          AND (SELECT service_state = 'ON' FROM performance_schema.replication_applier_status
               WHERE channel_name = 'group_replication_applier') AS follows,
          (SELECT UNIX_TIMESTAMP(NOW(6)) - MIN(NULLIF(UNIX_TIMESTAMP(applying_transaction_original_commit_timestamp), 0))
           FROM performance_schema.replication_applier_status_by_worker
           WHERE channel_name = 'group_replication_applier' AND applying_transaction <> '') AS seconds
        LIMIT 1`
    )
    .pipe(
      Effect.mapBoth({
        onFailure: (error) => (error._tag === "SqlError" && error.errno === 1142 ? needsGrant : error),
        onSuccess: ([row]) => (Number(row?.follows) === 1 ? Math.max(0, Number(row?.seconds)) : Infinity)
      })
    )

/** Flow control keeps a member that is `Synced` within a few transactions of the others. */
const behindGalera = (sql: Database.Database): Seconds =>
  Effect.map(show(sql, "STATUS", "wsrep_local_state_comment"), (state) => (state === "Synced" ? 0 : Infinity))

const withoutSource = (sql: Database.Database, writable: boolean): Seconds =>
  Effect.gen(function* () {
    if ((yield* show(sql, "VARIABLES", "wsrep_on")) === "ON") return yield* behindGalera(sql)
    const follows = !writable || (yield* show(sql, "VARIABLES", "group_replication_single_primary_mode")) === "OFF"
    if (follows && (yield* show(sql, "VARIABLES", "group_replication_group_name")) !== "")
      return yield* behindGroup(sql)
    // A read-only server outside any group has been detached, and only gets older.
    return writable ? 0 : Infinity
  })

export const measureLag = (database: Database.Database): Effect.Effect<Duration.Duration, SqlError | Rejected> =>
  Effect.gen(function* () {
    // The columns must keep the server's names.
    const sql = database.withoutTransforms()
    const [server] = yield* sql.query(
      sql<Server>`SELECT VERSION() AS version, @@read_only AS server, @@innodb_read_only AS engine LIMIT 1`
    )
    const writable = !isOn(server?.server) && !isOn(server?.engine)
    // MariaDB's plain form leaves out named connections.
    const status = server?.version.includes("MariaDB") ? "SHOW ALL REPLICAS STATUS" : "SHOW REPLICA STATUS"
    const channels = yield* sql.query(sql.unsafe<Channel>(status))
    const seconds = channels.length === 0 ? yield* withoutSource(sql, writable) : Math.max(...channels.map(behind))
    return Duration.millis(Math.ceil(seconds * 1000))
  })
