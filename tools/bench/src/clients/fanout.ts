import { Database, Fanout } from "@effect-fanout/core"
import { Mysql } from "@effect-fanout/mysql"
import { Redacted } from "effect"
import type { Connect } from "./client.js"
import { fromSqlClient, service } from "./sqlClient.js"

export const open = (url: string, maxConnections: number): Promise<Database.Database> =>
  service(Database.Database, Mysql.layer({ url: Redacted.make(url), maxConnections }))

export const connect: Connect = async (url, maxConnections) => {
  const db = await open(url, maxConnections)
  return fromSqlClient(db, (statements, within) => Fanout.forEach(statements, (one) => db.query(one), { within }))
}
