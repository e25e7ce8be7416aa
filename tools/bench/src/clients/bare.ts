import { createPool } from "mysql2/promise"
import type { Connect } from "./client.js"

/** The limit only stops the waiting. */
const limited = <A>(queries: Array<Promise<A>>, millis: number): Promise<Array<A>> =>
  new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error("Timed out")), millis)
    Promise.all(queries)
      .then(resolve, reject)
      .finally(() => clearTimeout(timer))
  })

export const connect: Connect = async (uri, connectionLimit) => {
  const pool = createPool({ uri, connectionLimit })
  return {
    read: (ids, millis) =>
      limited(
        ids.map((id) => pool.execute("SELECT id, name, qty FROM items WHERE id = ?", [id])),
        millis
      ),
    sleep: (seconds, millis) =>
      limited(
        seconds.map((time) => pool.execute("SELECT SLEEP(?)", [time])),
        millis
      )
  }
}
