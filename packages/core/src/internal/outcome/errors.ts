// Makes our errors, and carries them through the plain SqlClient methods.
import * as Stock from "@effect/sql/SqlError"
import { Cause, Effect, Predicate } from "effect"
import type * as Driver from "../driver/driver.js"
import { DeadlineExceeded, OutcomeUnknown, Rejected, SqlError } from "../../Errors.js"
import * as HostSql from "../host/sql.js"
import { type DrizzleError, isDrizzleError, rewrap, unwrap } from "./drizzleError.js"
import { type Details, meaning, type Meaning, meaningAtLogin, meaningOf } from "./reasons.js"
import { ServerError } from "./serverError.js"

export type Fault = SqlError | Rejected | OutcomeUnknown

/** `E`, with the stock `SqlError` and Drizzle's query error replaced by the errors that they can stand for. */
export type Refined<E> = E extends SqlError
  ? E
  : E extends Stock.SqlError | DrizzleError
    ? SqlError | Rejected | OutcomeUnknown
    : E

export const invalid = (message: string, detail?: Rejected["detail"]): Rejected =>
  new Rejected({ reason: "invalid", message, ...(detail !== undefined && { detail }) })

/** Names the server, replica or shard whose options were refused. */
export const refusedIn =
  (kind: "Replica" | "Server" | "Shard", name: string) =>
  ({ message, reason }: Rejected): Rejected =>
    new Rejected({ reason, message: `${kind} ${JSON.stringify(name)}: ${message}` })

export const closed = (message: string, cause?: Fault): Rejected =>
  new Rejected({ reason: "closed", message, cause, retryable: cause !== undefined && isRetryable(cause) })

const isRetryable = (fault: Fault): boolean => fault._tag !== "OutcomeUnknown" && fault.retryable === true

const fieldsOf = ({ reason, text, transient }: Meaning, details: Details, safe: boolean) => {
  const { cause, code, errno, flavor, serverMessage, sqlState } = details
  // The driver knows only MySQL's names, and from 4000 on MariaDB gives the same numbers to other errors.
  const name = flavor === "mariadb" && (errno ?? 0) >= 4000 ? undefined : code
  const names = [name, errno === undefined ? undefined : `errno ${errno}`].filter(Predicate.isNotUndefined)
  const message = `${text}${names.length === 0 ? "" : ` (${names.join(", ")})`}.`
  return { message, reason, cause, errno, sqlState, serverMessage, retryable: safe && transient }
}

/** `safe` says that nothing was applied. */
export const sqlError = (means: Meaning, details: Details, safe: boolean): SqlError =>
  new SqlError(fieldsOf(means, details, safe))

export const statementError = (failure: Driver.Failure, safe: boolean): SqlError => {
  // A link that was closed before the statement could be sent is as lost as one that was closed after.
  const lost =
    failure.fate === "lost" || (failure.fate === "unsent" && failure.errno === undefined && failure.lasting === false)
  return sqlError(
    lost ? meaning("connectionLost", { transient: failure.lasting !== true }) : meaningOf(failure),
    failure,
    safe
  )
}

/** The error of a connection that never opened. A statement can fail with the same numbers, such as 1049. */
export class LoginError extends SqlError {}

export const connectError = (failure: Driver.Failure): SqlError => sqlError(meaningAtLogin(failure), failure, true)

export const loginError = (details: Details): SqlError =>
  new LoginError(fieldsOf(meaningAtLogin(details), details, true))

export const outcomeUnknown = (cause: SqlError, transactionId?: string): OutcomeUnknown =>
  new OutcomeUnknown({
    message: `The statement was sent, and may have been applied. ${cause.message}`,
    cause,
    ...(transactionId !== undefined && { transactionId })
  })

/** The plain SqlClient methods can only fail with a SqlError. */
export const toPlain = (fault: Fault): Stock.SqlError =>
  fault._tag === "SqlError" ? fault : HostSql.plainError(fault.message, fault)

export const isFault = (error: unknown): error is Fault =>
  error instanceof SqlError || error instanceof Rejected || error instanceof OutcomeUnknown

export const refine = (error: unknown): unknown => {
  if (isDrizzleError(error)) {
    const inner = refine(unwrap(error))
    return isFault(inner) ? inner : sqlError(meaningOf({}), { cause: inner }, false)
  }
  if (!(error instanceof Stock.SqlError) || isFault(error)) return error
  const cause = HostSql.causeOf(error)
  if (isFault(cause)) return cause
  // It came from another client, whose cause is the driver's error.
  const field = (key: string): unknown => (Predicate.hasProperty(cause, key) ? cause[key] : undefined)
  const [errno, sqlState, serverMessage] = [field("errno"), field("sqlState"), field("sqlMessage")]
  const code = field("code") as string | undefined
  const details: Details =
    Predicate.isNumber(errno) && Predicate.isString(sqlState) && Predicate.isString(serverMessage)
      ? { cause: new ServerError(serverMessage, { code, errno, sqlState }), errno, sqlState, serverMessage }
      : { cause: error }
  return sqlError(meaningOf(details), details, false)
}

export const refineErrors = <A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<A, Refined<E>, R> =>
  Effect.mapErrorCause(effect, Cause.map(refine as (error: E) => Refined<E>))

type Changes = { readonly message?: string; readonly branch?: string; readonly retryable?: boolean }

export const changed = (fault: Fault, changes: Changes): Fault => {
  const { message } = fault
  switch (fault._tag) {
    case "SqlError": {
      const { cause, serverMessage } = fault
      return new SqlError({ ...fault, reason: HostSql.kindOf(fault), message, cause, serverMessage, ...changes })
    }
    case "Rejected":
      return new Rejected({ ...fault, message, cause: fault.cause, ...changes })
    case "OutcomeUnknown":
      return new OutcomeUnknown({ ...fault, message, cause: fault.cause, ...changes })
  }
}

/** The same error, for work of which some other part may have been applied. */
export const unretryable = <E>(error: E): E => {
  if (error instanceof DeadlineExceeded && error.retryable) {
    return new DeadlineExceeded({ ...error, message: error.message, retryable: false }) as E
  }
  const fault = refine(error)
  if (!isFault(fault) || !isRetryable(fault)) return error
  const final = changed(fault, { retryable: false })
  if (isDrizzleError(error)) return rewrap(error, toPlain(final)) as E
  return (fault === error ? final : toPlain(final)) as E
}

/** Names the branch in an error. `safe` says that no write of the fan-out may have been applied. */
export const inBranch = (error: unknown, path: string | undefined, safe: boolean): unknown => {
  const fault = refine(safe ? error : unretryable(error))
  if (!isFault(fault) || path === undefined || fault.branch !== undefined) return fault
  return changed(fault, { message: `Branch ${JSON.stringify(path)}: ${fault.message}`, branch: path })
}
