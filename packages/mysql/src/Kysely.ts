/** Kysely builds the query and its plugins map the rows, and a `Database` runs it. This module needs `kysely`. */
import type { Compiled } from "@effect-fanout/core"
import { Predicate } from "effect"
import {
  type CompiledQuery,
  DummyDriver,
  Kysely,
  type KyselyPlugin,
  MysqlAdapter,
  MysqlIntrospector,
  MysqlQueryCompiler,
  type QueryExecutor,
  type QueryResult,
  sql,
  type UnknownRow
} from "kysely"
import { compile } from "./internal/builders/kysely.js"

// These are structural, since a program can hold Kysely's types twice: once as CommonJS and once as an ES module.

/** A Kysely instance with a MySQL dialect. */
export interface KyselyInstance {
  readonly getExecutor: () => unknown
}

/** A query, a schema change or a `sql` template. */
export interface KyselyQuery {
  readonly compile: (kysely: never) => { readonly sql: string }
  readonly execute: (kysely: never) => Promise<unknown>
}

/** One row of a query. */
export type RowOf<Query extends KyselyQuery> =
  Awaited<ReturnType<Query["execute"]>> extends ReadonlyArray<infer Row> | { readonly rows: ReadonlyArray<infer Row> }
    ? Row
    : never

const applyPlugins = async (
  plugins: ReadonlyArray<KyselyPlugin>,
  { queryId }: CompiledQuery,
  rows: ReadonlyArray<unknown>
): Promise<ReadonlyArray<unknown>> => {
  let result: QueryResult<UnknownRow> = { rows: rows as Array<UnknownRow> }
  for (const plugin of plugins) result = await plugin.transformResult({ queryId, result })
  return result.rows
}

/** Plugins such as CamelCasePlugin rename identifiers, which only compiling one shows. */
const columnOf = (executor: QueryExecutor, field: string): string =>
  sql
    .id(field)
    .compile({ getExecutor: () => executor })
    .sql.slice(1, -1)
    .replaceAll("``", "`")

/**
 * Compiles a query or a `sql` template. Its plugins map its rows, as they would if Kysely ran it.
 *
 * @example
 * ```ts
 * import type { Database } from "@effect-fanout/core"
 * import { fromKysely, makeKysely } from "@effect-fanout/mysql/Kysely"
 *
 * const kysely = makeKysely<{ orders: { id: number } }>()
 * const all = (db: Database.Database) => db.query(fromKysely(kysely, kysely.selectFrom("orders").selectAll()))
 * ```
 */
export const fromKysely = <Query extends KyselyQuery>(
  kysely: KyselyInstance,
  query: Query
): Compiled.Compiled<RowOf<Query>> => {
  if (!Predicate.hasProperty(kysely, "getExecutor") || !Predicate.hasProperty(query, "compile")) {
    throw new TypeError("fromKysely takes a Kysely instance, and then a query that is not yet compiled or executed.")
  }
  type Rows = ReadonlyArray<RowOf<Query>>
  const { compiled, executor } = compile(kysely.getExecutor() as QueryExecutor, () => query.compile(kysely as never))
  const { plugins } = executor
  const mapRows = (rows: ReadonlyArray<object>) => rows as Rows
  return {
    _tag: "Compiled",
    sql: compiled.sql,
    params: compiled.parameters,
    writes: compiled.query.kind !== "SelectQueryNode" && compiled.query.kind !== "RawNode",
    rowsAsArray: false,
    datesAsText: false,
    mapRows,
    mapRowsAsync: plugins.length > 0 ? (rows) => applyPlugins(plugins, compiled, rows) as Promise<Rows> : undefined,
    asTable: () => ({ sql: compiled.sql, columnOf: (field) => columnOf(executor, field), mapRows })
  }
}

/** DummyDriver alone would answer every query with no rows. */
class NoDriver extends DummyDriver {
  override acquireConnection(): Promise<never> {
    return Promise.reject(
      new Error("This Kysely instance only builds queries. Run one with db.query(fromKysely(kysely, query)).")
    )
  }
}

/** A Kysely instance that has no connection. Executing one of its queries is an error. */
export const makeKysely = <Tables>(config?: { readonly plugins?: Array<KyselyPlugin> | undefined }): Kysely<Tables> =>
  new Kysely<Tables>({
    plugins: config?.plugins ?? [],
    dialect: {
      createAdapter: () => new MysqlAdapter(),
      createDriver: () => new NoDriver(),
      createIntrospector: (kysely) => new MysqlIntrospector(kysely),
      createQueryCompiler: () => new MysqlQueryCompiler()
    }
  })
