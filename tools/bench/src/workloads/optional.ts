import { Effect } from "effect"
import { makeArena } from "../arena.js"
import type * as Load from "../loads/optional.js"
import { median, takeTurns } from "../rounds.js"
import { spawn } from "../worker.js"
import type { Workload } from "../workload.js"

export const optional: Workload = Effect.gen(function* () {
  const { calm, url } = yield* makeArena()
  const run = yield* spawn<typeof Load>(new URL("../loads/optional.js", import.meta.url))
  const results = yield* takeTurns([1000, 10_000], 11, (width) => Effect.zipLeft(run("partial", url, width), calm))
  const rows = results.map(([branches, samples]) => ({
    branches,
    "first call back, ms": samples[0]?.millis ?? NaN,
    "median back, ms": median(samples.map(({ millis }) => millis)),
    answered: median(samples.map(({ answered }) => answered))
  }))
  return { title: "Optional branches of 20 ms under a 300 ms deadline", rows }
})
