import { expect, it } from "@effect/vitest"
import { Effect } from "effect"
import { open } from "../hosts/support.js"
import { freshDatabase } from "../support/index.js"

const prepare = Effect.gen(function* () {
  const site = yield* freshDatabase
  yield* site.admin(`CREATE TABLE t (id INT PRIMARY KEY, n INT DEFAULT 5, role VARCHAR(50) DEFAULT 'user', at DATETIME);
    INSERT INTO t VALUES (1, 10, 'admin', NULL)`)
  const { db: sql } = yield* open(site.url, {})
  return { sql, rows: site.admin("SELECT id, n, role, at IS NOT NULL AS dated FROM t ORDER BY id") }
})

it.scopedLive("sql.update runs fragments, and leaves a column alone for undefined", () =>
  Effect.gen(function* () {
    const { rows, sql } = yield* prepare
    yield* sql`UPDATE t SET ${sql.update({ n: sql`n + ${1}`, role: undefined, at: sql`NOW()` })} WHERE id = ${1}`
    expect(yield* rows).toEqual([{ id: 1, n: 11, role: "admin", dated: 1 }])
    const nothing = yield* sql.write(sql`UPDATE t SET ${sql.update({ id: 9, role: undefined }, ["id"])}`)
    expect(nothing.affectedRows).toBe(1)
    yield* sql`UPDATE t SET ${sql.update({ role: sql("n"), at: null })} WHERE id IN ${sql.in([sql`2 - ${1}`, 7])}`
    expect(yield* rows).toEqual([{ id: 1, n: 11, role: "11", dated: 0 }])
  })
)

it.scopedLive("sql.insert runs fragments, and gives a column its default where a row has no value for it", () =>
  Effect.gen(function* () {
    const { rows, sql } = yield* prepare
    yield* sql`INSERT INTO t ${sql.insert({ id: 2, role: undefined })}`
    yield* sql`INSERT INTO t ${sql.insert([
      { id: 3, n: null },
      { id: 4, role: sql`UPPER(${"a"})`, at: sql`NOW()` }
    ])}`
    expect((yield* rows).slice(1)).toEqual([
      { id: 2, n: 5, role: "user", dated: 0 },
      { id: 3, n: null, role: "user", dated: 0 },
      { id: 4, n: 5, role: "A", dated: 1 }
    ])
  })
)

it.scopedLive("data that only looks like a fragment stays a value", () =>
  Effect.gen(function* () {
    const { rows, sql } = yield* prepare
    const role = { _tag: "Literal", value: "n" }
    yield* sql`UPDATE t SET ${sql.update({ role })}`
    expect(JSON.parse((yield* rows)[0].role)).toEqual(role)
  })
)
