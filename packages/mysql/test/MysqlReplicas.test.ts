import { Database, Deadline, Replicas } from "@effect-fanout/core"
import { Mysql, MysqlReplicas } from "@effect-fanout/mysql"
import { FaultProxy, LocalServer } from "@effect-fanout/mysql/testing"
import * as Reactivity from "@effect/experimental/Reactivity"
import { expect, it, layer } from "@effect/vitest"
import { Config, ConfigProvider, Context, Duration, Effect, Fiber, Layer, Redacted, String } from "effect"
import { connect, eventually, flavor, queryAt } from "./support/index.js"

const Group = Context.GenericTag<Record<"primary" | "a" | "b", LocalServer.LocalServer>>("Group")
const root = (server, sql) => queryAt(server.rootUrl, sql)
const until = (server, sql) => eventually(root(server, sql), (rows) => rows.length > 0)

const group = Effect.gen(function* () {
  const { primary, replicas } = yield* LocalServer.replicated({ replicas: 2 })
  const monitor = flavor === "mysql" ? "REPLICATION CLIENT" : "REPLICA MONITOR"
  yield* root(
    primary,
    `GRANT ${monitor} ON *.* TO app; CREATE USER plain IDENTIFIED BY 'plain'; GRANT SELECT ON app.* TO plain;
     CREATE TABLE items (id INT PRIMARY KEY); INSERT INTO items VALUES (1)`
  )
  for (const replica of replicas) yield* until(replica, "SELECT * FROM items")
  return { primary, a: replicas[0], b: replicas[1] }
})

/** The first read goes to "a". Servers are told apart by their ids: 1 is the primary, 2 is "a" and 3 is "b". */
const setOf = (options = {}, urls: Record<string, Redacted.Redacted<string>> = {}) =>
  Effect.flatMap(Group, ({ a, b }) =>
    MysqlReplicas.make({
      replicas: { a: { url: urls.a ?? a.url }, b: { url: urls.b ?? b.url } },
      hedgeAfter: Infinity,
      hedgeBudget: 1,
      ...options
    })
  )
const who = (replicas: Replicas.Replicas, options?) =>
  replicas
    .read((db) => db.query(db`SELECT @@server_id AS server FROM items WHERE id = 1`), options)
    .pipe(Effect.map(([row]) => Number(row.server)))
const states = (replicas: Replicas.Replicas) =>
  Effect.map(replicas.status, (all) => all.map(({ state }) => state).join())
const reaches = (replicas, wanted) => eventually(states(replicas), (seen) => seen === wanted)

const lock = (server) => Effect.tap(connect(server.rootUrl), (link) => link.query("LOCK TABLES items WRITE"))
const blocked = (server, count) =>
  eventually(
    root(server, "SELECT id FROM information_schema.processlist WHERE user = 'app' AND info LIKE '%FROM items%'"),
    (rows) => rows.length === count
  )
/** Runs `change` now, and `undo` when the scope closes. */
const meanwhile = (server, change, undo) =>
  Effect.acquireRelease(root(server, change), () => Effect.orDie(root(server, undo)))

const services = Layer.merge(Layer.scoped(Group, group), Reactivity.layer)

layer(services, { excludeTestServices: true, timeout: "2 minutes" })("with real replication", (it) => {
  it.scoped("reads on each replica what was written on the primary", () =>
    Effect.gen(function* () {
      const replicas = yield* setOf()
      expect([yield* who(replicas), yield* who(replicas)]).toEqual([2, 3])
      yield* root((yield* Group).primary, "INSERT INTO items VALUES (2)")
      const read = replicas.read((db) => db.query(db`SELECT id FROM items WHERE id = ${2}`))
      expect(yield* eventually(read, (rows) => rows.length > 0)).toEqual([{ id: 2 }])
    })
  )

  it.scoped("answers from the hedge, and kills the read that is blocked", () =>
    Effect.gen(function* () {
      const { a, b } = yield* Group
      const replicas = yield* setOf({ hedgeAfter: "5 millis" })
      const [, onB] = [yield* lock(a), yield* lock(b)]
      const read = yield* Effect.fork(who(replicas))
      yield* Effect.all([blocked(a, 1), blocked(b, 1)])
      yield* onB.query("UNLOCK TABLES")
      expect(yield* Fiber.join(read)).toBe(3)
      yield* blocked(a, 0)
    })
  )

  it.scoped("stops both attempts at the deadline", () =>
    Effect.gen(function* () {
      const { a, b } = yield* Group
      const replicas = yield* setOf()
      yield* Effect.all([who(replicas), who(replicas), lock(a), lock(b)])
      const error = yield* Effect.flip(Deadline.within(who(replicas, { hedgeAfter: 0 }), "1 second"))
      expect(error).toMatchObject({ _tag: "DeadlineExceeded", unfinished: [{}, {}] })
      yield* Effect.all([blocked(a, 0), blocked(b, 0)])
    })
  )

  it.scoped("fails over when the reply is lost", () =>
    Effect.gen(function* () {
      const proxy = yield* FaultProxy.make((yield* Group).a.url)
      const trap = yield* proxy.dropReply("FROM items")
      expect(yield* who(yield* setOf({}, { a: proxy.url }))).toBe(3)
      expect(yield* trap.reached).toContain("@@server_id")
    })
  )

  it.scoped("fails over when the login to its database is refused", () =>
    Effect.gen(function* () {
      const { a } = yield* Group
      // The first has no grant on it, and the second finds that it is not there.
      for (const url of [a.url, a.rootUrl]) {
        const replicas = yield* setOf({}, { a: Redacted.make(new URL("gone", Redacted.value(url)).href) })
        expect([yield* who(replicas), yield* states(replicas)]).toEqual([3, "failing,ready"])
      }
    })
  )

  it.scoped("does not send an error in the SQL on", () =>
    Effect.gen(function* () {
      const proxy = yield* FaultProxy.make((yield* Group).b.url)
      const replicas = yield* setOf({}, { b: proxy.url })
      const error = yield* Effect.flip(replicas.read((db) => db.query(db`SELECT missing FROM items`)))
      expect([error.reason, (yield* proxy.connections).total]).toEqual(["unknownColumn", 0])
    })
  )

  it.scoped("fails over from a replica that crashes under a read, and takes it back", () =>
    Effect.gen(function* () {
      const { a } = yield* Group
      const replicas = yield* setOf({ retryAfter: "50 millis" })
      yield* lock(a)
      const read = yield* Effect.fork(who(replicas))
      yield* blocked(a, 1)
      yield* a.kill
      expect([yield* Fiber.join(read), yield* who(replicas), yield* states(replicas)]).toEqual([3, 3, "failing,ready"])
      yield* a.start
      yield* eventually(who(replicas), (server) => server === 2)
      expect(yield* states(replicas)).toBe("ready,ready")
    })
  )

  it.scoped("passes over a replica that falls behind, until it has caught up", () =>
    Effect.gen(function* () {
      const { a, primary } = yield* Group
      const replicas = yield* setOf({ maxLag: "2 seconds" })
      yield* reaches(replicas, "ready,ready")
      const held = yield* lock(a)
      yield* root(primary, "INSERT INTO items VALUES (3)")
      const [{ lag }] = yield* eventually(replicas.status, ([{ lag }]) => Duration.toMillis(lag) > 2000)
      expect(Duration.isFinite(lag)).toBe(true)
      expect([yield* who(replicas), yield* who(replicas)]).toEqual([3, 3])
      yield* held.query("UNLOCK TABLES")
      yield* reaches(replicas, "ready,ready")
    })
  )

  it.scoped("refuses to read when replication has stopped, and the primary can stand in", () =>
    Effect.gen(function* () {
      const { a, b, primary } = yield* Group
      yield* meanwhile(a, "STOP REPLICA SQL_THREAD", "START REPLICA")
      yield* meanwhile(b, "STOP REPLICA", "START REPLICA")
      const replicas = yield* setOf({ maxLag: "1 minute" })
      const error = yield* Effect.flip(who(replicas))
      expect(error).toMatchObject({
        reason: "stale",
        message: expect.stringContaining('"a" is not replicating; "b" is not')
      })
      const db = yield* Mysql.make({ url: primary.url })
      const read = Effect.catchIf(who(replicas), Database.isRetryable, () => db`SELECT id FROM items WHERE id = 1`)
      expect(yield* read).toEqual([{ id: 1 }])
    })
  )

  it.scoped("names a missing grant", () =>
    Effect.gen(function* () {
      const b = { socketPath: (yield* Group).b.socketPath, username: "plain", password: Redacted.make("plain") }
      const error = yield* Effect.flip(who(yield* setOf({ maxLag: "1 minute", replicas: { b } })))
      expect(error.message).toMatch(/"b" could not be measured \(Access was denied.*errno 1227/)
    })
  )

  for (const options of [
    {},
    { protocol: "text" },
    { exactNumbers: true, transformResultNames: String.toLowerCase }
  ] as const) {
    it.scoped(`measures a primary, a replica and a detached server, with ${Object.keys(options)}`, () =>
      Effect.gen(function* () {
        const { b, primary } = yield* Group
        const [source, replica] = yield* Effect.forEach([primary, b], ({ url }) => Mysql.make({ url, ...options }))
        expect(yield* MysqlReplicas.lag(source)).toEqual(Duration.zero)
        yield* eventually(MysqlReplicas.lag(replica), Duration.isZero)
        yield* meanwhile(primary, "SET GLOBAL read_only = 1", "SET GLOBAL read_only = 0")
        expect(yield* MysqlReplicas.lag(source)).toEqual(Duration.infinity)
      })
    )
  }

  it.scoped("counts a second channel that is not running", () =>
    Effect.gen(function* () {
      const { b, primary } = yield* Group
      const db = yield* Mysql.make({ url: b.url })
      yield* eventually(MysqlReplicas.lag(db), Duration.isZero)
      // It is never started.
      const [add, remove] =
        flavor === "mysql"
          ? [
              `CHANGE REPLICATION SOURCE TO SOURCE_HOST = 'localhost', SOURCE_PORT = ${primary.port} FOR CHANNEL 'more'`,
              "RESET REPLICA ALL FOR CHANNEL 'more'"
            ]
          : [
              `CHANGE MASTER 'more' TO MASTER_HOST = 'localhost', MASTER_PORT = ${primary.port}`,
              "RESET REPLICA 'more' ALL"
            ]
      yield* meanwhile(b, add, remove)
      expect(yield* MysqlReplicas.lag(db)).toEqual(Duration.infinity)
    })
  )

  it.scoped("is built from Config", () =>
    Effect.gen(function* () {
      const provider = ConfigProvider.fromJson({ B_URL: Redacted.value((yield* Group).b.url), MAX_LAG: "1 minute" })
      const set = MysqlReplicas.layerConfig({
        replicas: { b: { url: Config.redacted("B_URL") } },
        maxLag: Config.duration("MAX_LAG")
      })
      const read = Effect.flatMap(Replicas.Replicas, (replicas) => who(replicas))
      expect(yield* read.pipe(Effect.provide(set), Effect.withConfigProvider(provider))).toBe(3)
    })
  )
})

it.scoped("names the replica whose options are wrong", () =>
  Effect.gen(function* () {
    const error = yield* Effect.flip(Layer.build(MysqlReplicas.layer({ replicas: { east: { maxConnections: 0 } } })))
    expect(error).toMatchObject({
      reason: "invalid",
      message: expect.stringMatching(/^Replica "east": maxConnections/)
    })
  })
)
