// Keyset paging. A cursor cuts each shard's rows in two, and a page is read from one side of the cut. A shard's position
// moves only when that shard has answered, so one that missed a page loses no row.
import { Effect, Either } from "effect"
import type { Rejected } from "../../../Errors.js"
import type { Page, PageOptions } from "../types.js"
import { toCount } from "../../runtime/budget.js"
import * as Host from "../../host/fibers.js"
import { finishRows } from "../compiled.js"
import { gather, type Gathering, type Quorum } from "../gather.js"
import { exactly, inexact, type MergeError } from "../inexact.js"
import type { Key, Token } from "../keyType.js"
import { contradiction, type Entry, Order, type Place, reversed, toKeys } from "../order.js"
import { ordered } from "../outline.js"
import { present } from "../present.js"
import { wrapping } from "../select.js"
import { partOf, type RawRow, type Read } from "../shard.js"
import type { Selected, Source } from "../source.js"
import { Cursors } from "./cursor.js"
import { badCursor, damaged, type Position, type Positions } from "./position.js"

type Answers = ReadonlyArray<readonly [Read, ReadonlyArray<RawRow>]>
type Places = ReadonlyMap<Position | undefined, Place | undefined>

/** Reads one page in the direction of its keys. To go back, it is given the keys, shards and positions in reverse. */
class Walk {
  readonly order: Order
  readonly reads: ReadonlyArray<Read>
  /** Where each position lies among the shards, for rows that equal its tokens: halfway between two indexes. */
  private readonly cuts: ReadonlyMap<Position, number>

  constructor(
    keys: ReadonlyArray<Key>,
    selected: ReadonlyArray<Selected>,
    private readonly positions: Positions,
    private readonly limit: number,
    private readonly back: boolean
  ) {
    const cutOf = ({ shard, side }: Position) => {
      const earlier = selected.filter(({ shard: { name } }) => name < shard || (name === shard && side === "after"))
      return (back ? selected.length - earlier.length : earlier.length) - 0.5
    }
    // One row more tells whether there is a further page, and whether this one would end among equal rows.
    const wrappersOf = ({ tokens, wary }: Position) =>
      [false, true].map((inclusive) => wrapping(ordered(keys, limit + 1, { tokens, inclusive, wary })))
    const distinct = [...new Set(positions)].filter((position) => position !== undefined)
    const wrappers = new Map(distinct.map((position) => [position, wrappersOf(position)]))
    const fromStart = wrapping(ordered(keys, back ? 0 : limit + 1))
    this.order = new Order(keys)
    this.cuts = new Map(distinct.map((position) => [position, cutOf(position)]))
    this.reads = selected.map((one, index) => {
      const position = positions[index]
      const wrap = position && wrappers.get(position)?.[Number(index > (this.cuts.get(position) as number))]
      return (wrap ?? fromStart)(one, index)
    })
  }

  /** It fails if a position has no place beside the tokens that `order` has seen, as after a change of collation. */
  placesIn(order: Order): Effect.Effect<Places, Rejected> {
    const placeOf = ([position, index]: readonly [Position, number]) =>
      [position, { ranks: position.tokens.map((token, at) => order.rank(at, token, "")), index }] as const
    return Effect.mapError(
      exactly(() => new Map(Array.from(this.cuts, placeOf))),
      ({ reason }) =>
        reason === "mismatch" ? badCursor("A key's column has changed since the cursor was made.") : damaged()
    )
  }

  /** The page's rows, and the positions beyond them unless there are no more rows. It throws an `Inexact`. */
  step(answers: Answers, runs: ReadonlyArray<ReadonlyArray<Entry>>, places: Places) {
    const { back, order, positions, reads } = this
    for (const [first] of runs) {
      const place = first && places.get(positions[first.index])
      if (first && place && !order.isAfter(first, place)) throw contradiction(reads[first.index] as Read)
    }
    const entries = order.merge(runs)
    const given = entries.slice(0, this.lengthOf(entries))
    const answered = new Set(answers.map(([{ index }]) => index))
    const isDone = (position: Position | undefined, index: number) => answered.has(index) || (back && !position)
    const isLast = given.length === entries.length && positions.every(isDone)
    const beyond = isLast ? undefined : this.advance(answered, given.at(-1), places)
    return { rows: present(reads, order.keys, given), beyond }
  }

  /** No position lies between two rows of one shard with equal keys, so a page ends before them. */
  private lengthOf(entries: ReadonlyArray<Entry>): number {
    const { limit, order, reads } = this
    const next = entries[limit]
    if (next === undefined) return entries.length
    const length = entries.findIndex((entry) => !order.isAfter(next, entry))
    if (length > 0) return length
    const detail = `more than a page of its rows (${limit}) are equal in every key. End orderBy with a unique column`
    throw inexact("ties", (reads[next.index] as Read).shard.name, undefined, detail)
  }

  private advance(answered: ReadonlySet<number>, last: Entry | undefined, places: Places): Positions {
    const { back, order, positions, reads } = this
    if (last === undefined) return positions
    const read = reads[last.index] as Read
    const tokens = order.keys.map(({ alias }) => partOf(last.row, read.tableOf(alias))[alias] as Token)
    const wary = order.keys.some(({ column, type }) => type.incomparable && read.isComputed(read.nameOf(column)))
    const reached: Position = { tokens, shard: read.shard.name, side: back ? "before" : "after", wary }
    return positions.map((position, index) => {
      const place = places.get(position)
      // While a shard that was missing catches up, the others are already further on.
      const isFurther = place === undefined ? back : order.isAfter(place, last)
      return answered.has(index) && !isFurther ? reached : position
    })
  }
}

const forCursor = (key: Key): Key => ({ ...key, type: { ...key.type, token: key.type.cursorToken ?? key.type.token } })

/** `picked` says that `only` chose the shards. */
export const page =
  (picked: boolean) =>
  ({ built, selected }: Source, options: PageOptions<RawRow>, quorum: Quorum): Gathering<Page<unknown>, MergeError> =>
    Effect.gen(function* () {
      const { after, before } = options
      const keys = (yield* Host.fromEither(toKeys(options.orderBy, "orderBy", 1))).map(forCursor)
      const limit = yield* Host.fromEither(toCount(options.limit, "limit", 1))
      const back = before !== undefined
      if (back && after !== undefined) return yield* Effect.fail(badCursor("A page takes after or before, not both."))
      const statements = selected.map(({ params, shard, text }) => [shard.name, text, params] as const)
      const cursors = new Cursors({ keys, statements, picked })
      const cursor = back ? before : after
      const from = cursor === undefined ? selected.map(() => undefined) : yield* Host.fromEither(cursors.decode(cursor))
      const turned = <A>(items: ReadonlyArray<A>) => (back ? items.toReversed() : [...items])
      const walk = new Walk(back ? keys.map(reversed) : keys, turned(selected), turned(from), limit, back)
      // A position that has no place at all is refused before anything is sent.
      yield* walk.placesIn(new Order(keys))

      const encode = (positions: Positions | undefined): Effect.Effect<string | undefined, Rejected> =>
        Host.fromEither(positions === undefined ? Either.right(undefined) : cursors.encode(positions))
      const combine = (inOrderOfNames: Answers): Effect.Effect<Page<unknown>, MergeError> =>
        Effect.gen(function* () {
          const answers = turned(inOrderOfNames)
          const runs = yield* exactly(() => answers.map(([read, rows]) => walk.order.run(read, rows)))
          const places = yield* walk.placesIn(walk.order)
          const { beyond, rows } = yield* exactly(() => walk.step(answers, runs, places))
          const [start, end] = back ? [beyond?.toReversed(), from] : [from, beyond]
          const hasEarlier = start?.some((position) => position !== undefined) === true
          return {
            rows: [...(yield* finishRows(built, turned(rows)))],
            next: yield* encode(end),
            previous: yield* encode(hasEarlier ? start : undefined)
          }
        })
      return yield* gather(quorum, { tasks: turned(walk.reads), run: (read) => read.rows, combine }, options)
    })
