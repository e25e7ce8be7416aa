// A statement with what its caller declared about it: the input of db.query, db.write, db.stream and session.send.
import * as Statement from "@effect/sql/Statement"
import { Effect, Either, Option, type Tracer } from "effect"
import type { ReadOptions } from "../Database.js"
import type { Request } from "../Driver.js"
import type { Rejected } from "../Errors.js"
import type { Caller } from "./caller.js"
import type { Source } from "./claim.js"
import { Job, type Listener, type Spec } from "./job.js"
import type { Kind, TransformRows } from "./judge.js"
import { toPolicy } from "./settings.js"
import type { Target } from "./target.js"
import type { Attributes } from "./trace.js"
import { checkValues } from "./values.js"

/** One view of a database: with or without its name transforms. */
export interface View {
  readonly target: Target
  readonly sql: Statement.Constructor
  readonly transform: TransformRows
}

export interface Declared {
  readonly view: View
  readonly statement: Statement.Statement<unknown>
  readonly kind: Kind
  readonly options: ReadOptions | undefined
  readonly columns?: Request["columns"]
  readonly nested?: boolean
}

/** The view behind each Database. */
export const views: WeakMap<object, View> = new WeakMap()

export const toSpec = (declared: Declared): Either.Either<Spec, Rejected> => {
  const { columns, kind, nested, options, statement, view } = declared
  const { target, transform } = view
  const { settings } = target.kernel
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

/** Makes a job with a span of its own, or with `span` if a transformer has already been given one. */
export const makeJob = (spec: Spec, source: Source, caller: Caller, listener: Listener, span?: Tracer.Span): Job => {
  if (span !== undefined) {
    for (const [key, value] of Object.entries(spanAttributes(spec, "execute"))) span.attribute(key, value)
    return new Job(spec, source, { ...caller, span }, listener)
  }
  if (caller.trace === undefined) return new Job(spec, source, caller, listener)
  const own = caller.trace.start("sql.execute", caller.span, spanAttributes(spec, "execute"), "client")
  return new Job(spec, source, { ...caller, span: own }, listener, true)
}

export const spanOptions = { kind: "client", captureStackTrace: false } as const

/** `compile()` ignores `Statement.withTransformer`, so we apply it. */
export const transformed = (declared: Declared, span: Tracer.Span): Effect.Effect<Declared> =>
  Effect.withFiberRuntime((fiber) =>
    Option.match(fiber.getFiberRef(Statement.currentTransformer), {
      onNone: () => Effect.succeed(declared),
      onSome: (transformer) =>
        Effect.map(transformer(declared.statement, declared.view.sql, fiber.getFiberRefs(), span), (statement) => ({
          ...declared,
          statement
        }))
    })
  )

/** Gives `use` the statement as the transformer left it, and the span if there was a transformer. */
export const withSpec = <A, E, R>(
  declared: Declared,
  use: (spec: Spec, span: Tracer.Span | undefined) => Effect.Effect<A, E, R>
): Effect.Effect<A, E | Rejected, R> =>
  Effect.withFiberRuntime<A, E | Rejected, R>((fiber) =>
    Option.isNone(fiber.getFiberRef(Statement.currentTransformer))
      ? Effect.flatMap(toSpec(declared), (spec) => use(spec, undefined))
      : Effect.useSpan("sql.execute", spanOptions, (span) =>
          transformed(declared, span).pipe(
            Effect.flatMap(toSpec),
            Effect.flatMap((spec) => use(spec, span))
          )
        )
  )
