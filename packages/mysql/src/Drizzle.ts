/** Drizzle builds the query and maps its rows, and a `Database` runs it. This module needs `drizzle-orm`. */
import type { Compiled } from "@effect-fanout/core"
import { type DrizzleConfig, fillPlaceholders } from "drizzle-orm"
import { drizzle, type MySqlRemoteDatabase } from "drizzle-orm/mysql-proxy"
import { planOf, tableOf } from "./internal/builders/drizzle.js"

/** A `select`, `insert`, `update`, `delete`, `findMany` or `findFirst`, from any Drizzle instance for MySQL. */
export interface DrizzleQuery {
  readonly toSQL: () => { readonly sql: string }
  readonly execute: () => Promise<unknown>
}

/** One row of a query. `findFirst` gives no row or one. */
export type RowOf<Query extends DrizzleQuery> =
  Awaited<ReturnType<Query["execute"]>> extends infer Result
    ? Result extends ReadonlyArray<infer Row>
      ? Row
      : NonNullable<Result>
    : never

/**
 * Compiles a query, with the values of its `sql.placeholder`s. Defaults that `$defaultFn` makes are fixed here, so a
 * retry sends the same row.
 *
 * @example
 * db.query(fromDrizzle(drizzle.select().from(orders).where(eq(orders.status, "paid"))))
 */
export const fromDrizzle = <Query extends DrizzleQuery>(
  query: Query,
  placeholders: Readonly<Record<string, unknown>> = {}
): Compiled.Compiled<RowOf<Query>> => {
  const plan = planOf<RowOf<Query>>(query)
  return {
    _tag: "Compiled",
    sql: plan.sql,
    params: fillPlaceholders(plan.params, placeholders),
    writes: plan.writes,
    rowsAsArray: true,
    datesAsText: true,
    mapRows: (rows) => rows.map((row) => plan.mapRow(row as Array<unknown>)),
    asTable: () => tableOf(plan)
  }
}

const refuse = (): Promise<never> =>
  Promise.reject(new Error("This Drizzle instance only builds queries. Run one with db.query(fromDrizzle(query))."))

/** A Drizzle instance that has no connection. Awaiting one of its queries is an error. */
export const makeDrizzle = <Schema extends Record<string, unknown> = Record<string, never>>(
  config?: Pick<DrizzleConfig<Schema>, "casing" | "schema">
): MySqlRemoteDatabase<Schema> => drizzle(refuse, config)
