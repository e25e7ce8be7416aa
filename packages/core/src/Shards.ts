/**
 * Named databases that hold parts of the same tables. Their rows are combined into what a single table would give.
 * You write a plain SELECT, and state the order and the aggregates beside it.
 */
import type { Effect } from "effect"
import type { Rejected } from "./Errors.js"
import { makeShards } from "./internal/shards/set.js"
import { type Member, type Options, Shards } from "./internal/shards/types.js"

export { Shards }
export type {
  Aggregate,
  AggregateOptions,
  Calls,
  Condition,
  Gathered,
  Group,
  Member,
  Mergeable,
  Mode,
  Options,
  Ordered,
  Page,
  PageOptions,
  PartialResult,
  Reads,
  ReplicaOptions,
  Replicated,
  Select,
  SelectOptions,
  Sliced,
  SortKey,
  Status
} from "./internal/shards/types.js"

/** Names some databases, `db.schema` views or clusters as a set. `MysqlShards.make` builds one from configuration. */
export const make = <Key = string, RouteError = never>(
  databases: Readonly<Record<string, Member>>,
  options?: Options<Key, RouteError>
): Effect.Effect<Shards<Key, RouteError>, Rejected> => makeShards(databases, options)
