// Asks the server for the columns of tables. It prepares a SELECT and does not run it: that waits for no row or table
// lock, and unlike SHOW COLUMNS on MySQL, it does not fix the snapshot of an open transaction.
import type { Driver, TableName } from "@effect-fanout/core/internal"
import { Array as Arr, Effect } from "effect"
import { escapeId, type FieldPacket } from "mysql2"
import type { TableColumns } from "../values/catalog.js"
import { kindOf } from "../wire/columns.js"
import { isRefusal } from "../wire/failure.js"
import type { Wire } from "../wire/wire.js"

const lockErrors: ReadonlyArray<number | undefined> = [1205, 1213]
const tooManyStatements = 1461

const quoted = ({ name, schema }: TableName): string =>
  (schema === undefined ? "" : `${escapeId(schema, true)}.`) + escapeId(name, true)

const columnsIn = (fields: ReadonlyArray<FieldPacket>): TableColumns =>
  new Map(fields.map((field) => [field.name.toLowerCase(), kindOf(field)]))

/** In the order of `tables`. It fails only as the statement that needs them would have. */
export const describe = (
  wire: Wire,
  tables: ReadonlyArray<TableName>,
  prepares: boolean
): Effect.Effect<ReadonlyArray<TableColumns>, Driver.Failure> => {
  const oneByOne = () =>
    Effect.map(
      Effect.forEach(tables, (one) => describe(wire, [one], prepares)),
      Arr.flatten
    )
  return Effect.matchEffect(wire.fieldsOf(`SELECT * FROM ${tables.map(quoted).join()} LIMIT 0`, prepares), {
    onSuccess: (fields) => {
      if (tables.length === 1) return Effect.succeed([columnsIn(fields)])
      const groups = tables.map(({ name }) => fields.filter(({ table }) => table.toLowerCase() === name.toLowerCase()))
      return groups.flat().length === fields.length ? Effect.succeed(groups.map(columnsIn)) : oneByOne()
    },
    onFailure: (failure) => {
      if (!isRefusal(failure) || lockErrors.includes(failure.errno)) return Effect.fail(failure)
      if (prepares && failure.errno === tooManyStatements) return describe(wire, tables, false)
      return tables.length === 1 ? Effect.succeed([undefined]) : oneByOne()
    }
  })
}
