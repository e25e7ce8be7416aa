import { type Driver, ServerError } from "@effect-fanout/core/internal"
import { Predicate } from "effect"

/** Answers that leave the outcome or the link in doubt. */
const fatal = new Set([
  // Shutdown, a failed commit and a killed connection.
  1053, 1180, 1927,
  // A broken link, which a proxy reports as an answer when it is the one behind it.
  1158, 1159, 1160, 1161, 2006, 2013, 2055
])

/** On MySQL the connection was idle too long. On MariaDB a trigger's definition is wrong. */
const isFatal = (errno: number, flavor: Driver.Flavor | undefined): boolean =>
  fatal.has(errno) || (errno === 4031 && flavor !== "mariadb")

/** mysql2's own errors that only another setting can cure. */
const lastingCodes: ReadonlySet<unknown> = new Set([
  "AUTH_SWITCH_PLUGIN_ERROR",
  "ER_NET_PACKET_TOO_LARGE",
  "HANDSHAKE_NO_SSL_SUPPORT",
  "MYSQL_CLEAR_PASSWORD_NOT_ENABLED",
  "PUBLIC_KEY_RETRIEVAL_NOT_ALLOWED"
])

/** mysql2 gives one code to every fault of a TLS handshake, also to a socket that closes during it. */
const isLasting = ({ code, message, syscall }: Record<string, unknown>): boolean =>
  code === "HANDSHAKE_SSL_ERROR"
    ? syscall === undefined && !/socket disconnected|socket hang up/.test(String(message))
    : lastingCodes.has(code)

/** Sockets and mysql2 use `errno` too, so only an SQL state or a numeric `code` marks an error as the server's. */
const errnoOf = (error: Record<string, unknown>): number | undefined => {
  const errno = Predicate.isString(error.sqlState) ? error.errno : error.code
  return Predicate.isNumber(errno) ? errno : undefined
}

const codeOf = ({ code, message }: Record<string, unknown>): string | undefined => {
  switch (code) {
    case "PUBLIC_KEY_RETRIEVAL_NOT_ALLOWED":
      return `${code}: the password is wrong, or this is a first login, which needs ssl, socketPath, poolConfig.serverPublicKey or poolConfig.allowPublicKeyRetrieval`
    case "MYSQL_CLEAR_PASSWORD_NOT_ENABLED":
      return `${code}: the server asks for the password in clear text, which needs credentials with ssl or socketPath`
    case "HANDSHAKE_SSL_ERROR":
      return /altnames/.test(String(message))
        ? `${code}: ${message}. To accept any name, set ssl-mode=VERIFY_CA in the URL or verifyIdentity: false in ssl`
        : `${code}: ${message}`
    default:
      return Predicate.isString(code) ? code : undefined
  }
}

/** Describes an error of mysql2, without its SQL. `code` is for one that has no name of its own. */
export const failure = (fate: Driver.Failure["fate"], cause: unknown, code?: string): Driver.Failure => {
  if (!Predicate.isRecord(cause)) return { _tag: "Failure", fate, cause, code }
  delete cause.sql
  const errno = errnoOf(cause)
  const serverMessage = errno === undefined ? undefined : String(cause.message)
  const fields = {
    errno,
    sqlState: Predicate.isString(cause.sqlState) && cause.sqlState !== "" ? cause.sqlState : undefined,
    code: codeOf(cause) ?? (errno === undefined ? code : undefined)
  }
  return {
    _tag: "Failure",
    fate,
    cause: serverMessage === undefined ? cause : new ServerError(serverMessage, fields),
    ...fields,
    serverMessage,
    lasting: isLasting(cause) || undefined
  }
}

/** What became of a command that failed. `sent` is false only when it is certain that it never left the client. */
export const classify = (error: unknown, sent: boolean, flavor: Driver.Flavor | undefined): Driver.Failure => {
  if (Predicate.isRecord(error)) {
    if (error.fatal === true) return failure("lost", error)
    const errno = errnoOf(error)
    if (errno !== undefined) {
      return { ...failure(!sent ? "unsent" : isFatal(errno, flavor) ? "lost" : "answered", error), flavor }
    }
  }
  // A statement whose rows could not be decoded has run, and "answered" would say that the server refused it.
  const found = sent ? failure("lost", error, "RESULT_NOT_READABLE") : failure("unsent", error, "INVALID_PARAMETER")
  return { ...found, lasting: true }
}

/** For a command that came after the end of its link. Another link may well take it. */
export const neverSent = ({ cause, code }: Driver.Failure): Driver.Failure => ({
  _tag: "Failure",
  fate: "unsent",
  cause,
  code,
  lasting: false
})

const passing = new Set([1047, 1226, 1317, 1820, 1969, 3024, 3032])

/** Whether the host does not take a statement of the driver's own, as opposed to taking none at the moment. */
export const isRefusal = ({ errno, fate }: Driver.Failure): boolean =>
  fate === "answered" && errno !== undefined && !passing.has(errno)

/** Whether a login failed because the server or the account has no connection to spare. */
export const isFull = ({ errno, serverMessage = "" }: Driver.Failure): boolean =>
  errno === 1040 || errno === 1203 || (errno === 1226 && serverMessage.includes("max_user_connections"))

/** The end of a link, for a reason of the driver's own. */
export const lost = (code: string, message: string): Driver.Failure => failure("lost", new Error(message), code)
