// A peer is a pool of prepared statements, with `Promise.all` where statements are known together.
import type { Readable } from "node:stream"
import type { Client, Rows, Sql } from "./client.js"

interface Connection {
  query(text: string): Promise<unknown>
  execute(text: string, values: Sql["values"]): Promise<unknown>
  release(): unknown
}

export interface Peer<C extends Connection> {
  readonly pool: Pick<Connection, "execute"> & { getConnection(): Promise<C> }
  readonly rowsOf: (result: never) => Rows
  readonly stream: (connection: C, statement: Sql) => Readable
}

export const fromPeer = <C extends Connection>({ pool, rowsOf, stream }: Peer<C>): Client => {
  const toRows = rowsOf as (result: unknown) => Rows
  const runAll = (on: Pick<Connection, "execute">, statements: Array<Sql>) =>
    Promise.all(statements.map(({ text, values }) => on.execute(text, values)))
  const transaction = async <A>(begin: string, body: (connection: C) => Promise<A>): Promise<A> => {
    const connection = await pool.getConnection()
    await connection.query(begin)
    const result = await body(connection)
    await connection.query("COMMIT")
    connection.release()
    return result
  }
  return {
    read: async ({ text, values }) => toRows(await pool.execute(text, values)),
    readText: async (text, values) => toRows(await pool.execute(text, values)),
    fanOut: async (statements) => (await runAll(pool, statements)).map(toRows),
    snapshot: async (statements) =>
      (await transaction("START TRANSACTION READ ONLY", (connection) => runAll(connection, statements))).map(toRows),
    transact: (statements) =>
      transaction("BEGIN", async (connection) => {
        for (const { text, values } of statements) await connection.execute(text, values)
      }),
    batch: (statements) => transaction("BEGIN", (connection) => runAll(connection, statements)),
    insert: (entries) => {
      const values: Sql["values"] = []
      for (const { id, name, qty } of entries) values.push(id, name, qty)
      const tuples = "(?,?,?),".repeat(entries.length).slice(0, -1)
      return pool.execute(`INSERT INTO entries (id, name, qty) VALUES ${tuples}`, values)
    },
    stream: async (statement) => {
      const connection = await pool.getConnection()
      let count = 0
      await new Promise((resolve, reject) =>
        stream(connection, statement)
          .on("data", () => count++)
          .on("end", resolve)
          .on("error", reject)
      )
      connection.release()
      return count
    }
  }
}
