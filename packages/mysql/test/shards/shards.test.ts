import { Deadline } from "@effect-fanout/core"
import { SqlClient } from "@effect/sql"
import { describe, expect, it } from "@effect/vitest"
import { Chunk, Effect, Redacted, Stream, String as Text } from "effect"
import { SortKey } from "../../src/index.js"
import { FaultProxy, LocalServer } from "../../src/testing/index.js"
import { eventually, flavor, type Untyped } from "../support/index.js"
import { allPages, everything, freshShards, ids, inSchema, makeShards, range, withRows } from "./support.js"

const byId = [SortKey.number("id")]

describe("what hand-written code got wrong", () => {
  it.scopedLive("a cursor over DATETIME(6) returns all 1,820 rows", () =>
    Effect.gen(function* () {
      const rows = range(1820).map((id) => [id, `2024-05-01 12:00:00.${String(id * 37).padStart(6, "0")}`])
      const { shards } = yield* withRows(3, "id INT, at DATETIME(6), KEY (at)", rows)
      const pages = yield* allPages(shards, everything, { orderBy: [SortKey.datetime("at", "desc")], limit: 50 })
      expect(ids(pages.flat())).toEqual(range(1820).reverse())
      expect(pages[0][0]).toEqual({ id: 1819, at: expect.any(Date) })
    })
  )

  it.scopedLive("a shard that misses page one loses none of its 55 rows", () =>
    Effect.gen(function* () {
      const { config, db, schema } = yield* withRows(
        3,
        "id INT",
        range(330).map((id) => [id])
      )
      const proxy = yield* FaultProxy.make(db.url)
      const set = yield* makeShards({ shards: { ...config(), s1: { url: inSchema(proxy.url, schema("s1")) } } })
      const options = { orderBy: byId, limit: 110 }

      yield* proxy.refuse
      const first = yield* set.partial().page(everything, options)
      expect(first.missing).toMatchObject([{ shard: "s1", error: { reason: "connectionFailed" } }])
      expect(ids(first.value.rows)).toEqual(range(165).filter((id) => id % 3 !== 1))

      yield* proxy.heal
      const second = yield* set.page(everything, { ...options, after: first.value.next })
      const third = yield* set.page(everything, { ...options, after: second.next })
      const missed = range(165).filter((id) => id % 3 === 1)
      expect(missed).toHaveLength(55)
      expect(ids([...second.rows, ...third.rows])).toEqual([...missed, ...range(330).slice(165)])
      expect(third.next).toBeUndefined()
    })
  )

  it.scopedLive("revenue is 1564.01, whatever the driver does to a DECIMAL", () =>
    Effect.gen(function* () {
      const totals = ["521.34", "521.33", "521.34"]
      expect(totals.reduce((sum, total) => sum + Number(total), 0)).toBe(1564.0100000000002)
      const options = { poolConfig: { decimalNumbers: true } }
      const { shards } = yield* withRows(
        3,
        "total DECIMAL(10, 2)",
        totals.map((total) => [total]),
        options
      )
      const groups = yield* shards.aggregate(everything, { select: { sum: { sum: "total" }, avg: { avg: "total" } } })
      expect(groups).toEqual([{ sum: "1564.01", avg: "521.336667" }])
    })
  )

  it.scopedLive("FR and fr are one group, unless the collation tells them apart", () =>
    Effect.gen(function* () {
      const rows = ["FR", "fr", "DE", "Fr "].map((country) => [country, country])
      const definition = "loose VARCHAR(3) COLLATE utf8mb4_general_ci, strict VARCHAR(3) COLLATE utf8mb4_bin"
      const { shards } = yield* withRows(4, definition, rows)
      const by = (column) => shards.aggregate(everything, { groupBy: [SortKey.text(column)], select: { n: "count" } })
      expect(yield* by("loose")).toEqual([
        { loose: "DE", n: 1 },
        { loose: "FR", n: 3 }
      ])
      expect((yield* by("strict")).map(({ strict }) => strict)).toEqual(["DE", "FR", "Fr ", "fr"])
    })
  )
})

describe("keys that cannot be ordered exactly", () => {
  it.scopedLive("a key that does not fit its column is refused, even with no rows", () =>
    Effect.gen(function* () {
      const { shards } = yield* withRows(
        2,
        "j JSON, s SET('a'), b BIT(2), e ENUM('a'), ts TIMESTAMP NULL, f DOUBLE",
        []
      )
      const cases = [
        [SortKey.text("j"), "JSON, cannot be ordered"],
        [SortKey.text("s"), "SET, cannot be ordered"],
        [SortKey.number("b"), "BIT, cannot be ordered"],
        [SortKey.text("e"), "takes SortKey.enumeration"],
        [SortKey.datetime("ts"), "takes SortKey.timestamp"],
        [SortKey.number("F"), "takes SortKey.float"]
      ] as const
      for (const [key, why] of cases) {
        const options = { orderBy: [key], limit: 1 }
        for (const call of [
          shards.merge(everything, options),
          shards.partial().page(everything, options),
          Stream.runDrain(shards.stream(everything, options))
        ] as Array<Effect.Effect<unknown, Untyped>>) {
          const error = yield* Effect.flip(call)
          expect(error).toMatchObject({ _tag: "Inexact", reason: "type", shard: "s0", column: key.column })
          expect(error.message).toContain(why)
        }
      }
      const failure = (options) => Effect.flip(shards.aggregate(everything, options))
      expect((yield* failure({ select: { x: { sum: "f" } } })).message).toContain("its sum is a DOUBLE")
      expect(yield* failure({ groupBy: [SortKey.text("e")], select: {} })).toMatchObject({ reason: "type" })
      expect(yield* failure({ select: { x: { max: SortKey.enumeration("e") } } })).toMatchObject({ reason: "invalid" })
    })
  )

  it.scopedLive("so are shards that differ in a collation or an ENUM", () =>
    Effect.gen(function* () {
      const rows = [
        ["x", "a"],
        ["y", "b"]
      ]
      const { at, shards } = yield* withRows(2, "v VARCHAR(4) COLLATE utf8mb4_general_ci, e ENUM('a', 'b')", rows)
      yield* at("s1", "ALTER TABLE t MODIFY v VARCHAR(4) COLLATE utf8mb4_bin, MODIFY e ENUM('b', 'a')")
      for (const key of [SortKey.text("v"), SortKey.enumeration("e")]) {
        const error = yield* Effect.flip(shards.merge(everything, { orderBy: [key] }))
        expect(error).toMatchObject({ _tag: "Inexact", reason: "mismatch", shard: "s1", column: key.column })
      }
    })
  )

  it.scopedLive("and values past max_sort_length, until it is raised", () =>
    Effect.gen(function* () {
      const rows = [3, 1, 0, 2].map((id) => [id, "x".repeat(2000) + id, "x".repeat(2000) + id])
      const { config, shards } = yield* withRows(2, "id INT, v TEXT COLLATE utf8mb4_general_ci, b BLOB", rows)
      const roomy = yield* makeShards({ shards: config({ sessionVariables: { max_sort_length: 9000 } }) })
      for (const key of [SortKey.text("v"), SortKey.binary("b")]) {
        const error = yield* Effect.flip(shards.merge(everything, { orderBy: [key] }))
        expect(error).toMatchObject({ reason: "value", message: expect.stringContaining("max_sort_length") })
        expect(ids(yield* roomy.merge(everything, { orderBy: [key] }))).toEqual([0, 1, 2, 3])
      }
    })
  )

  it.scopedLive("a sort that breaks the collation's own rule fails the merge", () =>
    Effect.gen(function* () {
      // Padding puts the tab first. MariaDB does not pad when it sorts an expression in this collation.
      const { shards } = yield* withRows(1, "id INT, v VARCHAR(4)", [
        [0, "a"],
        [1, "a\t"]
      ])
      const select = (sql) => sql`SELECT id, CONVERT(v USING latin1) COLLATE latin1_bin AS v FROM t`
      const merged = shards.merge(select, { orderBy: [SortKey.text("v")] })
      const outcome = yield* Effect.match(merged, { onSuccess: ids, onFailure: ({ reason }: Untyped) => reason })
      expect(outcome).toEqual(flavor === "mysql" ? [1, 0] : "order")
    })
  )

  it.scopedLive("a trailing NUL is ordered on MySQL, and refused where MariaDB's sort ignores it", () =>
    Effect.gen(function* () {
      const collation = flavor === "mysql" ? "utf8mb4_0900_bin" : "utf8mb4_nopad_bin"
      const rows = ["a\0", "a\0\0", "a"].map((value, id) => [id, value])
      const { shards } = yield* withRows(2, `id INT, v VARCHAR(4) COLLATE ${collation}`, rows)
      const merged = shards.merge(everything, { orderBy: [SortKey.text("v")] })
      const outcome = yield* Effect.match(merged, { onSuccess: ids, onFailure: ({ reason }: Untyped) => reason })
      expect(outcome).toEqual(flavor === "mysql" ? [2, 0, 1] : "value")
    })
  )
})

describe("paging", () => {
  it.scopedLive(
    "follows a TIMESTAMP through the hour that repeats, on shards in different zones, or says why not",
    () =>
      Effect.gen(function* () {
        const server = yield* LocalServer.make()
        const zone = `USE mysql; INSERT INTO time_zone VALUES (1, 'N'); INSERT INTO time_zone_name VALUES ('Fold', 1);
        INSERT INTO time_zone_transition_type VALUES (1, 0, 7200, 1, 'S'), (1, 1, 3600, 0, 'W');
        INSERT INTO time_zone_transition VALUES (1, 1711846800, 0), (1, 1729990800, 1)`
        const root = (url, schema, time_zone) => ({ url, schema, sessionVariables: { time_zone } })
        const setUp = yield* makeShards({ shards: { only: { url: server.rootUrl } } })
        const rows = (odd) =>
          range(20).map((n) => `(${2 * n + odd}, FROM_UNIXTIME(${1729990800 + (2 * n + odd - 20) * 300}))`)
        const table = (name, odd) =>
          `CREATE DATABASE ${name}; CREATE TABLE ${name}.t (id INT, at TIMESTAMP NULL, KEY (at));
         INSERT INTO ${name}.t VALUES ${rows(odd)}`
        yield* setUp.scatter(
          (sql) => sql.unsafe(`${zone}; SET time_zone = '+00:00'; ${table("a", 0)}; ${table("b", 1)}`).unprepared
        )
        const inZone = (zone) =>
          makeShards({
            shards: {
              a: root(server.rootUrl, "a", zone),
              b: { ...root(server.rootUrl, "b", "-08:00"), socketPath: server.socketPath }
            }
          })
        if (flavor === "mysql") {
          const merged = (yield* inZone("Fold")).merge(everything, { orderBy: [SortKey.timestamp("at")] })
          expect(yield* Effect.flip(merged)).toMatchObject({
            reason: "value",
            message: expect.stringContaining("time_zone")
          })
        }
        const shards = yield* inZone(flavor === "mysql" ? "+00:00" : "Fold")
        for (const direction of ["asc", "desc"] as const) {
          const pages = yield* allPages(shards, everything, { orderBy: [SortKey.timestamp("at", direction)], limit: 3 })
          expect(ids(pages.flat())).toEqual(direction === "asc" ? range(40) : range(40).reverse())
        }
      })
  )

  it.scopedLive("reads a page from an index, however deep it lies", () =>
    Effect.gen(function* () {
      const at = (id) => new Date(Date.UTC(2024, 0, 1) + id * 1000).toISOString().slice(0, 19)
      const definition = `id BIGINT PRIMARY KEY, d DATETIME(6) NOT NULL, ts TIMESTAMP NULL, v VARCHAR(20) NOT NULL,
        price DECIMAL(6, 2) NOT NULL, KEY (d), KEY (ts), KEY (v), KEY (price)`
      const rows = range(6000).map((id) => [id, at(id), at(id), at(id), Math.floor(id / 2000) / 100])
      const { each, shards } = yield* withRows(1, definition, rows, { maxConnections: 1 })
      yield* each("ANALYZE TABLE t")
      const sql = yield* shards.route("s0")
      const rowsRead = Effect.map(sql`SHOW SESSION STATUS LIKE 'Handler_read%'`.unprepared, (counters) =>
        counters.reduce((sum, { Value }) => sum + Number(Value), 0)
      )
      for (const key of [
        SortKey.datetime("d", "desc"),
        SortKey.timestamp("ts"),
        SortKey.text("v", "desc"),
        SortKey.number("price")
      ]) {
        const orderBy = [key, SortKey.number("id", key.direction)]
        const { next } = yield* shards.page(everything, { orderBy, limit: 3000 })
        const before = yield* rowsRead
        const page = yield* shards.page(everything, { orderBy, limit: 10, after: next })
        expect(page.rows[0].id).toBe(key.direction === "asc" ? 3000 : 2999)
        expect((yield* rowsRead) - before, key.column).toBeLessThan(100)
      }
    })
  )

  it.scopedLive("works with name transforms, a trailing comment and text that looks like SQL", () =>
    Effect.gen(function* () {
      const values = ["' OR 1=1 -- ", "?", "\\", "a:b:c:", "`"].sort()
      const options = {
        transformQueryNames: Text.camelToSnake,
        transformResultNames: Text.snakeToCamel,
        protocol: "text"
      }
      const { shards } = yield* withRows(
        2,
        "full_name VARCHAR(20) COLLATE utf8mb4_bin",
        values.map((v) => [v]),
        options
      )
      const select = (sql) => sql`SELECT full_name FROM t -- all of them`
      const key = SortKey.text("fullName")
      const pages = yield* allPages(shards, select, { orderBy: [key], limit: 1 })
      expect(pages).toEqual(values.map((fullName) => [{ fullName }]))
      expect(yield* shards.aggregate(select, { select: { lastName: { max: key } } })).toEqual([{ lastName: "a:b:c:" }])
      const wrong = yield* Effect.flip(shards.merge(select, { orderBy: [SortKey.binary("fullName")] }))
      expect(wrong).toMatchObject({ reason: "type" })
    })
  )
})

describe("streams", () => {
  const many = range(12_000).map((id) => [id])
  // Each shard has far more than the buffers on the way can hold.
  const bulky = (sql) => sql`SELECT id, REPEAT('x', 10000) AS filler FROM t`

  it.scopedLive("stopping early stops every shard, and keeps the connections", () =>
    Effect.gen(function* () {
      const { db, shards } = yield* withRows(3, "id INT PRIMARY KEY", many)
      const whileRunning = yield* shards.stream(bulky, { orderBy: byId }).pipe(
        Stream.take(1),
        Stream.mapEffect(() => db.running),
        Stream.runCollect
      )
      expect(Chunk.unsafeHead(whileRunning)).toHaveLength(3)
      yield* eventually(db.running, (running) => running.length === 0)
      const sql = yield* shards.route("s0")
      yield* eventually(sql.stats, ({ idle }) => idle === 3)
    })
  )

  it.scopedLive("merges that share a pool all finish", () =>
    Effect.gen(function* () {
      const { shards } = yield* withRows(3, "id INT PRIMARY KEY", many, { maxConnections: 4 })
      const taken = shards.stream(bulky, { orderBy: byId }).pipe(Stream.take(100), Stream.runCount)
      expect(yield* Effect.all([taken, taken, taken], { concurrency: 3 })).toEqual([100, 100, 100])
    })
  )

  it.scopedLive("a shard that is cut fails the stream", () =>
    Effect.gen(function* () {
      const { config, db } = yield* withRows(2, "id INT PRIMARY KEY", many)
      const proxy = yield* FaultProxy.make(db.url)
      const shards = yield* makeShards({ shards: { ...config(), s0: { ...config().s0, url: proxy.url } } })
      const cut = yield* Effect.once(proxy.cut)
      const stream = Stream.tap(shards.stream(bulky, { orderBy: byId }), () => cut)
      expect(yield* Effect.flip(Stream.runDrain(stream))).toMatchObject({ reason: "connectionLost", branch: "s0" })
    })
  )
})

describe("a set from configuration", () => {
  const schemaName = Effect.flatMap(SqlClient.SqlClient, (sql) => sql`SELECT DATABASE() AS name`)

  it.scopedLive("gives the schemas of one server one pool, however their address is written", () =>
    Effect.gen(function* () {
      const { db, names, schema } = yield* freshShards(40)
      const address = (name, index) =>
        index % 2 === 0 ? { url: inSchema(db.url, schema(name)) } : { url: db.url, schema: schema(name) }
      const entries = names.map((name, index) => [name, { ...address(name, index), maxConnections: 3, cancel: false }])
      const shards = yield* makeShards({ shards: Object.fromEntries(entries) })
      expect(yield* db.connections).toEqual([])
      expect(yield* shards.scatter(() => schemaName)).toEqual(
        new Map(names.map((name) => [name, [{ name: schema(name) }]]))
      )
      expect((yield* db.connections).length).toBeLessThanOrEqual(3)
    })
  )

  it.scopedLive("keeps a busy schema's statement prepared while more schemas than the cache holds pass by", () =>
    Effect.gen(function* () {
      const { names, schema, shards } = yield* freshShards(10, {
        maxConnections: 1,
        maxPreparedStatements: 3,
        protocol: "prepared"
      })
      for (const name of names.slice(1).flatMap((other) => ["s0", other])) {
        expect(yield* shards.only([name]).scatter(() => schemaName)).toEqual(
          new Map([[name, [{ name: schema(name) }]]])
        )
      }
      const sql = yield* shards.route("s0")
      expect(yield* sql`SHOW SESSION STATUS LIKE 'Com_stmt_prepare'`.unprepared).toMatchObject([{ Value: "10" }])
    })
  )

  it.scopedLive("a repeated call to more schemas than the cache holds reaches each, and keeps no more prepared", () =>
    Effect.gen(function* () {
      const { names, schema, shards } = yield* freshShards(270, { maxConnections: 1 })
      const expected = new Map(names.map((name) => [name, [{ name: schema(name) }]]))
      for (let call = 0; call < 3; call++) expect(yield* shards.scatter(() => schemaName)).toEqual(expected)
      const sql = yield* shards.route("s0")
      const counter = (name) =>
        Effect.map(sql<{ Value: string }>`SHOW SESSION STATUS LIKE ${name}`.unprepared, ([row]) => Number(row.Value))
      expect((yield* counter("Com_stmt_prepare")) - (yield* counter("Com_stmt_close"))).toBeLessThanOrEqual(256)
    })
  )

  it.scopedLive("a dropped tenant and a locked one fail only themselves", () =>
    Effect.gen(function* () {
      const { at, db, schema, shards } = yield* withRows(3, "id INT", [[0], [1], [2]])
      yield* at("s0", `DROP DATABASE ${schema("s0")}`)
      const without = yield* shards.partial().merge(everything, { orderBy: byId })
      expect(without).toMatchObject({
        value: [{ id: 1 }, { id: 2 }],
        missing: [{ shard: "s0", error: { reason: "unknownDatabase" } }]
      })

      yield* db.lockTable(`${schema("s1")}.t`)
      const slow = shards.only(["s1", "s2"]).partial().merge(everything, { orderBy: byId })
      expect(yield* Deadline.within(slow, "2 seconds")).toMatchObject({
        value: [{ id: 2 }],
        missing: [{ shard: "s1", error: { _tag: "DeadlineExceeded" } }]
      })
      yield* eventually(db.running, (running) => running.length === 0)
    })
  )

  it.scopedLive("a server that is down at the start joins when it is back", () =>
    Effect.gen(function* () {
      const { config } = yield* freshShards(1)
      const server = yield* LocalServer.make()
      yield* server.kill
      const shards = yield* makeShards({ shards: { ...config(), late: { url: server.url } } })
      expect(yield* Effect.flip(shards.scatter(() => schemaName))).toMatchObject({
        reason: "connectionFailed",
        branch: "late"
      })
      expect((yield* shards.partial().scatter(() => schemaName)).answered).toEqual(["s0"])
      yield* server.start
      expect((yield* shards.scatter(() => schemaName)).get("late")).toEqual([{ name: "app" }])
    })
  )

  it.scopedLive("names the shard whose options are wrong, and no secret", () =>
    Effect.gen(function* () {
      const { db } = yield* freshShards(1)
      const other = Redacted.make(Redacted.value(db.url).replace(db.password, "hunter2"))
      const cases = [
        [{ url: db.url, maxConnections: 2 }, 'Shard "b": It shares a pool with "a", but differs in maxConnections.'],
        [{ url: other }, 'Shard "b": It shares a pool with "a", but differs in password.'],
        [{ url: Redacted.make("hunter2") }, 'Shard "b": Invalid MySQL configuration: url is malformed'],
        [{ url: db.url, socketPath: "elsewhere", maxConnections: 0 }, 'Shard "b": maxConnections must be']
      ] as const
      for (const [b, message] of cases) {
        const error = yield* Effect.flip(makeShards({ shards: { a: { url: db.url }, b } }))
        expect(error).toMatchObject({ _tag: "Rejected", reason: "invalid", message: expect.stringContaining(message) })
        expect(JSON.stringify(error)).not.toContain("hunter2")
      }
    })
  )
})
