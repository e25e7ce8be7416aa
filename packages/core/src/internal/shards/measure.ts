// One aggregate: what each shard computes for it, and how those parts add up.
import type { Constructor, Fragment } from "@effect/sql/Statement"
import { Either, Predicate } from "effect"
import type { Rejected } from "../../Errors.js"
import { invalid } from "../failure.js"
import { average, sum } from "./decimal.js"
import { inexact } from "./inexact.js"
import { type Key, Order, toKey } from "./order.js"
import { columnOf, list, tokenOf } from "./select.js"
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

const countOf = (parts: ReadonlyArray<Part>, alias: string) => parts.reduce((n, { row }) => n + Number(row[alias]), 0)

const count = (column: string | undefined, alias: string): Measure => ({
  columns: (sql) => sql`${call(sql, "COUNT", column)} AS ${sql(alias)}`,
  check: () => {},
  combine: (parts) => countOf(parts, alias)
})

const summed = (kind: "sum" | "avg", column: string, alias: string): Measure => {
  const [text, size] = [`${alias}text`, `${alias}size`]
  return {
    columns: (sql) => {
      const total = call(sql, "SUM", column)
      return list(sql, [
        sql`${total} AS ${sql(alias)}`,
        sql`CAST(${total} AS CHAR) AS ${sql(text)}`,
        sql`${call(sql, "COUNT", column)} AS ${sql(size)}`
      ])
    },
    check: (read) => {
      const type = read.typeOf(alias) ?? "DECIMAL"
      const detail = `its sum is a ${type}, which depends on the order of addition. CAST the column AS DECIMAL`
      if (type !== "DECIMAL") throw inexact("type", read.shard.name, column, detail)
    },
    combine: (parts) => {
      const sums = parts.flatMap(({ row }) => (row[text] === null ? [] : [String(row[text])]))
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
      return sql`${value} AS ${sql(alias)}, ${tokenOf(sql, key, value)}`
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
    if (kind === "count") return Either.right(count(operand, alias))
    if (kind === "sum" || kind === "avg") return Either.right(summed(kind, operand, alias))
  }
  return Either.left(invalid(`${option} must be "count", { count | sum | avg: column } or { min | max: sortKey }.`))
}
