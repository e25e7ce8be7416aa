// The types of the columns that statements meet. The server compares a number with text as a number, takes a TIMESTAMP
// in another zone than a DATETIME, and rounds a FLOAT in text, so a statement cannot be sent right without them.
import { type Slot, type TableName, tablesAround, type Usage } from "@effect-fanout/core/internal"

/** `rounded` is a DOUBLE(M, D). `text` includes bytes, ENUM and SET. */
export type ColumnKind =
  | "integer"
  | "decimal"
  | "float"
  | "double"
  | "rounded"
  | "bit"
  | "text"
  | "json"
  | "timestamp"
  | "datetime"
  | "date"
  | "time"
  | "other"

/** By name in lower case, in the table's order. `undefined` if the server would not tell. */
export type TableColumns = ReadonlyMap<string, ColumnKind> | undefined

/** What the columns of its tables say about one statement. */
export interface Meaning {
  readonly schema: string | undefined
  /** The kind of each slot's column. */
  readonly kinds: ReadonlyArray<ColumnKind | undefined>
  /** Whether a DECIMAL may take part in the arithmetic around a value. */
  readonly meetsDecimal: (slot: Slot) => boolean
  readonly hasOnlyTimestamps: boolean
  readonly givesTimestamp: boolean
  /** Its rows may hold a number that the text protocol rounds. */
  readonly mayBeRounded: boolean
}

/** Another process may alter a table, so nothing is trusted for longer. */
const lifetimeMillis = 60_000
const mostTables = 20_000

const roundedInText = "float real pi std stddev stddev_pop stddev_samp variance var_pop var_samp".split(" ")

const keyOf = ({ name, schema }: TableName, current: string | undefined): string => `${schema ?? current}\0${name}`

const kindOf = ({ column }: Slot, all: ReadonlyMap<TableName, TableColumns>): ColumnKind | undefined => {
  if (column === undefined) return undefined
  const { name } = column
  const near = tablesAround(column)
  if (typeof name === "number") return [...(all.get(near[0] as TableName)?.values() ?? [])][name]
  for (const table of near) if (all.get(table)?.has(name) === true) return all.get(table)?.get(name)
  // A column of a derived table mostly has the name of the one that it comes from.
  for (const columns of all.values()) if (columns?.has(name) === true) return columns.get(name)
  return undefined
}

const meaningOf = (usage: Usage, schema: string | undefined, all: ReadonlyMap<TableName, TableColumns>): Meaning => {
  const { names, selectsAll, slots } = usage
  const [named, present] = [new Set<ColumnKind>(), new Set<ColumnKind>()]
  for (const columns of all.values()) {
    for (const [name, kind] of columns ?? []) (names.has(name) ? named : present).add(kind)
  }
  const isUnsure = [...all.values()].includes(undefined)
  const gives = (kind: ColumnKind) => named.has(kind) || (selectsAll && present.has(kind))
  const byColumn = new Map<Slot["column"], ColumnKind | undefined>()
  return {
    schema,
    kinds: slots.map((slot) => {
      if (!byColumn.has(slot.column)) byColumn.set(slot.column, kindOf(slot, all))
      return byColumn.get(slot.column)
    }),
    meetsDecimal: ({ peers }) => {
      if (isUnsure || usage.mayHaveDecimal) return true
      // A subquery can give a DECIMAL any name.
      if (peers === undefined || usage.selects > 1) return named.has("decimal")
      return [...peers].some((name) => [...all.values()].some((columns) => columns?.get(name) === "decimal"))
    },
    hasOnlyTimestamps: named.has("timestamp") && !named.has("datetime") && !named.has("date"),
    givesTimestamp: gives("timestamp"),
    mayBeRounded: isUnsure || gives("float") || gives("rounded") || roundedInText.some((name) => names.has(name))
  }
}

export class Catalog {
  private readonly tables = new Map<string, TableColumns>()
  private meanings = new WeakMap<Usage, Meaning>()
  private expiresAt = 0

  /** Call it before a statement is planned, and not while it is. */
  expire(): void {
    const now = performance.now()
    if (now < this.expiresAt && this.tables.size < mostTables) return
    this.clear()
    this.expiresAt = now + lifetimeMillis
  }

  clear(): void {
    this.tables.clear()
    this.meanings = new WeakMap()
  }

  learn(table: TableName, schema: string | undefined, columns: TableColumns): void {
    this.tables.set(keyOf(table, schema), columns)
  }

  unknownTables(usage: Usage, schema: string | undefined): ReadonlyArray<TableName> {
    const known = this.meanings.get(usage)
    if (known !== undefined && known.schema === schema) return []
    return usage.tables.filter((table) => !this.tables.has(keyOf(table, schema)))
  }

  meaningOf(usage: Usage, schema: string | undefined): Meaning {
    const known = this.meanings.get(usage)
    if (known !== undefined && known.schema === schema) return known
    const all = new Map(usage.tables.map((table) => [table, this.tables.get(keyOf(table, schema))]))
    const meaning = meaningOf(usage, schema, all)
    if (this.unknownTables(usage, schema).length === 0) this.meanings.set(usage, meaning)
    return meaning
  }
}
