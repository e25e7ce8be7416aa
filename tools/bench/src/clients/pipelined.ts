import { Fanout } from "@effect-fanout/core"
import type { Connect } from "./client.js"
import { open } from "./fanout.js"
import { fromSqlClient } from "./sqlClient.js"

export const connect: Connect = async (url, maxConnections) => {
  const db = await open(url, maxConnections)
  return fromSqlClient(db, (statements, within) =>
    Fanout.forEach(statements, (one) => db.query(one, { pipeline: true }), { within })
  )
}
