// An application on shards: layers, a repository that is built once, the stock Migrator, and a cluster as a shard.
import { Database, Shards } from "@effect-fanout/core"
import { Migrator, SqlClient } from "@effect/sql"
import { MysqlClient } from "@effect/sql-mysql2"
import { expect, it } from "@effect/vitest"
import { Config, Context, Effect, Exit, Layer } from "effect"
import { MysqlShards, SortKey } from "../../src/index.js"
import type { Untyped } from "../support/index.js"
import { everything, freshShards, ids, makeShards, withRows } from "./support.js"

const orderBy = [SortKey.number("id")]
const makeRepository = Effect.map(SqlClient.SqlClient, (sql) => ({
  all: Effect.map(sql`SELECT id FROM t ORDER BY id`, ids),
  add: (id: number) => sql`INSERT INTO t VALUES (${id})`
}))
const Repository = Context.GenericTag<Effect.Effect.Success<typeof makeRepository>>("Repository")
const viaStockTag = Effect.flatMap(MysqlClient.MysqlClient, (sql) => Effect.map(sql`SELECT id FROM t`, ids))

it.scopedLive("a repository on the layer follows the current shard, in transactions and db.once too", () =>
  Effect.gen(function* () {
    const { config } = yield* withRows(3, "id INT", [[0], [1], [2]])
    const layer = MysqlShards.layer({ shards: config({ ledger: true }) })
    yield* Effect.gen(function* () {
      const [shards, db, repository] = [yield* Shards.Shards, yield* Database.Database, yield* Repository]
      const failing = db.transaction(Effect.zipRight(repository.add(8), Effect.fail("no")))
      expect(yield* Effect.flip(shards.on("s2")(failing))).toBe("no")
      for (const name of ["s1", "s1", "s2"]) yield* shards.on(name)(db.once("key", repository.add(9)))
      expect([...(yield* shards.scatter(() => repository.all)).values()]).toEqual([[0], [1, 9], [2, 9]])
      expect(yield* shards.on("s0")(viaStockTag)).toEqual([0])
      expect(yield* Effect.flip(db.once("key", repository.add(9)))).toMatchObject({ detail: "noShard" })
    }).pipe(Effect.provide(Layer.provideMerge(Layer.effect(Repository, makeRepository), layer)))
  })
)

it.scopedLive("layerConfig takes a tag for a route with other keys", () =>
  Effect.gen(function* () {
    const { db, schema } = yield* withRows(2, "id INT", [[0], [1]])
    const Tenants = Context.GenericTag<Shards.Shards<number, "unknown">>("Tenants")
    const at = (name) => ({ url: Config.succeed(db.url), schema: Config.succeed(schema(name)) })
    const layer = MysqlShards.layerConfig(
      { shards: { s0: at("s0"), s1: at("s1") }, route: (id) => (id < 2 ? `s${id}` : Effect.fail("unknown" as const)) },
      Tenants
    )
    const rowsOf = (id) =>
      Effect.provide(
        Effect.flatMap(Tenants, (shards) => shards.on(id)(viaStockTag)),
        layer
      )
    expect([yield* rowsOf(1), yield* Effect.flip(rowsOf(2))]).toEqual([[1], "unknown"])
  })
)

it.scopedLive("MysqlClient is the shard in scatter, unless the application has its own", () =>
  Effect.gen(function* () {
    const { shards } = yield* withRows(2, "id INT", [[0], [1]])
    const each = Effect.map(
      shards.scatter(() => viaStockTag),
      (all) => [...all.values()]
    )
    expect(yield* each).toEqual([[0], [1]])
    expect(yield* shards.on("s0")(each)).toEqual([[0], [1]])
    const central: Untyped = yield* (yield* withRows(1, "id INT", [[7]])).shards.route("s0")
    expect(yield* Effect.provideService(each, MysqlClient.MysqlClient, central)).toEqual([[7], [7]])
  })
)

it.scopedLive("Migrator runs on every shard, and one that fails stops no other", () =>
  Effect.gen(function* () {
    const { at, shards } = yield* withRows(3, "id INT", [[0], [1], [2]])
    yield* at("s0", "ALTER TABLE t ADD note INT")
    const addNote = Effect.flatMap(SqlClient.SqlClient, (sql) =>
      Effect.asVoid(sql`ALTER TABLE t ADD note INT DEFAULT 5`)
    )
    const loader = Migrator.fromRecord({ "1_note": addNote })
    const ends = yield* shards.migrate(() => Migrator.make({})({ loader }))
    expect([...ends.values()].map(Exit.isSuccess)).toEqual([false, true, true])
    expect(yield* shards.merge(everything, { orderBy })).toMatchObject([{ note: null }, { note: 5 }, { note: 5 }])
  })
)

it.scopedLive("a schema can join a set, and a cluster can be one of its shards", () =>
  Effect.gen(function* () {
    const { config, db, each, schema } = yield* freshShards(3)
    yield* each("CREATE TABLE t (id INT)")
    const cluster = { servers: { only: { url: db.url } }, schema: schema("s1") }
    const shards = yield* makeShards({ shards: { s0: config().s0, s1: cluster } })
    yield* shards.add("s2", (yield* shards.route("s0")).schema(schema("s2")))
    yield* shards.scatter((sql, name) => sql`INSERT INTO t VALUES (${Number(name[1])})`)
    for (const set of [shards, shards.fromReplicas()])
      expect(ids(yield* set.merge(everything, { orderBy }))).toEqual([0, 1, 2])
  })
)
