// Which tables a statement uses, and what it does with each of its values. A driver needs that to send a value as the
// column beside it will understand it.
import { words } from "./builtIn.js"
import { factsOf, type StatementFacts } from "./facts.js"
import { nameOf, type SqlMode, type Token, tokensOf } from "./lexer.js"
import { type Slot, SlotFinder } from "./slots.js"
import type { TableName } from "./tables.js"

export interface Usage {
  /** The text without a comment after its closing semicolon, to which the server would give a result of its own. */
  readonly text: string
  /** The text before, between and after the placeholders. */
  readonly pieces: ReadonlyArray<string>
  readonly slots: ReadonlyArray<Slot>
  readonly tables: ReadonlyArray<TableName>
  /** Its words and names, in lower case. Any of them may be a column. */
  readonly names: ReadonlySet<string>
  readonly selectsAll: boolean
  readonly selects: number
  /** A placeholder is in a result column that has no alias, so a value that is written in would change its name. */
  readonly namesColumnByValue: boolean
  /** A placeholder is in a comment that some servers skip, where the server does not see quotes. */
  readonly hasConditionalValue: boolean
  /** With another ANSI_QUOTES than the one it was read with, its placeholders could be in other places. */
  readonly dependsOnQuotes: boolean
  /** A DECIMAL can come from elsewhere than its tables: from a literal, a CAST or a stored function. */
  readonly mayHaveDecimal: boolean
  /** It asks for a conversion, with CAST or as `code + 0` does. */
  readonly converts: boolean
  /** It calls a function whose result the server cuts at a limit. */
  readonly mayBeCut: boolean
  /** It has no string and no function that could stand for a wall-clock time or take one apart. */
  readonly ignoresTimeZone: boolean
  readonly defines: "nothing" | "table" | "temporaryTable"
}

const cut = words("GROUP_CONCAT JSON_ARRAYAGG JSON_OBJECTAGG REPEAT SPACE LPAD RPAD RECURSIVE")
const conversions = words("CAST CONVERT")
const blindToZones = words("COUNT MIN MAX IN EXISTS AND OR NOT WHERE ON FROM JOIN AS USING SELECT")
const definitions = words("CREATE ALTER DROP RENAME")
const beforeStar = words("SELECT DISTINCT ALL RETURNING SQL_NO_CACHE SQL_CALC_FOUND_ROWS STRAIGHT_JOIN . ,")

/** Next to one of these, a literal would run together with its neighbour. */
const joins = (code: number): boolean => code !== 32 && code !== 40 && code !== 41 && code !== 44 && code > 0

const piecesOf = (text: string, placeholders: ReadonlyArray<number>): Array<string> => {
  let from = 0
  return [...placeholders, text.length].map((to) => {
    const lead = from > 0 && joins(text.charCodeAt(from)) ? " " : ""
    const trail = to < text.length && joins(text.charCodeAt(to - 1)) ? " " : ""
    const piece = lead + text.slice(from, to) + trail
    from = to + 1
    return piece
  })
}

const withoutLastComment = (text: string, tokens: ReadonlyArray<Token>, { parts, tail }: StatementFacts): string => {
  if (tail !== undefined || parts !== undefined) return text
  const semicolon = tokens[tokens.findLastIndex(({ key }) => key !== ";") + 1]
  return semicolon === undefined || semicolon.conditional ? text : text.slice(0, semicolon.end)
}

const workOut = (text: string, facts: StatementFacts, mode: SqlMode): Usage => {
  const tokens = tokensOf(text, mode).filter(({ kind }) => kind !== "hint")
  const finder = new SlotFinder(text, tokens, facts.looksLikeRead || facts.returnsChangedRows)
  const found = {
    names: new Set<string>(),
    selectsAll: tokens[0]?.key === "TABLE",
    selects: 0,
    hasConditionalValue: false,
    dependsOnQuotes: facts.dependsOnMode && text.includes('"'),
    mayHaveDecimal: facts.looksLikeRead && facts.mayWrite,
    converts: false,
    mayBeCut: false,
    ignoresTimeZone: true,
    defines: "nothing" as Usage["defines"]
  }
  for (let at = 0; at < tokens.length; at++) {
    const token = tokens[at] as Token
    const { key, kind } = token
    const before = at === 0 ? ";" : (tokens[at - 1] as Token).key
    finder.visit(at)
    if (kind === "string" || (key === "(" && tokens[at - 1]?.kind === "word" && !blindToZones.has(before))) {
      found.ignoresTimeZone = false
    }
    if (kind === "placeholder") found.hasConditionalValue ||= token.conditional
    else if (kind === "symbol") found.selectsAll ||= key === "*" && beforeStar.has(before)
    else if (kind === "number") {
      const digits = text.slice(token.start, token.end)
      found.mayHaveDecimal ||= digits.includes(".")
      found.converts ||= (before === "+" && Number(digits) === 0) || (before === "*" && Number(digits) === 1)
    } else if (kind === "word" || kind === "name") {
      found.names.add(nameOf(text, token).toLowerCase())
      if (key === "SELECT") found.selects++
      found.converts ||= conversions.has(key)
      found.mayHaveDecimal ||= key === "DECIMAL"
      found.mayBeCut ||= cut.has(key)
      if (before === ";" && definitions.has(key) && found.defines === "nothing") found.defines = "table"
      if (key === "TEMPORARY" && found.defines === "table") found.defines = "temporaryTable"
    }
  }
  const sent = withoutLastComment(text, tokens, facts)
  return { text: sent, pieces: piecesOf(sent, facts.placeholders), ...found, ...finder.finish() }
}

const known = new WeakMap<StatementFacts, Usage>()

/** `facts` are those of the text for any mode. The answer is kept for as long as they are. */
export const usageOf = (text: string, facts: StatementFacts, mode: SqlMode): Usage => {
  const forMode = facts.dependsOnMode ? factsOf(text, mode) : facts
  let usage = known.get(forMode)
  if (usage === undefined) known.set(forMode, (usage = workOut(text, forMode, mode)))
  return usage
}
