// The one way from a statement, and what its caller declared about it, to an Execution.
import type * as Statement from "@effect/sql/Statement"
import { Effect, Either, type Tracer } from "effect"
import type { Cleanup } from "../../Cleanup.js"
import type { Request } from "../driver/driver.js"
import { Rejected } from "../../Errors.js"
import { type Names, unknownOption } from "../runtime/optionNames.js"
import { type Caller, callerIn, withCaller } from "../deadline/caller.js"
import * as Host from "../host/fibers.js"
import * as HostSql from "../host/sql.js"
import { tracingOf } from "../host/telemetry.js"
import { invalid } from "../outcome/errors.js"
import { factsOf, type StatementFacts } from "../sql/facts.js"
import type { Kind, TransformRows } from "../outcome/verdict.js"
import { toPolicy } from "../runtime/settings.js"
import { Execution, type Listener } from "./execution.js"
import { type Route, routeOf, strayWrite } from "../routing/route.js"
import type { Source } from "../routing/source.js"
import { refusalOnPool } from "./replies.js"
import { spanAttributes, spanOptions } from "./spans.js"
import type { Spec } from "./spec.js"
import type { Target } from "../routing/target.js"
import { bindValues } from "./values.js"

/** What the caller declares about a statement. */
export interface SendOptions {
  /** What to do if its scope closes while it runs. By default the database's policy. */
  readonly cleanup?: Cleanup | undefined
  /**
   * It is one INSERT, UPDATE, DELETE, REPLACE or LOAD DATA on transactional tables, so the server's answer proves whether
   * it was applied. It has no effect on any other statement.
   */
  readonly atomic?: boolean | undefined
  /** `false` sends it as text, with its values escaped, for a statement that cannot be prepared, as `LOCK TABLES`. */
  readonly prepared?: boolean | undefined
}

/** What the caller declares about a read. */
export interface ReadOptions extends Omit<SendOptions, "atomic"> {
  /**
   * `false` never shares a round trip with other reads. `true` declares it short, so it shares one from its first run.
   * By default it shares one once it has been seen to be short.
   */
  readonly pipeline?: boolean | undefined
}

const readNames: Names<ReadOptions> = { cleanup: true, pipeline: true, prepared: true }
const sendNames: Names<SendOptions> = { atomic: true, cleanup: true, prepared: true }

/** One view of a database: with or without its name transforms. */
export interface View {
  readonly target: Target
  readonly sql: Statement.Constructor
  readonly transform: TransformRows
  /** How a query builder wants its rows. Its SQL is written for the text protocol, which its own driver uses. */
  readonly builder?: Pick<Request, "rowsAsArray" | "datesAsText">
}

/** The ways to run a plain statement, by the names of the stock client's spans. */
export type Method =
  | "execute"
  | "executeRaw"
  | "executeStream"
  | "executeUnprepared"
  | "executeValues"
  | "executeValuesUnprepared"
  | "executeWithoutTransform"

export interface QueryInput {
  readonly view: View
  readonly statement: Pick<Statement.Statement<unknown>, "compile">
  /** A `plain` statement has no declaration, and is taken to be a write unless its text proves it a read. */
  readonly declared: "read" | "write" | "plain"
  readonly method: Method
  readonly options?: (SendOptions & ReadOptions) | undefined
  /** That of a session or a reserved connection. Without it, the statement finds its own. */
  readonly route?: Route | undefined
  readonly columns?: Request["columns"]
  readonly nested?: boolean
}

const kindOf = ({ declared, method, options }: QueryInput, facts: StatementFacts): Kind => {
  // MariaDB's INSERT … RETURNING is declared a read for the sake of its rows.
  if (declared === "read") return (facts.parts ?? [facts]).some((one) => one.isRowChange) ? "write" : "read"
  // Stopping a streamed SELECT early is ordinary, and must not doom the transaction around it.
  if (method === "executeStream" && facts.looksLikeRead) return "read"
  if (declared === "plain" && !facts.mayWrite) return "read"
  return options?.atomic === true && facts.isRowChange ? "atomic" : "write"
}

/** A SELECT that calls a function is given the benefit of the doubt. */
const changesData = ({ kind, request: { facts } }: Spec): boolean =>
  kind !== "read" && facts.mayChangeData && !facts.looksLikeRead && !facts.onlySetsState

const sharingOf = ({ columns, method, options, route }: QueryInput, { facts, maxRows }: Request): Spec["sharing"] => {
  const isRead = facts.isPureSelect && facts.tail !== undefined && method !== "executeStream" && maxRows === Infinity
  // A session sends its statements one by one, and a merge has one for each schema.
  const isApart = route !== undefined || columns !== undefined || options?.cleanup !== undefined
  if (!isRead || isApart || options?.pipeline === false) return undefined
  return options?.pipeline === true ? "declaredShort" : "ifShort"
}

const toSpec = (input: QueryInput, target: Target): Spec | Rejected => {
  const { columns, declared, method, nested, options, statement } = input
  const { background } = target
  const { cleanupBudget, maxRows } = background.settings
  const untransformed = method === "executeRaw" || method === "executeWithoutTransform"
  const [sql, values] = statement.compile(untransformed)
  const facts = factsOf(sql)
  const params = bindValues(values, declared === "plain")
  if (params instanceof Rejected) return params
  if (target.readOnly && (declared === "write" || !facts.looksLikeRead)) {
    return invalid("Only reads may run on a replica, and this statement may write.")
  }
  const unknown = options && unknownOption("A statement", options, declared === "read" ? readNames : sendNames)
  if (unknown !== undefined) return unknown
  const policy = options?.cleanup && toPolicy(options.cleanup, cleanupBudget)
  if (policy !== undefined && Either.isLeft(policy)) return Host.leftOf(policy)

  const streamed = method === "executeStream"
  const { builder } = input.view
  const asValues = method === "executeValues" || method === "executeValuesUnprepared"
  const asText = builder !== undefined || method === "executeUnprepared" || method === "executeValuesUnprepared"
  const request: Request = {
    sql,
    facts,
    params,
    prepared: options?.prepared ?? !(asText || (streamed && declared === "plain")),
    rowsAsArray: asValues || builder?.rowsAsArray === true,
    datesAsText: builder?.datesAsText,
    maxRows: streamed ? Infinity : maxRows,
    columns,
    nested
  }
  const transform = untransformed || asValues ? undefined : input.view.transform
  const kind = kindOf(input, facts)
  const sharing = kind === "read" ? sharingOf(input, request) : undefined
  return { target, request, kind, policy: policy && Host.rightOf(policy), transform, sharing }
}

/** A statement that is ready to start. */
export class Prepared {
  constructor(
    readonly spec: Spec,
    private readonly source: Source,
    private readonly method: Method | undefined,
    /** Set when a transformer has already been given a span for it. */
    private readonly span?: Tracer.Span
  ) {}

  /** The same statement as a part of a batch, which has one span for all. */
  inBatch(leads: boolean, precedesCommit: boolean): Prepared {
    const { kind, policy, request, target, transform } = this.spec
    return new Prepared({ target, request, kind, policy, transform, leads, precedesCommit }, this.source, undefined)
  }

  toExecution(caller: Caller, listener: Listener): Execution {
    const { method, source, span, spec } = this
    const { bound, node, trace } = caller
    if (method === undefined || (span === undefined && trace === undefined)) {
      return new Execution(spec, source, caller, listener)
    }
    const attributes = spanAttributes(spec, method)
    for (const [key, value] of Object.entries(attributes)) span?.attribute(key, value)
    const own = span ?? trace?.start(trace.statementName(attributes), caller.span, attributes, "client")
    return new Execution(spec, source, callerIn(caller, node, bound, own), listener, span ? "describe" : "end")
  }
}

/** Without a statement transformer. It throws if the statement's `compile` does. */
export const prepare = (input: QueryInput, caller: Caller, span?: Tracer.Span): Prepared | Rejected => {
  const route = input.route ?? routeOf(input.view.target, caller)
  const { source, target } = route
  const spec = toSpec(input, target)
  if (spec instanceof Rejected) return spec
  const refusal = source.pooled ? refusalOnPool([spec.request.facts]) : undefined
  if (refusal !== undefined) return refusal
  const stray = changesData(spec) ? strayWrite(route, caller) : undefined
  if (stray !== undefined) return stray
  // As on the stock client, the methods of a Connection have no span.
  const method = input.route !== undefined && input.declared === "plain" ? undefined : input.method
  return new Prepared(spec, source, method, span)
}

type Use<A, E, R> = (prepared: Prepared, caller: Caller) => Effect.Effect<A, E, R>

const prepareAndUse = <A, E, R>(input: QueryInput, caller: Caller, use: Use<A, E, R>, span?: Tracer.Span) => {
  const prepared = prepare(input, caller, span)
  return (prepared instanceof Rejected ? Effect.fail(prepared) : use(prepared, caller)) as Effect.Effect<
    A,
    E | Rejected,
    R
  >
}

/** `compile()` ignores a statement transformer, so we apply it here. `use` runs inside the span that it was given. */
export const withPrepared = <A, E, R>(input: QueryInput, use: Use<A, E, R>): Effect.Effect<A, E | Rejected, R> =>
  withCaller((caller) => {
    const transformer = HostSql.transformerOf(caller.fiber)
    if (transformer === undefined) return prepareAndUse(input, caller, use)
    const name = tracingOf(caller.fiber).statementName(input.view.target.attributes)
    return Effect.useSpan(name, spanOptions, (span) =>
      Effect.flatMap(transformed(input, caller, span), (changed) => prepareAndUse(changed, caller, use, span))
    )
  })

export const transformed = (input: QueryInput, caller: Caller, span: Tracer.Span): Effect.Effect<QueryInput> => {
  const transformer = HostSql.transformerOf(caller.fiber)
  const original = input.statement as Statement.Statement<unknown>
  // The methods of a Connection get text that has been transformed already.
  if (transformer === undefined || !("segments" in original)) return Effect.succeed(input)
  return Effect.map(transformer(original, input.view.sql, span), (statement) => ({ ...input, statement }))
}
