// What our statement does to the rows of the caller's SELECT, as data. select.ts writes it as SQL.
import type { Key, KeyType, Token } from "./keyType.js"

/** A column that we select. */
export interface Output {
  readonly alias: string
  /** Unset for `COUNT(*)`. */
  readonly column: string | undefined
  readonly call?: "COUNT" | "SUM" | "SUM DISTINCT" | "AVG" | "MIN" | "MAX"
  /** No way of decoding rows changes `text`. A `fraction` is the text of all the digits after the point. */
  readonly form: "value" | "text" | "fraction" | "token"
  /** For a token, a minimum and a maximum. */
  readonly type?: KeyType
}

/** Where a page starts. */
export interface Start {
  readonly tokens: ReadonlyArray<Token>
  readonly inclusive: boolean
  /** Also asks for the rows whose keys cannot be compared, so that they fail the page. No index can serve that. */
  readonly wary: boolean
}

export interface Outline {
  /** Unset if the rows are not grouped, and keep their own columns beside `outputs`. */
  readonly groupBy?: ReadonlyArray<Pick<Key, "column"> & Partial<Key>> | undefined
  readonly outputs: ReadonlyArray<Output>
  readonly orderBy: ReadonlyArray<Key>
  readonly start?: Start | undefined
  readonly limit: number
}

export const tokenOutput = ({ alias, column, type }: Key): Output => ({ alias, column, form: "token", type })

/** The first `limit` rows in the order of the keys, with their tokens. */
export const ordered = (keys: ReadonlyArray<Key>, limit: number, start?: Start): Outline => ({
  outputs: keys.filter(({ standIn }) => standIn !== "value").map(tokenOutput),
  orderBy: keys,
  start,
  limit
})
