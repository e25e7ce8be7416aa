import type { Driver } from "@effect-fanout/core/internal"
import Mysql2 from "mysql2"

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
