// What our statement does to the rows of the caller's SELECT, as data. FakeServer follows it, since it reads no SQL.
import type { KeyType } from "../driver/driver.js"
import type { Key, Token } from "./order.js"
import { serverName, type Shard } from "./shard.js"

/** A column that we select, by the server's name for the column that it is made from. */
export type Output = { readonly alias: string } & (
  | { readonly _tag: "count"; readonly column: string | undefined }
  | { readonly _tag: "value" | "text" | "sum" | "avg"; readonly column: string }
  | { readonly _tag: "token"; readonly column: string; readonly type: KeyType }
  /** The token of the first value in the key's order that is not NULL. The value itself goes under the name `value`. */
  | { readonly _tag: "extreme"; readonly key: Key; readonly value: string }
)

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

export const onServer = <K extends Pick<Key, "column">>(shard: Shard, key: K): K => ({
  ...key,
  column: serverName(shard, key.column)
})

export const tokenOutput = ({ alias, column, type }: Key): Output => ({ _tag: "token", alias, column, type })
