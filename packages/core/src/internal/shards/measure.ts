// One aggregate: what each shard computes for it, and how those parts add up.
import type { Constructor, Fragment } from "@effect/sql/Statement"
import { Either, Predicate } from "effect"
import type { Rejected } from "../../Errors.js"
import { invalid } from "../outcome/errors.js"
import { average, sum } from "./decimal.js"
import { inexact, notText } from "./inexact.js"
import { type Key, Order, toColumn, toKey } from "./order.js"
import { aliased, columnOf, list, tokenOf } from "./select.js"
import type { RawRow, Read } from "./shard.js"

/** A group's row from one shard. */
export interface Part {
  readonly read: Read
  readonly row: RawRow
}

export interface Measure {
  /** What it adds to the select list. */
  readonly columns: (sql: Constructor) => Fragment
  /** Throws if the shard's result has a type that would make it inexact. */
  readonly check: (read: Read) => void
  readonly combine: (parts: ReadonlyArray<Part>) => unknown
}

const call = (sql: Constructor, name: string, column: string | undefined): Fragment =>
  sql`${sql.literal(name)}(${column === undefined ? sql.literal("*") : columnOf(sql, column)})`

/** Counts and sums travel as text, so that no way of decoding rows changes them. */
const asText = (sql: Constructor, value: Fragment, alias: string) => aliased(sql, sql`CAST(${value} AS CHAR)`, alias)

const numeralsOf = (parts: ReadonlyArray<Part>, alias: string): Array<string> =>
  parts.flatMap(({ read, row }) => {
    if (row[alias] === null) return []
    const text = String(row[alias])
    if (/^-?\d+(\.\d+)?$/.test(text)) return [text]
    throw inexact("type", read.shard.name, undefined, notText("a count or a sum"))
  })

const countOf = (parts: ReadonlyArray<Part>, alias: string) =>
  numeralsOf(parts, alias).reduce((total, part) => total + Number(part), 0)

const count = (column: string | undefined, alias: string): Measure => ({
  columns: (sql) => asText(sql, call(sql, "COUNT", column), alias),
  check: () => {},
  combine: (parts) => countOf(parts, alias)
})

const summed = (kind: "sum" | "avg", column: string, alias: string): Measure => {
  const [text, size] = [`${alias}text`, `${alias}size`]
  return {
    columns: (sql) => {
      const total = call(sql, "SUM", column)
      return list(sql, [
        aliased(sql, total, alias),
        asText(sql, total, text),
        asText(sql, call(sql, "COUNT", column), size)
      ])
    },
    check: (read) => {
      const type = read.typeOf(alias) ?? "DECIMAL"
      const detail = `its sum is a ${type}, which depends on the order of addition. CAST the column AS DECIMAL`
      if (type !== "DECIMAL") throw inexact("type", read.shard.name, column, detail)
    },
    combine: (parts) => {
      const sums = numeralsOf(parts, text)
      if (sums.length === 0) return null
      return kind === "sum" ? sum(sums) : average(sums, countOf(parts, size))
    }
  }
}

const extreme = (kind: "min" | "max", key: Key, alias: string): Measure => {
  const order = new Order([{ ...key, direction: kind === "min" ? "asc" : "desc" }])
  return {
    columns: (sql) => {
      const value = call(sql, kind.toUpperCase(), key.column)
      return list(sql, [aliased(sql, value, alias), tokenOf(sql, key, value)])
    },
    check: (read) => order.checkTypes(read, () => alias),
    combine: (parts) => {
      const known = parts.filter(({ row }) => row[key.alias] !== null)
      const [first] = order.merge(known.map(({ read, row }) => order.entries(read, [row])))
      return first === undefined ? null : first.row[alias]
    }
  }
}

export const toMeasure = (name: string, aggregate: unknown, alias: string): Either.Either<Measure, Rejected> => {
  if (aggregate === "count") return Either.right(count(undefined, alias))
  const option = `The aggregate ${JSON.stringify(name)}`
  const entries = Predicate.isRecord(aggregate) ? Object.entries(aggregate) : []
  const [kind, operand] = (entries.length === 1 && entries[0]) || []
  if (kind === "min" || kind === "max") {
    return Either.flatMap(toKey(operand, option, `${alias}key`), (key) =>
      key.type.hasExtremes
        ? Either.right(extreme(kind, key, alias))
        : Either.left(
            invalid(`${option} cannot take this key: MIN and MAX do not follow the order of an ${key.type.name}.`)
          )
    )
  }
  if (Predicate.isString(operand) && operand !== "") {
    const column = toColumn(operand, option)
    if (kind === "count") return Either.map(column, (column) => count(column, alias))
    if (kind === "sum" || kind === "avg") return Either.map(column, (column) => summed(kind, column, alias))
  }
  return Either.left(invalid(`${option} must be "count", { count | sum | avg: column } or { min | max: sortKey }.`))
}
