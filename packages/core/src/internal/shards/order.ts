// The order of one merge: it ranks each shard's rows, checks them, and compares them.
import { Either, Predicate } from "effect"
import type { Rejected } from "../../Errors.js"
import { invalid } from "../outcome/errors.js"
import { inexact, notText } from "./inexact.js"
import type { Key, Ranking, Token } from "./keyType.js"
import { partOf, type RawRow, type Read } from "./shard.js"

/** The ranks of some rows, one after another, with one for each key. A safe integer is its own rank. */
export type Ranks = ReadonlyArray<Token | number>

export type Ranker = (rows: ReadonlyArray<RawRow>) => Ranks

/** A place in the order of all rows. Shards that tie come in the order of their indexes. */
export interface Place {
  readonly ranks: Ranks
  readonly index: number
}

export interface Entry extends Place {
  readonly row: RawRow
}

const isSortKey = (key: unknown): key is Omit<Key, "alias"> =>
  Predicate.isRecord(key) &&
  Predicate.isString(key.column) &&
  key.column !== "" &&
  (key.direction === "asc" || key.direction === "desc") &&
  Predicate.hasProperty(key.type, "ranking")

/** The compiler reads a dot as the end of a table's name, and outside the caller's SELECT its tables are gone. */
export const toColumn = (column: string, option: string): Either.Either<string, Rejected> =>
  column.includes(".")
    ? Either.left(
        invalid(`${option} takes a column of the result, by a name with no dot, not ${JSON.stringify(column)}.`)
      )
    : Either.right(column)

export const toKey = (key: unknown, option: string, alias: string): Either.Either<Key, Rejected> =>
  isSortKey(key)
    ? Either.map(toColumn(key.column, option), () => ({ ...key, alias }))
    : Either.left(invalid(`${option} takes a SortKey with a column name, and "asc" or "desc" as its direction.`))

export const toKeys = (keys: unknown, option: string, least: 0 | 1): Either.Either<Array<Key>, Rejected> =>
  Array.isArray(keys) && keys.length >= least
    ? Either.all(keys.map((key, at) => toKey(key, option, `fanoutkey${at}`)))
    : Either.left(invalid(`${option} must be an array of ${least === 0 ? "" : "one or more "}sort keys.`))

export const reversed = (key: Key): Key => ({ ...key, direction: key.direction === "asc" ? "desc" : "asc" })

const unreadable = { reason: "type", detail: notText("its sort key") } as const

export class Order {
  private readonly rankings: ReadonlyArray<Ranking>
  private readonly signs: ReadonlyArray<number>

  constructor(readonly keys: ReadonlyArray<Key>) {
    this.rankings = keys.map(({ type }) => type.ranking())
    this.signs = keys.map(({ direction }) => (direction === "asc" ? 1 : -1))
  }

  /** Compares the rows whose ranks start at `a[i]` and `b[j]`. NULL is the least value. */
  compareAt(a: Ranks, i: number, b: Ranks, j: number): number {
    const { rankings, signs } = this
    for (let at = 0; at < rankings.length; at++) {
      const x = a[i + at]
      const y = b[j + at]
      let order: number
      if (x === null || y === null) order = x === y ? 0 : x === null ? -1 : 1
      else if (typeof x === "number" && typeof y === "number") order = x - y
      else order = (rankings[at] as Ranking).compare(`${x}`, `${y}`)
      if (order !== 0) return order * (signs[at] as number)
    }
    return 0
  }

  /** Compares two ranks of one key, as if it were ascending. */
  compareRanks(at: number, a: string, b: string): number {
    return (this.rankings[at] as Ranking).compare(a, b)
  }

  /** The rank of a value that the caller wrote, for the types whose tokens are their values. */
  rankOfValue(at: number, text: string): string | undefined {
    const { type } = this.keys[at] as Key
    const rank = type.tokenIsValue === true && type.isToken(text) && (this.rankings[at] as Ranking).rank(text)
    return typeof rank === "string" ? rank : undefined
  }

  /** A number for the row whose ranks start at `ranks[i]`, or NaN. Of two that differ, the lesser comes first. */
  leadAt(ranks: Ranks, i: number): number {
    const rank = ranks[i]
    return typeof rank === "number" ? rank * (this.signs[0] as number) : NaN
  }

  /** By the keys alone. */
  readonly compare = (a: Place, b: Place): number => this.compareAt(a.ranks, 0, b.ranks, 0)

  isAfter(a: Place, b: Place): boolean {
    return (this.compare(a, b) || a.index - b.index) > 0
  }

  /** Throws unless each key fits the type of its column in the shard's result. */
  checkTypes(read: Read, nameOf = ({ column }: Key) => read.nameOf(column)): void {
    for (const key of this.keys) {
      const type = read.typeOf(nameOf(key))
      const refusal = type === undefined ? undefined : key.type.refusal(type)
      if (refusal !== undefined) throw inexact("type", read.shard.name, key.column, refusal)
    }
  }

  /** Throws if the caller's SELECT has a column with the name of one of ours, which would be read in its place. */
  checkNames(read: Read): void {
    for (const { alias } of this.keys) {
      if (read.columns.filter(({ name }) => name === alias).length < 2) continue
      throw inexact("type", read.shard.name, alias, "the merge needs this name for a column of its own. Rename yours")
    }
  }

  /** Throws if the token has no exact place. */
  rank(at: number, token: unknown, shard: string): Token {
    if (token === null) return null
    const rank = typeof token === "string" ? (this.rankings[at] as Ranking).rank(token) : unreadable
    if (typeof rank === "string") return rank
    throw inexact(rank.reason, shard, this.keys[at]?.column, rank.detail)
  }

  /** Ranks the rows of a shard that has answered. */
  ranker(read: Read): Ranker {
    const sources = this.keys.map(({ alias, column, standIn }) => {
      const field = standIn === "value" ? read.nameOf(column) : alias
      return { field, table: read.tableOf(field), numeric: standIn !== undefined, leads: field === "fanoutkey0" }
    })
    const width = sources.length
    return (rows) => {
      const ranks = new Array<Ranks[number]>(rows.length * width)
      for (const [at, { field, leads, numeric, table }] of sources.entries()) {
        for (let row = 0; row < rows.length; row++) {
          const part = partOf(rows[row] as RawRow, table)
          // V8 is slow where it has read by several names, so the commonest has a read of its own.
          const token = leads ? part.fanoutkey0 : part[field]
          ranks[row * width + at] = numeric && typeof token === "number" ? token : this.rank(at, token, read.shard.name)
        }
      }
      return ranks
    }
  }

  /** Throws unless the rows are in order, and follow the last row of `previous`. */
  checkOrder(read: Read, ranks: Ranks, previous: Ranks = []): void {
    const width = this.keys.length
    if (ranks.length > 0 && previous.length > 0 && this.compareAt(previous, previous.length - width, ranks, 0) > 0) {
      throw contradiction(read)
    }
    for (let at = width; at < ranks.length; at += width) {
      if (this.compareAt(ranks, at - width, ranks, at) > 0) throw contradiction(read)
    }
  }

  /** The ranks of one row among those of many. */
  ranksAt(ranks: Ranks, row: number): Ranks {
    const width = this.keys.length
    return ranks.slice(row * width, (row + 1) * width)
  }

  /** The entries of a shard's whole answer, once it has passed every check. */
  run(read: Read, rows: ReadonlyArray<RawRow>): Array<Entry> {
    this.checkNames(read)
    this.checkTypes(read)
    const ranks = this.ranker(read)(rows)
    this.checkOrder(read, ranks)
    return rows.map((row, at) => ({ ranks: this.ranksAt(ranks, at), index: read.index, row }))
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
