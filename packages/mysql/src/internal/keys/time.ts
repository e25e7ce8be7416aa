// Dates and times. Their tokens are the server's own text, since a JS Date has no microseconds. They ask for all six
// digits, since MySQL sorts a computed value by more than it shows.
import type { KeyType } from "@effect-fanout/core/internal"
import { compareDecimals, compareText, keyType, refused } from "./keyType.js"
import { number } from "./scalar.js"

const midnight = "0000-00-00 00:00:00.000000"
const inFull = (token: string) => token + midnight.slice(token.length)

/** Old tables hold dates such as 0000-00-00 and 2020-02-31, which MySQL no longer accepts in a statement or a CAST. */
const isInCalendar = (token: string): boolean => {
  const date = token.slice(0, 10)
  return !date.startsWith("0000") && new Date(date).toJSON()?.startsWith(date)
}

/**
 * Counts days in a calendar of 13 months of 32 days, which has a place for every date that a table can hold, and adds
 * the time's digits. From 1950 to 2129 that is a safe integer. Each operator costs the server more than an EXTRACT.
 */
export const ordinal: NonNullable<KeyType["ordinal"]> = {
  name: "datetime ordinal",
  ranking: number.ranking,
  token: (sql, column) => {
    const part = (unit: string) => sql`EXTRACT(${sql.literal(unit)} FROM ${column})`
    const days = sql`((${part("YEAR")} - 2040) * 13 + ${part("MONTH")}) * 32 + ${part("DAY")}`
    return sql`(${days}) * 240000000000 + ${part("HOUR_MICROSECOND")}`
  }
}

const written: KeyType["token"] = (sql, column) =>
  sql`COALESCE(CAST(CAST(${column} AS DATETIME(6)) AS CHAR), CAST(${column} AS CHAR))`

/** An expression such as GREATEST can make of a date that is in no calendar a value that is NULL only for some purposes. */
const incomparable: KeyType["token"] = (sql, column) =>
  sql`(NOT (${column} <=> NULL) AND ((${column} < '2000-01-01') IS NULL OR CAST(${column} AS CHAR) IS NULL))`

const outOfCalendar = {
  reason: "value",
  detail: "the server cannot compare what an expression made of a date such as 0000-00-00. Page by a stored column"
} as const

const compareDates = (a: string, b: string) =>
  a.length === b.length ? compareText(a, b) : compareText(inFull(a), inFull(b))

export const datetime: KeyType = keyType("datetime", {
  tokenIsValue: true,
  ordinal,
  token: written,
  cursorToken: (sql, column) => sql`IF(${incomparable(sql, column)}, '!', ${written(sql, column)})`,
  incomparable,
  isToken: (text) => /^\d{4}-(0\d|1[0-2])-([0-2]\d|3[01])( ([01]\d|2[0-3])(:[0-5]\d){2}(\.\d{1,6})?)?$/.test(text),
  condition: (sql, column, operator, token) => {
    if (isInCalendar(token)) return sql`${column} ${sql.literal(operator)} ${token}`
    if (inFull(token) === midnight) return sql`${column} ${sql.literal(operator)} 0`
    const text = sql`CAST(${column} AS CHAR)`
    return sql`CONCAT(${text}, SUBSTRING(${midnight}, CHAR_LENGTH(${text}) + 1)) ${sql.literal(operator)} ${inFull(token)}`
  },
  ranking: () => ({ rank: (token) => (token === refused ? outOfCalendar : token), compare: compareDates })
})

export const time: KeyType = keyType("time", {
  tokenIsValue: true,
  token: (sql, column) => sql`CAST(CAST(${column} AS TIME(6)) AS CHAR)`,
  isToken: (text) => /^-?\d{2,3}(:[0-5]\d){2}(\.\d{1,6})?$/.test(text),
  // MySQL misreads some values when it takes the parameter itself for a TIME.
  condition: (sql, column, operator, token) =>
    sql`${column} ${sql.literal(operator)} CAST(CAST(${token} AS CHAR) AS TIME(6))`,
  ranking: () => ({ rank: (token) => token.replaceAll(":", ""), compare: compareDecimals })
})

const day = 86_400

const ambiguous = {
  reason: "value",
  detail: `a value lies where the clocks go back, and MySQL cannot tell its instant. Set time_zone to "+00:00" in sessionVariables`
} as const

/** The token is seconds since 1970. Local time differs between shards, and repeats when the clocks go back. */
export const timestamp: KeyType = keyType("timestamp", {
  token: (sql, column) => {
    // MySQL passes a TIMESTAMP out of a derived table as local time, which loses the instant when that is ambiguous.
    const repeats = sql`LOCATE('MariaDB', VERSION()) = 0
      AND UNIX_TIMESTAMP(${column} + INTERVAL 2 HOUR) - UNIX_TIMESTAMP(${column} - INTERVAL 2 HOUR) > 4 * 3600`
    const seconds = sql`IF(${column} <=> NULL, NULL, COALESCE(UNIX_TIMESTAMP(${column}), 0))`
    return sql`IF(${repeats}, '!', CAST(${seconds} AS CHAR))`
  },
  isToken: (text) => /^\d{1,10}(\.\d{1,6})?$/.test(text),
  condition: (sql, column, operator, token) => {
    const instant = sql`CAST(${token} AS DECIMAL(16, 6))`
    const exact = sql`${column} IS NOT NULL AND COALESCE(UNIX_TIMESTAMP(${column}), 0) ${sql.literal(operator)} ${instant}`
    // Close to the ends of the type's range, FROM_UNIXTIME gives NULL.
    if (Number(token) < 2 * day || Number(token) > 2 ** 31 - 2 * day) return sql`(${exact})`
    // An index can only be searched by local time. Within a day of a change of the clocks, that needs a margin.
    const local = (days: number) => sql`FROM_UNIXTIME(${instant} + ${sql.literal(String(days * day))})`
    const steady = sql`TIMESTAMPDIFF(SECOND, ${local(-1)}, ${local(1)}) = ${sql.literal(String(2 * day))}`
    const from = sql`${column} >= IF(${steady}, ${local(0)}, ${local(-1)})`
    const to = sql`${column} <= IF(${steady}, ${local(0)}, ${local(1)})`
    return sql`(${operator === ">" ? from : operator === "<" ? to : sql`${from} AND ${to}`} AND ${exact})`
  },
  ranking: () => ({ rank: (token) => (token === refused ? ambiguous : token), compare: compareDecimals })
})
