import { MysqlClient } from "@effect/sql-mysql2"
import { Effect, Redacted } from "effect"
import type { Connect } from "./client.js"
import { fromSqlClient, service } from "./sqlClient.js"

export const connect: Connect = async (url, maxConnections) => {
  const sql = await service(MysqlClient.MysqlClient, MysqlClient.layer({ url: Redacted.make(url), maxConnections }))
  return fromSqlClient(sql, (statements, millis) =>
    Effect.timeout(Effect.all(statements, { concurrency: "unbounded" }), millis)
  )
}
