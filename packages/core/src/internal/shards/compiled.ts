// Lets a merge take a query builder's query. The merge sees a plain statement, on a shard that names columns and maps
// rows as the builder does.
import type { Constructor } from "@effect/sql/Statement"
import { Effect } from "effect"
import type { Compiled, Table } from "../../Compiled.js"
import type { Database } from "../client/database.js"
import { viewOf } from "../client/client.js"
import { mapAsync, type Rows, viewFor } from "../client/compiled.js"
import { plainConstructor } from "../client/plainStatement.js"
import type { RawRow, Shard } from "./shard.js"

export interface Built {
  readonly compiled: Compiled<unknown>
  readonly table: Table<unknown>
}

/** The builder's names take the place of the client's `transformQueryNames`. */
export const shardFor = (shard: Shard, { compiled, table }: Built): Shard => {
  const view = viewFor(shard.view, compiled, table)
  const compiler = viewOf(shard.db)?.transforms.compiler.withoutTransform
  const plain = compiler === undefined ? shard.db : plainConstructor(compiler, () => view)
  const sql = (first: TemplateStringsArray | string, ...values: Array<unknown>) =>
    typeof first === "string" ? plain(table.columnOf(first)) : plain(first, ...values)
  return { ...shard, view, db: Object.assign(sql as Constructor, shard.db, plain) as Database }
}

/** What the builder, if there is one, still has to do to the merged rows. */
export const finishRows = (built: Built | undefined, rows: Rows): Effect.Effect<Rows> =>
  built === undefined ? Effect.succeed(rows) : mapAsync(built.compiled, rows)

/** A group's keys, minimums and maximums are values of the builder's columns. Pairs each one's name with its field. */
export type Fields = ReadonlyArray<readonly [name: string, field: string]>

type Groups = ReadonlyArray<RawRow>

/** For each field, its value in every group, as a row of the builder. */
const valuesOf = ({ table }: Built, fields: Fields, groups: Groups): ReadonlyArray<Rows> =>
  fields.map(([name, field]) => {
    const column = table.columnOf(field)
    return table.mapRows(groups.map((group) => ({ [column]: group[name] })))
  })

const withValues = (fields: Fields, groups: Groups, values: ReadonlyArray<Rows>): Groups =>
  groups.map((group, at) => {
    const mapped = { ...group }
    for (const [index, [name, field]] of fields.entries()) {
      const row = values[index]?.[at] as RawRow
      if (field in row) mapped[name] = row[field]
    }
    return mapped
  })

export const finishGroups = (built: Built | undefined, fields: Fields, groups: Groups): Effect.Effect<Groups> =>
  built === undefined
    ? Effect.succeed(groups)
    : Effect.map(
        Effect.forEach(valuesOf(built, fields, groups), (rows) => mapAsync(built.compiled, rows)),
        (values) => withValues(fields, groups, values)
      )

/** For a `having` function, which cannot wait for a mapping that is asynchronous. */
export const mapGroup = (built: Built | undefined, fields: Fields, group: RawRow): RawRow =>
  built === undefined ? group : (withValues(fields, [group], valuesOf(built, fields, [group]))[0] as RawRow)
