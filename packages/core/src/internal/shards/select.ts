// Wraps the caller's SELECT in the one that a merge sends.
import { type Constructor, type Fragment, isFragment, type Statement } from "@effect/sql/Statement"
import { Effect, Either, Predicate } from "effect"
import type { Rejected } from "../../Errors.js"
import type { Select } from "../../Shards.js"
import { invalid } from "../outcome/errors.js"
import type { Key, Token } from "./order.js"
import { Read, type Shard } from "./shard.js"

/** Pairs each shard with its SELECT. Anything but a statement would be bound as a value. */
export const statementsOf = (
  shards: ReadonlyArray<Shard>,
  select: Select<unknown>
): Either.Either<Array<readonly [Shard, Statement<unknown>]>, Rejected> =>
  Either.all(
    shards.map((shard) => {
      const statement = Predicate.isFunction(select) ? select(shard.db, shard.name) : undefined
      return Effect.isEffect(statement) && isFragment(statement)
        ? Either.right([shard, statement] as const)
        : Either.left(
            invalid("The SELECT must be a function that returns a statement, such as (sql) => sql`SELECT …`.")
          )
    })
  )

export const columnOf = (sql: Constructor, name: string): Fragment => sql`t.${sql(name)}`

/** The line break ends a comment on the statement's last line. */
export const derived = (sql: Constructor, select: Fragment): Fragment => sql`(${select}\n) AS t`

export const list = (sql: Constructor, items: ReadonlyArray<Fragment>): Fragment => sql.join(", ", false)(items)

/** Our own columns keep their names, whatever the transform for identifiers. */
export const aliased = (sql: Constructor, value: Fragment, alias: string): Fragment =>
  sql`${value} AS ${sql.literal(alias)}`

export const tokenOf = (sql: Constructor, { alias, type }: Key, column: Fragment): Fragment =>
  aliased(sql, type.token(sql, column), alias)

/** The rows after some tokens, or from them on. The nested form lets the server use an index on the keys. */
export const following = (
  sql: Constructor,
  keys: ReadonlyArray<Key>,
  tokens: ReadonlyArray<Token>,
  inclusive: boolean
): Fragment =>
  keys.reduceRight<Fragment>(
    (rest, { column: name, direction, type }, at) => {
      const column = columnOf(sql, name)
      const token = tokens[at] ?? null
      // IS NULL would also match a zero date.
      const isNull = sql`${column} <=> NULL`
      if (token === null) {
        return direction === "asc" ? sql`(${column} IS NOT NULL OR ${rest})` : sql`(${isNull} AND ${rest})`
      }
      const is = (operator: "<" | "=" | ">") => type.condition(sql, column, operator, token)
      const beyond = direction === "asc" ? is(">") : sql`${is("<")} OR ${isNull}`
      return sql`(${beyond} OR (${is("=")} AND ${rest}))`
    },
    sql.literal(inclusive ? "TRUE" : "FALSE")
  )

export const ordered = (
  [shard, select]: readonly [Shard, Fragment],
  index: number,
  keys: ReadonlyArray<Key>,
  limit: number,
  where?: Fragment
): Read => {
  const sql = shard.db
  const tokens = keys
    .filter(({ standIn }) => standIn !== "value")
    .map((key) => tokenOf(sql, key, columnOf(sql, key.column)))
  const order = keys.map((key) => sql`${columnOf(sql, key.column)} ${sql.literal(key.direction.toUpperCase())}`)
  const filter = where === undefined ? sql.literal("") : sql` WHERE ${where}`
  const cap = limit > Number.MAX_SAFE_INTEGER ? sql.literal("") : sql` LIMIT ${limit}`
  const statement = sql`SELECT ${list(sql, [sql`t.*`, ...tokens])} FROM ${derived(sql, select)}${filter} ORDER BY ${list(sql, order)}${cap}`
  return new Read(shard, index, statement, tokens.length > 0)
}
