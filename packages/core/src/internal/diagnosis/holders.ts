// Who has each connection, and what they have sent on it. No server can tell that of a connection that is idle.
import { Duration, Option, type Tracer } from "effect"
import type { Holder, SpanRef } from "../../Diagnosis.js"
import type { PooledConnection } from "../pool/pooledConnection.js"
import { masked } from "../sql/masked.js"

export interface Unanswered {
  readonly sql: string | undefined
  /** It takes the server no time, so the statement behind it is not said to wait. */
  readonly isBegin: boolean
  /** When the statement before it in its round trip was answered. */
  turnAt: number
}

export interface Holding {
  readonly kind: Holder["kind"]
  readonly since: number
  /** When the connection was first lent, which for those who waited is when its login ended. */
  readonly firstLentAt: number
  readonly span: Tracer.AnySpan | undefined
  /** Its statements that have no reply yet. The server runs the first, and the others wait behind that. */
  readonly unanswered: Array<Unanswered>
  lastSql: string | undefined
  /** How many replies have come. */
  replies: number
}

/** A connection that has never been lent has none. One that is back in the pool keeps its last. */
export const holdings: WeakMap<PooledConnection, Holding> = new WeakMap()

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
  const sql = holding.unanswered[0]?.sql ?? holding.lastSql
  return {
    kind: holding.kind,
    connection: connection.link.id,
    heldFor: Duration.millis(now - holding.since),
    statement: sql === undefined ? undefined : masked(sql),
    running: holding.unanswered.length > 0,
    span: holding.span && refOf(holding.span)
  }
}

export const holdersOf = (connections: Iterable<PooledConnection>, now: number): ReadonlyArray<Holder> =>
  [...connections]
    .flatMap((connection) => holderOf(connection, now) ?? [])
    .sort((a, b) => Duration.toMillis(b.heldFor) - Duration.toMillis(a.heldFor))
