/**
 * The keys by which `Shards` orders and groups rows. Pick the one for the column's SQL type: a key that does not fit
 * its column fails the call with `Inexact`. NULL comes first in ascending order, and last in descending order.
 */
import type { Shards } from "@effect-fanout/core"
import type { KeyType } from "@effect-fanout/core/internal"
import * as Scalar from "./internal/keys/scalar.js"
import * as Text from "./internal/keys/text.js"
import * as Time from "./internal/keys/time.js"

/** Makes a key from a column of the SELECT's result. The direction is `"asc"` by default. */
export type Constructor = <const Column extends string>(
  column: Column,
  direction?: "asc" | "desc"
) => Shards.SortKey<Column>

const constructor =
  (type: KeyType): Constructor =>
  (column, direction = "asc") => ({ column, direction, type })

/** Any integer type, DECIMAL or YEAR. */
export const number: Constructor = constructor(Scalar.number)

/** FLOAT or DOUBLE. */
export const float: Constructor = constructor(Scalar.float)

/** DATE or DATETIME. */
export const datetime: Constructor = constructor(Time.datetime)

/** TIMESTAMP, by its instant, whatever the time zone of each shard. */
export const timestamp: Constructor = constructor(Time.timestamp)

/** TIME. */
export const time: Constructor = constructor(Time.time)

/** CHAR, VARCHAR or TEXT, in the column's collation. */
export const text: Constructor = constructor(Text.text)

/** BINARY, VARBINARY or BLOB. */
export const binary: Constructor = constructor(Text.binary)

/** ENUM, in the order in which its values were declared. */
export const enumeration: Constructor = constructor(Scalar.enumeration)
