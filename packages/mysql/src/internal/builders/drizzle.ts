// All that we use of Drizzle beyond its typings. It offers the row mapping only to its sessions, so we stand in for one.
import type { Compiled } from "@effect-fanout/core"
import * as Orm from "drizzle-orm"
import { MySqlDialect } from "drizzle-orm/mysql-core"
import { Predicate } from "effect"
import { keepMicroseconds, writingMicroseconds } from "./drizzleDates.js"

type Values = Array<unknown>
type Selected = ReadonlyArray<{ readonly path: ReadonlyArray<string> }>
/** It gives an array, except that findFirst's gives the row itself. */
type Mapper = (rows: Array<Values>) => unknown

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

/** What a builder gives its session. Drizzle 0.x gives the selected fields, where 1.0 gives a mode. */
interface Prepared {
  readonly query: Orm.Query
  readonly shape: Selected | "arrays" | "raw" | undefined
  readonly mapper: Mapper | undefined
  readonly joinsNotNullableMap?: object
}

interface Codecs {
  readonly apply: (column: { codec?: string }, step: string, value: unknown, type?: string) => unknown
}

interface Builder {
  readonly prepare: () => Prepared
  readonly dialect: { readonly codecs?: Codecs }
  readonly config: { readonly fieldsFlat?: Selected }
  readonly tableConfig: { readonly relations: Record<string, unknown> }
  /** Only findMany and findFirst have it. Drizzle 0.x names a field in `tsKey`. */
  readonly _getQuery?: () => { readonly selection: ReadonlyArray<{ tsKey?: string; key: string }> }
}

const session = {
  prepareQuery: (query: Orm.Query, shape: Prepared["shape"], mapper: Mapper): Prepared => ({ query, shape, mapper })
}

/** Drizzle 0.x maps the rows of a select with this. */
const mapResultRow = Reflect.get(Orm, "mapResultRow") as (fields: Selected, row: Values, joins?: object) => unknown

const isBuilder = (query: unknown): query is Builder =>
  Predicate.hasProperty(query, "prepare") &&
  Predicate.hasProperty(query, "dialect") &&
  Orm.is(query.dialect, MySqlDialect)

const readExactly = /^(serial|bigint(:number)?|(date|datetime|time|timestamp)(:string)?)$/

/** Drizzle 1.0.0-rc.5 casts these types to text, by which a merge could not sort. We read them exactly as they are. */
const withoutTextCasts = ({ dialect }: Builder): Builder["dialect"] => {
  const { codecs } = dialect
  if (codecs === undefined) return dialect
  const apply: Codecs["apply"] = (column, step, value, type) =>
    step === "cast" && readExactly.test(type ?? column.codec ?? "") ? value : codecs.apply(column, step, value, type)
  return Object.create(dialect, { codecs: { value: Object.create(codecs, { apply: { value: apply } }) } })
}

const fieldsOf = (builder: Builder, { shape }: Prepared): ReadonlyArray<Field> => {
  const selected = typeof shape === "object" ? shape : builder.config.fieldsFlat
  if (builder._getQuery === undefined)
    return (selected ?? []).map(({ path }) => ({ name: path.join("."), absent: null }))
  return builder._getQuery().selection.map(({ key, tsKey: name = key }) => ({
    name,
    absent: Orm.is(builder.tableConfig.relations[name], Orm.Many) ? [] : null
  }))
}

/** Drizzle reads a date only from text, which it takes as UTC. A scripted row on FakeServer can hold a Date. */
const dateAsText = (value: unknown): unknown =>
  value instanceof Date ? value.toISOString().slice(0, -1).replace("T", " ") : value

export const planOf = <Row>(builder: unknown): Plan<Row> => {
  if (!isBuilder(builder)) {
    throw new TypeError(
      "fromDrizzle takes a MySQL select, insert, update, delete, findMany or findFirst that is not yet awaited or prepared."
    )
  }
  const standIn: Builder = Object.create(builder, {
    session: { value: session },
    dialect: { value: withoutTextCasts(builder) }
  })
  const prepared = writingMicroseconds(() => standIn.prepare())
  const { joinsNotNullableMap, mapper, query, shape } = prepared
  let fields: ReadonlyArray<Field> | undefined
  const nameAt = (at: number) => (fields ??= fieldsOf(standIn, prepared))[at]?.name
  const map = (values: Values): unknown => {
    if (typeof shape === "object") return mapResultRow(shape, values, joinsNotNullableMap)
    const result = mapper?.([values])
    return Array.isArray(result) ? result[0] : result
  }
  return {
    sql: query.sql,
    params: query.params,
    writes: shape === "raw" || (shape === undefined && mapper === undefined),
    mapRow: (values) => keepMicroseconds(map(values.map(dateAsText)), values, nameAt) as Row,
    fields: () => fieldsOf(standIn, prepared)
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
