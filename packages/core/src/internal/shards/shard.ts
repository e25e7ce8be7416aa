// One member of a set, and how to read from it.
import type { Statement } from "@effect/sql/Statement"
import type { Effect, Stream } from "effect"
import type { Database } from "../../Database.js"
import type { Column } from "../../Driver.js"
import { streamOf } from "../client.js"
import type { Declared, View } from "../declared.js"
import type { Fault } from "../failure.js"
import { toRows } from "../judge.js"
import { QueryImpl } from "../query.js"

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
  private readonly declared: Declared

  constructor(
    readonly shard: Shard,
    /** The shard's place in the order of names, which settles ties. */
    readonly index: number,
    statement: Statement<unknown>
  ) {
    this.declared = {
      view: { ...shard.view, transform: undefined },
      statement,
      kind: "read",
      options: undefined,
      columns: (columns) => (this.columns = columns)
    }
  }

  get rows(): Effect.Effect<ReadonlyArray<RawRow>, Fault> {
    return new QueryImpl(this.declared, toRows) as Effect.Effect<ReadonlyArray<RawRow>, Fault>
  }

  get stream(): Stream.Stream<RawRow, Fault> {
    return streamOf(this.declared) as Stream.Stream<RawRow, Fault>
  }

  /** What the rows call a column that the caller named: the transform applies, and the server ignores case. */
  nameOf(column: string): string {
    const { db } = this.shard
    const [quoted] = db`${db(column)}`.compile()
    const name = quoted.slice(1, -1).replaceAll("``", "`")
    return this.columns.find((one) => one.name.toLowerCase() === name.toLowerCase())?.name ?? name
  }

  typeOf(name: string): string | undefined {
    return this.columns.find((one) => one.name === name)?.type
  }
}
