// What must be known of a SELECT's text before it is wrapped. This is no parser: it sees quotes, comments and brackets.
import { Either } from "effect"
import type { Rejected } from "../../Errors.js"
import { invalid } from "../outcome/errors.js"

/** A quoted text, a comment that the server does not run, or a word. Any other character stands alone. */
const pieces =
  /'[^'\\]*(?:\\[^][^'\\]*)*'|"[^"\\]*(?:\\[^][^"\\]*)*"|`[^`]*`|\/\*(?!M?!)[^]*?\*\/|(?:#|--(?=\s))[^\n]*|[.@]?[\w$\u0080-\uffff]+|[();]/g

/** The hints that the server obeys only on the outermost SELECT. */
const statementHints = /\b(?:MAX_EXECUTION_TIME|SET_VAR|RESOURCE_GROUP)\s*\((?:'[^']*'|[^()'])*\)/gi

const isComment = (piece: string): boolean => /^(\/\*|#|--)/.test(piece)

/** OFFSET is no reserved word on MySQL, so only `OFFSET 5 ROWS` counts. */
const cutsRows = (words: ReadonlyArray<string>, at: number): boolean =>
  words[at] === "LIMIT" || words[at] === "FETCH" || (words[at] === "OFFSET" && /^ROWS?$/.test(words[at + 2] ?? ""))

/** Whether a LIMIT applies to the whole SELECT. One in a subquery is the caller's own business. */
const hasLimit = (words: ReadonlyArray<string>): boolean => {
  let depth = 0
  /** The depth of the main SELECT, which may stand in brackets. */
  let top = words.findIndex((word) => word !== "(")
  let limitAt = Infinity
  for (const [at, word] of words.entries()) {
    if (word === "(") depth++
    else if (word === ")") top = Math.min(top, --depth)
    else if (depth <= top && cutsRows(words, at)) limitAt = depth
    // The brackets that have closed held only one side of a UNION.
    else if (depth < limitAt && /^(UNION|EXCEPT|INTERSECT)$/.test(word)) limitAt = Infinity
  }
  return limitAt !== Infinity
}

const wordsOf = (text: string): ReadonlyArray<string> =>
  (text.match(pieces) ?? []).filter((piece) => !isComment(piece)).map((piece) => piece.toUpperCase())

/** A column of the result, in lower case, and its direction. */
export type Term = readonly [column: string, direction: string]

/** Whether the select list plainly has a table's column under its own name. */
const selects = (text: string, table: string, column: string): boolean => {
  const list = /^\s*select\s([^]*?)\bfrom\b/.exec(text.replace(/\([^()]*\)/g, " "))?.[1] ?? ""
  const spellings = ["*", `${table}.*`, `${table}.${column}`]
  return !list.includes("(") && list.split(",").some((item) => spellings.includes(item.trim()))
}

/** The ORDER BY that ends a text with no comments. It is empty unless each term is a column of the result. */
const termsOf = (bare: string): ReadonlyArray<Term> => {
  const text = bare.toLowerCase().replaceAll("`", "")
  const terms: Array<Term> = []
  for (const term of /\border\s+by\s([\w\s.,]*)$/.exec(text)?.[1]?.split(",") ?? []) {
    const [, table, column, direction = "asc"] = /^(?:(\w+)\.)?([a-z_]\w*)(?:\s+(asc|desc))?$/.exec(term.trim()) ?? []
    if (column === undefined || (table !== undefined && !selects(text, table, column))) return []
    terms.push([column, direction])
  }
  return terms
}

/** A `LIMIT n` that ends the SELECT. */
export interface LastLimit {
  /** The text before it. */
  readonly rest: string
  /** Digits, or `?` for the last of the values. */
  readonly count: string
  readonly orderBy: ReadonlyArray<Term>
}

const lastLimitOf = (text: string): LastLimit | undefined => {
  const bare = text.replace(pieces, (piece) => (isComment(piece) ? " ".repeat(piece.length) : piece))
  const found = /\bLIMIT\s+(\d+|\?)\s*$/i.exec(bare)
  if (found === null) return undefined
  const rest = text.slice(0, found.index)
  if (hasLimit(wordsOf(rest))) return undefined
  return { rest, count: found[1] as string, orderBy: termsOf(bare.slice(0, found.index)) }
}

export interface SelectText {
  /** The hints that must move to our SELECT: a comment and a space, or nothing. */
  readonly hints: string
  /** Whether the whole SELECT has a LIMIT, an OFFSET or a FETCH. */
  readonly limited: boolean
  readonly lastLimit: LastLimit | undefined
}

export const ownLimit = (): Rejected =>
  invalid("The SELECT has a LIMIT of its own, which would cut each shard's rows short. Use the limit option.")

export const inspect = (text: string): Either.Either<SelectText, Rejected> => {
  const words = wordsOf(text)
  // With NO_BACKSLASH_ESCAPES a text ends elsewhere than we think, so there the server is left to object.
  if (words.includes(";") && !text.includes("\\")) {
    return Either.left(invalid("The SELECT becomes a derived table, so it cannot hold a semicolon."))
  }
  const hints = (text.match(pieces) ?? []).flatMap(
    (piece) => (piece.startsWith("/*+") && piece.match(statementHints)) || []
  )
  const limited = hasLimit(words)
  return Either.right({
    hints: hints.length === 0 ? "" : `/*+ ${hints.join(" ")} */ `,
    limited,
    lastLimit: limited ? lastLimitOf(text) : undefined
  })
}
