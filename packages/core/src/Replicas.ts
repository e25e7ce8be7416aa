/**
 * Reads spread over copies of one database. A slow read is hedged on a second replica, and a lost one moves on at once.
 * A replica can be behind its primary, so any answer may be stale: `Options.lag` sets a limit to that.
 */
import { Context, type Duration, Effect, type Scope } from "effect"
import type { Database, Query } from "./Database.js"
import type { Rejected, SqlError } from "./Errors.js"
import { Read } from "./internal/replicas/read.js"
import { ReplicaSet } from "./internal/replicas/set.js"

/** Keeps reads away from replicas that are too far behind. */
export interface Lag {
  /** A read goes only to a replica whose last measured lag, plus the age of that measurement, is within this. */
  readonly limit: Duration.DurationInput
  /**
   * How far behind a replica is: infinite if it has stopped following. It is run four times in each `limit`, and at
   * least once a second.
   */
  readonly measure: (replica: Database) => Effect.Effect<Duration.DurationInput, unknown>
}

/** When to hedge, and which replicas to avoid. */
export interface Options {
  /** Labels its metrics. Default `"default"`. */
  readonly name?: string | undefined
  /**
   * How long a read runs before a second replica is asked: a fixed time, or a percentile of the last 1,000 reads. A
   * percentile hedges nothing until it has seen 100. Default `{ percentile: 98 }`.
   */
  readonly hedgeAfter?: Duration.DurationInput | { readonly percentile: number } | undefined
  /**
   * The share of reads that may be hedged, from 0 to 1. It holds from the first read on, and cannot be saved up for a
   * burst: at the default of 0.05, no more than 20 of any 400 reads in a row are hedged.
   */
  readonly hedgeBudget?: number | undefined
  /** How long a failing replica is passed over before one read tries it again. Default 1 second. */
  readonly retryAfter?: Duration.DurationInput | undefined
  /** By default there is no limit. */
  readonly lag?: Lag | undefined
}

/** What is special about one read. */
export interface ReadOptions {
  /** Replaces the set's delay, and keeps this read out of its percentile. `Infinity` never hedges. */
  readonly hedgeAfter?: Duration.DurationInput | undefined
}

/** One replica at one moment. */
export interface Status {
  readonly name: string
  /** A `"failing"` replica is asked only as a last resort or as a trial, and a `"stale"` one is not asked. */
  readonly state: "ready" | "failing" | "stale"
  /** The last measurement, if there is one. */
  readonly lag: Duration.Duration | undefined
}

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
  Effect.map(ReplicaSet.make(replicas, options), (set) => ({
    read: (query, options) => Read.run(set, query, options?.hedgeAfter),
    status: Effect.sync(() => set.status)
  }))
