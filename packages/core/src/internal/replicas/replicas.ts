// The calls of a replica set.
import type { SqlClient } from "@effect/sql/SqlClient"
import { Context, Effect } from "effect"
import type { Rejected, SqlError } from "../../Errors.js"
import type { Database, Query } from "../client/database.js"
import { withKnownOptions } from "../runtime/optionNames.js"
import { invalid } from "../outcome/errors.js"
import { withDetour } from "../routing/placement.js"
import type { Target } from "../routing/target.js"
import { onReplica, readOn, runOn } from "./attempt.js"
import type { ReadOptions, Status } from "./options.js"
import { Read } from "./read.js"
import type { Route, Router } from "./route.js"
import type { ReplicaSet } from "./set.js"
import { readNames } from "./settings.js"

/** A set of replicas. */
export interface Replicas {
  /**
   * Runs a read on the least busy replica, outside any transaction. `query` is called for each replica that is asked,
   * and must return `db.query(…)` of the database that it is given. The first success wins, and the other is cancelled.
   *
   * @example
   * ```ts
   * import type { Replicas } from "@effect-fanout/core"
   *
   * const names = (replicas: Replicas.Replicas) => replicas.read((db) => db.query(db`SELECT name FROM products`))
   * ```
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

const needsCluster = invalid("A read after a position needs the replicas of a cluster, as MysqlCluster makes them.")

export const replicasOf = (set: ReplicaSet, router?: Router): Replicas => {
  const routed = <A, E, R>(
    call: string,
    options: ReadOptions | undefined,
    use: (route: Route | undefined) => Effect.Effect<A, E, R>
  ): Effect.Effect<A, E | Rejected, R> => {
    const after = options?.after
    const alone = (): Effect.Effect<A, E | Rejected, R> =>
      after === undefined ? use(undefined) : Effect.fail(needsCluster)
    return withKnownOptions(call, options, readNames, router ? Effect.flatMap(router.route(after), use) : alone())
  }
  return {
    read: (query, options) =>
      routed("replicas.read", options, (route) =>
        Read.run(set, {
          kind: options?.after === undefined ? "read" : "readAfter",
          hedgeAfter: options?.hedgeAfter,
          route,
          attempt: (member) => {
            const { target } = member
            const read = readOn(member, query)
            const readAt = (to: Target) =>
              to === target && member.hasOwnName ? read : withDetour({ from: target.pool, to })(read)
            return route === undefined ? readAt(target) : route.through(member, target, readAt)
          },
          label: onReplica
        })
      ),
    run: (effect, options) =>
      routed("replicas.run", options, (route) =>
        Read.run(set, {
          kind: "run",
          hedgeAfter: options?.hedgeAfter,
          route,
          attempt: (member) =>
            route === undefined
              ? runOn(effect, member, member.readOnly, undefined)
              : route.through(member, member.readOnly, (to) => runOn(effect, member, to, router?.primary))
        })
      ),
    status: Effect.sync(() => (router ?? set).status)
  }
}
