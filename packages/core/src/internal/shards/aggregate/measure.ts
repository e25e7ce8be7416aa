// One aggregate: what each shard computes for it, and how those parts add up.
import type { Constructor, Fragment } from "@effect/sql/Statement"
import { inexact, notText } from "../inexact.js"
import { type Key, Order, reversed, type Token } from "../order.js"
import { onServer, type Output, tokenOutput } from "../outline.js"
import { aliased, columnOf, tokenOf } from "../select.js"
import { type RawRow, type Read, serverName, type Shard } from "../shard.js"
import * as Decimal from "./decimal.js"

/** How the values of a group's key or aggregate compare. NULL has no rank. */
export interface Scale<Rank = unknown> {
  compare(a: Rank, b: Rank): number
  /** The rank of a value that the caller wrote, if the text is one. */
  parse(text: string): Rank | undefined
}

/** `Part` stands for some of a group's rows. */
export interface Measure<Part = unknown, Rank = unknown> extends Scale<Rank> {
  /** What it adds to the select list. */
  columns(sql: Constructor): ReadonlyArray<Fragment>
  outputs(shard: Shard): ReadonlyArray<Output>
  /** The shards also group by this, so that each of its values arrives by itself. */
  readonly distinct?: Pick<Key, "column">
  /** Reads the parts in one shard's rows. It throws if the result has a type that would make the measure inexact. */
  reader(read: Read): (row: RawRow) => Part
  /** The part for no rows. */
  readonly none: Part
  /** It may change `a`. */
  add(a: Part, b: Part): Part
  rank(whole: Part): Rank | null
  value(whole: Part, rank: Rank | null): unknown
}

type Decimal = Decimal.Decimal

const decimals: Scale<Decimal> = { compare: Decimal.compare, parse: Decimal.parse }

/** A count is compared with whatever number the caller wrote. */
const counts: Scale<number> = {
  compare: (a, b) => a - b,
  parse: (text) => (Decimal.parse(text) === undefined ? undefined : Number(text))
}

/** The scale of one key of an order, ascending. */
export const scaleOf = (order: Order, at: number): Scale<string> => ({
  compare: (a, b) => order.compareRanks(at, a, b),
  parse: (text) => order.rankOfValue(at, text)
})

const call = (sql: Constructor, name: string, column: string | undefined): Fragment =>
  sql`${sql.literal(name)}(${column === undefined ? sql.literal("*") : columnOf(sql, column)})`

/** Counts and sums travel as text, so that no way of decoding rows changes them. */
const asText = (sql: Constructor, value: Fragment, alias: string): Fragment =>
  aliased(sql, sql`CAST(${value} AS CHAR)`, alias)

const unreadable = ({ shard }: Read) => inexact("type", shard.name, undefined, notText("a count or a sum"))

const decimalIn = (read: Read, value: unknown): Decimal | null => {
  const decimal = value === null ? null : Decimal.parse(String(value))
  if (decimal === undefined) throw unreadable(read)
  return decimal
}

const countIn = (read: Read, value: unknown): number => {
  const count = Number(String(value))
  if (!Number.isInteger(count)) throw unreadable(read)
  return count
}

const formatted = (_: unknown, rank: Decimal | null): string | null => rank && Decimal.format(rank)

export const count = (column: string | undefined, alias: string): Measure<number, number> => ({
  ...counts,
  columns: (sql) => [asText(sql, call(sql, "COUNT", column), alias)],
  outputs: (shard) => [{ _tag: "count", alias, column: column && serverName(shard, column) }],
  reader: (read) => (row) => countIn(read, row[alias]),
  none: 0,
  add: (a, b) => a + b,
  rank: (whole) => whole,
  value: (whole) => whole
})

const checkSummable = (read: Read, column: string, sumAlias: string): void => {
  const type = read.typeOf(sumAlias) ?? "DECIMAL"
  const detail = `its sum is a ${type}, which depends on the order of addition. CAST the column AS DECIMAL`
  if (type !== "DECIMAL") throw inexact("type", read.shard.name, column, detail)
}

/** The sum as it is, which is selected only for its type. */
const typedSum = (sql: Constructor, column: string, alias: string): Fragment =>
  aliased(sql, call(sql, "SUM", column), alias)

/** The server keeps more digits of a quotient than it shows, and rounds a sum of them only once. */
interface Total extends Decimal {
  readonly shown: number
}

const addTotals = (a: Total | null, b: Total | null): Total | null => {
  if (a === null || b === null) return a ?? b
  const { scale, units } = Decimal.add(a, b)
  return { units, scale, shown: Math.max(a.shown, b.shown) }
}

export const sum = (column: string, alias: string): Measure<Total | null, Decimal> => {
  const [text, rest] = [`${alias}text`, `${alias}rest`]
  return {
    ...decimals,
    columns: (sql) => {
      const total = call(sql, "SUM", column)
      const fraction = sql`TRIM(TRAILING '0' FROM CAST(MOD(${total}, 1) AS DECIMAL(31, 30)))`
      return [typedSum(sql, column, alias), asText(sql, total, text), asText(sql, fraction, rest)]
    },
    outputs: (shard) => [{ _tag: "sum", alias: text, column: serverName(shard, column) }],
    reader: (read) => {
      checkSummable(read, column, alias)
      return (row) => {
        const total = decimalIn(read, row[text])
        if (total === null) return null
        const fraction = String(row[rest] ?? "")
        const hidden = fraction.length - fraction.indexOf(".") - 1 > total.scale
        const { scale, units } = hidden ? Decimal.withFraction(total, decimalIn(read, fraction) as Decimal) : total
        return { units, scale, shown: total.scale }
      }
    },
    none: null,
    add: addTotals,
    rank: (whole) => whole && (whole.scale === whole.shown ? whole : Decimal.round(whole, whole.shown)),
    value: formatted
  }
}

interface Mean {
  readonly total: Total | null
  readonly count: number
  /** The places of the shards' own averages, which depend on the column, the server and `div_precision_increment`. */
  readonly scale: number
}

/** How many more places an average has than its values, by the servers' default. */
export const averagePlaces = 4

export const avg = (column: string, alias: string): Measure<Mean, Decimal> => {
  const mean = `${alias}mean`
  const [totals, sizes] = [sum(column, alias), count(column, `${alias}size`)]
  return {
    ...decimals,
    columns: (sql) => [...totals.columns(sql), ...sizes.columns(sql), asText(sql, call(sql, "AVG", column), mean)],
    outputs: (shard) => [
      ...totals.outputs(shard),
      ...sizes.outputs(shard),
      { _tag: "avg", alias: mean, column: serverName(shard, column) }
    ],
    reader: (read) => {
      const [totalIn, sizeIn] = [totals.reader(read), sizes.reader(read)]
      return (row) => {
        const total = totalIn(row)
        const scale = total === null ? 0 : (Decimal.parse(String(row[mean]))?.scale ?? total.shown + averagePlaces)
        return { total, count: sizeIn(row), scale }
      }
    },
    none: { total: null, count: 0, scale: 0 },
    add: (a, b) => ({
      total: addTotals(a.total, b.total),
      count: a.count + b.count,
      scale: Math.max(a.scale, b.scale)
    }),
    rank: ({ count, scale, total }) => total && Decimal.average(total, count, scale),
    value: formatted
  }
}

interface Extreme {
  readonly rank: Token
  readonly value: unknown
  /** Of values that are equal and spelt differently, the first shard's is given. */
  readonly index: number
}

export const extreme = (kind: "min" | "max", given: Key, alias: string): Measure<Extreme, string> => {
  const key: Key = { ...given, direction: "asc" }
  const order = new Order([key])
  const sign = kind === "min" ? 1 : -1
  return {
    ...scaleOf(order, 0),
    columns: (sql) => {
      const value = call(sql, kind.toUpperCase(), key.column)
      return [aliased(sql, value, alias), tokenOf(sql, key, value)]
    },
    outputs: (shard) => [
      { _tag: "extreme", alias: key.alias, value: alias, key: onServer(shard, kind === "min" ? key : reversed(key)) }
    ],
    reader: (read) => {
      order.checkTypes(read, () => alias)
      return (row) => ({ rank: order.rank(0, row[key.alias], read.shard.name), value: row[alias], index: read.index })
    },
    none: { rank: null, value: null, index: 0 },
    add: (a, b) => {
      if (a.rank === null || b.rank === null) return a.rank === null ? b : a
      return (sign * order.compareRanks(0, a.rank, b.rank) || a.index - b.index) <= 0 ? a : b
    },
    rank: ({ rank }) => rank,
    value: ({ value }) => value
  }
}

/** The values of a group that differ as text. Most groups have one, and need no Set. */
type Values = Token | Set<string>

const union = (a: Values, b: Values): Values => {
  if (a === null || b === null || a === b) return a ?? b
  const all = typeof a === "string" ? new Set([a]) : a
  for (const value of typeof b === "string" ? [b] : b) all.add(value)
  return all
}

/** One of each run of equal values. Texts that differ can still be equal, as in "a" and "a ", or 1.0 and 1.00. */
const unique = <A>(values: Array<A>, compare: (a: A, b: A) => number): Array<A> =>
  values.sort(compare).filter((value, at) => at === 0 || compare(values[at - 1] as A, value) !== 0)

const listed = (values: Values): Array<string> =>
  values === null ? [] : typeof values === "string" ? [values] : [...values]

export const countDistinct = (key: Key, alias: string): Measure<Values, number> => {
  const order = new Order([key])
  const { compare } = scaleOf(order, 0)
  return {
    ...counts,
    distinct: key,
    columns: (sql) => [aliased(sql, columnOf(sql, key.column), alias), tokenOf(sql, key, columnOf(sql, key.column))],
    outputs: (shard) => [tokenOutput(onServer(shard, key))],
    reader: (read) => {
      order.checkTypes(read, () => alias)
      return (row) => order.rank(0, row[key.alias], read.shard.name)
    },
    none: null,
    add: union,
    rank: (whole) => unique(listed(whole), compare).length,
    value: (_, rank) => rank
  }
}

export const sumDistinct = (column: string, alias: string): Measure<Values, Decimal> => {
  const text = `${alias}text`
  return {
    ...decimals,
    distinct: { column },
    // The rows of a shard's group all have the same value, and this is a DECIMAL for any column whose sum is.
    columns: (sql) => {
      const value = sql`SUM(DISTINCT ${columnOf(sql, column)})`
      return [aliased(sql, value, alias), asText(sql, value, text)]
    },
    outputs: (shard) => [{ _tag: "text", alias: text, column: serverName(shard, column) }],
    reader: (read) => {
      checkSummable(read, column, alias)
      return (row) => decimalIn(read, row[text]) && String(row[text])
    },
    none: null,
    add: union,
    rank: (whole) => {
      const values = listed(whole).map((one) => Decimal.parse(one) as Decimal)
      return values.length === 0 ? null : unique(values, Decimal.compare).reduce(Decimal.add)
    },
    value: formatted
  }
}
