// What the key types have in common.
import type { KeyType, Ranking } from "@effect-fanout/core/internal"
import { BigDecimal } from "effect"

/** The key that orders each family of columns. */
const keyFor: Readonly<Record<string, string>> = {
  INTEGER: "number",
  DECIMAL: "number",
  YEAR: "number",
  FLOAT: "float",
  DOUBLE: "float",
  DATE: "datetime",
  DATETIME: "datetime",
  TIMESTAMP: "timestamp",
  TIME: "time",
  TEXT: "text",
  BINARY: "binary",
  ENUM: "enumeration"
}

export const keyType = (
  name: string,
  parts: Pick<
    KeyType,
    "token" | "isToken" | "condition" | "ranking" | "ordinal" | "cursorToken" | "incomparable" | "tokenIsValue"
  >
): KeyType => ({
  ...parts,
  name,
  hasExtremes: true,
  refusal: (type) => {
    const fitting = keyFor[type]
    if (fitting === name) return undefined
    return fitting === undefined
      ? `its type, ${type}, cannot be ordered exactly outside the server. Select it with a CAST to another type`
      : `its type is ${type}, which takes SortKey.${fitting} and not SortKey.${name}`
  }
})

/** What a token's SQL gives for a value that has no exact place. */
export const refused = "!"

export const compareText = (a: string, b: string): number => (a < b ? -1 : a > b ? 1 : 0)

const wholeDigits = (decimal: string): number => {
  const point = decimal.indexOf(".")
  return point < 0 ? decimal.length : point
}

/** Decimals of any length. Most are positive and start with a digit other than 0, and those need no parsing. */
export const compareDecimals = (a: string, b: string): number => {
  if (a === b) return 0
  const zero = 48
  if (a.charCodeAt(0) > zero && b.charCodeAt(0) > zero) {
    const wider = wholeDigits(a) - wholeDigits(b)
    if (wider !== 0) return wider
    if (a.length === b.length) return compareText(a, b)
  }
  // Rounding to a double can make two values equal, but cannot swap them.
  return Number(a) - Number(b) || BigDecimal.Order(BigDecimal.unsafeFromString(a), BigDecimal.unsafeFromString(b))
}

/** For tokens that can be compared as they are. */
export const byTokens =
  (compare: Ranking["compare"]): KeyType["ranking"] =>
  () => ({ rank: (token) => token, compare })
