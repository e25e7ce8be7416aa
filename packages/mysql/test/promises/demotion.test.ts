// A server that stops taking writes, while its address comes to lead to one that does.
import { expect, it } from "@effect/vitest"
import { Effect } from "effect"
import { createConnection } from "node:net"
import { LocalServer } from "../../src/testing/index.js"
import { eventually, flavor, queryAt } from "../support/index.js"
import { makeDatabase, shop } from "../support/shop.js"

it.scopedLive("a demoted primary is left at the first failed write, and a pool on a replica does not churn", () =>
  Effect.gen(function* () {
    const { primary, replicas } = yield* LocalServer.replicated({ flavor, replicas: 1 })
    let [current, other] = [primary, replicas[0]]
    yield* queryAt(primary.rootUrl, "CREATE TABLE t (id INT PRIMARY KEY)")
    yield* eventually(queryAt(other.rootUrl, "SELECT * FROM t"))
    yield* queryAt(other.rootUrl, "STOP REPLICA")
    const stream = () => createConnection(current.port, current.host)
    const db = yield* makeDatabase({ url: primary.url, poolConfig: { stream }, maxConnections: 4 })
    const failOver = Effect.gen(function* () {
      yield* queryAt(current.rootUrl, "SET GLOBAL read_only = ON")
      yield* queryAt(other.rootUrl, "SET GLOBAL read_only = OFF")
      ;[current, other] = [other, current]
    })

    const insert = (id) => db`INSERT INTO t VALUES (${id})`
    const ways = [
      (id) => Effect.zipRight(failOver, db.write(insert(id))),
      (id) => Effect.zipRight(failOver, db.transaction(insert(id))),
      (id) => Effect.zipRight(failOver, db.transaction(db`SELECT * FROM t WHERE id = ${id} FOR UPDATE`)),
      // The COMMIT is what fails.
      (id) => db.transaction(Effect.zipRight(insert(id), failOver))
    ]
    for (const [id, way] of ways.entries()) {
      yield* Effect.scoped(Effect.replicateEffect(db.reserve, 4))
      yield* eventually(db.stats, ({ idle }) => idle === 4)
      expect(yield* Effect.flip(way(id)), `way ${id}`).toMatchObject({ reason: "readOnly", retryable: true })
      const ids = [0, 1, 2, 3].map((n) => 100 * (n + 1) + id)
      yield* Effect.forEach(ids, (one) => db.write(insert(one)), { concurrency: 4 })
      expect(yield* queryAt(current.rootUrl, "SELECT id FROM t WHERE id % 100 = ?", [id])).toHaveLength(4)
      expect(yield* queryAt(other.rootUrl, "SELECT id FROM t WHERE id % 100 = ?", [id])).toEqual([])
    }

    const replica = yield* makeDatabase({ url: other.url, maxConnections: 1 })
    const threads = new Set()
    const started = performance.now()
    for (let round = 0; round < 30; round++) {
      expect(yield* Effect.flip(replica.write(replica`DELETE FROM t`))).toMatchObject({ reason: "readOnly" })
      threads.add((yield* replica`SELECT CONNECTION_ID() AS id`)[0].id)
    }
    // It looks for a primary again at most once a second.
    expect(threads.size).toBeLessThanOrEqual(1 + (performance.now() - started) / 1000)
  })
)

it.scopedLive("secure_file_priv and a READ ONLY transaction retire no connection, and are not retryable", () =>
  Effect.gen(function* () {
    const on = yield* LocalServer.make({ flavor, args: ["--secure-file-priv=."] })
    const { db, order, site, thread } = yield* shop({ on, maxConnections: 1, socketPath: on.socketPath })
    yield* site.admin(`GRANT FILE ON *.* TO ${site.name}`)
    const before = yield* thread
    const outside = db.unsafe(`SELECT 1 INTO OUTFILE '../${site.name}.txt'`)
    expect(yield* Effect.flip(db.write(outside))).toMatchObject({ errno: 1290, reason: "other", retryable: false })
    expect(yield* Effect.flip(db.transaction(order(1), { readOnly: true }))).toMatchObject({
      errno: 1792,
      retryable: false
    })
    expect(yield* thread).toBe(before)
  })
)

it.scopedLive(
  "a pool whose sessionVariables make it read-only keeps its connections, and a write is not retryable",
  () =>
    Effect.gen(function* () {
      const sessionVariables = { [flavor === "mysql" ? "transaction_read_only" : "tx_read_only"]: "ON" }
      const { db, order, thread } = yield* shop({ sessionVariables, maxConnections: 1 })
      const before = yield* thread
      const refusal = { reason: "readOnly", errno: 1792, retryable: false }
      expect(yield* Effect.flip(db.write(order(1)))).toMatchObject(refusal)
      expect(yield* Effect.flip(db.transaction(order(1)))).toMatchObject(refusal)
      expect(yield* thread).toBe(before)
    })
)
