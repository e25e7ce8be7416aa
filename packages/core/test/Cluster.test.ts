import { Cluster, Database, Deadline, Fanout, Shards } from "@effect-fanout/core"
import { makeCluster } from "@effect-fanout/core/internal"
import { FakeCluster, FakeServer } from "@effect-fanout/core/testing"
import * as Reactivity from "@effect/experimental/Reactivity"
import { SqlClient } from "@effect/sql/SqlClient"
import { describe, expect } from "@effect/vitest"
import { Effect, Exit, Fiber, Scope } from "effect"
import { inspect } from "node:util"
import { serverOf } from "../dist/testing/internal/server.js"
import { driverOf } from "./support/link.js"
import { select, setUp } from "./support/cluster.js"
import { cleanedUp, failure, now, story } from "./support/story.js"

/** Unlike `promote`, it leaves the server behind. */
const wakeWritable = (server: FakeServer.FakeServer) => Effect.sync(() => (serverOf(server).replica = false))

describe("finding the primary", () => {
  story("writes go to the writable server, wherever it is in the list, and reads to the others", function* () {
    const { applied, fake, read, roles, write } = yield* setUp()
    yield* fake.promote("b")
    yield* Effect.sleep(250)
    yield* write
    expect(yield* applied).toBe("b")
    expect(yield* roles).toEqual(["replica", "primary", "replica"])
    expect((yield* Effect.replicateEffect(read(), 4)).map(({ name }) => name).join("")).toBe("acac")
  })

  story("the layer provides the primary as SqlClient", function* () {
    yield* Effect.gen(function* () {
      const sql = yield* SqlClient
      yield* sql.withTransaction(sql`INSERT INTO t VALUES (1)`)
      expect(sql).toBe((yield* Cluster.Cluster).primary)
      expect(yield* (yield* FakeCluster.FakeCluster).servers.a.applied).toHaveLength(1)
    }).pipe(Effect.provide(FakeCluster.layer({ script: [["INSERT", {}]] })))
  })

  story("a server that is silent at the start costs half a second", function* () {
    const { b, fake } = yield* setUp()
    yield* b.silence
    const { primary } = yield* fake.cluster()
    yield* primary`INSERT INTO t VALUES (1)`
    expect(yield* now).toBe(500)
  })

  story("slow logins are waited for, also after a lost connection", function* () {
    const fake = yield* FakeCluster.make({ servers: ["a"], script: [["INSERT", {}]] })
    yield* fake.servers.a.faults({ connect: { delay: 3000 } })
    const { primary } = yield* fake.cluster()
    // The watching connection logs in first, and then the pool's.
    yield* primary`INSERT INTO t VALUES (1)`
    expect(yield* now).toBe(6000)
    yield* Effect.all([fake.servers.a.cut(), Effect.sleep(1), primary`INSERT INTO t VALUES (2)`])
    expect(yield* now).toBe(12_000)
  })

  story("ready waits for a first login that is slow", function* () {
    const fake = yield* FakeCluster.make({ servers: ["a", "b"] })
    yield* fake.servers.a.faults({ connect: { delay: 800 } })
    yield* (yield* fake.cluster()).primary.ready
    expect(yield* now).toBe(1600)
  })

  story("ready outlasts the loss of the watching connection", function* () {
    const { a, primary, write } = yield* setUp()
    yield* Effect.all([write, a.faults({ connect: { delay: 50 } }), a.cut({ connection: 1 }), Effect.sleep(1)])
    yield* primary.ready
    expect(yield* now).toBe(1)
    yield* Effect.all([Effect.sleep(99), a.cut(), Effect.sleep(1), primary.ready])
    expect(yield* now).toBe(200)
  })

  story("ready gives up on a first login after connectTimeout", function* () {
    const fake = yield* FakeCluster.make({ servers: ["a", "b"] })
    yield* fake.servers.a.silence
    const { primary } = yield* fake.cluster({ connectTimeout: 2000 })
    expect([(yield* failure("Rejected", primary.ready)).detail, yield* now]).toEqual(["noPrimary", 2000])
    yield* failure("Rejected", primary.ready)
    expect(yield* now).toBe(2000)
  })

  story("a password that every server refuses is reported at once", function* () {
    const { a, b, c, fake } = yield* setUp()
    for (const server of [a, b, c]) yield* server.faults({ connect: { error: 1045 } })
    const { primary } = yield* fake.cluster()
    expect((yield* failure("SqlError", primary.write(primary`INSERT INTO t VALUES (1)`))).errno).toBe(1045)
    expect(yield* now).toBe(0)
  })

  for (const connect of [{ error: 1040 }, { error: 1045 }, { drop: true }, { delay: Infinity }]) {
    story(`losing the watching connection costs no write while a login meets ${inspect(connect)}`, function* () {
      const { a, applied, fake, write } = yield* setUp()
      yield* Effect.all([write, a.faults({ connect }), a.cut({ connection: 1 })])
      yield* Effect.replicateEffect(Effect.delay(write, 100), 30)
      expect([yield* applied, yield* now]).toEqual(["a".repeat(31), 3000])
      yield* Effect.all([fake.promote("b"), Effect.sleep(600), write])
      expect(yield* applied).toBe(`${"a".repeat(31)}b`)
    })
  }

  story("a primary whose pool cannot log in is asked a bounded number of times", function* () {
    const { a, cluster, write } = yield* setUp()
    yield* Effect.all([cluster.status, a.faults({ connect: { drop: true } })])
    expect((yield* failure("SqlError", write)).retryable).toBe(true)
    expect(yield* now).toBeLessThan(100)
  })

  for (const writes of [0, 1]) {
    story(`a replaced member of a group that wakes up writable causes no gap (${writes} writes later)`, function* () {
      const { a, applied, fake, read, write } = yield* setUp({}, { replication: "group" })
      yield* Effect.all([write, fake.lag("a", Infinity), a.silence, fake.promote("b"), Effect.sleep(12_000)])
      yield* Effect.replicateEffect(write, writes)
      yield* Effect.all([a.heal, wakeWritable(a)])
      yield* Effect.replicateEffect(Effect.delay(write, 100), 30)
      expect([yield* applied, yield* now]).toEqual([`a${"b".repeat(30 + writes)}`, 15_000])
      expect([(yield* read()).name, (yield* read()).name]).toEqual(["c", "c"])
    })
  }

  story("a member of a multi-primary group that takes over first applies this process's writes", function* () {
    const { a, fake, readPrimary, write } = yield* setUp({}, { replication: "multiPrimary" })
    yield* Effect.all([fake.lag("b", 300), write, a.down, Effect.sleep(1)])
    expect([yield* readPrimary, yield* now]).toEqual([{ name: "b", writes: 1 }, 300])
  })

  story("a multi-primary group gets its writes on one member, until that one fails", function* () {
    const { a, applied, roles, write } = yield* setUp({}, { replication: "multiPrimary" })
    yield* Effect.replicateEffect(write, 2)
    expect(yield* roles).toEqual(["primary", "writable", "writable"])
    yield* a.down
    yield* Effect.delay(write, 1)
    yield* a.heal
    yield* Effect.delay(write, 2000)
    expect(yield* applied).toBe("aabb")
  })

  story("refuses options that cannot work", function* () {
    const driver = driverOf(yield* FakeServer.make())
    const refusal = (servers, options = {}) =>
      Effect.map(
        failure("Rejected", Effect.provide(makeCluster(servers, options), Reactivity.layer)),
        ({ message }) => message
      )
    expect(yield* refusal({})).toContain("at least one server")
    expect(yield* refusal({ a: { driver }, b: { driver, options: { maxConnections: 0 } } })).toMatch(/"b": maxConn/)
    expect(yield* refusal({ a: { driver }, b: { driver, options: { ledger: true } } })).toContain("differ in ledger")
    expect(yield* refusal({ a: { driver } }, { catchUp: Infinity })).toContain("catchUp")
  })
})

describe("a failover", () => {
  for (const fault of ["demoted", "down", "silence"] as const) {
    for (const election of [0, 130, 3000]) {
      story(`resumes writes within a second, after the primary was ${fault} for ${election} ms`, function* () {
        const { a, applied, fake, roles, write } = yield* setUp()
        yield* write
        yield* Effect.sleep(1010)
        yield* fault === "demoted" ? fake.promote() : a[fault]
        const writes = yield* Effect.fork(Effect.all([write, write, write], { concurrency: 3 }))
        yield* Effect.sleep(election)
        yield* fake.promote("b")
        yield* Fiber.join(writes)
        expect((yield* now) - 1010 - election).toBeLessThanOrEqual(700)
        expect(yield* applied).toBe("abbb")

        yield* Effect.zipRight(a.heal, cleanedUp)
        expect(yield* roles).toEqual(["replica", "primary", "replica"])
        yield* fake.promote("a")
        yield* write
        expect(yield* applied).toBe("aabbb")
      })
    }
  }

  story("does not send again a write that a silent primary may have run", function* () {
    const { a, applied, b, fake, write } = yield* setUp()
    yield* write
    yield* a.once("INSERT", { delay: 10 })
    const fiber = yield* Effect.fork(write)
    yield* Effect.delay(a.silence, 1)
    yield* Effect.delay(fake.promote("b"), 20)
    yield* failure("OutcomeUnknown", Fiber.join(fiber))
    expect(yield* now).toBeLessThan(1000)
    expect([yield* applied, yield* b.statements]).toEqual(["aa", []])
  })

  for (const replication of ["asynchronous", "group"] as const) {
    for (const step of ["BEGIN", "INSERT", "COMMIT"]) {
      story(`frees the caller of a transaction whose ${step} meets a silent primary (${replication})`, function* () {
        const { a, applied, fake, primary, write } = yield* setUp({ ledger: true }, { replication })
        const before = (next: string) => (next === step ? a.silence : Effect.void)
        yield* Effect.zipRight(primary.transaction(write), before("BEGIN"))
        const fiber = yield* Effect.fork(primary.transaction(Effect.all([before("INSERT"), write, before("COMMIT")])))
        yield* Effect.delay(fake.promote("b"), 20)
        yield* Effect.flip(Fiber.join(fiber))
        yield* primary.transaction(write)
        expect(yield* now).toBeLessThanOrEqual(700)
        expect(yield* applied).toBe("ab")
      })
    }
  }

  story("does not send again a procedure that was refused halfway", function* () {
    const { b, fake, primary, write } = yield* setUp()
    yield* write
    yield* fake.on("CALL", { error: 1290 })
    yield* fake.promote("b")
    expect((yield* failure("SqlError", primary.write(primary`CALL steps()`))).retryable).toBe(false)
    expect(yield* b.statements).toEqual([])
  })

  story("gives up on a write that a writable server keeps refusing", function* () {
    const { a, write } = yield* setUp()
    yield* a.on("INSERT", { error: 1290 })
    expect((yield* failure("SqlError", write)).errno).toBe(1290)
    expect(yield* a.statements).toHaveLength(3)
  })

  story("never moves a transaction, and its retry runs on the new primary", function* () {
    const { applied, b, fake, primary, write } = yield* setUp()
    const work = primary.transaction(Effect.all([write, fake.promote("b"), write]))
    expect(Database.isRetryable(yield* Effect.flip(work))).toBe(true)
    expect([yield* applied, yield* b.statements]).toEqual(["", []])
    yield* work
    expect(yield* applied).toBe("bb")
  })

  for (const [drop, outcome] of [
    ["reply", "a"],
    ["statement", ""]
  ] as const) {
    story(`in a group, lets the new primary settle a COMMIT whose ${drop} was lost`, function* () {
      const { a, applied, cluster, fake, primary, read, write } = yield* setUp(
        { ledger: true },
        { replication: "group" }
      )
      yield* fake.lag("c", Infinity)
      yield* a.once("COMMIT", { drop })
      const fiber = yield* Effect.fork(
        primary.transaction(Effect.zipRight(write, a.faults({ connect: { drop: true } })))
      )
      yield* Effect.delay(a.down, 1)
      yield* Effect.delay(fake.promote("b"), 2000)
      const exit = yield* Fiber.await(fiber)
      expect([Exit.isSuccess(exit), yield* applied]).toEqual([drop === "reply", outcome])
      expect((yield* read(yield* cluster.position)).writes).toBe(outcome.length)
    })
  }
})

describe("without a primary", () => {
  for (const [writable, cause] of [
    [[], 'No server is writable. "a" is read-only.'],
    [["a", "b"], '2 servers are writable, outside a multi-primary group. "a" is writable. "b" is writable.']
  ] as const) {
    story(
      `with ${writable.length} writable, writes are refused just before their deadline, and reads go on`,
      function* () {
        const { applied, fake, primary, read, readPrimary, write } = yield* setUp()
        yield* write
        yield* fake.promote(...writable)
        yield* Effect.sleep(1000)
        const error = yield* failure("Rejected", Deadline.within(write, 300))
        expect(error).toMatchObject({ detail: "noPrimary", retryable: true, message: expect.stringContaining(cause) })
        expect(yield* now).toBe(1250)
        expect([(yield* readPrimary).name, (yield* read()).writes]).toEqual(["a", 1])
        expect(yield* primary`SELECT who`).toHaveLength(1)
        yield* failure("Rejected", primary.ready)
        yield* failure("Rejected", primary.transaction(write))
        expect([yield* now, yield* applied]).toEqual([11_250, "a"])
      }
    )
  }

  story("reads of the primary go only to a replica that has this process's writes", function* () {
    const { a, fake, readPrimary, write } = yield* setUp()
    yield* Effect.all([fake.lag("b", Infinity), fake.lag("c", 1000), write, a.down])
    expect(yield* Effect.delay(readPrimary, 1)).toEqual({ name: "c", writes: 1 })
  })

  story("with GTIDs off, reads of the primary go to a replica only if this process has not written", function* () {
    const { a, fake, read, readPrimary, write } = yield* setUp({}, { gtids: false })
    const reader = yield* fake.cluster()
    yield* Effect.all([fake.lag("b", Infinity), fake.lag("c", Infinity), write, a.down, Effect.sleep(1)])
    expect([(yield* read()).writes, yield* select(reader.primary)]).toMatchObject([0, [{ writes: 0 }]])
    yield* Effect.fork(Effect.delay(fake.promote("c"), 1000))
    expect(yield* readPrimary).toEqual({ name: "c", writes: 1 })
  })

  story("reads of the primary go to the replica that is furthest ahead", function* () {
    const { a, fake, write } = yield* setUp()
    const reader = yield* fake.cluster()
    yield* Effect.all([fake.lag("b", Infinity), write, Effect.sleep(250), a.down, Effect.sleep(1)])
    expect(yield* select(reader.primary)).toEqual([{ name: "c", writes: 1 }])
  })

  story("reads of the primary go to no replica that is past the lag limit", function* () {
    const { a, fake, readPrimary } = yield* setUp({ lag: { limit: 1000, measure: () => Effect.succeed(Infinity) } })
    yield* Effect.all([Effect.sleep(1), a.down, Effect.sleep(1), Effect.fork(Effect.delay(fake.promote("c"), 1000))])
    expect((yield* readPrimary).name).toBe("c")
  })

  for (const fault of ["down", "silence"] as const) {
    story(`a shard whose servers are all ${fault} is reported, and not waited for until one is back`, function* () {
      const { a, b, c, cluster, readPrimary } = yield* setUp()
      const shards = yield* Shards.make({ cluster })
      yield* Effect.all([readPrimary, a[fault], b[fault], c[fault], Effect.sleep(1000)])
      expect((yield* failure("Rejected", Deadline.within(readPrimary, 300))).detail).toBe("noPrimary")
      expect(yield* now).toBeLessThanOrEqual(1001)
      expect(yield* shards.status).toMatchObject([{ state: "failing" }])
      yield* Effect.all([a.heal, Effect.sleep(2000)])
      expect([(yield* readPrimary).name, yield* shards.status]).toMatchObject(["a", [{ state: "ready" }]])
    })
  }

  story("a read that takes locks waits for a primary, though it asks to be pipelined", function* () {
    const { fake, primary, write } = yield* setUp()
    yield* Effect.all([write, fake.promote(), Effect.sleep(300)])
    yield* Effect.fork(Effect.delay(fake.promote("c"), 1000))
    const locking = primary.query(primary`SELECT who FOR UPDATE`, { pipeline: true })
    expect(yield* Fanout.all([locking, locking])).toMatchObject([[{ name: "c" }], [{ name: "c" }]])
  })

  for (const sql of ["SELECT who FOR UPDATE", "SELECT who, GET_LOCK('x', 0) FROM t", "SELECT who, next_id()"]) {
    story(`${sql} waits for a primary`, function* () {
      const { fake, primary, write } = yield* setUp()
      yield* Effect.all([write, fake.promote(), Effect.sleep(300)])
      yield* Effect.fork(Effect.delay(fake.promote("c"), 1000))
      expect(yield* primary.unsafe(sql)).toMatchObject([{ name: "c" }])
    })
  }

  story("waiters count in the stats and against maxWaiting, a fan-out as one, and can leave", function* () {
    const { applied, fake, primary, write } = yield* setUp({ maxConnections: 1, maxWaiting: 1 })
    yield* Effect.all([fake.promote(), Effect.sleep(300)])
    const wide = yield* Effect.fork(Fanout.all([write, write, write]))
    const leaver = yield* Effect.fork(write)
    yield* Effect.sleep(1)
    expect((yield* primary.stats).waiting).toBe(4)
    expect((yield* failure("Rejected", write)).reason).toBe("overloaded")
    yield* Effect.all([Fiber.interrupt(leaver), fake.promote("c"), Fiber.join(wide)])
    expect([yield* applied, (yield* primary.stats).waiting]).toEqual(["ccc", 0])
  })
})

describe("closing", () => {
  story("refuses those who wait, cancels what runs, and leaves no connection", function* () {
    const { a, b, c } = yield* Effect.gen(function* () {
      const fake = yield* FakeCluster.make({ script: [["HANG", { delay: Infinity }]] })
      const scope = yield* Scope.make()
      const { primary, replicas } = yield* Scope.extend(fake.cluster(), scope)
      const running = yield* Effect.fork(primary.query(primary`SELECT HANG`))
      yield* Effect.all([Effect.sleep(1), fake.promote(), Effect.sleep(300)])
      const waiting = yield* Effect.fork(primary.write(primary`INSERT`))
      yield* Effect.delay(Scope.close(scope, Exit.void), 1)
      expect((yield* failure("Rejected", Fiber.join(waiting))).message).toContain("closed")
      yield* failure("SqlError", Fiber.join(running))
      expect(
        (yield* failure(
          "Rejected",
          replicas.read((db) => db.query(db`SELECT 1`))
        )).reason
      ).toBe("closed")
      return fake.servers
    })
    for (const server of [a, b, c]) expect([yield* server.running, yield* server.connections]).toEqual([[], []])
  })

  story("gives all servers the same grace period", function* () {
    const { fake } = yield* setUp()
    yield* fake.on("HANG", { delay: Infinity })
    const scope = yield* Scope.make()
    const { primary, replicas } = yield* Scope.extend(fake.cluster({ shutdownGrace: 1000 }), scope)
    const hang = (db: Database.Database) => db.query(db`SELECT HANG`)
    yield* Effect.forEach([hang(primary), replicas.read(hang), replicas.read(hang)], Effect.fork)
    const closing = yield* Effect.fork(Effect.delay(Scope.close(scope, Exit.void), 10))
    expect((yield* failure("Rejected", Effect.delay(select(primary), 20))).reason).toBe("closed")
    yield* Fiber.join(closing)
    expect(yield* now).toBe(1010)
  })

  story("lets a transaction finish in the grace period", function* () {
    const { applied, fake } = yield* setUp()
    const scope = yield* Scope.make()
    const { primary } = yield* Scope.extend(fake.cluster({ shutdownGrace: 1000 }), scope)
    const work = yield* Effect.fork(primary.transaction(Effect.delay(primary`INSERT INTO t VALUES (1)`, 300)))
    yield* Effect.delay(Scope.close(scope, Exit.void), 10)
    yield* Fiber.join(work)
    expect(yield* applied).toBe("a")
  })
})
