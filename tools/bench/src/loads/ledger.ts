// Runs in a worker: transactions of one write, with or without the ledger.
import { Database } from "@effect-fanout/core"
import { Mysql } from "@effect-fanout/mysql"
import { Array, Effect, Redacted } from "effect"
import { type Connection, createConnection } from "mysql2/promise"
import { service } from "../clients/sqlClient.js"

let db: Database.Database
const bare: Array<Connection> = []

export const open = async (url: string, ledger: boolean): Promise<void> => {
  db = await service(Database.Database, Mysql.layer({ url: Redacted.make(url), ledger }))
}

/** Microseconds that a writer takes for each transaction. Each writer has a row of its own. */
export const transact = async (writers: number, each: number): Promise<number> => {
  const write = (id: number) => db.transaction(db.write(db`UPDATE items SET qty = qty + 1 WHERE id = ${id}`))
  const all = Effect.forEach(Array.range(1, writers), (id) => Effect.repeatN(write(id), each - 1), {
    concurrency: "unbounded"
  })
  const start = performance.now()
  await Effect.runPromise(all)
  return ((performance.now() - start) * 1000) / each
}

/** The same on bare mysql2. With `row`, the COMMIT also inserts one integer, the least that any ledger could write. */
export const transactBare = async (uri: string, row: boolean, writers: number, each: number): Promise<number> => {
  while (bare.length < writers) bare.push(await createConnection({ uri, multipleStatements: true, trace: false }))
  const write = async (connection: Connection, index: number) => {
    for (let done = 0; done < each; done++) {
      await connection.query("BEGIN")
      await connection.execute("UPDATE items SET qty = qty + 1 WHERE id = ?", [index + 1])
      await connection.query(row ? "INSERT INTO least_rows VALUES (); COMMIT" : "COMMIT")
    }
  }
  const start = performance.now()
  await Promise.all(bare.slice(0, writers).map(write))
  return ((performance.now() - start) * 1000) / each
}
