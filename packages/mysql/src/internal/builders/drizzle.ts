// All that we use of Drizzle beyond its typings. It offers the row mapping only to its sessions, so we stand in for one.
import type { Compiled } from "@effect-fanout/core"
import * as Orm from "drizzle-orm"
import { MySqlDialect, type SelectedFieldsOrdered } from "drizzle-orm/mysql-core"
import { Predicate } from "effect"

type Values = Array<unknown>
type Joins = Readonly<Record<string, boolean>>

interface Builder {
  readonly prepare: () => Prepared
}

interface Relational {
  readonly tableConfig: Orm.TableRelationalConfig
  readonly _getQuery: () => Orm.BuildRelationalQueryResult
}

interface Prepared extends Orm.Query {
  readonly fields: SelectedFieldsOrdered | undefined
  readonly mapRelational: ((rows: Array<Values>) => unknown) | undefined
  readonly joinsNotNullableMap?: Joins
}

const session = {
  prepareQuery: (query: Orm.Query, fields: Prepared["fields"], mapRelational: Prepared["mapRelational"]): Prepared => ({
    ...query,
    fields,
    mapRelational
  })
}

const { mapResultRow } = Orm as unknown as {
  readonly mapResultRow: (fields: SelectedFieldsOrdered, row: Values, joins: Joins | undefined) => unknown
}

/** A column of the result, in order. `absent` is what the mapping can take in its place. */
interface Field {
  readonly name: string
  readonly absent: unknown
}

export interface Plan<Row> extends Orm.Query {
  readonly writes: boolean
  readonly fields: () => ReadonlyArray<Field>
  readonly mapRow: (values: Values) => Row
}

const isBuilder = (query: unknown): query is Builder =>
  Predicate.hasProperty(query, "prepare") &&
  Predicate.hasProperty(query, "dialect") &&
  Orm.is(query.dialect, MySqlDialect)

const relationalFields = (query: Relational): ReadonlyArray<Field> =>
  query._getQuery().selection.map(({ tsKey }) => ({
    name: tsKey,
    absent: Orm.is(query.tableConfig.relations[tsKey], Orm.Many) ? [] : null
  }))

/** Drizzle reads a date only from text, which it takes as UTC. A scripted row on FakeServer can hold a Date. */
const dateAsText = (value: unknown): unknown =>
  value instanceof Date ? value.toISOString().slice(0, -1).replace("T", " ") : value

export const planOf = <Row>(query: unknown): Plan<Row> => {
  if (!isBuilder(query)) {
    throw new TypeError(
      "fromDrizzle takes a MySQL select, insert, update, delete, findMany or findFirst that is not yet awaited or prepared."
    )
  }
  const standIn: Builder = Object.create(query, { session: { value: session } })
  const { fields, joinsNotNullableMap, mapRelational, params, sql } = standIn.prepare()
  const map = (values: Values): unknown => {
    if (mapRelational === undefined) return mapResultRow(fields ?? [], values, joinsNotNullableMap)
    const result = mapRelational([values])
    // findFirst's mapper gives the row itself.
    return Array.isArray(result) ? result[0] : result
  }
  return {
    sql,
    params,
    writes: fields === undefined && mapRelational === undefined,
    mapRow: (values) => map(values.map(dateAsText)) as Row,
    fields: () =>
      mapRelational === undefined
        ? (fields ?? []).map(({ path }) => ({ name: path.join("."), absent: null }))
        : relationalFields(query as Builder & Relational)
  }
}

/**
 * Drizzle reads columns by position, so their names can repeat or be whole expressions. A CTE's column list renames them
 * all. A field whose name cannot be a column's, as a nested one, gets its position.
 */
export const tableOf = <Row>(plan: Plan<Row>): Compiled.Table<Row> => {
  const taken = new Set<string>()
  const renamed = new Map<string, string>()
  const columns = plan.fields().map(({ absent, name }, index) => {
    const usable = /^\w{1,64}$/.test(name) && !taken.has(name.toLowerCase())
    taken.add(name.toLowerCase())
    if (!usable) renamed.set(name, `_field${index}`)
    return { absent, column: renamed.get(name) ?? name }
  })
  const list = columns.map(({ column }) => `\`${column}\``).join(", ")
  const valuesOf = (row: Record<string, unknown>) => columns.map(({ absent, column }) => row[column] ?? absent)
  return {
    sql: `WITH _drizzle (${list}) AS (${plan.sql}\n) SELECT * FROM _drizzle`,
    columnOf: (field) => renamed.get(field) ?? field,
    mapRows: (rows) => rows.map((row) => plan.mapRow(valuesOf(row as Record<string, unknown>)))
  }
}
