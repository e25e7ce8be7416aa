/** Drizzle builds the query and maps its rows, and a `Database` runs it. This module needs `drizzle-orm`. */
import type { Compiled } from "@effect-fanout/core"
import { fillPlaceholders } from "drizzle-orm"
import type * as Remote from "drizzle-orm/mysql-proxy"
import { drizzle } from "drizzle-orm/mysql2"
import type { Effect } from "effect"
import { planOf, tableOf } from "./internal/builders/drizzle.js"
import { writingMicroseconds } from "./internal/builders/drizzleDates.js"

/** A `select`, `insert`, `update`, `delete`, `findMany` or `findFirst`, from any Drizzle instance for MySQL. */
export interface DrizzleQuery {
  readonly toSQL: () => { readonly sql: string }
  readonly execute: () => Promise<unknown> | Effect.Effect<unknown, unknown, unknown>
}

/** One row of a query. `findFirst` gives no row or one. */
export type RowOf<Query extends DrizzleQuery> =
  ReturnType<Query["execute"]> extends Promise<infer Result> | Effect.Effect<infer Result, unknown, unknown>
    ? Result extends ReadonlyArray<infer Row>
      ? Row
      : NonNullable<Result>
    : never

/**
 * Compiles a query, with the values of its `sql.placeholder`s. Defaults that `$defaultFn` makes are fixed here, so a
 * retry sends the same row.
 *
 * @example
 * ```ts
 * import type { Database } from "@effect-fanout/core"
 * import { fromDrizzle, makeDrizzle } from "@effect-fanout/mysql/Drizzle"
 * import { int, mysqlTable } from "drizzle-orm/mysql-core"
 *
 * const orders = mysqlTable("orders", { id: int().primaryKey() })
 * const all = (db: Database.Database) => db.query(fromDrizzle(makeDrizzle().select().from(orders)))
 * ```
 */
export const fromDrizzle = <Query extends DrizzleQuery>(
  query: Query,
  placeholders: Readonly<Record<string, unknown>> = {}
): Compiled.Compiled<RowOf<Query>> => {
  const plan = planOf<RowOf<Query>>(query)
  return {
    _tag: "Compiled",
    sql: plan.sql,
    params: writingMicroseconds(() => fillPlaceholders(plan.params, placeholders)),
    writes: plan.writes,
    rowsAsArray: true,
    datesAsText: true,
    mapRows: (rows) => rows.map((row) => plan.mapRow(row as Array<unknown>)),
    asTable: () => tableOf(plan)
  }
}

const refuse = (): Promise<never> =>
  Promise.reject(new Error("This Drizzle instance only builds queries. Run one with db.query(fromDrizzle(query))."))

/** What the installed Drizzle takes for the tables and their relations. */
type AnySchema = NonNullable<Installed[keyof Installed & ("relations" | "schema")]>
type Installed = NonNullable<Parameters<typeof Remote.drizzle>[1]>

/** Drizzle 0.x takes `casing` and `schema`, and 1.0 takes `relations`. */
export type Options<Schema extends AnySchema> = Omit<
  NonNullable<Parameters<typeof Remote.drizzle<Schema>>[1]>,
  "cache" | "logger"
>

/** A Drizzle instance that has no connection. Awaiting one of its queries is an error. */
export const makeDrizzle = <Schema extends AnySchema = Record<string, never>>(
  options?: Options<Schema>
): Remote.MySqlRemoteDatabase<Schema> =>
  // Drizzle 1.0 maps values by their driver, and ours are mysql2's.
  drizzle({ ...options, mode: "default", client: { query: refuse, config: {} } } as never) as never
