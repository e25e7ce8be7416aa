import { Cluster } from "@effect-fanout/core"
import { Mysql } from "@effect-fanout/mysql"
import { LocalServer } from "@effect-fanout/mysql/testing"
import { Effect, Fiber, Layer, Schedule } from "effect"
import { clusterLayer, listOrders, placeOrder } from "../programs/failover.js"
import { type Example, labelled, versionOf } from "../runner/Example.js"

const patiently = Schedule.spaced("20 millis").pipe(Schedule.upTo("30 seconds"))

export default {
  name: "failover",
  about:
    "A primary and two replicas. The primary crashes, and an order waits until a replica has been promoted. Reads go on " +
    "meanwhile, and each one sees the order before it.",
  ownServers: true,
  run: Effect.fn(function* ({ timeline }) {
    const { primary: a, promote, replicas } = yield* LocalServer.replicated({ replicas: 2 })
    const [b, c] = replicas as [LocalServer.LocalServer, LocalServer.LocalServer]
    const services = yield* Layer.build(clusterLayer(a.url, b.url, c.url))
    const { primary, status } = yield* Effect.provide(Cluster.Cluster, services)
    const run = <A, E>(effect: Effect.Effect<A, E, Cluster.Cluster>) =>
      timeline.record(Effect.provide(effect, services))
    const roles = Effect.map(status, (all) => all.map(({ role }) => role).join(", "))
    yield* primary`CREATE TABLE orders (id INT PRIMARY KEY, item VARCHAR(40) NOT NULL)`

    const first = yield* run(placeOrder(1, "lamp"))
    const before = yield* run(listOrders(first))
    // Asynchronous replication would lose an order that had reached no replica.
    for (const replica of yield* Effect.forEach(replicas, ({ url }) => Mysql.make({ url }))) {
      yield* Effect.retry(Effect.head(replica`SELECT id FROM orders`), patiently)
    }

    yield* a.kill
    const order = yield* Effect.fork(run(placeOrder(2, "desk")))
    const during = yield* run(listOrders(first))
    yield* promote(b)
    const after = yield* run(listOrders(yield* Fiber.join(order)))

    yield* a.start
    const settled = yield* Effect.retry(
      Effect.filterOrFail(roles, (all) => !all.includes("unreachable")),
      patiently
    )
    return {
      ...labelled(
        [
          ["orders before the crash", before.join(", "), "lamp"],
          ["orders without a primary", during.join(", "), "lamp"],
          ["orders after the failover", after.join(", "), "lamp, desk"],
          ["roles of a, b and c once a is back", settled, "replica, primary, replica"]
        ],
        {}
      ),
      serverVersion: yield* versionOf(primary)
    }
  })
} satisfies Example
