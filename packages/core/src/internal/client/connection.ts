// The Connection of @effect/sql, through which the plain SqlClient methods run.
import type * as SqlConnection from "@effect/sql/SqlConnection"
import type * as Stock from "@effect/sql/SqlError"
import { Effect, Exit, Stream } from "effect"
import type * as Driver from "../../Driver.js"
import { withCaller } from "../deadline/caller.js"
import type { Source } from "../statement/checkout.js"
import { toPlain } from "../outcome/errors.js"
import { awaitExecution, Execution } from "../statement/execution.js"
import { toRows, type TransformRows } from "../outcome/verdict.js"
import { looksLikeRead } from "../outcome/keywords.js"
import { rowStream } from "../statement/rowBuffer.js"
import { type Binding, bindings, sourceFor, type Target } from "../statement/target.js"
import { checkValues } from "../statement/values.js"

type Params = ReadonlyArray<unknown>

/** Without a source, each statement finds its own. */
export const makeConnection = (target: Target, source?: Source): SqlConnection.Connection => {
  const { cleanup: policy, maxRows } = target.background.settings

  const run = (sql: string, params: Params, prepared: boolean, rowsAsArray: boolean, transform: TransformRows) =>
    withCaller<Driver.Result, Stock.SqlError, never>((caller) => {
      const refusal = checkValues(params, true)
      if (refusal !== undefined) return Effect.fail(toPlain(refusal))
      const request = { sql, params, prepared, rowsAsArray, maxRows }
      return awaitExecution((done) => {
        const execution = new Execution(
          { target, request, kind: "write", policy, transform },
          source ?? sourceFor(target, caller.context),
          caller,
          { done: (exit) => done(Exit.mapError(exit, toPlain)) }
        )
        execution.start()
        return execution
      })
    })

  const rows = (prepared: boolean) => (sql: string, params: Params, transform: TransformRows) =>
    Effect.map(run(sql, params, prepared, false, transform), (result) => toRows(result, transform))

  const values = (prepared: boolean) => (sql: string, params: Params) =>
    Effect.map(run(sql, params, prepared, true, undefined), ({ raw }) => (Array.isArray(raw) ? raw : []))
  // Only Effect 4 asks for the second.
  const asArrays = { executeValues: values(true), executeValuesUnprepared: values(false) }

  return {
    execute: rows(true),
    executeUnprepared: rows(false),
    executeRaw: (sql, params) => Effect.map(run(sql, params, true, false, undefined), (result) => result.raw),
    ...asArrays,
    executeStream: (sql, params, transform) => {
      const refusal = checkValues(params, true)
      if (refusal !== undefined) return Stream.fail(toPlain(refusal))
      const request = { sql, params, prepared: false, rowsAsArray: false, maxRows: Infinity }
      // Stopping a SELECT early is ordinary, and must not doom the transaction around it.
      const kind = looksLikeRead(sql) ? "read" : "write"
      return Stream.mapError(rowStream({ target, request, kind, policy, transform }, source), toPlain)
    }
  }
}

/** A connection that can stand in the stock TransactionConnection tag. */
export const boundConnection = (binding: Binding): SqlConnection.Connection => {
  const connection = makeConnection(binding.target, binding.source)
  bindings.set(connection, binding)
  return connection
}
