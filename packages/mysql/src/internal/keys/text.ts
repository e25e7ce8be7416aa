// Strings. The server gives each value's weight in its collation, and weights compare byte by byte.
import type { KeyType, Ranking } from "@effect-fanout/core/internal"
import type { Fragment } from "@effect/sql/Statement"
import { compareText, keyType, refused } from "./keyType.js"

const tooLong = {
  reason: "value",
  detail: "a value is too long for the server to sort by all of it. Raise max_sort_length in sessionVariables"
} as const

const unsendable = {
  reason: "value",
  detail: "a value has characters that the connection's character set lacks, so no cursor can hold it. Use utf8mb4"
} as const

export const binary: KeyType = keyType("binary", {
  // Up to four bytes of a sort key hold the value's length.
  token: (sql, column) => sql`IF(LENGTH(${column}) + 4 > @@max_sort_length, '!', CAST(HEX(${column}) AS CHAR))`,
  isToken: (text) => /^([\dA-F]{2})*$/.test(text),
  condition: (sql, column, operator, token) => sql`${column} ${sql.literal(operator)} UNHEX(${token})`,
  ranking: () => ({ rank: (token) => (token === refused ? tooLong : token), compare: compareText })
})

const irreproducible = [
  // These pad each of several levels by itself.
  /uca1400_.*(as_c[is]|ai_cs)$|_w2$|_czech_cs$/,
  // In these, ORDER BY, comparisons and weights do not always agree.
  /^(big5|cp932|eucjpms|euckr|gb18030|gb2312|gbk|sjis|ujis)_|^tis620_thai|^latin7_(general|estonian)/
]

/** `collation:weight of the padding:weight:value`. A NO PAD collation has no padding. */
const form = /^(\w+):([\dA-F]*):([\dA-F]*):/

const ranking = (): Ranking => {
  let collation: string | undefined
  let padding = ""
  let padsWithZeros = false
  return {
    rank: (token) => {
      const [, its, pad = "", weight = ""] = form.exec(token) ?? []
      if (its === undefined) return token === "?" ? unsendable : tooLong
      if (its !== collation) {
        if (collation !== undefined) {
          return { reason: "mismatch", detail: `its collation is ${its}, and elsewhere it is ${collation}` }
        }
        if (irreproducible.some((pattern) => pattern.test(its))) {
          return { reason: "value", detail: `the order of ${its} cannot be reproduced. Select it with another COLLATE` }
        }
        collation = its
        padding = pad
        padsWithZeros = its.includes("_nopad_")
      }
      if (padsWithZeros && token.endsWith("\0") && weight.endsWith("00")) {
        return { reason: "value", detail: `a value ends in NUL, which ${its} sorts and compares differently` }
      }
      return weight
    },
    compare: (a, b) => compareText(a.padEnd(b.length, padding), b.padEnd(a.length, padding))
  }
}

const token: KeyType["token"] = (sql, column) => {
  const weight = sql`WEIGHT_STRING(${column})`
  const empty = sql`LEFT(${column}, 0)`
  const space = sql`CONCAT(${empty}, ' ')`
  const padding = sql`IF(${space} = ${empty}, HEX(WEIGHT_STRING(${space})), '')`
  // MySQL's 0900 collations sort by the whole value. Others may count four bytes for each character.
  const cut = sql`GREATEST(CHAR_LENGTH(${column}) * 4, LENGTH(${weight})) >= @@max_sort_length
      AND LOCATE('_0900_', COLLATION(${column})) = 0`
  const parts = [sql`COLLATION(${column})`, padding, sql`HEX(${weight})`, column]
  const joined = sql.join(", ':', ", false)(parts.map((part) => sql`CAST(${part} AS CHAR)`))
  return sql`IF(${cut}, '!', CONCAT(${joined}))`
}

export const text: KeyType = keyType("text", {
  token,
  // A character that the connection lacks arrives as "?", and the next page would start in the wrong place.
  cursorToken: (sql, column) => {
    const bytes = (value: Fragment) => sql`CAST(CONVERT(${value} USING utf8mb4) AS BINARY)`
    return sql`IF(${bytes(column)} <> ${bytes(sql`CAST(${column} AS CHAR)`)}, '?', ${token(sql, column)})`
  },
  isToken: (token) => form.test(token),
  condition: (sql, column, operator, token) => sql`${column} ${sql.literal(operator)} ${token.replace(form, "")}`,
  ranking
})
