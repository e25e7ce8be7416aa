// P4: a KILL never hits another statement.
import { describe, expect, it } from "@effect/vitest"
import { Effect, Exit, Fiber, Scope, TestClock } from "effect"
import { FaultProxy, LocalServer } from "../../src/testing/index.js"
import { admin, connect, eventually, flavor, freshDatabase, freshDatabaseOn, queryAt } from "../support/index.js"
import { driverOf, linkTo, open } from "./support.js"

const interrupted = { fate: "answered", errno: 1317 }
const read = "SELECT * FROM t"
const count = (effect, length) => eventually(effect, (found) => found.length === length)

/** A database whose table `t` is locked, so that `read` runs until it is killed or `release` is run. */
const blocked = (database = freshDatabase) =>
  Effect.gen(function* () {
    const db = yield* database
    yield* db.admin("CREATE TABLE t AS SELECT 1 AS id")
    return { ...db, ...(yield* db.lockTable("t")) }
  })

const startRead = (session) => session.start(read, [], { prepared: false })

const throughProxy = Effect.gen(function* () {
  const db = yield* blocked()
  const proxy = yield* FaultProxy.make(db.url)
  return { db, proxy, driver: yield* driverOf({ url: proxy.url }) }
})

const ownServer = (args = []) => LocalServer.make({ flavor, args })

describe("a KILL", () => {
  it.scopedLive("stops its own link's statement, and spares the others", () =>
    Effect.gen(function* () {
      const { db, driver } = yield* throughProxy
      const [victim, other] = yield* Effect.all([open(driver), open(driver)])
      const [killed, spared] = [startRead(victim), startRead(other)]
      yield* count(db.running, 2)
      expect(yield* victim.link.kill("query")).toBe("acknowledged")
      expect(yield* killed).toMatchObject(interrupted)
      yield* db.release
      expect(yield* spared).toMatchObject({ raw: [{ id: 1 }] })
      expect(yield* victim.rows(read)).toEqual([{ id: 1 }])
    })
  )

  it.scopedLive("ends the thread of a closed link, which is absent from then on", () =>
    Effect.gen(function* () {
      const db = yield* freshDatabase
      const session = yield* linkTo({ url: db.url })
      const reply = session.start("SELECT BENCHMARK(100000000000, SHA2('x', 256))")
      yield* count(db.running, 1)
      session.link.close()
      expect(yield* reply).toMatchObject({ fate: "lost" })
      expect(yield* session.link.kill("connection")).toBe("acknowledged")
      yield* count(db.connections, 1)
      expect(yield* session.link.kill("connection")).toBe("absent")
      expect(yield* session.link.kill("query")).toBe("absent")
    })
  )

  it.scopedLive("works when the server is at max_connections", () =>
    Effect.gen(function* () {
      const db = yield* blocked(freshDatabaseOn(yield* ownServer(["--max-connections=10"])))
      const watcher = yield* connect(db.url)
      const driver = yield* driverOf({ url: db.url })
      const victim = yield* open(driver)
      const reply = startRead(victim)
      expect(yield* Effect.flip(Effect.forever(open(driver)))).toMatchObject({ errno: 1040 })
      yield* count(watcher.query("SELECT id FROM information_schema.processlist WHERE info = ?", [read]), 1)
      expect(yield* victim.link.kill("query")).toBe("acknowledged")
      expect(yield* reply).toMatchObject(interrupted)
    })
  )

  it.scopedLive("is refused while the thread runs another user's procedure (1095)", () =>
    Effect.gen(function* () {
      const db = yield* freshDatabase
      yield* db.admin("CREATE PROCEDURE p() SELECT GET_LOCK(DATABASE(), 60) AS got")
      const holder = yield* connect(db.url)
      yield* holder.query("DO GET_LOCK(DATABASE(), 0)")
      const driver = yield* driverOf({ url: db.url })
      const [session, idle] = yield* Effect.all([open(driver), open(driver)])
      const reply = session.start("CALL p()")
      const waiting = "SELECT id FROM information_schema.processlist WHERE id = ? AND state = 'User lock'"
      yield* count(admin(waiting, [session.link.id]), 1)
      const kills = [idle.link.kill("query"), session.link.kill("query"), session.link.kill("connection")]
      expect(yield* Effect.all([...kills, idle.link.kill("query")], { concurrency: "unbounded" })).toEqual([
        "acknowledged",
        "refused",
        "refused",
        "acknowledged"
      ])
      yield* holder.close
      expect((yield* reply).raw[0]).toEqual([{ got: 1 }])
    })
  )

  it.scopedLive("needs no lock on the link, so it works after RELEASE_ALL_LOCKS", () =>
    Effect.gen(function* () {
      const db = yield* blocked()
      const session = yield* linkTo({ url: db.url })
      expect(yield* session.value("SELECT RELEASE_ALL_LOCKS()")).toBe(0)
      const reply = startRead(session)
      yield* count(db.running, 1)
      expect(yield* session.link.kill("query")).toBe("acknowledged")
      expect(yield* reply).toMatchObject(interrupted)
    })
  )

  it.scopedLive("can first ask whether the thread is busy, which an idle or a gone one is not", () =>
    Effect.gen(function* () {
      const db = yield* blocked()
      const session = yield* linkTo({ url: db.url })
      const { link } = session
      yield* eventually(link.threadIsBusy, (busy) => busy === false)
      startRead(session)
      yield* count(db.running, 1)
      expect(yield* link.threadIsBusy).toBe(true)
      yield* link.kill("connection")
      yield* count(db.connections, 1)
      expect(yield* link.threadIsBusy).toBe(false)
      expect(yield* (yield* linkTo({ url: db.url, cancel: false })).link.threadIsBusy).toBeUndefined()
    })
  )

  it.scopedLive("spares the stranger who has the thread id after a restart", () =>
    Effect.gen(function* () {
      const local = yield* ownServer()
      const db = yield* freshDatabaseOn(local)
      yield* db.admin("CREATE TABLE t AS SELECT 1 AS id")
      // Room below the victim's id, for the connections that come first after the restart.
      yield* Effect.repeatN(db.admin("DO 0"), 10)
      const victim = yield* linkTo({ url: db.url, socketPath: local.socketPath })
      // Two starts within one second would leave the restart unproven, and the KILL refused.
      yield* eventually(db.admin("SHOW GLOBAL STATUS LIKE 'Uptime'"), ([{ Value }]) => Number(Value) > 1)
      yield* local.kill
      yield* victim.lost
      // The first can be written to the kill connection before its loss has been noticed.
      expect(["refused", "doubt"]).toContain(yield* victim.link.kill("connection"))
      expect(yield* victim.link.kill("connection")).toBe("refused")
      yield* local.start

      const { release } = yield* db.lockTable("t")
      const stranger = yield* Effect.repeat(connect(db.url, { socketPath: local.socketPath }), {
        until: ({ id }) => id >= victim.link.id
      })
      expect(stranger.id).toBe(victim.link.id)
      const reading = yield* Effect.fork(stranger.query(read))
      yield* count(db.running, 1)
      expect(yield* victim.link.kill("query")).toBe("absent")
      expect(yield* victim.link.kill("connection")).toBe("absent")
      yield* release
      expect(yield* Fiber.join(reading)).toEqual([{ id: 1 }])
    })
  )

  it.scopedLive("finds its own server behind a balancer, where the other has the same thread ids", () =>
    Effect.gen(function* () {
      const { primary, replicas } = yield* LocalServer.replicated({ flavor, replicas: 1 })
      const servers = [primary, replicas[0]]
      const roots = yield* Effect.forEach(servers, ({ rootUrl }) => connect(rootUrl))
      for (const root of roots) yield* root.query("DO GET_LOCK('gate', 0)")
      const wait = "SELECT GET_LOCK('gate', 60)"
      const waiting = Effect.forEach(roots, (root) =>
        root.query("SELECT id FROM information_schema.processlist WHERE info = ?", [wait])
      ).pipe(Effect.map((found) => found.flat()))

      const proxy = yield* FaultProxy.make(primary.url, replicas[0].url)
      // Both servers hand out the same ids from here on.
      const next = (url) => Effect.scoped(Effect.map(connect(url), ({ id }) => id))
      for (const { url } of servers) yield* Effect.repeat(next(url), { until: (id) => id >= 50 })
      const driver = yield* driverOf({ url: proxy.url })
      const first = yield* open(driver)
      // The search for its server's kill connection also takes turns at the balancer, so the others wait for its end.
      yield* eventually(proxy.connections, ({ total }) => total >= 4)
      const sessions = [first, ...(yield* Effect.replicateEffect(open(driver), 7))]
      const ports = yield* Effect.forEach(sessions, ({ value }) => value("SELECT @@port"))
      expect(new Set(ports).size).toBe(2)
      expect(new Set(sessions.map(({ link }) => link.id)).size).toBeLessThan(8)

      const replies = sessions.map(({ start }) => start(wait))
      for (const [index, { link }] of sessions.entries()) {
        yield* count(waiting, 8 - index)
        expect(sessions.slice(index).map(({ events }) => events.length)).toEqual(Array(8 - index).fill(1))
        expect(yield* link.kill("query")).toBe("acknowledged")
        yield* replies[index]
      }
      yield* eventually(proxy.connections, ({ open }) => open === 8 + 2)

      // The server that is left cannot say what became of the other's threads.
      yield* replicas[0].kill
      const orphan = sessions[ports.indexOf(replicas[0].port)]
      yield* orphan.lost
      expect(["refused", "doubt"]).toContain(yield* orphan.link.kill("connection"))
      expect(yield* sessions[ports.indexOf(primary.port)].link.kill("query")).toBe("acknowledged")
    })
  )

  it.scopedLive("is not reported until a delayed one has arrived, so the next statement is safe", () =>
    Effect.gen(function* () {
      const { db, driver, proxy } = yield* throughProxy
      const session = yield* open(driver)
      const reply = startRead(session)
      const hold = yield* proxy.hold(/^KILL/)
      const kill = yield* Effect.fork(session.link.kill("query"))
      yield* hold.reached
      yield* db.release
      expect(yield* reply).toMatchObject({ raw: [{ id: 1 }] })
      expect(kill.unsafePoll()).toBeNull()
      yield* hold.release
      expect(yield* Fiber.join(kill)).toBe("acknowledged")
      expect(yield* session.rows(read)).toEqual([{ id: 1 }])
    })
  )

  it.scopedLive("is never sent if it is withdrawn while it waits its turn", () =>
    Effect.gen(function* () {
      const { db, driver, proxy } = yield* throughProxy
      const [first, second] = yield* Effect.all([open(driver), open(driver)])
      const reply = startRead(second)
      yield* count(db.running, 1)
      const hold = yield* proxy.hold(/^KILL/)
      yield* Effect.fork(first.link.kill("query"))
      yield* hold.reached
      const withdrawn = yield* Effect.fork(second.link.kill("query"))
      yield* Effect.yieldNow()
      yield* Fiber.interrupt(withdrawn)
      yield* hold.release
      expect(yield* first.link.kill("query")).toBe("acknowledged")
      yield* db.release
      expect(yield* reply).toMatchObject({ raw: [{ id: 1 }] })
    })
  )
})

describe("the control connection", () => {
  it.scopedLive("carries 100 cancels at once, in two round trips", () =>
    Effect.gen(function* () {
      const { db, driver, proxy } = yield* throughProxy
      const sessions = yield* Effect.replicateEffect(open(driver), 100, { concurrency: 20 })
      const replies = sessions.map(startRead)
      yield* count(db.running, 100)
      const batch = yield* proxy.holdReply(/; KILL/)
      const kills = yield* Effect.forkAll(sessions.map(({ link }) => link.kill("query")))
      expect((yield* batch.reached).split(";")).toHaveLength(99)
      yield* batch.release
      expect(yield* Fiber.join(kills)).toEqual(Array(100).fill("acknowledged"))
      expect(yield* Effect.all(replies)).toMatchObject(Array(100).fill(interrupted))
      expect(yield* proxy.connections).toMatchObject({ total: 101 })
    })
  )

  it.scopedLive("gives each KILL of a burst its own result", () =>
    Effect.gen(function* () {
      const { db, driver } = yield* throughProxy
      const sessions = yield* Effect.replicateEffect(open(driver), 12)
      const gone = (index) => index % 3 === 2
      sessions.forEach(({ link }, index) => gone(index) && link.close())
      yield* count(db.connections, 8 + 1)
      expect(yield* Effect.forEach(sessions, ({ link }) => link.kill("query"), { concurrency: "unbounded" })).toEqual(
        sessions.map((_, index) => (gone(index) ? "absent" : "acknowledged"))
      )
    })
  )

  it.scoped("leaves a KILL in doubt when it stays silent, and is replaced", () =>
    Effect.gen(function* () {
      const { driver, proxy } = yield* throughProxy
      const { link } = yield* open(driver)
      const hold = yield* proxy.hold(/^KILL/)
      const kill = yield* Effect.fork(link.kill("query"))
      yield* hold.reached
      const queued = yield* Effect.fork(link.kill("query"))
      yield* TestClock.adjust("30 seconds")
      expect(yield* Fiber.join(kill)).toBe("doubt")
      expect(yield* Fiber.join(queued)).toBe("acknowledged")
      expect(yield* proxy.connections).toMatchObject({ total: 3 })
    })
  )

  it.scopedLive("repeats only a KILL CONNECTION when it is cut", () =>
    Effect.gen(function* () {
      const { db, driver, proxy } = yield* throughProxy
      const session = yield* open(driver)
      yield* proxy.dropReply(/^KILL/)
      expect(yield* session.link.kill("query")).toBe("doubt")

      session.start("SELECT BENCHMARK(100000000000, SHA2('x', 256))")
      yield* eventually(db.running, (found) => found.some(({ sql }) => sql.includes("BENCHMARK")))
      const hold = yield* proxy.hold(/^KILL/)
      const kill = yield* Effect.fork(session.link.kill("connection"))
      yield* hold.reached
      yield* proxy.cut
      expect(yield* Fiber.join(kill)).toBe("acknowledged")
      yield* count(db.running, 0)
    })
  )

  it.scopedLive("is reopened after wait_timeout, before a KILL needs it", () =>
    Effect.gen(function* () {
      const local = yield* ownServer(["--wait-timeout=1"])
      const proxy = yield* FaultProxy.make(local.url)
      const { link } = yield* linkTo({ url: proxy.url, sessionVariables: { wait_timeout: 600 } })
      yield* eventually(proxy.connections, ({ total }) => total >= 3)
      expect(yield* link.kill("connection")).toBe("acknowledged")
    })
  )

  it.scopedLive("is one of at most 16, and those that links still need are kept", () =>
    Effect.gen(function* () {
      const local = yield* ownServer()
      const proxy = yield* FaultProxy.make(local.url)
      const driver = yield* driverOf({ url: proxy.url })
      const oldest = yield* open(driver)
      for (let id = 100; id < 120; id++) {
        // To the driver, this makes it another server.
        yield* queryAt(local.rootUrl, "SET GLOBAL server_id = ?", [id])
        const { link } = yield* open(driver)
        expect(yield* link.kill("query")).toBe("acknowledged")
        link.close()
      }
      yield* eventually(proxy.connections, ({ open }) => open === 16 + 1)
      expect(yield* oldest.link.kill("query")).toBe("acknowledged")
    })
  )

  it.scopedLive("closes with the scope while the server is silent, and opens no other", () =>
    Effect.gen(function* () {
      const proxy = yield* FaultProxy.make((yield* freshDatabase).url)
      const scope = yield* Scope.make()
      const { link } = yield* Scope.extend(linkTo({ url: proxy.url }), scope)
      const hold = yield* proxy.hold(/^KILL/)
      const kill = yield* Effect.fork(link.kill("connection"))
      yield* hold.reached
      yield* proxy.silence
      yield* Scope.close(scope, Exit.void)
      expect(yield* Fiber.join(kill)).toBe("doubt")
      expect(yield* link.kill("connection")).toBe("refused")
      expect(yield* eventually(proxy.connections, ({ open }) => open === 0)).toMatchObject({ total: 2 })
    })
  )

  it.scopedLive("closes with the scope while it is still logging in", () =>
    Effect.gen(function* () {
      const proxy = yield* FaultProxy.make((yield* freshDatabase).url)
      yield* proxy.silence
      const scope = yield* Scope.make()
      const driver = yield* Scope.extend(driverOf({ url: proxy.url }), scope)
      const opening = yield* Effect.forkAll([Effect.flip(open(driver)), Effect.flip(open(driver))])
      yield* eventually(proxy.connections, ({ open }) => open === 1)
      yield* Scope.close(scope, Exit.void)
      expect(yield* Fiber.join(opening)).toMatchObject(Array(2).fill({ code: "CONNECTION_CLOSED" }))
      expect(yield* eventually(proxy.connections, ({ open }) => open === 0)).toMatchObject({ total: 1 })
    })
  )
})

describe("cancel: false", () => {
  it.scopedLive("takes no lock, opens no control connection and kills nothing", () =>
    Effect.gen(function* () {
      const db = yield* blocked()
      const session = yield* linkTo({ url: db.url, cancel: false })
      expect(yield* session.value("SELECT RELEASE_ALL_LOCKS()")).toBe(0)
      const reply = startRead(session)
      yield* count(db.running, 1)
      expect(yield* session.link.kill("query")).toBe("refused")
      expect(yield* db.connections).toHaveLength(1)
      yield* db.release
      expect(yield* reply).toMatchObject({ raw: [{ id: 1 }] })
    })
  )
})
