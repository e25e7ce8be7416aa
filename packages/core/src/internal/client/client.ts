// Assembles a Database. SqlClient.make is no use here: its transactions cannot be interrupted or told apart.
import type { Reactivity } from "@effect/experimental/Reactivity"
import * as Statement from "@effect/sql/Statement"
import { Effect, Function } from "effect"
import type { Database, TransactionOptions } from "../../Database.js"
import { boundConnection, makeConnection } from "./connection.js"
import { type View, views } from "../statement/queryInput.js"
import { untracedStatement } from "../host/untracedStatement.js"
import { refineErrors, toPlain } from "../outcome/errors.js"
import { toDone, toRows, type TransformRows } from "../outcome/verdict.js"
import { QueryImpl } from "./query.js"
import { streamOf } from "../statement/rowBuffer.js"
import { hold, SessionImpl } from "../transaction/session.js"
import type { Target } from "../statement/target.js"
import { transaction } from "../transaction/transaction.js"
import * as HostSql from "../host/sql.js"

export const makeClient = (
  target: Target,
  compiler: Statement.Compiler,
  transform: TransformRows,
  reactivity: typeof Reactivity.Service
): Database => {
  const connection = makeConnection(target)
  const stock = Statement.make(Effect.succeed(connection), compiler, Object.entries(target.attributes), transform)
  const sql = untracedStatement(stock, connection, transform)
  const view: View = { target, sql, transform }
  const client = sql as Database
  views.set(client, view)

  const members: Omit<Database, keyof Statement.Constructor | HostSql.Own> = {
    safe: client,
    withoutTransforms: () =>
      transform === undefined ? client : makeClient(target, compiler.withoutTransform, undefined, reactivity),
    reserve: Effect.mapBoth(hold(target), {
      onFailure: toPlain,
      onSuccess: ([source]) => boundConnection({ target, source, enclosing: undefined })
    }),
    withTransaction: (body) => transaction(target, body, {}, toPlain),
    reactive: reactivity.stream,
    reactiveMailbox: reactivity.query,

    // A read never fails with OutcomeUnknown, which the casts say.
    query: (statement, options) => new QueryImpl({ view, statement, kind: "read", options }, toRows) as never,
    stream: (statement, options) => streamOf({ view, statement, kind: "read", options }) as never,
    write: (statement, options) =>
      new QueryImpl({ view, statement, kind: options?.atomic ? "atomic" : "write", options }, toDone),
    transaction: <A, E, R>(body: Effect.Effect<A, E, R>, options?: TransactionOptions) =>
      transaction(target, refineErrors(body), options ?? {}, Function.identity),
    session: Effect.map(hold(target), ([lease, slot]) => new SessionImpl(view, lease, slot)),
    schema: (schema) =>
      makeClient(
        { ...target, schema, attributes: { ...target.attributes, "db.namespace": schema } },
        compiler,
        transform,
        reactivity
      ),
    stats: Effect.sync(() => target.pool.stats)
  }
  return HostSql.complete(Object.assign(client, members), target.pool)
}
