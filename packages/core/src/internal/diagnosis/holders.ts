// Who has each connection, and what they have sent on it. No server can tell that of a connection that is idle.
import { Duration, Option, type Tracer } from "effect"
import type { Holder, SpanRef } from "../../Diagnosis.js"
import type { PooledConnection } from "../pool/pooledConnection.js"
import { masked } from "../sql/masked.js"

/** A statement on a connection. */
export interface Sent {
  readonly sql: string | undefined
  readonly isRunning: boolean
  /** The statement before it, if it was sent before that one was answered. */
  readonly ahead: Sent | undefined
}

export interface Holding {
  readonly kind: Holder["kind"]
  readonly since: number
  /** When the connection was first lent, which for those who waited is when its login ended. */
  readonly firstLentAt: number
  readonly span: Tracer.AnySpan | undefined
  latest: Sent | undefined
}

/** A connection that has never been lent has none. One that is back in the pool keeps its last. */
export const holdings: WeakMap<PooledConnection, Holding> = new WeakMap()

/** Of statements that share a connection, the server runs the first that is not answered. */
export const foremost = (sent: Sent): Sent => (sent.ahead?.isRunning === true ? foremost(sent.ahead) : sent)

const isLibrarys = ({ kind, name }: Tracer.Span): boolean =>
  kind === "client" || name === "sql.transaction" || name === "fanout" || name === "fanout.branch"

/** The name of one of our own spans would not say which part of the program it is. */
const refOf = (span: Tracer.AnySpan): SpanRef =>
  span._tag === "Span" && isLibrarys(span) && Option.isSome(span.parent)
    ? refOf(span.parent.value)
    : { name: span._tag === "Span" ? span.name : undefined, traceId: span.traceId, spanId: span.spanId }

export const holderOf = (connection: PooledConnection, now: number): Holder | undefined => {
  const holding = connection.state === "Lent" ? holdings.get(connection) : undefined
  if (holding === undefined) return undefined
  const sent = holding.latest && foremost(holding.latest)
  return {
    kind: holding.kind,
    connection: connection.link.id,
    heldFor: Duration.millis(now - holding.since),
    statement: sent?.sql === undefined ? undefined : masked(sent.sql),
    running: sent?.isRunning === true,
    span: holding.span && refOf(holding.span)
  }
}

export const holdersOf = (connections: Iterable<PooledConnection>, now: number): ReadonlyArray<Holder> =>
  [...connections]
    .flatMap((connection) => holderOf(connection, now) ?? [])
    .sort((a, b) => Duration.toMillis(b.heldFor) - Duration.toMillis(a.heldFor))
