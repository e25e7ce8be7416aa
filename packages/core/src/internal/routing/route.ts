// The one answer to "where does this statement go?": which server and schema, and on which connection.
import { Context, Effect, Option } from "effect"
import { Rejected } from "../../Errors.js"
import type { Caller } from "../deadline/caller.js"
import * as Host from "../host/fibers.js"
import { keepRequests } from "../host/requests.js"
import * as HostSql from "../host/sql.js"
import { invalid } from "../outcome/errors.js"
import type { Lender } from "../pool/lender.js"
import { place } from "./placement.js"
import type { Enclosure, Source } from "./source.js"
import type { Target } from "./target.js"

export interface Route {
  /** The client's own, or the current shard or replica in its place. */
  readonly target: Target
  /** The connection that the caller holds on that server, or else its pool. */
  readonly source: Source
  /** The caller's transaction, if its ROLLBACK would not undo a write on this route. */
  readonly outlives: Enclosure | undefined
}

/**
 * The route of a transaction or a reserved connection. It travels as the connection in Effect's own transaction tag,
 * since SqlResolver forwards no other service, and users enter and leave a transaction by that tag.
 */
export class Binding implements Route {
  readonly target: Target
  readonly source: Source
  readonly outlives: Enclosure | undefined
  /** The one that was in use around it, on any server. */
  readonly enclosing: Binding | undefined

  constructor({ outlives, source, target }: Route, around?: Context.Context<never>) {
    this.target = target
    this.source = source
    this.outlives = outlives
    this.enclosing = around && innermost(around)
  }
}

const asBinding = (connection: unknown): Binding | undefined => (connection instanceof Binding ? connection : undefined)

const innermost = (context: Context.Context<never>): Binding | undefined =>
  asBinding(HostSql.transactionConnectionOf(context))

const bindingOn = (pool: Lender, context: Context.Context<never>): Binding | undefined => {
  let binding = asBinding(HostSql.connectionFor(context, pool))
  while (binding !== undefined && binding.target.pool !== pool) binding = binding.enclosing
  return binding
}

/** A transaction's record is `NotSent` until its COMMIT is sent or its ROLLBACK has run. */
const mayRollBack = (enclosure: Enclosure | undefined): boolean =>
  enclosure !== undefined && !enclosure.mayBeReadOnly && enclosure.record.root.state === "NotSent"

/** The outermost transaction that may write, and that the caller has not left. */
const outermost = (context: Context.Context<never>): Binding | undefined => {
  let found: Binding | undefined
  for (let binding = innermost(context); binding !== undefined; binding = binding.enclosing) {
    if (mayRollBack(binding.source.enclosure) && bindingOn(binding.target.pool, context) !== undefined) found = binding
  }
  return found
}

/** All schemas of one pool share its transaction. */
const routeIn = (client: Target, fiber: Host.Running, context: Context.Context<never>): Route => {
  const target = place(client, fiber)
  const around = outermost(context)
  return {
    target,
    source: bindingOn(target.pool, context)?.source ?? target.pool,
    outlives: around?.target.pool === target.pool || target.isPlaceholder ? undefined : around?.source.enclosure
  }
}

/** Marks the work inside `outsideTransaction`. */
const Outside = Context.GenericTag<never, true>("@effect-fanout/core/Outside")

/** The callers of a data loader, whose shards and transactions its fiber does not inherit. */
const loaderCallers = ({ context, node }: Caller): ReadonlyArray<Host.Running | undefined> =>
  Option.isSome(Context.getOption(context, Outside))
    ? []
    : (node?.batch?.requests.requesters.map(({ elsewhere }) => elsewhere) ?? [])

/** A route on which nothing is sent. */
export const refusing = (target: Target, error: Rejected): Route => ({
  target,
  source: { pooled: false, connecting: false, request: (waiter) => waiter.refuse(error), withdraw() {}, release() {} },
  outlives: undefined
})

/** One statement answers all of a data loader's callers, so it goes where theirs would if they agree. */
const agreed = (own: Route, routes: ReadonlyArray<Route>): Route => {
  const [first = own] = routes
  const { pool, schema } = first.target
  if (routes.some(({ target }) => target.pool !== pool || target.schema !== schema)) {
    const message = "A data loader has the requests of several shards in one batch. Make a loader for each shard."
    return refusing(own.target, invalid(message))
  }
  if (routes.every(({ outlives, source }) => source === first.source && outlives === first.outlives)) return first
  const [outlives] = routes.flatMap((route) => route.outlives ?? route.source.enclosure ?? [])
  return { target: first.target, source: pool, outlives }
}

export const routeOf = (client: Target, caller: Caller): Route => {
  const own = routeIn(client, caller.fiber, caller.context)
  if (caller.node?.batch === undefined || own.source !== own.target.pool || own.target.isPlaceholder) return own
  const routes = loaderCallers(caller).map((fiber) => fiber && routeIn(client, fiber, Host.contextOf(fiber)))
  // The loader's own route will do for a caller that has no current shard, or that would take a replica's answer.
  const isContent = ({ target }: Route) => (client.isPlaceholder ? target === client : target.readOnly)
  return agreed(
    own,
    routes.map((route) => (route === undefined || isContent(route) ? own : route))
  )
}

/** The route of a session, which has a connection of its own whatever the caller holds. */
export const routeApart = (client: Target, { context, fiber }: Caller): Route => {
  const target = place(client, fiber)
  return { target, source: target.pool, outlives: outermost(context)?.source.enclosure }
}

export const isInside = (context: Context.Context<never>, { record }: Enclosure): boolean => {
  for (let binding = innermost(context); binding !== undefined; binding = binding.enclosing) {
    if (binding.source.enclosure?.record.root === record.root) return true
  }
  return false
}

/** Why the caller may not write on this route, if it may not. */
export const strayWrite = ({ outlives }: Route, caller: Caller): Rejected | undefined => {
  if (caller.node?.batch?.mustNotWrite === true) {
    const message = "A caller left this batch of requests before its first write, and may retry. So it may not write."
    return new Rejected({ reason: "closed", message, retryable: true })
  }
  if (outlives === undefined || !mayRollBack(outlives)) return undefined
  const contexts = [caller.context, ...loaderCallers(caller).flatMap((fiber) => (fiber ? [Host.contextOf(fiber)] : []))]
  if (!contexts.some((context) => isInside(context, outlives))) return undefined
  return invalid(
    "This write cannot join the transaction around it: it goes to another database, shard or session, or shares a " +
      "data loader's batch with other callers. A rollback would not undo it. Move it out of the transaction, or wrap " +
      "it in Database.outsideTransaction.",
    "outsideTransaction"
  )
}

export const outsideTransaction = <A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> =>
  Effect.mapInputContext(keepRequests(effect), (context: Context.Context<R>) =>
    Context.add(HostSql.outsideTransactions(context), Outside, true)
  )
