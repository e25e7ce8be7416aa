// Whether the rows that a SELECT gives on each shard add up to those that it would give on one table.
import { cutBefore, type Pieces } from "./brackets.js"
import { words } from "./builtIn.js"
import { Joins, rootOf, type Source, type Tie } from "./joins.js"

/** What makes the answer depend on how the rows are spread over the shards. */
export type Hazard =
  | "variable"
  | "subquery"
  | "limit"
  | "window"
  | "grouping"
  | "aggregate"
  | "distinct"
  | "setOperation"
  | "join"
  | "relevance"
  | "constant"
  | "tooLarge"

/**
 * What a query gives on one shard.
 * - `constant`: all its rows, since it reads no table.
 * - `tied`: all its rows, since they are tied to a row of an outer SELECT, as an order's items are.
 * - `share`: only those of its rows that come from this shard. Nothing may count, compare or cut these.
 */
type Rows =
  | { readonly _tag: "constant" }
  | { readonly _tag: "tied"; readonly table: string; readonly to: Source }
  | { readonly _tag: "share"; readonly table: string }

/** What a query can name. */
interface Scope {
  readonly joins: Joins
  readonly commonTable: (name: string) => Rows | undefined
}

/** One SELECT while it is read. */
interface Block extends Scope {
  /** These are hazards if its rows turn out to be a share. */
  readonly risks: Set<Hazard>
  /** Its subqueries are read last, when all its tables are known. */
  readonly expressions: Array<Pieces>
}

const constant: Rows = { _tag: "constant" }

/** The servers join no more. */
const mostTables = 61

const aggregates = words(`
  AVG BIT_AND BIT_OR BIT_XOR COUNT GROUP_CONCAT JSON_ARRAYAGG JSON_OBJECTAGG MAX MIN STD STDDEV STDDEV_POP STDDEV_SAMP
  ST_COLLECT SUM VARIANCE VAR_POP VAR_SAMP`)
const setOperators = words("UNION EXCEPT INTERSECT")
const clauses = words("FROM WHERE GROUP HAVING ORDER LIMIT FETCH LOCK")
const joiners = words(", JOIN STRAIGHT_JOIN")
const joinKinds = words("NATURAL LEFT RIGHT OUTER INNER CROSS")
const notAliases = words("USE FORCE IGNORE FOR ON USING")

const keysOf = (pieces: Pieces) => (at: number) => pieces[at]?.key ?? ""

const riskAt = (key: (at: number) => string, at: number): Hazard | undefined => {
  const [word, next] = [key(at), key(at + 1)]
  if (word === "LIMIT" || word === "FETCH") return "limit"
  // These two are no reserved words.
  if (word === "OFFSET" && (key(at + 2) === "ROW" || key(at + 2) === "ROWS")) return "limit"
  if (word === "OVER" || (word === "ROWNUM" && next === "(")) return "window"
  if (word === "GROUP" && next === "BY" && key(at - 1) !== "FOR") return "grouping"
  if (word === "DISTINCT" || word === "DISTINCTROW") return "distinct"
  if (word === "QUERY" && next === "EXPANSION") return "relevance"
  return aggregates.has(word) && next === "(" ? "aggregate" : undefined
}

const calls = (pieces: Pieces, name: string): boolean =>
  pieces.some(
    (piece, at) =>
      piece.kind === "bracket" && (pieces[at - 1]?.key === name || (!piece.isQuery && calls(piece.pieces, name)))
  )

class Walk {
  readonly hazards = new Set<Hazard>()

  constructor(private readonly text: string) {}

  /** `onFirst` is told of the first SELECT of a UNION, on which a recursive table builds. */
  query(pieces: Pieces, around: Scope, onFirst?: (rows: Rows) => void): Rows {
    const [scope, body] = pieces[0]?.key === "WITH" ? this.commonTables(pieces, around) : [around, pieces]
    const key = keysOf(body)
    // MINUS is a keyword only in MariaDB's Oracle mode.
    const isMinus = (at: number) => key(at) === "MINUS" && ["SELECT", "ALL", "DISTINCT", "("].includes(key(at + 1))
    const [first = [], ...others] = cutBefore(body, (word, at) => setOperators.has(word) || isMinus(at))
    let rows = this.select(first, scope)
    onFirst?.(rows)
    for (const other of others) {
      const [operator, quantifier] = [other[0]?.key, other[1]?.key]
      const more = this.select(other.slice(quantifier === "ALL" || quantifier === "DISTINCT" ? 2 : 1), scope)
      if (rows._tag === "share" || more._tag === "share") {
        if (operator !== "UNION" || quantifier !== "ALL") this.hazards.add("setOperation")
        if (rows._tag !== more._tag) this.hazards.add("constant")
      }
      if (rows._tag === "constant" || (rows._tag === "tied" && more._tag === "share")) rows = more
    }
    return rows
  }

  /** Reads each `name [(columns)] AS (query)` of a WITH clause, and gives what follows the last. */
  private commonTables(pieces: Pieces, { commonTable, joins }: Scope): readonly [Scope, Pieces] {
    const tables = new Map<string, Rows>()
    const scope: Scope = { joins, commonTable: (name) => tables.get(name) ?? commonTable(name) }
    const isRecursive = pieces[1]?.key === "RECURSIVE"
    let name = joins.nameIn(pieces[isRecursive ? 2 : 1])
    for (const [at, piece] of pieces.entries()) {
      const define = (rows: Rows) => tables.set(name, rows)
      if (piece.key === ",") name = joins.nameIn(pieces[at + 1])
      else if (piece.kind === "bracket" && pieces[at - 1]?.key === "AS") {
        define(this.query(piece.pieces, scope, isRecursive ? define : undefined))
      } else if (piece.kind === "bracket" ? piece.isQuery : ["SELECT", "TABLE", "VALUES"].includes(piece.key)) {
        return [scope, pieces.slice(at)]
      }
    }
    return [scope, []]
  }

  private select(pieces: Pieces, around: Scope): Rows {
    const joins = new Joins(this.text, around.joins)
    const block: Block = { joins, commonTable: around.commonTable, risks: new Set(), expressions: [] }
    const key = keysOf(pieces)
    const locks = (at: number) => key(at) === "FOR" && (key(at + 1) === "UPDATE" || key(at + 1) === "SHARE")
    for (const clause of cutBefore(pieces, (word, at) => (clauses.has(word) && key(at - 1) !== "FOR") || locks(at))) {
      const word = clause[0]?.key
      if (word === "FROM" || word === "TABLE" || word === "(") this.from(clause.slice(word === "(" ? 0 : 1), block)
      else block.expressions.push(clause)
      if (word === "WHERE") for (const tie of joins.tiesIn(clause.slice(1))) joins.tie(tie)
      // Which rows match is the same on any table, but how well they match is not.
      if (word === "SELECT" && calls(clause, "AGAINST")) block.risks.add("relevance")
    }
    if (pieces.some((_, at) => riskAt(key, at) === "limit")) block.risks.add("limit")
    for (const expression of block.expressions) this.expression(expression, block)

    const roots = new Set(joins.sources.map(rootOf))
    const table = joins.sources[0]?.table
    if (table === undefined) return constant
    const own = [...roots].find(({ depth }) => depth === joins.depth)
    if (own === undefined) return { _tag: "tied", table, to: rootOf(joins.sources[0] as Source) }
    if (roots.size > 1) this.hazards.add("join")
    for (const risk of block.risks) this.hazards.add(risk)
    return { _tag: "share", table }
  }

  private expression(pieces: Pieces, block: Block): void {
    const key = keysOf(pieces)
    for (const [at, piece] of pieces.entries()) {
      const risk = riskAt(key, at)
      if (risk !== undefined) block.risks.add(risk)
      if (piece.kind === "variable") this.hazards.add("variable")
      if (piece.kind !== "bracket") continue
      // An aggregate of nothing but outer columns groups the outer SELECT.
      if (aggregates.has(key(at - 1)) && !block.joins.mayOwn(piece.pieces)) {
        if (block.joins.named.size === 0 || block.joins.firstColumn(piece.pieces)) this.hazards.add("aggregate")
      }
      if (!piece.isQuery) this.expression(piece.pieces, block)
      else if (this.query(piece.pieces, block)._tag === "share") this.hazards.add("subquery")
    }
  }

  private from(pieces: Pieces, block: Block): void {
    const { joins } = block
    const key = keysOf(pieces)
    const isKind = (at: number) => joinKinds.has(key(at)) && key(at + 1) !== "("
    const startsJoin = (word: string, at: number) =>
      (joiners.has(word) || isKind(at)) && !isKind(at - 1) && key(at - 1) !== "FOR"
    for (const join of cutBefore(pieces, startsJoin)) {
      if (joins.sources.length > mostTables) return void this.hazards.add("tooLarge")
      const start = join.findIndex(({ key }) => !joiners.has(key) && !joinKinds.has(key) && key !== "LATERAL")
      const kinds = join.slice(0, start).map(({ key }) => key)
      const [table = [], ...conditions] = cutBefore(join.slice(start), (word) => word === "ON" || word === "USING")
      const earlier = joins.sources.slice()
      this.table(table, block)
      const added = joins.sources.slice(earlier.length)

      const byName = (): ReadonlyArray<Tie> => {
        const partner = earlier.findLast(({ table }) => table !== added[0]?.table)
        return partner === undefined || added.length === 0 ? [] : [[partner, added[0]]]
      }
      const ties = kinds.includes("NATURAL")
        ? byName()
        : conditions.flatMap((one) => (one[0]?.key === "USING" ? byName() : joins.tiesIn(one.slice(1))))
      block.expressions.push(...conditions)
      if (!kinds.includes("LEFT") && !kinds.includes("RIGHT")) for (const tie of ties) joins.tie(tie)
      else {
        // An outer join also gives the rows that fail its condition, so that only ties the joined table to one other.
        ties.some((tie) => tie.some((side) => side === undefined || added.includes(side)) && joins.tie(tie))
        const [kept, optional] = kinds.includes("LEFT") ? [earlier, added] : [added, earlier]
        if (kept.length === 0 && optional.length > 0) block.risks.add("constant")
      }
    }
  }

  /** Adds one entry of a FROM clause: a table, a derived table, JSON_TABLE, or joins in brackets. */
  private table(pieces: Pieces, block: Block): void {
    const { joins } = block
    const key = keysOf(pieces)
    const [first, second] = pieces
    if (first === undefined || first.key === "DUAL") return
    if (first.kind === "bracket" && !first.isQuery) return this.from(first.pieces, block)
    let next = key(1) === "." ? 3 : 1
    const name = joins.nameIn(pieces[next - 1])
    let rows: Rows
    if (first.kind === "bracket") rows = this.query(first.pieces, block)
    else if (first.key === "JSON_TABLE" && second?.kind === "bracket") {
      const to = joins.firstColumn(second.pieces)?.source
      rows = to === undefined ? constant : { _tag: "tied", table: "", to }
      block.expressions.push(second.pieces)
      next++
    } else rows = (next === 1 ? block.commonTable(name) : undefined) ?? { _tag: "share", table: name }

    if (key(next) === "PARTITION") next += 2
    if (key(next) === "AS") next++
    const alias = next < pieces.length && !notAliases.has(key(next)) ? joins.nameIn(pieces[next]) : name
    const source: Source | undefined =
      rows._tag === "constant"
        ? undefined
        : { table: rows.table, depth: joins.depth, ...(rows._tag === "tied" && { tiedTo: rows.to }) }
    joins.named.set(alias, source)
    if (source !== undefined) joins.sources.push(source)
  }
}

/** `pieces` are those of `text`. Views and stored functions are taken to hide nothing. */
export const hazardsOf = (text: string, pieces: Pieces): ReadonlySet<Hazard> => {
  const walk = new Walk(text)
  const rows = walk.query(pieces, { joins: new Joins(text), commonTable: () => undefined })
  return rows._tag === "share" ? walk.hazards : walk.hazards.add("constant")
}
