// What the server limits, and what the driver bounds itself.
import { describe, expect, it } from "@effect/vitest"
import { Effect, Fiber, Stream } from "effect"
import { createConnection } from "node:net"
import { LocalServer } from "../../src/testing/index.js"
import { eventually, flavor, freshDatabase, freshDatabaseOn, queryAt, server } from "../support/index.js"
import { makeDatabase, shop } from "../support/shop.js"
import { linkTo } from "./support.js"

const megabyte = 2 ** 20
const upTo = (length: number) => Array.from({ length }, (_, index) => index)

describe("max_allowed_packet", () => {
  const small = Effect.gen(function* () {
    const site = yield* freshDatabaseOn(yield* LocalServer.make({ flavor, args: ["--max-allowed-packet=64K"] }))
    yield* site.admin("CREATE TABLE t (v LONGBLOB)")
    return site
  })

  it.scopedLive("refuses what is over it with the cause, takes what is under it, and keeps the connection", () =>
    Effect.gen(function* () {
      const site = yield* small
      const db = yield* makeDatabase({ url: site.url, maxConnections: 1 })
      const before = yield* db`SELECT CONNECTION_ID() AS id`
      for (const value of ["x".repeat(megabyte), "é".repeat(40_000), Buffer.alloc(20 * megabyte)]) {
        const insert = db`INSERT INTO t VALUES (${value})`
        const attempts: Array<Effect.Effect<unknown, unknown>> = [
          db.write(insert),
          db.transaction(insert),
          insert.unprepared
        ]
        for (const attempt of attempts) {
          expect(yield* Effect.flip(attempt)).toMatchObject({
            _tag: "SqlError",
            errno: 1153,
            retryable: false,
            message: expect.stringContaining("max_allowed_packet")
          })
        }
      }
      expect(yield* db`SELECT CONNECTION_ID() AS id`).toEqual(before)
      expect(yield* site.admin("SELECT * FROM t")).toEqual([])

      const { events, send } = yield* linkTo({ url: site.url })
      const ways = [
        (text) => send("DO ?", [text]),
        (text) => send("DO ?", [text], { prepared: false }),
        (text) => send(`DO '${text}'`)
      ]
      for (const way of ways) {
        const replies = yield* Effect.forEach(upTo(40), (n) => way("x".repeat(65_500 + n)))
        expect([...new Set(replies.map(({ fate = "taken" }) => fate))]).toEqual(["taken", "unsent"])
      }
      expect(events).not.toContain("lost")
    })
  )
})

describe("a statement that cannot be prepared goes as text", () => {
  it.scopedLive("with 70,000 values", () =>
    Effect.gen(function* () {
      const { db, orders } = yield* shop()
      const ids = upTo(70_000)
      expect(yield* db.query(db`SELECT id FROM stock WHERE id IN ${db.in(ids)}`)).toHaveLength(3)
      const done = yield* db.write(db`INSERT INTO orders ${db.insert(ids.map((id) => ({ id })))}`)
      expect([done.affectedRows, (yield* orders).length]).toEqual([70_000, 70_000])
    })
  )

  it.scopedLive("when max_prepared_stmt_count is used up, and runs once", () =>
    Effect.gen(function* () {
      const on = yield* LocalServer.make({ flavor, args: ["--max-prepared-stmt-count=2"] })
      const { db, orders } = yield* shop({ on, maxConnections: 1 })
      for (const id of upTo(5)) yield* db.unsafe(`INSERT INTO orders VALUES (? + ${id})`, [0])
      expect(yield* orders).toEqual(upTo(5))

      yield* queryAt(on.rootUrl, "SET GLOBAL max_prepared_stmt_count = 0")
      const text = "'); DROP TABLE orders; -- \\"
      expect(yield* db.query(db`SELECT ${text} AS v`)).toEqual([{ v: text }])
      expect([...(yield* Stream.runCollect(db.stream(db`SELECT ${text} AS w`)))]).toEqual([{ w: text }])
    })
  )

  it.scopedLive("but not one that fails with the same number after it has written", () =>
    Effect.gen(function* () {
      const { db, column, site } = yield* shop()
      yield* site.admin(`CREATE PROCEDURE p() BEGIN
        UPDATE stock SET qty = qty - 1 WHERE id = 1; SIGNAL SQLSTATE '42000' SET MYSQL_ERRNO = 1461; END`)
      expect(yield* Effect.flip(db.write(db`CALL p()`))).toMatchObject({ errno: 1461, retryable: false })
      expect(yield* column("SELECT qty FROM stock WHERE id = 1")).toEqual([9])
    })
  )
})

it.scopedLive("P10: few large prepared statements are kept, and they push no small one out", () =>
  Effect.gen(function* () {
    const { text, value } = yield* linkTo({ url: (yield* freshDatabase).url })
    const status = (name) => Effect.map(text(`SHOW SESSION STATUS LIKE '${name}'`), ([row]) => Number(row.Value))
    // A value in a column without an alias makes each of these go prepared.
    yield* value("SELECT ?", ["a"])
    for (const extra of upTo(30)) {
      const ids = upTo(2000 + extra)
      expect(yield* value(`SELECT 5 IN (${ids.map(() => "?").join()})`, ids)).toBe(1)
    }
    yield* value("SELECT ?", ["a"])
    expect([yield* status("Com_stmt_prepare"), yield* status("Com_stmt_close")]).toEqual([31, 25])
  })
)

it.scopedLive.each([false, true])("P10: a stalled stream of 1 MB rows reads few ahead (compressed: %s)", (compress) =>
  Effect.gen(function* () {
    const site = yield* freshDatabase
    yield* site.admin("CREATE TABLE t (n INT PRIMARY KEY); INSERT INTO t VALUES ?", [upTo(200).map((n) => [n])])
    let decoded = 0
    const typeCast = (field, next) => ((decoded += Number(field.name === "filler")), next())
    let socket
    // The kill connection opens first, so the last socket is the stream's.
    const stream = () => (socket = createConnection(server.port, server.host))
    const db = yield* makeDatabase({ url: site.url, poolConfig: { compress, stream, typeCast } })
    yield* db.ready
    let given = 0
    socket.on("data", ({ length }) => (given += length))
    const rows = db.stream(db`SELECT REPEAT(MD5(n), ${megabyte / 32}) AS filler FROM t`)
    const stalled = yield* Effect.fork(Stream.runForEach(rows, () => Effect.never))
    // Compressed, the whole result fits in the socket's buffers.
    const isOver = (found) => found.length === 0 || /sending to client|writing to net/i.test(found[0].state)
    yield* Effect.repeatN(
      eventually(site.running, (found) => decoded > 0 && isOver(found)),
      20
    )
    expect(decoded).toBeLessThanOrEqual(10)
    // A compressed row takes under 3 kB.
    expect(given).toBeLessThan(12 * (compress ? 3000 : megabyte))
    yield* Fiber.interrupt(stalled)
  })
)
