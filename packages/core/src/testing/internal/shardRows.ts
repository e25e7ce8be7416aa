// Answers the statement of a merge, a page or an aggregate from the plain rows that a script gives for its SELECT.
import * as Decimal from "../../internal/shards/aggregate/decimal.js"
import type { Key } from "../../internal/shards/keyType.js"
import { Order, type Ranks, reversed } from "../../internal/shards/order.js"
import type { Outline, Output } from "../../internal/shards/outline.js"
import { type RawRow, readsByListener, serverName, type Shard } from "../../internal/shards/shard.js"
import type { Extension, Plan } from "./extension.js"
import { numeral, tokenFor } from "./shardTokens.js"

/** How many more places an average has than its values, by the servers' default. */
const averagePlaces = 4

/** The server ignores the case of a column's name. */
const valueOf = (row: RawRow, column: string): unknown => {
  const name = column in row ? column : Object.keys(row).find((one) => one.toLowerCase() === column.toLowerCase())
  if (name === undefined) throw new Error(`a row has no column ${JSON.stringify(column)}.`)
  return row[name] ?? null
}

const known = (rows: ReadonlyArray<RawRow>, column: string): ReadonlyArray<RawRow> =>
  rows.filter((row) => valueOf(row, column) !== null)

const totalOf = (rows: ReadonlyArray<RawRow>, column: string): Decimal.Decimal =>
  rows
    .map((row) => {
      const text = numeral(valueOf(row, column))
      const decimal = Decimal.parse(text)
      if (decimal === undefined) throw new Error(`${column} is ${JSON.stringify(text)}, which cannot be summed.`)
      return decimal
    })
    .reduce(Decimal.add)

class Table {
  constructor(private readonly enums: Plan["enums"]) {}

  answer(rows: ReadonlyArray<RawRow>, { groupBy, limit, orderBy, outputs, start }: Outline): ReadonlyArray<RawRow> {
    const order = new Order(orderBy)
    const from = start?.tokens.map((token, at) => order.rank(at, token, ""))
    const isDue = (ranks: Ranks) => {
      const side = from === undefined ? 1 : order.compareAt(ranks, 0, from, 0)
      return side > 0 || (side === 0 && start?.inclusive === true)
    }
    return (groupBy === undefined ? rows.map((row) => [row]) : this.grouped(rows, groupBy))
      .map((group) => ({ group, index: 0, ranks: this.ranksOf(order, group[0] as RawRow) }))
      .filter(({ ranks }) => isDue(ranks))
      .sort(order.compare)
      .slice(0, limit)
      .map(({ group }) => ({
        ...(groupBy === undefined && group[0]),
        ...Object.fromEntries(outputs.map((output) => [output.alias, this.select(output, group)]))
      }))
  }

  private tokenOf({ column, type }: Pick<Key, "column" | "type">, row: RawRow): string | null {
    return tokenFor(type, column, valueOf(row, column), this.enums)
  }

  private ranksOf(order: Order, row: RawRow): Ranks {
    return order.keys.map((key, at) => order.rank(at, this.tokenOf(key, row), ""))
  }

  private grouped(rows: ReadonlyArray<RawRow>, by: NonNullable<Outline["groupBy"]>): Array<ReadonlyArray<RawRow>> {
    if (by.length === 0) return [rows]
    const order = new Order(by.filter((key): key is Key => key.type !== undefined))
    const others = (row: RawRow) => by.flatMap(({ column, type }) => (type ? [] : numeral(valueOf(row, column)))).join()
    const entries = rows.map((row) => ({ row, index: 0, ranks: this.ranksOf(order, row), others: others(row) }))
    type Entry = (typeof entries)[number]
    const compare = (a: Entry, b: Entry) =>
      order.compare(a, b) || Number(a.others > b.others) - Number(a.others < b.others)
    const groups: Array<Array<RawRow>> = []
    entries.sort(compare).forEach((entry, at) => {
      if (at === 0 || compare(entries[at - 1] as Entry, entry) !== 0) groups.push([])
      groups.at(-1)?.push(entry.row)
    })
    return groups
  }

  private select(output: Output, group: ReadonlyArray<RawRow>): unknown {
    const { column = "", form, type } = output
    // A script's numbers have no digits beyond those that they show.
    if (form === "fraction") return null
    const value = this.compute(output, group)
    return form === "token" && type !== undefined ? tokenFor(type, column, value, this.enums) : value
  }

  private compute({ alias, call, column, type }: Output, group: ReadonlyArray<RawRow>): unknown {
    if (column === undefined) return String(group.length)
    if (call === undefined) return valueOf(group[0] as RawRow, column)
    // A distinct value is one of those that the rows are grouped by.
    const rows = known(call === "SUM DISTINCT" ? group.slice(0, 1) : group, column)
    if (call === "COUNT") return String(rows.length)
    if (rows.length === 0) return null
    if (type !== undefined) {
      const key: Key = { alias, column, type, direction: "asc" }
      const order = new Order([call === "MIN" ? key : reversed(key)])
      const [first] = rows.map((row) => ({ row, index: 0, ranks: this.ranksOf(order, row) })).sort(order.compare)
      return valueOf(first?.row as RawRow, column)
    }
    const total = totalOf(rows, column)
    return Decimal.format(call === "AVG" ? Decimal.average(total, rows.length, total.scale + averagePlaces) : total)
  }
}

/** A script's rows have the server's names. */
const onServer = (shard: Shard, { groupBy, orderBy, outputs, ...rest }: Outline): Outline => {
  const named = <A extends Pick<Output, "column">>(one: A): A =>
    one.column === undefined ? one : { ...one, column: serverName(shard, one.column) }
  return { ...rest, groupBy: groupBy?.map(named), orderBy: orderBy.map(named), outputs: outputs.map(named) }
}

function* withFirst(first: object, rest: Iterator<object>): Generator<object> {
  yield first
  for (let next = rest.next(); next.done !== true; next = rest.next()) yield next.value
}

/** A script whose rows already have our columns has answered the whole statement itself. */
export const shardRows: Extension = {
  plan: (scripted, _, { columns }) => {
    const read = columns && readsByListener.get(columns)
    if (scripted === undefined || read === undefined) return undefined
    const iterator = (scripted.rows ?? [])[Symbol.iterator]()
    const first = iterator.next()
    const rows = first.done === true ? [] : withFirst(first.value, iterator)
    if (read.outline.outputs.some(({ alias }) => alias in (first.value ?? {}))) return { ...scripted, rows }
    if (first.done === true && scripted.error !== undefined) return undefined
    return {
      ...scripted,
      rows: new Table(scripted.enums).answer([...rows] as Array<RawRow>, onServer(read.shard, read.outline))
    }
  }
}
