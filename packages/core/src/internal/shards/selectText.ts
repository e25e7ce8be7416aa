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

/** Checks the text, and gives the hints that must move to our SELECT: a comment and a space, or nothing. */
export const hintsOf = (text: string): Either.Either<string, Rejected> => {
  const all = text.match(pieces) ?? []
  const words = all.filter((piece) => !isComment(piece)).map((piece) => piece.toUpperCase())
  // With NO_BACKSLASH_ESCAPES a text ends elsewhere than we think, so there the server is left to object.
  if (words.includes(";") && !text.includes("\\")) {
    return Either.left(invalid("The SELECT becomes a derived table, so it cannot hold a semicolon."))
  }
  if (hasLimit(words)) {
    return Either.left(
      invalid("The SELECT has a LIMIT of its own, which would cut each shard's rows short. Use the limit option.")
    )
  }
  const hints = all.flatMap((piece) => (piece.startsWith("/*+") && piece.match(statementHints)) || [])
  return Either.right(hints.length === 0 ? "" : `/*+ ${hints.join(" ")} */ `)
}
