// All that we conclude from a text of SQL, worked out once.
import { dependsOnMode, readingsOf, type SqlMode, type Token } from "./lexer.js"
import { analyse, type Possible, type Sure } from "./statement.js"

export interface StatementFacts extends Sure, Possible {
  /** The facts of each statement, if the text has several. */
  readonly parts: ReadonlyArray<Sure & Possible> | undefined
  /** Where each `?` is. */
  readonly placeholders: ReadonlyArray<number>
  /** The user variables that it names without quotes, each with its `@`. */
  readonly variables: ReadonlyArray<string>
  /**
   * Set if it is one statement with one result, which another may follow in the same text: how many characters of
   * space and semicolons it ends in.
   */
  readonly tail: number | undefined
  /** SQL modes can read it differently. */
  readonly dependsOnMode: boolean
}

type Analysis = readonly [Sure, Possible]

const combined = <Facts extends object>(all: ReadonlyArray<Facts>, how: "every" | "some"): Facts => {
  const names = Object.keys(all[0] as Facts) as Array<keyof Facts>
  return Object.fromEntries(names.map((name) => [name, all[how]((one) => one[name])])) as Facts
}

const agreed = (all: ReadonlyArray<Analysis>): Analysis => {
  if (all.length === 1) return all[0] as Analysis
  const [sure, possible] = [all.map(([one]) => one), all.map(([, one]) => one)]
  return [combined(sure, "every"), combined(possible, "some")]
}

/** The server runs the statements before one that is unclosed, and refuses that one. */
const statementsOf = (text: string, tokens: ReadonlyArray<Token>): Array<Analysis> => {
  const statements: Array<Array<Token>> = [[]]
  for (const token of tokens) {
    if (token.key === ";") statements.push([])
    else if (token.kind === "unclosed") statements.pop()
    else if (token.kind !== "hint") statements.at(-1)?.push(token)
  }
  return statements.filter((one) => one.length > 0).map((one) => analyse(text, one))
}

const inSequence = (statements: ReadonlyArray<Analysis>): Analysis => {
  const [sure, possible] = agreed(statements)
  if (statements.length === 1) return [sure, possible]
  const commits = statements.find(([, one]) => one.endsTransaction || one.runsOthers)?.[0].commits === true
  const single = { looksLikeRead: false, isPureSelect: false, isRowChange: false, releasesNamedLock: false }
  return [
    { ...sure, ...single, commits },
    { ...possible, mayWrite: true, mayCommit: true, hasSteps: true }
  ]
}

/** An `@` that touches the token before it is that of an account, as in `app@localhost`. */
const variablesIn = (text: string, tokens: ReadonlyArray<Token>): Array<string> =>
  tokens
    .filter(
      ({ kind, start }, at) =>
        kind === "variable" && (tokens[at - 1]?.end !== start || tokens[at - 1]?.kind === "symbol")
    )
    .map(({ end, start }) => text.slice(start, end))
    .filter((name) => /^@[\w.$]{1,64}$/.test(name))

/** For a text that will not come again, and so should take no room in the cache. */
export const uncachedFactsOf = (text: string, mode?: SqlMode): StatementFacts => {
  const readings = readingsOf(text, mode)
  const found = readings.map((tokens) => statementsOf(text, tokens)).filter((statements) => statements.length > 0)
  const [first = [analyse(text, [])], ...others] = found
  const [sure, possible] = agreed([first, ...others].map(inSequence))
  const [tokens = []] = readings
  const last = tokens.findLast(({ key }) => key !== ";")
  const endsPlainly = last !== undefined && last.kind !== "unclosed" && /^[\s;]*$/.test(text.slice(last.end))
  const givesOneResult = found.every(({ length }) => length === 1) && !possible.runsOthers
  // The spreads come last, since V8 gives each object that starts with one a hidden class of its own.
  return {
    parts: first.length > 1 ? first.map(([one, other]) => ({ ...one, ...other })) : undefined,
    placeholders: tokens.filter(({ kind }) => kind === "placeholder").map(({ start }) => start),
    variables: variablesIn(text, tokens),
    dependsOnMode: dependsOnMode(text),
    tail: givesOneResult && endsPlainly ? text.length - last.end : undefined,
    ...sure,
    ...possible
  }
}

/** How many characters of text the cache holds, counting each entry as `entryCost` more. */
const room = 2 ** 23
const entryCost = 2048

/** Two generations: a text that goes unused while `recent` fills is forgotten. Effect's caches would need a fiber. */
let recent = new Map<string, StatementFacts>()
let older = new Map<string, StatementFacts>()
let used = 0

/** Without `mode`, a text that the SQL modes read differently gets the facts that hold for them all. */
export const factsOf = (text: string, mode?: SqlMode): StatementFacts => {
  const isModal = mode !== undefined && dependsOnMode(text)
  const key = isModal ? `\0${Number(mode.noBackslashEscapes)}${Number(mode.ansiQuotes)}${text}` : text
  const known = recent.get(key)
  if (known !== undefined) return known
  const facts = older.get(key) ?? uncachedFactsOf(text, mode)
  if (key.length > room / 16) return facts
  if ((used += key.length + entryCost) > room) [older, recent, used] = [recent, new Map(), 0]
  recent.set(key, facts)
  return facts
}
