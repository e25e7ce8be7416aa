// One member of a set, and how to read from it.
import type { Statement } from "@effect/sql/Statement"
import type { Effect, Scope } from "effect"
import type { Database } from "../../Database.js"
import type { Column } from "../../Driver.js"
import type { QueryInput, View } from "../statement/queryInput.js"
import type { Fault } from "../outcome/errors.js"
import { toRows } from "../outcome/verdict.js"
import { QueryImpl } from "../statement/query.js"
import { type Reader, readerOf, type Room } from "../statement/rowBuffer.js"

export interface Shard {
  readonly name: string
  readonly db: Database
  readonly view: View
}

export type RawRow = Readonly<Record<string, unknown>>

/** One statement on one shard. Its rows keep the server's column names, so that ours among them can be found. */
export class Read {
  /** Empty until the server has answered, and with a driver that does not tell. */
  columns: ReadonlyArray<Column> = []
  private readonly input: QueryInput

  constructor(
    readonly shard: Shard,
    /** The shard's place in the order of names, which settles ties. */
    readonly index: number,
    statement: Statement<unknown>,
    /** Asks the driver to keep our columns apart from the caller's, which saves a copy of each row. */
    nested = false
  ) {
    this.input = {
      view: { ...shard.view, transform: undefined },
      statement,
      declared: "read",
      method: "execute",
      nested,
      columns: (columns) => (this.columns = columns)
    }
  }

  get rows(): Effect.Effect<ReadonlyArray<RawRow>, Fault> {
    return new QueryImpl(this.input, toRows) as Effect.Effect<ReadonlyArray<RawRow>, Fault>
  }

  reader(room: Room): Effect.Effect<Reader, Fault, Scope.Scope> {
    return readerOf(this.input, room)
  }

  /** What the rows call a column that the caller named: the transform applies, and the server ignores case. */
  nameOf(column: string): string {
    const { db } = this.shard
    const [quoted] = db`${db(column)}`.compile()
    const name = quoted.slice(1, -1).replaceAll("``", "`")
    return this.columns.find((one) => one.name.toLowerCase() === name.toLowerCase())?.name ?? name
  }

  typeOf(name: string): string | undefined {
    return this.columnOf(name)?.type
  }

  tableOf(name: string): string | undefined {
    return this.columnOf(name)?.table
  }

  private columnOf(name: string): Column | undefined {
    return this.columns.find((one) => one.name === name)
  }
}

/**
 * The part of a row that holds a table's columns. A row that is not nested has one part. The caller's columns are
 * usually under `t` and ours under no name, and V8 reads a constant name faster.
 */
export const partOf = (row: RawRow, table: string | undefined): RawRow =>
  (table === undefined ? row : table === "t" ? row.t : table === "" ? row[""] : row[table]) as RawRow
