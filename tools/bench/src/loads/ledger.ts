// Runs in a worker: transactions of one write, with or without the ledger.
import { Database } from "@effect-fanout/core"
import { Mysql } from "@effect-fanout/mysql"
import { Array, Effect, Redacted } from "effect"
import { service } from "../clients/sqlClient.js"

let db: Database.Database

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
