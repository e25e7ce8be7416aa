import type { Driver } from "@effect-fanout/core"
import { Predicate } from "effect"

/** Answers that leave the outcome or the link in doubt. */
const fatal = new Set([
  // Shutdown, a failed commit, a killed connection, and one that was idle too long.
  1053, 1180, 1927, 4031,
  // A broken link, which a proxy reports as an answer when it is the one behind it.
  1158, 1159, 1160, 1161, 2006, 2013, 2055
])

/** Sockets and mysql2 use `errno` too, so only an SQL state or a numeric `code` marks an error as the server's. */
const errnoOf = (error: Record<string, unknown>): number | undefined => {
  const errno = Predicate.isString(error.sqlState) ? error.errno : error.code
  return Predicate.isNumber(errno) ? errno : undefined
}

const codeOf = ({ code, message }: Record<string, unknown>): string | undefined => {
  switch (code) {
    case "PUBLIC_KEY_RETRIEVAL_NOT_ALLOWED":
      return `${code}: the password is wrong, or this is a first login, which needs ssl, socketPath, poolConfig.serverPublicKey or poolConfig.allowPublicKeyRetrieval`
    case "HANDSHAKE_SSL_ERROR":
      return `${code}: ${message}`
    default:
      return Predicate.isString(code) ? code : undefined
  }
}

/** Describes an error of mysql2, whose `sql` property is removed. `code` is for one that has no name of its own. */
export const failure = (fate: Driver.Failure["fate"], cause: unknown, code?: string): Driver.Failure => {
  if (!Predicate.isRecord(cause)) return { _tag: "Failure", fate, cause, code }
  delete cause.sql
  const errno = errnoOf(cause)
  return {
    _tag: "Failure",
    fate,
    cause,
    errno,
    sqlState: Predicate.isString(cause.sqlState) && cause.sqlState !== "" ? cause.sqlState : undefined,
    serverMessage: errno === undefined ? undefined : String(cause.message),
    code: codeOf(cause) ?? (errno === undefined ? code : undefined)
  }
}

/** What became of a command that failed. `sent` is false only when it is certain that it never left the client. */
export const classify = (error: unknown, sent: boolean): Driver.Failure => {
  if (Predicate.isRecord(error)) {
    if (error.fatal === true) return failure("lost", error)
    const errno = errnoOf(error)
    if (errno !== undefined) return failure(fatal.has(errno) ? "lost" : "answered", error)
  }
  // A statement whose rows could not be decoded has run, and "answered" would say that the server refused it.
  return sent ? failure("lost", error, "RESULT_NOT_READABLE") : failure("unsent", error, "INVALID_PARAMETER")
}

/** Their text has only the names of an account, a schema, a table or a column. */
const namesOnly = new Set([1044, 1049, 1054, 1142, 1143, 1146])

/**
 * For the failure of a statement with bound values, which the server's text may quote. Tracers and loggers record the
 * message and stack of every cause, on the caller's own spans too, so the text stays only in `sqlMessage`.
 */
export const withholdText = ({ cause, errno }: Driver.Failure): void => {
  if (errno === undefined || namesOnly.has(errno) || !(cause instanceof Error) || !("sqlMessage" in cause)) return
  cause.message = "The server's text may quote a bound value. Read it from the SqlError's serverMessage."
  cause.stack = `${cause.name}: ${cause.message}`
}

/** The end of a link, for a reason of the driver's own. */
export const lost = (code: string, message: string): Driver.Failure => failure("lost", new Error(message), code)

/** For a server that refuses what cancelling needs, as Galera does with named locks. */
export const cannotCancel = (refusal: Driver.Failure): Driver.Failure => ({
  ...refusal,
  code: `${refusal.code ?? "refused"}: cancelling needs GET_LOCK and the server's identity, so set cancel: false`
})
