// What must be known of a SELECT before it becomes the derived table of a statement for each shard.
import { nested } from "./brackets.js"
import { words } from "./builtIn.js"
import { readingsOf, type Token, tokensOf } from "./lexer.js"
import { type Hazard, hazardsOf } from "./spread.js"

export interface Derived {
  readonly hasSemicolon: boolean
  /** A quote, a comment or a bracket has no partner, so text around it would be read otherwise than it is meant. */
  readonly isUnbalanced: boolean
  /** The hints that must move to the outermost SELECT: a comment and a space, or nothing. */
  readonly hints: string
  readonly hazards: ReadonlySet<Hazard>
}

/** The server obeys these only on the outermost SELECT. */
const statementHints = words("MAX_EXECUTION_TIME SET_VAR RESOURCE_GROUP")

const hintsIn = (text: string, { end, start }: Token): ReadonlyArray<string> => {
  const comment = text.slice(start + "/*+".length, end - "*/".length)
  const hints: Array<string> = []
  let from: number | undefined
  for (const token of tokensOf(comment)) {
    if (statementHints.has(token.key)) from ??= token.start
    if (token.key !== ")" || from === undefined) continue
    hints.push(comment.slice(from, token.end))
    from = undefined
  }
  return hints
}

/** The session's SQL mode is not known yet, so every reading that a server could accept counts. */
export const asDerived = (text: string): Derived => {
  const readings = readingsOf(text).flatMap((tokens) => {
    const pieces = tokens.some(({ key, kind }) => kind === "unclosed" || key === "\\") ? "unbalanced" : nested(tokens)
    return pieces === "unbalanced" ? [] : [{ tokens, pieces }]
  })
  const hints = (readings[0]?.tokens ?? []).flatMap((token) => (token.kind === "hint" ? hintsIn(text, token) : []))
  return {
    hasSemicolon: readings.some(({ tokens }) => tokens.some(({ key }) => key === ";")),
    isUnbalanced: readings.length === 0,
    hints: hints.length === 0 ? "" : `/*+ ${hints.join(" ")} */ `,
    hazards: new Set(
      readings.flatMap(({ pieces }): Array<Hazard> =>
        pieces === "tooDeep" ? ["tooLarge"] : [...hazardsOf(text, pieces)]
      )
    )
  }
}
