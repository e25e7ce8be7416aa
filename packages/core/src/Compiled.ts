/**
 * A query builder's query, as text and values with the builder's own way to read rows. `fromDrizzle` and `fromKysely`
 * of `@effect-fanout/mysql` make them. Only the author of another such adapter needs the members.
 */

/** It belongs to no client: `db.query`, `db.write`, `db.stream` and the calls of `Shards` take it for a statement. */
export interface Compiled<out Row> {
  readonly _tag: "Compiled"
  /** With `?` for each value. */
  readonly sql: string
  readonly params: ReadonlyArray<unknown>
  /** The builder made it as a write, so the calls that read refuse it. */
  readonly writes: boolean
  /** Whether `mapRows` takes each row as an array of values. */
  readonly rowsAsArray: boolean
  /** Whether `mapRows` takes DATE, DATETIME and TIMESTAMP values as the server's text. */
  readonly datesAsText: boolean
  /** Maps a result, or one batch of a stream. It takes the place of the client's `transformResultNames`. */
  readonly mapRows: (rows: ReadonlyArray<object>) => ReadonlyArray<Row>
  /** A further step after `mapRows`, for a builder whose mapping is asynchronous. */
  readonly mapRowsAsync?: ((rows: ReadonlyArray<unknown>) => Promise<ReadonlyArray<Row>>) | undefined
  /** The same read, for a merge to use as a derived table. */
  readonly asTable: () => Table<Row>
}

/** A SELECT whose columns have distinct names. It binds the same `params`. */
export interface Table<out Row> {
  readonly sql: string
  /** The column that holds a field of the row. */
  readonly columnOf: (field: string) => string
  /** Takes rows as objects. A group's row has only some of the columns. */
  readonly mapRows: (rows: ReadonlyArray<object>) => ReadonlyArray<Row>
}
