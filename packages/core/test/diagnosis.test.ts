// Why a deadline passed, on FakeServer. What real servers answer is in the mysql package's diagnosis.test.ts.
import {
  Cleanup,
  type DeadlineExceeded,
  type Diagnosis,
  Fanout,
  Replicas,
  Shards,
  type Work
} from "@effect-fanout/core"
import { FakeServer } from "@effect-fanout/core/testing"
import { expect } from "@effect/vitest"
import { Duration, Effect, Metric, Record, Stream } from "effect"
import * as OnCluster from "./support/cluster.js"
import { logged } from "./support/logged.js"
import { cleanedUp, exceeded, failure, now, setUp, story } from "./support/story.js"

const only = (error: DeadlineExceeded): Work => {
  expect(error.unfinished).toHaveLength(1)
  return error.unfinished[0] as Work
}
const why = (error: DeadlineExceeded) => only(error).diagnosis
const timesOf = ({ time }: Work) => Record.map(time, (one) => Duration.toMillis(one))

const rowLock = (connection: number): Diagnosis.RowLock => ({
  _tag: "RowLock",
  schema: "app",
  table: "stock",
  blocker: { connection, transactionAge: Duration.seconds(3) }
})

const metrics = (name: string, database: string) =>
  Effect.map(Metric.snapshot, (pairs) =>
    pairs
      .filter(({ metricKey }) => metricKey.name === name)
      .map(({ metricKey, metricState }) => {
        const { count, sum } = metricState as { count?: number; sum?: number }
        const labels = Object.fromEntries(metricKey.tags.map(({ key, value }) => [key, value]))
        return { labels, count, sum }
      })
      .filter(({ labels }) => labels.database === database)
  )

story("work says what it was, where it ran and where its time went, and the message holds none of it", function* () {
  const { read, server } = yield* setUp({ name: "shop", maxConnections: 1 })
  yield* server.faults({ connect: { delay: 10 } })
  const error = yield* exceeded(100, Fanout.all([read("SELECT 1 AFTER 20"), read("SELECT 'secret' HANG")]))
  expect(only(error)).toMatchObject({ statement: "SELECT ? HANG", database: "shop", connection: 1 })
  expect(timesOf(only(error))).toEqual({ connecting: 10, queueing: 20, running: 70 })
  expect(error.message).not.toContain("SELECT")
  expect(yield* why(error)).toEqual({ _tag: "Working", state: "executing" })
})

story("each cause can be scripted, and neither the caller nor the KILL waits for the look", function* () {
  const { read, server } = yield* setUp({ name: "causes" })
  const causes = [
    rowLock(99),
    { _tag: "MetadataLock", state: "Waiting for table metadata lock" },
    { _tag: "Working", state: "Creating sort index" },
    { _tag: "Unknown", reason: "grant", message: "No grant." }
  ] as const
  for (const diagnosis of causes) {
    yield* server.once("stock", { delay: Infinity, diagnosis })
    const deadline = (yield* now) + 50
    const error = yield* exceeded(50, read("SELECT * FROM stock"))
    expect(yield* why(error)).toEqual(diagnosis)
    yield* only(error).verdict
    expect([yield* now, (yield* server.kills).at(-1)?.at]).toEqual([deadline, deadline])
  }
  const counted = yield* metrics("fanout_diagnoses", "causes")
  expect(counted.map(({ count, labels }) => `${labels.cause} ${count}`).sort()).toEqual(
    causes.map(({ _tag }) => `${_tag} 1`).sort()
  )
})

story("a blocker in the same pool is given with its last statement and its span", function* () {
  const { db, server, write } = yield* setUp()
  const holder = db.transaction(Effect.zipRight(write("UPDATE stock SET note = 'secret'"), Effect.never))
  yield* Effect.fork(Effect.withSpan(holder, "checkout"))
  yield* Effect.sleep(1)
  yield* server.once("stock", { delay: Infinity, diagnosis: rowLock(1) })
  expect(yield* why(yield* exceeded(50, write("UPDATE stock SET qty = 0")))).toMatchObject({
    blocker: { connection: 1, statement: "UPDATE stock SET note = ?", span: { name: "checkout" } }
  })
})

story("a busy pool names each kind of holder, the longest first", function* () {
  const { db, read, server, write } = yield* setUp({ maxConnections: 4 })
  yield* server.on("numbers", { rows: Array.from({ length: 100 }, (_, n) => ({ n })), rowDelay: 1000 })
  const holders: Array<Effect.Effect<unknown, unknown>> = [
    db.transaction(Effect.zipRight(write("UPDATE a SET b = 1"), Effect.never)),
    Effect.scoped(Effect.zipRight(db.session, Effect.never)),
    Stream.runDrain(db.stream(db`SELECT n FROM numbers`)),
    read("SELECT 7 HANG")
  ]
  for (const holder of holders) yield* Effect.zipRight(Effect.fork(holder), Effect.sleep(10))

  const work = only(yield* exceeded(50, read("SELECT 1")))
  expect([work.connection, timesOf(work)]).toEqual([undefined, { connecting: 0, queueing: 50, running: 0 }])
  const busy = (yield* work.diagnosis) as Diagnosis.PoolBusy
  expect(busy.holders.map((one) => [one.kind, one.statement, one.running, Duration.toMillis(one.heldFor)])).toEqual([
    ["transaction", "UPDATE a SET b = ?", false, 90],
    ["session", undefined, false, 80],
    ["stream", "SELECT n FROM numbers", true, 70],
    ["statement", "SELECT ? HANG", true, 60]
  ])
  const session = only(yield* exceeded(50, db.session))
  expect([session.statement, (yield* session.diagnosis)._tag]).toEqual([undefined, "PoolBusy"])
})

story("a statement behind another on one connection is not given that one's cause", function* () {
  const { db, server } = yield* setUp({ maxConnections: 1 })
  yield* server.on("stock", { delay: Infinity, diagnosis: rowLock(99) })
  const both = (pipeline: boolean) =>
    Fanout.all([db.query(db`SELECT * FROM stock`, { pipeline }), db.query(db`SELECT 1`, { pipeline })])
  for (const work of [both(true), db.transaction(both(false))]) {
    const { unfinished } = yield* exceeded(50, work)
    expect(yield* Effect.forEach(unfinished, ({ diagnosis }) => diagnosis)).toMatchObject([
      { _tag: "RowLock" },
      { _tag: "PoolBusy", holders: [{ statement: "SELECT * FROM stock", running: true }] }
    ])
    yield* cleanedUp
  }
})

story("a statement behind one that may wait for a lock is not said to wait for one too", function* () {
  const { db, server } = yield* setUp()
  yield* server.on("stock", { delay: Infinity, diagnosis: { _tag: "Unknown", reason: "grant", message: "No grant." } })
  const { unfinished } = yield* exceeded(50, db.batch([db`UPDATE stock SET qty = 0`, db`SELECT 1`]))
  expect(yield* Effect.forEach(unfinished, ({ diagnosis }) => diagnosis)).toMatchObject([
    { reason: "grant" },
    { _tag: "PoolBusy" }
  ])
})

story("a batch whose replies are lost gives no statement the cause of another", function* () {
  const { db, read, server } = yield* setUp()
  yield* server.on("stock", { delay: Infinity, diagnosis: rowLock(99) })
  yield* Effect.zipRight(read("SELECT 1"), server.once("first", { replyDelay: Infinity }))
  const { unfinished } = yield* exceeded(50, db.batch([db`SELECT first`, db`UPDATE stock SET qty = 0`]))
  expect(yield* Effect.forEach(unfinished, ({ diagnosis }) => diagnosis)).toMatchObject([
    { reason: "silent" },
    { reason: "silent" }
  ])
})

story("a later deadline is not given the cause that a write had at an earlier one", function* () {
  const { server, write } = yield* setUp()
  yield* server.on("stock", { delay: Infinity, diagnosis: rowLock(99) })
  const inner = Effect.tap(exceeded(10, write("UPDATE stock SET qty = 0")), (error) =>
    Effect.map(why(error), ({ _tag }) => expect(_tag).toBe("RowLock"))
  )
  const { finished } = yield* exceeded(50, Effect.zipRight(inner, Effect.never))
  expect(yield* Effect.forEach(finished, ({ diagnosis }) => diagnosis)).toMatchObject([{ reason: "notRunning" }])
})

story("in a shared round trip, the time of the statements in front counts as waiting", function* () {
  const run = Effect.gen(function* () {
    const { db } = yield* setUp({ slowStatement: 25 })
    yield* db.batch([db`SELECT a AFTER 30`, db`SELECT b AFTER 2`])
    const batch = db.batch([db`SELECT c AFTER 5`, db`SELECT d HANG`, db`SELECT e`])
    expect(
      (yield* exceeded(20, db.transaction(batch, { readOnly: true }))).unfinished.slice(0, 2).map(timesOf)
    ).toEqual([
      { connecting: 0, queueing: 5, running: 15 },
      { connecting: 0, queueing: 20, running: 0 }
    ])
  })
  expect(yield* logged(run)).toMatchObject([
    { waitMillis: 0, runMillis: 30 },
    { waitMillis: 30, runMillis: 2 }
  ])
})

story("work on a replica or a shard is reported under the member's key", function* () {
  const { db } = yield* setUp({ name: "pool" })
  const [replicas, shards] = [yield* Replicas.make({ far: db }), yield* Shards.make({ east: db })]
  const calls: Array<readonly [string, Effect.Effect<unknown, unknown>]> = [
    ["far", replicas.read((one) => one.query(one`SELECT HANG`))],
    ["far", replicas.run(db`SELECT HANG`)],
    ["east", shards.scatter((one) => one`SELECT HANG`)],
    ["east", shards.scatter(() => shards.client`SELECT HANG`)],
    ["pool", db`SELECT HANG`]
  ]
  for (const [name, call] of calls) expect(only(yield* exceeded(50, call)).database).toBe(name)
})

story("a statement that went with BEGIN is not said to wait for it when only the network is slow", function* () {
  const { db, read, server, write } = yield* setUp()
  yield* read("SELECT 1")
  yield* server.silence
  const { unfinished } = yield* exceeded(50, db.transaction(write("UPDATE a SET b = 1")))
  const update = unfinished.find(({ writes }) => writes) as Work
  expect(yield* update.diagnosis).toMatchObject({ _tag: "Unknown", reason: "silent" })
  expect(timesOf(update).running).toBe(50)
})

story("it is Unknown while connecting, on a silent server, and where the server is not running it", function* () {
  const { read, server } = yield* setUp()
  yield* server.faults({ connect: { delay: 80 } })
  const connecting = only(yield* exceeded(50, read("SELECT 1")))
  expect(timesOf(connecting)).toEqual({ connecting: 50, queueing: 0, running: 0 })
  expect(yield* connecting.diagnosis).toMatchObject({ _tag: "Unknown", reason: "connecting" })
  yield* Effect.sleep(50)

  for (const slow of [{ sendDelay: 80 }, { replyDelay: 80 }]) {
    yield* server.once("stock", slow)
    expect(yield* why(yield* exceeded(50, read("SELECT * FROM stock")))).toMatchObject({ reason: "notRunning" })
    yield* Effect.sleep(100)
  }
  yield* server.silence
  expect(yield* why(yield* exceeded(50, read("SELECT HANG")))).toMatchObject({ _tag: "Unknown", reason: "silent" })
})

story("a cluster tells of its primary's pool", function* () {
  const { fake, primary, readPrimary } = yield* OnCluster.setUp({ maxConnections: 1 })
  yield* fake.on("UPDATE", { delay: Infinity })
  yield* readPrimary
  const update = primary.write(primary`UPDATE t SET n = 1`)
  const { unfinished } = yield* exceeded(50, Fanout.all([update, update]))
  expect(yield* Effect.forEach(unfinished, ({ diagnosis }) => diagnosis)).toMatchObject([
    { _tag: "Working" },
    { _tag: "PoolBusy", holders: [{ statement: "UPDATE t SET n = ?" }] }
  ])
})

story("a wait for a change of schema is not blamed on the pool's holders", function* () {
  const { db, read, server } = yield* setUp()
  yield* Effect.zipRight(Effect.fork(read("SELECT HANG")), read("SELECT 1 AFTER 1"))
  yield* server.silence
  expect(yield* why(yield* exceeded(50, db.schema("other")`SELECT 1`))).toMatchObject({ reason: "connecting" })
})

story("a wait for a member to catch up is not blamed on the last holder of its connection", function* () {
  const { a, cluster, primary, write } = yield* OnCluster.setUp({}, { servers: ["a"] })
  const after = yield* Effect.zipRight(write, cluster.position)
  yield* a.silence
  const read = cluster.replicas.read(() => OnCluster.select(primary), { after })
  expect(yield* why(yield* exceeded(50, read))).toMatchObject({ reason: "connecting" })
})

story("every clean-up policy gets a diagnosis, except on a host that allows no look", function* () {
  const { db } = yield* setUp()
  for (const cleanup of [Cleanup.drain(), Cleanup.close()]) {
    expect((yield* why(yield* exceeded(50, db.query(db`SELECT HANG`, { cleanup }))))._tag).toBe("Working")
  }
  const host = yield* FakeServer.make({ cancelMode: "none", script: [["SELECT", { delay: 80 }]] })
  const other = yield* host.database()
  expect(yield* why(yield* exceeded(50, other`SELECT 1`))).toMatchObject({ reason: "unsupported" })
})

story("db.client.operation.duration is in seconds, by system and error", function* () {
  const { read } = yield* setUp({ name: "durations" })
  yield* Effect.all([read("SELECT 1 AFTER 250"), failure("SqlError", read("SELECT AFTER 500 FAIL 1054"))])
  const labels = { database: "durations", unit: "s", "db.system.name": "mysql" }
  const series = yield* metrics("db.client.operation.duration", "durations")
  expect(series.sort((a, b) => Number(a.sum) - Number(b.sum))).toEqual([
    { labels, count: 1, sum: 0.25 },
    { labels: { ...labels, "db.response.status_code": "1054", "error.type": "1054" }, count: 1, sum: 0.5 }
  ])
})

story("slowStatement logs one line for each statement that takes longer, its wait included", function* () {
  const run = Effect.gen(function* () {
    const { read, server } = yield* setUp({ name: "shop", maxConnections: 1, slowStatement: "500 millis" })
    yield* server.on("scan", { delay: 200, rows: [{ n: 1 }, { n: 2 }] })
    yield* Fanout.all([read("SELECT 1 AFTER 400"), read("SELECT scan WHERE a = 'secret'")])
    yield* exceeded(700, read("SELECT HANG"))
    yield* cleanedUp
  })
  expect(yield* logged(run)).toEqual([
    { statement: "SELECT scan WHERE a = ?", database: "shop", waitMillis: 400, runMillis: 200, rows: 2 },
    { statement: "SELECT HANG", database: "shop", waitMillis: 0, runMillis: 700, error: "1317" }
  ])
})

story("a flood of slow statements is summed up, also when the database closes first", function* () {
  for (const stays of [20_000, 0]) {
    const run = Effect.gen(function* () {
      const { read } = yield* setUp({ maxConnections: 100, slowStatement: 5 })
      yield* Fanout.forEach(Array.from({ length: 100 }), (_, index) => read(`SELECT 1 AFTER ${10 + index}`))
      yield* Effect.sleep(stays)
    })
    const lines = yield* logged(run)
    expect(lines).toHaveLength(11)
    expect(lines.at(-1)).toMatchObject({ omitted: 90, runMillis: 109 })
  }
})
