// Asks a server how far it is behind its source.
import type { Database, Rejected, SqlError } from "@effect-fanout/core"
import { Duration, Effect } from "effect"

/** A number, or its text under `exactNumbers`. */
type Numeric = number | string

interface Channel {
  readonly Seconds_Behind_Source?: Numeric | null
  readonly Seconds_Behind_Master?: Numeric | null
}

const behind = (channel: Channel): number =>
  Number(channel.Seconds_Behind_Source ?? channel.Seconds_Behind_Master ?? Infinity)

export const measureLag = (database: Database.Database): Effect.Effect<Duration.Duration, SqlError | Rejected> =>
  Effect.gen(function* () {
    // The columns must keep the server's names.
    const sql = database.withoutTransforms()
    const [server] = yield* sql.query(
      sql<{ version: string; writable: Numeric }>`
        SELECT VERSION() AS version, NOT (@@read_only OR @@innodb_read_only) AS writable`
    )
    // MariaDB's plain form leaves out named connections.
    const status = server?.version.includes("MariaDB") ? "SHOW ALL REPLICAS STATUS" : "SHOW REPLICA STATUS"
    const channels = yield* sql.query(sql.unsafe<Channel>(status))
    // A read-only server without a source has been detached, and only gets older.
    if (channels.length === 0) return Number(server?.writable) === 1 ? Duration.zero : Duration.infinity
    return Duration.seconds(Math.max(...channels.map(behind)))
  })
