// A merge's keys, and what it asks of their types. The mysql package has the types themselves.
import type { Constructor, Fragment } from "@effect/sql/Statement"
import type { SortKey } from "./types.js"

export type Token = string | null

/** A key, and the column that we add to hold its token. */
export interface Key extends SortKey {
  readonly type: KeyType
  readonly alias: string
  /** What stands in for a text token: the row's own value, so that no column is added, or the type's ordinal. */
  readonly standIn?: "value" | "ordinal"
}

/**
 * How a server orders one family of types. The server turns each value into a *token*: text that loses nothing, however
 * the driver decodes rows. Tokens are stored in cursors, so a change to their form needs a new cursor version.
 */
export interface KeyType {
  readonly name: string
  /** Why it cannot order a column of this `Column.type`, if it cannot. */
  readonly refusal: (columnType: string) => string | undefined
  /** Whether MIN and MAX follow the same order as ORDER BY. */
  readonly hasExtremes: boolean
  /** SQL for the column's token. It is NULL for NULL. */
  readonly token: (sql: Constructor, column: Fragment) => Fragment
  /** Takes the place of `token` in a page, where it must also be possible to send the token's value back. */
  readonly cursorToken?: ((sql: Constructor, column: Fragment) => Fragment) | undefined
  /** SQL that is true where an expression's value passes no `condition`, so that a page would skip its row. */
  readonly incomparable?: ((sql: Constructor, column: Fragment) => Fragment) | undefined
  /** Whether a token is the value as a user would write it, so that `having` can compare with one. */
  readonly tokenIsValue?: boolean | undefined
  /** Whether text from a cursor has the form of a token. */
  readonly isToken: (text: string) => boolean
  /** SQL that compares the column with a token's value, which it binds. */
  readonly condition: (sql: Constructor, column: Fragment, operator: "<" | "=" | ">", token: string) => Fragment
  /** Starts one merge. */
  readonly ranking: () => Ranking
  /**
   * A stand-in with the same order, whose `token` is SQL for an integer and so costs less than text. Merges that make
   * no cursor use it, if its name is among the driver's `losslessKeys`.
   */
  readonly ordinal?: Pick<KeyType, "name" | "token" | "ranking"> | undefined
}

/** Compares the tokens of one merge. It may remember them, to notice shards that order differently. */
export interface Ranking {
  /** What `compare` takes in place of the token, or why the token has no exact place. */
  readonly rank: (token: string) => string | { readonly reason: "value" | "mismatch"; readonly detail: string }
  readonly compare: (a: string, b: string) => number
}
