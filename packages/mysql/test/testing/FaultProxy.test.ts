import { FaultProxy, LocalServer } from "@effect-fanout/mysql/testing"
import { describe, expect, it } from "@effect/vitest"
import { Effect, Fiber, Option, Redacted, Scope } from "effect"
import * as mysql from "mysql2"
import { inspect } from "node:util"
import { connect, eventually, freshDatabase, queryAt, type Untyped } from "../support/index.js"

const setup = Effect.gen(function* () {
  const db = yield* freshDatabase
  yield* db.admin("CREATE TABLE t (n INT); INSERT INTO t VALUES (0)")
  const proxy = yield* FaultProxy.make(db.url)
  const link = yield* connect(proxy.url)
  const stored = Effect.map(db.admin("SELECT n FROM t"), ([{ n }]) => n)
  return { db, proxy, link, stored }
})

const one = [{ 1: 1 }]
const isPending = (fiber) => Effect.map(Fiber.poll(fiber), Option.isNone)
const lost = (effect) => Effect.map(Effect.flip(effect), (error: Untyped) => error.fatal)

it.scoped("passes large statements and replies on unchanged", () =>
  Effect.gen(function* () {
    const { link } = yield* setup
    const text = "🦆0123456789".repeat(300_000)
    for (const run of [link.query, link.execute]) {
      expect((yield* run("SELECT ? AS text", [text]))[0].text === text).toBe(true)
    }
  })
)

it.scoped("counts connections, and passes a close on in both directions", () =>
  Effect.gen(function* () {
    const { db, link, proxy } = yield* setup
    const other = yield* connect(proxy.url)
    expect(yield* proxy.connections).toEqual({ open: 2, peak: 2, total: 2 })
    yield* other.close
    yield* eventually(db.connections, (open) => open.length === 1)
    yield* db.admin("KILL ?", [link.id])
    yield* eventually(proxy.connections, ({ open }) => open === 0)
    yield* connect(proxy.url)
    expect(yield* proxy.connections).toEqual({ open: 1, peak: 2, total: 3 })
  })
)

it.scoped("delays a reply by at least the given time, and heal delivers one that is still waiting", () =>
  Effect.gen(function* () {
    const { link, proxy, stored } = yield* setup
    yield* proxy.delay("80 millis")
    const before = performance.now()
    yield* link.query("SELECT 1")
    expect(performance.now() - before).toBeGreaterThanOrEqual(80)

    yield* proxy.delay("365 days")
    const update = yield* Effect.fork(link.query("UPDATE t SET n = 1"))
    yield* eventually(stored, (n) => n === 1)
    expect(yield* isPending(update)).toBe(true)
    yield* proxy.heal
    expect(yield* Fiber.join(update)).toHaveProperty("affectedRows", 1)
  })
)

it.scoped("passes on no statement, greeting or close while silent, and all of them when healed", () =>
  Effect.gen(function* () {
    const { db, link, proxy, stored } = yield* setup
    const leaver = yield* connect(proxy.url)
    yield* proxy.silence
    const update = yield* Effect.fork(link.query("UPDATE t SET n = 1"))
    const newcomer = yield* Effect.fork(queryAt(proxy.url, "SELECT 1"))
    yield* leaver.close
    yield* eventually(proxy.connections, ({ open, total }) => open === 2 && total === 3)
    expect(yield* stored).toBe(0)
    expect((yield* db.connections).map(({ id }) => id)).toEqual([link.id, leaver.id])
    expect([yield* isPending(update), yield* isPending(newcomer)]).toEqual([true, true])

    yield* proxy.heal
    expect(yield* Fiber.join(update)).toHaveProperty("affectedRows", 1)
    expect(yield* Fiber.join(newcomer)).toEqual(one)
    yield* eventually(db.connections, (open) => open.length === 1)
  })
)

it.scoped("cuts both ends, loses a held statement, and accepts new connections", () =>
  Effect.gen(function* () {
    const { db, link, proxy, stored } = yield* setup
    const held = yield* proxy.hold("UPDATE")
    const update = yield* Effect.fork(link.query("UPDATE t SET n = 1"))
    yield* held.reached
    yield* proxy.cut
    yield* held.release
    expect((yield* proxy.connections).open).toBe(0)
    expect(yield* lost(Fiber.join(update))).toBe(true)
    yield* eventually(db.connections, (open) => open.length === 0)
    expect(yield* stored).toBe(0)
    expect(yield* queryAt(proxy.url, "SELECT 1")).toEqual(one)
  })
)

it.scoped("refuses new connections until healed, and keeps open ones", () =>
  Effect.gen(function* () {
    const { link, proxy } = yield* setup
    for (let round = 0; round < 2; round++) {
      yield* Effect.all([proxy.refuse, proxy.refuse])
      expect((yield* Effect.flip(connect(proxy.url))).code).toBe("ECONNREFUSED")
      expect(yield* link.query("SELECT 1")).toEqual(one)
      yield* Effect.all([proxy.heal, proxy.heal], { concurrency: 2 })
      expect(yield* queryAt(proxy.url, "SELECT 1")).toEqual(one)
    }
  })
)

describe.each(["query", "execute"])("a statement sent by %s", (method) => {
  const increment = "UPDATE t SET n = n + 1"

  it.scoped("is applied once when its reply is dropped, and only that reply is", () =>
    Effect.gen(function* () {
      const { link, proxy, stored } = yield* setup
      // Prepared before the trap is set, and before another statement.
      yield* link[method](increment)
      const trap = yield* proxy.dropReply(/^UPDATE/g)
      expect(yield* link[method]("SELECT 1")).toEqual(one)
      expect(yield* lost(link[method](increment))).toBe(true)
      expect(yield* trap.reached).toBe(increment)
      expect(yield* stored).toBe(2)
      expect((yield* queryAt(proxy.url, increment)).affectedRows).toBe(1)
    })
  )

  it.scoped("is held while other connections work, and arrives even after its sender has left", () =>
    Effect.gen(function* () {
      const { db, link, proxy, stored } = yield* setup
      const held = yield* proxy.hold("n + 1")
      yield* Effect.fork(Effect.ignore(link[method](increment)))
      expect(yield* held.reached).toBe(increment)
      yield* link.close
      expect(yield* queryAt(proxy.url, "SELECT n + 1 AS next FROM t")).toEqual([{ next: 1 }])
      yield* held.release
      yield* eventually(db.connections, (open) => open.length === 0)
      expect(yield* stored).toBe(1)
    })
  )

  it.scoped("has run by the time its reply is held", () =>
    Effect.gen(function* () {
      const { link, proxy, stored } = yield* setup
      const held = yield* proxy.holdReply("UPDATE")
      const update = yield* Effect.fork(link[method](increment))
      yield* held.reached
      expect(yield* stored).toBe(1)
      expect(yield* isPending(update)).toBe(true)
      yield* held.release
      expect(yield* Fiber.join(update)).toHaveProperty("affectedRows", 1)
    })
  )
})

it.scoped.each(["holdReply", "dropReply"] as const)("%s waits for the last of several writes in one text", (fault) =>
  Effect.gen(function* () {
    const { proxy, stored } = yield* setup
    const trap = yield* proxy[fault]("COMMIT")
    const text = "BEGIN; UPDATE t SET n = LAST_INSERT_ID(70000); DO SLEEP(0.2); COMMIT"
    yield* Effect.fork(Effect.ignore(queryAt(proxy.url, text)))
    yield* trap.reached
    expect(yield* stored).toBe(70_000)
  })
)

it.scoped("makes a held KILL hit the victim's next statement", () =>
  Effect.gen(function* () {
    const { db, link, proxy } = yield* setup
    const held = yield* proxy.hold(/^KILL/)
    const kill = yield* Effect.fork(queryAt(proxy.url, `KILL QUERY ${link.id}`))
    yield* held.reached
    yield* db.lockTable("t")
    const next = yield* Effect.fork(link.query("SELECT * FROM t"))
    yield* eventually(db.running, (all) => all.length === 1)
    yield* held.release
    yield* Fiber.join(kill)
    expect((yield* Effect.flip(Fiber.join(next))).errno).toBe(1317)
  })
)

it.scoped("lifts traps that were not reached when healed, and says so to whoever waits", () =>
  Effect.gen(function* () {
    const { link, proxy } = yield* setup
    const traps = yield* Effect.all([proxy.hold("SELECT"), proxy.holdReply("SELECT"), proxy.dropReply("SELECT")])
    yield* proxy.heal
    expect(yield* link.query("SELECT 1")).toEqual(one)
    for (const trap of traps) expect((yield* Effect.flip(trap.reached)).message).toContain("lifted before")
  })
)

it.scoped("says so when the connection closes before the awaited reply", () =>
  Effect.gen(function* () {
    const { db, link, proxy } = yield* setup
    yield* db.lockTable("t")
    const trap = yield* proxy.dropReply("SELECT")
    yield* Effect.fork(Effect.ignore(link.query("SELECT * FROM t")))
    yield* eventually(db.running, (all) => all.length === 1)
    yield* proxy.cut
    expect((yield* Effect.flip(trap.reached)).message).toContain("closed before")
  })
)

it.scoped("lets a client that does not read hold the server up, and stops the server when it leaves", () =>
  Effect.gen(function* () {
    const { db, proxy } = yield* setup
    yield* db.admin("INSERT INTO t VALUES ?", [Array.from({ length: 999 }, (_, n) => [n])])
    const client = mysql.createConnection(Redacted.value(proxy.url)).on("error", () => {})
    // A terabyte, which a proxy that buffers would go on reading.
    client.query("SELECT REPEAT('x', 1000) FROM t a, t b, t c").once("result", () => client.pause())
    yield* eventually(db.running, ([thread]) => /to client|to net/.test(thread?.state))
    const before = process.memoryUsage().arrayBuffers
    yield* Effect.repeatN(db.running, 50)
    expect(process.memoryUsage().arrayBuffers - before).toBeLessThan(16 << 20)
    Reflect.get(client, "stream").destroy()
    yield* eventually(db.running, (all) => all.length === 0)
  })
)

it.scoped("carries TLS and compression, and says that it cannot match statements there", () =>
  Effect.gen(function* () {
    const server = yield* LocalServer.make({ tls: true })
    const proxy = yield* FaultProxy.make(server.url)
    for (const options of [{ ssl: { ca: server.ca } }, { compress: true }]) {
      const link = yield* connect(proxy.url, options)
      const held = yield* proxy.hold("SELECT")
      expect(yield* link.query("SELECT 1")).toEqual(one)
      expect((yield* Effect.flip(held.reached)).message).toContain("TLS or compression")
    }
  })
)

it.scoped("balances over servers in turn, and closes a connection whose server is down", () =>
  Effect.gen(function* () {
    const { primary, replicas } = yield* LocalServer.replicated({ replicas: 1 })
    const proxy = yield* FaultProxy.make(primary.url, replicas[0].url)
    const port = Effect.map(queryAt(proxy.url, "SELECT @@port AS port"), ([row]) => row.port)
    expect(yield* Effect.replicateEffect(port, 3)).toEqual([primary.port, replicas[0].port, primary.port])
    yield* replicas[0].kill
    expect(yield* lost(port)).toBe(true)
    expect(yield* port).toBe(primary.port)
  })
)

it.scoped("closes its port and connections with its scope, for good", () =>
  Effect.gen(function* () {
    const db = yield* freshDatabase
    const outer = yield* Effect.scope
    const proxy = yield* FaultProxy.make(db.url).pipe(
      Effect.tap((proxy) => Scope.extend(connect(proxy.url), outer)),
      Effect.tap((proxy) => proxy.silence),
      Effect.scoped
    )
    yield* eventually(db.connections, (open) => open.length === 0)
    yield* proxy.heal
    expect((yield* Effect.flip(connect(proxy.url))).code).toBe("ECONNREFUSED")
  })
)

it.scoped.each(["", "app:hunter2@127.0.0.1", "mysql://app:hunter2@127.0.0.1:port/app"])(
  "refuses the URL %j without quoting it",
  (url) =>
    Effect.gen(function* () {
      const error = yield* Effect.flip(FaultProxy.make(Redacted.make(url)))
      expect(error.message).toContain("mysql://user:password@host:port/db")
      expect(inspect(error)).not.toContain("hunter2")
    })
)
