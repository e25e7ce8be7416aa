// Compiles `sql.insert`, `sql.update` and `sql.in` in place of the stock compiler, which binds NULL for a fragment or
// for `undefined`, and takes the columns of all rows from the first.
import type * as Statement from "@effect/sql/Statement"
import { fragmentBrand } from "../host/sql.js"
import { isSimple } from "./template.js"

type Segments = ReadonlyArray<Statement.Segment>
type Row = Readonly<Record<string, unknown>>

/** What a value becomes in a template: a fragment's or a helper's own segments, and else one parameter. */
type ToSegments = (value: unknown) => Segments

const modelSelect = ";\nselect * from "
const modelCalls = [" = LAST_INSERT_ID();", " = LAST_INSERT_ID()"]

const columnsOf = (rows: ReadonlyArray<Row>): Array<string> => {
  const columns = new Set<string>()
  for (const row of rows) for (const key of Object.keys(row)) columns.add(key)
  return [...columns]
}

class Compilation {
  readonly params: Array<unknown> = []

  constructor(
    private readonly stock: Statement.Compiler,
    private readonly toSegments: ToSegments,
    private readonly withoutTransform: boolean
  ) {}

  all(segments: Segments): string {
    let [text, from] = ["", 0]
    for (const [at, segment] of segments.entries()) {
      const write = this.writerOf(segment)
      if (write === undefined) continue
      text += this.byStock(segments.slice(from, at)) + write()
      from = at + 1
    }
    return text + this.byStock(segments.slice(from))
  }

  private writerOf(segment: Statement.Segment): (() => string) | undefined {
    switch (segment._tag) {
      case "RecordInsertHelper":
        return () => this.insert(segment.value) + this.returning(segment)
      case "RecordUpdateHelperSingle":
        return () => this.update(segment.value, segment.omit) + this.returning(segment)
      case "ArrayHelper":
        // The editions differ in what they make of an empty list.
        return segment.value.length === 0 ? undefined : () => `(${segment.value.map((one) => this.value(one)).join()})`
      default:
        return undefined
    }
  }

  private insert(rows: ReadonlyArray<Row>): string {
    const columns = columnsOf(rows)
    const onlyValues = `(${columns.map(() => "?").join()})`
    const tuples = rows.map((row) => {
      const items = columns.map((column) => (row[column] === undefined ? "DEFAULT" : this.value(row[column])))
      return items.every((item) => item === "?") ? onlyValues : `(${items.join()})`
    })
    return `(${columns.map((column) => this.name(column)).join()}) VALUES ${tuples.join()}`
  }

  private update(row: Row, omit: ReadonlyArray<string>): string {
    const columns = Object.keys(row).filter((column) => !omit.includes(column))
    const given = columns.filter((column) => row[column] !== undefined)
    // SET needs one assignment, even where there is nothing to change.
    if (given.length === 0 && columns[0] !== undefined) return `${this.name(columns[0])} = ${this.name(columns[0])}`
    return given.map((column) => `${this.name(column)} = ${this.value(row[column])}`).join(", ")
  }

  private returning(helper: object): string {
    const list = Reflect.get(helper, "returningIdentifier") as string | Statement.Fragment | undefined
    return list === undefined ? "" : ` RETURNING ${typeof list === "string" ? list : this.all(list.segments)}`
  }

  private value(value: unknown): string {
    if (!isSimple(value)) return this.all(this.toSegments(value))
    this.params.push(value)
    return "?"
  }

  private name(value: string): string {
    return this.byStock([{ _tag: "Identifier", value } as Statement.Identifier])
  }

  private byStock(segments: Segments): string {
    if (segments.length === 0) return ""
    const fragment = { ...fragmentBrand, segments } as Statement.Fragment
    const [text, params] = this.stock.compile(fragment, this.withoutTransform)
    for (const param of params) this.params.push(param)
    return text
  }
}

/**
 * Effect's models read a new row back by `id = LAST_INSERT_ID()`. That finds another row or none if the program has
 * given the id, so its value takes the place of the call. And an id that is no AUTO_INCREMENT, such as a default UUID,
 * must match no row, though the server compares it as a number.
 */
const withGivenId = (segments: Segments, toSegments: ToSegments): Segments => {
  const [, , , insert, select] = segments
  if (insert?._tag !== "RecordInsertHelper" || select?._tag !== "Literal" || select.value !== modelSelect)
    return segments
  return segments.flatMap((segment, at) => {
    const name = segments[at - 1]
    if (name?._tag !== "Identifier" || segment._tag !== "Literal") return segment
    const id = insert.value[0]?.[name.value]
    const literal = (value: string) => ({ ...segment, value })
    if (!modelCalls.includes(segment.value)) return segment
    // For the others, the server makes the id.
    if (id !== undefined && id !== null && id !== 0 && id !== 0n) return [literal(" = "), ...toSegments(id)]
    return [literal(" = LAST_INSERT_ID() AND HEX("), name, literal(") = HEX(LAST_INSERT_ID())")]
  })
}

export const withRecords = (stock: Statement.Compiler, toSegments: ToSegments): Statement.Compiler =>
  Object.assign(Object.create(stock) as Statement.Compiler, {
    compile: ({ segments }: Statement.Fragment, withoutTransform = false) => {
      const compilation = new Compilation(stock, toSegments, withoutTransform)
      return [compilation.all(withGivenId(segments, toSegments)), compilation.params] as const
    }
  })
