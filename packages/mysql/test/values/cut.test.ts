// Where the server would cut or convert with a warning at most, the answer is whole or is refused.
import { expect, it } from "@effect/vitest"
import { Effect, Stream } from "effect"
import { FaultProxy, LocalServer } from "../../src/testing/index.js"
import { open } from "../hosts/support.js"
import { linkTo } from "../driver/support.js"
import { flavor, freshDatabase, freshDatabaseOn, type Untyped } from "../support/index.js"
import { withTables } from "./support.js"

const schema = "CREATE TABLE t (id INT, s VARCHAR(9)); INSERT INTO t VALUES (1, '0'), (2, 'secret')"
const messageOf = (effect) => Effect.map(Effect.flip(effect), ({ message }: Untyped) => message)

it.scopedLive("GROUP_CONCAT is whole, and is refused past a limit that the user has set", () =>
  Effect.gen(function* () {
    const { site, sql } = yield* withTables(schema)
    const joined = (client) => client`SELECT GROUP_CONCAT(REPEAT('x', 600000)) AS v FROM t`
    expect(((yield* joined(sql)) as Untyped)[0].v).toHaveLength(1_200_001)
    const { db } = yield* open(site.url, { sessionVariables: { group_concat_max_len: 10 } })
    expect(yield* messageOf(joined(db))).toContain("group_concat_max_len")
    expect(yield* messageOf(Stream.runDrain(joined(db).stream))).toContain("group_concat_max_len")
  })
)

it.scopedLive("a result that was cut or converted is refused with its cause, and other warnings pass", () =>
  Effect.gen(function* () {
    const { sql } = yield* withTables(schema)
    expect(yield* messageOf(sql`SELECT REPEAT('x', 1e9) AS v`)).toContain("max_allowed_packet")
    expect(yield* messageOf(sql`SELECT CAST(1000 AS DECIMAL(2, 0)) AS v`)).toContain("does not fit")
    expect(yield* messageOf(sql`SELECT id FROM t WHERE s = 0`)).toContain("RESULT_CONVERTED")
    expect(yield* messageOf(sql`SELECT id FROM t WHERE CONCAT(s, '') = ${0}`)).toContain("RESULT_CONVERTED")
    yield* Effect.flip(
      sql`WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 2000) SELECT COUNT(*) FROM r`
    )
    expect(yield* sql`SELECT 1 / 0 AS a, CAST(s AS SIGNED) AS b FROM t ORDER BY s + 0`).toEqual(
      Array(2).fill({ a: null, b: 0 })
    )
    expect(yield* sql`SELECT id FROM t WHERE s = 5`).toEqual([])
    expect(yield* sql`SELECT id FROM t WHERE id > ${""} AND id <> ''`).toHaveLength(2)
    expect((yield* sql.write(sql`INSERT IGNORE INTO t VALUES (3, ${"far too long"})`)).affectedRows).toBe(1)
  })
)

it.scopedLive("a read in the middle of a text is judged as it would be by itself", () =>
  Effect.gen(function* () {
    const { admin, site } = yield* withTables(schema)
    const { link, rows, start } = yield* linkTo({ url: site.url })
    const together = (...texts: Array<string>) => {
      let replies
      link.together(() => void (replies = texts.map((text) => start(text))))
      return Effect.all(replies) as Effect.Effect<Array<Untyped>>
    }
    expect(yield* together("SELECT 1 AS a", "SELECT id FROM t WHERE s = 0", "SELECT 2 AS a")).toMatchObject([
      { raw: [{ a: 1 }] },
      { errno: 1292 },
      { skipped: true }
    ])
    expect(yield* together("SELECT REPEAT('x', 1e9)", "DELETE FROM t")).toMatchObject([
      { errno: 1301 },
      { skipped: true }
    ])
    yield* rows("SELECT id FROM t")
    yield* admin("ALTER TABLE t ADD f FLOAT DEFAULT 1.2345678")
    expect((yield* together("SELECT f FROM t LIMIT 1", "SELECT 2"))[0].raw).toEqual([{ f: 1.2345678 }])
  })
)

it.scopedLive("rows with a warning are not given if the link is lost before the warning is read", () =>
  Effect.gen(function* () {
    const proxy = yield* FaultProxy.make((yield* freshDatabase).url)
    const { db } = yield* open(proxy.url)
    yield* proxy.dropReply("SHOW WARNINGS")
    const error = yield* Effect.flip(db.query(db`SELECT CAST(1000 AS DECIMAL(2, 0)) AS v`))
    expect(error).toMatchObject({ reason: "connectionLost", retryable: true })
  })
)

it.scopedLive("a server with lax defaults neither truncates a write nor limits a result, also after a reset", () =>
  Effect.gen(function* () {
    const site = yield* freshDatabaseOn(yield* LocalServer.make({ flavor, args: ["--sql-mode="] }))
    yield* site.admin(`${schema}; SET GLOBAL sql_select_limit = 1`)
    const { db } = yield* open(site.url, { maxConnections: 1 })
    for (let round = 0; round < 2; round++) {
      expect(yield* Effect.flip(db`INSERT INTO t VALUES (3, ${"far too long"})`)).toMatchObject({ errno: 1406 })
      expect(yield* db`SELECT id FROM t`).toHaveLength(2)
      yield* Effect.scoped(Effect.flatMap(db.reserve, (own: Untyped) => own.execute("SET @x = 1", [])))
    }
  })
)
