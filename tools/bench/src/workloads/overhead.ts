// What a fan-out costs when nothing goes wrong.
import { Effect } from "effect"
import { type Contender, everyClient, makeArena } from "../arena.js"
import { median, pairedRatio, takeTurns } from "../rounds.js"
import type { Workload } from "../workload.js"

const ratio = "× mysql2 pool"

const compare = (title: string, unit: string, measure: (one: Contender) => Effect.Effect<number, Error>): Workload =>
  Effect.gen(function* () {
    const arena = yield* makeArena()
    const contenders = yield* Effect.forEach(everyClient, (name) => arena.enter(name))
    yield* takeTurns(contenders, 2, measure)
    const results = yield* takeTurns(contenders, 31, measure)
    const baseline = results[0]?.[1] ?? []
    const rows = results.map(([{ name }, samples]) => ({
      client: name,
      [unit]: median(samples),
      [ratio]: pairedRatio(samples, baseline)
    }))
    return { title, rows, chart: ratio }
  })

export const cpu: Workload = compare("Client CPU for a fan-out of 8 point reads", "µs", ({ run }) =>
  run("pointReads", 400)
)

export const latency: Workload = compare("Wall time for 8 statements of 20 ms", "ms", ({ run }) =>
  run("eightSleeps", 5)
)
