// What the `sql` tag makes. The stock statement opens a span and a scope each time it runs, and those cost more than
// all the rest. So we keep its text and values, and run it the way that every other statement runs.
import type * as Stock from "@effect/sql/SqlError"
import * as Statement from "@effect/sql/Statement"
import { Effect, Stream } from "effect"
import type * as Driver from "../driver/driver.js"
import * as HostSql from "../host/sql.js"
import { toPlain } from "../outcome/errors.js"
import { type Judged, toRows } from "../outcome/verdict.js"
import { toRaw } from "../statement/connection.js"
import { BaseQuery, type Project, QueryImpl } from "../statement/query.js"
import type { Method, QueryInput, View } from "../statement/queryInput.js"
import { streamOf } from "../statement/rowBuffer.js"
import { withRecords } from "./compiler.js"
import { type Compilable, templates } from "./template.js"

type Rows = ReadonlyArray<object>
type Run<A> = Effect.Effect<A, Stock.SqlError>

export class PlainStatement extends BaseQuery<Rows, Stock.SqlError> {
  constructor(
    readonly view: View,
    private readonly stock: Compilable
  ) {
    super()
  }

  get segments(): ReadonlyArray<Statement.Segment> {
    return this.stock.segments
  }

  get input(): QueryInput {
    return this.inputFor("execute")
  }

  get withoutTransform(): Run<Rows> {
    return this.by("executeWithoutTransform", toRows)
  }

  get raw(): Run<unknown> {
    return this.by("executeRaw", toRaw)
  }

  get values(): Run<Rows> {
    return this.by("executeValues", toRows)
  }

  get valuesUnprepared(): Run<Rows> {
    return this.by("executeValuesUnprepared", toRows)
  }

  get unprepared(): Run<Rows> {
    return this.by("executeUnprepared", toRows)
  }

  get stream(): Stream.Stream<object, Stock.SqlError> {
    return Stream.mapError(streamOf(this.inputFor("executeStream")), toPlain)
  }

  project(result: Driver.Result, statement: Judged): Rows {
    return toRows(result, statement)
  }

  compile(withoutTransform?: boolean): ReturnType<Statement.Statement<unknown>["compile"]> {
    return this.stock.compile(withoutTransform)
  }

  private inputFor(method: Method): QueryInput {
    return { view: this.view, statement: this, declared: "plain", method }
  }

  private by<A>(method: Method, project: Project<A>): Run<A> {
    return new QueryImpl<A, Stock.SqlError>(this.inputFor(method), project)
  }
}

// Only Effect 4 declares `toJSON` on the base class, so a method would need `override` on one edition alone.
Object.assign(PlainStatement.prototype, HostSql.fragmentBrand, {
  toJSON(this: { readonly stock: { toJSON(): unknown } }) {
    return this.stock.toJSON()
  }
})

/** The stock constructor, with our statements. `view` is asked for late, since it holds the constructor. */
export const plainConstructor = (compiler: Statement.Compiler, view: () => View): Statement.Constructor => {
  const neverRun = Effect.die(new Error("A stock statement was run in place of its wrapper."))
  const ours = withRecords(compiler, (value) => stock`${value}`.segments)
  const stock: Statement.Constructor = Statement.make(neverRun, ours, [], undefined)
  const fill = templates(stock)
  // Called with a string, it makes an identifier.
  const sql = (strings: TemplateStringsArray | string, ...values: Array<unknown>) =>
    typeof strings === "string" ? stock(strings) : new PlainStatement(view(), fill(strings, values))
  const unsafe = (text: string, params?: ReadonlyArray<unknown>) =>
    new PlainStatement(view(), stock.unsafe(text, params))
  return Object.assign(sql, stock, { unsafe }) as Statement.Constructor
}
