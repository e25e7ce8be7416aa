// Reads that share a connection.
import { Fanout } from "@effect-fanout/core"
import { expect, it } from "@effect/vitest"
import { Effect, Redacted } from "effect"
import { createConnection } from "node:net"
import { Readable } from "node:stream"
import { LocalServer } from "../../src/testing/index.js"
import { standIn } from "../hosts/standIn.js"
import { flavor, freshDatabase, server } from "../support/index.js"
import { expire, makeDatabase, shop } from "../support/shop.js"
import { linkTo } from "./support.js"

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

it.scopedLive.each(["prepared", "text"])("eight %s reads take one write, and eight without pipeline", (protocol) =>
  Effect.gen(function* () {
    const { url } = yield* freshDatabase
    expect(yield* writesOfEight(url, server.port, { protocol }, pipeline)).toBe(1)
    expect(yield* writesOfEight(url, server.port, { protocol }, {})).toBe(8)
  })
)

it.scopedLive("behind a proxy that reads the protocol they go one at a time", () =>
  Effect.gen(function* () {
    const { url } = yield* standIn((yield* freshDatabase).url, { shares: true })
    const port = Number(new URL(Redacted.value(url)).port)
    expect(yield* writesOfEight(url, port, {}, pipeline)).toBe(8)
  })
)

it.scopedLive.each([{}, { maxPreparedStatements: 1 }, { poolConfig: { compress: true } }, { protocol: "text" }])(
  "each reply belongs to its own read, with %j",
  (options) =>
    Effect.gen(function* () {
      const { events, link, start, value } = yield* linkTo({ url: (yield* freshDatabase).url, ...options })
      const reads: Array<[string, Array<unknown>, object]> = [
        ["SELECT ? AS v", [1], { raw: [{ v: 1 }] }],
        ["SELECT nope", [], { fate: "answered", errno: 1054 }],
        ["SELECT ? AS v", ["é"], { raw: [{ v: "é" }] }],
        ["SELECT (SELECT 1 UNION SELECT ?) AS v", [2], { fate: "answered", errno: 1242 }],
        ["SELECT ? AS v", [new Map()], { fate: "unsent" }],
        ["SELECT LENGTH(?) AS v", ["x".repeat(100_000)], { raw: [{ v: 100_000 }] }],
        ["SELECT 'é' AS v", [], { raw: [{ v: "é" }] }],
        ["SELECT ? AS v", [3], { raw: [{ v: 3 }] }]
      ]
      for (const maxRows of [Infinity, Infinity, 5]) {
        const replies = reads.map(([sql, values]) => start(sql, values, { pipelined: true, maxRows }))
        expect(yield* Effect.all(replies)).toMatchObject(reads.map(([, , expected]) => expected))
      }
      expect([yield* value("SELECT 7"), link.inTransaction, events.includes("lost")]).toEqual([7, false, false])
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

it.scopedLive("LOAD DATA LOCAL works on a connection that has pipelined", () =>
  Effect.gen(function* () {
    const on = yield* LocalServer.make({ flavor, args: ["--local-infile=1"] })
    const poolConfig = { infileStreamFactory: () => Readable.from([Buffer.from("1\n2\n")]) }
    const { db, orders } = yield* shop({ on, poolConfig, maxConnections: 1 })
    yield* Fanout.all(eight.map((n) => db.query(db`SELECT ${n}`, pipeline)))
    yield* db`LOAD DATA LOCAL INFILE 'orders' INTO TABLE orders`.unprepared
    expect(yield* orders).toEqual([1, 2])
  })
)
