import { Effect } from "effect"
import { makeArena } from "../arena.js"
import { median, pairedRatio, takeTurns } from "../rounds.js"
import type { Workload } from "../workload.js"

const widths = [100, 1000, 10_000]
const total = 10_000

export const width: Workload = Effect.gen(function* () {
  const { run } = yield* Effect.flatMap(makeArena(), (arena) => arena.enter("effect-fanout"))
  const times = yield* takeTurns(widths, 11, (width) => run("timeByWidth", width, total))
  const sizes = yield* takeTurns(widths, 5, (width) => run("memoryByWidth", width, total))
  const rows = times.map(([branches, time], index) => {
    const size = sizes[index]?.[1] ?? []
    return {
      branches,
      "µs a branch": median(time),
      "× time at 100": pairedRatio(time, times[0]?.[1] ?? []),
      "bytes a branch": median(size),
      "× memory at 100": pairedRatio(size, sizes[0]?.[1] ?? [])
    }
  })
  return { title: "Wide fan-outs of point reads", rows }
})
