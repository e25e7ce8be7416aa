// `sql.batch`: statements that run in order on one connection, under one span.
import { Effect, Predicate, type Tracer } from "effect"
import type { SqlError } from "effect/sql/SqlError"
import * as Statement from "effect/sql/Statement"
import { type Caller, withCaller } from "../deadline/caller.js"
import { stockSpans } from "../host/telemetry.js"
import { closed, toPlain, unretryable } from "../outcome/errors.js"
import { factsOf } from "../sql/facts.js"
import { masked } from "../sql/masked.js"
import { toRows, type TransformRows } from "../outcome/verdict.js"
import { type Route, routeOf } from "../routing/route.js"
import { QueryImpl } from "../statement/query.js"
import { type QueryInput, transformed, type View } from "../statement/queryInput.js"
import type { Source } from "../routing/source.js"
import { describeEnd, describeServer, spanOptions } from "../statement/spans.js"
import type { Target } from "../routing/target.js"
import { HeldConnection } from "../transaction/heldConnection.js"
import { PlainStatement } from "./plainStatement.js"

type Any = Statement.Statement<unknown>

const ended = closed("The batch has ended.")

/** A statement keeps the name transforms of the client that built it, which may be a stock client. */
const viewFor = (statement: Any, view: View, target: Target): View => {
  if (statement instanceof PlainStatement) return { ...statement.view, target }
  const transform = Predicate.hasProperty(statement, "transformRows") ? statement.transformRows : view.transform
  return { ...view, target, transform: transform as TransformRows }
}

const onOneConnection = <A>(
  { source, target }: Route,
  caller: Caller,
  span: Tracer.Span,
  use: (source: Source) => Effect.Effect<A, SqlError>
): Effect.Effect<A, SqlError> => {
  if (source !== target.pool) return use(source)
  const held = new HeldConnection(target, source, caller, { needsPrimary: !target.readOnly })
  return Effect.mapError(held.acquire, toPlain).pipe(
    Effect.tap(({ link }) => Effect.sync(() => describeServer(span, link, caller.trace))),
    Effect.flatMap(() => use(held)),
    Effect.ensuring(Effect.sync(() => held.end(ended)))
  )
}

const isRead = ({ statement }: QueryInput): boolean => factsOf(statement.compile()[0]).looksLikeRead

const describe = (span: Tracer.Span, inputs: ReadonlyArray<QueryInput>): void => {
  span.attribute(stockSpans.methodAttribute, "executeBatch")
  span.attribute("db.query.text", inputs.map(({ statement }) => masked(statement.compile()[0])).join("; "))
  if (inputs.length === 1) return
  span.attribute("db.operation.name", "BATCH")
  span.attribute("db.operation.batch.size", inputs.length)
}

export const batch = (view: View, statements: ReadonlyArray<Any>): Effect.Effect<Array<unknown>, SqlError> =>
  withCaller((caller) => {
    if (statements.length === 0) return Effect.succeed([])
    const route = routeOf(view.target, caller)
    const { target } = route
    const { attributes } = target
    const name =
      statements.length === 1
        ? Statement.spanName(Object.entries(attributes))
        : stockSpans.controlName("BATCH", attributes)

    const run = Effect.fnUntraced(function* (span: Tracer.Span) {
      const inputs = yield* Effect.forEach(statements, (statement) => {
        const input = {
          view: viewFor(statement, view, target),
          statement,
          declared: "plain",
          method: "execute"
        } as const
        return transformed(input, caller, span)
      })
      if (caller.trace !== undefined) describe(span, inputs)
      return yield* onOneConnection(route, caller, span, (source) =>
        Effect.forEach(inputs, (input, index) => {
          const query = new QueryImpl<unknown, SqlError>({ ...input, route: { ...route, source } }, toRows)
          // Outside a transaction, a retry would repeat the writes that came before.
          const isFinal = () => source.enclosure === undefined && !inputs.slice(0, index).every(isRead)
          return Effect.mapError(query, (error) => (isFinal() ? unretryable(error) : error))
        })
      ).pipe(
        Effect.provideService(Statement.CurrentTransformer, undefined),
        Effect.onExit((exit) => Effect.sync(() => describeEnd(span, exit)))
      )
    })
    return Effect.useSpan(name, { ...spanOptions, attributes }, run)
  })
