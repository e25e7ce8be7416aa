import * as Reactivity from "@effect/experimental/Reactivity"
import { FetchHttpClient, HttpApiClient, HttpServer } from "@effect/platform"
import { Mysql } from "@effect-fanout/mysql"
import { LocalServer } from "@effect-fanout/mysql/testing"
import { Array as Arr, Console, Context, Effect, Layer, Record } from "effect"
import { type Example, labelled, versionOf } from "../runner/Example.js"
import { Api } from "../tenants/api.js"
import { serverLayer } from "../tenants/server.js"

const directory = new Map([
  ["acme", "north"],
  ["globex", "north"],
  ["initech", "south"],
  ["umbrella", "west"]
])

/** Three empty shards on a throwaway server, and the API on them. */
const start = Effect.fn(function* (port: number, middleware?: Parameters<typeof serverLayer>[2]) {
  const { rootUrl: url } = yield* LocalServer.make()
  const root = yield* Mysql.make({ url })
  const shards = Record.fromIterableWith(directory.values(), (schema) => [schema, { url, schema }])
  for (const schema of Object.keys(shards)) yield* root`CREATE DATABASE ${root(schema)}`
  const services = yield* Layer.build(serverLayer({ directory, shards }, port, middleware))
  return { root, baseUrl: HttpServer.formatAddress(Context.get(services, HttpServer.HttpServer).address) }
})

export const serveTenants = (port: number): Effect.Effect<never, Error> =>
  Effect.gen(function* () {
    const { baseUrl } = yield* start(port)
    yield* Console.log(
      `The API is at ${baseUrl}. Its tenants are ${[...directory.keys()].join(", ")}. Ctrl-C stops it.`
    )
    return yield* Effect.never
  }).pipe(Effect.scoped, Effect.provide(Reactivity.layer))

/** Each tenant sells six of twelve products, so that most are sold on several shards. */
const sales = [...directory.keys()].flatMap((tenant, index) =>
  Arr.makeBy(6, (at) => ({ tenant, product: `item ${(index * 3 + at) % 12}`, total: `${10 + index * 6 + at}.10` }))
)

const everyOrder = ["north", "south", "west"].map((schema) => `SELECT * FROM ${schema}.orders`).join(" UNION ALL ")

export default {
  name: "tenants",
  about:
    "An HTTP API for four tenants on three shards. It migrates them, takes orders exactly once, " +
    "pages through all orders in both directions and finds the top ten products.",
  ownServers: true,
  run: Effect.fn(function* ({ timeline }) {
    let recording = false
    const { baseUrl, root } = yield* start(0, (app) => Effect.suspend(() => (recording ? timeline.record(app) : app)))
    const { reports, tenants } = yield* HttpApiClient.make(Api, { baseUrl })

    const customerOf = yield* Effect.cachedFunction((tenant: string) =>
      tenants.addCustomer({ path: { tenant }, payload: { name: "Ada" } })
    )
    const place = ({ tenant, ...order }: (typeof sales)[number], key: number) =>
      Effect.flatMap(customerOf(tenant), ({ id }) =>
        tenants.placeOrder({
          path: { tenant },
          headers: { "idempotency-key": `key-${key}` },
          payload: { ...order, customerId: id }
        })
      )
    const placed = yield* Effect.forEach(sales, place)
    const repeated = yield* Effect.forEach(sales, place)

    recording = true
    const first = yield* reports.orders({ urlParams: { limit: 10 } })
    const second = yield* reports.orders({ urlParams: { limit: 10, after: first.next } })
    const back = yield* reports.orders({ urlParams: { limit: 10, before: second.previous } })
    const top = yield* reports.topProducts()

    const newest = yield* root.unsafe<{ total: string }>(
      `SELECT total FROM (${everyOrder}) AS o ORDER BY placed_at DESC, id DESC`
    )
    const best = yield* root.unsafe(
      `SELECT product, SUM(total) AS revenue, COUNT(*) AS orders, COUNT(DISTINCT tenant) AS tenants
         FROM (${everyOrder}) AS o GROUP BY product ORDER BY revenue DESC, product LIMIT 10`
    )
    const totals = (rows: ReadonlyArray<{ total: string }>) => rows.map(({ total }) => total).join()
    const same = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b)
    return {
      ...labelled(
        [
          ["orders stored, after each was sent twice", newest.length, 24],
          ["best product", `${top[0]?.product}: ${top[0]?.revenue}`, "item 11: 57.20"]
        ],
        {
          "a repeat gives the first order": same(repeated, placed),
          "two pages match one table": totals([...first.rows, ...second.rows]) === totals(newest.slice(0, 20)),
          "the page before the second is the first": same(back.rows, first.rows),
          "the top ten match one table": same(top, best)
        }
      ),
      captions: {
        statements: ["first page", "next page", "previous page", "top ten"].flatMap((call) => Arr.replicate(call, 3))
      },
      serverVersion: yield* versionOf(root)
    }
  }, Effect.provide(FetchHttpClient.layer))
} satisfies Example
