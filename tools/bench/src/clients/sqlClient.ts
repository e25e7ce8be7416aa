import type { SqlClient, Statement } from "@effect/sql"
import { Cause, Context, Effect, Exit, Layer, Scope } from "effect"
import type { Client } from "./client.js"

/** Builds a layer for the life of the process. */
export const service = <I, S, E>(tag: Context.Tag<I, S>, layer: Layer.Layer<NoInfer<I>, E>): Promise<S> =>
  Scope.make().pipe(
    Effect.flatMap((scope) => Layer.buildWithScope(layer, scope)),
    Effect.map((context) => Context.unsafeGet(context, tag)),
    Effect.runPromise
  )

/** Throws the error itself, as Effect 4's `runPromise` does. Effect 3's first renders a report of it. */
const toPromise = <A, E>(effect: Effect.Effect<A, E>): Promise<A> =>
  Effect.runPromiseExit(effect).then(Exit.getOrElse((cause) => Promise.reject(Cause.squash(cause))))

export const fromSqlClient = (
  sql: SqlClient.SqlClient,
  run: (statements: Array<Statement.Statement<object>>, millis: number) => Effect.Effect<Array<unknown>, unknown>
): Client => ({
  read: (ids, millis) =>
    toPromise(
      run(
        ids.map((id) => sql`SELECT id, name, qty FROM items WHERE id = ${id}`),
        millis
      )
    ),
  sleep: (seconds, millis) =>
    toPromise(
      run(
        seconds.map((time) => sql`SELECT SLEEP(${time})`),
        millis
      )
    )
})
