import { describe, expect, it } from "@effect/vitest"
import { Deferred, Effect, Exit } from "effect"
import { raw } from "mysql2"
import { createConnection } from "node:net"
import { inspect } from "node:util"
import { FaultProxy, LocalServer } from "../../src/testing/index.js"
import { admin, connect, eventually, flavor, freshDatabase, server, type Untyped } from "../support/index.js"
import { linkTo, request, rewriting } from "./support.js"

const prepare = (config = {}) =>
  Effect.gen(function* () {
    const db = yield* freshDatabase
    yield* db.admin("CREATE TABLE t (id BIGINT UNSIGNED PRIMARY KEY AUTO_INCREMENT, v TEXT, b BLOB)")
    yield* db.admin("INSERT INTO t (v) VALUES ('a'), ('b'), ('c')")
    return { db, ...(yield* linkTo({ url: db.url, ...config })) }
  })

const text = { prepared: false }
const digits = "(SELECT 0 AS d UNION ALL SELECT 1 UNION ALL SELECT 2 UNION ALL SELECT 3 UNION ALL SELECT 4)"
/** 15,625 rows of 2 kB: far more than the sockets can buffer. */
const manyRows = `SELECT REPEAT('x', 2000) AS x FROM ${[..."abcdef"].map((name) => `${digits} ${name}`).join()}`

describe.each([Infinity, 100])("with maxRows %s", (maxRows) => {
  it.scopedLive("raw has the shape that mysql2 gives", () =>
    Effect.gen(function* () {
      const { db, rows } = yield* prepare()
      yield* db.admin("CREATE PROCEDURE p() BEGIN SELECT 1 AS a; SELECT v FROM t; END")
      const bare = yield* connect(db.url, { multipleStatements: true, supportBigNumbers: true })
      for (const sql of ["SELECT * FROM t", "SELECT * FROM t WHERE FALSE", "UPDATE t SET v = v", "CALL p()"]) {
        expect(yield* rows(sql, [], { maxRows })).toEqual(yield* bare.execute(sql))
      }
      for (const sql of ["DO 1; SELECT 1", "SELECT 1; DO 1", "SELECT 1; SELECT 2", "DO 1; DO 2"]) {
        expect(yield* rows(sql, [], { maxRows, ...text })).toEqual(yield* bare.query(sql))
      }
    })
  )

  it.scopedLive("several statements add up their counts", () =>
    Effect.gen(function* () {
      const { send } = yield* prepare()
      const sql = "INSERT INTO t (v) VALUES ('d'); SELECT 1; DELETE FROM t WHERE id < 3; DO CAST('x' AS SIGNED)"
      expect(yield* send(sql, [], { maxRows, ...text })).toMatchObject({ affectedRows: 3, insertId: 4, warnings: 1 })
    })
  )

  it.scopedLive("a value that cannot be sent is unsent, at a first prepare and at a cached one", () =>
    Effect.gen(function* () {
      const { events, start, value } = yield* prepare()
      const circular = {}
      Object.assign(circular, { circular })
      for (const params of [[1, 2], [1, 2], [undefined], [new Map()], [circular], [() => 1]]) {
        events.length = 0
        const reply = start("SELECT ?", params, { maxRows })
        expect(events).toEqual([])
        expect(yield* reply).toMatchObject({ fate: "unsent", code: "INVALID_PARAMETER", errno: undefined })
        expect(yield* value("SELECT 7")).toBe(7)
        expect(events).toEqual(["done", "done"])
      }
    })
  )

  it.scopedLive("a server's error is described without the SQL", () =>
    Effect.gen(function* () {
      const { events, send } = yield* prepare()
      for (const prepared of [true, false]) {
        const reply = yield* send("SELECT nope, 'private', ? FROM t", ["personal"], { maxRows, prepared })
        expect(reply).toMatchObject({ fate: "answered", errno: 1054, sqlState: "42S22", code: "ER_BAD_FIELD_ERROR" })
        expect(reply.serverMessage).toContain("nope")
        expect(inspect(reply, { depth: 10, showHidden: true })).not.toMatch(/private|personal/)
      }
      expect(events).toEqual(["done", "done"])
    })
  )

  it.scopedLive("a statement that ran is never called unsent, when its result cannot be read", () =>
    Effect.gen(function* () {
      const typeCast = () => {
        throw new TypeError("cannot decode")
      }
      const { db, events, send } = yield* prepare({ poolConfig: { typeCast } })
      const reply = yield* send("DELETE FROM t; SELECT 1", [], { maxRows, ...text })
      expect(reply).toMatchObject({ fate: "lost", code: "RESULT_NOT_READABLE" })
      expect(events).toEqual(["lost", "done"])
      expect(yield* db.admin("SELECT * FROM t")).toEqual([])
    })
  )

  it.scopedLive("a killed connection is lost, and what follows is unsent", () =>
    Effect.gen(function* () {
      const { db, events, link, send, start } = yield* prepare()
      yield* db.lockTable("t")
      const reply = start("SELECT * FROM t", [], { maxRows, ...text })
      yield* eventually(db.running, (found) => found.length === 1)
      yield* admin("KILL CONNECTION ?", [link.id])
      // MySQL may first answer that the statement was interrupted.
      const { errno, fate } = yield* reply
      expect(fate).toBe(errno === 1317 ? "answered" : "lost")
      expect(yield* send("DO 0")).toMatchObject({ fate: "unsent" })
      expect(events).toEqual(["lost", "done", "done"])
    })
  )
})

describe("the cap on rows", () => {
  it.scopedLive("lets exactly that many through, and past it drops all, over several results too", () =>
    Effect.gen(function* () {
      const { events, rows } = yield* prepare()
      expect(yield* rows("SELECT v FROM t", [], { maxRows: 3 })).toHaveLength(3)
      expect(yield* rows("SELECT v FROM t", [], { maxRows: 1 })).toEqual([])
      expect(yield* rows("SELECT v FROM t; SELECT v FROM t", [], { maxRows: 4, ...text })).toEqual([[], []])
      expect(events).toEqual(["done", "overflow", "done", "overflow", "done"])
    })
  )
})

describe("the flags after an error", () => {
  const failing = "BEGIN; SET autocommit = 0; SELECT nope"

  it.scopedLive("show what the failed statement left behind", () =>
    Effect.gen(function* () {
      const { db, link, send } = yield* prepare()
      yield* db.admin("CREATE PROCEDURE p() BEGIN START TRANSACTION; SELECT nope FROM t; END")
      expect(yield* send("CALL p()")).toMatchObject({ errno: 1054 })
      expect(link.inTransaction).toBe(true)
      expect(yield* send("CREATE TABLE t (id INT)")).toMatchObject({ errno: 1050 })
      expect(link.inTransaction).toBe(false)
    })
  )

  it.scopedLive("are fetched again when a late KILL hits the question", () =>
    Effect.gen(function* () {
      const kills = Array(2).fill("KILL QUERY CONNECTION_ID()")
      const poolConfig = rewriting((sql) => sql.replace("SHOW WARNINGS LIMIT 0", (same) => kills.pop() ?? same))
      const { events, link, send } = yield* prepare({ poolConfig })
      yield* send("BEGIN", [], text)
      expect(yield* send("CREATE TABLE t (id INT)")).toMatchObject({ fate: "answered", errno: 1050 })
      expect([kills, link.inTransaction, events]).toEqual([[], false, ["done", "done"]])
    })
  )

  it.scopedLive("leave the answer standing if the link dies while they are fetched", () =>
    Effect.gen(function* () {
      const db = yield* freshDatabase
      const proxy = yield* FaultProxy.make(db.url)
      const { events, send } = yield* linkTo({ url: proxy.url })
      yield* proxy.dropReply("SHOW WARNINGS")
      expect(yield* send(failing, [], text)).toMatchObject({ fate: "answered", errno: 1054 })
      expect(events).toEqual(["lost", "done"])
    })
  )
})

describe("a placeholder", () => {
  it.scopedLive("takes each value as it is, whatever it was given before", () =>
    Effect.gen(function* () {
      const { db, link, rows, start } = yield* prepare()
      for (const before of [1, 1.5, true, new Date(), 5n, null]) {
        yield* link.reset
        const values = ["b", before, "b", before, null, "c"]
        const ask = (value) => start("SELECT v FROM t WHERE id > ? AND v = ?", [0, value])
        const replies = yield* Effect.forEach(values, ask)
        expect(replies.map(({ raw }) => raw.map(({ v }) => v).join())).toEqual(["b", "", "b", "", "", "c"])
      }
      for (const value of [1, "007", new Date(), "2020-1-1"]) yield* rows("INSERT INTO t (v) VALUES (?)", [value])
      expect(yield* db.admin("SELECT v FROM t WHERE id IN (5, 7)")).toEqual([{ v: "007" }, { v: "2020-1-1" }])
    })
  )

  it.scopedLive("is prepared once while its type stays the same, or is null", () =>
    Effect.gen(function* () {
      const { rows, text } = yield* prepare({ protocol: "prepared" })
      for (const values of [
        [null, "a"],
        [1, null],
        [null, "b"],
        [2, "c"]
      ]) {
        yield* rows("SELECT v FROM t WHERE id = ? AND v = ?", values)
      }
      // The one that is closed asked for the table's columns.
      expect(yield* text("SHOW SESSION STATUS LIKE 'Com_stmt_close'")).toMatchObject([{ Value: "1" }])
    })
  )
})

describe.each(["prepared", "text"])("values in the %s protocol", (protocol) => {
  it.scopedLive("stay values, whatever the SQL mode", () =>
    Effect.gen(function* () {
      const { db, rows, value } = yield* prepare({ protocol })
      const texts = ["'); DROP TABLE t; -- ", "\\", "\\' OR 1=1 -- ", "?", "\0\n\x1a", "😀"]
      const json = [{ v: "x", id: 9 }, [1, [2]], [], { toJSON: () => "j" }, raw("(SELECT 1)")]
      for (const mode of ["", "NO_BACKSLASH_ESCAPES"]) {
        yield* rows("SET sql_mode = ?", [mode])
        for (const item of texts) {
          yield* rows("UPDATE t SET v = ? WHERE id = 1", [item])
          expect(yield* value("SELECT v FROM t WHERE id = 1")).toBe(item)
        }
        for (const item of json) {
          yield* rows("UPDATE t SET v = ? WHERE id = 1", [item])
          expect(JSON.parse(yield* value("SELECT v FROM t WHERE id = 1"))).toEqual(JSON.parse(JSON.stringify(item)))
        }
      }
      expect(yield* db.admin("SELECT v FROM t WHERE id > 1")).toEqual([{ v: "b" }, { v: "c" }])
    })
  )

  it.scopedLive("never expand an object into assignments", () =>
    Effect.gen(function* () {
      const { send } = yield* prepare({ protocol })
      expect(yield* send("UPDATE t SET ?", [{ v: "x" }])).toMatchObject({ errno: 1064 })
      for (const item of [new Map([["v", "x"]]), new Set([1]), undefined]) {
        expect(yield* send("UPDATE t SET v = ?", [item])).toMatchObject({ fate: "unsent" })
      }
    })
  )

  it.scopedLive("keep bytes, dates and large integers", () =>
    Effect.gen(function* () {
      const { rows, send, value } = yield* prepare({ protocol })
      const id = 9007199254740993n
      const bytes = new Int8Array([9, -1, 0, 39]).subarray(1)
      expect(yield* send("INSERT INTO t (id, b) VALUES (?, ?)", [id, bytes])).toMatchObject({ insertId: `${id}` })
      expect(yield* rows("SELECT id, b FROM t WHERE id = ?", [id])).toEqual([
        { id: `${id}`, b: Buffer.from([255, 0, 39]) }
      ])
      const date = new Date("2024-02-29T12:34:56.789Z")
      expect(yield* value("SELECT CAST(? AS DATETIME(3))", [date])).toEqual(date)
    })
  )

  it.scopedLive("use prepared statements only when asked to", () =>
    Effect.gen(function* () {
      const { text, value } = yield* prepare({ protocol })
      expect(yield* value("SELECT v FROM t WHERE id = ?", [2])).toBe("b")
      const [status] = yield* text("SHOW SESSION STATUS LIKE 'Com_stmt_execute'")
      expect(status.Value).toBe(protocol === "text" ? "0" : "1")
    })
  )
})

describe.each([true, false])("a stream (prepared: %s)", (prepared) => {
  /** Pauses at the first row. */
  const stream = ({ begin, link }, sql) =>
    Effect.gen(function* () {
      const first = yield* Deferred.make()
      const seen = { rows: 0, flow: undefined }
      const reply = begin((done) => {
        seen.flow = link.stream(request(sql, [], { prepared }), done, () => {
          if (seen.rows++ === 0) seen.flow.pause()
          Deferred.unsafeDone(first, Exit.void)
        })
      })
      yield* Deferred.await(first)
      return { seen, reply }
    })

  it.scopedLive("holds the server back while it is paused", () =>
    Effect.gen(function* () {
      const session = yield* prepare()
      const { reply, seen } = yield* stream(session, manyRows)
      yield* eventually(session.db.running, ([found]) => /sending to client|writing to net/i.test(found?.state))
      expect(seen.rows).toBe(1)
      seen.flow.resume()
      expect(yield* reply).toMatchObject({ _tag: "Result", raw: [] })
      expect(seen.rows).toBe(5 ** 6)
    })
  )

  it.scopedLive("cannot pause the link after its end", () =>
    Effect.gen(function* () {
      const session = yield* prepare()
      const { reply, seen } = yield* stream(session, "SELECT v FROM t")
      // Queued first, this runs after the resume has parsed the rest, and before the reply is given.
      process.nextTick(seen.flow.pause)
      seen.flow.resume()
      yield* reply
      seen.flow.pause()
      expect(yield* session.value("SELECT 7")).toBe(7)
    })
  )

  it.scopedLive("leaves a link that notices the server's close", () =>
    Effect.gen(function* () {
      const session = yield* prepare()
      const { reply, seen } = yield* stream(session, "SELECT v FROM t")
      seen.flow.resume()
      yield* reply
      yield* admin("KILL CONNECTION ?", [session.link.id])
      yield* session.lost
      expect(session.events).toEqual(["done", "lost"])
    })
  )

  it.scopedLive("ends with the server's error when it is killed, and the link goes on", () =>
    Effect.gen(function* () {
      const session = yield* prepare()
      const { reply, seen } = yield* stream(session, manyRows)
      expect(yield* session.link.kill("query")).toBe("acknowledged")
      seen.flow.resume()
      expect(yield* reply).toMatchObject({ fate: "answered", errno: 1317 })
      expect(yield* session.value("SELECT 7")).toBe(7)
    })
  )

  it.scopedLive("ends as lost when the link dies", () =>
    Effect.gen(function* () {
      const session = yield* prepare()
      const { reply, seen } = yield* stream(session, manyRows)
      yield* admin("KILL CONNECTION ?", [session.link.id])
      seen.flow.resume()
      expect(yield* reply).toMatchObject({ fate: "lost" })
      expect(session.events).toEqual(["lost", "done"])
    })
  )

  it.scopedLive("ends as lost when it is closed while paused, and gives no more rows", () =>
    Effect.gen(function* () {
      const session = yield* prepare()
      const { reply, seen } = yield* stream(session, manyRows)
      session.link.close()
      seen.flow.resume()
      expect(yield* reply).toMatchObject({ fate: "lost" })
      expect([seen.rows, session.events]).toEqual([1, ["done"]])
    })
  )
})

describe.each([
  ["plain", prepare()],
  ["TLS", Effect.flatMap(LocalServer.make({ flavor, tls: true }), ({ ca, url }) => linkTo({ url, ssl: { ca } }))],
  ["compressed", prepare({ poolConfig: { compress: true } })]
])("streams in a row on one %s link", (_, open) => {
  it.scopedLive("give rows of any size whole and in order, and none during a pause", () =>
    Effect.gen(function* () {
      const { begin, link } = yield* open
      const sizes = Array.from({ length: 625 }, (_, n) => (n % 100 === 0 ? 200_000 + n : n % 10 === 0 ? 2000 + n : n))
      const sql = `SELECT REPEAT('x', n + IF(n % 100 = 0, 200000, IF(n % 10 = 0, 2000, 0))) AS x FROM (
        SELECT a.d * 125 + b.d * 25 + c.d * 5 + d.d AS n FROM ${[..."abcd"].map((name) => `${digits} ${name}`).join()}
      ) numbers ORDER BY n`
      for (const every of [1, 7, Infinity]) {
        const seen = []
        let paused = false
        const reply = begin((done) => {
          const flow = link.stream(request(sql), done, ({ x }: Untyped) => {
            if (seen.push(paused ? "during a pause" : x.length) % every !== 0) return
            paused = true
            flow.pause()
            setImmediate(() => ((paused = false), flow.resume()))
          })
        })
        expect((yield* reply)._tag).toBe("Result")
        expect(seen).toEqual(sizes)
      }
    })
  )
})

it.scopedLive("a stream that starts as the one before it ends reads its socket in slices too", () =>
  Effect.gen(function* () {
    let socket
    // The control connection opens first, so the last socket is the link's.
    const stream = () => (socket = createConnection(server.port, server.host))
    const { begin, link } = yield* prepare({ poolConfig: { stream } })
    let largest = 0
    socket.on("data", ({ length }) => (largest = Math.max(largest, length)))
    const read = (done) => link.stream(request(`${manyRows} LIMIT 100`), done, () => {})
    expect((yield* begin((done) => read(() => read(done))))._tag).toBe("Result")
    expect(largest).toBe(2048)
  })
)
