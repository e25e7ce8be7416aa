import { FakeServer } from "@effect-fanout/core/testing"
import { it } from "@effect/vitest"
import { Effect, TestClock } from "effect"
import { driverOf } from "./support/link.js"
import { type Backend, driverContract, sql } from "./support/driverContract.js"

function* numbers(last: number) {
  for (let n = 1; n <= last; n++) yield { n }
}

const backend = Effect.gen(function* () {
  const gate = yield* Effect.makeLatch(true)
  const server = yield* FakeServer.make({
    script: [
      [sql.echo, ({ params: [a, b] }) => ({ rows: [{ a, b }] })],
      [sql.unknownColumn, { error: 1054 }],
      [sql.unknownTable, { error: 1051 }],
      [sql.insert, { affectedRows: 1, insertId: 3 }],
      [sql.gated, { affectedRows: 1, until: gate.await }],
      [sql.setVariable, (_, session) => (session.set("v", "set"), {})],
      [sql.variable, (_, session) => ({ rows: [{ v: session.get("v") ?? null }] })],
      [sql.schema, ({ schema }) => ({ rows: [{ name: schema }] })],
      [sql.thousand, () => ({ rows: numbers(1000) })],
      [sql.endless, () => ({ rows: numbers(Infinity) })],
      ["UPDATE rival", { error: 1213 }]
    ]
  })
  yield* server.faults({ use: ({ schema }) => ({ error: schema === "nope" ? 1044 : undefined }) })
  const denying = yield* FakeServer.make()
  yield* denying.faults({ connect: { error: 1044 } })
  return {
    driver: driverOf(server),
    denied: driverOf(denying),
    schema: "app",
    otherSchema: "other",
    lock: Effect.as(gate.close, { release: gate.open }),
    deadlock: Effect.succeed("UPDATE rival"),
    stored: Effect.map(server.applied, (all) => all.map(({ params }) => String(params[0] ?? "gate")).sort()),
    running: Effect.map(server.running, (all) => all.map(({ connection }) => connection)),
    dropConnection: (connection) => server.cut({ connection }),
    eventually: (effect, test) =>
      Effect.zipRight(TestClock.adjust(1), effect).pipe(Effect.filterOrFail(test), Effect.retry({ times: 10 }))
  } satisfies Backend
})

driverContract(it.scoped, backend)
