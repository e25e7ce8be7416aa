// The ledger's table, format version 1, and every statement on it. Users' data depends on this format.
//
// The first byte of `id` says what a row is:
//   t  a transaction. `applied` is 1 if it committed, and 0 for a fence, which took its place so that it cannot.
//   k  a key of db.once. `applied` is 1 once its result is stored.
//   m  the table itself. `result` is a random token, and `at` is the latest time that has been pruned.
// `at` is in milliseconds since 1970, by the server's clock. Bytes travel as hex, so no character set changes them.

export const defaultTable = "fanout_ledger"

export const quote = (...names: ReadonlyArray<string>): string =>
  names.map((name) => `\`${name.replaceAll("`", "``")}\``).join(".")

export const createTable = (table: string): string => `CREATE TABLE IF NOT EXISTS ${table} (
  id VARBINARY(256) NOT NULL PRIMARY KEY,
  applied TINYINT NOT NULL,
  at BIGINT NOT NULL,
  fingerprint VARBINARY(1024),
  result MEDIUMBLOB,
  KEY by_time (at)
) ENGINE = InnoDB COMMENT = 'effect-fanout ledger, format 1'`

/** The name and type of each column, as `describe` gives them, and whether it is in the primary key. */
export const columns =
  "id varbinary(256) key, applied tinyint, at bigint, fingerprint varbinary(1024), result mediumblob"

export const ownId = "6d"

const now = "TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(6)) DIV 1000"
const bytes = (hex: string | undefined): string => (hex === undefined ? "NULL" : `x'${hex}'`)
const list = (ids: ReadonlyArray<string>): string => ids.map(bytes).join(", ")

/** A fence outlives the other rows by this, so that it is still there for a COMMIT that was held up on its way. */
const day = 86_400_000

/** Lifts the limits that guard against careless statements, for a bounded one. Each server reads only its own comment. */
export const unguarded = (verb: "SELECT" | "DELETE"): string =>
  `/*M! SET STATEMENT sql_safe_updates = 0, sql_big_selects = 1 FOR */ ${verb} /*+ SET_VAR(sql_big_selects = ON) */`

/** Each SELECT has a LIMIT, which overrides the session's `sql_select_limit`. */
export const statements = {
  /** A UUID ends in a number that is drawn at start-up. FOR UPDATE makes a proxy that splits reads ask the primary. */
  place:
    `SELECT DATABASE(), CAST(${now} AS CHAR), @@hostname, CONCAT_WS(':', @@port, @@datadir), ` +
    "RIGHT(UUID(), 17), CAST(@@read_only AS CHAR), @@version LIMIT 1 FOR UPDATE",
  identity: "SHOW GLOBAL VARIABLES WHERE Variable_name IN ('group_replication_group_name', 'server_uuid', 'wsrep_on')",
  status:
    "SHOW GLOBAL STATUS WHERE Variable_name IN " +
    "('Gr_all_consensus_proposals_count', 'Uptime', 'wsrep_cluster_state_uuid')",
  vitessMode: "SELECT @@transaction_mode LIMIT 1",
  describe:
    "SELECT column_name, column_type, column_key, " +
    "(SELECT engine FROM information_schema.tables WHERE table_schema = ? AND table_name = ?) " +
    "FROM information_schema.columns WHERE table_schema = ? AND table_name = ? ORDER BY ordinal_position LIMIT 100",

  insertOwn: (table: string, token: string): string =>
    `INSERT INTO ${table} (id, applied, at, result) VALUES (${bytes(ownId)}, 0, 0, ${bytes(token)})`,
  /**
   * `at` is the time in the id, so a row cannot be pruned without the horizon passing that time. Asking the server's
   * clock again here would add to the cost of every transaction.
   */
  record: (table: string, id: string, time: number): string =>
    `INSERT INTO ${table} (id, applied, at) VALUES (${bytes(id)}, 1, ${time})`,
  fence: (table: string, id: string): string =>
    `INSERT INTO ${table} (id, applied, at) VALUES (${bytes(id)}, 0, ${now} + ${day})`,
  claim: (table: string, id: string, fingerprint: string | undefined): string =>
    `INSERT INTO ${table} (id, applied, at, fingerprint) VALUES (${bytes(id)}, 0, ${now}, ${bytes(fingerprint)})`,
  store: (table: string, id: string, result: string | undefined): string =>
    `UPDATE ${table} SET applied = 1, at = ${now}, result = ${bytes(result)} WHERE id = ${bytes(id)}`,
  /** It waits for a row that is not yet committed, at any isolation level. */
  read: (table: string, ids: ReadonlyArray<string>): string =>
    "SELECT LOWER(HEX(id)), CAST(applied AS CHAR), CAST(at AS CHAR), LOWER(HEX(fingerprint)), LOWER(HEX(result)) " +
    `FROM ${table} FORCE INDEX (PRIMARY) WHERE id IN (${list(ids)}) LIMIT ${ids.length} LOCK IN SHARE MODE`,

  expired: (table: string, keep: number, count: number): string =>
    `${unguarded("SELECT")} LOWER(HEX(id)), CAST(at AS CHAR) FROM ${table} ` +
    `WHERE at < ${now} - ${keep} AND id <> ${bytes(ownId)} ORDER BY at LIMIT ${count}`,
  advanceHorizon: (table: string, time: number): string =>
    `UPDATE ${table} SET at = GREATEST(at, ${time}) WHERE id = ${bytes(ownId)}`,
  /** By primary key, so that it locks these rows and no range. Only the form for several tables takes the hint. */
  remove: (table: string, ids: ReadonlyArray<string>, time: number): string =>
    `${unguarded("DELETE")} ${table} FROM ${table} FORCE INDEX (PRIMARY) WHERE id IN (${list(ids)}) AND at <= ${time}`
} as const
