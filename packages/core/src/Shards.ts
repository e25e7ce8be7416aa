/**
 * Named databases that hold parts of the same tables. Their rows are combined into what a single table would give.
 * There is no SQL parser: you write a plain SELECT, and state the order and the aggregates beside it.
 */
import type { SqlClient } from "@effect/sql/SqlClient"
import type { Statement } from "@effect/sql/Statement"
import type { Effect, Stream } from "effect"
import type { Compiled } from "./Compiled.js"
import type { Database, Refined } from "./Database.js"
import type { KeyType } from "./Driver.js"
import type { DeadlineExceeded, Inexact, MissingShard, Rejected, SqlError, TooFewShards } from "./Errors.js"
import type * as Fanout from "./Fanout.js"
import { makeShards } from "./internal/shards/set.js"

/** One column of an order. `SortKey` of `@effect-fanout/mysql` makes them. */
export interface SortKey<Column extends string = string> {
  readonly column: Column
  readonly direction: "asc" | "desc"
  readonly type: KeyType
}

/** Makes a shard's SELECT, with no ORDER BY or LIMIT. It becomes a derived table, so its column names must differ. */
export type Select<Row> = (sql: Database, shard: string) => Statement<Row>

/** A `Select`, or a query builder's SELECT: one for all shards, or a function that makes each shard's. */
export type Mergeable<Row> = Compiled<Row> | ((sql: Database, shard: string) => Statement<Row> | Compiled<Row>)

// TypeScript checks the options once before it has inferred Row from a function that is written in place.
type ColumnOf<Row> = unknown extends Row ? string : keyof Row & string

/** The order of a merge, and how much of it to give. */
export interface Ordered<Row> {
  /** Rows that are equal in every key come in the order of their shards' names. */
  readonly orderBy: ReadonlyArray<SortKey<ColumnOf<Row>>>
  /** Default none. */
  readonly limit?: number | undefined
}

/** Which page to read. The keys should be unique within a shard. */
export interface PageOptions<Row> extends Ordered<Row>, Fanout.Options {
  readonly limit: number
  /** The `next` of the page before. */
  readonly after?: string | undefined
}

/** One page. It can be shorter than its limit without being the last. */
export interface Page<Row> {
  readonly rows: Array<Row>
  /** An opaque cursor that is safe in a URL, or `undefined` after the last page. */
  readonly next: string | undefined
}

/** `"count"` counts rows. The others skip NULLs, as SQL does. `sum` and `avg` take integers and DECIMAL. */
export type Aggregate<Column extends string = string> =
  | "count"
  | { readonly count: Column }
  | { readonly sum: Column }
  | { readonly avg: Column }
  | { readonly min: SortKey<Column> }
  | { readonly max: SortKey<Column> }

/** A group's keys and aggregates. Sums and averages are decimal strings, so that no digit is lost. */
export type Group<Row, By extends string, Aggregates> = {
  readonly [K in By | keyof Aggregates]: K extends keyof Aggregates
    ? Aggregates[K] extends "count" | { readonly count: string }
      ? number
      : Aggregates[K] extends { readonly min: SortKey<infer C> } | { readonly max: SortKey<infer C> }
        ? Row[C & keyof Row] | null
        : string | null
    : Row[K & keyof Row]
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
export interface Calls<Key, M extends Mode> {
  /** Runs an effect on each shard, with that shard as its `SqlClient` and `Database`. */
  readonly scatter: <A, E, R>(
    run: (sql: Database, shard: string) => Effect.Effect<A, E, R>,
    options?: Fanout.Options
  ) => Gathered<M, Map<string, A>, Refined<E>, never, Exclude<R, SqlClient | Database>>
  /** `scatter`, once for each shard that holds some of the keys. */
  readonly byKeys: <K extends Key, A, E, R>(
    keys: Iterable<K>,
    run: (sql: Database, keys: ReadonlyArray<K>, shard: string) => Effect.Effect<A, E, R>,
    options?: Fanout.Options
  ) => Gathered<M, Map<string, A>, Refined<E>, never, Exclude<R, SqlClient | Database>>
  /**
   * The rows of all shards in one order.
   *
   * @example
   * shards.merge((sql) => sql<Order>`SELECT id, total FROM orders`, { orderBy: [SortKey.number("id", "desc")], limit: 20 })
   */
  readonly merge: <Row>(
    select: Mergeable<Row>,
    options: Ordered<NoInfer<Row>> & Fanout.Options
  ) => Gathered<M, Array<Row>, SqlError | Rejected, Inexact>
  /** `merge`, a page at a time. A cursor fits only the statement, values, order and shards that it was made with. */
  readonly page: <Row>(
    select: Mergeable<Row>,
    options: PageOptions<NoInfer<Row>>
  ) => Gathered<M, Page<Row>, SqlError | Rejected, Inexact>
  /** Groups the rows of all shards. The groups come in the order of `groupBy`, and without it there is one. */
  readonly aggregate: <
    Row,
    const Aggregates extends Readonly<Record<string, Aggregate<ColumnOf<Row>>>>,
    By extends ColumnOf<Row> = never
  >(
    select: Mergeable<Row>,
    options: { readonly groupBy?: ReadonlyArray<SortKey<By>> | undefined; readonly select: Aggregates } & Fanout.Options
  ) => Gathered<M, Array<Group<Row, By, Aggregates>>, SqlError | Rejected, Inexact>
}

/** A set of shards, all of which must answer. `Key` is what its `route` takes. */
export interface Shards<Key = string> extends Calls<Key, "all"> {
  /** Each shard by its name. */
  readonly databases: ReadonlyMap<string, Database>
  /** The shard that holds a key. */
  readonly route: (key: Key) => Effect.Effect<Database, Rejected>
  /** `merge` with backpressure. It holds a connection to each shard, and stopping early cancels them all. */
  readonly stream: <Row>(
    select: Mergeable<Row>,
    options: Ordered<NoInfer<Row>>
  ) => Stream.Stream<Row, SqlError | Rejected | Inexact>
  /** Some of the shards. With a name that is not in the set, each call is `Rejected("invalid")`. */
  readonly only: (names: Iterable<string>) => Shards<Key>
  /**
   * The same calls, content with `atLeast` shards (default 1), or with all if a call goes to fewer. They wait for every
   * shard until `within`, or until 10 ms before an enclosing deadline.
   */
  readonly partial: (options?: { readonly atLeast?: number | undefined }) => Calls<Key, "partial">
}

/** How keys find their shard. */
export interface Options<Key> {
  /** Gives the name of a key's shard. By default the key is that name. */
  readonly route?: ((key: Key) => string) | undefined
}

/** Names some databases, or `db.schema` views, as a set. `MysqlShards.make` builds one from configuration. */
export const make = <Key = string>(
  databases: Readonly<Record<string, Database>>,
  options?: Options<Key>
): Effect.Effect<Shards<Key>, Rejected> => makeShards(databases, options?.route ?? String)
