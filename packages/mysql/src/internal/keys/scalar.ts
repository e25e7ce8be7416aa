// Numbers, and ENUM, which sorts as one.
import type { KeyType } from "@effect-fanout/core/internal"
import { byTokens, compareDecimals, keyType } from "./keyType.js"

export const number: KeyType = keyType("number", {
  tokenIsValue: true,
  token: (sql, column) => sql`CAST(${column} AS CHAR)`,
  isToken: (text) => /^-?\d{1,65}(\.\d{1,38})?$/.test(text),
  condition: (sql, column, operator, token) => {
    const [whole = "", { length: scale } = ""] = token.split(".")
    // Without the cast, a DECIMAL would be compared with the string as a DOUBLE.
    const value = sql`CAST(${token} AS DECIMAL(65, ${sql.literal(String(scale))}))`
    const plain = sql`${column} ${sql.literal(operator)} ${value}`
    if (scale === 0 || scale > 30 || whole.length >= 35) return plain
    // MySQL sorts a quotient by the digits that it shows, and compares it by more. The plain parts are for the index.
    const shown = sql`CAST(CAST(${column} AS CHAR) AS DECIMAL(65, 30)) ${sql.literal(operator)} ${value}`
    if (operator !== "=") return sql`(${plain} AND ${shown})`
    const step = sql.literal(`0.${"1".padStart(scale, "0")}`)
    const near = sql`${column} > ${value} - ${step} AND ${column} < ${value} + ${step} AND ${column} <> ${value}`
    return sql`(${plain} OR (${near} AND ${shown}))`
  },
  ranking: byTokens(compareDecimals)
})

export const float: KeyType = keyType("float", {
  tokenIsValue: true,
  // A FLOAT alone is written with six digits.
  token: (sql, column) => sql`CAST(${column} + 0e0 AS CHAR)`,
  isToken: (text) => /^-?[\d.]+(e-?\d+)?$/.test(text) && Number.isFinite(Number(text)),
  condition: (sql, column, operator, token) => sql`${column} ${sql.literal(operator)} (${token} + 0e0)`,
  ranking: byTokens((a, b) => Number(a) - Number(b))
})

const positionOf = (token: string) => Number.parseInt(token)

/** The token is `position:label`. The label shows up shards whose lists differ. */
export const enumeration: KeyType = {
  ...keyType("enumeration", {
    token: (sql, column) => sql`CONCAT(${column} + 0, ':', CAST(${column} AS CHAR))`,
    isToken: (text) => /^\d{1,5}:/.test(text),
    condition: (sql, column, operator, token) => sql`${column} + 0 ${sql.literal(operator)} ${positionOf(token)}`,
    ranking: () => {
      const seen = new Set<string>()
      const taken = new Set<string | number>()
      return {
        rank: (token) => {
          if (seen.has(token)) return token
          const [position, label] = [positionOf(token), token.slice(token.indexOf(":") + 1)]
          if (taken.has(position) || taken.has(label)) {
            return { reason: "mismatch", detail: "its ENUM lists the values differently than on another shard" }
          }
          seen.add(token)
          // Position 0 is the empty string that stands for a bad value, and the list may hold an empty string too.
          if (position !== 0) taken.add(position).add(label)
          return token
        },
        compare: (a, b) => positionOf(a) - positionOf(b)
      }
    }
  }),
  hasExtremes: false
}
