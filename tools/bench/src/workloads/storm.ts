// What happens when many statements pass their limit at once.
import { Effect } from "effect"
import { type ClientName, makeArena, oneOfEach as clients } from "../arena.js"
import { median, percentile, takeTurns } from "../rounds.js"
import type { Workload } from "../workload.js"

export const storm: Workload = Effect.gen(function* () {
  const arena = yield* makeArena()
  const contenders = yield* Effect.forEach(clients, (name) => arena.enter(name))
  const results = yield* takeTurns(contenders, 11, ({ run }) =>
    Effect.gen(function* () {
      const back = yield* run("storm")
      const left = yield* Effect.delay(arena.sleepers, "200 millis")
      yield* arena.calm
      yield* run("fill")
      return { back, left: left.length }
    })
  )
  const rows = results.map(([{ name }, samples]) => ({
    client: name,
    "last caller back, ms": median(samples.map(({ back }) => back)),
    "still running 200 ms later": median(samples.map(({ left }) => left))
  }))
  return { title: "30 callers, 2 s statements, a 100 ms limit", rows, chart: "last caller back, ms" }
})

export const longStorm: Workload = Effect.gen(function* () {
  const arena = yield* makeArena({ tls: true })
  // A client that never cancels ends with thousands of statements queued, so each round has a new process.
  const round = (name: ClientName) =>
    Effect.gen(function* () {
      const { run } = yield* arena.enter(name, 200)
      const before = yield* arena.count("Connections")
      const { failed, latencies } = yield* run("longStorm", 10_000)
      const opened = (yield* arena.count("Connections")) - before
      return { p99: percentile(latencies, 0.99), failed: (100 * failed) / latencies.length, opened }
    }).pipe(Effect.scoped, Effect.zipLeft(arena.calm))
  const rows = (yield* takeTurns(clients, 3, round)).map(([name, samples]) => ({
    client: name,
    "healthy p99, ms": median(samples.map(({ p99 }) => p99)),
    "healthy failed, %": median(samples.map(({ failed }) => failed)),
    "new connections": median(samples.map(({ opened }) => opened))
  }))
  return { title: "That storm for 10 s over TLS, beside healthy reads", rows, chart: "healthy p99, ms" }
})
