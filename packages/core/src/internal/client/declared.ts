// db.query, db.write and db.stream, of a statement or of a query builder's query.
import type { Statement } from "@effect/sql/Statement"
import { Effect, Stream } from "effect"
import type { Compiled } from "../../Compiled.js"
import type { Rejected } from "../../Errors.js"
import type { Done } from "../../Verdict.js"
import type { Fault } from "../outcome/errors.js"
import { toDone, toRows } from "../outcome/verdict.js"
import { type Project, QueryImpl } from "../statement/query.js"
import type { QueryInput, ReadOptions, SendOptions, View } from "../statement/queryInput.js"
import { streamOf } from "../statement/rowBuffer.js"
import { isCompiled, mapAsync, mapStreamAsync, notARead, type Rows, uncompiled, viewFor } from "./compiled.js"
import { PlainStatement } from "./plainStatement.js"

type Runnable = Statement<unknown> | Compiled<unknown>

const inputOf = (
  view: View,
  source: Runnable,
  declared: "read" | "write",
  method: QueryInput["method"],
  options: QueryInput["options"]
): QueryInput =>
  isCompiled(source)
    ? { view: viewFor(view, source), statement: view.sql.unsafe(source.sql, source.params), declared, method, options }
    : { view, statement: source, declared, method, options }

const refusalOf = (source: Runnable, reads: boolean): Rejected | undefined => {
  if (isCompiled(source)) return reads && source.writes ? notARead() : undefined
  return source instanceof PlainStatement ? undefined : uncompiled(source)
}

/** A query with a step of its own around it, so a fan-out must give it a fiber. */
class Wrapped<A> extends QueryImpl<A> {
  constructor(
    input: QueryInput,
    project: Project<A>,
    private readonly wrap: (query: Effect.Effect<A, Fault>) => Effect.Effect<A, Fault>
  ) {
    super(input, project)
  }

  override get needsFiber(): boolean {
    return true
  }

  override commit(): Effect.Effect<A, Fault> {
    return this.wrap(super.commit())
  }
}

export const read = (view: View, source: Runnable, options: ReadOptions | undefined): QueryImpl<Rows> => {
  const input = inputOf(view, source, "read", "execute", options)
  const refusal = refusalOf(source, true)
  if (refusal !== undefined) return new Wrapped<Rows>(input, toRows, () => Effect.fail(refusal))
  if (!isCompiled(source) || source.mapRowsAsync === undefined) return new QueryImpl<Rows>(input, toRows)
  return new Wrapped<Rows>(input, toRows, (query) => Effect.flatMap(query, (rows) => mapAsync(source, rows)))
}

export const write = (view: View, source: Runnable, options: SendOptions | undefined): QueryImpl<Done> => {
  const input = inputOf(view, source, "write", "execute", options)
  const refusal = refusalOf(source, false)
  return refusal === undefined ? new QueryImpl(input, toDone) : new Wrapped(input, toDone, () => Effect.fail(refusal))
}

export const stream = (
  view: View,
  source: Runnable,
  options: ReadOptions | undefined
): Stream.Stream<unknown, Fault> => {
  const refusal = refusalOf(source, true)
  if (refusal !== undefined) return Stream.fail(refusal)
  const rows = streamOf(inputOf(view, source, "read", "executeStream", options))
  return isCompiled(source) ? mapStreamAsync(source, rows) : rows
}
