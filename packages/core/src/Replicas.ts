/**
 * Reads spread over copies of one database. A slow read is hedged on a second replica, and a lost one moves on at once.
 * A replica can be behind its primary, so any answer may be stale: `Options.lag` sets a limit to that.
 */
import type { SqlClient } from "@effect/sql/SqlClient"
import { Context, Effect, type Scope } from "effect"
import type { Database, Query } from "./Database.js"
import type { Rejected, SqlError } from "./Errors.js"
import { warnOfOptions } from "./internal/common/optionNames.js"
import { onReplica, readOn, runOn } from "./internal/replicas/attempt.js"
import type { Lag, Options, ReadOptions, Status } from "./internal/replicas/options.js"
import { Read } from "./internal/replicas/read.js"
import { ReplicaSet } from "./internal/replicas/set.js"
import { optionNames, readNames } from "./internal/replicas/settings.js"

export type { Lag, Options, ReadOptions, Status }

/** A set of replicas. */
export interface Replicas {
  /**
   * Runs a read on the least busy replica, outside any transaction. `query` is called for each replica that is asked,
   * and must return `db.query(…)` of the database that it is given. The first success wins, and the other is cancelled.
   *
   * @example
   * replicas.read((db) => db.query(db`SELECT name FROM products WHERE id = ${id}`)).pipe(Deadline.within("100 millis"))
   */
  readonly read: <A>(
    query: (db: Database) => Query<ReadonlyArray<A>, SqlError | Rejected>,
    options?: ReadOptions
  ) => Effect.Effect<ReadonlyArray<A>, SqlError | Rejected>
  /**
   * Runs an effect that only reads, such as a repository's method, with the statements of its `SqlClient` on one replica.
   * A write in it is refused. It is hedged and moves on as a read does, so it may run twice, even at once.
   *
   * @example
   * replicas.run(Effect.flatMap(SqlClient.SqlClient, (sql) => sql`SELECT name FROM products WHERE id = ${id}`))
   */
  readonly run: <A, E, R>(
    effect: Effect.Effect<A, E, R>,
    options?: ReadOptions
  ) => Effect.Effect<A, E | Rejected, Exclude<R, SqlClient | Database>>
  /** A snapshot of each replica, for health checks. */
  readonly status: Effect.Effect<ReadonlyArray<Status>>
}

/** The service tag. */
export const Replicas: Context.Tag<Replicas, Replicas> = Context.GenericTag("@effect-fanout/core/Replicas")

/** Makes a set of named databases. It waits for none of them. Applications call `MysqlReplicas.make` or its `layer`. */
export const make = (
  replicas: Readonly<Record<string, Database>>,
  options: Options = {}
): Effect.Effect<Replicas, Rejected, Scope.Scope> =>
  Effect.map(
    warnOfOptions("Replicas.make", options, optionNames, ReplicaSet.make(replicas, options)),
    (set): Replicas => ({
      read: (query, options) =>
        warnOfOptions(
          "replicas.read",
          options,
          readNames,
          Read.run(set, {
            kind: "read",
            hedgeAfter: options?.hedgeAfter,
            attempt: (member) => readOn(member, query),
            label: onReplica
          })
        ),
      run: (effect, options) =>
        warnOfOptions(
          "replicas.run",
          options,
          readNames,
          Read.run(set, {
            kind: "run",
            hedgeAfter: options?.hedgeAfter,
            attempt: (member) => runOn(effect, member, member.readOnly, undefined)
          })
        ),
      status: Effect.sync(() => set.status)
    })
  )
