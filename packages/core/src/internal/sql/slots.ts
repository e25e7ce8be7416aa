// Finds the role of each placeholder in one pass. It follows brackets, clauses and comparisons, and is no parser: a
// placeholder that it does not understand has the role `other`.
import { words } from "./builtIn.js"
import { nameOf, type Token } from "./lexer.js"
import { type ColumnName, type Scope, scopeIn, type TableName } from "./tables.js"

/**
 * - `equated`: a whole side of `=`, `<>`, `<=>`, IN or a simple CASE. `ordered`: of `<`, `>` or BETWEEN.
 * - `assigned`: the whole value of a column in SET or VALUES.
 * - `count`: of LIMIT or OFFSET. `shown`: a whole column of the result.
 * - `division`: a side of `/`. `operand`: of other arithmetic. `instant`: the argument of UNIX_TIMESTAMP.
 */
export type Role = "equated" | "ordered" | "assigned" | "count" | "shown" | "division" | "operand" | "instant" | "other"

export interface Slot {
  readonly role: Role
  /** The column on the other side of the comparison or the assignment that it is in. */
  readonly column: ColumnName | undefined
  /** In a column of the result: the words and names of that column's expression, in lower case. */
  readonly peers?: ReadonlySet<string>
}

type Columns = ReadonlyArray<ColumnName | undefined>

/** The left side of a comparison or an assignment, and the token after which the right side starts. */
interface Pairing {
  readonly role: Role
  /** Several for a row. `undefined` stands for all of a table's. */
  readonly columns: Columns | undefined
  readonly end: number
}

type Clause = "select" | "from" | "into" | "set" | "values" | "limit" | "other"

/** The statement itself, or what is in one pair of brackets. */
class Level {
  clause: Clause = "other"
  hasVerb = false
  wantsTable = false
  /** Set if each of its items is a right side, as in `IN (…)` and `VALUES (…)`. */
  list: Pairing | undefined
  pairing: Pairing | undefined
  caseOperand: ColumnName | undefined
  /** The column that the whole item is assigned to or compared with. */
  target: ColumnName | undefined
  /** For each item so far, its column if it is nothing else. */
  items: Array<ColumnName | undefined> = []
  itemStart: number
  slotsBeforeItem = 0

  constructor(
    readonly outer: Level | undefined,
    readonly opener: number,
    public scope: Scope
  ) {
    this.itemStart = opener + 1
  }
}

const arithmetic = words("+ - * / % DIV MOD")
const operators = words("+ - * / % DIV MOD & | ^ ~")
const comparing = words("= < > !")
const afterValue = words(") , ;")
const clauses = words("WHERE GROUP HAVING ORDER WINDOW UNION EXCEPT INTERSECT")
const modifiers = words("INTO IGNORE LOW_PRIORITY HIGH_PRIORITY DELAYED LATERAL")
const notAliases =
  words(`WHERE GROUP HAVING ORDER WINDOW UNION EXCEPT INTERSECT LIMIT SET ON USING JOIN INNER CROSS LEFT RIGHT
  NATURAL STRAIGHT_JOIN USE FORCE IGNORE PARTITION FOR LOCK INTO VALUE VALUES SELECT WITH RETURNING`)
/** Their result is of the same kind as their first argument, as far as a comparison goes. */
const transparent = words("LOWER UPPER LCASE UCASE TRIM LTRIM RTRIM COALESCE IFNULL MIN MAX")
const beforeRow = words("WHERE AND OR NOT XOR ON HAVING WHEN ROW")

const isName = (token: Token | undefined): token is Token => token?.kind === "word" || token?.kind === "name"

export class SlotFinder {
  private level = new Level(undefined, -1, scopeIn(undefined))
  private insertScope = this.level.scope
  /** The level that was closed last, and where. */
  private closed: { readonly level: Level; readonly at: number } | undefined
  private readonly slots: Array<Slot> = []
  private readonly tables = new Map<string, TableName>()
  /** The names that WITH has defined. */
  private readonly derived = new Set(["dual"])
  private namesColumnByValue = false
  private peers: Set<string> | undefined

  constructor(
    private readonly text: string,
    private readonly tokens: ReadonlyArray<Token>,
    private readonly givesRows: boolean
  ) {}

  visit(at: number): void {
    const { level } = this
    const { key, kind } = this.tokens[at] as Token
    if (kind === "word" || kind === "name") this.peers?.add(this.name(at).toLowerCase())
    if (kind === "placeholder")
      this.slots.push(this.peers ? { ...this.slotAt(at), peers: this.peers } : this.slotAt(at))
    else if (key === ",") this.nextItem(at)
    else if (key === "(") this.open(at)
    else if (key === ")") this.close(at)
    else if (key === ";") {
      this.endItem(at)
      this.level = new Level(undefined, at, scopeIn(undefined))
    } else if (kind === "symbol") this.symbol(at)
    else if (!this.keyword(at) && level.wantsTable && !modifiers.has(key)) this.table(at)
  }

  finish(): { slots: Array<Slot>; tables: Array<TableName>; namesColumnByValue: boolean } {
    this.endItem(this.tokens.length)
    return { slots: this.slots, tables: [...this.tables.values()], namesColumnByValue: this.namesColumnByValue }
  }

  private key(at: number): string {
    return at < 0 ? "" : (this.tokens[at]?.key ?? "")
  }

  private name(at: number): string {
    return nameOf(this.text, this.tokens[at] as Token)
  }

  private slotAt(at: number): Slot {
    const { level } = this
    const { clause, list, pairing } = level
    const [before, after] = [this.key(at - 1), this.key(at + 1)]
    const column = this.nearestColumn()
    const isItem = level.itemStart === at
    const isWhole = afterValue.has(after) || this.tokens[at + 1]?.kind !== "symbol"
    if (before === "/" || after === "/") return { role: "division", column }
    if (arithmetic.has(before) || arithmetic.has(after)) return { role: "operand", column }
    if (isWhole && pairing?.end === at - 1) return { role: pairing.role, column }
    if (isWhole && isItem && list !== undefined && clause !== "values") return { role: list.role, column }
    if (clause === "limit") return { role: "count", column: undefined }
    if (isWhole && isItem && clause === "select" && level.outer === undefined) return { role: "shown", column }
    if (isItem && this.key(level.opener - 1) === "UNIX_TIMESTAMP") return { role: "instant", column }
    return this.leftSideAt(at) ?? { role: "other", column }
  }

  /** For `? = column`, `? IN (a, b)`, `? IN (SELECT column …)` and `? BETWEEN a AND b`. */
  private leftSideAt(at: number): Slot | undefined {
    let next = this.key(at + 1) === "NOT" ? at + 2 : at + 1
    const first = next
    if (this.key(next) === "IN" || this.key(next) === "BETWEEN") next++
    else while (comparing.has(this.key(next))) next++
    if (next === first) return undefined
    const role = this.roleOf(first, next - 1)
    while (this.key(next) === "(" || this.key(next) === "SELECT") next++
    while (this.key(next + 1) === ".") next += 2
    const isColumn = this.key(next + 1) !== "(" && !operators.has(this.key(next + 1))
    return { role, column: isColumn ? this.columnAt(next) : undefined }
  }

  private roleOf(first: number, last: number): Role {
    const [a, b] = [this.key(first), this.key(last)]
    return a === "=" || a === "!" || a === "IN" || (a === "<" && b === ">") ? "equated" : "ordered"
  }

  private nearestColumn(): ColumnName | undefined {
    const { items, list, pairing, target } = this.level
    if (pairing !== undefined) return pairing.columns?.[0]
    if (list === undefined) return target
    if (list.columns === undefined) return { name: items.length, qualifier: undefined, scope: this.insertScope }
    return list.columns[list.columns.length === 1 ? 0 : items.length]
  }

  /** Where the name that ends at `last` starts, with its qualifiers. */
  private startOfName(last: number): number {
    while (this.key(last - 1) === ".") last -= 2
    return last
  }

  private columnAt(last: number): ColumnName | undefined {
    if (last < 0 || !isName(this.tokens[last]) || operators.has(this.key(this.startOfName(last) - 1))) return undefined
    const qualifier = this.key(last - 1) === "." && last > 1 ? this.name(last - 2).toLowerCase() : undefined
    return { name: this.name(last).toLowerCase(), qualifier, scope: this.level.scope }
  }

  /** The columns of the left side that ends at `last`. */
  private columnsAt(last: number): Columns {
    if (this.key(last) === "NOT") last--
    if (this.key(last - 1) === "COLLATE") last -= 2
    if (this.closed?.at !== last) return [this.columnAt(last)]
    const { items, opener } = this.closed.level
    const before = this.key(opener - 1)
    if (transparent.has(before)) return operators.has(this.key(opener - 2)) ? [] : items.slice(0, 1)
    return before === "(" || beforeRow.has(before) || this.level.clause === "into" ? items : []
  }

  private symbol(at: number): void {
    const { level } = this
    if (!comparing.has(this.key(at)) || comparing.has(this.key(at - 1)) || this.key(at - 1) === "-") return
    let end = at
    while (comparing.has(this.key(end + 1))) end++
    const columns = this.columnsAt(at - 1)
    const assigns = level.clause === "set" && this.startOfName(at - 1) === level.itemStart
    if (assigns) level.target = columns[0]
    level.pairing = { role: assigns ? "assigned" : this.roleOf(at, end), columns, end }
  }

  private open(at: number): void {
    const outer = this.level
    const level = new Level(outer, at, outer.scope)
    const startsItem = outer.itemStart === at || this.key(at - 1) === "ROW"
    const holdsRows =
      outer.clause === "values" || (outer.list?.role !== "assigned" && outer.list?.columns?.length !== 1)
    level.list = outer.pairing?.end === at - 1 ? outer.pairing : startsItem && holdsRows ? outer.list : undefined
    level.target = outer.clause === "values" ? undefined : this.nearestColumn()
    if (outer.wantsTable) [level.clause, level.wantsTable, outer.wantsTable] = ["from", true, false]
    this.level = level
  }

  private close(at: number): void {
    this.endItem(at)
    this.closed = { level: this.level, at }
    this.level = this.level.outer ?? this.level
  }

  private endItem(at: number): void {
    const { level } = this
    if (level.clause === "select" && this.givesRows && this.slots.length > level.slotsBeforeItem) {
      const isAlias = isName(this.tokens[at - 1]) && this.key(at - 1) !== "END" && this.key(at - 2) === ")"
      this.namesColumnByValue ||= !isAlias && this.key(at - 2) !== "AS"
    }
    level.items.push(this.startOfName(at - 1) === level.itemStart ? this.columnAt(at - 1) : undefined)
    level.itemStart = at + 1
    level.slotsBeforeItem = this.slots.length
    level.pairing = undefined
  }

  private nextItem(at: number): void {
    this.endItem(at)
    this.level.wantsTable = this.level.clause === "from"
    this.startItem()
  }

  private startItem(): void {
    if (this.level.outer === undefined) this.peers = this.level.clause === "select" ? new Set() : undefined
  }

  private begin(at: number, clause: Clause, list?: Pairing): true {
    const { level } = this
    this.endItem(at)
    Object.assign(level, { clause, list, items: [], wantsTable: clause === "from" || clause === "into" })
    level.target = level.outer === undefined ? undefined : level.target
    this.startItem()
    return true
  }

  /** What an INSERT's VALUES or SELECT at `at` fills. */
  private inserted(at: number): Pairing {
    return { role: "assigned", columns: this.key(at - 1) === ")" ? this.columnsAt(at - 1) : undefined, end: at }
  }

  /** Whether the token is a keyword that ends or begins something. */
  private keyword(at: number): boolean {
    const { level } = this
    const [before, key, after] = [this.key(at - 1), this.key(at), this.key(at + 1)]
    switch (key) {
      case "SELECT":
        this.begin(at, "select", level.clause === "into" ? this.inserted(at) : undefined)
        level.scope = scopeIn(level.outer?.scope)
        if (after === "DISTINCT") level.itemStart++
        return (level.hasVerb = true)
      case "DELETE":
        return (level.hasVerb = true)
      case "INSERT":
      case "REPLACE":
        if (after === "(" || level.outer !== undefined) return false
        this.insertScope = level.scope
        return this.begin(at, "into")
      case "UPDATE":
        if (before === "KEY") level.scope = this.insertScope
        return before === "KEY" ? this.begin(at, "set") : before !== "FOR" && before !== "ON" && this.begin(at, "from")
      case "FROM":
        return level.hasVerb && this.begin(at, "from")
      case "TABLE":
        return at === level.opener + 1 && this.begin(at, "from")
      case "JOIN":
      case "STRAIGHT_JOIN":
        return level.clause === "from" && before !== "FOR" && this.begin(at, "from")
      case "VALUE":
      case "VALUES":
        return level.clause === "into" && !level.wantsTable && this.begin(at, "values", this.inserted(at))
      case "SET":
        return (level.clause === "from" || level.clause === "into") && this.begin(at, "set")
      case "RETURNING":
        return level.outer === undefined && this.begin(at, "select")
      case "LIMIT":
        return this.begin(at, "limit")
      case "AS":
        if (after === "(") this.define(this.closed?.at === at - 1 ? this.closed.level.opener - 1 : at - 1)
        return false
      case "WITH":
        return (level.wantsTable = false)
      default:
        return clauses.has(key) && before !== "FOR" ? this.begin(at, "other") : this.condition(at, key)
    }
  }

  private condition(at: number, key: string): false {
    const { level } = this
    const { caseOperand, pairing } = level
    if (key === "IN" || key === "BETWEEN") {
      level.pairing = { role: this.roleOf(at, at), columns: this.columnsAt(at - 1), end: at }
    } else if (key === "AND" && pairing !== undefined && this.key(pairing.end) === "BETWEEN") {
      level.pairing = { ...pairing, end: at }
    } else if (key === "CASE") {
      const last = this.key(at + 2) === "." ? at + 3 : at + 1
      level.caseOperand = this.key(last + 1) === "WHEN" ? this.columnAt(last) : undefined
    } else if (key === "WHEN") level.pairing = caseOperand && { role: "equated", columns: [caseOperand], end: at }
    else if (key === "AND" || key === "OR" || key === "XOR" || key === "THEN") level.pairing = undefined
    return false
  }

  private define(at: number): void {
    if (at >= 0) this.derived.add(this.name(at).toLowerCase())
  }

  private table(at: number): void {
    const { level } = this
    if (this.key(at + 1) === ".") return
    level.wantsTable = false
    const isCall = this.key(at + 1) === "(" && level.clause === "from"
    if (isCall || (this.tokens[at] as Token).kind === "number" || this.key(at) === "VALUES") return
    const [schema, name] = [this.key(at - 1) === "." ? this.name(at - 2) : undefined, this.name(at)]
    if (schema === undefined && this.derived.has(name.toLowerCase())) return
    const id = `${schema ?? ""}\0${name}`
    const table = this.tables.get(id) ?? { schema, name }
    this.tables.set(id, table)
    const aliasAt = this.key(at + 1) === "AS" ? at + 2 : at + 1
    const hasAlias = isName(this.tokens[aliasAt]) && !notAliases.has(this.key(aliasAt))
    level.scope.tables.set((hasAlias ? this.name(aliasAt) : name).toLowerCase(), table)
  }
}
