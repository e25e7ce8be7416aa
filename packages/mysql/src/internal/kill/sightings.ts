// The statements that ask a server what our threads are doing, and what their answers prove.
// None of them reads a statement's text or a locked row's key, so no literal leaves the server.
import type { Diagnosis } from "@effect-fanout/core"
import { type Driver, Lexer } from "@effect-fanout/core/internal"
import { Duration } from "effect"
import type { Part } from "../wire/result.js"
import type { Transcript } from "../wire/wire.js"

type Row = ReadonlyArray<unknown>

export const unknown = (reason: Diagnosis.Unknown["reason"], message: string): Diagnosis.Unknown => ({
  _tag: "Unknown",
  reason,
  message
})

export const tooSlow: Diagnosis.Unknown = unknown("silent", "The server did not answer our look in time.")
const notRunning = unknown("notRunning", "The server showed no statement on its connection when we looked.")
const hidden = unknown(
  "grant",
  "The server hides its thread, as it does during another account's trigger or routine. To see it takes the PROCESS privilege."
)
const refused = unknown("unsupported", "The host does not answer the statements that show what a thread is doing.")

const cannotRuleOut = (reason: Diagnosis.Unknown["reason"], why: string) =>
  unknown(reason, `It may have waited for a row lock. We cannot tell, because ${why}.`)

const timedOut: ReadonlySet<number | undefined> = new Set([1969, 3024])
const denied: ReadonlySet<number | undefined> = new Set([1044, 1142, 1143, 1227])

/** The server gives up after 100 ms, and not before that for a `max_join_size`. Each reads only its own comment. */
const limitedSelect =
  "/*M! SET STATEMENT max_statement_time = 0.1, sql_big_selects = 1 FOR */ " +
  "SELECT /*+ MAX_EXECUTION_TIME(100) SET_VAR(sql_big_selects = ON) */"
/** Overrides a `sql_select_limit`. */
const everyRow = "LIMIT 1000000"

/** Its rows are a waiting thread, the blocker's thread, that one's age in milliseconds, the table and the schema. */
interface LockTables {
  readonly statements: (threads: string, serial: number) => ReadonlyArray<string>
  readonly noGrant: Diagnosis.Unknown
  /**
   * A row without a waiting thread stands for the look itself, and on MySQL one more for each of our busy threads.
   * Without such a row, the tables do not show the present.
   */
  readonly blind: Diagnosis.Unknown
}

/** Both servers list those that wait further ahead as blockers too. Those are left out. */
const lockTables: Record<Driver.Flavor, LockTables> = {
  // A lock on a new row is listed under the thread that first waits for it, so a holder is found by its table lock.
  mysql: {
    statements: (threads) => [
      `${limitedSelect} STRAIGHT_JOIN w.thread, h.processlist_id, e.timer_wait DIV 1000000000, k.object_name, k.object_schema
      FROM (
        SELECT thread, wanted, (
          SELECT thread_id FROM performance_schema.data_locks
          WHERE engine_transaction_id = trx AND lock_type = 'TABLE' LIMIT 1) AS holder
        FROM (
          SELECT STRAIGHT_JOIN t.processlist_id AS thread, MIN(d.requesting_engine_lock_id) AS wanted,
            MIN(CASE WHEN q.id IS NULL THEN d.blocking_engine_transaction_id END) AS trx
          FROM performance_schema.data_lock_waits d
          JOIN performance_schema.threads t ON t.thread_id = d.requesting_thread_id
          LEFT JOIN (SELECT DISTINCT requesting_engine_lock_id AS id FROM performance_schema.data_lock_waits) q
            ON q.id = d.blocking_engine_lock_id
          WHERE t.processlist_id IN (${threads}) GROUP BY t.processlist_id) waits) w
      LEFT JOIN performance_schema.data_locks k ON k.engine_lock_id = w.wanted AND k.engine = 'INNODB'
      LEFT JOIN performance_schema.threads h ON h.thread_id = w.holder
      LEFT JOIN performance_schema.events_transactions_current e ON e.thread_id = w.holder AND e.state = 'ACTIVE'
      UNION ALL SELECT NULL, processlist_id, NULL, NULL, NULL FROM performance_schema.threads
      WHERE processlist_id IN (CONNECTION_ID(), ${threads}) AND processlist_command IN ('Query', 'Execute') ${everyRow}`
    ],
    noGrant: cannotRuleOut(
      "grant",
      "the account lacks SELECT on performance_schema's data_lock_waits, data_locks, threads or events_transactions_current"
    ),
    blind: cannotRuleOut("unsupported", "the server's performance_schema is off")
  },
  // These tables are a copy, which is renewed only after 100 ms without a reader. It is new if it shows this very look.
  // The first statement fails without the grant, before a transaction is open. Those that only read all have the id 0.
  mariadb: {
    statements: (threads, serial) => [
      "SELECT 1 FROM information_schema.innodb_cmpmem LIMIT 1",
      "START TRANSACTION READ ONLY, WITH CONSISTENT SNAPSHOT",
      `${limitedSelect} /* look ${serial}. */ NULLIF(t.trx_mysql_thread_id, CONNECTION_ID()), h.trx_mysql_thread_id,
        1000 * TIMESTAMPDIFF(SECOND, h.trx_started, CONVERT_TZ(NOW(), @@time_zone, 'SYSTEM')), k.lock_table
      FROM information_schema.innodb_trx t
      LEFT JOIN information_schema.innodb_locks k ON k.lock_id = t.trx_requested_lock_id
      LEFT JOIN information_schema.innodb_lock_waits w ON w.requested_lock_id = t.trx_requested_lock_id
      LEFT JOIN information_schema.innodb_trx h ON h.trx_id = w.blocking_trx_id AND h.trx_id <> 0
        AND NOT (h.trx_requested_lock_id <=> w.blocking_lock_id)
      WHERE t.trx_state = 'LOCK WAIT' AND t.trx_mysql_thread_id IN (${threads})
        OR t.trx_mysql_thread_id = CONNECTION_ID() AND t.trx_query LIKE '%look ${serial}.%' ${everyRow}`,
      "COMMIT AND NO CHAIN NO RELEASE"
    ],
    noGrant: cannotRuleOut("grant", "the account lacks the PROCESS privilege"),
    blind: cannotRuleOut("limited", "InnoDB's lock tables were read less than 100 ms before, and show that moment")
  }
}

/** The process list, which needs no grant for the account's own threads, and then the lock tables if they are wanted. */
export const questions = (flavor: Driver.Flavor, threads: string, serial: number, locks: boolean): Array<string> => [
  `${limitedSelect} id, command, state FROM information_schema.processlist WHERE id IN (${threads}) ${everyRow}`,
  ...(locks ? lockTables[flavor].statements(threads, serial) : [])
]

const rowsOf = (part: Part | undefined): ReadonlyArray<Row> => (Array.isArray(part) ? (part as Array<Row>) : [])

/** MariaDB gives schema and table as one quoted name. */
const rowLock = ([, holder, age, table, schema]: Row): Diagnosis.RowLock => {
  const text = String(table)
  const names = Lexer.tokensOf(text).flatMap((token) => (token.kind === "name" ? Lexer.nameOf(text, token) : []))
  const transactionAge = age === null ? undefined : Duration.millis(Number(age))
  return {
    _tag: "RowLock",
    schema: schema === undefined ? (names[0] ?? "") : String(schema),
    table: schema === undefined ? (names[1] ?? text) : text,
    blocker: holder === null ? undefined : { connection: Number(holder), transactionAge }
  }
}

const tableLockWait = /^Waiting for .*(metadata lock|table level lock|table flush|(global read|commit|backup) lock)$/
/** A thread in one of these states is outside InnoDB. */
const outsideInnoDb = /^(User sleep|Sending to client|Writing to net)$/
const otherWait = /wait|lock|certif|replicat/i

/** What the answer to `questions` proves of one thread. */
export const sightingIn = (
  { failure, parts }: Transcript,
  flavor: Driver.Flavor,
  thread: string,
  mayLockRows: boolean
): Driver.Sighting => {
  const isIts = (row: Row) => String(row[0]) === thread
  const trouble = failure && (failure.fate !== "answered" || timedOut.has(failure.errno) ? tooSlow : refused)
  if (parts.length === 0 || (parts.length === 1 && trouble === tooSlow)) return trouble ?? refused
  const [, command, said] = rowsOf(parts[0]).find(isIts) ?? []
  const state = String(said ?? "")
  if (command === "Sleep" || command === "Killed") return notRunning
  if (tableLockWait.test(state)) return { _tag: "MetadataLock", state }
  if (outsideInnoDb.test(state)) return { _tag: "Working", state }

  const locks = failure === undefined ? rowsOf(parts[flavor === "mysql" ? 1 : 3]) : []
  const isCurrent = locks.some(([waiter]) => waiter === null)
  const waits = isCurrent ? locks.filter(isIts) : []
  const wait = waits.find(([, holder]) => holder !== null) ?? waits[0]
  if (wait !== undefined) return wait[3] === null ? notRunning : rowLock(wait)
  // A thread that the process list lacks has either gone or is hidden.
  if (command === undefined && isCurrent) {
    return locks.some(([waiter, busy]) => waiter === null && String(busy) === thread) ? hidden : notRunning
  }
  if (otherWait.test(state)) return unknown("otherWait", `The server's thread was in the state "${state}".`)
  if (isCurrent || (!mayLockRows && command !== undefined)) return { _tag: "Working", state }
  return denied.has(failure?.errno) ? lockTables[flavor].noGrant : (trouble ?? lockTables[flavor].blind)
}
