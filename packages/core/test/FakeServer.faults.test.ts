import { FakeServer } from "@effect-fanout/core/testing"
import { describe, expect, it } from "@effect/vitest"
import { Effect, Fiber, TestClock } from "effect"
import { driverOf, connected } from "./support/link.js"
import { settle, sqlOf } from "./support/onFake.js"

const usual = { INSERT: { affectedRows: 1 }, SELECT: { rows: [{ n: 1 }] } }

const setUp = (script: Record<string, FakeServer.Script> = {}, options: FakeServer.Options = {}) =>
  Effect.gen(function* () {
    const server = yield* FakeServer.make({ ...options, script: Object.entries({ ...usual, ...script }) })
    return { server, applied: sqlOf(server.applied), ...(yield* connected(driverOf(server))) }
  })

it.scoped("a client that has not noticed a cut finds out when its connection is cut again", () =>
  Effect.gen(function* () {
    const { link, run, server } = yield* setUp({ INSERT: { delay: Infinity } })
    const reply = yield* Effect.fork(run("INSERT a"))
    yield* settle
    yield* server.cut({ unnoticed: true })
    yield* TestClock.adjust("1 hour")
    expect(reply.unsafePoll()).toBeNull()
    yield* server.cut({ connection: link.id })
    expect(yield* Fiber.join(reply)).toMatchObject({ fate: "lost" })
  })
)

it.scoped("a late reply says that a transaction is open, if it was when the reply was sent", () =>
  Effect.gen(function* () {
    const { link, run, server } = yield* setUp({ INSERT: { replyDelay: 20 } })
    const reply = yield* Effect.fork(run("BEGIN", "INSERT a"))
    yield* TestClock.adjust(10)
    yield* server.cut({ unnoticed: true })
    yield* TestClock.adjust(10)
    expect([(yield* Fiber.join(reply))._tag, link.inTransaction]).toEqual(["Result", true])
  })
)

describe("a read-only server", () => {
  it.scoped("keeps no part of a write that it refuses on arrival, even in a table without transactions", () =>
    Effect.gen(function* () {
      const { run, server } = yield* setUp({ INSERT: { sendDelay: 20, transactional: false } })
      const reply = yield* Effect.fork(run("INSERT a"))
      yield* TestClock.adjust(10)
      yield* server.faults({ readOnly: true })
      yield* TestClock.adjust(10)
      expect((yield* Fiber.join(reply)).errno).toBe(1290)
      expect(yield* server.statements).toMatchObject([{ applied: "no" }])
    })
  )

  it.scoped("refuses writes and locking reads, and rolls back a COMMIT that has something to commit", () =>
    Effect.gen(function* () {
      const { applied, link, run, server } = yield* setUp()
      yield* run("BEGIN", "INSERT a")
      yield* server.faults({ readOnly: true })
      for (const sql of ["INSERT b", "ALTER TABLE t", "SELECT 1 FOR UPDATE"]) {
        expect([(yield* run(sql)).errno, link.inTransaction]).toEqual([1290, true])
      }
      expect([(yield* run("COMMIT")).errno, link.inTransaction]).toEqual([1290, false])
      expect((yield* run("BEGIN", "SELECT 1", "COMMIT"))._tag).toBe("Result")
      expect([link.serverReadOnly, (yield* connected(driverOf(server))).link.serverReadOnly]).toEqual([false, true])
      yield* server.heal
      yield* run("INSERT c")
      expect(yield* applied).toEqual(["INSERT c"])
    })
  )

  it.scoped("is what a switchover leaves the open connections on", () =>
    Effect.gen(function* () {
      const { applied, link, run, server } = yield* setUp()
      yield* server.switchover
      const fresh = yield* connected(driverOf(server))
      expect((yield* run("INSERT old")).errno).toBe(1290)
      yield* fresh.run("INSERT new")
      expect(yield* applied).toEqual(["INSERT new"])
      expect(fresh.link.serverId).not.toBe(link.serverId)
    })
  )
})

describe("an error", () => {
  it.scoped("can come from a write or a COMMIT that took effect", () =>
    Effect.gen(function* () {
      const ambiguous = { error: 3100, outcome: "applied" } as const
      const { applied, link, run } = yield* setUp({ alone: ambiguous, COMMIT: ambiguous })
      expect((yield* run("INSERT alone")).errno).toBe(3100)
      expect([(yield* run("BEGIN", "INSERT inside", "COMMIT")).errno, link.inTransaction]).toEqual([3100, false])
      expect(yield* applied).toEqual(["INSERT alone", "INSERT inside"])
    })
  )

  it.scoped("of DDL follows its implicit commit, unless that is what failed", () =>
    Effect.gen(function* () {
      const { applied, link, run } = yield* setUp({
        ALTER: { error: 1054 },
        TRUNCATE: { error: 1205, outcome: "rolledBack" }
      })
      yield* run("BEGIN", "INSERT kept", "ALTER TABLE t")
      expect([(yield* run("BEGIN", "INSERT lost", "TRUNCATE t")).errno, link.inTransaction]).toEqual([1205, false])
      expect(yield* applied).toEqual(["INSERT kept"])
    })
  )

  it.scoped("names the server's flavour, if it was given one", () =>
    Effect.gen(function* () {
      const { link, run } = yield* setUp({ INSERT: { error: 4031 } }, { flavor: "mariadb" })
      expect([link.serverFlavor, (yield* run("INSERT a")).flavor]).toEqual(["mariadb", "mariadb"])
    })
  )
})

describe("a held COMMIT", () => {
  it.scoped("in the network is out of KILL QUERY's reach, and arrives after its socket has closed", () =>
    Effect.gen(function* () {
      const { applied, link, run, send, server } = yield* setUp({ COMMIT: { sendDelay: 100 } })
      yield* run("BEGIN", "INSERT a")
      send("COMMIT")
      yield* TestClock.adjust(50)
      expect([yield* link.kill("query"), yield* link.threadIsBusy!]).toEqual(["acknowledged", false])
      link.close()
      expect([yield* server.running, yield* applied]).toEqual([[], []])
      yield* TestClock.adjust(50)
      expect(yield* applied).toEqual(["INSERT a"])
    })
  )

  it.scoped("in the network never runs once its thread is killed", () =>
    Effect.gen(function* () {
      const { applied, link, run, send } = yield* setUp({ COMMIT: { sendDelay: 100 } })
      yield* run("BEGIN", "INSERT a")
      send("COMMIT")
      yield* link.kill("connection")
      yield* TestClock.adjust(100)
      expect(yield* applied).toEqual([])
    })
  )

  it.scoped("at the server can survive KILL CONNECTION", () =>
    Effect.gen(function* () {
      const { applied, link, run, send } = yield* setUp({ COMMIT: { delay: 100, onKill: "survive" } })
      yield* run("BEGIN", "INSERT a")
      send("COMMIT")
      yield* TestClock.adjust(50)
      expect([yield* link.kill("connection"), yield* link.threadIsBusy!]).toEqual(["acknowledged", true])
      expect(yield* applied).toEqual([])
      yield* TestClock.adjust(50)
      expect(yield* applied).toEqual(["INSERT a"])
    })
  )
})

describe("statements that are sent together", () => {
  const sendTogether = ({ link, send }, ...texts: Array<string>) => {
    const sent = []
    link.together(() => texts.forEach((sql) => sent.push(send(sql))))
    return sent
  }

  it.scoped("run one after another, and are answered in order", () =>
    Effect.gen(function* () {
      const context = yield* setUp({ first: { delay: 10, replyDelay: 30 }, second: { delay: 10 } })
      const { server } = context
      const [, second] = sendTogether(context, "SELECT first", "SELECT second")
      yield* TestClock.adjust(39)
      expect((yield* server.statements).map(({ endedAt }) => endedAt)).toEqual([10, 20])
      expect(yield* second.answered).toBe(false)
      yield* TestClock.adjust(1)
      yield* settle
      expect([yield* second.answered, yield* server.breaches]).toEqual([true, []])
    })
  )

  it.scoped("are lost together", () =>
    Effect.gen(function* () {
      const context = yield* setUp({ SELECT: { delay: Infinity } })
      const reads = sendTogether(context, "SELECT a", "SELECT b").map(({ reply }) => reply)
      yield* TestClock.adjust(1)
      yield* context.link.kill("connection")
      expect(yield* Effect.all(reads)).toMatchObject([{ fate: "lost" }, { fate: "lost" }])
      expect((yield* context.server.statements).map(({ status }) => status)).toEqual(["killed", "dropped"])
    })
  )

  it.scoped("share their connection with nothing else", () =>
    Effect.gen(function* () {
      const context = yield* setUp({ SELECT: { delay: 10 } })
      sendTogether(context, "SELECT a", "SELECT b")
      expect((yield* context.send("SELECT c").reply).fate).toBe("unsent")
      expect(yield* context.server.breaches).toMatchObject([{ breach: "busy", sent: "SELECT c" }])
    })
  )
})

it.scoped("a host that cannot cancel refuses every KILL", () =>
  Effect.gen(function* () {
    const { link } = yield* setUp({}, { cancelMode: "none" })
    expect([link.cancelMode, yield* link.kill("connection")]).toEqual(["none", "refused"])
  })
)
