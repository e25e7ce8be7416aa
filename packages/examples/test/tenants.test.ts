import { HttpApiBuilder, HttpServer } from "@effect/platform"
import { FaultProxy } from "@effect-fanout/mysql/testing"
import { expect, it } from "@effect/vitest"
import { Effect, Layer, Logger, LogLevel } from "effect"
import { freshShards } from "../../mysql/test/shards/support.js"
import type { Untyped } from "../../mysql/test/support/index.js"
import tenants from "../src/examples/tenants.js"
import { ApiLive } from "../src/tenants/handlers.js"
import { shardsLayer } from "../src/tenants/shards.js"
import { ownReportOf } from "./support.js"

const directory = new Map([
  ["acme", "s0"],
  ["globex", "s0"],
  ["initech", "s1"]
])

/** The application on two shards behind a proxy. `call` gives a request's status and body. */
const shop = Effect.gen(function* () {
  const set = yield* freshShards(2)
  const proxy = yield* FaultProxy.make(set.db.url)
  const app = Layer.provide(ApiLive, shardsLayer({ directory, shards: set.config({ url: proxy.url }) }))
  const { handler } = yield* Effect.acquireRelease(
    Effect.sync(() => HttpApiBuilder.toWebHandler(Layer.merge(app, HttpServer.layerContext))),
    ({ dispose }) => Effect.promise(dispose)
  )
  const call = (path, body?, key = "key") =>
    Effect.promise(async () => {
      const headers = { "content-type": "application/json", "idempotency-key": key }
      const init = body && { method: "POST", body: JSON.stringify(body), headers }
      const response = await handler(new Request(`http://localhost${path}`, init))
      const text = await response.text()
      return { status: response.status, body: (text && JSON.parse(text)) as Untyped }
    })
  for (const tenant of directory.keys()) yield* call(`/tenants/${tenant}/customers`, { name: tenant })
  return { ...set, app, call, proxy }
})

const lamp = { customerId: 1, product: "lamp", total: "24.90" }

it.live("tenants passes its checks over HTTP", () =>
  Effect.gen(function* () {
    const report = yield* ownReportOf(tenants)
    expect(report.failed).toEqual([])
    expect(report.rows.map(([, value]) => value)).toEqual([24, "item 11: 57.20"])
    expect(report.events.filter(({ _tag }) => _tag === "Sent")).toHaveLength(report.captions.statements.length)
  })
)

it.scopedLive("a tenant's rows are on its shard, and no other tenant sees them", () =>
  Effect.gen(function* () {
    const { at, call } = yield* shop
    expect((yield* call("/tenants/initech/orders", lamp)).status).toBe(201)
    expect((yield* at("s0", "SELECT * FROM orders"))[1]).toEqual([])
    expect(yield* call("/tenants/initech/customers/1")).toMatchObject({
      status: 200,
      body: { customer: { name: "initech" }, latestOrders: [lamp] }
    })
    // Customer 1 of this shard is acme's.
    expect((yield* call("/tenants/globex/customers/1")).status).toBe(404)
    expect((yield* call("/tenants/globex/orders", lamp)).status).toBe(404)
    expect((yield* call("/tenants/globex/orders", { ...lamp, customerId: 2 })).status).toBe(201)
    expect((yield* call("/tenants/acme/orders", lamp)).body).toMatchObject({ tenant: "acme", id: 2 })
  })
)

it.scopedLive("an order is placed once, through a lost COMMIT reply and concurrent repeats", () =>
  Effect.gen(function* () {
    const { call, proxy } = yield* shop
    const lost = yield* proxy.dropReply("COMMIT")
    const answers = yield* Effect.replicateEffect(call("/tenants/acme/orders", lamp), 4, { concurrency: 4 })
    yield* lost.reached
    expect(answers).toEqual(Array(4).fill({ status: 201, body: answers[0].body }))
    expect((yield* call("/tenants/acme/orders", { ...lamp, total: "1.00" })).status).toBe(422)
    expect((yield* call("/orders")).body.rows).toEqual([answers[0].body])
  })
)

it.scopedLive("the status says whose fault it is", () =>
  Effect.gen(function* () {
    const { call, each, proxy } = yield* shop
    const status = (path, body?) => Effect.map(call(path, body), ({ status }) => status)
    expect(yield* status("/orders?after=nonsense")).toBe(400)
    expect(yield* status("/orders?before=")).toBe(400)
    expect(yield* status("/orders?after=a&before=b")).toBe(400)
    expect(yield* status("/orders?limit=0")).toBe(400)
    expect(yield* status("/tenants/acme/orders", { ...lamp, total: "1e9" })).toBe(400)
    expect(yield* status("/tenants/nobody/customers/1")).toBe(404)
    yield* each("DROP TABLE orders")
    expect(yield* status("/top-products")).toBe(500)
    yield* Effect.all([proxy.refuse, proxy.cut])
    expect(yield* status("/orders")).toBe(503)
    expect(yield* status("/tenants/acme/customers/1")).toBe(503)
    expect(yield* status("/tenants/acme/orders", lamp)).toBe(503)
  })
)

it.scopedLive(
  "the service does not start if a shard cannot be migrated, and the others are migrated all the same",
  () =>
    Effect.gen(function* () {
      const set = yield* freshShards(2)
      yield* set.at("s0", "CREATE TABLE customers (id INT)")
      const app = Layer.provide(ApiLive, shardsLayer({ directory, shards: set.config() }))
      expect((yield* Effect.flip(Logger.withMinimumLogLevel(Layer.build(app), LogLevel.None))).message).toBe(
        "Some shards were not migrated."
      )
      expect((yield* set.at("s1", "SELECT * FROM orders"))[1]).toEqual([])
    })
)
