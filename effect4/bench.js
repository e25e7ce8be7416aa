// This edition as a client of tools/bench. It is here so that its imports find Effect 4.
import { Database, Deadline, Fanout } from "@effect-fanout/core"
import { Mysql } from "@effect-fanout/mysql"
import { Effect, ManagedRuntime, Redacted } from "effect"

const styles = {
  fanout: (db, statements, within) => Fanout.forEach(statements, (one) => db.query(one), { within }),
  plain: (_, statements, within) => Deadline.within(Effect.all(statements, { concurrency: "unbounded" }), within)
}

const style = styles[new URL(import.meta.url).searchParams.get("style")]

export const connect = async (url, maxConnections) => {
  const runtime = ManagedRuntime.make(Mysql.layer({ url: Redacted.make(url), maxConnections }))
  const db = await runtime.runPromise(Effect.service(Database.Database))
  const limited = (statements, millis) => Effect.runPromise(style(db, statements, millis))
  return {
    read: (ids, millis) =>
      limited(
        ids.map((id) => db`SELECT id, name, qty FROM items WHERE id = ${id}`),
        millis
      ),
    sleep: (seconds, millis) =>
      limited(
        seconds.map((time) => db`SELECT SLEEP(${time})`),
        millis
      )
  }
}
