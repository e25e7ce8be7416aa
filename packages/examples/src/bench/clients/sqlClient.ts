import type { SqlClient, Statement } from "@effect/sql"
import { Context, Effect, Layer, Scope } from "effect"
import type { Client } from "./client.js"

/** Builds a layer for the life of the process. */
export const service = <I, S, E>(tag: Context.Tag<I, S>, layer: Layer.Layer<NoInfer<I>, E>): Promise<S> =>
  Scope.make().pipe(
    Effect.flatMap((scope) => Layer.buildWithScope(layer, scope)),
    Effect.map((context) => Context.unsafeGet(context, tag)),
    Effect.runPromise
  )

export const fromSqlClient = (
  sql: SqlClient.SqlClient,
  run: (statements: Array<Statement.Statement<object>>, millis: number) => Effect.Effect<Array<unknown>, unknown>
): Client => ({
  read: (ids, millis) =>
    Effect.runPromise(
      run(
        ids.map((id) => sql`SELECT id, name, qty FROM items WHERE id = ${id}`),
        millis
      )
    ),
  sleep: (seconds, millis) =>
    Effect.runPromise(
      run(
        seconds.map((time) => sql`SELECT SLEEP(${time})`),
        millis
      )
    )
})
