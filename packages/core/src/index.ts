/** What happens to a statement that nobody waits for any more. */
export * as Cleanup from "./Cleanup.js"

/** A query builder's query, ready for a `Database` or `Shards` to run. */
export type * as Compiled from "./Compiled.js"

/** Follows a primary through failovers, and reads your own writes from its replicas. */
export * as Cluster from "./Cluster.js"

/** A pooled `SqlClient` whose statements stop when their caller does. */
export * as Database from "./Database.js"

/** One time budget for everything that runs under it. */
export * as Deadline from "./Deadline.js"

/** Why a statement had not finished when its deadline passed. */
export type * as Diagnosis from "./Diagnosis.js"

export {
  DeadlineExceeded,
  Inexact,
  type MissingShard,
  OutcomeUnknown,
  Rejected,
  SqlError,
  type SqlErrorReason,
  TooFewShards,
  type Work
} from "./Errors.js"

/** Runs branches side by side, and stops those that are no longer needed. */
export * as Fanout from "./Fanout.js"

/** Reads from a set of replicas, with hedging and failover. */
export * as Replicas from "./Replicas.js"

/** A held connection, on which a statement is sent now and reaped later. */
export * as Session from "./Session.js"

/** Runs a statement on every shard, and merges the answers. */
export * as Shards from "./Shards.js"

/** Records when each statement was sent, answered and cleaned up. */
export * as Timeline from "./Timeline.js"

export type { Answer, Done, Rows, Verdict } from "./Verdict.js"
