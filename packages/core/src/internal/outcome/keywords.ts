// What a statement's first word tells us. This is no parser: whatever it does not recognise gets the careful answer.

/** Leading space, brackets and comments, but not the `/*!` and `/*M!` kinds, which the server runs. */
const lead = /^(?:[\s(]|\/\*(?!M?!)(?:[^*]|\*(?!\/))*\*\/|(?:#|--\s)[^\n]*\n)*/

const firstWord = (sql: string): string => {
  const head = sql.slice(0, 4096)
  return /^[a-z]*/i.exec(head.replace(lead, ""))?.[0].toUpperCase() ?? ""
}

const words = (list: string): ReadonlySet<string> => new Set(list.split(" "))

const reading = "SELECT SHOW TABLE VALUES DESCRIBE DESC"
const reads = words(reading)
const neverCommits = words(`${reading} WITH EXPLAIN INSERT UPDATE DELETE REPLACE DO SAVEPOINT`)
const commitsFirst = words("ALTER CHECK CREATE DROP FLUSH GRANT LOCK OPTIMIZE RENAME REPAIR REVOKE TRUNCATE")

const isSingle = (sql: string): boolean => !sql.trimEnd().slice(0, -1).includes(";")

export const looksLikeRead = (sql: string): boolean => reads.has(firstWord(sql)) && isSingle(sql)

/** Whether it could commit the open transaction, even one that it then starts again. */
export const mayCommit = (sql: string): boolean => !neverCommits.has(firstWord(sql)) || !isSingle(sql)

/**
 * Whether it commits the open transaction before it runs, and so also when it fails. DDL on a temporary table does not,
 * nor does MariaDB's ANALYZE of a statement, and a deadlock in either rolls the transaction back.
 */
export const commitsImplicitly = (sql: string): boolean =>
  commitsFirst.has(firstWord(sql)) && !/\bTEMPORARY\b/i.test(sql)

/** Whether a transaction that it has ended was committed. A procedure, for one, may have rolled it back. */
export const commits = (sql: string): boolean => commitsImplicitly(sql) || firstWord(sql) === "COMMIT"
