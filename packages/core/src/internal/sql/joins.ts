// Which tables of a SELECT are tied to each other by equal columns. Rows that are tied so are taken to be on one shard.
import { type Piece, type Pieces, splitAt } from "./brackets.js"
import { words } from "./builtIn.js"
import { nameOf } from "./lexer.js"

/** An entry of a FROM clause that reads a table. */
export interface Source {
  readonly table: string
  /** How deep its SELECT lies in others. */
  readonly depth: number
  /** Leads to the outermost source that it is tied to. */
  tiedTo?: Source
}

/** An equality between two sources. A side is unset where its column could be that of several. */
export type Tie = readonly [Source | undefined, Source | undefined]

interface Column {
  readonly name: string
  readonly source: Source | undefined
}

export const rootOf = (source: Source): Source => (source.tiedTo === undefined ? source : rootOf(source.tiedTo))

const or = words("OR XOR |")
const and = words("AND &")
const comparisons = words("= < > ! IN NOT IS LIKE BETWEEN")
/** Words that are no column. */
const constants = words(`
  NULL TRUE FALSE DISTINCT CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP CURRENT_USER LOCALTIME LOCALTIMESTAMP UTC_DATE UTC_TIME
  UTC_TIMESTAMP`)

const isName = (piece: Piece | undefined): boolean =>
  piece?.kind === "name" || (piece?.kind === "word" && !constants.has(piece.key))

/** Empty unless the term's only comparison is `=`, `<=>` or IN. */
const sidesOfEquality = (term: Pieces): ReadonlyArray<Pieces> => {
  // JSON's `->` and `->>` compare nothing.
  const isArrow = (at: number) =>
    term[at]?.key === ">" && term[term[at - 1]?.key === ">" ? at - 2 : at - 1]?.key === "-"
  const plain = term.filter((_, at) => !isArrow(at))
  const operator = plain.flatMap(({ key }) => (comparisons.has(key) ? key : [])).join("")
  return ["=", "<=>", "IN"].includes(operator) ? splitAt(plain, comparisons) : []
}

/** The FROM clause of one SELECT. */
export class Joins {
  readonly sources: Array<Source> = []
  /** By alias. An entry that reads no table has no source. */
  readonly named = new Map<string, Source | undefined>()
  readonly depth: number

  constructor(
    private readonly text: string,
    private readonly outer?: Joins
  ) {
    this.depth = outer === undefined ? 0 : outer.depth + 1
  }

  /** In lower case. With ANSI_QUOTES, what the lexer took for a string is a name. */
  nameIn(piece: Piece | undefined): string {
    return piece === undefined || piece.kind === "bracket" ? "" : nameOf(this.text, piece).toLowerCase()
  }

  /** The first column in an expression that is written with its table. */
  firstColumn(pieces: Pieces): Column | undefined {
    for (const [at, piece] of pieces.entries()) {
      const isTable = pieces[at + 1]?.key === "." && pieces[at + 3]?.key !== "."
      const source = isTable ? this.find(this.nameIn(piece)) : undefined
      if (source !== undefined) return { source, name: this.nameIn(pieces[at + 2]) }
      const inner = piece.kind === "bracket" && !piece.isQuery ? this.firstColumn(piece.pieces) : undefined
      if (inner !== undefined) return inner
    }
    return undefined
  }

  /** Whether an expression may have a column of this SELECT's own tables. */
  mayOwn(pieces: Pieces): boolean {
    const key = (at: number) => pieces[at]?.key
    return pieces.some((piece, at) => {
      if (piece.kind === "bracket") return piece.isQuery || this.mayOwn(piece.pieces)
      if (key(at + 1) === ".") return this.named.has(this.nameIn(piece))
      return isName(piece) && key(at - 1) !== "." && key(at + 1) !== "(" && this.named.size > 0
    })
  }

  /** The ties that hold for every row that passes a condition. */
  tiesIn(condition: Pieces): ReadonlyArray<Tie> {
    const choices = splitAt(condition, or).map((choice) => splitAt(choice, and).flatMap((term) => this.tiesOf(term)))
    if (choices.length <= 1) return choices[0] ?? []
    const ids = new Map<Source | undefined, number>()
    const idOf = (source: Source | undefined) => ids.get(source) ?? ids.set(source, ids.size).size - 1
    const keyOf = (tie: Tie) => tie.map(idOf).sort().join()
    return choices.reduce((common, ties) => {
      const keys = new Set(ties.map(keyOf))
      return common.filter((tie) => keys.delete(keyOf(tie)))
    })
  }

  /** Whether it has tied two sources that were apart. A subquery cannot tie those of the SELECTs around it. */
  tie([left, right]: Tie): boolean {
    const one = left ?? right ?? this.sources.at(-1)
    const first = one && rootOf(one)
    const other = left && right ? right : this.sources.findLast((source) => rootOf(source) !== first)
    const second = other && rootOf(other)
    if (first === undefined || second === undefined || first === second) return false
    const [outer, inner] = first.depth <= second.depth ? [first, second] : [second, first]
    if (inner.depth < this.depth) return false
    inner.tiedTo = outer
    return true
  }

  private find(alias: string): Source | undefined {
    return this.named.has(alias) ? this.named.get(alias) : this.outer?.find(alias)
  }

  private tiesOf(term: Pieces): ReadonlyArray<Tie> {
    const [first] = term
    if (term.length === 1 && first?.kind === "bracket") return first.isQuery ? [] : this.tiesIn(first.pieces)
    const sides = sidesOfEquality(term)
    const [left, right] = sides.map((side) => this.columnOf(side))
    if (left === undefined || right === undefined) return []
    // Rows of one table that are alike in a column are a group, which can lie on many shards.
    const groups = left.source !== undefined && left.source.table === right.source?.table && left.name === right.name
    // An id is taken to name one row.
    const isSameRow = left.name === "id" && sides.flat().every((piece) => piece.key === "." || isName(piece))
    return groups && !isSameRow ? [] : [[left.source, right.source]]
  }

  private columnOf(side: Pieces): Column | undefined {
    const [first] = side
    if (side.length > 1 || !isName(first)) return this.firstColumn(side)
    return { name: this.nameIn(first), source: this.sources.length === 1 ? this.sources[0] : undefined }
  }
}
