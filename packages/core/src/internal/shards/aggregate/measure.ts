// One aggregate: what each shard computes for it, and how those parts add up.
import { BigDecimal } from "effect"
import { inexact, notText } from "../inexact.js"
import type { Key, Token } from "../keyType.js"
import { Order } from "../order.js"
import { type Output, tokenOutput } from "../outline.js"
import type { RawRow, Read } from "../shard.js"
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
  readonly outputs: ReadonlyArray<Output>
  /** The column, if the result is one of its values. */
  readonly valuesOf?: string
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

const decimals: Scale<Decimal> = { compare: BigDecimal.Order, parse: Decimal.parse }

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
  outputs: [{ alias, column, call: "COUNT", form: "text" }],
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

/** The server keeps more digits of a quotient than it shows, and rounds a sum of them only once. */
interface Total {
  readonly exact: Decimal
  readonly shown: number
}

const addTotals = (a: Total | null, b: Total | null): Total | null =>
  a === null || b === null ? (a ?? b) : { exact: BigDecimal.sum(a.exact, b.exact), shown: Math.max(a.shown, b.shown) }

export const sum = (column: string, alias: string): Measure<Total | null, Decimal> => {
  const [text, rest] = [`${alias}text`, `${alias}rest`]
  return {
    ...decimals,
    outputs: [
      // The sum as it is, only for its type.
      { alias, column, call: "SUM", form: "value" },
      { alias: text, column, call: "SUM", form: "text" },
      { alias: rest, column, call: "SUM", form: "fraction" }
    ],
    reader: (read) => {
      checkSummable(read, column, alias)
      return (row) => {
        const total = decimalIn(read, row[text])
        if (total === null) return null
        const fraction = String(row[rest] ?? "")
        const hidden = fraction.length - fraction.indexOf(".") - 1 > total.scale
        const exact = hidden ? Decimal.withFraction(total, decimalIn(read, fraction) as Decimal) : total
        return { exact, shown: total.scale }
      }
    },
    none: null,
    add: addTotals,
    rank: (whole) => whole && Decimal.round(whole.exact, whole.shown),
    value: formatted
  }
}

interface Mean {
  readonly total: Total | null
  readonly count: number
  /** The places of the shards' own averages, which depend on the column, the server and `div_precision_increment`. */
  readonly scale: number
}

export const avg = (column: string, alias: string): Measure<Mean, Decimal> => {
  const mean = `${alias}mean`
  const [totals, sizes] = [sum(column, alias), count(column, `${alias}size`)]
  return {
    ...decimals,
    outputs: [...totals.outputs, ...sizes.outputs, { alias: mean, column, call: "AVG", form: "text" }],
    reader: (read) => {
      const [totalIn, sizeIn] = [totals.reader(read), sizes.reader(read)]
      return (row) => ({ total: totalIn(row), count: sizeIn(row), scale: decimalIn(read, row[mean])?.scale ?? 0 })
    },
    none: { total: null, count: 0, scale: 0 },
    add: (a, b) => ({
      total: addTotals(a.total, b.total),
      count: a.count + b.count,
      scale: Math.max(a.scale, b.scale)
    }),
    rank: ({ count, scale, total }) => total && Decimal.average(total.exact, count, scale),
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
  const token: Output = { ...tokenOutput(key), call: kind === "min" ? "MIN" : "MAX" }
  return {
    ...scaleOf(order, 0),
    outputs: [{ ...token, alias, form: "value" }, token],
    valuesOf: key.column,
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
    outputs: [{ alias, column: key.column, form: "value" }, tokenOutput(key)],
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
    outputs: [
      { alias, column, call: "SUM DISTINCT", form: "value" },
      { alias: text, column, call: "SUM DISTINCT", form: "text" }
    ],
    reader: (read) => {
      checkSummable(read, column, alias)
      return (row) => decimalIn(read, row[text]) && String(row[text])
    },
    none: null,
    add: union,
    rank: (whole) => {
      const values = listed(whole).map((one) => Decimal.parse(one) as Decimal)
      return values.length === 0 ? null : unique(values, BigDecimal.Order).reduce(Decimal.add)
    },
    value: formatted
  }
}
