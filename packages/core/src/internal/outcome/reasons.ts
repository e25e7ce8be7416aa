// What the server's errors mean: why a statement failed, whether a retry can help, and what the error proves.
import type * as Driver from "../driver/driver.js"
import type { SqlErrorReason } from "../host/reason.js"

export interface Meaning {
  readonly reason: SqlErrorReason
  readonly text: string
  /** The fault may be gone on a second try. */
  readonly transient: boolean
  /**
   * - `refused`: the statement did not start.
   * - `undone`: InnoDB took back whatever the statement had done.
   * - `none`: the error is not on our lists, so it proves nothing.
   * - `doubtful`: the write is known to be applied at times in spite of this error.
   */
  readonly proof: "refused" | "undone" | "none" | "doubtful"
  /** The server takes no writes, and its address may by now lead to one that does. */
  readonly notPrimary: boolean
}

export type Details = Partial<Omit<Driver.Failure, "_tag" | "fate">>

const texts: Record<SqlErrorReason, string> = {
  accessDenied: "Access was denied: check the user, the password and the grants",
  connectionFailed: "Could not connect to the server",
  connectionLost: "The connection was lost",
  constraint: "A constraint refused the row",
  deadlock: "A deadlock rolled the transaction back",
  duplicate: "A unique key already has this value",
  interrupted: "The statement was stopped",
  lockWaitTimeout: "The wait for a lock timed out",
  readOnly: "The server or the transaction is read-only",
  statementTimeout: "The statement passed the server's time limit",
  syntax: "The statement has a syntax error",
  tooManyConnections: "The server has no connection to spare",
  tooManyRows: "The result has more rows than maxRows allows: stream it, or add a LIMIT",
  unknownColumn: "A column is unknown",
  unknownDatabase: "The database is unknown",
  unknownTable: "A table is unknown",
  other: "The statement failed"
}

const transientReasons: ReadonlySet<SqlErrorReason> = new Set([
  "connectionFailed",
  "connectionLost",
  "deadlock",
  "lockWaitTimeout",
  "tooManyConnections"
])

export const meaning = (reason: SqlErrorReason, special?: Partial<Meaning>): Meaning => ({
  reason,
  text: texts[reason],
  transient: transientReasons.has(reason),
  proof: "undone",
  notPrimary: false,
  ...special
})

interface Rule {
  readonly errnos: ReadonlyArray<number>
  readonly flavor?: Driver.Flavor
  /** For a number with several meanings: a test of the server's text. */
  readonly says?: RegExp
  readonly means: Meaning
}

const notPrimary = { proof: "refused", transient: true, notPrimary: true } as const
const other = (text: string, special?: Partial<Meaning>): Meaning => meaning("other", { text, ...special })

/** The first rule that fits decides. */
const rules: ReadonlyArray<Rule> = [
  { errnos: [1044, 1045, 1142, 1143, 1227, 1370, 1698], means: meaning("accessDenied") },
  { errnos: [1048, 1216, 1217, 1364, 1451, 1452], means: meaning("constraint") },
  { errnos: [3819], flavor: "mysql", means: meaning("constraint") },
  { errnos: [4025], flavor: "mariadb", means: meaning("constraint") },
  { errnos: [1213], means: meaning("deadlock") },
  { errnos: [1020], means: meaning("deadlock", { text: "A row changed after the transaction's snapshot" }) },
  { errnos: [3101], flavor: "mysql", means: meaning("deadlock", { text: "A write on another member conflicted" }) },
  { errnos: [1022, 1062, 1169, 1586], means: meaning("duplicate") },
  { errnos: [1317], means: meaning("interrupted") },
  { errnos: [1205, 3572], means: meaning("lockWaitTimeout") },
  { errnos: [1969], flavor: "mariadb", means: meaning("statementTimeout") },
  { errnos: [3024], flavor: "mysql", means: meaning("statementTimeout") },
  { errnos: [1064, 1149], means: meaning("syntax") },
  { errnos: [1226], says: /max_(questions|queries|updates)/, means: other("The account has used up an hourly limit") },
  { errnos: [1040, 1203, 1226], means: meaning("tooManyConnections") },
  { errnos: [1054], means: meaning("unknownColumn") },
  { errnos: [1049], means: meaning("unknownDatabase") },
  { errnos: [1051, 1109, 1146], means: meaning("unknownTable") },

  { errnos: [1290], says: /--(?![\w-]*read.only)\w/, means: other("An option of the server forbids the statement") },
  { errnos: [1036, 1290, 1792, 1836], means: meaning("readOnly", notPrimary) },
  { errnos: [1015], says: /\b165\b|read.only/i, means: meaning("readOnly", notPrimary) },
  { errnos: [1047], means: other("The server is not ready for statements", notPrimary) },
  { errnos: [3032], flavor: "mysql", means: other("The server is in offline mode", notPrimary) },

  {
    errnos: [1153],
    means: other("The statement is larger than the server's max_allowed_packet", { proof: "refused" })
  },
  {
    errnos: [1390],
    means: other("A prepared statement takes at most 65,535 values: send fewer, or as text", { proof: "refused" })
  },
  {
    errnos: [1461],
    means: other("The server's max_prepared_stmt_count is used up", { proof: "refused", transient: true })
  },
  { errnos: [1412, 1615], means: other("A table changed under the statement", { transient: true }) },

  { errnos: [1180, 1598], means: other("The server failed during the commit", { proof: "doubtful" }) },
  { errnos: [3100], flavor: "mysql", means: other("The group did not confirm the commit", { proof: "doubtful" }) },

  // Errors in the statement or its data whose SQLSTATE is the general HY000, or is chosen by a trigger.
  {
    errnos: [
      1093, 1100, 1111, 1114, 1175, 1197, 1206, 1210, 1243, 1264, 1265, 1267, 1288, 1292, 1295, 1300, 1305, 1356, 1366,
      1369, 1406, 1423, 1442, 1449, 1467, 1471, 1526, 1637, 1644, 1748
    ],
    means: meaning("other")
  },
  { errnos: [1785, 1786, 3098, 3105, 3140, 3854, 3988], flavor: "mysql", means: meaning("other") },
  { errnos: [1906], flavor: "mariadb", means: meaning("other") }
]

/** The SQLSTATE classes for a statement that was wrong, or whose data was, or that was rolled back. */
const undoneStates = /^(0A|2[12358]|3D|4[245]|40001)/

const undone = meaning("other")
const unproven = meaning("other", { proof: "none" })
const madeUp = other("A proxy could not complete the statement", { proof: "doubtful" })

export const meaningOf = ({ errno, flavor, lasting, relayed, serverMessage = "", sqlState = "" }: Details): Meaning => {
  if (errno === undefined) return unproven
  if (relayed === true && errno === 1105) return madeUp
  if (relayed === true && errno === 1317) return meaning("interrupted", { proof: "doubtful" })
  const rule = rules.find(
    (one) =>
      one.errnos.includes(errno) &&
      (flavor === undefined || (one.flavor ?? flavor) === flavor) &&
      (one.says?.test(serverMessage) ?? true)
  )
  const found = rule?.means ?? (undoneStates.test(sqlState) ? undone : unproven)
  return lasting === true ? { ...found, transient: false, notPrimary: false } : found
}

const lastingAtLogin: ReadonlySet<number | undefined> = new Set([
  // A session variable, character set, collation or time zone that the server does not take.
  1115, 1193, 1229, 1231, 1232, 1238, 1253, 1273, 1298,
  // A host that is not allowed or is blocked, an unknown plugin, an expired password, a locked account, and no TLS.
  1129, 1130, 1251, 1820, 1862, 3118, 4151, 3159
])

export const meaningAtLogin = (details: Details): Meaning => {
  const found = meaningOf(details)
  if (found.reason !== "other") return found
  return meaning("connectionFailed", { transient: details.lasting !== true && !lastingAtLogin.has(details.errno) })
}

/** Whether this error of a DDL statement could be that of the implicit commit before it. */
export const mayFailACommit = ({ proof, reason, transient }: Meaning): boolean =>
  transient ||
  proof === "doubtful" ||
  reason === "interrupted" ||
  reason === "statementTimeout" ||
  reason === "readOnly"
