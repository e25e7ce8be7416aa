// Wraps the caller's SELECT in the one that a merge sends, and takes our columns out of its rows again.
import type { Constructor, Fragment, Statement } from "@effect/sql/Statement"
import type { Entry, Key, Token } from "./order.js"
import type { RawRow, Shard } from "./shard.js"

export const columnOf = (sql: Constructor, name: string): Fragment => sql`t.${sql(name)}`

/** The line break ends a comment on the statement's last line. */
export const derived = (sql: Constructor, select: Fragment): Fragment => sql`(${select}\n) AS t`

export const list = (sql: Constructor, items: ReadonlyArray<Fragment>): Fragment => sql.join(", ", false)(items)

export const tokenOf = (sql: Constructor, { alias, type }: Key, column: Fragment): Fragment =>
  sql`${type.token(sql, column)} AS ${sql.literal(alias)}`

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
  sql: Constructor,
  select: Fragment,
  keys: ReadonlyArray<Key>,
  limit: number,
  where?: Fragment
): Statement<unknown> => {
  const tokens = keys.map((key) => tokenOf(sql, key, columnOf(sql, key.column)))
  const order = keys.map((key) => sql`${columnOf(sql, key.column)} ${sql.literal(key.direction.toUpperCase())}`)
  const filter = where === undefined ? sql.literal("") : sql` WHERE ${where}`
  const cap = limit > Number.MAX_SAFE_INTEGER ? sql.literal("") : sql` LIMIT ${limit}`
  return sql`SELECT t.*, ${list(sql, tokens)} FROM ${derived(sql, select)}${filter} ORDER BY ${list(sql, order)}${cap}`
}

/** Gives each row as the caller's own SELECT would have. */
export const makePresenter = (
  shards: ReadonlyArray<Shard>,
  keys: ReadonlyArray<Key>
): ((entries: ReadonlyArray<Entry>) => Array<object>) => {
  // In the middle of a migration, shards can have different columns.
  const namesByShard: Array<ReadonlyArray<string> | undefined> = shards.map(() => undefined)
  const namesOf = (row: RawRow) => Object.keys(row).filter((name) => !keys.some(({ alias }) => alias === name))
  return (entries) =>
    entries.map(({ index, row }) => {
      const own: Record<string, unknown> = {}
      for (const name of (namesByShard[index] ??= namesOf(row))) own[name] = row[name]
      return shards[index]?.view.transform?.([own])[0] ?? own
    })
}
