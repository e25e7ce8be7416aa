import { Effect } from "effect"
import { makeArena } from "../arena.js"
import type * as Load from "../loads/stream.js"
import { median, pairedRatio, takeTurns } from "../rounds.js"
import { spawn } from "../worker.js"
import type { Workload } from "../workload.js"

const sizes = [100_000, 1_000_000, 10_000_000]
const worker = spawn<typeof Load>(new URL("../loads/stream.js", import.meta.url))

export const stream: Workload = Effect.gen(function* () {
  const { url } = yield* makeArena()
  const measure = (peak: keyof typeof Load, rounds: number) =>
    takeTurns(sizes, rounds, (size) => Effect.scoped(Effect.flatMap(worker, (run) => run(peak, url, size)))).pipe(
      Effect.map((results) => results.map(([, samples]) => samples))
    )
  const [resident, live] = [yield* measure("peakResident", 3), yield* measure("peakLive", 1)]
  const growth = (all: typeof live, index: number) =>
    index === 0 ? "" : pairedRatio(all[index] ?? [], all[index - 1] ?? [])
  const rows = sizes.map((size, index) => ({
    rows: size,
    "peak resident, MB": median(resident[index] ?? []),
    "resident × the row above": growth(resident, index),
    "peak live, MB": median(live[index] ?? []),
    "live × the row above": growth(live, index)
  }))
  return { title: "A stream with a slow consumer", rows }
})
