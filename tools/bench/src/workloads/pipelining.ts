// Pipelined reads, always beside the same reads without pipelining.
import { FaultProxy } from "@effect-fanout/mysql/testing"
import { Effect, Redacted } from "effect"
import { type ClientName, makeArena } from "../arena.js"
import { median, pairedRatio, takeTurns } from "../rounds.js"
import type { Workload } from "../workload.js"

const clients: ReadonlyArray<ClientName> = ["mysql2 pool", "effect-fanout", "effect-fanout, pipelined"]

export const pipelining: Workload = Effect.gen(function* () {
  const arena = yield* makeArena()
  const near = yield* Effect.forEach(clients, (name) => arena.enter(name))
  const cpu = yield* takeTurns(near, 31, ({ run }) => run("pointReads", 400))

  const link = yield* FaultProxy.make(Redacted.make(arena.url))
  const far = yield* Effect.forEach(clients, (name) => arena.enter(name, 500, Redacted.value(link.url)))
  yield* link.delay("10 millis")
  const wall = yield* takeTurns(far, 31, ({ run }) => run("hundredReads"))

  const rows = clients.map((client, index) => {
    const [cpus = [], walls = []] = [cpu[index]?.[1], wall[index]?.[1]]
    return {
      client,
      "CPU for 8 reads, µs": median(cpus),
      "CPU × mysql2 pool": pairedRatio(cpus, cpu[0]?.[1] ?? []),
      "100 reads over a 10 ms link, ms": median(walls),
      "time × not pipelined": pairedRatio(walls, wall[1]?.[1] ?? [])
    }
  })
  return { title: "Point reads with and without pipelining", rows }
})
