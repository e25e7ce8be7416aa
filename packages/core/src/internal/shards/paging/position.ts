// What a cursor says, whatever its version: for each shard, a place between two rows.
import { Either, Schema } from "effect"
import type { Rejected } from "../../../Errors.js"
import { invalid } from "../../outcome/errors.js"
import { digest } from "../../runtime/checksum.js"
import type { Key, Token } from "../keyType.js"

export const maxLength = 16_384

/** Just before or just after a row, which is known by its tokens and the name of its shard. */
export interface Position {
  readonly tokens: ReadonlyArray<Token>
  readonly shard: string
  readonly side: "before" | "after"
  /** One of the keys is an expression that can have values which the server does not compare. */
  readonly wary: boolean
}

/** One for each shard. A shard that is at its start has none. Shards that are at the same place share the object. */
export type Positions = ReadonlyArray<Position | undefined>

export const Tokens = Schema.Array(Schema.NullOr(Schema.String))

/** A cursor's digest is no signature, so nothing in it is trusted. */
export const fit = (tokens: ReadonlyArray<Token>, keys: ReadonlyArray<Key>): boolean =>
  tokens.length === keys.length && tokens.every((token, at) => token === null || keys[at]?.type.isToken(token))

export const badCursor = (message: string): Rejected => invalid(message, "cursor")

export const damaged = (): Rejected => badCursor("The cursor is damaged. Leave it out to read the first page.")

export const foreign = (): Either.Either<never, Rejected> =>
  Either.left(badCursor("The cursor was made for another statement, order or set of shards."))

export const digestOf = (value: unknown): string =>
  digest(JSON.stringify(value, (_, part) => (typeof part === "bigint" ? String(part) : part)))

/** What a cursor is made for. */
export interface Subject {
  readonly keys: ReadonlyArray<Key>
  /** Each shard's name, text and values, in the order of the names. */
  readonly statements: ReadonlyArray<readonly [name: string, text: string, params: ReadonlyArray<unknown>]>
  /** Whether `only` picked the shards. */
  readonly picked: boolean
}

export const describeKeys = ({ keys }: Subject): unknown =>
  keys.map(({ column, direction, type }) => [column, direction, type.name])
