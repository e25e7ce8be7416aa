// Reads that share a round trip.
import { Fanout } from "@effect-fanout/core"
import { expect, it } from "@effect/vitest"
import { Effect, Fiber, Redacted } from "effect"
import { createConnection } from "node:net"
import { Readable } from "node:stream"
import { FaultProxy, LocalServer } from "../../src/testing/index.js"
import { standIn } from "../hosts/standIn.js"
import { eventually, flavor, freshDatabase, server } from "../support/index.js"
import { expire, makeDatabase, shop } from "../support/shop.js"

const pipeline = { pipeline: true }
const eight = [1, 2, 3, 4, 5, 6, 7, 8]

/** A `poolConfig` whose sockets count how often they hand bytes to the system. */
const counting = (port: number) => {
  const count = { writes: 0 }
  const stream = () => {
    const socket = createConnection({ host: server.host, port, noDelay: true })
    for (const name of ["_write", "_writev"]) {
      const write = socket[name].bind(socket)
      socket[name] = (...args) => (count.writes++, write(...args))
    }
    return socket
  }
  return { count, poolConfig: { stream } }
}

const writesOfEight = (url, port, options, read) =>
  Effect.gen(function* () {
    const { count, poolConfig } = counting(port)
    const db = yield* makeDatabase({ url, poolConfig, maxConnections: 1, cancel: false, ...options })
    const reads = Fanout.all(eight.map((n) => db.query(db`SELECT ${n} AS n`, read)))
    // The first round prepares the statement. The fewest writes of the next ones leaves out a ping after a pause.
    const rounds = yield* Effect.forEach([0, 1, 2, 3], () =>
      Effect.gen(function* () {
        count.writes = 0
        expect(yield* reads).toEqual(eight.map((n) => [{ n }]))
        return count.writes
      })
    )
    return Math.min(...rounds)
  })

it.scopedLive.each(["prepared", "text"])("eight %s reads take one write, and eight with pipeline: false", (protocol) =>
  Effect.gen(function* () {
    const { url } = yield* freshDatabase
    expect(yield* writesOfEight(url, server.port, { protocol }, pipeline)).toBe(1)
    expect(yield* writesOfEight(url, server.port, { protocol }, { pipeline: false })).toBe(8)
  })
)

it.scopedLive("behind a proxy that reads the protocol they go one at a time", () =>
  Effect.gen(function* () {
    const { url } = yield* standIn((yield* freshDatabase).url, { shares: true })
    const port = Number(new URL(Redacted.value(url)).port)
    expect(yield* writesOfEight(url, port, {}, pipeline)).toBe(8)
  })
)

it.scopedLive("over a slow link, short reads come to share a write unasked, and slow ones never do", () =>
  Effect.gen(function* () {
    const proxy = yield* FaultProxy.make((yield* freshDatabase).url)
    const { count, poolConfig } = counting(Number(new URL(Redacted.value(proxy.url)).port))
    const db = yield* makeDatabase({ url: proxy.url, poolConfig, cancel: false })
    const writes = (read) =>
      Effect.gen(function* () {
        const before = count.writes
        expect(yield* Effect.forEach(eight, read, { concurrency: "unbounded" })).toMatchObject(
          eight.map((n) => [{ n }])
        )
        return count.writes - before
      })
    const slow = writes((n) => db`SELECT ${n} AS n, SLEEP(0.05) AS slept`)
    yield* slow
    yield* proxy.delay("50 millis")
    expect(Math.min(...(yield* Effect.replicateEffect(slow, 4)))).toBeGreaterThanOrEqual(8)
    yield* eventually(
      writes((n) => db`SELECT ${n} AS n`),
      (used) => used === 1
    )
  })
)

it.scopedLive.each([{}, { maxPreparedStatements: 1 }, { poolConfig: { compress: true } }, { protocol: "text" }])(
  "each reply belongs to its own read, with %j",
  (options) =>
    Effect.gen(function* () {
      const db = yield* makeDatabase({ url: (yield* freshDatabase).url, ...options })
      const reads: Array<[string, Array<unknown>, unknown]> = [
        ["SELECT ? AS v", [1], [{ v: 1 }]],
        ["SELECT ? AS v -- the rest of the line", ["é'; --"], [{ v: "é'; --" }]],
        ["SELECT LENGTH(?) AS v;", ["x".repeat(100_000)], [{ v: 100_000 }]],
        ["SELECT (SELECT 1 UNION SELECT ?) AS v", [2], { errno: 1242 }],
        ["SELECT nope", [], { errno: 1054 }],
        ["SELECT ? AS v", [3], [{ v: 3 }]]
      ]
      const all = Fanout.forEach(reads, ([sql, values]) =>
        Effect.catchAll(db.query(db.unsafe(sql, values), pipeline), Effect.succeed)
      )
      const expected = reads.map(([, , answer]) => answer)
      expect([yield* all, yield* db.transaction(all)]).toMatchObject([expected, expected])
    })
)

it.scopedLive("a syntax error does not quote the values of the read behind it", () =>
  Effect.gen(function* () {
    const db = yield* makeDatabase({ url: (yield* freshDatabase).url })
    const [wrong, other] = [db`SELECT 1 FROM FROM`, db`SELECT ${"secret"} AS v`].map((one) => db.query(one, pipeline))
    const [error, rows] = yield* Fanout.all([Effect.flip(wrong), other])
    expect([error, rows]).toMatchObject([{ errno: 1064 }, [{ v: "secret" }]])
    expect(error).toHaveProperty("serverMessage", expect.not.stringContaining("secret"))
  })
)

it.scopedLive("reads behind one that waits for a lock are moved, and those before it are answered", () =>
  Effect.gen(function* () {
    const { db, recovered, rival } = yield* shop()
    const other = yield* rival
    yield* other.query("LOCK TABLES orders WRITE")
    const statements = [db`SELECT 1 AS n`, db`SELECT COUNT(*) AS n FROM orders`, db`SELECT 3 AS n`]
    const answered: Array<unknown> = []
    const reads = statements.map((one) => Effect.map(db.query(one, pipeline), ([{ n }]) => answered.push(n)))
    const fiber = yield* Effect.fork(Fanout.all(reads))
    yield* eventually(Effect.succeed(answered), ({ length }) => length === 2)
    yield* other.query("UNLOCK TABLES")
    yield* Fiber.join(fiber)
    expect(answered).toEqual([1, 3, 0])
    yield* recovered
  })
)

/** The first read must be answered while the second still waits, until `unblock`. */
const passesBlocked = (db, first, blocked, unblock) =>
  Effect.gen(function* () {
    const answered: Array<unknown> = []
    const reads = [first, blocked].map((one) => Effect.map(db.query(one, pipeline), (rows) => answered.push(rows)))
    const fiber = yield* Effect.fork(Fanout.all(reads))
    yield* eventually(Effect.succeed(answered), ({ length }) => length === 1)
    yield* unblock
    yield* Fiber.join(fiber)
    return answered
  })

it.scopedLive("a read with a warning does not wait for a locked one behind it", () =>
  Effect.gen(function* () {
    const { db, recovered, site } = yield* shop()
    const { release } = yield* site.lockTable("orders")
    const answered = yield* passesBlocked(db, db`SELECT 1 / 0 AS n`, db`SELECT id FROM orders`, release)
    expect(answered).toEqual([[{ n: null }], []])
    yield* recovered
  })
)

it.scopedLive("a read does not wait for the columns of another's table, which an ALTER holds", () =>
  Effect.gen(function* () {
    const { db, recovered, rival, site } = yield* shop()
    const { release } = yield* site.lockRows("SELECT * FROM orders")
    const other = yield* rival
    yield* Effect.fork(other.query("ALTER TABLE orders ADD note INT"))
    const state = site.admin("SELECT state AS state FROM information_schema.processlist WHERE id = ?", [other.id])
    yield* eventually(state, ([one]) => /metadata lock/.test(one.state))
    const answered = yield* passesBlocked(db, db`SELECT 1 AS n`, db`SELECT id FROM orders`, release)
    expect(answered).toEqual([[{ n: 1 }], []])
    yield* recovered
  })
)

it.scopedLive("a fan-out in a read-only transaction sees one snapshot, and its reads take one write", () =>
  Effect.gen(function* () {
    const { count, poolConfig } = counting(server.port)
    const { db, site } = yield* shop({ poolConfig, cancel: false })
    const reads = Fanout.forEach([1, 2, 3], (id) => db.query(db`SELECT qty FROM stock WHERE id = ${id}`))
    const twice = Effect.gen(function* () {
      const first = yield* reads
      yield* site.admin("UPDATE stock SET qty = 0")
      const before = count.writes
      expect([yield* reads, count.writes - before]).toEqual([first, 1])
    })
    yield* db.transaction(twice, { readOnly: true })
  })
)

it.scoped("P3: a deadline stops every read of a batch, and the connection is used again", () =>
  Effect.gen(function* () {
    const { db, recovered, running, thread } = yield* shop({ maxConnections: 1 })
    const before = yield* thread
    const nap = (seconds) => db.query(db`SELECT SLEEP(${seconds}) AS slept`, pipeline)
    yield* nap(0)
    yield* expire(Fanout.all([600, 600, 0, 600].map(nap)), running(1))
    yield* recovered
    expect(yield* thread).toBe(before)
  })
)

it.scopedLive("a lost link fails the batch as retryable", () =>
  Effect.gen(function* () {
    const { db, proxy, recovered } = yield* shop()
    const reads = Fanout.all(eight.map((n) => db.query(db`SELECT ${n} AS n`, pipeline)))
    yield* reads
    yield* proxy.dropReply("AS n")
    expect(yield* Effect.flip(reads)).toMatchObject({ reason: "connectionLost", retryable: true })
    yield* recovered
  })
)

it.scopedLive("LOAD DATA LOCAL works on a connection that reads have shared", () =>
  Effect.gen(function* () {
    const on = yield* LocalServer.make({ flavor, args: ["--local-infile=1"] })
    const poolConfig = { infileStreamFactory: () => Readable.from([Buffer.from("1\n2\n")]) }
    const { db, orders } = yield* shop({ on, poolConfig, maxConnections: 1 })
    yield* Fanout.all(eight.map((n) => db.query(db`SELECT ${n}`, pipeline)))
    yield* db`LOAD DATA LOCAL INFILE 'orders' INTO TABLE orders`.unprepared
    expect(yield* orders).toEqual([1, 2])
  })
)
