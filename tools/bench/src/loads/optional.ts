// Runs in a worker: a fan-out of far more optional work than its deadline has room for.
import { type Database, Fanout } from "@effect-fanout/core"
import { Effect, Either } from "effect"
import { open } from "../clients/fanout.js"

let opened: Promise<Database.Database> | undefined

export const partial = async (url: string, width: number): Promise<{ millis: number; answered: number }> => {
  const db = await (opened ??= open(url, 10))
  const branches = Array.from({ length: width }, () => Fanout.optional(db.query(db`SELECT SLEEP(0.02)`)))
  const start = performance.now()
  const results = await Effect.runPromise(Fanout.all(branches, { within: "300 millis" }))
  return { millis: performance.now() - start, answered: results.filter(Either.isRight).length }
}
