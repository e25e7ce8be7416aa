// What the tokens of one statement show. This is no parser: whatever it does not recognise gets the careful answer.
import { builtIn, words } from "./builtIn.js"
import type { Token } from "./lexer.js"

/** What a text surely is. Where it has several statements, or can be read in several ways, all must agree. */
export interface Sure {
  /** A SELECT, a SHOW or the like. It can still write through a stored function. */
  readonly looksLikeRead: boolean
  /** A SELECT whose only effect is its rows. It takes no lock, and neither sets nor reads session state. */
  readonly isPureSelect: boolean
  /** An INSERT, UPDATE, DELETE, REPLACE or LOAD DATA: the statements that InnoDB undoes as a whole. */
  readonly isRowChange: boolean
  /** If it ends the transaction that was open, then it commits that one. */
  readonly commits: boolean
  readonly releasesNamedLock: boolean
  /** It does nothing but change the session, as SET and USE do. */
  readonly onlySetsState: boolean
}

/** What a text may do. One of its statements or readings is enough. */
export interface Possible {
  readonly mayWrite: boolean
  /** False also for transaction control and SET, which write nothing by themselves. */
  readonly mayChangeData: boolean
  /** It could commit the open transaction, even one that it then starts again. */
  readonly mayCommit: boolean
  /** An error could come after a part of it has succeeded for good, as in a procedure. */
  readonly hasSteps: boolean
  /** A KILL can make it report success with other data than a whole run would write. */
  readonly survivesKill: boolean
  /** It commits the open transaction before it runs, as DDL does. */
  readonly commitsImplicitly: boolean
  readonly endsTransaction: boolean
  readonly rollsBack: boolean
  /** DDL is somewhere in it, as in a string that will be prepared. */
  readonly mentionsDdl: boolean
  /** An EXECUTE or one of MariaDB's compound statements, whose first word does not say what will run. */
  readonly runsInnerText: boolean
  /** That, or a CALL. */
  readonly runsOthers: boolean
  /** It is of use only on the server where the writers are. */
  readonly takesLocks: boolean
  readonly releasesAllLocks: boolean
  /** A write with MariaDB's RETURNING, which answers with rows and no count. */
  readonly returnsChangedRows: boolean
  /** It may leave something in the session that the server's trackers do not report, such as a named lock. */
  readonly mayLeaveState: boolean
  /** It asks what an earlier statement did, as LAST_INSERT_ID() and SHOW WARNINGS do. */
  readonly readsLastResult: boolean
  readonly setsNextTransaction: boolean
  readonly asksReadOnly: boolean
}

const reads = words("SELECT SHOW TABLE VALUES DESCRIBE DESC EXPLAIN")
const changes = words("INSERT UPDATE DELETE REPLACE")
const changesNoData = words("BEGIN START SET LOCK XA DO USE SAVEPOINT")
const commitsFirst = words(
  "ALTER CACHE CHANGE CHECK CREATE DROP FLUSH GRANT INSTALL LOCK OPTIMIZE RENAME REPAIR RESET REVOKE TRUNCATE UNINSTALL"
)
const compound = words("EXECUTE DECLARE IF CASE LOOP WHILE REPEAT FOR")
const leavesState = words("USE LOCK PREPARE HANDLER FLUSH BACKUP XA CALL GET")
const afterKill = words(
  "SLEEP GET_LOCK BENCHMARK MASTER_GTID_WAIT MASTER_POS_WAIT SOURCE_POS_WAIT WAIT_FOR_EXECUTED_GTID_SET"
)
const lockFunctions = words("GET_LOCK RELEASE_LOCK RELEASE_ALL_LOCKS IS_USED_LOCK IS_FREE_LOCK")
/** A name after one of these is no function, though a list of columns may follow it. */
const beforeName = words("AS WITH RECURSIVE INTO INSERT REPLACE IGNORE TABLE )")

const lastResultSetting = /^@@(session\.)?(last_insert_id|identity|warning_count|error_count)$/i
const ddlInText = /\b(ALTER|CREATE|DROP|OPTIMIZE|RENAME|TRUNCATE)\s+(?!TEMPORARY\b|PREPARE\b)[\w`]/i
/** These match the first words of a statement, joined by spaces. */
const heads = {
  temporary: /^(CREATE|DROP) (OR REPLACE )?TEMPORARY\b|^DROP PREPARE\b/,
  commitsToo: /^(ANALYZE (\w+ )?TABLES?|SET (PASSWORD|DEFAULT ROLE)|LOAD INDEX)\b/,
  ends: /^(COMMIT|BEGIN(?! NOT)|START|ROLLBACK(?! (WORK )?TO))\b/,
  setsServer: /^SET (GLOBAL|PERSIST|PERSIST_ONLY|PASSWORD|DEFAULT ROLE)\b/,
  setsSession:
    /^(USE|LOCK|PREPARE|BEGIN(?! NOT)|(START|XA) (TRANSACTION|START|BEGIN)|CREATE (OR REPLACE )?TEMPORARY|BACKUP (LOCK|STAGE)|HANDLER .*OPEN)\b/,
  lastResult: /^(SHOW (COUNT .*)?(WARNINGS|ERRORS)|GET (\w+ )?DIAGNOSTICS)\b/
}

/** Where the statement's own verb is: after brackets, a WITH clause, or MariaDB's `SET STATEMENT … FOR`. */
const verbAt = (tokens: ReadonlyArray<Token>): number => {
  const isWrapped = tokens[0]?.key === "SET" && tokens[1]?.key === "STATEMENT"
  let at = isWrapped ? tokens.findIndex(({ key }) => key === "FOR") + 1 : 0
  while (tokens[at]?.key === "(") at++
  if (tokens[at]?.key !== "WITH") return at
  for (let depth = 0, next = at; next < tokens.length; next++) {
    const { key } = tokens[next] as Token
    const follows = depth === 0 && tokens[next - 1]?.key === ")"
    if (follows && key === "(") return next + 1
    if (follows && (reads.has(key) || changes.has(key))) return next
    depth += key === "(" ? 1 : key === ")" ? -1 : 0
  }
  return at
}

/** Whether the bracket at `at` holds the columns of a common table expression: `name (a, b) AS (`. */
const listsColumns = (tokens: ReadonlyArray<Token>, at: number): boolean => {
  do at += 2
  while (tokens[at]?.key === "," && tokens[at - 1]?.key !== "(")
  return tokens[at]?.key === ")" && tokens[at + 1]?.key === "AS" && tokens[at + 2]?.key === "("
}

/** The functions that it calls, by name, and a few other marks that one pass finds. */
const scan = (text: string, tokens: ReadonlyArray<Token>, verb: string) => {
  const calls = new Set<string>()
  const found = { calls, callsUnknown: false, assigns: false, locksRows: false, readsLastResult: false }
  for (let at = 0; at < tokens.length; at++) {
    const { end, key, kind, start } = tokens[at] as Token
    const next = tokens[at + 1]
    if (kind === "symbol" || kind === "placeholder" || kind === "number") found.assigns ||= key === ":="
    else if (kind === "setting") found.readsLastResult ||= lastResultSetting.test(text.slice(start, end))
    else if (next?.key === "(" && kind !== "variable" && (kind !== "string" || text[start] === '"')) {
      const isBare = tokens[at + 2]?.key === ")"
      found.readsLastResult ||= key === "LASTVAL"
      if (key === "LAST_INSERT_ID" || key === "ROW_COUNT" || key === "FOUND_ROWS") found.readsLastResult ||= isBare
      found.assigns ||= key === "LAST_INSERT_ID" && !isBare && !changes.has(verb)
      if (builtIn.has(key)) calls.add(key)
      else if (!commitsFirst.has(verb) || tokens[at - 1]?.key === "SELECT") {
        const before = tokens[tokens[at - 1]?.key === "." ? at - 3 : at - 1]
        found.callsUnknown ||= !beforeName.has(before?.key ?? "") && !listsColumns(tokens, at + 1)
      }
    } else if (key === "INTO") found.assigns ||= next?.kind === "variable"
    else if (key === "FOR") found.locksRows ||= next?.key === "UPDATE" || next?.key === "SHARE"
    else if (key === "SHARE") found.locksRows ||= next?.key === "MODE"
    // MariaDB's sequences: NEXT VALUE FOR s, and s.nextval.
    else if (key === "PREVIOUS") found.readsLastResult ||= next?.key === "VALUE" && tokens[at + 2]?.key === "FOR"
    else if (key === "NEXT") found.callsUnknown ||= next?.key === "VALUE"
    else if (kind === "name") found.callsUnknown ||= text.slice(start, end).toUpperCase() === "NEXTVAL"
  }
  return found
}

/** Whether a SELECT or a DO takes a named lock to keep it: it reads no table, or the lock comes first or picks the rows. */
const isForItsLock = (tokens: ReadonlyArray<Token>, calls: ReadonlySet<string>): boolean => {
  if (!calls.has("GET_LOCK") || calls.has("RELEASE_LOCK")) return false
  const at = (word: string) => tokens.findIndex(({ key }) => key === word)
  return at("GET_LOCK") === 1 || at("GET_LOCK") > at("FROM")
}

/** `tokens` are those of one statement, without its hints. */
export const analyse = (text: string, tokens: ReadonlyArray<Token>): readonly [Sure, Possible] => {
  const at = verbAt(tokens)
  const verb = tokens[at]?.key ?? ""
  const head = tokens
    .slice(at, at + 7)
    .map(({ key }) => key || "?")
    .join(" ")
  const { assigns, calls, callsUnknown, locksRows, readsLastResult } = scan(text, tokens, verb)
  const has = (word: string) => tokens.some(({ key }) => key === word)
  const callsAny = (names: ReadonlySet<string>) => [...calls].some((name) => names.has(name))
  const own = () => text.slice(tokens[0]?.start, tokens.at(-1)?.end)

  // EXPLAIN ANALYZE runs the statement that follows it.
  const explainsWrite = head.includes(" ANALYZE") && tokens.some(({ key }) => changes.has(key))
  const looksLikeRead = reads.has(verb) && !explainsWrite
  const isRowChange = changes.has(verb) || /^LOAD (DATA|XML)\b/.test(head)
  const runsInnerText = compound.has(verb) || head.startsWith("BEGIN NOT")
  const commitsImplicitly = !heads.temporary.test(head) && (commitsFirst.has(verb) || heads.commitsToo.test(head))
  const setsServer = heads.setsServer.test(head) || (verb === "SET" && /^set\s*@@(global|persist)/i.test(own()))
  const setsSession = verb === "SET" && !setsServer
  const onlyVariables = setsSession && tokens[at + 1]?.kind === "variable" && !/autocommit/i.test(own())
  const mayWrite = !looksLikeRead || callsUnknown || (has("INTO") && !assigns)
  const takesLocks = locksRows || callsAny(lockFunctions)
  const mayLeaveState =
    leavesState.has(verb) || setsSession || runsInnerText || assigns || callsUnknown || calls.has("GET_LOCK")
  const onlyAssignsOrLocks =
    verb === "FLUSH"
      ? has("LOCK") || has("EXPORT")
      : (verb === "SELECT" || verb === "DO") &&
        (isForItsLock(tokens, calls) || (assigns && (verb === "DO" || has("INTO"))))
  const takesNextValue = readsLastResult && (has("NEXTVAL") || has("NEXT"))
  const asksLastResult = (readsLastResult && !commitsImplicitly && !takesNextValue) || heads.lastResult.test(head)
  const usesSession = mayLeaveState || asksLastResult || calls.has("LAST_INSERT_ID") || has("SQL_CALC_FOUND_ROWS")
  return [
    {
      looksLikeRead,
      isPureSelect: verb === "SELECT" && !mayWrite && !takesLocks && !usesSession,
      isRowChange,
      commits: commitsImplicitly || verb === "COMMIT" || (verb !== "ROLLBACK" && heads.ends.test(head)),
      releasesNamedLock: /^(SELECT|DO) RELEASE_(LOCK|ALL_LOCKS) \(/.test(head),
      onlySetsState: !callsUnknown && (setsSession || heads.setsSession.test(head) || onlyAssignsOrLocks)
    },
    {
      mayWrite,
      mayChangeData: callsUnknown || !(looksLikeRead || changesNoData.has(verb)),
      mayCommit: !(reads.has(verb) || isRowChange || onlyVariables || verb === "DO" || verb === "SAVEPOINT"),
      hasSteps: runsInnerText || verb === "" || verb === "CALL" || verb === "SET",
      survivesKill: callsAny(afterKill) || (isRowChange && has("IGNORE")),
      commitsImplicitly,
      endsTransaction: commitsImplicitly || heads.ends.test(head),
      rollsBack: verb === "ROLLBACK",
      mentionsDdl: !isRowChange && ddlInText.test(own()),
      runsInnerText,
      runsOthers: runsInnerText || verb === "" || verb === "CALL",
      takesLocks,
      releasesAllLocks: calls.has("RELEASE_ALL_LOCKS"),
      returnsChangedRows: isRowChange && has("RETURNING"),
      mayLeaveState,
      readsLastResult: asksLastResult,
      setsNextTransaction: head.startsWith("SET TRANSACTION"),
      asksReadOnly: (verb === "SET" || verb === "START") && has("ONLY")
    }
  ]
}
