// One member of a set, and how to read from it.
import type { Statement } from "@effect/sql/Statement"
import { Effect } from "effect"
import type { Database } from "../client/database.js"
import type { Column } from "../driver/driver.js"
import type { Fault } from "../outcome/errors.js"
import { toRows } from "../outcome/verdict.js"
import { QueryImpl } from "../statement/query.js"
import type { QueryInput, View } from "../statement/queryInput.js"
import type { Outline } from "./outline.js"

/** Runs an effect that only reads on one of a shard's replicas. Unless it is `hedged`, it runs on one at a time. */
export type OnReplica = <A, E, R>(effect: Effect.Effect<A, E, R>, hedged: boolean) => Effect.Effect<A, E | Fault, R>

export interface Shard {
  readonly name: string
  readonly db: Database
  /** For the set's own reads. Its target is a copy of the database's, by which they are told from the caller's. */
  readonly view: View
  /** Set when the call reads from replicas, and this shard has some. */
  readonly onReplica?: OnReplica | undefined
}

export type RawRow = Readonly<Record<string, unknown>>

/** What the server calls a column that the caller named, once the transform for identifiers has been applied. */
export const serverName = ({ db }: Shard, column: string): string =>
  db`${db(column)}`.compile()[0].slice(1, -1).replaceAll("``", "`")

type Told = (columns: ReadonlyArray<Column>) => void

/** Each read, by the listener for columns that its request carries. FakeServer follows its outline in place of its SQL. */
export const readsByListener: WeakMap<Told, Read> = new WeakMap()

/** One statement on one shard. Its rows keep the server's column names, so that ours among them can be found. */
export class Read {
  /** Empty until the server has answered, and with a driver that does not tell. */
  columns: ReadonlyArray<Column> = []

  constructor(
    readonly shard: Shard,
    /** The shard's place in the order of names, which settles ties. */
    readonly index: number,
    private readonly statement: Statement<unknown>,
    readonly outline: Outline
  ) {}

  get rows(): Effect.Effect<ReadonlyArray<RawRow>, Fault> {
    return this.send((input) => new QueryImpl(input, toRows) as Effect.Effect<ReadonlyArray<RawRow>, Fault>, true)
  }

  /** `use` sends the statement and waits for its first answer. On replicas it may be called for several. */
  send<A, R>(use: (input: QueryInput) => Effect.Effect<A, Fault, R>, hedged: boolean): Effect.Effect<A, Fault, R> {
    const { onReplica } = this.shard
    if (onReplica === undefined) return use(this.inputFor((columns) => (this.columns = columns)))
    // In a migration two replicas can differ, so only the columns of the one that answered are kept.
    const attempt = Effect.suspend(() => {
      let columns: ReadonlyArray<Column> = []
      return Effect.map(use(this.inputFor((told) => (columns = told))), (value) => ({ columns, value }))
    })
    return Effect.map(onReplica(attempt, hedged), ({ columns, value }) => {
      this.columns = columns
      return value
    })
  }

  /** What the rows call a column that the caller named. The server ignores case. */
  nameOf(column: string): string {
    const name = serverName(this.shard, column)
    return this.columns.find((one) => one.name.toLowerCase() === name.toLowerCase())?.name ?? name
  }

  typeOf(name: string): string | undefined {
    return this.columnOf(name)?.type
  }

  isComputed(name: string): boolean {
    return this.columnOf(name)?.computed === true
  }

  tableOf(name: string): string | undefined {
    return this.columnOf(name)?.table
  }

  private columnOf(name: string): Column | undefined {
    return this.columns.find((one) => one.name === name)
  }

  private inputFor(columns: Told): QueryInput {
    const { outline, shard, statement } = this
    // The driver keeps our columns apart from the caller's, which saves a copy of each row.
    const nested = outline.groupBy === undefined && outline.outputs.length > 0
    readsByListener.set(columns, this)
    const view = { ...shard.view, transform: undefined }
    return { view, statement, declared: "read", method: "execute", nested, columns }
  }
}

/**
 * The part of a row that holds a table's columns. A row that is not nested has one part. The caller's columns are
 * usually under `t` and ours under no name, and V8 reads a constant name faster.
 */
export const partOf = (row: RawRow, table: string | undefined): RawRow =>
  (table === undefined ? row : table === "t" ? row.t : table === "" ? row[""] : row[table]) as RawRow
