import type { Cluster, Database } from "@effect-fanout/core"
import { FakeCluster } from "@effect-fanout/core/testing"
import { expect } from "@effect/vitest"
import { Effect } from "effect"

export interface Seen {
  readonly name: string
  readonly writes: number
}

export const select = (db: Database.Database) => db.query(db<Seen>`SELECT who`)

/** Servers "a", "b" and "c". A read gives the name of its server, and the number of writes that are there. */
export const setUp = (options: Cluster.Options = {}, topology: FakeCluster.Options<"a" | "b" | "c"> = {}) =>
  Effect.gen(function* () {
    const fake = yield* FakeCluster.make(topology)
    yield* fake.on("SELECT who", (_, { name, writes }) => ({ rows: [{ name, writes: writes.length }] }))
    yield* fake.on("INSERT INTO t", { affectedRows: 1 })
    const servers = Object.entries(fake.servers)
    for (const [, server] of servers) {
      yield* Effect.addFinalizer(() => Effect.map(server.breaches, (breaches) => expect(breaches).toEqual([])))
    }
    const cluster = yield* fake.cluster(options)
    const { primary, replicas } = cluster
    const applied = servers.map(([name, server]) => Effect.map(server.applied, (all) => name.repeat(all.length)))
    return {
      ...fake.servers,
      fake,
      cluster,
      primary,
      write: primary.write(primary`INSERT INTO t VALUES (1)`),
      read: (after?: string) => Effect.map(replicas.read(select, { after }), ([row]) => row),
      readPrimary: Effect.map(select(primary), ([row]) => row),
      roles: Effect.map(cluster.status, (all) => all.map(({ role }) => role)),
      /** One letter for each write, that of the server which made it. */
      applied: Effect.map(Effect.all(applied), (all) => all.join(""))
    }
  })
