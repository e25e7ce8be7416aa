import { Effect } from "effect"
import { makeArena } from "../arena.js"
import type * as Load from "../loads/stream.js"
import { median, pairedRatio, takeTurns } from "../rounds.js"
import { spawn } from "../worker.js"
import type { Workload } from "../workload.js"

export const stream: Workload = Effect.gen(function* () {
  const { url } = yield* makeArena()
  const results = yield* takeTurns([100, 1000], 3, (thousands) =>
    spawn<typeof Load>(new URL("../loads/stream.js", import.meta.url)).pipe(
      Effect.flatMap((run) => run("peakMemory", url, thousands)),
      Effect.scoped
    )
  )
  const rows = results.map(([thousands, samples]) => ({
    rows: thousands * 1000,
    "peak memory, MB": median(samples),
    "× the smaller": pairedRatio(samples, results[0]?.[1] ?? [])
  }))
  return { title: "A stream with a slow consumer", rows }
})
