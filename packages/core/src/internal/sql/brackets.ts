// Tokens, nested by their brackets.
import type { Token } from "./lexer.js"

/** What stands between two brackets. */
export interface Bracket {
  readonly kind: "bracket"
  readonly key: "("
  readonly pieces: Pieces
  readonly isQuery: boolean
}

export type Piece = Token | Bracket
export type Pieces = ReadonlyArray<Piece>

/** Whoever walks the result can recurse this deep. */
const deepest = 400

const startsQuery = ["SELECT", "WITH", "TABLE", "VALUES"]
const continuesQuery = ["UNION", "EXCEPT", "INTERSECT", "MINUS", "ORDER", "LIMIT", "OFFSET", "FETCH"]

/** `((SELECT …) UNION …)` is a query, but `((SELECT …) + 1)` and `((SELECT …) a JOIN b)` only start with one. */
const isQuery = ([first, second]: Pieces): boolean =>
  first?.kind === "bracket"
    ? first.isQuery && (second === undefined || continuesQuery.includes(second.key))
    : startsQuery.includes(first?.key ?? "")

/** Why tokens cannot be nested. */
export type Unnestable = "unbalanced" | "tooDeep"

export const nested = (tokens: ReadonlyArray<Token>): Pieces | Unnestable => {
  const around: Array<Array<Piece>> = []
  let pieces: Array<Piece> = []
  for (const token of tokens) {
    if (token.key === "(") {
      if (around.push(pieces) > deepest) return "tooDeep"
      pieces = []
    } else if (token.key === ")") {
      const outer = around.pop()
      if (outer === undefined) return "unbalanced"
      outer.push({ kind: "bracket", key: "(", pieces, isQuery: isQuery(pieces) })
      pieces = outer
    } else if (token.kind !== "hint") pieces.push(token)
  }
  return around.length === 0 ? pieces : "unbalanced"
}

/** Cuts before each piece that passes the test. Nothing between a CASE and its END is tested. */
export const cutBefore = (pieces: Pieces, test: (key: string, at: number) => boolean): ReadonlyArray<Pieces> => {
  const parts: Array<Array<Piece>> = [[]]
  let cases = 0
  for (const [at, piece] of pieces.entries()) {
    if (cases === 0 && at > 0 && test(piece.key, at)) parts.push([])
    if (piece.key === "CASE") cases++
    else if (piece.key === "END" && cases > 0) cases--
    parts.at(-1)?.push(piece)
  }
  return parts
}

/** The parts between the pieces that have one of these keys. */
export const splitAt = (pieces: Pieces, keys: ReadonlySet<string>): ReadonlyArray<Pieces> =>
  cutBefore(pieces, (key) => keys.has(key))
    .map((part, at) => (at === 0 ? part : part.slice(1)))
    .filter((part) => part.length > 0)
