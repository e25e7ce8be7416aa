import * as Reactivity from "@effect/experimental/Reactivity"
import * as Statement from "@effect/sql/Statement"
import { describe, expect, it } from "@effect/vitest"
import { Database, Deadline, Fanout, Replicas } from "@effect-fanout/core"
import { makeDatabase } from "@effect-fanout/core/internal"
import { FakeServer } from "@effect-fanout/core/testing"
import { Cause, Duration, Effect, Exit, FastCheck, Fiber, Metric, Scope, TestClock } from "effect"
import { driverOf } from "./support/link.js"
import { Allowance } from "../src/internal/replicas/allowance.js"

const select = (db: Database.Database) => db.query(db<{ who: string }>`SELECT who`)
let sets = 0

/** Replicas "a", "b", …, each of which answers with its name. The first read goes to "a". */
const setUp = (options = {}, { count = 2, database = {} } = {}) =>
  Effect.gen(function* () {
    const names = (["a", "b", "c"] as const).slice(0, count)
    const servers = {} as Record<"a" | "b" | "c", FakeServer.FakeServer>
    const dbs: Record<string, Database.Database> = {}
    for (const who of names) {
      servers[who] = yield* FakeServer.make({ script: [["who", { rows: [{ who }] }]] })
      dbs[who] = yield* makeDatabase(driverOf(servers[who]), database).pipe(Effect.provide(Reactivity.layer))
    }
    const name = `set ${sets++}`
    const replicas = yield* Replicas.make(dbs, { name, hedgeAfter: 10, hedgeBudget: 1, ...options })
    const read = (options?) => Effect.map(replicas.read(select, options), ([row]) => row.who)
    const counter = (key, description) =>
      Metric.tagged(Metric.counter(key, { description, incremental: true }), "replicas", name)
    const countOf = (metric: Metric.Metric.Counter<number>) => Effect.map(Metric.value(metric), ({ count }) => count)
    const hedges = counter("fanout_hedges", "Reads that were slow enough to hedge, by what came of the hedge")
    return {
      ...servers,
      dbs,
      replicas,
      read,
      reads: (times) => Effect.map(Effect.replicateEffect(read(), times), (all) => all.join("")),
      slow: (who, delay) => servers[who].on("who", { rows: [{ who }], delay }),
      sent: Effect.forEach(names, (who) => Effect.map(servers[who].statements, (all) => all.length)),
      states: Effect.map(replicas.status, (all) => all.map(({ state }) => state)),
      hedges: Effect.forEach(["won", "lost", "denied"], (result) => countOf(Metric.tagged(hedges, "result", result))),
      failovers: countOf(counter("fanout_failovers", "Reads sent on because a replica could not answer"))
    }
  })

/** Runs an effect while `millis` pass, and gives its value and how long it took. */
const during = <A, E, R>(millis: number, effect: Effect.Effect<A, E, R>) =>
  Effect.gen(function* () {
    const fiber = yield* Effect.fork(Effect.timed(effect))
    yield* TestClock.adjust(millis)
    const [elapsed, value] = yield* Fiber.join(fiber)
    return [value, Duration.toMillis(elapsed)] as const
  })

describe("a hedge", () => {
  it.scoped("is not sent for a read that is on time", () =>
    Effect.gen(function* () {
      const t = yield* setUp()
      yield* t.slow("a", 9)
      expect(yield* during(100, t.read())).toEqual(["a", 9])
      expect(yield* t.sent).toEqual([1, 0])
    })
  )

  for (const [winner, loser, delays, took, hedges] of [
    ["b", "a", [Infinity, 3], 13, [1, 0, 0]],
    ["a", "b", [15, Infinity], 15, [0, 1, 0]]
  ] as const) {
    it.scoped(`gives the first success, from ${winner}, and kills ${loser}`, () =>
      Effect.gen(function* () {
        const t = yield* setUp()
        yield* Effect.all([t.slow("a", delays[0]), t.slow("b", delays[1])])
        expect(yield* during(100, t.read())).toEqual([winner, took])
        expect(yield* t[loser].killed).toHaveLength(1)
        expect(yield* t[winner].kills).toEqual([])
        expect(yield* t.dbs[loser].stats).toMatchObject({ idle: 1, inUse: 0 })
        expect(yield* t.hedges).toEqual(hedges)
      })
    )
  }

  it.scoped("is not sent for an answer that arrived while the process was paused", () =>
    Effect.gen(function* () {
      const t = yield* setUp()
      // Every long timer fires at 50 ms, just ahead of the answer.
      const clock = yield* Effect.clock
      const paused = Object.create(clock, {
        sleep: { value: (duration) => clock.sleep(Duration.toMillis(duration) > 1 ? Duration.millis(50) : duration) }
      })
      const latch = yield* Effect.makeLatch()
      yield* t.a.on("who", { rows: [{ who: "a" }], until: latch.await })
      const read = yield* Effect.fork(Effect.withClock(t.read(), paused))
      yield* TestClock.adjust(50)
      yield* latch.open
      expect([yield* Fiber.join(read), yield* t.sent]).toEqual(["a", [1, 0]])
    })
  )

  it.scoped("is sent once, however many replicas there are", () =>
    Effect.gen(function* () {
      const t = yield* setUp({}, { count: 3 })
      yield* Effect.all([t.slow("a", 500), t.slow("b", 500)])
      expect(yield* during(1000, t.read())).toEqual(["a", 500])
      expect(yield* t.sent).toEqual([1, 1, 0])
    })
  )

  it.scoped("follows the delay of one read", () =>
    Effect.gen(function* () {
      const t = yield* setUp()
      yield* Effect.all([t.slow("a", 100), t.slow("b", 100)])
      expect(yield* during(200, t.read({ hedgeAfter: Infinity }))).toEqual(["a", 100])
      expect(yield* t.sent).toEqual([1, 0])
      yield* t.slow("a", 0)
      expect(yield* during(200, t.read({ hedgeAfter: "40 millis" }))).toEqual(["a", 40])
    })
  )

  it.scoped("waits for the observed percentile, and follows it when reads slow down", () =>
    Effect.gen(function* () {
      const t = yield* setUp({ hedgeAfter: { percentile: 90 } }, { database: { maxConnections: 100 } })
      const script = (delay) =>
        Effect.forEach(["a", "b"], (who) => t[who].on("who", () => ({ rows: [{ who }], delay: delay() })))
      const observe = (scale) => {
        let read = 0
        return Effect.zipRight(
          script(() => (read++ % 10 === 0 ? 8 : 4) * scale),
          during(100, Effect.all(Effect.replicate(t.read(), 100), { concurrency: "unbounded" }))
        )
      }
      const stalled = Effect.gen(function* () {
        const delays = [1000, 0]
        yield* script(() => delays.shift())
        return (yield* during(1000, t.read()))[1]
      })
      yield* observe(1)
      expect(yield* t.hedges).toEqual([0, 0, 0])
      expect(yield* stalled).toBe(5)
      yield* observe(5)
      expect(yield* stalled).toBe(21)
    })
  )

  it.scoped("works on the ordinary path, under a transformer", () =>
    Effect.gen(function* () {
      const t = yield* setUp()
      yield* t.slow("a", Infinity)
      const read = Statement.withTransformer(t.read(), (self, sql) => Effect.succeed(sql`/* seen */ ${self}`))
      expect(yield* during(100, read)).toEqual(["b", 10])
      expect(yield* t.a.killed).toMatchObject([{ sql: "/* seen */ SELECT who" }])
    })
  )
})

describe("the budget", () => {
  for (const concurrency of [1, 100]) {
    it.scoped(`holds to 5% when every read is slow, ${concurrency} at a time`, () =>
      Effect.gen(function* () {
        const total = concurrency === 1 ? 60 : 100
        const t = yield* setUp({ hedgeBudget: undefined }, { database: { maxConnections: 100 } })
        yield* Effect.all([t.slow("a", 20), t.slow("b", 20)])
        yield* during(2000, Effect.all(Effect.replicate(t.read(), total), { concurrency }))
        const [a, b] = yield* t.sent
        expect(a + b).toBe(total * 1.05)
        expect(yield* t.hedges).toEqual([0, total * 0.05, total * 0.95])
      })
    )
  }

  it.scoped("is not saved up for a burst", () =>
    Effect.gen(function* () {
      const t = yield* setUp({ hedgeBudget: undefined }, { database: { maxConnections: 100 } })
      yield* t.reads(1000)
      yield* Effect.all([t.slow("a", 20), t.slow("b", 20)])
      yield* during(100, Effect.all(Effect.replicate(t.read(), 50), { concurrency: "unbounded" }))
      expect(yield* t.hedges).toEqual([0, 20, 30])
    })
  )

  it("holds from the first read, and in any 400 in a row, in whatever order hedges become due", () => {
    const run = FastCheck.tuple(FastCheck.nat(900), FastCheck.nat(600), FastCheck.boolean())
    const property = FastCheck.property(FastCheck.array(run, { maxLength: 6 }), (runs) => {
      const allowance = new Allowance(0.05)
      const hedged = []
      for (const [calm, burst, reversed] of runs) {
        const reads = Array.from({ length: calm + burst }, () => allowance.count())
        const slow = reads.slice(calm)
        hedged.push(...(reversed ? slow.reverse() : slow).filter((read) => allowance.take(read)))
        expect(hedged.length * 20).toBeLessThanOrEqual(reads.at(-1) ?? Infinity)
      }
      hedged.sort((a, b) => a - b)
      expect(hedged.filter((read, index) => hedged[index + 20] - read < 400)).toEqual([])
    })
    FastCheck.assert(property, { seed: 1 })
  })

  it("is all there to be used, however long the set lives", () => {
    const allowance = new Allowance(0.05)
    const hedged = Array.from({ length: 100_000 }, () => allowance.take(allowance.count()))
    expect(hedged.filter(Boolean)).toHaveLength(5000)
    expect(allowance.take(1)).toBe(false)
  })

  it.scoped("of zero hedges nothing, and still fails over", () =>
    Effect.gen(function* () {
      const t = yield* setUp({ hedgeBudget: 0 })
      yield* t.a.on("who", { delay: 50, drop: "statement" })
      expect(yield* during(100, t.read())).toEqual(["b", 50])
      expect([yield* t.hedges, yield* t.failovers]).toEqual([[0, 0, 1], 1])
    })
  )
})

describe("a failure", () => {
  const faults = {
    "a lost connection": (server) => server.on("who", { drop: "reply" }),
    "a server that is down": (server) => server.down,
    "a full server": (server) => server.faults({ connectionLimit: 0 }),
    "a refused login": (server) => server.faults({ connect: { error: 1045 } }),
    "a login without a grant on the database": (server) => server.faults({ connect: { error: 1044 } }),
    "a login to a database that is not there": (server) => server.faults({ connect: { error: 1049 } }),
    "a shutdown": (server) => server.on("who", { error: 1053 })
  }
  for (const [name, fault] of Object.entries(faults)) {
    it.scoped(`fails over at once from ${name}`, () =>
      Effect.gen(function* () {
        const t = yield* setUp()
        yield* fault(t.a)
        expect(yield* t.read()).toBe("b")
        expect(yield* t.states).toEqual(["failing", "ready"])
      })
    )
  }

  for (const errno of [1064, 1146, 1142, 1044, 1049, 1317, 3024]) {
    it.scoped(`with errno ${errno} is not sent on`, () =>
      Effect.gen(function* () {
        const t = yield* setUp()
        yield* t.a.on("who", { error: errno })
        const [error, took] = yield* during(100, Effect.flip(t.read()))
        expect(error).toMatchObject({ _tag: "SqlError", errno, message: expect.stringMatching(/^Replica "a": /) })
        expect([took, yield* t.sent, yield* t.states]).toEqual([0, [1, 0], ["ready", "ready"]])
      })
    )
  }

  for (const [failing, other, took] of [
    ["a", "b", 60],
    ["b", "a", 50]
  ]) {
    it.scoped(`of ${failing} leaves the read on ${other} to finish`, () =>
      Effect.gen(function* () {
        const t = yield* setUp({}, { count: 3 })
        yield* Effect.all([t[failing].on("who", { delay: 20, error: 1054 }), t.slow(other, 50)])
        expect(yield* during(100, t.read())).toEqual([other, took])
        expect(yield* t.sent).toEqual([1, 1, 0])
      })
    )
  }

  it.scoped("in the SQL is the one reported, and ends failing over", () =>
    Effect.gen(function* () {
      const t = yield* setUp({}, { count: 3 })
      yield* Effect.all([t.a.on("who", { delay: 50, drop: "statement" }), t.b.on("who", { error: 1054 })])
      expect(yield* during(100, Effect.flip(t.read()))).toMatchObject([{ errno: 1054 }, 50])
      expect(yield* t.sent).toEqual([1, 1, 0])
    })
  )

  it.scoped("of every replica asks each once, and the first that is back answers", () =>
    Effect.gen(function* () {
      const t = yield* setUp({}, { count: 3 })
      yield* Effect.forEach([t.a, t.b, t.c], (server) => server.on("who", { drop: "reply" }))
      const error = yield* Effect.flip(t.read())
      expect([error.reason, Database.isRetryable(error), yield* t.sent]).toEqual(["connectionLost", true, [1, 1, 1]])
      yield* t.slow("c", 0)
      expect(yield* t.read()).toBe("c")
    })
  )

  it.scoped("of a full queue moves on, and marks nothing", () =>
    Effect.gen(function* () {
      const t = yield* setUp({}, { database: { maxConnections: 1, maxWaiting: 0 } })
      yield* Effect.all([t.dbs.a.session, t.dbs.b.session])
      expect(yield* Effect.flip(t.read())).toMatchObject({ reason: "overloaded" })
      expect([yield* t.failovers, yield* t.states]).toEqual([1, ["ready", "ready"]])
    })
  )
})

describe("one deadline", () => {
  const stops = {
    "a deadline": Deadline.within(30),
    "a fan-out's deadline": (read) => Fanout.all({ read }, { within: 30 }),
    "a lost race": Effect.raceFirst(Effect.zipRight(Effect.sleep(30), Effect.fail("late")))
  }
  for (const [name, stop] of Object.entries(stops)) {
    it.scoped(`kills both attempts at ${name}`, () =>
      Effect.gen(function* () {
        const t = yield* setUp()
        yield* Effect.all([t.slow("a", Infinity), t.slow("b", Infinity)])
        expect((yield* during(100, Effect.flip(stop(t.read()))))[1]).toBe(30)
        expect([(yield* t.a.killed).length, (yield* t.b.killed).length]).toEqual([1, 1])
      })
    )
  }

  it.scoped("covers a failover", () =>
    Effect.gen(function* () {
      const t = yield* setUp({ hedgeAfter: Infinity })
      yield* Effect.all([t.a.on("who", { delay: 20, drop: "statement" }), t.slow("b", 20)])
      const late = Effect.flip(Deadline.within(t.read(), 30))
      expect(yield* during(100, late)).toMatchObject([{ _tag: "DeadlineExceeded", retryable: true }, 30])
    })
  )

  it.scoped("sends no hedge on its own tick", () =>
    Effect.gen(function* () {
      const t = yield* setUp()
      yield* t.slow("a", Infinity)
      yield* during(100, Effect.flip(Deadline.within(t.read(), 10)))
      expect([yield* t.sent, yield* t.hedges]).toEqual([
        [1, 0],
        [0, 0, 0]
      ])
    })
  )

  it.scoped("does not bind a read in a finalizer", () =>
    Effect.gen(function* () {
      const t = yield* setUp()
      yield* t.slow("a", Infinity)
      const seen = []
      const work = Effect.ensuring(Effect.never, Effect.orDie(Effect.map(t.read(), (who) => seen.push(who))))
      expect((yield* during(100, Effect.flip(Deadline.within(work, 30))))[1]).toBe(40)
      expect(seen).toEqual(["b"])
    })
  )
})

describe("the choice of a replica", () => {
  it.scoped("takes turns among equals, and otherwise prefers the least busy", () =>
    Effect.gen(function* () {
      const t = yield* setUp({}, { count: 3 })
      expect(yield* t.reads(6)).toBe("abcabc")
      yield* Effect.all([t.dbs.a.session, t.dbs.a.session, t.dbs.c.session])
      expect(yield* t.reads(3)).toBe("bbb")
    })
  )

  it.scoped("steps around a failing one, tries it with one read at a time, and takes it back", () =>
    Effect.gen(function* () {
      const t = yield* setUp({ retryAfter: "5 seconds" })
      yield* t.a.on("who", { drop: "reply" })
      expect(yield* t.reads(4)).toBe("bbbb")
      yield* TestClock.adjust(4999)
      yield* t.reads(4)
      expect(yield* t.sent).toEqual([1, 8])
      yield* TestClock.adjust(1)
      yield* Effect.all(Effect.replicate(t.read(), 6), { concurrency: "unbounded" })
      expect(yield* t.sent).toEqual([2, 14])
      yield* t.slow("a", 0)
      yield* TestClock.adjust(5000)
      expect([...(yield* t.reads(4))].sort().join("")).toBe("aabb")
      expect(yield* t.states).toEqual(["ready", "ready"])
    })
  )

  for (const hedgeAfter of [10, Infinity]) {
    it.scoped(`steps around one that never answers, with hedgeAfter ${hedgeAfter}`, () =>
      Effect.gen(function* () {
        const t = yield* setUp({ hedgeAfter })
        yield* t.slow("a", Infinity)
        for (let read = 0; read < 12; read++) yield* during(30, Effect.either(Deadline.within(t.read(), 20)))
        expect([(yield* t.sent)[0], yield* t.states]).toEqual([3, ["failing", "ready"]])
      })
    )
  }

  it.scoped("goes on asking those that are only slow, when all of them are", () =>
    Effect.gen(function* () {
      const t = yield* setUp({ hedgeAfter: Infinity })
      yield* Effect.all([t.slow("a", 25), t.slow("b", 25)])
      for (let read = 0; read < 8; read++) yield* during(30, Effect.either(Deadline.within(t.read(), 20)))
      expect(yield* t.states).toEqual(["failing", "failing"])
      yield* during(30, Deadline.within(t.read(), 28))
      expect((yield* t.sent).reduce((sum, count) => sum + count)).toBe(9)
      expect(yield* t.states).toContain("ready")
    })
  )

  it.scoped("holds nothing against one whose callers left early", () =>
    Effect.gen(function* () {
      const t = yield* setUp()
      yield* Effect.all([t.slow("a", 8), t.slow("b", 8)])
      for (let read = 0; read < 8; read++) yield* during(10, Effect.raceFirst(t.read(), Effect.sleep(2)))
      expect([yield* t.sent, yield* t.states]).toEqual([
        [4, 4],
        ["ready", "ready"]
      ])
    })
  )
})

describe("the lag limit", () => {
  const withLag = (lags: ReadonlyArray<[lag: unknown, more?: FakeServer.Behavior]>) =>
    Effect.gen(function* () {
      const measure = (db: Database.Database) =>
        Effect.map(db.query(db<{ lag: number }>`SELECT lag`), ([row]) => row.lag)
      const t = yield* setUp({ lag: { limit: "2 seconds", measure: (db) => Effect.delay(measure(db), 1) } })
      const lag = (who, lag, more = {}) => t[who].on("lag", { rows: [{ lag }], ...more })
      yield* Effect.all([lag("a", ...lags[0]), lag("b", ...lags[1])])
      return { ...t, lag }
    })

  it.scoped("makes a first read wait for a replica that is within it, and for no other", () =>
    Effect.gen(function* () {
      const t = yield* withLag([
        [0, { delay: Infinity }],
        [0, { delay: 30 }]
      ])
      expect(yield* during(100, t.read())).toEqual(["b", 31])
    })
  )

  it.scoped("keeps reads and hedges from a replica that is behind, until it has caught up", () =>
    Effect.gen(function* () {
      const t = yield* withLag([[3000], [0]])
      yield* t.slow("b", 20)
      expect((yield* during(100, t.reads(3)))[0]).toBe("bbb")
      expect((yield* t.replicas.status)[0]).toEqual({ name: "a", state: "stale", lag: Duration.millis(3000) })
      yield* t.lag("a", 100)
      yield* TestClock.adjust(500)
      expect(yield* t.read()).toBe("a")
    })
  )

  it.scoped("counts the age of a measurement as lag", () =>
    Effect.gen(function* () {
      const t = yield* withLag([[800], [0]])
      yield* TestClock.adjust(100)
      yield* t.lag("a", 0, { delay: Infinity })
      yield* TestClock.adjust(1100)
      expect(yield* t.states).toEqual(["ready", "ready"])
      yield* TestClock.adjust(1)
      expect(yield* t.states).toEqual(["stale", "ready"])
    })
  )

  it.scoped("refuses a read when none is within it, and says why for each", () =>
    Effect.gen(function* () {
      const t = yield* withLag([[Infinity], [0, { error: 1227 }]])
      const [error] = yield* during(100, Effect.flip(t.read()))
      expect([error._tag, error.reason, Database.isRetryable(error)]).toEqual(["Rejected", "stale", true])
      expect(error.message).toMatch(
        /limit of 2s: "a" is not replicating; "b" could not be measured \(Access was denied/
      )
      yield* t.lag("a", "5 seconds")
      yield* TestClock.adjust(500)
      expect((yield* Effect.flip(t.read())).message).toContain('"a" was 5s behind')
    })
  )

  it.scoped("gives up on a silent replica, and kills the measurement", () =>
    Effect.gen(function* () {
      const t = yield* withLag([
        [0, { delay: Infinity }],
        [0, { delay: Infinity }]
      ])
      expect(yield* during(2100, Effect.flip(t.read()))).toMatchObject([{ reason: "stale" }, 2000])
      expect(yield* t.a.killed).toHaveLength(1)
    })
  )

  it.scoped("is measured no more once the set has closed, which wakes a read that waits", () =>
    Effect.gen(function* () {
      const { dbs } = yield* setUp()
      let measured = 0
      const measure = () =>
        Effect.zipRight(
          Effect.sync(() => measured++),
          Effect.never
        )
      const scope = yield* Scope.make()
      const replicas = yield* Scope.extend(Replicas.make(dbs, { lag: { limit: 1000, measure } }), scope)
      const waiting = yield* Effect.fork(Effect.flip(replicas.read(select)))
      yield* TestClock.adjust(10)
      yield* Scope.close(scope, Exit.void)
      expect(yield* Fiber.join(waiting)).toMatchObject({ reason: "closed" })
      yield* TestClock.adjust("1 minute")
      expect(measured).toBe(2)
    })
  )
})

describe("what may be read", () => {
  const wrong = {
    "a write": (db) => db.write(db`UPDATE who`),
    "a plain statement": (db) => db`SELECT who`,
    "a transaction": (db) => db.transaction(select(db)),
    "a read followed by more": (db) => Effect.tap(select(db), db`UPDATE who`),
    nothing: () => undefined,
    "a read on another database": (_, t) => select(t.dbs.b)
  }
  for (const [name, query] of Object.entries(wrong)) {
    it.scoped(`is not ${name}`, () =>
      Effect.gen(function* () {
        const t = yield* setUp()
        const error = yield* Effect.flip(t.replicas.read((db) => query(db, t)))
        expect([error._tag, error.reason, yield* t.sent]).toEqual(["Rejected", "invalid", [0, 0]])
      })
    )
  }

  it.scoped("may be in another schema, and never joins a transaction", () =>
    Effect.gen(function* () {
      const t = yield* setUp({}, { count: 1 })
      yield* t.replicas.read((db) => select(db.schema("tenant")))
      yield* t.dbs.a.transaction(Effect.zipRight(select(t.dbs.a), t.read()))
      const reads = (yield* t.a.statements).filter(({ sql }) => sql === "SELECT who")
      expect(reads.map(({ schema, transaction }) => [schema, transaction !== undefined])).toEqual([
        ["tenant", false],
        ["app", true],
        ["app", false]
      ])
    })
  )

  it.scoped("dies of what its function throws", () =>
    Effect.gen(function* () {
      const t = yield* setUp()
      const cause = yield* Effect.flip(Effect.sandbox(t.replicas.read(() => JSON.parse("{"))))
      expect(Cause.squash(cause)).toBeInstanceOf(SyntaxError)
    })
  )
})

describe("options", () => {
  for (const [options, message] of [
    [{ hedgeBudget: 5 }, "hedgeBudget must be a share from 0 to 1"],
    [{ hedgeBudget: NaN }, "hedgeBudget"],
    [{ hedgeAfter: "soon" }, "hedgeAfter must be a duration"],
    [{ hedgeAfter: { percentile: 0.99 } }, "at least 50 and below 100"],
    [{ hedgeAfter: { percentile: 100 } }, "at least 50 and below 100"],
    [{ retryAfter: Infinity }, "retryAfter must be finite"],
    [{ lag: { limit: 2, measure: () => Effect.succeed(0) } }, "at least 100 milliseconds"]
  ] as const) {
    it.scoped(`refuse ${JSON.stringify(options)}`, () =>
      Effect.gen(function* () {
        const error = yield* Effect.flip(setUp(options))
        expect(error).toMatchObject({ reason: "invalid", message: expect.stringContaining(message) })
      })
    )
  }

  it.scoped("refuse an empty set, and a member that is no Database", () =>
    Effect.gen(function* () {
      expect((yield* Effect.flip(Replicas.make({}))).message).toContain("at least one replica")
      expect((yield* Effect.flip(Replicas.make({ a: undefined }))).message).toBe('Replica "a" is not a Database.')
    })
  )
})
