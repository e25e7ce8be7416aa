// The public types of a replica set. Replicas.ts exports them.
import type { Duration, Effect } from "effect"
import type { Database } from "../client/database.js"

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
  /** What `cluster.position` gave. The read sees every write that it covers. Only the replicas of a cluster take it. */
  readonly after?: string | undefined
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
