// Writes bound values in the form that each protocol takes.
import type { Usage } from "@effect-fanout/core/internal"
import Mysql2 from "mysql2"
import { Typed, type Value } from "./bind.js"
import type { ColumnKind } from "./catalog.js"
import { toWallClock, type Zone } from "./dates.js"

export interface Dialect {
  readonly mayKeepBackslashes: boolean
  readonly zone: Zone
}

const special = /['\\]/

const quote = (text: string, { mayKeepBackslashes }: Dialect): string => {
  if (!special.test(text)) return `'${text}'`
  const quoted = `'${text.replace(/['\\]/g, "$&$&")}'`
  // This gives the same string in every SQL mode. So would hex, but not in the connection's collation.
  return mayKeepBackslashes && text.includes("\\") ? String.raw`REPLACE(${quoted}, '\\', LEFT('\\', 1))` : quoted
}

const datetime = (text: string): string => `TIMESTAMP'${text}'`

const literal = (value: Value, dialect: Dialect): string => {
  if (typeof value === "string") return quote(value, dialect)
  if (typeof value !== "object" || value === null) return String(value)
  if (value instanceof Typed) {
    if (value.type === "datetime") return datetime(value.text)
    return value.type === "json" || value.type === "time" ? quote(value.text, dialect) : value.text
  }
  if (Buffer.isBuffer(value)) return `_binary X'${value.toString("hex")}'`
  if (!Array.isArray(value)) return datetime(toWallClock(value as Date, dialect.zone))
  return value.map((item) => (Array.isArray(item) ? `(${literal(item, dialect)})` : literal(item, dialect))).join(", ")
}

/** The statement with its values written in. */
export const toText = (usage: Usage, values: ReadonlyArray<Value>, dialect: Dialect): string => {
  const { hasConditionalValue, pieces } = usage
  let text = pieces[0] as string
  for (let at = 0; at < values.length; at++) {
    const written = literal(values[at] as Value, dialect)
    if (hasConditionalValue && written.includes("*/")) {
      throw new TypeError("A value would end the /*! comment that it is in. Move its placeholder out of the comment.")
    }
    text += written + (pieces[at + 1] as string)
  }
  return text
}

const { DOUBLE, JSON: json, LONGLONG, NEWDECIMAL, TIME } = Mysql2.TypedParameter

/** `beside` is the column that the value stands alone beside. */
export const toParameter = (value: Value, beside: ColumnKind | undefined): unknown => {
  // Left to itself, mysql2 sends a number as a DOUBLE, which is cheaper, and exact for an integer column.
  if (typeof value === "number") return beside === "integer" ? value : LONGLONG(value)
  if (!(value instanceof Typed)) return value
  if (value.type === "datetime") return value.text
  if (value.type === "time") return TIME(value.text)
  if (value.type === "double") return DOUBLE(Number(value.text))
  return value.type === "json" ? json(value.text) : NEWDECIMAL(value.text)
}
