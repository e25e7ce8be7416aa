// A LIMIT in the caller's SELECT applies on each shard. It is accepted only where it changes nothing, and then lifted.
import type { Statement } from "@effect/sql/Statement"
import { Effect, Either } from "effect"
import type { Rejected } from "../../Errors.js"
import type { Fault } from "../outcome/errors.js"
import type { Key } from "./order.js"
import type { Outline } from "./outline.js"
import { type LastLimit, ownLimit, type SelectText } from "./selectText.js"
import { Read, serverName, type Shard } from "./shard.js"

/** The largest LIMIT that there is. A statement with none is cut short by `sql_select_limit`. */
export const noLimit = "18446744073709551615"

/** A merge needs only each shard's first `end` rows in the order of its keys. */
export interface Needed {
  readonly keys: ReadonlyArray<Key>
  readonly end: number
}

export interface Unlimited {
  readonly statement: Statement<unknown>
  /** Runs first, and fails if the LIMIT would have left out a row. */
  readonly guard?: Effect.Effect<void, Fault> | undefined
}

const sortsBy = (shard: Shard, { orderBy }: LastLimit, keys: ReadonlyArray<Key>): boolean =>
  orderBy.length > 0 &&
  keys.slice(0, orderBy.length).every(({ column, direction }, at) => {
    const [name, way] = orderBy[at] ?? []
    return name === serverName(shard, column).toLowerCase() && way === direction
  })

const counting: Outline = {
  groupBy: [],
  outputs: [{ _tag: "count", alias: "n", column: undefined }],
  orderBy: [],
  limit: 1
}

const hasAtMost = (shard: Shard, statement: Statement<unknown>, hints: string, most: bigint) => {
  const sql = shard.db
  // One more than the largest LIMIT would be a syntax error, and no table has that many rows.
  const probe = sql.literal(String(most < 2n ** 63n ? most + 1n : most))
  const count = sql`SELECT ${sql.literal(hints)}COUNT(*) AS n FROM (${statement} LIMIT ${probe}) AS t LIMIT 1`
  return Effect.flatMap(new Read(shard, 0, count, () => counting).rows, ([row]) =>
    Number(row?.n) <= most ? Effect.void : Effect.fail(ownLimit())
  )
}

export const withoutLimit = (
  shard: Shard,
  { hints, lastLimit }: SelectText,
  params: ReadonlyArray<unknown>,
  needed: Needed | undefined
): Either.Either<Unlimited, Rejected> => {
  const isBound = lastLimit?.count === "?"
  const count = String(isBound ? params.at(-1) : lastLimit?.count)
  if (lastLimit === undefined || !/^\d+$/.test(count)) return Either.left(ownLimit())
  const most = BigInt(count)
  const statement = shard.db.unsafe(lastLimit.rest, isBound ? params.slice(0, -1) : params)
  const keepsNeeded = needed !== undefined && needed.end <= most && sortsBy(shard, lastLimit, needed.keys)
  if (keepsNeeded) return Either.right({ statement })
  // Any LIMIT makes the server store the rows, and MariaDB sorts a stored column otherwise than an expression.
  const stored = shard.db`${statement} LIMIT ${shard.db.literal(noLimit)}`
  return Either.right({ statement: stored, guard: hasAtMost(shard, statement, hints, most) })
}
