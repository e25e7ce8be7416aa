// What a statement's first words tell us. This is no parser: whatever it does not recognise gets the careful answer.

/** Leading space, brackets and comments, but not the `/*!` and `/*M!` kinds, which the server runs. */
const lead = /[\s(]+|\/\*(?!M?!)[^]*?\*\/|(?:#|--(?=\s))[^\n]*/y
const quotedOrComment = /'[^']*'|"[^"]*"|`[^`]*`|\/\*(?!M?!)[^]*?\*\/|(?:#|--(?=\s))[^\n]*/g

const headOf = (sql: string): string => {
  let start = (lead.lastIndex = 0)
  while (lead.test(sql)) start = lead.lastIndex
  return sql.slice(start, start + 4096)
}

const firstWord = (sql: string): string => /^[a-z]*/i.exec(headOf(sql))?.[0].toUpperCase() ?? ""

/** Whether a backslash escapes a quote depends on the SQL mode, so text that has one is left as it is. */
const withoutQuoted = (sql: string): string => (sql.includes("\\") ? sql : sql.replace(quotedOrComment, " "))

const statementsIn = (sql: string): ReadonlyArray<string> =>
  sql.includes(";")
    ? withoutQuoted(sql)
        .split(";")
        .filter((one) => one.trim() !== "")
    : [sql]

const isSingle = (sql: string): boolean => statementsIn(sql).length <= 1

const words = (list: string): ReadonlySet<string> => new Set(list.split(" "))

const reading = "SELECT SHOW TABLE VALUES DESCRIBE DESC"
const changing = "INSERT UPDATE DELETE REPLACE"
const reads = words(reading)
const changesRows = words(`${changing} WITH`)
const changesNoData = words(`${reading} BEGIN START SET LOCK XA DO USE SAVEPOINT`)
const neverCommits = words(`${reading} ${changing} WITH EXPLAIN DO SAVEPOINT`)
const commitsFirst = words(
  "ALTER CACHE CHANGE CHECK CREATE DROP FLUSH GRANT INSTALL LOCK OPTIMIZE RENAME REPAIR RESET REVOKE TRUNCATE UNINSTALL"
)
const runsOthers = words("CALL EXECUTE BEGIN IF CASE LOOP WHILE REPEAT FOR SET")

/** A WITH or an EXPLAIN leads any kind of statement. */
const readsAfterPrefix = (sql: string): boolean =>
  /^(WITH|EXPLAIN)$/.test(firstWord(sql)) && !/\b(INSERT|UPDATE|DELETE|REPLACE)\b(?!\s*\()/i.test(withoutQuoted(sql))

export const looksLikeRead = (sql: string): boolean =>
  (reads.has(firstWord(sql)) || readsAfterPrefix(sql)) && isSingle(sql)

/** Words that a bracket often follows in a read, and that are no stored function. */
const builtIn = words(
  "SELECT FROM JOIN ON USING WHERE HAVING BY AS AND OR NOT IN EXISTS ANY ALL UNION OVER INDEX KEY CASE WHEN THEN ELSE " +
    "COUNT SUM AVG MIN MAX GROUP_CONCAT IF IFNULL NULLIF COALESCE CAST CONVERT CONCAT LOWER UPPER LENGTH ROUND ABS HEX " +
    "NOW DATE DATABASE CONNECTION_ID LAST_INSERT_ID SLEEP GET_LOCK RELEASE_LOCK DECIMAL CHAR"
)

const callsUnknownFunction = (sql: string): boolean =>
  [...sql.matchAll(/(?<![\w$])([\w$]+|`)\s*\(/g)].some(([, name = ""]) => !builtIn.has(name.toUpperCase()))

/** A SELECT can write through a stored function. */
export const mayWrite = (sql: string): boolean => !looksLikeRead(sql) || callsUnknownFunction(sql)

/** One INSERT, UPDATE, DELETE, REPLACE or LOAD DATA: the statements that InnoDB undoes as a whole. */
export const isRowChange = (sql: string): boolean =>
  (changesRows.has(firstWord(sql)) || /^LOAD\s+(DATA|XML)\b/i.test(headOf(sql))) && isSingle(sql) && !looksLikeRead(sql)

/** Whether an error could come after a part of it has succeeded for good, as in a procedure. */
export const hasSteps = (sql: string): boolean => {
  const word = firstWord(sql)
  return word === "" || runsOthers.has(word) || !isSingle(sql)
}

/** A KILL can make these report success with other data than a whole run would write. */
export const survivesKill = (sql: string): boolean =>
  /\bIGNORE\b|\b(SLEEP|GET_LOCK|BENCHMARK|\w+_WAIT)\s*\(|\bWAIT_FOR_/i.test(sql)

export const mayChangeData = (sql: string): boolean =>
  statementsIn(sql).some((one) => !changesNoData.has(firstWord(one)))

const setsUserVariable = (sql: string): boolean => /^SET\s+@\w/i.test(headOf(sql)) && !/autocommit/i.test(sql)

/** Whether it could commit the open transaction, even one that it then starts again. */
export const mayCommit = (sql: string): boolean =>
  !(neverCommits.has(firstWord(sql)) || setsUserVariable(sql) || isRowChange(sql)) || !isSingle(sql)

const commitsByItself = (sql: string): boolean => {
  // mysqldump puts DDL in the comments that the server runs.
  const bare = headOf(headOf(sql).replace(/\/\*M?!\d*/g, ""))
  const head = bare.replace(/^SET\s+STATEMENT\s[^]*?\sFOR\s+/i, "")
  // DDL on a temporary table does not, nor does MariaDB's ANALYZE of a statement.
  if (/^(CREATE|DROP)\s+(OR\s+REPLACE\s+)?TEMPORARY\b|^DROP\s+PREPARE\b/i.test(head)) return false
  return commitsFirst.has(firstWord(head)) || /^(ANALYZE\s+(\w+\s+)?TABLES?|SET\s+PASSWORD|LOAD\s+INDEX)\b/i.test(head)
}

/** Whether it commits the open transaction before it runs, as DDL does. */
export const commitsImplicitly = (sql: string): boolean =>
  commitsByItself(sql) || (sql.includes(";") && statementsIn(sql).some(commitsByItself))

/** Whether DDL is anywhere in the text, as in a string that will be prepared. */
export const mentionsDdl = (sql: string): boolean =>
  /\b(ALTER|CREATE|DROP|OPTIMIZE|RENAME|TRUNCATE)\s+(?!TEMPORARY\b|PREPARE\b)[\w`]/i.test(sql)

/** An EXECUTE or one of MariaDB's compound statements, whose first word does not say what will run. */
export const runsInnerText = (sql: string): boolean =>
  statementsIn(sql).some((one) => /^(EXECUTE|BEGIN\s+NOT|IF|CASE|LOOP|WHILE|REPEAT|FOR)\b/i.test(headOf(one)))

export const rollsBack = (sql: string): boolean => statementsIn(sql).some((one) => firstWord(one) === "ROLLBACK")

/** Whether a transaction that it has ended was committed. A procedure, for one, may have rolled it back. */
export const commits = (sql: string): boolean =>
  (commitsImplicitly(sql) || firstWord(sql) === "COMMIT") && !rollsBack(sql)

/** Whether it ends the transaction by its very kind. */
export const endsTransaction = (sql: string): boolean =>
  commitsImplicitly(sql) ||
  statementsIn(sql).some((one) => /^(COMMIT|BEGIN(?!\s+NOT)|START|ROLLBACK(?!\s+(WORK\s+)?TO))\b/i.test(headOf(one)))

export const takesNamedLock = (sql: string): boolean => /\bGET_LOCK\s*\(/i.test(sql)

/** Such a read is of use only on the server where the writers are. */
export const takesLocks = (sql: string): boolean => /_LOCKS?\s*\(|\bFOR\s+(UPDATE|SHARE)\b|\bSHARE\s+MODE\b/i.test(sql)

export const releasesNamedLock = (sql: string): boolean =>
  /^(SELECT|DO)\s+RELEASE_(LOCK|ALL_LOCKS)\s*\(/i.test(headOf(sql)) && isSingle(sql)
