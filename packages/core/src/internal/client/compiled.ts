// A query builder's query runs as a statement of a view that has the builder's row mapping.
import { Effect, Predicate, type Stream } from "effect"
import type { Compiled } from "../../Compiled.js"
import type { Rejected } from "../../Errors.js"
import { mapBatches } from "../host/streams.js"
import { invalid } from "../outcome/errors.js"
import type { TransformRows } from "../outcome/verdict.js"
import type { View } from "../statement/queryInput.js"

export type Rows = ReadonlyArray<unknown>

export const isCompiled = (value: unknown): value is Compiled<unknown> =>
  (value as Partial<Compiled<unknown>> | undefined)?._tag === "Compiled"

export const notARead = (): Rejected => invalid("The query builder made this query as a write. Run it with db.write.")

/** Why this cannot be run, if it is a builder's query that was passed as it is. */
export const uncompiled = (value: unknown): Rejected | undefined =>
  Predicate.hasProperty(value, "toSQL") || Predicate.hasProperty(value, "toOperationNode")
    ? invalid("A query builder's query must be passed through fromDrizzle(query) or fromKysely(kysely, query).")
    : undefined

export const mapAsync = ({ mapRowsAsync }: Compiled<unknown>, rows: Rows): Effect.Effect<Rows> =>
  mapRowsAsync === undefined ? Effect.succeed(rows) : Effect.promise(() => mapRowsAsync(rows))

export const mapStreamAsync = <E>(
  compiled: Compiled<unknown>,
  rows: Stream.Stream<unknown, E>
): Stream.Stream<unknown, E> =>
  compiled.mapRowsAsync === undefined ? rows : mapBatches(rows, (batch) => mapAsync(compiled, batch))

export const viewFor = (view: View, compiled: Compiled<unknown>, table?: Pick<Compiled<unknown>, "mapRows">): View => ({
  ...view,
  transform: (table ?? compiled).mapRows as TransformRows,
  builder: { rowsAsArray: table === undefined && compiled.rowsAsArray, datesAsText: compiled.datesAsText }
})
