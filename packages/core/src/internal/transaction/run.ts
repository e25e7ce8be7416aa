// Runs an effect in a transaction: its span, its context, and what follows its COMMIT.
import { Cause, type Context, Effect, identity, type Tracer } from "effect"
import { OutcomeUnknown, Rejected } from "../../Errors.js"
import { unknownOption } from "../runtime/optionNames.js"
import { callerIn, withCaller } from "../deadline/caller.js"
import * as Host from "../host/fibers.js"
import * as HostSql from "../host/sql.js"
import { stockSpans } from "../host/telemetry.js"
import { type Fault, refine, toPlain, unretryable } from "../outcome/errors.js"
import { Binding, type Route, routeOf } from "../routing/route.js"
import { transactionConnection } from "../statement/connection.js"
import type { View } from "../statement/queryInput.js"
import { describeEnd } from "../statement/spans.js"
import type { Target } from "../routing/target.js"
import { HeldConnection } from "./heldConnection.js"
import { checkOptions, transactionOptionNames, type TransactionOptions } from "./options.js"
import type { Savepoint } from "./savepoint.js"
import { Transaction } from "./transaction.js"

export const savepointOn = ({ source }: Route): Savepoint | undefined =>
  source instanceof HeldConnection ? source.enclosure : undefined

const logged = <R>(hook: Effect.Effect<void, never, R>): Effect.Effect<void, never, R> =>
  Effect.catchAllCause(hook, (cause) => Effect.logError("Unhandled error in SqlClient.afterCommit callback", cause))

export const afterCommitOf =
  (target: Target): HostSql.AfterCommit =>
  <R>(hook: Effect.Effect<void, never, R>) =>
    withCaller<void, never, R>((caller) => {
      const route = routeOf(target, caller)
      const savepoint = savepointOn(route)
      if (savepoint === undefined) return logged(hook)
      if (savepoint.hooks === undefined) {
        return Effect.die(new Error("SqlClient.afterCommit: the transaction has already ended"))
      }
      const outside = HostSql.outsideTransactions(caller.context, [target.pool, route.target.pool])
      savepoint.hooks.push(logged(Effect.provide(hook, outside as Context.Context<R>)))
      return Effect.void
    })

/** A COMMIT that succeeds after its caller has left still runs its hooks, in the background. */
const runHooks = (target: Target, { isKept, savepoint }: Transaction): Effect.Effect<void> => {
  const hooks = savepoint?.hooks ?? []
  if (savepoint !== undefined) savepoint.hooks = undefined
  if (savepoint === undefined || hooks.length === 0) return Effect.void
  const all = Effect.all(hooks, { discard: true })
  const { parent, record } = savepoint
  if (isKept && parent?.hooks === undefined) return all
  if (isKept) parent?.hooks?.push(all)
  else if (parent === undefined) record.whenFinal((proof) => proof === "Applied" && target.background.fork(all))
  return Effect.void
}

/** The error of a transaction that cannot be undone. `Rejected` would say that none of it was applied. */
const partlyApplied = <E>(error: E): E => {
  const fault = refine(error)
  if (!(fault instanceof Rejected && fault.cause instanceof OutcomeUnknown)) return unretryable(error)
  return (fault === error ? fault.cause : toPlain(fault.cause)) as E
}

/** `mapFault` applies to the transaction's own errors, and not to the body's. */
export const runTransaction = <A, E, R, F>(
  view: View,
  body: (transaction: Transaction, savepoint: Savepoint) => Effect.Effect<A, E, R>,
  options: TransactionOptions,
  mapFault: (fault: Fault) => F
): Effect.Effect<A, E | F, R> =>
  withCaller((outer): Effect.Effect<A, E | F, R> => {
    const route = routeOf(view.target, outer)
    const { target } = route
    const parent = savepointOn(route)
    const unknown = unknownOption("db.transaction", options, transactionOptionNames)
    if (unknown !== undefined) return Effect.fail(mapFault(unknown))
    const spanOptions = { kind: stockSpans.transactionKind, captureStackTrace: false, attributes: target.attributes }

    const run = (span: Tracer.Span | undefined): Effect.Effect<A, E | F, R> => {
      const refusal = checkOptions(options, parent?.transaction.characteristics)
      if (refusal !== undefined) return Effect.fail(mapFault(refusal))
      const caller = callerIn(outer, outer.node, outer.bound, span ?? outer.span)
      const transaction = new Transaction(target, caller, route.source, parent, options)
      const connection = transactionConnection(
        view,
        new Binding({ ...route, source: transaction.held }, caller.context)
      )
      const inside = (savepoint: Savepoint) =>
        body(transaction, savepoint).pipe(
          HostSql.inTransaction({
            connection,
            depth: savepoint.depth,
            afterCommit: afterCommitOf(view.target),
            pools: [view.target.pool, target.pool]
          }),
          span === undefined ? identity : Effect.withParentSpan(span),
          Effect.tap(() => Effect.mapError(transaction.keep(savepoint), mapFault))
        )
      return Effect.flatMap(Effect.mapError(transaction.begin(), mapFault), inside).pipe(
        Effect.onExit((exit) => {
          const finished = transaction.finish(exit)
          span?.event(`db.transaction.${transaction.outcome}`, Host.wallNanos(caller.clock))
          if (span !== undefined) describeEnd(span, exit)
          return Effect.zipRight(finished, runHooks(target, transaction))
        }),
        Effect.mapErrorCause((cause) => (transaction.undoable ? cause : Cause.map(cause, partlyApplied)))
      )
    }
    return outer.trace === undefined ? run(undefined) : Effect.useSpan("sql.transaction", spanOptions, run)
  })
