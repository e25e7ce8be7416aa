// What a cancel costs the caller on a silent link, and the server in logins.
import { FaultProxy } from "@effect-fanout/mysql/testing"
import { Effect, Redacted } from "effect"
import { type ClientName, makeArena, oneOfEach as clients } from "../arena.js"
import type { Workload } from "../workload.js"

const patience = 15_000

export const cancelling: Workload = Effect.gen(function* () {
  const arena = yield* makeArena()
  const onSilentLink = (name: ClientName) =>
    Effect.gen(function* () {
      const link = yield* FaultProxy.make(Redacted.make(arena.url))
      const { run } = yield* arena.enter(name, 200, Redacted.value(link.url))
      yield* link.silence
      return yield* run("oneTimeout", patience)
    }).pipe(Effect.scoped)
  const cancels = (name: ClientName) =>
    Effect.gen(function* () {
      const { run } = yield* arena.enter(name, 200)
      const counts = Effect.all([arena.count("Connections"), arena.count("Com_kill")])
      const before = yield* counts
      yield* Effect.repeatN(run("oneTimeout", patience), 49)
      const after = yield* Effect.delay(counts, "200 millis")
      return { "KILLs for 50 timeouts": after[1] - before[1], "logins for them": after[0] - before[0] }
    }).pipe(Effect.scoped, Effect.zipLeft(arena.calm))

  const rows = yield* Effect.forEach(clients, (client) =>
    Effect.zipWith(onSilentLink(client), cancels(client), (back, counts) => ({
      client,
      "back from a silent link, ms": back >= patience ? `over ${patience}` : back,
      ...counts
    }))
  )
  return { title: "A 2 s statement with a 100 ms limit", rows }
})
