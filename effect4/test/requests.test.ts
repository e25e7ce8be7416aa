// Effect 4's resolvers are wrapped as they are made. packages/core/test/requestBatch.test.ts has what that is for.
import { Database, Deadline } from "@effect-fanout/core"
import { Effect, Exit, Fiber, Request, RequestResolver, Schema } from "effect"
import { Model } from "effect/schema"
import { SqlClient, SqlModel, SqlResolver } from "effect/sql"
import { expect } from "vitest"
import { after, onFake, onTestClock } from "./support.js"

class Ask extends Request.Class<{ readonly id: number }, number> {}
const together = { concurrency: "unbounded" } as const

onTestClock("a resolver that uses no database keeps its batches, and runs on when its callers have left", function* () {
  const finished: Array<Array<number>> = []
  const resolver = RequestResolver.make<Ask>((entries) =>
    Effect.map(Effect.sleep(200), () => {
      finished.push(entries.map(({ request }) => request.id))
      for (const entry of entries) entry.completeUnsafe(Exit.succeed(1))
    })
  )
  const ask = (id: number) => Effect.flip(Deadline.within(Effect.request(new Ask({ id }), resolver), 50 * id))
  const errors = yield* after(1000, Effect.forEach([1, 2], ask, together))
  expect([finished, errors.map(Database.isRetryable)]).toEqual([[[1, 2]], [true, true]])
})

onTestClock("a resolver that asks another is stopped with its caller", function* () {
  const { db, killed, sent } = yield* onFake()
  const inner = RequestResolver.fromEffect<Ask>(() => Effect.as(Effect.orDie(db`UPDATE hang`), 1))
  const outer = RequestResolver.fromEffect<Ask>(({ request }) => Effect.request(request, inner))
  const caller = yield* Effect.forkChild(Effect.flip(Deadline.within(Effect.request(new Ask({ id: 1 }), outer), 100)))
  while ((yield* sent).length === 0) yield* Effect.yieldNow
  const error = yield* after(1000, Fiber.join(caller))
  expect([Database.isRetryable(error), yield* killed]).toEqual([false, ["UPDATE hang"]])
})

onTestClock("a Model's resolvers tell each caller of their write, and stop with the last", function* () {
  class Pet extends Model.Class<Pet>("Pet")({ id: Schema.Int }) {}
  const { db, killed } = yield* onFake()
  const made = SqlModel.makeResolvers(Pet, { tableName: "hang", idColumn: "id", spanPrefix: "Pets" })
  const pets = yield* Effect.provideService(made, SqlClient.SqlClient, db)
  const insert = (id: number) => Effect.flip(Deadline.within(SqlResolver.request({ id }, pets.insertVoid), 100 * id))
  const errors = yield* after(1000, Effect.forEach([1, 2], insert, together))
  expect(errors).toMatchObject(Array(2).fill({ retryable: false, unfinished: [{ writes: true, phase: "running" }] }))
  expect(yield* killed).toHaveLength(1)
})
