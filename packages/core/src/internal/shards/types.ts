// The public types of a set of shards. Shards.ts exports them.
import type { SqlClient } from "@effect/sql/SqlClient"
import type { Statement } from "@effect/sql/Statement"
import { Context, type Duration, type Effect, type Exit, type Stream } from "effect"
import type { Compiled } from "../../Compiled.js"
import type { DeadlineExceeded, Inexact, MissingShard, Rejected, SqlError, TooFewShards } from "../../Errors.js"
import type { Database } from "../client/database.js"
import type { Options as FanoutOptions } from "../fanout/fanout.js"
import type { Refined } from "../outcome/errors.js"
import type { Replicas } from "../replicas/replicas.js"

/** One column of an order. `SortKey` of `@effect-fanout/mysql` makes them. */
export interface SortKey<Column extends string = string> {
  readonly column: Column
  readonly direction: "asc" | "desc"
  /** The family of SQL types that it orders, such as `"number"`. */
  readonly type: { readonly name: string }
}

/** Makes a shard's SELECT. It becomes a derived table, so its column names must differ. */
export type Select<Row> = (sql: Database, shard: string) => Statement<Row>

/** A `Select`, or a query builder's SELECT: one for all shards, or a function that makes each shard's. */
export type Mergeable<Row> = Compiled<Row> | ((sql: Database, shard: string) => Statement<Row> | Compiled<Row>)

// TypeScript checks the options once before it has inferred Row from a function that is written in place.
type ColumnOf<Row> = unknown extends Row ? string : keyof Row & string

/** What the caller declares about a SELECT. */
export interface SelectOptions {
  /**
   * Its DISTINCT, grouping, window, subquery or LIMIT is meant for each shard by itself. Without this, a SELECT that
   * would then give other rows than on one table is `Rejected("invalid")`.
   */
  readonly perShard?: boolean | undefined
}

/** The order of a merge, and how much of it to give. */
export interface Ordered<Row> extends SelectOptions {
  /** Rows that are equal in every key come in the order of their shards' names. */
  readonly orderBy: ReadonlyArray<SortKey<ColumnOf<Row>>>
  /** Default none. */
  readonly limit?: number | undefined
}

/** An order, with rows to leave out at its start. */
export interface Sliced<Row> extends Ordered<Row> {
  /** Every shard may have to send this many rows more, so prefer `page` for going deep. Default 0. */
  readonly offset?: number | undefined
}

/** Which page to read. The keys should be unique within a shard. */
export interface PageOptions<Row> extends Ordered<Row>, FanoutOptions {
  readonly limit: number
  /** The `next` of the page before. */
  readonly after?: string | undefined
  /** The `previous` of the page after. The rows still come in the order of `orderBy`. */
  readonly before?: string | undefined
}

/** One page. It can be shorter than its limit without being the last. */
export interface Page<Row> {
  readonly rows: Array<Row>
  /** An opaque cursor that is safe in a URL, or `undefined` after the last page. */
  readonly next: string | undefined
  /** The cursor for `before`, or `undefined` on the first page. */
  readonly previous: string | undefined
}

/** `"count"` counts rows. The others skip NULLs, as SQL does. Sums and averages take integers and DECIMAL. */
export type Aggregate<Column extends string = string> =
  | "count"
  | { readonly count: Column }
  | { readonly countDistinct: SortKey<Column> }
  | { readonly sum: Column }
  | { readonly sumDistinct: Column }
  | { readonly avg: Column }
  | { readonly min: SortKey<Column> }
  | { readonly max: SortKey<Column> }

/** A group's keys and aggregates. Sums and averages are decimal strings, so that no digit is lost. */
export type Group<Row, By extends string, Aggregates> = {
  readonly [K in By | keyof Aggregates]: K extends keyof Aggregates
    ? Aggregates[K] extends "count" | { readonly count: string } | { readonly countDistinct: SortKey }
      ? number
      : Aggregates[K] extends { readonly min: SortKey<infer C> } | { readonly max: SortKey<infer C> }
        ? Row[C & keyof Row] | null
        : string | null
    : Row[K & keyof Row]
}

/** Compares a key or an aggregate with a number, or with a date or time as the server writes it. NULL passes none. */
export type Condition<Name extends string = string> = readonly [
  name: Name,
  operator: "=" | "<>" | "!=" | "<" | "<=" | ">" | ">=",
  value: number | bigint | string
]

/** How to group, and which groups to give. */
export interface AggregateOptions<Row, By extends string, Aggregates> extends SelectOptions, FanoutOptions {
  /** Without it there is one group. */
  readonly groupBy?: ReadonlyArray<SortKey<By>> | undefined
  readonly select: Aggregates
  /** Conditions that must all hold, or a test of a whole group. */
  readonly having?:
    | ReadonlyArray<Condition<NoInfer<By | (keyof Aggregates & string)>>>
    | ((group: NoInfer<Group<Row, By, Aggregates>>) => boolean)
    | undefined
  /** Keys and aggregates by name. Groups that tie come in the order of `groupBy`. */
  readonly orderBy?:
    ReadonlyArray<readonly [name: NoInfer<By | (keyof Aggregates & string)>, direction: "asc" | "desc"]> | undefined
  readonly limit?: number | undefined
  readonly offset?: number | undefined
}

/** What the shards that answered make up. It is whole only if `missing` is empty. */
export interface PartialResult<A, E> {
  readonly _tag: "PartialResult"
  readonly value: A
  readonly answered: ReadonlyArray<string>
  readonly missing: ReadonlyArray<MissingShard<E>>
}

/** Whether every shard must answer. */
export type Mode = "all" | "partial"

/** The effect of a call. `E` is what one shard can fail with, and `Whole` what only the call can. */
export type Gathered<M extends Mode, A, E, Whole = never, R = never> = M extends "partial"
  ? Effect.Effect<PartialResult<A, E | DeadlineExceeded>, TooFewShards<E | DeadlineExceeded> | Rejected | Whole, R>
  : Effect.Effect<A, E | DeadlineExceeded | Rejected | Whole, R>

/** The calls that go to many shards at once. An error names its shard as its `branch`. */
export interface Calls<Key, M extends Mode, RouteError = never> {
  /** Runs an effect on each shard, with that shard as the current one. */
  readonly scatter: <A, E, R>(
    run: (sql: Database, shard: string) => Effect.Effect<A, E, R>,
    options?: FanoutOptions
  ) => Gathered<M, Map<string, A>, Refined<E>, never, Exclude<R, SqlClient | Database>>
  /** `scatter`, once for each shard that holds some of the keys. */
  readonly byKeys: <K extends Key, A, E, R>(
    keys: Iterable<K>,
    run: (sql: Database, keys: ReadonlyArray<K>, shard: string) => Effect.Effect<A, E, R>,
    options?: FanoutOptions
  ) => Gathered<M, Map<string, A>, Refined<E>, RouteError, Exclude<R, SqlClient | Database>>
  /**
   * The rows of all shards in one order.
   *
   * @example
   * ```ts
   * import type { Shards } from "@effect-fanout/core"
   * import { SortKey } from "@effect-fanout/mysql"
   *
   * const newest = (shards: Shards.Shards) =>
   *   shards.merge((sql) => sql<{ id: number }>`SELECT id FROM orders`, { orderBy: [SortKey.number("id", "desc")], limit: 20 })
   * ```
   */
  readonly merge: <Row>(
    select: Mergeable<Row>,
    options: Sliced<NoInfer<Row>> & FanoutOptions
  ) => Gathered<M, Array<Row>, SqlError | Rejected, Inexact>
  /**
   * `merge`, a page at a time. A cursor fits only the statement, values and order that it was made with. Any other is
   * `Rejected` with the detail `"cursor"`.
   */
  readonly page: <Row>(
    select: Mergeable<Row>,
    options: PageOptions<NoInfer<Row>>
  ) => Gathered<M, Page<Row>, SqlError | Rejected, Inexact>
  /**
   * Groups the rows of all shards.
   *
   * @example
   * shards.aggregate(orders, {
   *   groupBy: [SortKey.number("customer")],
   *   select: { revenue: { sum: "total" } },
   *   orderBy: [["revenue", "desc"]],
   *   limit: 10
   * })
   */
  readonly aggregate: <
    Row,
    const Aggregates extends Readonly<Record<string, Aggregate<ColumnOf<Row>>>>,
    By extends ColumnOf<Row> = never
  >(
    select: Mergeable<Row>,
    options: AggregateOptions<NoInfer<Row>, By, Aggregates>
  ) => Gathered<M, Array<Group<Row, By, Aggregates>>, SqlError | Rejected, Inexact>
}

/** The calls that need every shard, and the way to those that do not. */
export interface Reads<Key = string, RouteError = never> extends Calls<Key, "all", RouteError> {
  /** `merge` with backpressure. It holds a connection to each shard, and stopping early cancels them all. */
  readonly stream: <Row>(
    select: Mergeable<Row>,
    options: Sliced<NoInfer<Row>>
  ) => Stream.Stream<Row, SqlError | Rejected | Inexact>
  /**
   * The same calls, content with `atLeast` shards (default 1), or with all if a call goes to fewer. They wait for every
   * shard until `within`, or until 10 ms before an enclosing deadline, but not for a server that is known to be down.
   */
  readonly partial: (options?: { readonly atLeast?: number | undefined }) => Calls<Key, "partial", RouteError>
}

/** A shard with copies: a cluster, or a database beside its `Replicas`. */
export interface Replicated {
  readonly primary: Database
  readonly replicas: Pick<Replicas, "run">
}

/** What a shard can be. */
export type Member = Database | Replicated

/** How to read from replicas. */
export interface ReplicaOptions {
  /** A cluster's `position` for each shard whose answer must not be older than that. */
  readonly after?: Readonly<Record<string, string | undefined>> | undefined
  /** Replaces the delay after which a second replica is asked. `Infinity` never hedges. */
  readonly hedgeAfter?: Duration.DurationInput | undefined
}

/** One shard at one moment. */
export interface Status {
  readonly name: string
  /** A shard is `"failing"` while its server refuses logins or does not answer. Slow statements do not count. */
  readonly state: "ready" | "failing"
  /** Why it is failing. */
  readonly error: SqlError | undefined
}

/** A set of shards. `Key` is what its `route` takes, and `RouteError` what that can fail with. */
export interface Shards<Key = string, RouteError = never> extends Reads<Key, RouteError> {
  /**
   * A `Database` whose statements go to the current shard. Provide it as `SqlClient` to repositories. Where no shard is
   * current, they are `Rejected` with the detail `"noShard"`.
   */
  readonly client: Database
  /**
   * Makes the key's shard current for an effect: `client` goes to it, and it is the effect's `SqlClient` and `Database`.
   *
   * @example
   * orders.findById(id).pipe(shards.on(tenant))
   */
  readonly on: (
    key: Key
  ) => <A, E, R>(
    effect: Effect.Effect<A, E, R>
  ) => Effect.Effect<A, E | Rejected | RouteError, Exclude<R, SqlClient | Database>>
  /** Each shard by its name, as the set is now. */
  readonly databases: ReadonlyMap<string, Database>
  /** The shard that holds a key. */
  readonly route: (key: Key) => Effect.Effect<Database, Rejected | RouteError>
  /** Like `scatter`, but no failure or defect stops another shard. It succeeds with how each one ended, so check those. */
  readonly migrate: <A, E, R>(
    run: (sql: Database, shard: string) => Effect.Effect<A, E, R>,
    options?: FanoutOptions
  ) => Effect.Effect<
    Map<string, Exit.Exit<A, Refined<E> | DeadlineExceeded>>,
    Rejected,
    Exclude<R, SqlClient | Database>
  >
  /** What is known of each shard's server, for health checks. It sends nothing, and fails only after `only`. */
  readonly status: Effect.Effect<ReadonlyArray<Status>, Rejected>
  /** Adds a shard, which the calls that start from now on include. */
  readonly add: (name: string, shard: Member) => Effect.Effect<void, Rejected>
  /** Takes a shard out. Calls that have begun finish on it, and its database stays open. */
  readonly remove: (name: string) => Effect.Effect<void, Rejected>
  /** Some of the shards. With a name that is not in the set, each call is `Rejected`, and `databases` throws that. */
  readonly only: (names: Iterable<string>) => Shards<Key, RouteError>
  /** The same calls on the replicas of the shards that have some. Their answers may be stale, and writes are refused. */
  readonly fromReplicas: (options?: ReplicaOptions) => Reads<Key, RouteError>
}

/** How keys find their shard. */
export interface Options<Key, RouteError = never> {
  /** Gives the name of a key's shard, or an effect that looks it up. By default the key is that name. */
  readonly route?: ((key: Key) => string | Effect.Effect<string, RouteError>) | undefined
}

/** The service tag, for a set whose keys are strings. A set with other keys takes a tag of your own. */
export const Shards: Context.Tag<Shards, Shards> = Context.GenericTag("@effect-fanout/core/Shards")
