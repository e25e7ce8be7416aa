import { MysqlClient } from "@effect/sql-mysql2"
import { Effect, ManagedRuntime, Redacted } from "effect"

export const connect = async (url, maxConnections) => {
  const runtime = ManagedRuntime.make(MysqlClient.layer({ url: Redacted.make(url), maxConnections }))
  const sql = await runtime.runPromise(Effect.service(MysqlClient.MysqlClient))
  const limited = (queries, millis) =>
    Effect.runPromise(Effect.timeout(Effect.all(queries, { concurrency: "unbounded" }), millis))
  return {
    read: (ids, millis) =>
      limited(
        ids.map((id) => sql`SELECT id, name, qty FROM items WHERE id = ${id}`),
        millis
      ),
    sleep: (seconds, millis) =>
      limited(
        seconds.map((time) => sql`SELECT SLEEP(${time})`),
        millis
      )
  }
}
