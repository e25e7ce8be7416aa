// Effect's queue and cluster storage use SKIP LOCKED, named locks on a reserved connection, and the transaction's depth.
import { Mysql } from "@effect-fanout/mysql"
import { Context, Effect, Exit, Fiber, Layer, Logger, Schema, Scope } from "effect"
import {
  ClusterSchema,
  Entity,
  MessageStorage,
  Runner,
  RunnerAddress,
  ShardId,
  ShardingConfig,
  SingleRunner,
  Snowflake,
  SqlRunnerStorage
} from "effect/cluster"
import { Digest } from "effect/crypto"
import { PersistedQueue } from "effect/persistence"
import { Rpc } from "effect/rpc"
import { SqlClient } from "effect/sql"
import { expect } from "vitest"
import { live } from "../support.js"
import { freshSite, until } from "./support.js"

type Site = Effect.Success<ReturnType<typeof freshSite>>

/** One process of an application. Effect's modules log each fault that they get over. */
const start = <A, E>(site: Site, layer: Layer.Layer<A, E, SqlClient.SqlClient>) =>
  Layer.build(
    layer.pipe(Layer.provideMerge(Mysql.layer({ url: site.proxy.url })), Layer.provide(Logger.layer([])), Layer.fresh)
  )

const worker = Effect.fnUntraced(function* (site: Site) {
  const store = PersistedQueue.layerStoreSql({ pollInterval: "20 millis" })
  const services = yield* start(site, Layer.provideMerge(PersistedQueue.layer, store))
  const queue = yield* Effect.provide(PersistedQueue.make({ name: "jobs", schema: Schema.Int }), services)
  const take = queue.take(Effect.succeed).pipe(Effect.provide(Logger.layer([])))
  return { queue, services, take, sql: Context.get(services, SqlClient.SqlClient) }
})

const states = (site: Site) =>
  Effect.map(site.admin("SELECT state FROM effect_queue ORDER BY sequence"), (rows) => rows.map(({ state }) => state))

live("PersistedQueue gives each job to one worker, skips a locked one, and joins a transaction", function* () {
  const site = yield* freshSite()
  const [a, b] = [yield* worker(site), yield* worker(site)]
  const jobs = Array.from({ length: 20 }, (_, index) => index)
  yield* Effect.flip(a.sql.withTransaction(Effect.andThen(a.queue.offer(-1), Effect.fail("undo"))))
  yield* a.sql.withTransaction(Effect.forEach(jobs, (job) => a.queue.offer(job)))

  const [{ first }] = yield* site.admin("SELECT MIN(sequence) AS first FROM effect_queue")
  yield* site.admin(`BEGIN; SELECT * FROM effect_queue WHERE sequence = ${first} FOR UPDATE`)
  const taken = yield* Effect.forEach(jobs.slice(1), (job) => (job % 2 ? a : b).take, { concurrency: 4 })
  yield* site.admin("ROLLBACK")
  expect([yield* a.take, ...taken.toSorted((x, y) => x - y)]).toEqual(jobs)
  expect(yield* states(site)).toEqual(jobs.map(() => "completed"))
})

live("PersistedQueue cleans up in batches, which it counts with ROW_COUNT() on a reserved connection", function* () {
  const site = yield* freshSite()
  const { services } = yield* worker(site)
  const rows = Array.from({ length: 2500 }, (_, id) => `(${id}, 'jobs', '1', 'completed', @old, @old, @old)`)
  yield* site.admin(`SET @old = NOW() - INTERVAL 2 DAY;
    INSERT INTO effect_queue (id, queue_name, element, state, visible_at, created_at, updated_at) VALUES ${rows}`)
  yield* Effect.provide(Layer.build(PersistedQueue.layerCleanup({ timeToLive: "1 day" })), services)
  yield* until(states(site), (left) => left.length === 0)
})

live("PersistedQueue does a job once when the link is cut as it is claimed and as it is acknowledged", function* () {
  const site = yield* freshSite()
  const { queue, take } = yield* worker(site)
  yield* queue.offer(7)
  const traps = [yield* site.proxy.dropReply("attempts = attempts + 1"), yield* site.proxy.dropReply("'completed'")]
  expect(yield* take).toBe(7)
  yield* Effect.forEach(traps, ({ reached }) => reached)
  expect(yield* site.admin("SELECT state, attempts FROM effect_queue")).toEqual([{ state: "completed", attempts: 1 }])
})

const shards = [1, 2, 3].map((id) => ShardId.make("default", id))

const runner = Effect.fnUntraced(function* (site: Site, port: number, shardLockDisableAdvisory = false) {
  const scope = yield* Scope.fork(yield* Effect.scope)
  const config = ShardingConfig.layer({ shardsPerGroup: shards.length, shardLockDisableAdvisory })
  const services = yield* start(site, config)
  // Named locks are shared by the whole server.
  const make = SqlRunnerStorage.make({ prefix: site.database })
  const storage = yield* make.pipe(Effect.provide(services), Scope.provide(scope))
  const address = RunnerAddress.make("runner", port)
  yield* storage.register(Runner.make({ address, groups: ["default"], weight: 1 }), true)
  const ids = Effect.map((held: ReadonlyArray<ShardId.ShardId>) => held.map(({ id }) => id).toSorted())
  return {
    storage,
    sql: Context.get(services, SqlClient.SqlClient),
    stop: Scope.close(scope, Exit.void),
    acquire: ids(storage.acquire(address, shards)),
    refresh: ids(storage.refresh(address, shards)),
    release: storage.release(address, shards[0])
  }
})

for (const kind of ["named locks", "leases"]) {
  live(`a shard of Effect's cluster has one runner at a time, with ${kind}`, function* () {
    const site = yield* freshSite()
    const [a, b] = [yield* runner(site, 1, kind === "leases"), yield* runner(site, 2, kind === "leases")]
    expect(yield* a.storage.getRunners).toHaveLength(2)
    expect([yield* a.acquire, yield* b.acquire]).toEqual([[1, 2, 3], []])
    yield* a.release
    expect([yield* b.acquire, yield* a.refresh]).toEqual([[1], [2, 3]])
  })
}

live("a runner learns that a cut link took its locks, and leaves none behind when it stops", function* () {
  const site = yield* freshSite()
  const [a, b] = [yield* runner(site, 1), yield* runner(site, 2)]
  yield* a.acquire
  yield* site.proxy.cut
  yield* until(b.acquire, (held) => held.length === 3)
  expect(yield* until(a.refresh, () => true)).toEqual([])
  yield* b.stop
  yield* until(a.acquire, (held) => held.length === 3)
  expect(yield* b.sql`SELECT @@wait_timeout - @@global.wait_timeout`.values).toEqual([[0]])
})

const Account = Entity.make("Account", [
  Rpc.make("Deposit", { payload: { id: Schema.Int }, primaryKey: ({ id }) => String(id), success: Schema.Int })
    .annotate(ClusterSchema.Persisted, true)
    .annotate(ClusterSchema.WithTransaction, true)
])

live("a persisted message commits with its reply, also when the link is cut before the COMMIT", function* () {
  const site = yield* freshSite("CREATE TABLE deposits (id INT)")
  const handlers = Effect.map(Effect.service(SqlClient.SqlClient), (sql) =>
    Account.of({
      Deposit: ({ payload: { id } }) => sql`INSERT INTO deposits VALUES (${id})`.pipe(Effect.as(id * 10), Effect.orDie)
    })
  )
  const shardingConfig = { shardsPerGroup: 3, entityMessagePollInterval: 50, entityReplyPollInterval: 20 }
  const cluster = Layer.provide(SingleRunner.layer({ runnerStorage: "memory", shardingConfig }), Digest.layerWebCrypto)
  const services = yield* start(site, Layer.provideMerge(Account.toLayer(handlers), cluster))
  const account = (yield* Effect.provide(Account.client, services))("one")

  expect([yield* account.Deposit({ id: 1 }), yield* account.Deposit({ id: 1 })]).toEqual([10, 10])
  const { reached } = yield* site.proxy.dropReply("INSERT INTO deposits")
  expect(yield* account.Deposit({ id: 2 })).toBe(20)
  yield* reached
  expect(yield* site.admin("SELECT id FROM deposits ORDER BY id")).toEqual([{ id: 1 }, { id: 2 }])

  // At depth 0 it deletes the replies by their ids, and in a caller's transaction by their request.
  const storage = Context.get(services, MessageStorage.MessageStorage)
  const requests = yield* site.admin("SELECT CAST(request_id AS CHAR) AS id FROM cluster_replies")
  const [first, second] = requests.map(({ id }) => storage.clearReplies(Snowflake.Snowflake(id)))
  const replies = Effect.map(
    Context.get(services, SqlClient.SqlClient)`SELECT id FROM cluster_replies`,
    (r) => r.length
  )
  expect(yield* Effect.flip(storage.withTransaction(Effect.flip(Effect.andThen(first, replies))))).toBe(1)
  expect(yield* replies).toBe(2)
  const byId = yield* site.proxy.hold("DELETE FROM `cluster_replies` WHERE id IN")
  const clearing = yield* Effect.forkChild(second)
  yield* Effect.all([byId.reached, byId.release, Fiber.join(clearing)])
})
