import type { FaultProxy } from "@effect-fanout/mysql/testing"
import { expect, it } from "@effect/vitest"
import { Effect, Fiber, TestClock } from "effect"
import { Faults } from "../src/soak/faults.js"
import { Tally } from "../src/soak/tally.js"
import type { Witness } from "../src/soak/witness.js"

const trap = () => Effect.succeed({ reached: Effect.succeed("SQL"), release: Effect.void })
const proxy = {
  cut: Effect.void,
  heal: Effect.void,
  silence: Effect.void,
  delay: () => Effect.void,
  dropReply: trap,
  hold: trap,
  holdReply: trap,
  refuse: Effect.void
} as Partial<FaultProxy.FaultProxy> as FaultProxy.FaultProxy

const witness = {
  busy: Effect.succeed([]),
  killUnconfirmed: Effect.void,
  killWriters: Effect.void,
  lock: Effect.void,
  unlock: Effect.void,
  readOnly: () => Effect.void
}
const extras = { crowd: () => Effect.void, migration: () => Effect.void }

it.effect("a soak that ends during a restart waits until the server is back", () =>
  Effect.gen(function* () {
    let server = "up"
    const restart = Effect.gen(function* () {
      server = "down"
      yield* Effect.interruptible(Effect.sleep("1 minute"))
      server = "back"
    })
    const weather = yield* Effect.fork(
      new Faults(proxy, { ...witness, restart } as Partial<Witness> as Witness, new Tally()).run(extras)
    )
    while (server === "up" && weather.unsafePoll() === null) yield* TestClock.adjust("10 seconds")
    yield* Fiber.interruptFork(weather)
    yield* TestClock.adjust("1 minute")
    yield* Fiber.await(weather)
    expect(server).toBe("back")
  })
)
