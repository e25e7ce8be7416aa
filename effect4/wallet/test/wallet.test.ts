// The real handlers, pool and deadlines, over scripted servers and under TestClock.
import { Cluster } from "@effect-fanout/core"
import { FakeCluster } from "@effect-fanout/core/testing"
import { Effect, Fiber, Layer, Logger, type Scope } from "effect"
import { HttpServer } from "effect/http"
import { HttpApiTest } from "effect/http-api"
import { TestClock } from "effect/testing"
import { expect, it } from "vitest"
import { Api } from "../src/api.js"
import { Handlers } from "../src/handlers.js"

const test = (name: string, body: () => Generator<Effect.Effect<unknown, unknown, Scope.Scope>, void, never>) =>
  it(name, () =>
    Effect.gen(body).pipe(Effect.scoped, Effect.provide([TestClock.layer(), Logger.layer([])]), Effect.runPromise)
  )

const transfersIn = (writes: ReadonlyArray<{ readonly sql: string }>) =>
  writes.filter(({ sql }) => sql.includes("INSERT INTO transfers")).length

/** Ada starts with 1,000 cents, and each server knows of the transfers of 100 that have reached it. */
const servers = FakeCluster.make({
  servers: ["a", "b"],
  script: [
    ["FOR UPDATE", { rows: ["ada", "alan"].map((id) => ({ id, balance: 1000 })) }],
    ["UPDATE accounts", { affectedRows: 1 }],
    ["INSERT INTO transfers", (_, { writes }) => ({ affectedRows: 1, insertId: transfersIn(writes) + 1 })],
    ["SELECT balance", (_, { writes }) => ({ rows: [{ balance: 1000 - 100 * transfersIn(writes) }] })],
    ["LIMIT 20", { rows: [] }],
    ["SUM(cents)", { rows: [{ cents: "0" }] }]
  ]
})

/** Moves the clock until a request has its answer. */
const answer = Effect.fnUntraced(function* <A, E>(request: Effect.Effect<A, E>) {
  const fiber = yield* Effect.forkChild(request)
  while (fiber.pollUnsafe() === undefined) yield* TestClock.adjust("10 millis")
  return yield* Fiber.join(fiber)
})

/** One instance of the service. */
const instance = Effect.fnUntraced(function* (fake: FakeCluster.FakeCluster<"a" | "b">) {
  const handlers = Layer.provide(Handlers, Layer.effect(Cluster.Cluster, fake.cluster({ ledger: true })))
  const services = yield* Layer.build(Layer.merge(Layer.fresh(handlers), HttpServer.layerServices))
  const client = yield* Effect.provide(HttpApiTest.groups(Api, ["wallet"]), services)
  return {
    ready: answer(client.ready()),
    pay: (key: string, cents = 100) =>
      answer(client.transfer({ headers: { "idempotency-key": key }, payload: { from: "ada", to: "alan", cents } })),
    statement: (after?: string) => answer(client.statement({ params: { account: "ada" }, query: { after } }))
  }
})

test("a key moves money once, even if the reply to its COMMIT is lost", function* () {
  const fake = yield* servers
  const { pay } = yield* instance(fake)
  yield* fake.servers.a.once("COMMIT", { drop: "reply" })
  expect([(yield* pay("rent")).id, (yield* pay("rent")).id, (yield* pay("food")).id]).toEqual([1, 1, 2])
  expect(yield* Effect.flip(pay("rent", 200))).toMatchObject({ _tag: "KeyReused" })
  expect(yield* Effect.flip(pay("yacht", 5000))).toMatchObject({ _tag: "TooLittleMoney", balance: 1000 })
  expect(transfersIn(yield* fake.servers.a.applied)).toBe(2)
})

test("a deadlock is retried, and a transfer that hangs is stopped and rolled back", function* () {
  const fake = yield* servers
  const { pay } = yield* instance(fake)
  yield* fake.servers.a.once("INSERT INTO transfers", { delay: Infinity })
  expect(yield* Effect.flip(pay("rent"))).toMatchObject({ _tag: "Unavailable" })
  yield* fake.servers.a.once("INSERT INTO transfers", { error: 1213 })
  expect(yield* pay("rent")).toMatchObject({ id: 1 })
  expect([(yield* fake.servers.a.killed).length, (yield* fake.servers.a.applied).length]).toEqual([1, 3])
})

test("a statement shows the caller's own transfer, although the replica lags", function* () {
  const fake = yield* servers
  const [one, other] = [yield* instance(fake), yield* instance(fake)]
  yield* fake.lag("b", "1 minute")
  const { position } = yield* one.pay("rent")
  expect(yield* other.statement()).toMatchObject({ balance: 1000 })
  expect(yield* other.statement(position)).toMatchObject({ balance: 900 })
  expect(yield* Effect.flip(other.statement("nonsense"))).toMatchObject({ _tag: "BadPosition" })
})

test("so it does when the receipt comes from a repeat on another instance, or after a lost COMMIT", function* () {
  const fake = yield* servers
  const [one, other] = [yield* instance(fake), yield* instance(fake)]
  yield* Effect.all([one.pay("first"), other.pay("second")])
  yield* fake.lag("b", "1 minute")
  yield* one.pay("rent")
  expect(yield* other.statement((yield* other.pay("rent")).position)).toMatchObject({ balance: 700 })
  yield* TestClock.adjust("1 minute")
  yield* fake.servers.a.once("COMMIT", { drop: "reply" })
  expect(yield* other.statement((yield* one.pay("food")).position)).toMatchObject({ balance: 600 })
})

test("a statement comes without its sum when that is slow, and the sum is stopped on the server", function* () {
  const fake = yield* servers
  const { statement } = yield* instance(fake)
  yield* fake.on("SUM(cents)", { delay: "1 hour" })
  expect(yield* statement()).toEqual({ balance: 1000, latest: [], spent: null })
  yield* TestClock.adjust("20 millis")
  expect(yield* fake.servers.b.killed).toHaveLength(1)
})

test("the service is ready only while there is a primary", function* () {
  const fake = yield* servers
  const { ready } = yield* instance(fake)
  yield* ready
  yield* fake.servers.a.down
  expect(yield* Effect.flip(ready)).toMatchObject({ _tag: "Unavailable" })
  yield* fake.promote("b")
  yield* TestClock.adjust("1 second")
  yield* ready
})
