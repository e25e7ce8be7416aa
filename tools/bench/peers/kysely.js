import { Kysely, MysqlDialect, sql } from "kysely"
import { createConnection, createPool } from "mysql2"

export const connect = async (uri, connectionLimit) => {
  const pool = createPool({ uri, connectionLimit })
  const db = new Kysely({ dialect: new MysqlDialect({ pool, controlConnection: createConnection }) })
  const limited = (queries, millis) => {
    const options = { signal: AbortSignal.timeout(millis), inflightQueryAbortStrategy: "cancel query" }
    return Promise.all(queries.map((query) => query.execute(db, options)))
  }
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
