import type { Driver } from "@effect-fanout/core/internal"
import Mysql2 from "mysql2"
import type { ColumnKind } from "../values/catalog.js"

/** MariaDB tells of its JSON, UUID and INET types only in these fields. */
interface Field extends Mysql2.FieldPacket {
  readonly extendedTypeName?: string
  readonly extendedFormat?: string
}

const binaryCharset = 63
const enumFlag = 256
const setFlag = 2048

const typeOf = ({ characterSet, columnType, extendedFormat, extendedTypeName, flags }: Field): string => {
  const name = extendedTypeName ?? extendedFormat ?? String(Reflect.get(Mysql2.Types, columnType ?? ""))
  if (/^(TINY|SHORT|INT24|LONG|LONGLONG)$/.test(name)) return "INTEGER"
  if (!/STRING|VARCHAR|BLOB/.test(name)) return name.toUpperCase().replace(/^NEW/, "")
  if (Number(flags) & enumFlag) return "ENUM"
  if (Number(flags) & setFlag) return "SET"
  return characterSet === binaryCharset ? "BINARY" : "TEXT"
}

export const toColumns = (fields: ReadonlyArray<Field> = [], nested: boolean): ReadonlyArray<Driver.Column> =>
  fields.map((field) => ({
    name: field.name,
    type: typeOf(field),
    computed: field.schema === "",
    table: nested ? field.table : undefined
  }))

const { DATE, DATETIME, FLOAT, JSON: json, TIMESTAMP, VECTOR } = Mysql2.Types
const corrected: ReadonlySet<number | undefined> = new Set([DATE, DATETIME, FLOAT, json, TIMESTAMP, VECTOR])

/** Whether mysql2 alone would change some of its values. */
export const isCorrected = (field: Field): boolean => corrected.has(field.columnType) || field.extendedFormat === "json"

/** As text, the server gives only six of its digits. */
export const isFloat = (field: unknown): boolean => (field as Field).columnType === FLOAT

const kinds: Readonly<Record<string, ColumnKind>> = {
  BINARY: "text",
  BIT: "bit",
  DATE: "date",
  DATETIME: "datetime",
  DECIMAL: "decimal",
  DOUBLE: "double",
  ENUM: "text",
  FLOAT: "float",
  INTEGER: "integer",
  JSON: "json",
  SET: "text",
  TEXT: "text",
  TIME: "time",
  TIMESTAMP: "timestamp"
}

/** The `decimals` of a DOUBLE that has no fixed number of them. */
const floating = 31

export const kindOf = (field: Field): ColumnKind => {
  const kind = kinds[typeOf(field)] ?? "other"
  return kind === "double" && field.decimals < floating ? "rounded" : kind
}
