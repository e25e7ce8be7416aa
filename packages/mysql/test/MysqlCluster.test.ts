import { Cluster, Deadline } from "@effect-fanout/core"
import { Mysql, MysqlCluster, MysqlReplicas } from "@effect-fanout/mysql"
import { FaultProxy, LocalServer } from "@effect-fanout/mysql/testing"
import * as Reactivity from "@effect/experimental/Reactivity"
import { SqlSchema } from "@effect/sql"
import { MysqlClient } from "@effect/sql-mysql2/MysqlClient"
import { SqlClient } from "@effect/sql/SqlClient"
import { expect, it, layer } from "@effect/vitest"
import { Config, ConfigProvider, Context, Duration, Effect, Fiber, Layer, Redacted, Schema } from "effect"
import { format, parseMariadb, parseMysql } from "../src/internal/cluster/gtids.js"
import { clusterOn, nextId, prepare, root } from "./support/cluster.js"
import { connect, eventually, flavor, freshDatabase } from "./support/index.js"

const start = Effect.gen(function* () {
  const { primary, promote, replicas } = yield* LocalServer.replicated({ replicas: 2 })
  const all = [primary, ...replicas]
  yield* prepare(all)
  return { all, a: primary, b: replicas[0], c: replicas[1], promote }
})
const Servers = Context.GenericTag<Effect.Effect.Success<typeof start>>("Servers")

/** Runs `change` now, and `undo` when the scope closes. */
const meanwhile = (server, change, undo) =>
  Effect.acquireRelease(root(server, change), () => Effect.orDie(root(server, undo)))
const stalled = (server) => meanwhile(server, "STOP REPLICA SQL_THREAD", "START REPLICA")

const services = Layer.merge(Layer.scoped(Servers, start), Reactivity.layer)

layer(services, { excludeTestServices: true, timeout: "2 minutes" })("with real replication", (it) => {
  for (const options of [
    {},
    { protocol: "text", exactNumbers: true, sessionVariables: { sql_select_limit: 1 } },
    { sessionVariables: { sql_mode: "ANSI,NO_BACKSLASH_ESCAPES", lc_messages: "de_DE", sql_safe_updates: 1 } },
    ...(flavor === "mariadb" ? [{ sessionVariables: { sql_mode: "ORACLE,EMPTY_STRING_IS_NULL" } }] : [])
  ] as const) {
    it.scoped(`reads each of its own writes from the replicas, with ${JSON.stringify(options)}`, () =>
      Effect.gen(function* () {
        const { findOwn, insert, roles } = yield* clusterOn((yield* Servers).all, { ...options, catchUp: "30 seconds" })
        const lags = yield* Effect.forEach((yield* Servers).all, ({ url }) =>
          Effect.flatMap(Mysql.make({ url, ...options }), MysqlReplicas.lag)
        )
        expect(lags.every(Duration.isFinite)).toBe(true)
        expect(yield* roles).toBe("primary,replica,replica")
        const reads = yield* Effect.replicateEffect(Effect.flatMap(insert, findOwn), 100, { concurrency: 5 })
        expect(reads.filter(({ found, on }) => !found || on === "a")).toEqual([])
      })
    )
  }

  it.scoped("knows the position from the write's own reply, also after a reset and in a transaction", () =>
    Effect.gen(function* () {
      const { a } = yield* Servers
      const proxy = yield* FaultProxy.make(a.url)
      const { cluster, insert, primary } = yield* clusterOn([proxy], { maxConnections: 1, ledger: true })
      const positions = new Set([yield* cluster.position])
      for (const write of [
        insert,
        primary.transaction(insert),
        Effect.zipRight(Effect.scoped(primary.session), insert)
      ]) {
        yield* write
        // It is not allowed to wait, so it cannot ask the server.
        positions.add(Effect.runSync(cluster.position))
      }
      expect(positions.size).toBe(4)
    })
  )

  it.scoped("covers every kind of write, and asks the primary when the replicas lack it", () =>
    Effect.gen(function* () {
      const { a, all, b, c } = yield* Servers
      yield* root(
        a,
        `CREATE FUNCTION put(n INT) RETURNS INT DETERMINISTIC BEGIN INSERT INTO items VALUES (n); RETURN n; END;
         CREATE PROCEDURE twice(n INT) BEGIN INSERT INTO items VALUES (-n); SELECT 1; INSERT INTO items VALUES (n); END`
      )
      const writes = [
        (id) => `INSERT INTO items VALUES (${id})`,
        (id) => `SELECT put(${id})`,
        (id) => `CALL twice(${id})`,
        (id) => `BEGIN; INSERT INTO items VALUES (${id}); COMMIT`,
        ...(flavor === "mariadb" ? [(id) => `INSERT INTO items VALUES (${id}) RETURNING id`] : [])
      ]
      for (const write of writes) {
        const { find, findOwn, insert, primary } = yield* clusterOn(all, { poolConfig: { multipleStatements: true } })
        const [earlier, id] = [yield* insert, nextId()]
        for (const replica of [b, c]) {
          yield* eventually(root(replica, `SELECT 1 FROM items WHERE id = ${earlier}`), (rows) => rows.length > 0)
        }
        yield* Effect.gen(function* () {
          yield* Effect.all([stalled(b), stalled(c), primary.unsafe(write(id)).unprepared])
          expect([write(id), (yield* find(id)).found, yield* findOwn(id)]).toEqual([
            write(id),
            false,
            { found: true, on: "a" }
          ])
        }).pipe(Effect.scoped)
      }
    })
  )

  it.scoped("covers a write that reports no GTID, after one in the same text that does", () =>
    Effect.gen(function* () {
      const { a, b } = yield* Servers
      yield* root(
        a,
        `CREATE TABLE notes (id INT PRIMARY KEY);
         CREATE FUNCTION note(n INT) RETURNS INT DETERMINISTIC BEGIN INSERT INTO notes VALUES (n); RETURN n; END`
      )
      yield* eventually(root(b, "SELECT * FROM notes"))
      yield* (yield* connect(b.rootUrl)).query("LOCK TABLES notes READ")
      const { cluster, primary } = yield* clusterOn([a, b])
      const id = nextId()
      yield* primary.unsafe(`INSERT INTO items VALUES (${id}); SELECT note(1)`).unprepared
      const after = yield* cluster.position
      yield* eventually(root(b, `SELECT 1 FROM items WHERE id = ${id}`), (rows) => rows.length > 0)
      const where = cluster.replicas.read((db) => db.query(db`SELECT @@server_id AS at`), { after })
      expect(yield* where).toEqual([{ at: 1 }])
    })
  )

  it.scoped("covers the writes that DDL commits before it fails, and on MariaDB a write through a view", () =>
    Effect.gen(function* () {
      const { a, b } = yield* Servers
      const { findOwn, insert, primary } = yield* clusterOn([a, b], { catchUp: 200 })
      const id = nextId()
      yield* root(a, `CREATE VIEW putting AS SELECT put(${id})`)
      const byDdl = nextId()
      const failing = Effect.zipRight(primary`INSERT INTO items VALUES (${byDdl})`, primary`DROP TABLE missing`)
      const writes: Array<[number, Effect.Effect<unknown, unknown>]> = [
        [byDdl, Effect.flip(primary.transaction(failing))]
      ]
      if (flavor === "mariadb") writes.push([id, primary`SELECT * FROM putting`])
      for (const [written, write] of writes) {
        yield* eventually(Effect.flatMap(insert, findOwn), ({ on }) => on === "b")
        const read = Effect.flatMap(Effect.zipRight(stalled(b), write), () => findOwn(written))
        expect(yield* Effect.scoped(read)).toEqual({ found: true, on: "a" })
      }
    })
  )

  it.scoped("covers a write that is hidden in a declared read", () =>
    Effect.gen(function* () {
      const { a, b } = yield* Servers
      const { cluster, findOwn, insert, primary } = yield* clusterOn([a, b], { catchUp: "30 seconds" })
      yield* Effect.flatMap(insert, findOwn)
      yield* stalled(b)
      const id = nextId()
      yield* primary.query(primary`SELECT put(${id})`)
      const other = yield* clusterOn([a, b])
      expect(yield* other.find(id, yield* cluster.position)).toEqual({ found: true, on: "a" })
    })
  )

  it.scoped("goes on writing when its role connection is killed while the credentials effect fails", () =>
    Effect.gen(function* () {
      const { a } = yield* Servers
      const password = Redacted.make(new URL(Redacted.value(a.url)).password)
      let [works, refusals] = [true, 0]
      const credentials = Effect.suspend(() => (works ? Effect.succeed({ password }) : Effect.fail(refusals++)))
      const { insert, primary } = yield* clusterOn([a], { credentials, maxConnections: 1 })
      const [{ own }] = yield* primary<{ own: number }>`SELECT CONNECTION_ID() AS own`
      works = false
      const others = `SELECT id FROM information_schema.processlist WHERE user = 'app' AND id <> ${own}`
      for (const { id } of yield* root(a, others)) yield* Effect.ignore(root(a, `KILL ${id}`))
      yield* eventually(
        Effect.sync(() => refusals),
        (count) => count > 3
      )
      yield* Effect.replicateEffect(Effect.delay(Deadline.within(insert, "5 seconds"), 50), 10)
    })
  )

  it.scoped("takes a position from another process with other addresses, and none from another cluster", () =>
    Effect.gen(function* () {
      const { all, b } = yield* Servers
      yield* stalled(b)
      const { cluster, insert } = yield* clusterOn(all)
      const [id, position] = [yield* insert, yield* cluster.position]
      const other = yield* clusterOn(yield* Effect.forEach(all, ({ url }) => FaultProxy.make(url)))
      yield* other.becomes("primary,replica,replica")
      yield* eventually(other.find(id, position), ({ found, on }) => {
        expect(found).toBe(true)
        return on === "c"
      })
      const foreign = yield* clusterOn([yield* freshDatabase])
      yield* foreign.becomes("primary")
      expect(yield* Effect.flip(foreign.find(id, position))).toMatchObject({ detail: "position" })
    })
  )

  it.scoped("runs a repository on a replica, and refuses its writes", () =>
    Effect.gen(function* () {
      const { all } = yield* Servers
      const provider = ConfigProvider.fromJson({ A: Redacted.value(all[0].url), B: Redacted.value(all[1].url) })
      const live = MysqlCluster.layerConfig({
        servers: { a: { url: Config.redacted("A") }, b: { url: Config.redacted("B") } },
        catchUp: Config.succeed("30 seconds")
      })
      yield* Effect.gen(function* () {
        const [sql, { position, replicas }] = [yield* SqlClient, yield* Cluster.Cluster]
        const find = SqlSchema.findAll({
          Request: Schema.Number,
          Result: Schema.Struct({ id: Schema.Number, at: Schema.Number }),
          execute: (id) => sql`SELECT id, @@server_id AS at FROM items WHERE id = ${id}`
        })
        const id = nextId()
        yield* sql`INSERT INTO items VALUES (${id})`
        expect(yield* replicas.run(find(id), { after: yield* position })).toEqual([{ id, at: 2 }])
        expect((yield* Effect.flip(replicas.run(sql`DELETE FROM items`))).message).toContain("Only reads")
        expect([yield* find(id), yield* MysqlClient]).toEqual([[{ id, at: 1 }], sql])
      }).pipe(Effect.provide(live), Effect.withConfigProvider(provider))
    })
  )

  it.scoped("refuses writes with the cause while no server or two are writable, and reads go on", () =>
    Effect.gen(function* () {
      const { a, all, b } = yield* Servers
      const { becomes, findOwn, insert, primary } = yield* clusterOn(all)
      const id = yield* insert
      for (const [server, on, roles, cause] of [
        [a, 1, "replica,replica,replica", "No server is writable"],
        [b, 0, "writable,writable,replica", "2 servers are writable"]
      ] as const) {
        yield* Effect.gen(function* () {
          yield* meanwhile(server, `SET GLOBAL read_only = ${on}`, `SET GLOBAL read_only = ${1 - on}`)
          yield* becomes(roles)
          const write = Effect.repeat(Effect.flip(Deadline.within(insert, 300)), {
            until: ({ _tag }) => _tag !== "DeadlineExceeded",
            times: 3
          })
          expect(yield* write).toMatchObject({ detail: "noPrimary", message: expect.stringContaining(cause) })
          expect([(yield* findOwn(id)).found, yield* primary`SELECT id FROM items WHERE id = ${id}`]).toEqual([
            true,
            [{ id }]
          ])
        }).pipe(Effect.scoped)
      }
    })
  )

  it.scoped("takes a replica whose receiver is connecting to be stale", () =>
    Effect.gen(function* () {
      const { a, all, b } = yield* Servers
      const proxy = yield* FaultProxy.make(a.url)
      const through = (port) =>
        `STOP REPLICA; ${flavor === "mysql" ? "CHANGE REPLICATION SOURCE TO SOURCE" : "CHANGE MASTER TO MASTER"}_PORT = ${port}; START REPLICA`
      yield* proxy.refuse
      yield* meanwhile(b, through(proxy.port), through(a.port))
      expect(yield* MysqlReplicas.lag(yield* Mysql.make({ url: b.url }))).toEqual(Duration.infinity)
      const { find } = yield* clusterOn(all.slice(0, 2), { maxLag: "1 minute" })
      expect((yield* find(0)).on).toBe("a")
    })
  )

  it.scoped("follows switchovers there and back, and no write fails or is applied twice", () =>
    Effect.gen(function* () {
      const { a, all, b, promote } = yield* Servers
      const { becomes, findOwn, insert, primary } = yield* clusterOn(all)
      const reads: Array<boolean> = []
      let going = true
      const once = Effect.map(Effect.flatMap(insert, findOwn), ({ found }) => reads.push(found))
      const load = yield* Effect.fork(
        Effect.replicateEffect(Effect.repeat(Effect.delay(once, 2), { while: () => going }), 3, { concurrency: 3 })
      )
      yield* Effect.all([insert, promote(b), becomes("replica,primary,replica"), insert])
      const moved = primary.transaction(Effect.all([insert, promote(a), insert]))
      expect(yield* Effect.flip(moved)).toMatchObject({ errno: 1290, retryable: true })
      yield* Effect.all([becomes("primary,replica,replica"), insert])
      going = false
      yield* Fiber.join(load)
      expect(new Set(reads)).toEqual(new Set([true]))
    })
  )

  for (const fault of ["kill", "pause"] as const) {
    it.scoped(`holds writes over a ${fault} of the primary, and does not send again one that was running`, () =>
      Effect.gen(function* () {
        const { a, all, b, c, promote } = yield* Servers
        const { becomes, findOwn, insert, primary } = yield* clusterOn(all)
        const [before, lost] = [yield* insert, nextId()]
        for (const replica of [b, c]) {
          yield* eventually(root(replica, `SELECT 1 FROM items WHERE id = ${before}`), (rows) => rows.length > 0)
        }
        const holder = yield* connect(a.rootUrl)
        yield* holder.query("LOCK TABLES items WRITE")
        const running = yield* Effect.fork(primary.write(primary`INSERT INTO items VALUES (${lost})`))
        yield* eventually(
          root(
            a,
            "SELECT 1 FROM information_schema.processlist WHERE info LIKE 'INSERT INTO items%' AND state LIKE 'Waiting%'"
          ),
          (rows) => rows.length > 0
        )

        yield* Effect.zipRight(a[fault], becomes("unreachable,replica,replica"))
        const waiting = yield* Effect.fork(Deadline.within(insert, "1 minute"))
        expect((yield* findOwn(before)).found).toBe(true)
        yield* promote(c)
        expect((yield* findOwn(yield* Fiber.join(waiting))).found).toBe(true)
        expect((yield* Effect.flip(Fiber.join(running)))._tag).toBe("OutcomeUnknown")
        expect((yield* findOwn(lost)).found).toBe(false)

        // An administrator would fence it too, or the write that waits for the lock would still commit there.
        yield* Effect.all([a.kill, a.start, becomes("replica,replica,primary"), promote(a)])
        expect((yield* Effect.flatMap(insert, findOwn)).found).toBe(true)
      })
    )
  }

  // These leave the replicas unfit for a promotion, so they come last.
  if (flavor === "mysql") {
    it.scoped("covers its writes beside 20 retired servers, for a replica that it does not know", () =>
      Effect.gen(function* () {
        const { a, all, b, c } = yield* Servers
        const retired = Array.from({ length: 20 }, (_, at) => `ffffffff-0000-0000-0000-0000000000${10 + at}:1-5`)
        for (const server of all) yield* root(server, `SET GLOBAL gtid_purged = '+${retired.join()}'`)
        const writer = yield* clusterOn([a])
        yield* stalled(b)
        const id = yield* writer.insert
        yield* writer.primary`DELETE FROM items WHERE id = 0`
        const position = yield* writer.cluster.position
        expect(yield* (yield* clusterOn([a, b])).find(id, position)).toEqual({ found: true, on: "a" })
        const [next, reader] = [yield* writer.insert, yield* clusterOn([a, b, c])]
        yield* eventually(reader.find(next, yield* writer.cluster.position), ({ found, on }) => {
          expect(found).toBe(true)
          return on === "c"
        })
      })
    )
  }

  it.scoped("does not take a replica's own statements for the primary's writes", () =>
    Effect.gen(function* () {
      const { a, c } = yield* Servers
      const earlier = yield* clusterOn([a, c], { catchUp: "30 seconds" })
      yield* Effect.flatMap(earlier.insert, earlier.findOwn)
      for (const halt of [
        Effect.flatMap(connect(c.rootUrl), (holder) => holder.query("LOCK TABLES notes READ")),
        stalled(c)
      ]) {
        yield* Effect.gen(function* () {
          yield* Effect.all([halt, root(a, `INSERT INTO notes VALUES (${-nextId()})`)])
          yield* Effect.replicateEffect(root(c, "OPTIMIZE TABLE items"), 4)
          const { findOwn, insert } = yield* clusterOn([a, c])
          expect(yield* Effect.flatMap(insert, findOwn)).toEqual({ found: true, on: "a" })
        }).pipe(Effect.scoped)
      }
    })
  )

  it.scoped(
    "does not read from a replica that a restore has given the primary's GTIDs, even while it waits there",
    () =>
      Effect.gen(function* () {
        const { a, b } = yield* Servers
        yield* root(b, "STOP REPLICA")
        const { findOwn, insert } = yield* clusterOn([a, b], { catchUp: "2 seconds" })
        const id = yield* insert
        const waiting = yield* Effect.fork(findOwn(id))
        const [{ gtids }] = yield* root(
          a,
          `SELECT @@GLOBAL.${flavor === "mysql" ? "gtid_executed" : "gtid_binlog_pos"} AS gtids`
        )
        if (flavor === "mysql") {
          const waits = "SELECT 1 FROM information_schema.processlist WHERE info LIKE 'SELECT WAIT_FOR%'"
          yield* eventually(root(b, waits), (rows) => rows.length > 0)
          yield* root(b, `RESET BINARY LOGS AND GTIDS; SET GLOBAL gtid_purged = '${gtids}'`)
        } else yield* root(b, `SET GLOBAL gtid_slave_pos = '${gtids}'`)
        const later = yield* clusterOn([a, b])
        yield* later.primary`DELETE FROM items WHERE id = 0`
        for (const read of [Fiber.join(waiting), findOwn(id), later.findOwn(id)]) {
          expect(yield* read).toEqual({ found: true, on: "a" })
        }
      })
  )
})

if (flavor === "mysql") {
  it.scopedLive("reads from a replica without a binary log only while it is seen to apply", () =>
    Effect.gen(function* () {
      const {
        primary: a,
        replicas: [b]
      } = yield* LocalServer.replicated({ replicas: 1, args: ["--log-replica-updates=OFF"] })
      yield* root(a, "CREATE TABLE items (id INT PRIMARY KEY)")
      const read = Effect.flatMap(clusterOn([a, b], { catchUp: "30 seconds" }), ({ becomes, findOwn, insert }) =>
        Effect.flatMap(Effect.zipRight(becomes("primary,replica"), insert), findOwn)
      )
      expect(yield* read).toEqual({ found: true, on: "a" })
      yield* root(b, "GRANT REPLICATION CLIENT ON *.* TO app")
      expect(yield* read).toEqual({ found: true, on: "b" })
    })
  )
}

it.scopedLive("answers every call when the links to a server with slow replies are cut", () =>
  Effect.gen(function* () {
    const proxy = yield* FaultProxy.make((yield* freshDatabase).url)
    const db = yield* Effect.provide(Mysql.make({ url: proxy.url }), Reactivity.layer)
    const call = db.query(db`SELECT 1`)
    yield* Effect.all([proxy.delay(300), call, proxy.cut, eventually(db.stats, ({ open }) => open === 0)])
    const calls = Array.from({ length: 15 }, (_, at) => Effect.delay(Deadline.within(call, 2200), 200 * at))
    yield* Effect.all(calls, { concurrency: "unbounded" })
  })
)

it.scopedLive("reads after a position from the primary of a server with GTIDs off", () =>
  Effect.gen(function* () {
    const database = yield* freshDatabase
    yield* database.admin("CREATE TABLE items (id INT PRIMARY KEY)")
    const { findOwn, insert } = yield* clusterOn([database])
    expect((yield* Effect.flatMap(insert, findOwn)).found).toBe(true)
  })
)

it.scoped("names the server whose options are wrong", () =>
  Effect.gen(function* () {
    const error = yield* Effect.flip(Layer.build(MysqlCluster.layer({ servers: { east: { port: -1 } } })))
    expect(error).toMatchObject({ reason: "invalid", message: expect.stringMatching(/^Server "east": .*port/) })
  })
)

it("reads and writes the GTIDs of both servers, and lets no other text through", () => {
  const [one, two] = ["3e11fa47-71ca-11e1-9e33-c80aa9429562", "00000000-0000-0000-0000-00000000000a"]
  const mysql = parseMysql(`${one.toUpperCase()}:1-5:7:fix:1-2,\n${two}:9`)
  expect(format(mysql, "mysql")).toBe(`${two}:9-9,${one}:1-5,${one}:7-7,${one}:fix:1-2`)
  expect(format(parseMariadb("0-2-17,5-1-3"), "mariadb")).toBe("0-1-17,5-1-3")
  expect([parseMysql(""), parseMariadb(""), format(mysql, "mariadb")]).toEqual([[], [], undefined])
  expect(format([{ source: `${one}'`, first: 1, last: 1 }], "mysql")).toBeUndefined()
})
