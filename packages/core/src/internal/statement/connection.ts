// The Connection of @effect/sql, for `sql.reserve` and for the stock TransactionConnection tag.
import type * as SqlConnection from "@effect/sql/SqlConnection"
import type * as Stock from "@effect/sql/SqlError"
import { type Effect, Stream } from "effect"
import type * as Driver from "../driver/driver.js"
import { sharesTransactionTag } from "../host/sql.js"
import { invalid, toPlain } from "../outcome/errors.js"
import { toRows, type TransformRows } from "../outcome/verdict.js"
import { type Binding, refusing, type Route } from "../routing/route.js"
import { type Project, QueryImpl } from "./query.js"
import type { Method, QueryInput, View } from "./queryInput.js"
import { streamOf } from "./rowBuffer.js"

type Params = ReadonlyArray<unknown>

export const toRaw = ({ raw }: Driver.Result): unknown => raw

export const boundConnection = (
  view: View,
  binding: Binding,
  route: Route = binding
): Binding & SqlConnection.Connection => {
  const inputOf = (method: Method, sql: string, params: Params, transform: TransformRows): QueryInput => ({
    view: { ...view, transform },
    statement: { compile: () => [sql, params] },
    declared: "plain",
    method,
    route
  })
  const run =
    <A>(method: Method, project: Project<A>) =>
    (sql: string, params: Params, transform?: TransformRows): Effect.Effect<A, Stock.SqlError> =>
      new QueryImpl(inputOf(method, sql, params, transform), project)
  const values = toRows as Project<never>

  return Object.assign(binding, {
    execute: run("execute", toRows),
    executeUnprepared: run("executeUnprepared", toRows),
    executeRaw: run("executeRaw", toRaw),
    executeValues: run("executeValues", values),
    executeValuesUnprepared: run("executeValuesUnprepared", values),
    executeStream: (sql: string, params: Params, transform: TransformRows) =>
      Stream.mapError(streamOf(inputOf("executeStream", sql, params, transform)), toPlain)
  })
}

const foreignClient = invalid(
  "Another SqlClient took this transaction's connection for its own, as Effect 3's clients do. Run the statement with " +
    "the client that began the transaction, or wrap it in Database.outsideTransaction.",
  "outsideTransaction"
)

/** Our own clients only read its route. Any other that calls its methods may be meant for another server. */
export const transactionConnection = (view: View, binding: Binding): Binding & SqlConnection.Connection =>
  boundConnection(view, binding, sharesTransactionTag ? refusing(binding.target, foreignClient) : binding)
