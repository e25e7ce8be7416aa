// A pool beside a server that is down, silent or no longer the primary.
import { Database, Deadline } from "@effect-fanout/core"
import type { FakeServer } from "@effect-fanout/core/testing"
import { describe, expect, it } from "@effect/vitest"
import { Array, Effect, Either } from "effect"
import { exceeded, failure, now, setUp, story } from "./support/story.js"

const together = { concurrency: "unbounded" } as const

const logins = (server: FakeServer.FakeServer) =>
  Effect.map(server.log, (log) =>
    log.flatMap((event) => (event._tag === "Command" && event.command === "connect" ? [event.at] : []))
  )

/** Starts a call every `gap` ms, and gives how each ended and how long it took. */
const steadily = <A, E>(count: number, gap: number, call: Effect.Effect<A, E>) =>
  Effect.forEach(
    Array.range(0, count - 1),
    (index) =>
      Effect.gen(function* () {
        const start = yield* Effect.delay(now, index * gap)
        return { result: yield* Effect.either(call), took: (yield* now) - start }
      }),
    together
  )

describe("a server that is down", () => {
  story("gets few logins for many statements, each of which fails at once with the cause", function* () {
    const { read, server } = yield* setUp()
    yield* server.down
    const calls = yield* steadily(200, 10, read("SELECT 1"))
    const refused = { took: 0, result: Either.left({ reason: "connectionFailed", retryable: true }) }
    for (const call of calls) expect(call).toMatchObject(refused)
    expect((yield* logins(server)).length).toBeLessThan(15)
  })

  story("is probed at uneven times, and found again with no caller's help", function* () {
    const { db, read, server } = yield* setUp()
    yield* server.down
    yield* steadily(10, 10, read("SELECT 1"))
    yield* Effect.sleep("10 seconds")
    const times = (yield* logins(server)).slice(-8)
    const pauses = Array.zipWith(times.slice(1), times, (later, earlier) => later - earlier)
    expect(pauses.every((pause) => pause >= 500 && pause <= 1000)).toBe(true)
    expect(new Set(pauses).size).toBeGreaterThan(3)
    yield* server.heal
    yield* Effect.sleep("1 second")
    expect(yield* db.stats).toMatchObject({ idle: 1 })
    expect(yield* read("SELECT 1")).toEqual([{ n: 1 }])
  })

  it.scopedLive("is found again by a caller who retries in a loop of promises, with no pause", () =>
    Effect.gen(function* () {
      const { read, server } = yield* setUp()
      yield* server.down
      yield* Effect.repeatN(Effect.either(read("SELECT 1")), 5)
      yield* server.heal
      const retry = async () => {
        for (let tries = 0; tries < 5000; tries++)
          if (await Effect.runPromise(Effect.isSuccess(read("SELECT 1")))) return true
        return false
      }
      expect(yield* Effect.promise(retry)).toBe(true)
    })
  )

  story("is left alone once nobody has wanted it for a while, and then tried for the next caller", function* () {
    const { read, server } = yield* setUp()
    yield* server.down
    yield* steadily(10, 10, read("SELECT 1"))
    yield* Effect.sleep("2 minutes")
    expect((yield* logins(server)).at(-1)).toBeLessThan(32_000)
    yield* server.heal
    expect(yield* read("SELECT 1")).toEqual([{ n: 1 }])
  })
})

describe("a server that is silent", () => {
  for (const warm of [0, 3, 10]) {
    story(`is not waited for, and is used again within two seconds (${warm} connections)`, function* () {
      const { read, server } = yield* setUp()
      yield* Effect.replicateEffect(read("SELECT 1 AFTER 5"), warm, together)
      yield* server.silence
      const call = Deadline.within(read("SELECT 1"), 200)
      const calls = yield* steadily(40, 100, call)
      for (const one of calls.slice(8)) {
        expect(one).toMatchObject({ took: 0, result: Either.left({ reason: "connectionFailed", retryable: true }) })
      }
      // What was sent into the silence stays lost, as it does behind a firewall.
      yield* server.cut({ unnoticed: true })
      yield* server.heal
      yield* Effect.sleep("2 seconds")
      expect(yield* call).toEqual([{ n: 1 }])
    })
  }

  story("is found again while the logins from before its return still hang", function* () {
    const { read, server } = yield* setUp({ maxConnections: 2 })
    yield* server.faults({ connect: ({ at }) => ({ delay: at < 4000 ? Infinity : 5 }) })
    const calls = yield* steadily(70, 100, Deadline.within(read("SELECT 1"), 200))
    expect(calls.slice(60).map(({ result }) => result._tag)).toEqual(Array.replicate("Right", 10))
    expect((yield* logins(server)).length).toBeLessThan(10)
  })

  story("is still waited for by a caller who has more time than the silence has lasted", function* () {
    const { read, server } = yield* setUp()
    yield* server.faults({ connect: { delay: 3000 } })
    yield* exceeded(200, read("SELECT 1"))
    yield* Effect.sleep(600)
    expect(yield* failure("SqlError", Deadline.within(read("SELECT 1"), 200))).toMatchObject({
      message: expect.stringContaining("ETIMEDOUT")
    })
    expect(yield* Deadline.within(read("SELECT 1"), 5000)).toEqual([{ n: 1 }])
  })
})

story("a login with a long connectTimeout is waited for, and probing stops meanwhile", function* () {
  const { read, server } = yield* setUp({ connectTimeout: "50 minutes" })
  yield* server.silence
  expect(yield* failure("SqlError", read("SELECT 1"))).toMatchObject({ reason: "connectionFailed" })
  expect([yield* now, (yield* logins(server)).at(-1)! < 31_000]).toEqual([3_000_000, true])
})

describe("nothing is held against a server", () => {
  for (const [login, within] of [
    [900, 2200],
    [1800, 2200],
    [1800, 400]
  ] as const) {
    story(`whose logins usually take ${login} ms, when its links are cut under ${within} ms deadlines`, function* () {
      const { read, server } = yield* setUp()
      yield* server.faults({ connect: { delay: login }, ping: { delay: 300 } })
      yield* Effect.all([read("SELECT 1"), server.cut(), Effect.sleep(1)])
      const calls = yield* steadily(30, 200, Deadline.within(read("SELECT 1 AFTER 300"), within))
      const errors = Array.getLefts(calls.map(({ result }) => result)).map(({ _tag }) => _tag)
      expect(Array.dedupe(errors)).toEqual(within > login ? [] : ["DeadlineExceeded"])
    })
  }

  for (const maxConnections of [1, 10]) {
    story(`whose logins have become slow (${maxConnections} connections)`, function* () {
      const { read, server } = yield* setUp({ maxConnections })
      yield* Effect.all([read("SELECT 1"), server.faults({ connect: { delay: 1800 } }), server.cut(), Effect.sleep(1)])
      const calls = yield* steadily(30, 200, Deadline.within(read("SELECT 1"), maxConnections > 1 ? 2200 : 4000))
      expect(Array.getLefts(calls.map(({ result }) => result))).toEqual([])
    })
  }

  story("for slow statements, though they fill the pool", function* () {
    const { read, server } = yield* setUp({ maxConnections: 2 })
    yield* Effect.forkScoped(Effect.replicateEffect(read("SELECT HANG"), 2, together))
    yield* Effect.sleep("5 seconds")
    yield* exceeded(200, read("SELECT 1"))
    expect(yield* logins(server)).toHaveLength(2)
  })

  story("for statements that are slow to stop", function* () {
    const { read, server } = yield* setUp()
    yield* server.on("slow", { delay: Infinity, undoDelay: 900 })
    yield* exceeded(100, read("SELECT slow"))
    const calls = yield* steadily(5, 700, Deadline.within(read("SELECT 1"), 50))
    expect(calls.map(({ result }) => result._tag)).toEqual(Array.replicate("Right", 5))
  })

  story("for idle links that a firewall has dropped", function* () {
    const { read, server } = yield* setUp()
    yield* Effect.replicateEffect(read("SELECT 1 AFTER 5"), 10, together)
    yield* server.faults({ ping: ({ connection }) => ({ delay: connection <= 10 ? Infinity : 0 }) })
    yield* Effect.sleep("5 seconds")
    const calls = yield* steadily(20, 100, Deadline.within(read("SELECT 1"), 500))
    expect(calls.map(({ result }) => result._tag)).toEqual(Array.replicate("Right", 20))
  })
})

describe("a primary that is demoted", () => {
  story("costs one write, and all its connections are replaced", function* () {
    const { applied, read, server, write } = yield* setUp()
    yield* Effect.replicateEffect(read("SELECT 1 AFTER 5"), 10, together)
    yield* server.switchover
    const calls = yield* steadily(20, 1, Effect.retry(write("UPDATE t"), { while: Database.isRetryable }))
    expect(calls.every(({ result }) => Either.isRight(result))).toBe(true)
    expect([(yield* applied).length, (yield* server.statements).filter(({ errno }) => errno).length]).toEqual([20, 1])
    expect((yield* server.connections).every(({ id }) => id > 10)).toBe(true)
  })

  story("fails at most one write on each connection that is in use", function* () {
    const { server, write } = yield* setUp()
    const writer = Effect.repeatN(Effect.either(write("UPDATE t AFTER 10")), 9)
    yield* Effect.forkScoped(Effect.delay(server.switchover, 25))
    yield* Effect.replicateEffect(writer, 10, together)
    const failed = (yield* server.statements).filter(({ errno }) => errno).map(({ connection }) => connection)
    expect(failed.length).toBeGreaterThan(0)
    expect(failed).toEqual(Array.dedupe(failed))
  })

  story("is left within a second of a new primary, however long there was none", function* () {
    const { server, write } = yield* setUp()
    yield* write("UPDATE t")
    yield* server.faults({ readOnly: true })
    yield* steadily(100, 200, write("UPDATE t"))
    yield* server.switchover
    yield* server.heal
    const calls = yield* steadily(10, 100, write("UPDATE t"))
    expect(calls.slice(1).every(({ result }) => Either.isRight(result))).toBe(true)
  })

  story("is not assumed of a pool that was always on a replica", function* () {
    const { read, server, write } = yield* setUp()
    yield* server.faults({ readOnly: true })
    yield* steadily(200, 100, Effect.zipRight(read("SELECT 1"), write("UPDATE t")))
    expect((yield* logins(server)).length).toBeLessThan(10)
  })

  story("is not assumed of a write in a READ ONLY transaction", function* () {
    const { db, read, server, write } = yield* setUp()
    const error = yield* failure("SqlError", db.transaction(write("UPDATE t"), { readOnly: true }))
    yield* read("SELECT 1")
    expect([error.retryable, (yield* logins(server)).length]).toEqual([false, 1])
  })
})
