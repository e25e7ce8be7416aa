// This edition as a client of the `ordinary` workload of tools/bench. It is here so that its imports find Effect 4.
import { Database, Deadline, Fanout } from "@effect-fanout/core"
import { Mysql } from "@effect-fanout/mysql"
import { Effect, ManagedRuntime, Redacted, Stream } from "effect"
import { fromDatabase } from "../tools/bench/dist/ordinary/ours.js"

const countRows = (rows) =>
  Stream.runFold(
    Stream.chunks(rows),
    () => 0,
    (count, chunk) => count + chunk.length
  )

const style = new URL(import.meta.url).searchParams.get("style")

export const connect = async (url, maxConnections) => {
  const runtime = ManagedRuntime.make(Mysql.layer({ url: Redacted.make(url), maxConnections }))
  const db = await runtime.runPromise(Effect.service(Database.Database))
  return fromDatabase(db, { countRows, Deadline, Effect, Fanout }, style)
}
