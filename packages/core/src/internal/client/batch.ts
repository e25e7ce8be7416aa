// db.batch: statements that run in order on one connection, in one round trip and under one span.
import type * as Stock from "@effect/sql/SqlError"
import type * as Statement from "@effect/sql/Statement"
import { Cause, Effect, Effectable, Exit, Option, Predicate, type Tracer } from "effect"
import { Rejected, SqlError } from "../../Errors.js"
import { type Caller, callerIn, withCaller } from "../deadline/caller.js"
import * as HostSql from "../host/sql.js"
import { stockSpans, tracingOf } from "../host/telemetry.js"
import { changed, closed, type Fault, invalid, outcomeUnknown, toPlain, unretryable } from "../outcome/errors.js"
import { toRows, type TransformRows } from "../outcome/verdict.js"
import { type Route, routeOf } from "../routing/route.js"
import { masked } from "../sql/masked.js"
import type { ExecutionExit } from "../statement/execution.js"
import { BaseQuery, type Project } from "../statement/query.js"
import { prepare, type Prepared, type QueryInput, transformed, type View } from "../statement/queryInput.js"
import { leftOpen, refusalOnPool } from "../statement/replies.js"
import { describeEnd, describeServer, spanOptions } from "../statement/spans.js"
import { HeldConnection } from "../transaction/heldConnection.js"
import { inOrder, type Step } from "../transaction/sequence.js"
import type { Transaction } from "../transaction/transaction.js"
import { PlainStatement } from "./plainStatement.js"

interface Member {
  readonly input: QueryInput
  readonly project: Project<unknown>
}

interface Ready extends Member {
  readonly prepared: Prepared
}

const ended = closed("The batch has ended.")

const about = (at: number, fault: Fault): Fault =>
  changed(fault, { message: `Statement ${at + 1} of the batch: ${fault.message}` })

/** A statement keeps the name transforms of the client that built it, which may be a stock client. */
const memberOf = (view: View, item: unknown): Member | Rejected => {
  if (item instanceof BaseQuery) {
    const isOwn = item instanceof PlainStatement || (item.input.view.target === view.target && !item.needsFiber)
    if (isOwn) return { input: item.input, project: (result, judged) => item.project(result, judged) }
  } else if (Predicate.hasProperty(item, "segments")) {
    const transform = (
      Predicate.hasProperty(item, "transformRows") ? item.transformRows : view.transform
    ) as TransformRows
    const statement = item as Statement.Statement<unknown>
    return { input: { view: { ...view, transform }, statement, declared: "plain", method: "execute" }, project: toRows }
  }
  return invalid("It must be a statement, or this database's db.query or db.write, with nothing piped around it.")
}

const factsOf = ({ prepared }: Ready) => prepared.spec.request.facts

const faultOf = (exit: ExecutionExit | undefined): Fault | undefined =>
  exit !== undefined && Exit.isFailure(exit) ? Option.getOrUndefined(Cause.failureOption(exit.cause)) : undefined

const answersOf = (members: ReadonlyArray<Ready>, exits: ReadonlyArray<ExecutionExit | undefined>): Array<unknown> =>
  members.map(({ prepared, project }, at) => {
    const exit = exits[at]
    return exit !== undefined && Exit.isSuccess(exit) ? project(exit.value, prepared.spec) : []
  })

/** A plain write gives no rows, so its answer is known without its reply. */
const needsReply = (member: Ready): boolean =>
  member.input.declared !== "plain" || !factsOf(member).isRowChange || factsOf(member).returnsChangedRows

/** The error of a batch that stopped. A lost link fails several statements, and a write among them counts the most. */
const firstFault = (members: ReadonlyArray<Ready>, faults: ReadonlyArray<Fault | undefined>, held: HeldConnection) => {
  const unknownAt = faults.findIndex((fault) => fault?._tag === "OutcomeUnknown")
  const at = unknownAt >= 0 ? unknownAt : faults.findIndex(Predicate.isNotUndefined)
  if (at < 0) return undefined
  // Outside a transaction, a retry would repeat the writes that came before.
  const isFinal = held.enclosure === undefined && members.slice(0, at).some((member) => factsOf(member).mayWrite)
  return about(at, isFinal ? unretryable(faults[at] as Fault) : (faults[at] as Fault))
}

/** The transaction has committed, and yet a statement has failed: its reply was lost, or could not be used. */
const faultAfterCommit = (members: ReadonlyArray<Ready>, faults: ReadonlyArray<Fault | undefined>, id?: string) => {
  const isLost = (fault: Fault) => fault instanceof SqlError && HostSql.kindOf(fault) === "connectionLost"
  const at = faults.findIndex(
    (fault, at) => fault !== undefined && (!isLost(fault) || needsReply(members[at] as Ready))
  )
  const fault = faults[at]
  if (!(fault instanceof SqlError)) return fault
  const message = `The transaction committed, but this statement has no answer. ${fault.message}`
  return about(at, changed(outcomeUnknown(unretryable(fault), id), { message }))
}

const runOn = (
  held: HeldConnection,
  route: Route,
  members: ReadonlyArray<Member>,
  caller: Caller,
  whole: Transaction | undefined,
  span: Tracer.Span | undefined
): Effect.Effect<Array<unknown>, Fault> => {
  const ready: Array<Ready> = []
  const onHeld: Route = { target: route.target, source: held, outlives: route.outlives }
  for (const { input, project } of members) {
    // Written out, since a spread that adds a field shows in the profile.
    const { columns, declared, method, nested = false, options, statement, view } = input
    const prepared = prepare({ view, statement, declared, method, options, columns, nested, route: onHeld }, caller)
    if (prepared instanceof Rejected) return Effect.fail(about(ready.length, prepared))
    ready.push({ input, project, prepared })
  }
  const facts = ready.map(factsOf)
  const isAlone = held !== route.source
  const refusal = isAlone ? refusalOnPool(facts) : undefined
  if (refusal !== undefined) return Effect.fail(refusal)

  const leads = facts.map((one) => one.tail !== undefined && !one.hasSteps && !one.endsTransaction && !one.survivesKill)
  const commits = whole?.mayCommitAtOnce === true && leads.every(Boolean) && !facts.some((one) => one.mayCommit)
  const steps = ready.map(({ prepared }, at): Step => {
    const member = prepared.inBatch(leads[at] === true && (commits || at < ready.length - 1), commits)
    return (done) => member.toExecution(caller, { done })
  })
  const run = Effect.flatMap(commits ? whole.runAndCommit(steps, facts) : inOrder(held, steps), (exits) => {
    const faults = exits.map(faultOf)
    const fault =
      whole?.isKept === true
        ? faultAfterCommit(ready, faults, whole.savepoint?.record.transactionId)
        : (firstFault(ready, faults, held) ??
          (isAlone && held.connection?.link.inTransaction === true ? leftOpen() : undefined))
    return fault === undefined ? Effect.sync(() => answersOf(ready, exits)) : Effect.fail(fault)
  })
  if (!isAlone) return run
  return held.acquire.pipe(
    Effect.flatMap(({ link }) => {
      describeServer(span, link, caller.trace)
      return run
    }),
    Effect.ensuring(Effect.sync(() => held.end(ended)))
  )
}

const describe = (span: Tracer.Span, members: ReadonlyArray<Member>): void => {
  span.attribute(stockSpans.methodAttribute, "executeBatch")
  span.attribute("db.query.text", members.map(({ input }) => masked(input.statement.compile()[0])).join("; "))
  if (members.length === 1) return
  span.attribute("db.operation.name", "BATCH")
  span.attribute("db.operation.batch.size", members.length)
}

export class Batch extends Effectable.Class<Array<unknown>, Stock.SqlError> {
  constructor(
    private readonly view: View,
    private readonly items: ReadonlyArray<unknown>
  ) {
    super()
  }

  commit(): Effect.Effect<Array<unknown>, Stock.SqlError> {
    return this.run(undefined)
  }

  /** `whole` is the transaction that has nothing else in its body, and so can commit in the same round trip. */
  run(whole: Transaction | undefined): Effect.Effect<Array<unknown>, Stock.SqlError> {
    const { items, view } = this
    const run = withCaller((caller): Effect.Effect<Array<unknown>, Fault> => {
      if (items.length === 0) return Effect.succeed([])
      const members: Array<Member> = []
      for (const item of items) {
        const member = memberOf(view, item)
        if (member instanceof Rejected) return Effect.fail(about(members.length, member))
        members.push(member)
      }
      const route = routeOf(view.target, caller)
      const { source, target } = route
      const start = (all: ReadonlyArray<Member>, span: Tracer.Span | undefined) => {
        const held =
          source instanceof HeldConnection
            ? source
            : new HeldConnection(target, source, caller, { needsPrimary: !target.readOnly })
        const inside = span === undefined ? caller : callerIn(caller, caller.node, caller.bound, span)
        return runOn(held, route, all, inside, whole?.held === held ? whole : undefined, span)
      }
      if ((caller.trace ?? HostSql.transformerOf(caller.fiber)) === undefined) return start(members, undefined)

      const { attributes } = target
      const several = members.length > 1 ? stockSpans.controlName("BATCH", attributes) : undefined
      return Effect.useSpan(
        several ?? tracingOf(caller.fiber).statementName(attributes),
        { ...spanOptions, attributes },
        (span) =>
          Effect.forEach(members, (member) =>
            Effect.map(transformed(member.input, caller, span), (input) => ({ ...member, input }))
          ).pipe(
            Effect.tap((all) => Effect.sync(() => describe(span, all))),
            Effect.flatMap((all) => start(all, span)),
            Effect.onExit((exit) => Effect.sync(() => describeEnd(span, exit)))
          )
      )
    })
    return Effect.mapError(run, toPlain)
  }
}

/** The body of a transaction. If that is a batch and nothing more, the COMMIT travels with it. */
export const asBody = <A, E, R>(body: Effect.Effect<A, E, R>, transaction: Transaction): Effect.Effect<A, E, R> =>
  body instanceof Batch ? (body.run(transaction) as Effect.Effect<A, E>) : body
