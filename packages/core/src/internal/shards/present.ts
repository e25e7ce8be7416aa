// Gives a shard's rows as the caller's own SELECT would have: without our columns, and transformed.
import type { Key } from "./keyType.js"
import type { Entry } from "./order.js"
import { partOf, type RawRow, type Read } from "./shard.js"

export type Presenter = (row: RawRow) => object

const withoutTokens = (read: Read, keys: ReadonlyArray<Key>, sample: RawRow): Presenter => {
  if (keys.every(({ standIn }) => standIn === "value")) return (row) => row
  const isOurs = (name: string) => keys.some(({ alias }) => alias === name)
  const all = read.columns.length > 0 ? read.columns : Object.keys(sample).map((name) => ({ name, table: undefined }))
  const own = all.filter(({ name }) => !isOurs(name))
  const home = own[0]?.table
  const isApart = all.every(({ name, table }) => (isOurs(name) ? table !== home : table === home))
  if (isApart) return (row) => partOf(row, home)
  return (row) => {
    const copy: Record<string, unknown> = {}
    for (const { name, table } of own) copy[name] = partOf(row, table)[name]
    return copy
  }
}

/** Each shard has its own, made from one of its rows, since in a migration shards can have different columns. */
export const presenter = (read: Read, keys: ReadonlyArray<Key>, sample: RawRow): Presenter => {
  const own = withoutTokens(read, keys, sample)
  const { transform } = read.shard.view
  return transform === undefined ? own : (row) => transform([own(row)])[0] as object
}

export const present = (
  reads: ReadonlyArray<Read>,
  keys: ReadonlyArray<Key>,
  entries: ReadonlyArray<Entry>
): Array<object> => {
  const presenters = new Array<Presenter | undefined>(reads.length)
  return entries.map(({ index, row }) => (presenters[index] ??= presenter(reads[index] as Read, keys, row))(row))
}
