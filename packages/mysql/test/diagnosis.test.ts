// Why a deadline passed, as real servers tell it. These have performance_schema on, which the shared one has not.
import { type Diagnosis, Fanout, type Work } from "@effect-fanout/core"
import { MysqlReplicas, MysqlShards } from "@effect-fanout/mysql"
import { LocalServer } from "@effect-fanout/mysql/testing"
import { Reactivity } from "@effect/experimental"
import { expect, layer } from "@effect/vitest"
import { Context, Duration, Effect, Layer, Redacted, Stream, TestContext } from "effect"
import { logged } from "../../core/test/support/logged.js"
import { onLiveClock } from "../src/testing/internal/liveClock.js"
import { connect, eventually, flavor, queryAt, type Untyped } from "./support/index.js"
import { billionRows, expire, shop } from "./support/shop.js"

const Servers = Context.GenericTag<LocalServer.Replicated>("Servers")
const args = flavor === "mysql" ? ["--performance-schema=ON"] : []
const servers = Layer.scoped(Servers, onLiveClock(LocalServer.replicated({ replicas: 1, args })))

/** The lines of docs/why-slow.md. */
const grantsTo = (user: string) =>
  flavor === "mariadb"
    ? `GRANT PROCESS ON *.* TO ${user}`
    : ["data_lock_waits", "data_locks", "threads", "events_transactions_current"]
        .map((table) => `GRANT SELECT ON performance_schema.${table} TO ${user}`)
        .join("; ")

const setUp = (granted: boolean, config = {}) =>
  Effect.gen(function* () {
    const { primary } = yield* Servers
    const context = yield* shop({ on: primary, ...config })
    if (granted) yield* context.site.admin(grantsTo(context.site.name))
    return context
  })

/** The moment when the server has been running a statement like this for a while. */
const stuckIn = (server: LocalServer.LocalServer, pattern: string) =>
  queryAt(server.rootUrl, "SELECT id FROM information_schema.processlist WHERE user <> 'root' AND info LIKE ?", [
    `%${pattern}%`
  ]).pipe((threads) => eventually(threads, (rows) => rows.length > 0), Effect.zipRight(onLiveClock(Effect.sleep(120))))

/** On a busy machine a look can be late, and says so. Any other answer counts. */
const diagnose = (effect: Effect.Effect<unknown, unknown, Untyped>, moment: Effect.Effect<unknown, unknown, Untyped>) =>
  Effect.gen(function* () {
    for (let tries = 1; ; tries++) {
      const works = (yield* expire(effect, moment)).unfinished
      const all = yield* Effect.forEach(works, (work) => Effect.zipLeft(work.diagnosis, work.verdict))
      const isLate = all.some((why) => why._tag === "Unknown" && ["silent", "limited"].includes(why.reason))
      if (!isLate || tries === 10) return { all, tries, why: all[0] as Diagnosis.Diagnosis, work: works[0] as Work }
    }
  }) as Effect.Effect<{ all: Array<Diagnosis.Diagnosis>; tries: number; why: Untyped; work: Work }>

layer(Layer.merge(servers, TestContext.TestContext), { excludeTestServices: true, timeout: "2 minutes" })(
  "a deadline says why it passed",
  (it) => {
    const stuck = (pattern: string) => Effect.flatMap(Servers, ({ primary }) => stuckIn(primary, pattern))

    it.scoped.each([
      ["an UPDATE", "UPDATE stock SET qty = 4242 WHERE id = 1", 1],
      ["an INSERT", "INSERT INTO stock VALUES (4242, 0)", 4242]
    ] as const)("RowLock names the table and the connection behind %s", ([, held, id]) =>
      Effect.gen(function* () {
        const { db, rival, site, take } = yield* setUp(true)
        const [holder, earlier] = yield* Effect.all([rival, rival])
        yield* Effect.all([holder.query("BEGIN"), holder.query(held)])
        yield* Effect.fork(earlier.query(`DELETE FROM stock WHERE id = ${id}`))
        yield* eventually(site.admin("SHOW PROCESSLIST"), (rows) => rows.some(({ Info }) => /^DELETE/.test(Info)))

        const { why, work } = yield* diagnose(db.transaction(take(id)), stuck("UPDATE stock"))
        expect(work.statement).toBe("UPDATE stock SET qty = qty - ? WHERE id = ?")
        expect(why).toMatchObject({ _tag: "RowLock", schema: site.name, table: "stock" })
        expect(why.blocker).toEqual({ connection: holder.id, transactionAge: expect.anything() })
        expect(Duration.toSeconds(why.blocker.transactionAge)).toBeLessThan(60)
        expect(JSON.stringify(why)).not.toMatch(/\b4242\b/)
      })
    )

    it.scoped("RowLock gives the last statement and the span of an idle holder of ours", () =>
      Effect.gen(function* () {
        const { db, site, take } = yield* setUp(true)
        const locked = yield* Effect.makeLatch()
        const hold = Effect.all([db`UPDATE stock SET qty = 4242 WHERE id = 1`, locked.open, Effect.never])
        yield* Effect.zipRight(Effect.fork(Effect.withSpan(db.transaction(hold), "checkout")), locked.await)
        const { why, work } = yield* diagnose(take(1), stuck("qty - 1"))
        expect(why.blocker).toMatchObject({
          statement: "UPDATE stock SET qty = ? WHERE id = ?",
          span: { name: "checkout" }
        })
        expect((yield* site.connections).map(({ id }) => Number(id))).toContain(why.blocker.connection)
        expect(why.blocker.connection).not.toBe(work.connection)
      })
    )

    it.scoped("without the grants, a wait for a row lock is Unknown and names them", () =>
      Effect.gen(function* () {
        const { db, lock, take } = yield* setUp(false)
        yield* lock(1)
        const serializable = db.transaction(db`SELECT * FROM stock`, { isolation: "serializable" })
        for (const work of [take(1), db.query(db`SELECT * FROM stock FOR UPDATE`), serializable]) {
          const { why } = yield* diagnose(work, stuck(" stock"))
          expect(why).toMatchObject({ _tag: "Unknown", reason: "grant" })
          expect(why.message).toContain(flavor === "mysql" ? "data_lock_waits" : "PROCESS")
        }
      })
    )

    it.scoped.each([true, false])("MetadataLock, Working and PoolBusy, with the grants: %s", (granted) =>
      Effect.gen(function* () {
        const context = yield* setUp(granted, { maxConnections: 1 })
        const { db, endless, site, stats } = context
        yield* site.lockTable("orders")
        const ddl = yield* diagnose(db`SELECT * FROM orders`, stuck("orders"))
        expect(ddl.why).toEqual({ _tag: "MetadataLock", state: "Waiting for table metadata lock" })

        const rows = yield* billionRows(context)
        const join = "SELECT SUM(a.n * b.n * c.n * d.n) FROM numbers a, numbers b, numbers c, numbers d"
        const scan = yield* diagnose(db.unsafe(join), stuck("numbers"))
        expect(scan.why).toEqual({ _tag: "Working", state: flavor === "mysql" ? "executing" : "Sending data" })
        const write = yield* diagnose(db.unsafe(`UPDATE stock SET qty = (${join})`), stuck("numbers"))
        expect(write.why).toMatchObject(granted ? { _tag: "Working" } : { _tag: "Unknown", reason: "grant" })
        const stream = yield* diagnose(
          Stream.runForEach(db.stream(rows), () => Effect.never),
          stuck("numbers")
        )
        expect(stream.why._tag).toBe("Working")

        yield* Effect.zipRight(Effect.fork(endless), stuck("SLEEP"))
        expect((yield* diagnose(db`SELECT 1`, stats({ waiting: 1 }))).why).toMatchObject({
          _tag: "PoolBusy",
          holders: [{ kind: "statement", statement: "SELECT SLEEP(?) AS slept", running: true }]
        })
      })
    )

    it.scoped.each([true, false])("a wait inside another account's trigger, with the grants: %s", (granted) =>
      Effect.gen(function* () {
        const { db, rival, site } = yield* setUp(granted, { cleanupBudget: 50 })
        const [table, stock] = [`${site.name}.audited`, `${site.name}.stock`]
        yield* site.admin(`CREATE TABLE ${table} (id INT)`)
        yield* site.admin(`CREATE TRIGGER ${table} BEFORE INSERT ON ${table} FOR EACH ROW UPDATE ${stock} SET qty = 7`)
        const holder = yield* rival
        yield* Effect.all([holder.query("BEGIN"), holder.query("UPDATE stock SET qty = 0")])
        const waits = site.admin("SELECT id FROM information_schema.processlist WHERE info LIKE 'UPDATE %qty = 7'")
        const moment = Effect.zipRight(
          eventually(waits, (rows) => rows.length > 0),
          onLiveClock(Effect.sleep(120))
        )
        const { why } = yield* diagnose(db`INSERT INTO audited VALUES (1)`, moment)
        expect(why).toMatchObject(granted ? { _tag: "RowLock", table: "stock" } : { _tag: "Unknown", reason: "grant" })
        yield* holder.query("ROLLBACK")
      })
    )

    it.scoped("a thread that an administrator has killed is not taken for a hidden one", () =>
      Effect.gen(function* () {
        const { db, proxy, site, thread } = yield* setUp(true, { maxConnections: 1 })
        const id = yield* thread
        const reply = yield* proxy.holdReply("4242")
        const gone = eventually(site.connections, (open) => open.every((one) => Number(one.id) !== Number(id)))
        const killed = Effect.all([reply.reached, site.admin(`KILL ${id}`), gone])
        const why = yield* ((yield* expire(db`SELECT 4242`, killed)).unfinished[0] as Work).diagnosis
        expect(why).toMatchObject({ _tag: "Unknown", reason: expect.stringMatching(/notRunning|silent|limited/) })
      })
    )

    it.scoped("a server's limit on joins does not refuse the look", () =>
      Effect.gen(function* () {
        const { db, rival, site, take } = yield* setUp(true)
        const holder = yield* rival
        yield* Effect.all([holder.query("BEGIN"), holder.query("UPDATE stock SET qty = 0")])
        yield* site.admin("SET GLOBAL max_join_size = 1000")
        yield* Effect.addFinalizer(() => Effect.orDie(site.admin("SET GLOBAL max_join_size = DEFAULT")))
        expect((yield* diagnose(db.write(take(1)), stuck("qty - 1"))).why._tag).toBe("RowLock")
      })
    )

    it.scoped("a wait for a named lock is not called Working", () =>
      Effect.gen(function* () {
        const { db, rival } = yield* setUp(true)
        yield* (yield* rival).query("DO GET_LOCK(DATABASE(), 0)")
        const { why } = yield* diagnose(db.transaction(db`SELECT GET_LOCK(DATABASE(), 600)`), stuck("GET_LOCK"))
        expect(why).toMatchObject({ _tag: "Unknown", reason: "otherWait" })
      })
    )

    it.scoped("of reads that share a connection, the cause goes to the one that the server runs", () =>
      Effect.gen(function* () {
        const { db, site } = yield* setUp(false, { maxConnections: 1 })
        const reads = ["stock", "orders", "stock"].map((table) =>
          db.query(db`SELECT * FROM ${db(table)}`, { pipeline: true })
        )
        yield* Fanout.all(reads)
        yield* site.lockTable("orders")
        const { all } = yield* diagnose(Fanout.all(reads), stuck("orders"))
        expect(all).toMatchObject([{ _tag: "MetadataLock" }, { holders: [{ statement: "SELECT * FROM `orders`" }] }])
      })
    )

    it.scoped("lock tables that do not show the present prove nothing", () =>
      Effect.gen(function* () {
        // MySQL's are empty without performance_schema, and MariaDB's stand still while someone keeps reading them.
        const { db, lock, rival, running, site, take } = yield* shop()
        yield* site.admin(grantsTo(site.name))
        const monitor = yield* rival
        const read = monitor.query("SELECT COUNT(*), SLEEP(0.005) FROM information_schema.innodb_trx")
        yield* Effect.zipRight(read, Effect.fork(Effect.forever(read)))
        yield* lock(1)
        const why = yield* ((yield* expire(db.write(take(1)), running(1))).unfinished[0] as Work).diagnosis
        // The monitor can miss a turn on a busy machine.
        expect(flavor === "mysql" ? ["Unknown"] : ["Unknown", "RowLock"]).toContain(why._tag)
      })
    )

    it.scoped("a look that hangs holds up neither its own KILL nor another, and costs no pooled connection", () =>
      Effect.gen(function* () {
        const { endless, proxy, running, site, thread } = yield* setUp(true, { maxConnections: 1 })
        const before = yield* thread
        const look = yield* proxy.hold("processlist")
        const [work] = (yield* expire(endless, running(1))).unfinished as [Work]
        yield* Effect.all([look.reached, running(0)])
        expect(yield* work.diagnosis).toMatchObject({ _tag: "Unknown", reason: "silent" })
        yield* expire(endless, running(1))
        expect(yield* thread).toBe(before)
        yield* look.release
        yield* eventually(site.connections, (open) => open.length === 2)
      })
    )

    it.scoped("deadlines that pass together share a look, and work that is in time causes none", () =>
      Effect.gen(function* () {
        const { db, lock, running, site, take } = yield* setUp(true)
        const looks = `SELECT COUNT(*) AS n FROM mysql.general_log WHERE user_host LIKE '%${site.name}%' AND argument LIKE '%information_schema.processlist%'`
        yield* site.admin("SET GLOBAL log_output = 'TABLE', GLOBAL general_log = ON")
        yield* Effect.addFinalizer(() => Effect.orDie(site.admin("SET GLOBAL general_log = OFF")))
        yield* Fanout.forEach([1, 2, 3], (id) => db.write(take(id)), { within: "10 seconds" })
        expect(yield* site.admin(looks)).toEqual([{ n: 0 }])
        yield* lock(1)
        const eight = Fanout.forEach(Array.from({ length: 8 }), () => db.write(take(1)))
        const { all, tries } = yield* diagnose(eight, Effect.zipRight(running(8), stuck("UPDATE")))
        expect(all.map(({ _tag }) => _tag)).toEqual(Array(8).fill("RowLock"))
        expect(yield* site.admin(looks)).toEqual([{ n: tries }])
      })
    )

    it.scoped("looks are limited in rate, and the statements are stopped all the same", () =>
      Effect.gen(function* () {
        const { db, endless, recovered, stats } = yield* setUp(false, { maxConnections: 1 })
        yield* db`SELECT 1`
        const start = performance.now()
        let looks = 0
        for (let round = 0; round < 40; round++) {
          const [work] = (yield* expire(endless, stats({ inUse: 1 }))).unfinished as [Work]
          const why = yield* Effect.zipLeft(work.diagnosis, work.verdict)
          if (why._tag !== "Unknown" || why.reason !== "limited") looks++
        }
        expect(looks).toBeLessThanOrEqual(21 + (5 * (performance.now() - start)) / 1000)
        yield* recovered
      })
    )

    it.scoped("slowStatement tells the rows, and whether the server used no index", () =>
      Effect.gen(function* () {
        const run = Effect.flatMap(shop({ slowStatement: 0 }), ({ db, take }) =>
          Effect.all([db`SELECT * FROM stock WHERE qty < 4242`, db`SELECT * FROM stock WHERE id = ${2}`, take(1)])
        )
        expect(yield* logged(run)).toMatchObject([
          { statement: "SELECT * FROM stock WHERE qty < ?", rows: 3, usedNoIndex: true },
          { statement: "SELECT * FROM stock WHERE id = ?", rows: 1, usedNoIndex: false },
          { statement: "UPDATE stock SET qty = qty - ? WHERE id = ?", rows: 1 }
        ])
      })
    )

    it.scoped.each([true, false])("on a shard and on a replica, with the grants: %s", (granted) =>
      Effect.gen(function* () {
        const { primary, replicas } = yield* Servers
        const replica = replicas[0] as LocalServer.LocalServer
        const { site } = yield* setUp(granted)
        const there = new URL(Redacted.value(site.url))
        there.port = String(replica.port)
        const url = Redacted.make(there.href)
        yield* site.admin("CREATE TABLE replicated (id INT)")
        yield* eventually(queryAt(url, "SELECT * FROM replicated", [], { socketPath: replica.socketPath }))
        const [shards, set] = yield* Effect.all([
          MysqlShards.make({ shards: { east: { url: site.url, maxConnections: 1 } } }),
          MysqlReplicas.make({ replicas: { far: { url, maxConnections: 1 } } })
        ]).pipe(Effect.provide(Reactivity.layer), onLiveClock)
        const places = [
          { name: "east", server: primary, ask: (sql) => shards.scatter((db) => db.query(db.unsafe(sql))) },
          { name: "far", server: replica, ask: (sql) => set.read((db) => db.query(db.unsafe(sql))) }
        ]
        for (const { ask, name, server } of places) {
          const rival = yield* connect(server.rootUrl)
          yield* Effect.forEach([`USE ${site.name}`, "BEGIN", "SELECT * FROM stock LOCK IN SHARE MODE"], (sql) =>
            rival.query(sql)
          )
          yield* Effect.ignore(rival.query("SELECT * FROM stock FOR UPDATE"))
          const row = yield* diagnose(ask("SELECT * FROM stock LOCK IN SHARE MODE"), stuckIn(server, "SHARE"))
          expect(row.work.database).toBe(name)
          expect(row.why).toMatchObject(granted ? { _tag: "RowLock", table: "stock" } : { reason: "grant" })

          yield* rival.query("LOCK TABLES orders WRITE")
          expect((yield* diagnose(ask("SELECT * FROM orders"), stuckIn(server, "orders"))).why._tag).toBe(
            "MetadataLock"
          )
          yield* rival.close
          const two = Effect.all([ask("SELECT SLEEP(600)"), ask("SELECT SLEEP(600)")], { concurrency: 2 })
          expect((yield* diagnose(two, stuckIn(server, "SLEEP"))).all.map(({ _tag }) => _tag)).toEqual([
            "Working",
            "PoolBusy"
          ])
        }
      })
    )
  }
)
