// Wraps the caller's SELECT in the one that a merge sends.
import { type Constructor, type Fragment, isFragment, type Statement } from "@effect/sql/Statement"
import { Effect, Either, Predicate } from "effect"
import type { Rejected } from "../../Errors.js"
import type { Select } from "./types.js"
import { viewOf } from "../client/client.js"
import * as Host from "../host/fibers.js"
import { invalid } from "../outcome/errors.js"
import type { Key } from "./order.js"
import { onServer, type Outline, type Start, tokenOutput } from "./outline.js"
import { type Needed, noLimit, type Unlimited, withoutLimit } from "./ownLimit.js"
import { inspect, type SelectText } from "./selectText.js"
import { Read, type Shard } from "./shard.js"

/** A shard with its SELECT, which has been checked. */
export interface Selected extends Unlimited {
  readonly shard: Shard
  /** The text and the values as the caller wrote them, to which a cursor is tied. */
  readonly text: string
  readonly params: ReadonlyArray<unknown>
  readonly hints: string
}

export const statementsOf = (
  shards: ReadonlyArray<Shard>,
  select: Select<unknown>,
  needed?: Needed
): Either.Either<ReadonlyArray<Selected>, Rejected> => {
  const selected: Array<Selected> = []
  let found: SelectText | undefined
  for (const shard of shards) {
    const statement = Predicate.isFunction(select) ? select(shard.db, shard.name) : undefined
    // Anything but a statement would be bound as a value.
    if (!Effect.isEffect(statement) || !isFragment(statement)) {
      return Either.left(
        invalid("The SELECT must be a function that returns a statement, such as (sql) => sql`SELECT …`.")
      )
    }
    const [text, params] = statement.compile()
    if (found === undefined || selected.at(-1)?.text !== text) {
      const inspected = inspect(text)
      if (Either.isLeft(inspected)) return Either.left(Host.leftOf(inspected))
      found = Host.rightOf(inspected)
    }
    // A lone shard is the whole table, so there a LIMIT means what it says.
    const sent =
      found.limited && shards.length > 1 ? withoutLimit(shard, found, params, needed) : Either.right({ statement })
    if (Either.isLeft(sent)) return Either.left(Host.leftOf(sent))
    selected.push({ ...Host.rightOf(sent), shard, text, params, hints: found.hints })
  }
  return Either.right(selected)
}

export const columnOf = (sql: Constructor, name: string): Fragment => sql`t.${sql(name)}`

export const list = (sql: Constructor, items: ReadonlyArray<Fragment>): Fragment => sql.join(", ", false)(items)

/** Our own columns keep their names, whatever the transform for identifiers. */
export const aliased = (sql: Constructor, value: Fragment, alias: string): Fragment =>
  sql`${value} AS ${sql.literal(alias)}`

export const tokenOf = (sql: Constructor, { alias, type }: Key, column: Fragment): Fragment =>
  aliased(sql, type.token(sql, column), alias)

/** What goes around the caller's SELECT, which is the table `t`. */
export interface Wrapper {
  readonly columns: (sql: Constructor) => ReadonlyArray<Fragment>
  /** A WHERE or a GROUP BY. */
  readonly clause?: ((sql: Constructor) => Fragment) | undefined
  readonly orderBy: ReadonlyArray<Key>
  readonly limit: number
  readonly nested: boolean
  readonly outline: (shard: Shard) => Outline
}

const sidesOf = ({ clause, columns, limit, orderBy }: Wrapper, { hints, shard: { db: sql } }: Selected) => {
  const order = orderBy.map((key) => sql`${columnOf(sql, key.column)} ${sql.literal(key.direction.toUpperCase())}`)
  const clauses = [
    ...(clause === undefined ? [] : [clause(sql)]),
    ...(order.length === 0 ? [] : [sql`ORDER BY ${list(sql, order)}`]),
    sql`LIMIT ${limit > Number.MAX_SAFE_INTEGER ? sql.literal(noLimit) : limit}`
  ]
  const flat = (side: Statement<unknown>): Fragment => sql.unsafe(...side.compile())
  return {
    before: flat(sql`SELECT ${sql.literal(hints)}${list(sql, columns(sql))} FROM (`),
    // The line break ends a comment on the SELECT's last line.
    after: flat(sql`\n) AS t ${sql.join(" ", false)(clauses)}`)
  }
}

const compilerOf = ({ shard }: Selected) => viewOf(shard.db)?.transforms.compiler

/** Makes each shard's statement. Shards with the same text and the same names share the work of writing it. */
export const wrapping = (wrapper: Wrapper): ((selected: Selected, index: number) => Read) => {
  let last: (ReturnType<typeof sidesOf> & { readonly selected: Selected }) | undefined
  return (selected, index) => {
    const { guard, shard, statement, text } = selected
    if (last?.selected.text !== text || compilerOf(last.selected) !== compilerOf(selected)) {
      last = { ...sidesOf(wrapper, selected), selected }
    }
    const wrapped = shard.db`${last.before}${statement}${last.after}`
    return new Read(shard, index, wrapped, () => wrapper.outline(shard), wrapper.nested, guard)
  }
}

/** The rows after some tokens, or from them on. The nested form lets the server use an index on the keys. */
const following = (sql: Constructor, keys: ReadonlyArray<Key>, { inclusive, tokens }: Start): Fragment =>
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

const where = (sql: Constructor, keys: ReadonlyArray<Key>, start: Start): Fragment => {
  const strays = keys.flatMap(
    ({ column, type }) => (start.wary && type.incomparable?.(sql, columnOf(sql, column))) || []
  )
  return sql`WHERE ${sql.join(" OR ", false)([following(sql, keys, start), ...strays])}`
}

/** The first `limit` rows in the order of the keys, with their tokens. */
export const ordered = (keys: ReadonlyArray<Key>, limit: number, start?: Start): Wrapper => {
  const tokened = keys.filter(({ standIn }) => standIn !== "value")
  return {
    columns: (sql) => [sql`t.*`, ...tokened.map((key) => tokenOf(sql, key, columnOf(sql, key.column)))],
    clause: start && ((sql) => where(sql, keys, start)),
    orderBy: keys,
    limit,
    nested: tokened.length > 0,
    outline: (shard) => ({
      outputs: tokened.map((key) => tokenOutput(onServer(shard, key))),
      orderBy: keys.map((key) => onServer(shard, key)),
      start,
      limit
    })
  }
}
