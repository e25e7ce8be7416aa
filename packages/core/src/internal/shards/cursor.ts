// Cursors are stored by their users, so this format never changes within a version:
//   1.<base64url of the JSON [fingerprint, positions, runs]>.<digest of what precedes it>
// Shards mostly share one position, so each is written once. A run is [number of shards, index of their position].
import { Either, Encoding, Option, Schema } from "effect"
import type { Rejected } from "../../Errors.js"
import { invalid } from "../outcome/errors.js"
import type { Key, Token } from "./order.js"

const version = "1"
const maxLength = 16_384

/** The last row that was given out: its tokens, and the index of its shard. */
export type Position = readonly [tokens: ReadonlyArray<Token>, index: number]

/** A position for each shard. One that is still at its start has none. */
export type Positions = ReadonlyArray<Position | undefined>

const Count = Schema.NonNegativeInt
const parseBody = Schema.decodeOption(
  Schema.parseJson(
    Schema.Tuple(
      Schema.String,
      Schema.Array(Schema.Tuple(Schema.Array(Schema.NullOr(Schema.String)), Count)),
      Schema.Array(Schema.Tuple(Count, Schema.NullOr(Count)))
    )
  )
)

/** Two 32-bit multiplicative hashes. Effect's Hash may change between releases, and this must not. */
const digest = (text: string): string => {
  let a = 0x811c9dc5
  let b = text.length
  for (let at = 0; at < text.length; at++) {
    a = Math.imul(a ^ text.charCodeAt(at), 0x01000193)
    b = Math.imul(b ^ (b >>> 15) ^ text.charCodeAt(at), 0x5bd1e995)
  }
  return [a, b].map((half) => (half >>> 0).toString(16).padStart(8, "0")).join("")
}

/** Stands for the order, and for each shard's name, statement and values. */
export const fingerprintOf = (keys: ReadonlyArray<Key>, statements: ReadonlyArray<unknown>): string =>
  digest(
    JSON.stringify(
      [keys.map(({ column, direction, type }) => [column, direction, type.name]), statements],
      (_, value) => (typeof value === "bigint" ? String(value) : value)
    )
  )

export const encode = (fingerprint: string, positions: Positions): Either.Either<string, Rejected> => {
  const distinct = [...new Set(positions)].filter((position) => position !== undefined)
  const runs: Array<[number, number | null]> = []
  for (const position of positions) {
    const index = position === undefined ? null : distinct.indexOf(position)
    const last = runs.at(-1)
    if (last?.[1] === index) last[0]++
    else runs.push([1, index])
  }
  const text = `${version}.${Encoding.encodeBase64Url(JSON.stringify([fingerprint, distinct, runs]))}`
  const cursor = `${text}.${digest(text)}`
  return cursor.length <= maxLength
    ? Either.right(cursor)
    : Either.left(invalid(`The next cursor would be longer than ${maxLength} characters. Page by shorter keys.`))
}

export const damaged = (): Rejected => invalid("The cursor is damaged. Leave it out to read the first page.")

export const decode = (
  cursor: unknown,
  fingerprint: string,
  keys: ReadonlyArray<Key>,
  shards: number
): Either.Either<Positions, Rejected> =>
  Either.gen(function* () {
    if (typeof cursor === "string" && cursor.length > maxLength) {
      return yield* Either.left(invalid(`The cursor is longer than ${maxLength} characters.`))
    }
    const [, its, body = "", check] = (typeof cursor === "string" && /^(\d{1,4})\.(.*)\.(\w*)$/.exec(cursor)) || []
    if (its !== undefined && its !== version) {
      return yield* Either.left(invalid(`The cursor has version ${its}, and this release reads version ${version}.`))
    }
    if (check !== digest(`${version}.${body}`)) return yield* Either.left(damaged())
    const parsed = Option.flatMap(Either.getRight(Encoding.decodeBase64UrlString(body)), parseBody)
    const [owner, distinct, runs] = yield* Either.fromOption(parsed, damaged)
    if (owner !== fingerprint) {
      return yield* Either.left(invalid("The cursor was made for another statement, order or set of shards."))
    }
    // The digest is no signature, so nothing in the body is trusted.
    const fits = ([tokens, index]: Position) =>
      index < shards &&
      tokens.length === keys.length &&
      tokens.every((token, at) => token === null || keys[at]?.type.isToken(token))
    const sound =
      distinct.every(fits) &&
      runs.every(([, index]) => index === null || index < distinct.length) &&
      runs.reduce((sum, [count]) => sum + count, 0) === shards
    if (!sound) return yield* Either.left(damaged())
    return runs.flatMap(([count, index]) => Array.from({ length: count }, () => distinct[index ?? -1]))
  })
