// Splits SQL into tokens in one pass. It is the only code that knows quotes and comments.

/** The parts of a session's `sql_mode` that change where a token ends. */
export interface SqlMode {
  readonly noBackslashEscapes: boolean
  readonly ansiQuotes: boolean
}

export const defaultMode: SqlMode = { noBackslashEscapes: false, ansiQuotes: false }

/**
 * - `word`: a keyword or a name without quotes. `name`: a quoted name, or any word after a dot.
 * - `variable`: `@x`. `setting`: `@@x`.
 * - `hint`: an optimizer hint. Other comments give no token.
 * - `unclosed`: a quote or a comment that runs to the end of the text, which the server refuses.
 */
export type TokenKind =
  "word" | "name" | "string" | "number" | "variable" | "setting" | "placeholder" | "symbol" | "hint" | "unclosed"

export interface Token {
  readonly kind: TokenKind
  readonly start: number
  readonly end: number
  /** A word in capitals, or a symbol. Empty for the other kinds, so comparing it with a keyword needs no other test. */
  readonly key: string
  /** It stands in a comment that only some servers run, such as `/*!80000` or `/*M!`. */
  readonly conditional: boolean
}

const isDigit = (code: number): boolean => code >= 48 && code <= 57

const isWordPart = (code: number): boolean =>
  (code >= 97 && code <= 122) || (code >= 65 && code <= 90) || isDigit(code) || code === 95 || code === 36 || code > 127

const wordEnd = (text: string, at: number): number => {
  while (isWordPart(text.charCodeAt(at))) at++
  return at
}

/** The position after the quote that closes the one at `start`, or -1. */
const quoteEnd = (text: string, start: number, mode: SqlMode): number => {
  const quote = text[start]
  const escapes = !mode.noBackslashEscapes && quote !== "`" && !(quote === '"' && mode.ansiQuotes)
  for (let at = start + 1; at < text.length; at++) {
    const char = text[at]
    if (char === quote && text[at + 1] !== quote) return at + 1
    if (char === quote || (char === "\\" && escapes)) at++
  }
  return -1
}

const number = /0x[\da-f]+|0b[01]+|(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?/iy
const runOpener = /\/\*M?!(?:\d{5,6})?/y

const matchEnd = (pattern: RegExp, text: string, at: number): number => {
  pattern.lastIndex = at
  return pattern.test(text) ? pattern.lastIndex : -1
}

/** The server runs what is in a `/*!` comment, so that gives tokens too. With `skipConditional`, only if it always does. */
export const tokensOf = (text: string, mode: SqlMode = defaultMode, skipConditional = false): Array<Token> => {
  const tokens: Array<Token> = []
  let comment: "none" | "run" | "conditional" = "none"
  let at = 0
  const add = (kind: TokenKind, end: number, key = ""): void => {
    const conditional = comment === "conditional"
    if (end < 0) tokens.push({ kind: "unclosed", start: at, end: (at = text.length), key, conditional })
    else tokens.push({ kind, start: at, end: (at = end), key, conditional })
  }
  const blockComment = (): void => {
    const opened = matchEnd(runOpener, text, at)
    const always = opened === at + 3
    if (opened > 0 && (always || !skipConditional)) {
      comment = always ? "run" : "conditional"
      at = opened
      return
    }
    const close = text.indexOf("*/", at + 2)
    if (close < 0 || text[at + 2] === "+") add("hint", close < 0 ? -1 : close + 2)
    else at = close + 2
  }
  const wordOrNumber = (): void => {
    const last = tokens[tokens.length - 1]
    const end = wordEnd(text, at)
    if (last?.key === "." && end > at) return add("name", end)
    const digits = isDigit(text.charCodeAt(at)) || text[at] === "." ? matchEnd(number, text, at) : -1
    // A name may begin with digits, but the server ends a number after its exponent.
    if (digits >= end || (digits > 0 && /\de\d/i.test(text.slice(at, digits)))) return add("number", digits)
    add("word", end, text.slice(at, end).toUpperCase())
  }
  const variable = (): void => {
    const isSetting = text[at + 1] === "@"
    let end = at + (isSetting ? 2 : 1)
    if ("'\"`".includes(text[end] ?? " ")) end = quoteEnd(text, end, mode)
    else while (isWordPart(text.charCodeAt(end)) || text[end] === ".") end++
    add(isSetting ? "setting" : "variable", end)
  }

  while (at < text.length) {
    const code = text.charCodeAt(at)
    const char = text[at] as string
    const next = text[at + 1]
    if (code <= 32) at++
    else if (char === "?") add("placeholder", at + 1)
    else if (isWordPart(code)) wordOrNumber()
    else if (char === "'" || char === '"' || char === "`") {
      add(char === "`" || (char === '"' && mode.ansiQuotes) ? "name" : "string", quoteEnd(text, at, mode))
    } else if (char === "#" || (char === "-" && next === "-" && !(text.charCodeAt(at + 2) > 32))) {
      at = text.indexOf("\n", at) + 1 || text.length
    } else if (char === "/" && next === "*") blockComment()
    else if (char === "*" && next === "/" && comment !== "none") {
      comment = "none"
      at += 2
    } else if (char === "@") variable()
    else if (char === ":" && next === "=") add("symbol", at + 2, ":=")
    else if (char === "." && isDigit(text.charCodeAt(at + 1)) && tokens[tokens.length - 1]?.end !== at) wordOrNumber()
    else add("symbol", at + 1, char)
  }
  return tokens
}

const allModes: ReadonlyArray<SqlMode> = [
  defaultMode,
  { noBackslashEscapes: false, ansiQuotes: true },
  { noBackslashEscapes: true, ansiQuotes: false }
]

/** Without a backslash, every mode ends each token in the same place. */
export const dependsOnMode = (text: string): boolean => text.includes("\\")

/** The tokens as each server may read them, in `mode` or else in every mode. The usual reading comes first. */
export const readingsOf = (text: string, mode?: SqlMode): Array<Array<Token>> =>
  (!dependsOnMode(text) ? [defaultMode] : mode === undefined ? allModes : [mode]).flatMap((one) => {
    const tokens = tokensOf(text, one)
    return tokens.some(({ conditional }) => conditional) ? [tokens, tokensOf(text, one, true)] : [tokens]
  })

/** The name that a `word` or a `name` token stands for. */
export const nameOf = (text: string, { end, start }: Token): string => {
  const quote = text[start] as string
  if (quote !== "`" && quote !== '"') return text.slice(start, end)
  return text.slice(start + 1, end - 1).replaceAll(quote + quote, quote)
}
