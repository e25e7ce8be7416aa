// Reports over two shards, and the cursors that the release handed out, which users have stored.
import { MysqlReplicas, MysqlShards, SortKey } from "@effect-fanout/mysql"
import { Reactivity } from "@effect/experimental"
import { Config, Effect, Stream } from "effect"

const stored: Record<string, string> = {
  id: "1.WyI4M2M1NmFlMDIyMmQ2Mjk0IixbW1siMiJdLDBdXSxbWzIsMF1dXQ.4072003e9975fafd",
  city: "1.WyI1N2QxZjVkYmMzNWFjNGVjIixbW1sidXRmOG1iNF9nZW5lcmFsX2NpOjAwMjA6MDA0MjAwNDUwMDUyMDA0RTpiZXJuIiwiNSJdLDFdXSxbWzIsMF1dXQ.b6cc7c13e73456ae",
  total: "1.WyJiNzg0YWM2MmQ2NTI2YWQwIixbW1siMy4yNSIsIjQiXSwwXV0sW1syLDBdXV0.e3f3186ce15c4c8f",
  at: "1.WyI0NDlmMzMyNzYzN2EwNmFlIixbW1siMjAyNC0wMS0wNCAxMDowMDowMC41MDAwMDAiLCI1Il0sMV1dLFtbMiwwXV1d.bc795a18783a1e49",
  partial: "1.WyI4M2M1NmFlMDIyMmQ2Mjk0IixbW1siNCJdLDBdXSxbWzEsMF0sWzEsbnVsbF1dXQ.4c617750922268d2"
}

const show = (label: string, value: unknown) => console.log(label, JSON.stringify(value))

interface Order {
  readonly id: number
  readonly city: string
  readonly total: string
  readonly at: Date
}

await Effect.gen(function* () {
  const [east, west] = [yield* Config.redacted("COMPAT_URL"), yield* Config.redacted("COMPAT_SECOND_URL")]
  const shards = yield* MysqlShards.make({
    shards: { east: { url: east }, west: { url: west } },
    route: (id: number) => (id % 2 === 0 ? "east" : "west")
  })
  yield* shards.scatter(
    (sql) => sql`CREATE TABLE orders (id INT PRIMARY KEY, city VARCHAR(9) COLLATE utf8mb4_general_ci,
      total DECIMAL(6, 2), at DATETIME(3))`
  )
  for (const [id, city] of ["Zürich", "oslo", "Oslo", "Århus", "Bern", "bern", "Lima", "Riga"].entries()) {
    const db = yield* shards.route(id)
    yield* db`INSERT INTO orders VALUES (${id}, ${city}, ${`${(id * 7) % 5}.25`}, ${`2024-01-0${9 - id} 10:00:00.5`})`
  }

  const select: Parameters<typeof shards.merge<Order>>[0] = (sql) => sql<Order>`SELECT * FROM orders`
  const ids = (rows: Iterable<Order>) => Array.from(rows, ({ id }) => id)
  const id = SortKey.number("id")
  const orders = {
    id: [id],
    city: [SortKey.text("city"), id],
    total: [SortKey.number("total", "desc"), id],
    at: [SortKey.datetime("at"), id]
  }
  show("merge", ids(yield* shards.merge(select, { orderBy: orders.city, limit: 5 })))
  show("stream", ids(yield* Stream.runCollect(shards.stream(select, { orderBy: orders.total }))))
  show("by keys", [...(yield* shards.byKeys([1, 2, 3], (_, keys) => Effect.succeed(keys)))].toSorted())
  const measures = { n: "count", sum: { sum: "total" }, last: { max: id } } as const
  show("aggregate", yield* shards.aggregate(select, { groupBy: [SortKey.number("total")], select: measures }))

  const rest = (orderBy: (typeof orders)[keyof typeof orders], cursor: string | undefined) =>
    Effect.gen(function* () {
      const pages: Array<Array<number>> = []
      for (let after = cursor; after !== undefined;) {
        const page = yield* shards.page(select, { orderBy, limit: 3, after })
        pages.push(ids(page.rows))
        after = page.next
      }
      return pages
    })
  for (const [name, orderBy] of Object.entries(orders)) show(`after ${name}`, yield* rest(orderBy, stored[name]))
  // The release wrote this one for a page that the west shard had missed.
  show("after a partial page", yield* rest(orders.id, stored.partial))

  const replicas = yield* MysqlReplicas.make({ replicas: { only: { url: east } }, hedgeAfter: "1 second" })
  show("replica", yield* replicas.read((db) => db.query(db`SELECT COUNT(*) AS n FROM orders`)))
  show(
    "status",
    (yield* replicas.status).map(({ name, state }) => [name, state])
  )
}).pipe(Effect.scoped, Effect.provide(Reactivity.layer), Effect.runPromise)
