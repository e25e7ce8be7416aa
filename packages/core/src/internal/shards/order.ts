// The order of one merge: it ranks each shard's rows, checks them, and compares them.
import { Either, Predicate } from "effect"
import type { Ranking } from "../../Driver.js"
import type { Rejected } from "../../Errors.js"
import type { SortKey } from "../../Shards.js"
import { invalid } from "../failure.js"
import { inexact } from "./inexact.js"
import type { RawRow, Read } from "./shard.js"

export type Token = string | null

/** A place in the order of all rows. Shards that tie come in the order of their indexes. */
export interface Place {
  readonly ranks: ReadonlyArray<Token>
  readonly index: number
}

export interface Entry extends Place {
  readonly row: RawRow
}

/** A key, and the column that we add to hold its token. */
export interface Key extends SortKey {
  readonly alias: string
}

const isSortKey = (key: unknown): key is SortKey =>
  Predicate.isRecord(key) &&
  Predicate.isString(key.column) &&
  key.column !== "" &&
  (key.direction === "asc" || key.direction === "desc") &&
  Predicate.hasProperty(key.type, "ranking")

export const toKey = (key: unknown, option: string, alias: string): Either.Either<Key, Rejected> =>
  isSortKey(key)
    ? Either.right({ ...key, alias })
    : Either.left(invalid(`${option} takes a SortKey with a column name, and "asc" or "desc" as its direction.`))

export const toKeys = (keys: unknown, option: string, least: 0 | 1): Either.Either<Array<Key>, Rejected> =>
  Array.isArray(keys) && keys.length >= least
    ? Either.all(keys.map((key, at) => toKey(key, option, `fanoutkey${at}`)))
    : Either.left(invalid(`${option} must be an array of ${least === 0 ? "" : "one or more "}sort keys.`))

export class Order {
  private readonly rankings: ReadonlyArray<Ranking>
  private readonly signs: ReadonlyArray<number>

  constructor(readonly keys: ReadonlyArray<Key>) {
    this.rankings = keys.map(({ type }) => type.ranking())
    this.signs = keys.map(({ direction }) => (direction === "asc" ? 1 : -1))
  }

  /** By the keys alone. NULL is the least value. */
  readonly compare = (a: Place, b: Place): number => {
    const { rankings, signs } = this
    for (let at = 0; at < rankings.length; at++) {
      const x = a.ranks[at] as Token
      const y = b.ranks[at] as Token
      if (x === y) continue
      const order = x === null ? -1 : y === null ? 1 : (rankings[at] as Ranking).compare(x, y)
      if (order !== 0) return order * (signs[at] as number)
    }
    return 0
  }

  isAfter(a: Place, b: Place): boolean {
    return (this.compare(a, b) || a.index - b.index) > 0
  }

  /** Throws unless each key fits the type of its column in the shard's result. */
  checkTypes(read: Read, columnOf: (key: Key) => string = ({ column }) => column): void {
    for (const key of this.keys) {
      const type = read.typeOf(columnOf(key))
      const refusal = type === undefined ? undefined : key.type.refusal(type)
      if (refusal !== undefined) throw inexact("type", read.shard.name, key.column, refusal)
    }
  }

  /** Throws if a token has no exact place. */
  entry(row: RawRow, shard: string, index: number): Entry {
    const { keys, rankings } = this
    const ranks = new Array<Token>(keys.length)
    for (let at = 0; at < keys.length; at++) {
      const { alias, column } = keys[at] as Key
      const token = row[alias]
      if (token !== null && typeof token !== "string") {
        throw inexact(
          "type",
          shard,
          column,
          "its sort key did not arrive as text. Check the charset and typeCast options"
        )
      }
      const rank = token === null ? null : (rankings[at] as Ranking).rank(token)
      if (rank !== null && typeof rank !== "string") throw inexact(rank.reason, shard, column, rank.detail)
      ranks[at] = rank
    }
    return { ranks, index, row }
  }

  /** Ranks rows that follow `previous` on one shard. Throws if they contradict the order. */
  entries(read: Read, rows: ReadonlyArray<RawRow>, previous?: Place): Array<Entry> {
    return rows.map((row) => {
      const entry = this.entry(row, read.shard.name, read.index)
      if (previous !== undefined && this.compare(previous, entry) > 0) throw contradiction(read)
      return (previous = entry)
    })
  }

  /** Merges runs that are in the order of their shards. The sort is stable, and merges the runs that it finds. */
  merge(runs: ReadonlyArray<ReadonlyArray<Entry>>): Array<Entry> {
    const all: Array<Entry> = []
    for (const run of runs) for (const entry of run) all.push(entry)
    return all.sort(this.compare)
  }
}

export const contradiction = (read: Read): Error =>
  inexact("order", read.shard.name, undefined, "its rows contradict the order of the keys")
