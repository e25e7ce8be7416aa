import { MysqlCluster } from "@effect-fanout/mysql"
import * as Reactivity from "@effect/experimental/Reactivity"
import { Effect } from "effect"
import { eventually, flavor, queryAt } from "./index.js"

export const root = (server, sql: string) => queryAt(server.rootUrl, sql)

/** Creates the table of these tests, and waits until all servers have it. */
export const prepare = (servers) =>
  Effect.gen(function* () {
    const monitor = flavor === "mysql" ? "REPLICATION CLIENT" : "REPLICA MONITOR"
    yield* root(servers[0], `GRANT ${monitor} ON *.* TO app; CREATE TABLE items (id INT PRIMARY KEY)`)
    for (const server of servers) yield* eventually(root(server, "SELECT * FROM items"))
  })

let lastId = 0
export const nextId = (): number => ++lastId

/** Servers "a", "b" and "c", whose `@@server_id` are 1, 2 and 3. */
export const clusterOn = (servers, options: Partial<MysqlCluster.Options> = {}) =>
  Effect.gen(function* () {
    const named = Object.fromEntries(servers.map(({ url }, index) => ["abc"[index], { url }]))
    const cluster = yield* Effect.provide(MysqlCluster.make({ servers: named, ...options }), Reactivity.layer)
    const { primary, replicas } = cluster
    const roles = Effect.map(cluster.status, (all) => all.map(({ role }) => role).join())
    const find = (id: number, after?: string) =>
      replicas
        .read(
          (db) =>
            db.query(
              db<{ n: number; at: number }>`SELECT COUNT(*) AS n, @@server_id AS at FROM items WHERE id = ${id}`
            ),
          { after }
        )
        .pipe(Effect.map(([row]) => ({ found: Number(row.n) === 1, on: "abc"[Number(row.at) - 1] })))
    return {
      cluster,
      primary,
      roles,
      becomes: (wanted: string) => eventually(roles, (seen) => seen === wanted),
      insert: Effect.tap(Effect.sync(nextId), (id) => primary.write(primary`INSERT INTO items VALUES (${id})`)),
      find,
      /** Reads after the present position. */
      findOwn: (id: number) => Effect.flatMap(cluster.position, (after) => find(id, after))
    }
  })
