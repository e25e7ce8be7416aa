// The server's error numbers, by what a caller can do about them.
import type { SqlErrorReason } from "../../Errors.js"

const table: Record<SqlErrorReason, readonly [text: string, ...errnos: Array<number>]> = {
  accessDenied: ["Access was denied: check the user, the password and the grants", 1044, 1045, 1142, 1143, 1227, 1698],
  connectionFailed: ["Could not connect to the server"],
  connectionLost: ["The connection was lost"],
  constraint: ["A constraint refused the row", 1048, 1216, 1217, 1364, 1451, 1452, 3819, 4025],
  deadlock: ["A deadlock rolled the transaction back", 1213],
  duplicate: ["A unique key already has this value", 1022, 1062, 1169, 1586],
  interrupted: ["The statement was stopped", 1317],
  lockWaitTimeout: ["The wait for a lock timed out", 1205, 3572],
  readOnly: ["The server or the transaction is read-only", 1290, 1792, 1836],
  statementTimeout: ["The statement passed the server's time limit", 1969, 3024],
  syntax: ["The statement has a syntax error", 1064, 1149],
  tooManyConnections: ["The server has no connection to spare", 1040, 1203, 1226],
  tooManyRows: ["The result has more rows than maxRows allows: stream it, or add a LIMIT"],
  unknownColumn: ["A column is unknown", 1054],
  unknownDatabase: ["The database is unknown", 1049],
  unknownTable: ["A table is unknown", 1051, 1109, 1146],
  other: ["The statement failed"]
}

const byErrno = new Map(
  Object.entries(table).flatMap(([reason, [, ...errnos]]) => errnos.map((errno) => [errno, reason as SqlErrorReason]))
)

export const reasonOf = (errno: number | undefined): SqlErrorReason | undefined =>
  errno === undefined ? undefined : byErrno.get(errno)

export const describe = (reason: SqlErrorReason): string => table[reason][0]

/** The faults that may be gone on a second try. */
export const transient: ReadonlySet<SqlErrorReason> = new Set([
  "connectionFailed",
  "connectionLost",
  "deadlock",
  "lockWaitTimeout",
  "tooManyConnections"
])

const lasting: ReadonlySet<number | undefined> = new Set([
  // A session variable, character set, collation or time zone that the server does not take.
  1115, 1193, 1229, 1231, 1232, 1238, 1253, 1273, 1298,
  // A host that is not allowed, an expired password, a locked account, and a login that needs TLS.
  1130, 1820, 1862, 3118, 4151, 3159
])

/** Whether a connect that failed with this number will fail until someone changes a setting. */
export const isLasting = (errno: number | undefined): boolean => lasting.has(errno)
