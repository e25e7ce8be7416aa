// What is still answered in time when more is asked than the pool can do.
import { Effect } from "effect"
import { type ClientName, makeArena, oneOfEach } from "../arena.js"
import { request } from "../loads/overload.js"
import { poolSize } from "../loads/statements.js"
import { median } from "../rounds.js"
import type { Workload } from "../workload.js"

const loads = [0.8, 1.2, 2, 5, 10]
const seconds = 5
const capacity = poolSize / (request.width * request.seconds)
const goodput = "answered in time, % of capacity"

export const overload: Workload = Effect.gen(function* () {
  const arena = yield* makeArena()
  // A client that never cancels ends with thousands of statements queued, so each load has a new process.
  const measure = (client: ClientName, load: number) =>
    Effect.gen(function* () {
      const { run } = yield* arena.enter(client, 500)
      const before = yield* arena.count("Com_kill")
      const { latencies } = yield* run("overload", load * capacity, seconds * 1000)
      const kills = (yield* arena.count("Com_kill")) - before
      return {
        client,
        "load, × capacity": load,
        [goodput]: (100 * latencies.length) / (capacity * seconds),
        "median success, ms": latencies.length === 0 ? "" : median(latencies),
        "KILLs a second": kills / seconds
      }
    }).pipe(Effect.scoped, Effect.zipLeft(arena.calm))
  const rows = yield* Effect.forEach(oneOfEach, (client) => Effect.forEach(loads, (load) => measure(client, load)))
  return {
    title: "Fan-outs of 4 × 20 ms with a 200 ms limit, on a pool of 10",
    rows: rows.flat(),
    curves: { x: "load, × capacity", y: goodput }
  }
})
