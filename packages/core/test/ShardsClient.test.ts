// Existing code on shards: the client that follows the current shard, migrations, and a set that changes.
import { Database, Deadline, Replicas, Shards } from "@effect-fanout/core"
import { FakeCluster } from "@effect-fanout/core/testing"
import { SqlClient, SqlResolver } from "@effect/sql"
import { describe, expect, it } from "@effect/vitest"
import { Duration, Effect, Exit, Fiber, Option, Schema, Stream, TestClock } from "effect"
import { after, onFake, settle, sqlOf } from "./support/onFake.js"
import { by, invalid, onFakes } from "./support/shards.js"

const named = (name: string) => ({ rows: [{ name }] })
const three = { a: named("a"), b: named("b"), c: named("c") }
const nameFrom = (sql: SqlClient.SqlClient) => Effect.map(sql<{ name: string }>`SELECT name`, ([row]) => row.name)
const ambientName = Effect.flatMap(SqlClient.SqlClient, nameFrom)

describe("shards.client", () => {
  it.scoped("takes a repository that was built once to each shard", () =>
    Effect.gen(function* () {
      const { shards, warnings } = yield* onFakes(three, { route: (id: number) => "abc"[id % 3] })
      const find = nameFrom(shards.client)
      expect([...(yield* shards.scatter(() => find)).values()]).toEqual(["a", "b", "c"])
      expect([...(yield* shards.byKeys([2, 3], () => find)).values()]).toEqual(["a", "c"])
      const nested = Effect.all([find, ambientName, shards.on(2)(find), Effect.flatMap(Effect.fork(find), Fiber.join)])
      expect(yield* shards.on(1)(nested)).toEqual(["b", "b", "c", "b"])
      const streamed = Stream.runHead(shards.client.stream(shards.client`SELECT name`))
      expect(yield* shards.on(2)(streamed)).toEqual(Option.some({ name: "c" }))
      expect(warnings).toEqual([])
    })
  )

  it.scoped("refuses every kind of work where no shard is current, and sends nothing", () =>
    Effect.gen(function* () {
      const { servers, shards } = yield* onFakes(three)
      const { client } = shards
      const calls: ReadonlyArray<Effect.Effect<unknown, unknown>> = [
        Database.refine(client`SELECT 1`),
        client.query(client`SELECT 1`),
        client.write(client`UPDATE t`),
        client.schema("other").query(client`SELECT 1`),
        Stream.runDrain(client.stream(client`SELECT 1`)),
        client.transaction(Effect.void),
        Database.refine(client.withTransaction(Effect.void)),
        Effect.scoped(client.session),
        Database.refine(Effect.scoped(client.reserve)),
        client.ready
      ]
      for (const [at, call] of calls.entries()) {
        expect(yield* Effect.flip(call), `call ${at}`).toMatchObject({ ...invalid("shards.on"), detail: "noShard" })
      }
      expect(yield* servers.a.log).toEqual([])
      expect(yield* client.stats).toMatchObject({ maxConnections: 30, open: 0 })
    })
  )

  it.scoped("keeps a body's writes in the transaction of the current shard", () =>
    Effect.gen(function* () {
      const { servers, shards } = yield* onFakes(three)
      const { client } = shards
      const body = Effect.zipRight(client`UPDATE t`, Effect.fail("no"))
      const b = yield* shards.route("b")
      for (const db of [client, b]) expect(yield* Effect.flip(shards.on("b")(db.transaction(body)))).toBe("no")
      expect(yield* Effect.flip(b.transaction(body))).toMatchObject({ detail: "noShard" })
      expect((yield* sqlOf(servers.b.statements)).filter((sql) => sql === "UPDATE t")).toHaveLength(2)
      expect(yield* servers.b.applied).toEqual([])
      expect(yield* servers.a.log).toEqual([])
    })
  )

  // Effect 3 only: Effect 4 has other resolvers, and its own test of this.
  it.scoped("never batches the requests of two shards together", () =>
    Effect.gen(function* () {
      const script =
        (name: string) =>
        ({ params }) => ({ rows: params.map((id) => ({ id, name })) })
      const { servers, shards } = yield* onFakes({ a: script("a"), b: script("b") })
      const sql = shards.client
      const resolver = yield* SqlResolver.findById("ById", {
        Id: Schema.Number,
        Result: Schema.Struct({ id: Schema.Number, name: Schema.String }),
        ResultId: ({ id }) => id,
        execute: (ids) => sql`SELECT * FROM t WHERE id IN ${sql.in(ids)}`
      })
      const batched = { batching: true, concurrency: "unbounded" } as const
      const two = Effect.forEach([1, 2], (id) => resolver.execute(id), batched)
      const found = yield* Effect.forEach(["a", "b"], (name) => shards.on(name)(two), batched).pipe(
        Effect.withRequestCaching(true)
      )
      expect(found.flat().map((row) => Option.getOrThrow(row).name)).toEqual(["a", "a", "b", "b"])
      for (const server of Object.values(servers)) expect(yield* server.statements).toMatchObject([{ params: [1, 2] }])
    })
  )

  it.scoped("warns once of another shard's client, and not of a merge or of a database that is no shard", () =>
    Effect.gen(function* () {
      const { shards, warnings } = yield* onFakes({ a: { rows: [{ id: 1 }] }, b: { rows: [{ id: 2 }] } })
      const { db: other } = yield* onFake()
      const select = (sql: Database.Database) => sql`SELECT id FROM t`
      const options = { orderBy: [by("id")] }
      yield* shards.on("a")(
        Effect.all([
          other`SELECT 1`,
          shards.merge(select, options),
          Stream.runDrain(shards.stream(select, options)),
          shards.scatter(select)
        ])
      )
      expect(warnings).toEqual([])
      const kept = yield* shards.route("a")
      yield* Effect.repeatN(
        shards.scatter(() => select(kept)),
        2
      )
      expect(warnings).toEqual([expect.stringContaining("shards.client")])
    })
  )
})

describe("migrate", () => {
  const alter = (sql: Database.Database) => sql.withTransaction(Effect.zipRight(sql`UPDATE log`, sql`ALTER TABLE t`))

  it.scoped("lets every shard end, whether another fails, dies or runs out of time", () =>
    Effect.gen(function* () {
      const { servers, shards } = yield* onFakes({ dies: {}, fails: {}, fine: {}, slow: {} })
      yield* servers.fails.on("ALTER", { error: 1060 })
      yield* servers.fine.on("ALTER", { delay: 50 })
      yield* servers.slow.on("ALTER", { delay: 500 })
      const run = (sql: Database.Database, name: string) =>
        name === "dies" ? Effect.die("bug") : Effect.as(alter(sql), 1)
      const ends = yield* after(100, shards.migrate(run, { within: 100 }))
      expect([...ends.keys()]).toEqual(["dies", "fails", "fine", "slow"])
      expect(yield* Effect.catchAllDefect(ends.get("dies")!, Effect.succeed)).toBe("bug")
      expect(yield* Effect.flip(ends.get("fails")!)).toMatchObject({ errno: 1060, branch: "fails" })
      expect(ends.get("fine")).toEqual(Exit.succeed(1))
      expect(yield* Effect.flip(ends.get("slow")!)).toMatchObject({ _tag: "DeadlineExceeded" })
      yield* TestClock.adjust(400)
      expect(yield* sqlOf(servers.slow.applied)).toEqual(["UPDATE log", "ALTER TABLE t"])
    })
  )

  it.scoped("in scatter, a failure returns at once and the other shards' DDL runs to its end", () =>
    Effect.gen(function* () {
      const { servers, shards } = yield* onFakes({ bad: {}, good: {} })
      yield* servers.bad.on("ALTER", { delay: 10, error: 1060 })
      yield* servers.good.on("ALTER", { delay: 60_000 })
      expect(yield* after(10, Effect.flip(shards.scatter(alter)))).toMatchObject({ errno: 1060, branch: "bad" })
      yield* TestClock.adjust(60_000)
      expect(yield* servers.good.kills).toEqual([])
      expect(yield* sqlOf(servers.good.applied)).toEqual(["UPDATE log", "ALTER TABLE t"])
    })
  )
})

describe("a set that changes", () => {
  it.scoped("gains and loses shards, and a call that has begun keeps those it found", () =>
    Effect.gen(function* () {
      const { shards } = yield* onFakes({ a: { ...named("a"), delay: 10 }, c: named("c") })
      const { db } = yield* onFake({}, { SELECT: named("b") })
      const names = Effect.map(
        shards.scatter(() => nameFrom(shards.client), { concurrency: 1 }),
        (all) => [...all.values()]
      )
      const onlyC = shards.only(["c"])
      const begun = yield* Effect.fork(names)
      yield* settle
      yield* shards.add("b", db)
      yield* shards.remove("c")
      expect(yield* after(10, Fiber.join(begun))).toEqual(["a", "c"])
      expect(yield* after(10, names)).toEqual(["a", "b"])
      expect([...shards.databases.keys()]).toEqual(["a", "b"])
      const gone: ReadonlyArray<Effect.Effect<unknown, unknown>> = [
        shards.on("c")(Effect.void),
        shards.remove("c"),
        onlyC.scatter(() => Effect.void),
        shards.only(["a"]).route("b"),
        onlyC.status,
        shards.only(["a", "typo"]).status,
        shards.only(["a", "typo"]).route("a"),
        shards.only(["a", "typo"]).on("a")(Effect.void),
        shards.only(["a", "typo"]).byKeys(["a"], () => Effect.void),
        shards.only(["a", "typo"]).add("d", db),
        shards.only(["a"]).remove("b"),
        shards.fromReplicas({ after: { typo: "p1" } }).scatter(() => Effect.void),
        shards
          .only(["a"])
          .only(["b"])
          .scatter(() => Effect.void)
      ]
      for (const call of gone) expect(yield* Effect.flip(call)).toMatchObject({ detail: "unknownShard" })
      expect(() => shards.only(["a", "typo"]).databases).toThrow('no shard named "typo"')
      for (const [calls, message] of [
        [shards.fromReplicas({ after: "p1" as never }), "after must be"],
        [shards.fromReplicas({ after: new Map([["a", "p1"]]) as never }), "after must be"],
        [shards.partial({ atleast: 2 } as never), 'Did you mean "atLeast"']
      ] as const) {
        const call: Effect.Effect<unknown, unknown> = calls.scatter(() => Effect.void)
        expect(yield* Effect.flip(call)).toMatchObject(invalid(message))
      }
      expect(yield* Effect.flip(shards.add("b", db))).toMatchObject(invalid("already has"))
      expect(yield* Effect.flip(shards.add("d", undefined as never))).toMatchObject(invalid("not a Database"))
    })
  )

  it.scoped("asks a directory for its keys side by side, and passes its errors on", () =>
    Effect.gen(function* () {
      const route = (id: number) => Effect.delay(id < 0 ? Effect.fail("no tenant") : Effect.succeed("ab"[id % 2]), 10)
      const { shards } = yield* onFakes(three, { route })
      expect(yield* after(10, shards.on(1)(ambientName))).toBe("b")
      const groups = yield* after(
        10,
        shards.byKeys([0, 1, 2], (_, keys) => Effect.succeed(keys))
      )
      expect(Object.fromEntries(groups)).toEqual({ a: [0, 2], b: [1] })
      expect(yield* after(10, Effect.flip(shards.route(-1)))).toBe("no tenant")
      expect(yield* after(10, Effect.flip(shards.partial().byKeys([0, -1], () => ambientName)))).toBe("no tenant")
    })
  )
})

describe("a dead shard", () => {
  const select = (sql: Database.Database) => sql<{ id: number }>`SELECT id FROM t`
  const rowsFrom = (first: number) => ({ rows: Array.from({ length: 40 }, (_, n) => ({ id: first + 2 * n })) })

  it.scoped("stops being waited for, keeps its rows for the cursor, and is used again when it is back", () =>
    Effect.gen(function* () {
      const { servers, shards } = yield* onFakes({ dead: rowsFrom(0), well: rowsFrom(1) })
      const seen: Array<number> = []
      let cursor: string | undefined
      const turn = Effect.gen(function* () {
        const page = shards.partial().page(select, { orderBy: [by("id")], limit: 1, after: cursor, within: 200 })
        const [took, { missing, value }] = yield* after(200, Effect.timed(page))
        seen.push(...value.rows.map(({ id }) => id))
        cursor = value.next
        return { missing, waited: !Duration.isZero(took) }
      })
      yield* turn
      yield* servers.dead.silence
      const turns = yield* Effect.all(Array.from({ length: 30 }, () => turn))
      expect(turns.slice(4).filter(({ waited }) => waited)).toEqual([])
      const error = { _tag: "SqlError", message: expect.stringContaining("ETIMEDOUT") }
      expect(turns.at(-1)?.missing).toMatchObject([{ shard: "dead", error }])
      expect(yield* shards.status).toMatchObject([
        { name: "dead", state: "failing", error },
        { name: "well", state: "ready", error: undefined }
      ])

      yield* servers.dead.heal
      yield* TestClock.adjust(2000)
      expect(yield* shards.status).toMatchObject([{ state: "ready" }, { state: "ready" }])
      const rest = yield* shards.page(select, { orderBy: [by("id")], limit: 100, after: cursor })
      expect([...seen, ...rest.rows.map(({ id }) => id)].sort((a, b) => a - b)).toEqual([...Array(80).keys()])
    })
  )

  it.scoped("is never one whose statements are only slow", () =>
    Effect.gen(function* () {
      const { shards } = yield* onFakes({ slow: { delay: Infinity }, well: rowsFrom(0) })
      for (let round = 0; round < 10; round++) {
        const { missing } = yield* after(300, Deadline.within(shards.partial().scatter(select), 300))
        expect(missing).toMatchObject([{ shard: "slow", error: { _tag: "DeadlineExceeded" } }])
      }
      expect(yield* shards.status).toMatchObject([{ state: "ready" }, { state: "ready" }])
    })
  )
})

describe("a shard with replicas", () => {
  type Row = { id: number; server: string; writes: number; schema: string }
  const select = (sql: Database.Database) => sql<Row>`SELECT * FROM t`
  const orderBy = [by("id")]

  const setUp = Effect.gen(function* () {
    const fake = yield* FakeCluster.make()
    yield* fake.on("SELECT * FROM t", ({ schema }, { name, writes }) => ({
      rows: [{ id: 1, server: name, writes: writes.length, schema }]
    }))
    yield* fake.on("INSERT", { affectedRows: 1 })
    const cluster = yield* fake.cluster()
    const { db } = yield* onFake({}, { SELECT: { rows: [{ id: 2, server: "plain", writes: 0 }] } })
    const shards = yield* Shards.make({ big: { ...cluster, primary: cluster.primary.schema("big") }, small: db })
    return { cluster, fake, shards }
  })

  it.scoped("writes and reads on its primary, and reads on a replica when asked", () =>
    Effect.gen(function* () {
      const { fake, shards } = yield* setUp
      yield* after(100, shards.on("big")(shards.client`INSERT INTO t`))
      expect(yield* fake.servers.a.applied).toHaveLength(1)
      expect(yield* shards.merge(select, { orderBy })).toMatchObject([{ server: "a" }, { server: "plain" }])

      const reads = shards.fromReplicas()
      const onReplica = [{ server: expect.stringMatching(/^[bc]$/), schema: "big" }, { server: "plain" }]
      expect(yield* reads.merge(select, { orderBy })).toMatchObject(onReplica)
      expect((yield* reads.partial().page(select, { orderBy, limit: 5 })).value.rows).toMatchObject(onReplica)
      expect([...(yield* Stream.runCollect(reads.stream(select, { orderBy })))]).toMatchObject(onReplica)
      expect([...(yield* reads.scatter(() => select(shards.client))).values()].flat()).toMatchObject(onReplica)
      const top = reads.aggregate(select, {
        groupBy: orderBy,
        select: { n: "count" },
        orderBy: [["n", "desc"]],
        limit: 1
      })
      expect(yield* top).toEqual([{ id: 1, n: 1 }])
      expect((yield* sqlOf(fake.servers.a.statements)).filter((sql) => sql.includes("FROM t"))).toHaveLength(1)
      expect(yield* Effect.flip(reads.byKeys(["big"], (sql) => sql`INSERT INTO t`))).toMatchObject(
        invalid("Only reads")
      )
    })
  )

  it.scoped("reads its own writes after a position, and moves on from a replica that is down", () =>
    Effect.gen(function* () {
      const { cluster, fake, shards } = yield* setUp
      yield* fake.lag("b", Infinity)
      yield* fake.lag("c", Infinity)
      yield* after(100, shards.on("big")(shards.client`INSERT INTO t`))
      const writes = (options?: Shards.ReplicaOptions) =>
        after(1000, shards.fromReplicas(options).aggregate(select, { select: { seen: { sum: "writes" } } }))
      expect(yield* writes()).toEqual([{ seen: "0" }])
      expect(yield* writes({ after: { big: yield* cluster.position } })).toEqual([{ seen: "1" }])

      yield* fake.servers.b.down
      for (let round = 0; round < 2; round++) {
        const rows = yield* after(100, Stream.runCollect(shards.fromReplicas().stream(select, { orderBy })))
        expect([...rows]).toMatchObject([{ server: "c" }, { server: "plain" }])
      }
    })
  )

  it.scoped("can be a database beside plain replicas, which know no positions", () =>
    Effect.gen(function* () {
      const [primary, copy] = yield* Effect.forEach([1, 2], (id) => onFake({}, { SELECT: { rows: [{ id }] } }))
      const shards = yield* Shards.make({
        a: { primary: primary.db, replicas: yield* Replicas.make({ copy: copy.db }) }
      })
      expect(yield* shards.fromReplicas().merge(select, { orderBy })).toEqual([{ id: 2 }])
      const refused = shards.fromReplicas({ after: { a: "1.x" } }).merge(select, { orderBy })
      expect(yield* Effect.flip(refused)).toMatchObject(invalid("no cluster"))
    })
  )
})
