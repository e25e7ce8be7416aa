// What a reply means on the connection that it came by.
import type * as Driver from "../driver/driver.js"
import type { Rejected, SqlError } from "../../Errors.js"
import { invalid, sqlError } from "../outcome/errors.js"
import { meaning, meaningOf } from "../outcome/reasons.js"
import { changedNothing, type Proof } from "../outcome/writeRecord.js"
import type { PooledConnection } from "../pool/pooledConnection.js"
import type { Source } from "../routing/source.js"
import type { StatementFacts } from "../sql/facts.js"
import type { Spec } from "./spec.js"

/** Whether a read-only error is about this transaction or this table, and not about the server. */
const isLocal = ({ errno }: Driver.Failure, source: Source, link: Driver.Link): boolean =>
  errno === 1792
    ? (source.enclosure?.mayBeReadOnly ?? (!source.pooled || link.inTransaction))
    : (errno === 1015 || errno === 1036) && link.serverReadOnly !== true

/** A procedure that fails keeps what its earlier steps have committed, and DDL commits before it can fail. */
const mayHaveCommitted = (reply: Driver.Reply, { request: { facts } }: Spec, { enclosure }: Source): boolean => {
  const ran = reply._tag === "Result" || (reply.fate === "answered" && (facts.hasSteps || facts.mayCommit))
  // A read that writes through a view shows only as a change in the session.
  const mayWrite = facts.mayWrite || reply.effects?.changedSession === true
  return ran && mayWrite && (facts.mayCommit || enclosure?.undoable !== true)
}

/** Tells the pool what the reply says about its server. Gives the reply as the statement should take it. */
export const digest = (reply: Driver.Reply, spec: Spec, source: Source, connection: PooledConnection): Driver.Reply => {
  const { home, link } = connection
  connection.dirty ||= spec.request.facts.mayLeaveState && spec.own !== true
  connection.dirty ||= reply.effects?.changedSession === true
  if (reply._tag === "Result" || reply.fate === "answered") home.server.silence.heard()
  const { role } = home.server
  // A declared read can write through a stored function, though not on a replica.
  if (role.isWatched && (spec.kind !== "read" || (spec.own !== true && role.last?.writable === true))) {
    const gtids = reply._tag === "Result" ? reply.gtids : undefined
    if (gtids !== undefined || mayHaveCommitted(reply, spec, source)) home.server.committed(gtids)
  }
  if (reply._tag === "Result" || !meaningOf(reply).notPrimary) return reply
  if (isLocal(reply, source, link)) return { ...reply, lasting: true }
  home.demoted(connection)
  return reply
}

/** Whether the statement did not run, and only because its server is no longer the primary or has gone. */
export const missedPrimary = (failure: Driver.Failure, proof: Proof): boolean =>
  changedNothing(proof) && (failure.fate === "unsent" ? failure.lasting === false : meaningOf(failure).notPrimary)

/** The pool rolls that transaction back, so the caller must not be told that its statement succeeded. */
export const leftOpen = (): SqlError => {
  const text =
    "The statement left a transaction open on a pooled connection, so it is rolled back. Use db.transaction, or " +
    "db.session for statements that must share a connection"
  return sqlError(meaning("other", { text }), {}, false)
}

/** Whether they all set state, or only the last does, as in `CREATE DATABASE a; USE a`. A later one may be a restore. */
const setsStateInVain = (statements: ReadonlyArray<StatementFacts>): boolean => {
  const last = statements.at(-1) as StatementFacts
  if (!(last.parts?.at(-1) ?? last).onlySetsState) return false
  const before = statements.flatMap((one) => one.parts ?? [one]).slice(0, -1)
  return before.every(({ onlySetsState }) => onlySetsState) || !before.some(({ mayLeaveState }) => mayLeaveState)
}

/** Why statements that get a connection for themselves alone would not do what their writer expects, if so. */
export const refusalOnPool = (statements: ReadonlyArray<StatementFacts>): Rejected | undefined => {
  const first = statements[0] as StatementFacts
  if (setsStateInVain(statements)) {
    return invalid(
      "This statement only changes its connection, and the next statement may get another one. Use db.session, " +
        "db.transaction, db.schema for USE, or the sessionVariables option for SET."
    )
  }
  if (!(first.parts?.[0] ?? first).readsLastResult) return undefined
  return invalid(
    "This statement asks what the one before it did, which ran on any connection of the pool. Take insertId or " +
      "affectedRows from db.write, or run both in db.batch, db.transaction or db.session."
  )
}
