import { Database } from "@effect-fanout/core"
import { FakeServer } from "@effect-fanout/core/testing"
import { SqlClient } from "@effect/sql/SqlClient"
import { describe, expect, it } from "@effect/vitest"
import { Effect, Exit, Fiber, Scope, TestClock } from "effect"
import { driverOf, connected, unconnected } from "./support/link.js"
import { sqlOf } from "./support/onFake.js"

const setUp = (script: Record<string, FakeServer.Script> = {}) =>
  Effect.gen(function* () {
    const server = yield* FakeServer.make({ script: Object.entries({ INSERT: { affectedRows: 1 }, ...script }) })
    return { server, ...(yield* connected(driverOf(server))) }
  })

it.effect("its layer provides the server, a Database and a SqlClient", () =>
  Effect.gen(function* () {
    const [server, db, sql] = yield* Effect.all([FakeServer.FakeServer, Database.Database, SqlClient])
    expect(yield* sql`SELECT name FROM users WHERE id = ${7}`).toEqual([{ name: "Ada" }])
    expect(yield* server.statements).toMatchObject([{ params: [7] }])
    expect(yield* db.stats).toMatchObject({ maxConnections: 3, open: 1 })
    expect((yield* Effect.flip(sql`SELECT 1`)).message).toContain("FakeServer has no script for it")
  }).pipe(
    Effect.provide(
      FakeServer.layer({ script: [["users", { rows: [{ name: "Ada" }] }]], database: { maxConnections: 3 } })
    )
  )
)

describe("scripts", () => {
  it.scoped("match by text, expression or test, and the newest rule wins", () =>
    Effect.gen(function* () {
      const { run, send, server } = yield* setUp({ SELECT: { rows: [{ by: "text" }] } })
      yield* server.on(/orders$/g, { rows: [{ by: "expression" }] })
      yield* server.on(
        ({ params }) => params[0] === 7,
        ({ params }) => ({ rows: [{ by: params }] })
      )
      expect((yield* run("SELECT 1")).raw).toEqual([{ by: "text" }])
      expect((yield* run("SELECT * FROM orders", "SELECT * FROM orders")).raw).toEqual([{ by: "expression" }])
      expect((yield* send("SELECT ?", { params: [7] }).reply).raw).toEqual([{ by: [7] }])
    })
  )

  it.scoped("given with once serve one statement", () =>
    Effect.gen(function* () {
      const { run, server } = yield* setUp()
      yield* server.once("INSERT", { error: 1062 })
      expect(yield* run("INSERT a")).toMatchObject({ fate: "answered", errno: 1062, sqlState: "23000" })
      expect(yield* run("INSERT b")).toMatchObject({ _tag: "Result", affectedRows: 1 })
      expect(yield* sqlOf(server.applied)).toEqual(["INSERT b"])
    })
  )

  it.scoped("that are missing, throw or hold a bad duration fail the statement and say why", () =>
    Effect.gen(function* () {
      const { run, server } = yield* setUp({ slow: { delay: "soon" as never }, boom: () => JSON.parse("{") })
      expect((yield* run("SELECT nothing")).serverMessage).toBe("FakeServer has no script for it: SELECT nothing")
      expect((yield* run("UPDATE boom")).serverMessage).toMatch(/script threw: SyntaxError/)
      expect((yield* run("UPDATE slow")).serverMessage).toMatch(/script threw: .*(Duration|soon)/)
      expect(yield* server.applied).toEqual([])
    })
  )

  it.scoped("put their delays on the Clock at once, and keep the order of one instant", () =>
    Effect.gen(function* () {
      const { send, server } = yield* setUp({ UPDATE: { delay: "19.2 millis" } })
      const other = yield* connected(driverOf(server))
      const first = send("UPDATE a")
      other.send("UPDATE b")
      expect([...(yield* TestClock.sleeps())]).toEqual([20])
      yield* TestClock.adjust(19)
      expect(yield* sqlOf(server.running)).toEqual(["UPDATE a", "UPDATE b"])
      yield* TestClock.adjust(1)
      expect(yield* first.answered).toBe(true)
      expect(yield* server.applied).toMatchObject([
        { sql: "UPDATE a", connection: 1, schema: "app", at: 0, receivedAt: 0, endedAt: 20, status: "completed" },
        { sql: "UPDATE b", connection: 2, endedAt: 20 }
      ])
    })
  )

  it.scoped("can drop the link before or after the write is applied", () =>
    Effect.gen(function* () {
      const { run, server } = yield* setUp({ before: { drop: "statement" }, after: { drop: "reply" } })
      const other = yield* connected(driverOf(server))
      expect((yield* run("UPDATE before")).fate).toBe("lost")
      expect((yield* other.run("UPDATE after")).fate).toBe("lost")
      expect(yield* sqlOf(server.applied)).toEqual(["UPDATE after"])
      expect(yield* server.connections).toEqual([])
    })
  )

  it.scoped("can space rows out, and fail after them", () =>
    Effect.gen(function* () {
      const { stream } = yield* setUp({ SELECT: { rows: [{ n: 1 }, { n: 2 }], rowDelay: 10, error: 1030 } })
      const { reply, rows } = stream("SELECT n")
      yield* TestClock.adjust(9)
      expect(rows).toEqual([{ n: 1 }])
      yield* TestClock.adjust(1)
      expect([(yield* reply).errno, rows.length]).toEqual([1030, 2])
    })
  )
})

describe("KILL QUERY", () => {
  const hangs = { UPDATE: { delay: Infinity } }

  it.scoped("is acknowledged and lost at the instant of its statement", () =>
    Effect.gen(function* () {
      const { link, send, server } = yield* setUp(hangs)
      const { reply } = send("UPDATE t")
      expect(yield* link.kill("query")).toBe("acknowledged")
      yield* TestClock.adjust(1)
      const [victim] = yield* server.running
      yield* link.kill("query")
      expect((yield* reply).errno).toBe(1317)
      expect((yield* server.kills).map(({ hit }) => hit)).toEqual([undefined, victim!.id])
      expect(yield* server.killed).toMatchObject([{ sql: "UPDATE t", applied: "no" }])
    })
  )

  it.scoped("hits whatever runs when it arrives late, and the reuse is a breach", () =>
    Effect.gen(function* () {
      const { link, send, server } = yield* setUp({ ...hangs, first: { delay: 5 } })
      yield* server.faults({ kill: { delay: 10, ackDelay: 7 } })
      send("UPDATE first")
      yield* Effect.fork(link.kill("query"))
      yield* TestClock.adjust(5)
      send("UPDATE second")
      yield* TestClock.adjust(12)
      const [first, second] = yield* server.statements
      expect(yield* server.kills).toMatchObject([
        { aimedAt: first!.id, hit: second!.id, receivedAt: 10, answeredAt: 17 }
      ])
      expect(yield* server.breaches).toMatchObject([{ breach: "unacknowledgedKill", sent: "UPDATE second" }])
    })
  )

  it.scoped.each([
    { script: { onKill: "ignore" }, reply: { affectedRows: 9 }, end: { status: "completed", endedAt: 50 } },
    { script: { onKill: { rows: [{ n: 0 }] } }, reply: { raw: [{ n: 0 }] }, end: { status: "killed", applied: "yes" } },
    { script: { undoDelay: 30 }, reply: { errno: 1317 }, end: { endedAt: 31, applied: "no" } },
    { script: { transactional: false }, reply: { errno: 1317 }, end: { endedAt: 1, applied: "partly" } }
  ] as const)("follows the script $script", ({ end, reply, script }) =>
    Effect.gen(function* () {
      const { link, send, server } = yield* setUp({ UPDATE: { delay: 50, affectedRows: 9, ...script } })
      const sent = send("UPDATE t")
      yield* TestClock.adjust(1)
      yield* link.kill("query")
      yield* TestClock.adjust(49)
      expect(yield* sent.reply).toMatchObject(reply)
      expect(yield* server.statements).toMatchObject([end])
    })
  )

  it.scoped.each([
    ["lost", "acknowledged", "running"],
    ["refused", "refused", "running"],
    ["doubt", "doubt", "killed"]
  ] as const)("can be scripted: %s", ([fate, result, status]) =>
    Effect.gen(function* () {
      const { link, send, server } = yield* setUp(hangs)
      yield* server.faults({ kill: { fate, delay: 10 } })
      send("UPDATE t")
      const kill = yield* Effect.fork(link.kill("query"))
      yield* TestClock.adjust(10)
      expect(yield* Fiber.join(kill)).toBe(result)
      expect(yield* server.statements).toMatchObject([{ status }])
    })
  )

  it.scoped("still arrives after its sender has stopped waiting", () =>
    Effect.gen(function* () {
      const { link, send, server } = yield* setUp(hangs)
      yield* server.faults({ kill: { delay: 10 } })
      send("UPDATE t")
      yield* Effect.fork(Effect.timeout(link.kill("query"), 5))
      yield* TestClock.adjust(10)
      expect(yield* sqlOf(server.killed)).toEqual(["UPDATE t"])
      expect(yield* server.kills).toMatchObject([{ result: undefined }])
    })
  )
})

it.scoped("KILL CONNECTION is never lost or ignored, and is acknowledged before the undoing ends", () =>
  Effect.gen(function* () {
    const { link, send, server } = yield* setUp({ UPDATE: { delay: Infinity, onKill: "ignore", undoDelay: 20 } })
    yield* server.faults({ kill: { fate: "lost" } })
    const { reply } = send("UPDATE t")
    expect(yield* link.kill("connection")).toBe("acknowledged")
    expect((yield* reply).fate).toBe("lost")
    expect(yield* server.running).toHaveLength(1)
    yield* TestClock.adjust(20)
    expect(yield* server.statements).toMatchObject([{ status: "killed", applied: "no" }])
  })
)

describe("transactions", () => {
  it.scoped.each([
    { sql: ["BEGIN", "INSERT a"], applied: [], open: true },
    { sql: ["BEGIN", "INSERT a", "BEGIN", "INSERT b", "ROLLBACK"], applied: ["INSERT a"], open: false },
    { sql: ["BEGIN", "INSERT a", "DROP TABLE t", "ROLLBACK"], applied: ["INSERT a"], open: false },
    { sql: ["BEGIN", "INSERT a", "CREATE TEMPORARY TABLE t", "ROLLBACK"], applied: [], open: false },
    { sql: ["BEGIN", "INSERT a", "UPDATE deadlock", "INSERT b", "ROLLBACK"], applied: ["INSERT b"], open: false },
    { sql: ["BEGIN", "INSERT a", "ROLLBACK TO SAVEPOINT nope", "COMMIT"], applied: ["INSERT a"], open: false },
    { sql: ["SET autocommit = 0", "INSERT a", "COMMIT", "INSERT b"], applied: ["INSERT a"], open: true },
    { sql: ["SET autocommit = 0", "INSERT a", "SET autocommit = 1"], applied: ["INSERT a"], open: false }
  ])("$sql", ({ applied, open, sql }) =>
    Effect.gen(function* () {
      const { link, run, server } = yield* setUp({ DROP: { error: 1051 }, CREATE: {}, deadlock: { error: 1213 } })
      yield* run(...sql)
      expect([yield* sqlOf(server.applied), link.inTransaction]).toEqual([applied, open])
    })
  )

  it.scoped("give their statements one number and their isolation level", () =>
    Effect.gen(function* () {
      const { run, server } = yield* setUp()
      yield* run("SET TRANSACTION ISOLATION LEVEL READ COMMITTED", "BEGIN", "INSERT a", "COMMIT", "BEGIN")
      const [, begin, ...rest] = yield* server.statements
      const first = { transaction: begin!.id, isolation: "READ COMMITTED" }
      expect([begin, ...rest]).toMatchObject([first, first, first, { transaction: rest[2]!.id, isolation: undefined }])
    })
  )

  it.scoped("cannot roll back a table without transactions, and ROLLBACK warns", () =>
    Effect.gen(function* () {
      const { run, server } = yield* setUp({ myisam: { transactional: false } })
      expect((yield* run("BEGIN", "INSERT a", "INSERT myisam", "ROLLBACK")).warnings).toBe(1)
      expect(yield* sqlOf(server.applied)).toEqual(["INSERT myisam"])
    })
  )

  it.scoped("stay open when a scripted ROLLBACK fails, and commit when only COMMIT's reply is lost", () =>
    Effect.gen(function* () {
      const { link, run, server } = yield* setUp({ ROLLBACK: { error: 1317 }, COMMIT: { drop: "reply" } })
      yield* run("BEGIN", "INSERT a", "ROLLBACK")
      expect(link.inTransaction).toBe(true)
      expect((yield* run("COMMIT")).fate).toBe("lost")
      expect(yield* sqlOf(server.applied)).toEqual(["INSERT a"])
    })
  )
})

describe("faults", () => {
  it.scoped("a connect can be slow, denied or refused", () =>
    Effect.gen(function* () {
      const { server } = yield* setUp()
      yield* server.faults({ connect: { delay: 30 } })
      yield* Effect.fork(connected(driverOf(server)))
      yield* TestClock.adjust(30)
      expect((yield* server.connections).map(({ openedAt }) => openedAt)).toEqual([0, 30])
      yield* server.faults({ connect: { error: 1045 } })
      expect((yield* Effect.flip(connected(driverOf(server)))).errno).toBe(1045)
      yield* server.faults({ connect: () => ({ drop: true }) })
      expect((yield* Effect.flip(connected(driverOf(server)))).code).toBe("ECONNREFUSED")
    })
  )

  it.scoped("a closed connection counts against the limit until its statement ends", () =>
    Effect.gen(function* () {
      const { link, send, server } = yield* setUp({ UPDATE: { delay: 10 } })
      yield* server.faults({ connectionLimit: 1 })
      send("UPDATE t")
      link.close()
      expect((yield* Effect.flip(connected(driverOf(server)))).errno).toBe(1040)
      yield* TestClock.adjust(10)
      expect((yield* connected(driverOf(server))).link.id).toBe(2)
    })
  )

  it.scoped("a silence keeps statements, KILLs and closes back until it heals", () =>
    Effect.gen(function* () {
      const { link, send, server } = yield* setUp()
      yield* server.silence
      send("INSERT a")
      const kill = yield* Effect.fork(link.kill("query"))
      link.close()
      yield* TestClock.adjust(100)
      expect([kill.unsafePoll(), (yield* server.connections).length]).toEqual([null, 1])
      expect(yield* server.statements).toMatchObject([{ status: "sent" }])
      yield* server.heal
      expect(yield* server.applied).toMatchObject([{ at: 0, receivedAt: 100 }])
      expect([yield* Fiber.join(kill), yield* server.connections]).toEqual(["absent", []])
    })
  )

  it.scoped("an unnoticed cut shows at the next command", () =>
    Effect.gen(function* () {
      const { events, link, server } = yield* setUp()
      yield* connected(driverOf(server))
      yield* server.cut({ connection: 1, unnoticed: true })
      yield* TestClock.adjust(100)
      expect([events, (yield* server.connections).map(({ id }) => id)]).toEqual([[], [2]])
      expect([(yield* Effect.flip(link.ping)).fate, events]).toEqual(["lost", ["lost"]])
    })
  )

  it.scoped("a crash rolls back, leaves a KILL under way in doubt, and refuses connects until it heals", () =>
    Effect.gen(function* () {
      const { link, run, send, server } = yield* setUp({ UPDATE: { delay: 10 } })
      yield* server.faults({ kill: { delay: 5 } })
      yield* run("BEGIN", "INSERT a")
      const { reply } = send("UPDATE t")
      const kill = yield* Effect.fork(link.kill("query"))
      yield* TestClock.adjust(1)
      yield* server.down
      expect([(yield* reply).fate, yield* Fiber.join(kill)]).toEqual(["lost", "doubt"])
      expect((yield* Effect.flip(connected(driverOf(server)))).code).toBe("ECONNREFUSED")
      yield* server.heal
      yield* connected(driverOf(server))
      yield* TestClock.adjust(10)
      expect((yield* server.statements).map(({ applied }) => applied)).toEqual(["no", "no", "no"])
    })
  )

  it.scoped("thread ids start over at a restart, and an old link's KILL spares their new owner", () =>
    Effect.gen(function* () {
      const { link, server } = yield* setUp({ UPDATE: { delay: Infinity } })
      yield* server.restart
      const next = yield* connected(driverOf(server))
      next.send("UPDATE t")
      expect([next.link.id, yield* link.kill("connection")]).toEqual([link.id, "absent"])
      expect(yield* server.running).toMatchObject([{ connection: 2 }])
    })
  )
})

it.scoped("logs a second command and an unconnected one as breaches, and sends neither", () =>
  Effect.gen(function* () {
    const { link, send, server } = yield* setUp()
    send("INSERT a")
    expect((yield* Effect.flip(link.ping)).fate).toBe("unsent")
    expect((yield* (yield* unconnected(driverOf(server))).run("INSERT b")).fate).toBe("unsent")
    expect(yield* server.log).toMatchObject([
      { id: 0, command: "connect", connection: 1 },
      { id: 1, sql: "INSERT a" },
      { id: 2, breach: "busy", sent: "ping" },
      { id: 3, breach: "unconnected", sent: "INSERT b" }
    ])
  })
)

it.scoped("drops its links and stops its waits when its scope closes", () =>
  Effect.gen(function* () {
    const scope = yield* Scope.make()
    const stopped = yield* Effect.makeLatch()
    const until = Effect.onInterrupt(Effect.never, () => stopped.open)
    const server = yield* Scope.extend(FakeServer.make({ script: [["UPDATE", { until }]] }), scope)
    const { reply } = (yield* connected(driverOf(server))).send("UPDATE t")
    yield* Scope.close(scope, Exit.void)
    yield* stopped.await
    yield* server.heal
    expect([(yield* reply).fate, (yield* Effect.flip(connected(driverOf(server)))).code]).toEqual([
      "lost",
      "ECONNREFUSED"
    ])
    expect(yield* server.statements).toMatchObject([{ status: "dropped" }])
  })
)
