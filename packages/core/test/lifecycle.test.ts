// Warming a pool, asking whether it is ready, recycling it, and letting work finish at its end.
import { type Database, Deadline, Fanout } from "@effect-fanout/core"
import { describe, expect } from "@effect/vitest"
import { Effect, Exit, Fiber, Scope } from "effect"
import { cleanedUp, exceeded, failure, now, setUp, story } from "./support/story.js"

const together = { concurrency: "unbounded" } as const

const pool = (options?: Database.Options) =>
  Effect.map(setUp(options), (context) => ({
    ...context,
    open: Effect.map(context.server.connections, (all) => all.map(({ id }) => id))
  }))

describe("minConnections", () => {
  story("are opened at the start, and outlast idleTimeout while the others go", function* () {
    const { db, open, read } = yield* pool({ minConnections: 3, idleTimeout: 5000 })
    yield* Effect.sleep(1)
    expect(yield* db.stats).toMatchObject({ idle: 3 })
    yield* Effect.replicateEffect(read("SELECT 1 AFTER 5"), 10, together)
    yield* Effect.sleep("30 seconds")
    expect((yield* open).map((id) => id <= 10)).toEqual([true, true, true])
  })

  story("are replaced at maxLifetime, after a restart, and after an outage", function* () {
    const { db, open, server } = yield* pool({ minConnections: 3, maxLifetime: 10_000 })
    yield* Effect.sleep("11 seconds")
    expect(yield* open).toEqual([4, 5, 6])
    yield* server.restart
    yield* Effect.sleep(200)
    expect(yield* db.stats).toMatchObject({ idle: 3 })
    yield* server.down
    yield* Effect.sleep("40 seconds")
    yield* server.heal
    yield* Effect.sleep(1200)
    expect(yield* db.stats).toMatchObject({ idle: 3 })
    expect((yield* server.log).length).toBeLessThan(200)
  })

  story("may not exceed maxConnections", function* () {
    const error = yield* failure("Rejected", setUp({ minConnections: 11 }))
    expect(error.message).toBe("minConnections must be at most maxConnections, which is 10.")
  })
})

describe("ready", () => {
  story("uses an idle connection, and overlapping checks share a round trip", function* () {
    const { db, server } = yield* pool()
    yield* db.ready
    yield* server.faults({ ping: { delay: 10 } })
    yield* Effect.replicateEffect(db.ready, 50, together)
    expect(yield* server.log).toMatchObject([{ command: "connect" }, { command: "ping" }])
  })

  story("does not wait behind a busy pool, and leaves no connection over its limit", function* () {
    const { db, open, read } = yield* pool({ maxConnections: 2 })
    yield* Effect.forkScoped(Effect.replicateEffect(read("SELECT HANG"), 20, together))
    yield* Effect.sleep(10)
    yield* db.ready
    expect(yield* now).toBe(10)
    yield* Effect.sleep(1)
    expect(yield* open).toEqual([1, 2])
  })

  story("succeeds on a server that has no connection to spare, while the pool has some", function* () {
    const { db, read, server } = yield* pool()
    yield* server.faults({ connectionLimit: 0 })
    expect(yield* failure("SqlError", db.ready)).toMatchObject({ reason: "tooManyConnections" })
    yield* server.faults({ connectionLimit: 1 })
    yield* Effect.forkScoped(read("SELECT HANG"))
    yield* Effect.delay(db.ready, 10)
  })

  story("fails with the cause while the server is down, and succeeds once it is back", function* () {
    const { db, server } = yield* pool()
    yield* db.ready
    yield* server.down
    expect(yield* failure("SqlError", db.ready)).toMatchObject({
      reason: "connectionFailed",
      message: expect.stringContaining("ECONNREFUSED")
    })
    yield* server.heal
    yield* db.ready
  })

  story("keeps to a deadline on a silent server, and then fails at once", function* () {
    const { db, server } = yield* pool()
    yield* db.ready
    yield* server.silence
    yield* exceeded(600, db.ready)
    expect(yield* failure("SqlError", db.ready)).toMatchObject({ message: expect.stringContaining("ETIMEDOUT") })
    expect(yield* now).toBe(600)
  })

  story("succeeds once the server is back, though a login of an earlier check still hangs", function* () {
    const { db, server } = yield* pool()
    yield* server.faults({ connect: ({ at }) => ({ delay: at < 100 ? Infinity : 0 }) })
    yield* Effect.either(Deadline.within(db.ready, 200))
    yield* Effect.sleep(400)
    yield* Deadline.within(db.ready, 200)
  })
})

describe("recycle", () => {
  story("closes idle connections now, and the others when their work is done", function* () {
    const { db, open, read } = yield* pool()
    yield* Effect.replicateEffect(read("SELECT 1 AFTER 5"), 3, together)
    const running = yield* Effect.fork(db.transaction(Effect.all([read("SELECT 1 AFTER 50"), read("SELECT 2")])))
    yield* Effect.delay(db.recycle, 10)
    yield* Effect.sleep(1)
    expect(yield* open).toHaveLength(1)
    expect(yield* Fiber.join(running)).toEqual([[{ n: 1 }], [{ n: 2 }]])
    yield* read("SELECT 3")
    expect(yield* open).toEqual([4])
  })

  story("replaces a login that is under way, without failing its caller", function* () {
    const { db, open, read, server } = yield* pool({ minConnections: 1 })
    yield* server.faults({ connect: { delay: 20 } })
    yield* cleanedUp
    const waiting = yield* Effect.fork(Effect.zipRight(db.recycle, read("SELECT 1")))
    yield* Effect.delay(db.recycle, 10)
    expect(yield* Fiber.join(waiting)).toEqual([{ n: 1 }])
    expect(yield* open).toEqual([3])
  })
})

describe("shutdownGrace", () => {
  const closable = (options: Database.Options) =>
    Effect.gen(function* () {
      const context = yield* pool()
      const scope = yield* Scope.make()
      const db = yield* Scope.extend(context.server.database({ shutdownGrace: 1000, ...options }), scope)
      const run = (sql: string) => db.write(db.unsafe(sql))
      return { ...context, db, run, close: Effect.delay(Scope.close(scope, Exit.void), 10) }
    })

  story("lets statements, transactions and fan-outs that have begun finish, and ends with the last", function* () {
    const { applied, close, db, open, run } = yield* closable({ maxConnections: 3 })
    const step = run("UPDATE t AFTER 50")
    const callers = [step, db.transaction(Effect.all([step, step])), Fanout.all([step, step, step])]
    const work = yield* Effect.fork(Effect.all(callers, together))
    yield* close
    expect(yield* now).toBe(100)
    yield* Fiber.join(work)
    expect([(yield* applied).length, yield* open]).toEqual([6, []])
  })

  story("lets a sequence under one deadline go on to its end", function* () {
    const { applied, close, run } = yield* closable({})
    const work = yield* Effect.fork(Deadline.within(Effect.repeatN(run("UPDATE t AFTER 50"), 3), 500))
    yield* close
    yield* Fiber.join(work)
    expect(yield* applied).toHaveLength(4)
  })

  story("refuses new callers and readiness checks at once", function* () {
    const { close, db, run } = yield* closable({})
    yield* Effect.fork(run("UPDATE t AFTER 500"))
    yield* Effect.fork(close)
    yield* Effect.sleep(20)
    expect(yield* failure("Rejected", run("UPDATE new"))).toMatchObject({ reason: "closed" })
    expect(yield* failure("Rejected", db.ready)).toMatchObject({ reason: "closed" })
    yield* cleanedUp
  })

  story("cancels what is left when it is over", function* () {
    const { close, killed, open, run } = yield* closable({})
    const work = yield* Effect.fork(failure("OutcomeUnknown", run("UPDATE t HANG")))
    yield* close
    expect(yield* now).toBe(1010)
    yield* Fiber.join(work)
    expect([yield* killed, yield* open]).toEqual([["UPDATE t HANG"], []])
  })

  story("costs an idle pool no time", function* () {
    const { close, run } = yield* closable({ minConnections: 2 })
    yield* run("UPDATE t")
    yield* close
    expect(yield* now).toBe(10)
  })
})
