// A statement's text as errors, logs and spans may show it: without its literals, comments and hints.
import { readingsOf, type Token } from "./lexer.js"

/** How many characters are shown. */
const longestShown = 2000
/** How many are read, so that a huge INSERT costs no more than a small one. */
const longestRead = 8000
const mostCached = 500

const constants: ReadonlySet<string> = new Set(["TRUE", "FALSE", "NULL"])

/** Digits after a dot are a name to the lexer, but in `a=.5` they are a number. A quoted variable may be a host. */
const isLiteral = (source: string, { key, kind }: Token, before: Token | undefined): boolean =>
  kind === "string" ||
  kind === "number" ||
  kind === "unclosed" ||
  (kind === "variable" ? /^@['"`]/.test(source) : /^[\d"]/.test(source)) ||
  (constants.has(key) && before?.key !== "IS" && before?.key !== "NOT")

/** As in `x'1f'`, `N'a'`, `_latin1 'a'` and `.5`. */
const isPrefix = ({ end, key }: Token, literal: Token): boolean =>
  key.startsWith("_") || (end === literal.start && ["X", "B", "N", "."].includes(key))

/** What is shown of each token, with the space before it. */
const piecesOf = (text: string, tokens: ReadonlyArray<Token>): Array<string> => {
  const pieces: Array<string> = []
  let before: Token | undefined
  for (const token of tokens) {
    if (token.kind === "hint" || token.conditional) continue
    const source = text.slice(token.start, token.end)
    const space = before === undefined || before.end === token.start ? "" : " "
    if (!isLiteral(source, token, before)) pieces.push(space + source)
    else if (before === undefined || !isPrefix(before, token)) pieces.push(`${space}?`)
    else pieces.push(pieces.pop()?.startsWith(" ") === true ? " ?" : "?")
    before = token
  }
  return pieces
}

const mask = (text: string, isWhole: boolean): string => {
  const readings = readingsOf(text)
  const possible = isWhole ? readings.filter((tokens) => tokens.at(-1)?.kind !== "unclosed") : readings
  const [pieces = [], ...others] = (possible.length > 0 ? possible : readings).map((tokens) => piecesOf(text, tokens))
  // With a stray quote, what looks like SQL after the first literal may be the inside of another.
  const isBroken = possible.length === 0
  // Where the SQL modes or the servers read the text differently, a name in one reading may be a literal in another.
  const end = pieces.findIndex(
    (piece, at) =>
      others.some((other) => other[at] !== piece) ||
      (isBroken && pieces[at - 1]?.endsWith("?")) ||
      (!isWhole && at === pieces.length - 1)
  )
  const shown = (end < 0 ? pieces : pieces.slice(0, end)).join("")
  const isAll = end < 0 && isWhole && others.every(({ length }) => length === pieces.length)
  return isAll && shown.length <= longestShown ? shown : `${shown.slice(0, longestShown - 1)}…`
}

const cache = new Map<string, string>()

/** Every literal is `?`. It ends in `…` where it is too long, or where the rest might show a literal. */
export const masked = (text: string): string => {
  if (text.length > longestRead) return mask(text.slice(0, longestRead), false)
  let shown = cache.get(text)
  if (shown === undefined) {
    if (cache.size === mostCached) cache.clear()
    cache.set(text, (shown = mask(text, true)))
  }
  return shown
}
