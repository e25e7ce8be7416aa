// Wraps the caller's SELECT, as the table `t`, in the one that a merge sends.
import type { Constructor, Fragment, Statement } from "@effect/sql/Statement"
import { viewOf } from "../client/client.js"
import type { Key } from "./keyType.js"
import type { Outline, Output, Start } from "./outline.js"
import { Read } from "./shard.js"
import type { Selected } from "./source.js"

/** The largest LIMIT that there is. A statement with none is cut short by `sql_select_limit`. */
const noLimit = "18446744073709551615"

const columnOf = (sql: Constructor, name: string): Fragment => sql`t.${sql(name)}`

const valueOf = (sql: Constructor, { call, column }: Output): Fragment => {
  const operand = column === undefined ? sql.literal("*") : columnOf(sql, column)
  if (call === "SUM DISTINCT") return sql`SUM(DISTINCT ${operand})`
  return call === undefined ? operand : sql`${sql.literal(call)}(${operand})`
}

const inForm = (sql: Constructor, { form, type }: Output, value: Fragment): Fragment => {
  if (form === "text") return sql`CAST(${value} AS CHAR)`
  if (form === "fraction") return sql`CAST(TRIM(TRAILING '0' FROM CAST(MOD(${value}, 1) AS DECIMAL(31, 30))) AS CHAR)`
  return form === "token" && type !== undefined ? type.token(sql, value) : value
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

const sidesOf = ({ groupBy, limit, orderBy, outputs, start }: Outline, { hints, shard: { db: sql } }: Selected) => {
  const list = sql.join(", ", false)
  // Our own columns keep their names, whatever the transform for identifiers.
  const ours = outputs.map((one) => sql`${inForm(sql, one, valueOf(sql, one))} AS ${sql.literal(one.alias)}`)
  const groups = [...new Set(groupBy?.map(({ column }) => column))].map((column) => columnOf(sql, column))
  const order = orderBy.map((key) => sql`${columnOf(sql, key.column)} ${sql.literal(key.direction.toUpperCase())}`)
  const clauses = [
    ...(start === undefined ? [] : [where(sql, orderBy, start)]),
    ...(groups.length === 0 ? [] : [sql`GROUP BY ${list(groups)}`]),
    ...(order.length === 0 ? [] : [sql`ORDER BY ${list(order)}`]),
    sql`LIMIT ${limit > Number.MAX_SAFE_INTEGER ? sql.literal(noLimit) : limit}`
  ]
  const flat = (side: Statement<unknown>): Fragment => sql.unsafe(...side.compile())
  return {
    before: flat(sql`SELECT ${sql.literal(hints)}${list(groupBy === undefined ? [sql`t.*`, ...ours] : ours)} FROM (`),
    // The line break ends a comment on the SELECT's last line.
    after: flat(sql`\n) AS t ${sql.join(" ", false)(clauses)}`)
  }
}

const compilerOf = ({ shard }: Selected) => viewOf(shard.db)?.transforms.compiler

/** Makes each shard's statement. Shards with the same text and the same names share the work of writing it. */
export const wrapping = (outline: Outline): ((selected: Selected, index: number) => Read) => {
  let last: (ReturnType<typeof sidesOf> & { readonly selected: Selected }) | undefined
  return (selected, index) => {
    const { shard, statement, text } = selected
    if (last?.selected.text !== text || compilerOf(last.selected) !== compilerOf(selected)) {
      last = { ...sidesOf(outline, selected), selected }
    }
    return new Read(shard, index, shard.db`${last.before}${statement}${last.after}`, outline)
  }
}
