// The whole service over HTTP, on a real primary and a real replica.
import { Mysql } from "@effect-fanout/mysql"
import { ConfigProvider, Context, Effect, Exit, Fiber, Latch, Layer, Logger, Schedule, Scope } from "effect"
import { FetchHttpClient, HttpServer } from "effect/http"
import { HttpApiClient } from "effect/http-api"
import { SqlClient } from "effect/sql"
import { expect, it } from "vitest"
import { Api } from "../src/api.js"
import type { Order } from "../src/domain.js"
import { Server } from "../src/server.js"
import { throwawayServers } from "../src/throwaway.js"

const accounts = ["ada", "alan", "grace"]
const orders = Array.from({ length: 120 }, (_, index) => ({
  from: accounts[index % 3]!,
  to: accounts[(index + 1 + (index % 2)) % 3]!,
  cents: index + 1
}))
const sum = (some: ReadonlyArray<Order>) => some.reduce((total, { cents }) => total + cents, 0)

const story = Effect.gen(function* () {
  const { Addresses, primary, promote, replica } = yield* throwawayServers
  const anyPort = ConfigProvider.layer(ConfigProvider.fromUnknown({ PORT: 0 }))
  const lifetime = yield* Scope.fork(yield* Effect.scope)
  const services = yield* Layer.buildWithScope(Server.pipe(Layer.provide(Addresses), Layer.provide(anyPort)), lifetime)
  const baseUrl = HttpServer.formatAddress(Context.get(services, HttpServer.HttpServer).address)
  const client = yield* HttpApiClient.make(Api, { baseUrl })
  const pay = (key: string, payload: Order) =>
    Effect.retry(client.transfer({ headers: { "idempotency-key": key }, payload }), {
      while: ({ _tag }) => _tag === "Unavailable",
      schedule: Schedule.spaced("50 millis")
    })

  const underWay = yield* Latch.make()
  const payAll = Effect.forEach(
    orders,
    (order, index) => Effect.tap(pay(`order-${index}`, order), index === 40 ? underWay.open : Effect.void),
    { concurrency: 6 }
  )
  const crash = Effect.all([underWay.await, primary.kill, promote(replica)])
  yield* Effect.all([payAll, crash], { concurrency: 2 })

  // Asynchronous replication can lose the last commits. Their keys go with them, so sending all again mends that.
  const receipts = yield* payAll
  expect(new Set(receipts.map(({ id }) => id)).size).toBe(orders.length)
  for (const account of accounts) {
    const [paid, got] = [orders.filter(({ from }) => from === account), orders.filter(({ to }) => to === account)]
    const { balance } = yield* client.statement({ params: { account }, query: {} })
    expect(balance).toBe(100_000 - sum(paid) + sum(got))
  }
  yield* client.ready()

  // A request that is open at shutdown still gets its answer.
  const admin = Context.get(yield* Layer.build(Mysql.layer({ url: replica.rootUrl })), SqlClient.SqlClient)
  const waiting = admin`SELECT id FROM information_schema.processlist WHERE user = 'app' AND info LIKE '%FOR UPDATE'`
  const [last, stopping] = yield* admin.withTransaction(
    Effect.gen(function* () {
      yield* admin`SELECT id FROM accounts FOR UPDATE`
      const last = yield* Effect.forkScoped(pay("last", orders[0]!))
      yield* Effect.repeat(waiting, { until: (found) => found.length > 0, schedule: Schedule.spaced("10 millis") })
      const stopping = yield* Effect.forkScoped(Scope.close(lifetime, Exit.void))
      yield* Effect.repeat(Effect.isFailure(client.ready()), { until: (isClosed) => isClosed })
      return [last, stopping] as const
    })
  )
  expect((yield* Fiber.join(last)).id).toBeGreaterThan(0)
  yield* Fiber.join(stopping)
})

it("every balance is right after the primary crashes under load, and the service stops cleanly", () =>
  story.pipe(Effect.scoped, Effect.provide([FetchHttpClient.layer, Logger.layer([])]), Effect.runPromise))
