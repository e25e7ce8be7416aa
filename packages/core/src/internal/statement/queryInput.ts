// A statement with what its caller declared about it: the input of db.query, db.write, db.stream and session.send.
import type * as Statement from "@effect/sql/Statement"
import { Effect, Either, type Tracer } from "effect"
import type { ReadOptions } from "../../Database.js"
import type { Request } from "../../Driver.js"
import type { Rejected } from "../../Errors.js"
import type { Caller } from "../deadline/caller.js"
import type { Source } from "./checkout.js"
import { Execution, type Listener, type Spec } from "./execution.js"
import type { Kind, TransformRows } from "../outcome/verdict.js"
import { toPolicy } from "../pool/settings.js"
import type { Target } from "./target.js"
import type { Attributes } from "../deadline/trace.js"
import { checkValues } from "./values.js"
import * as Host from "../host/fibers.js"
import * as HostSql from "../host/sql.js"

/** One view of a database: with or without its name transforms. */
export interface View {
  readonly target: Target
  readonly sql: Statement.Constructor
  readonly transform: TransformRows
}

export interface QueryInput {
  readonly view: View
  readonly statement: Statement.Statement<unknown>
  readonly kind: Kind
  readonly options: ReadOptions | undefined
  readonly columns?: Request["columns"]
  readonly nested?: boolean
}

/** The view behind each Database. */
export const views: WeakMap<object, View> = new WeakMap()

export const toSpec = (input: QueryInput): Either.Either<Spec, Rejected> => {
  const { columns, kind, nested, options, statement, view } = input
  const { target, transform } = view
  const { settings } = target.background
  const [sql, params] = statement.compile()
  const refusal = checkValues(params, false)
  if (refusal !== undefined) return Either.left(refusal)
  const prepared = options?.prepared ?? true
  const request = { sql, params, prepared, rowsAsArray: false, maxRows: settings.maxRows, columns, nested }
  const cleanup = options?.cleanup
  if (cleanup === undefined) return Either.right({ target, request, kind, policy: settings.cleanup, transform })
  return Either.map(toPolicy(cleanup, settings.cleanupBudget), (policy) => ({
    target,
    request,
    kind,
    policy,
    transform
  }))
}

/** The same as the stock client's. The text has placeholders where the values go. */
export const spanAttributes = (spec: Spec, operation: string): Attributes => ({
  ...spec.target.attributes,
  "db.operation.name": operation,
  "db.query.text": spec.request.sql
})

/** Makes an execution with a span of its own, or with `span` if a transformer has already been given one. */
export const makeExecution = (
  spec: Spec,
  source: Source,
  caller: Caller,
  listener: Listener,
  span?: Tracer.Span
): Execution => {
  if (span !== undefined) {
    for (const [key, value] of Object.entries(spanAttributes(spec, "execute"))) span.attribute(key, value)
    return new Execution(spec, source, { ...caller, span }, listener)
  }
  if (caller.trace === undefined) return new Execution(spec, source, caller, listener)
  const own = caller.trace.start("sql.execute", caller.span, spanAttributes(spec, "execute"), "client")
  return new Execution(spec, source, { ...caller, span: own }, listener, true)
}

export const spanOptions = { kind: "client", captureStackTrace: false } as const

/** `compile()` ignores `Statement.withTransformer`, so we apply it. */
export const transformed = (input: QueryInput, span: Tracer.Span): Effect.Effect<QueryInput> =>
  Host.withFiber((fiber) => {
    const changed = HostSql.transformerOf(fiber)?.(input.statement, input.view.sql, span)
    return changed === undefined ? Effect.succeed(input) : Effect.map(changed, (statement) => ({ ...input, statement }))
  })

/** Gives `use` the statement as the transformer left it, and the span if there was a transformer. */
export const withSpec = <A, E, R>(
  input: QueryInput,
  use: (spec: Spec, span: Tracer.Span | undefined) => Effect.Effect<A, E, R>
): Effect.Effect<A, E | Rejected, R> =>
  Host.withFiber<A, E | Rejected, R>((fiber) =>
    HostSql.transformerOf(fiber) === undefined
      ? Effect.flatMap(Host.fromEither(toSpec(input)), (spec) => use(spec, undefined))
      : Effect.useSpan("sql.execute", spanOptions, (span) =>
          transformed(input, span).pipe(
            Effect.flatMap((input) => Host.fromEither(toSpec(input))),
            Effect.flatMap((spec) => use(spec, span))
          )
        )
  )
