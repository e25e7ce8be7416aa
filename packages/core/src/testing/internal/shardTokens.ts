// The tokens that a server would make for the keys of `SortKey`, from the values of a script's rows.
import { Encoding } from "effect"
import type { KeyType } from "../../internal/shards/keyType.js"
import type { Behavior } from "./script.js"

const hex = (value: unknown): string =>
  Encoding.encodeHex(value instanceof Uint8Array ? value : String(value)).toUpperCase()

/** A number without the exponent that JS gives a small or a large one. */
export const numeral = (value: unknown): string =>
  typeof value === "number" || typeof value === "boolean"
    ? Number(value).toLocaleString("en-US", { useGrouping: false, maximumFractionDigits: 20 })
    : String(value)

/** A Date counts as UTC. */
const dateTime = (value: unknown): string =>
  (value instanceof Date ? value.toISOString() : String(value)).replace("T", " ").replace("Z", "")

const seconds = (value: unknown): string => {
  const [whole = "", fraction] = dateTime(value).split(".")
  return `${Date.parse(`${whole}Z`) / 1000}${fraction === undefined ? "" : `.${fraction}`}`
}

/** Like MySQL's default collation, it ignores case and accents, and does not pad. */
const weighed = (value: unknown): string => {
  const folded = String(value).normalize("NFD").replace(/\p{M}/gu, "").toLowerCase()
  return `fake_ai_ci::${hex(folded)}:${String(value)}`
}

const declared = (value: unknown, column: string, enums: Behavior["enums"]): string => {
  const position = enums?.[column]?.indexOf(String(value)) ?? -1
  if (position < 0)
    throw new Error(`its enums must list the values of ${column} in order, with ${JSON.stringify(value)}.`)
  return `${position + 1}:${String(value)}`
}

const byName: Readonly<Record<string, typeof declared>> = {
  number: numeral,
  float: (value) => String(value).replace("e+", "e"),
  datetime: dateTime,
  timestamp: seconds,
  text: weighed,
  binary: hex,
  enumeration: declared
}

export const tokenFor = (type: KeyType, column: string, value: unknown, enums: Behavior["enums"]): string | null => {
  if (value === null) return null
  const token = (byName[type.name] ?? String)(value, column, enums)
  if (type.isToken(token)) return token
  throw new Error(`${column} is ${JSON.stringify(String(value))}, which is no value for SortKey.${type.name}.`)
}
