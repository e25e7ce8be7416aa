// A SELECT gives on shards what it gives on one table, or is refused. Each order lies on one shard with its items.
import { expect, it } from "@effect/vitest"
import { Effect, Stream } from "effect"
import { SortKey } from "../../src/index.js"
import type { Untyped } from "../support/index.js"
import { allPages, freshShards } from "./support.js"

const create = "CREATE TABLE t (id INT, v INT); CREATE TABLE items (t_id INT, n INT)"
const parts = {
  s0: "INSERT INTO t VALUES (1, 1), (2, 2), (3, 2); INSERT INTO items VALUES (1, 9), (1, 4), (2, 1)",
  s1: "INSERT INTO t VALUES (4, 1), (5, 8), (6, 9); INSERT INTO items VALUES (5, 2), (5, 3)"
}

const same = [
  "SELECT v, 'DISTINCT' AS `limit` FROM t /* GROUP BY v */ ORDER BY id",
  "SELECT v * 2 AS v FROM t HAVING v > 2",
  "SELECT v FROM t UNION ALL SELECT n FROM items",
  "WITH big AS (SELECT * FROM t WHERE v > 1) SELECT v FROM (SELECT * FROM big) b",
  "SELECT COALESCE(n, 0) AS v FROM t LEFT JOIN items ON t_id = t.id",
  "SELECT v FROM t WHERE NOT EXISTS (SELECT 1 FROM items i WHERE i.t_id = t.id)",
  "SELECT (SELECT COUNT(*) FROM items WHERE t_id = t.id) AS v FROM t",
  "SELECT v FROM t WHERE v < (SELECT n FROM items WHERE t_id = t.id ORDER BY n DESC LIMIT 1)",
  "SELECT v FROM t WHERE v IN (SELECT 1 UNION SELECT 9)"
]

const different = [
  ["SELECT DISTINCT v FROM t", "DISTINCT"],
  ["SELECT v FROM t GROUP BY v HAVING COUNT(*) > 1", "GROUP BY"],
  ["SELECT MAX(v) AS v FROM t", "aggregate function"],
  ["SELECT RANK() OVER (ORDER BY id) AS v FROM t", "window function"],
  ["SELECT v FROM t UNION SELECT n FROM items", "UNION ALL"],
  ["SELECT v FROM t EXCEPT SELECT n FROM items", "EXCEPT"],
  ["SELECT v FROM t ORDER BY id LIMIT 2", "LIMIT"],
  ["WITH two AS (SELECT v FROM t ORDER BY id LIMIT 2) SELECT * FROM two", "LIMIT"],
  ["SELECT v FROM t WHERE v > (SELECT AVG(v) FROM t)", "subquery"],
  ["SELECT v FROM t WHERE v IN (SELECT n FROM items)", "subquery"],
  ["SELECT (SELECT COUNT(*) FROM t b WHERE b.v = a.v) AS v FROM t a", "subquery"],
  ["SELECT a.v FROM t a JOIN t b ON b.v > a.v", "join"],
  ["SELECT v FROM t UNION ALL SELECT 0", "no table"]
] as const

it.scopedLive("every call gives one table's rows, or refuses unless it is told perShard", () =>
  Effect.gen(function* () {
    const { at, db, each, shards } = yield* freshShards(2)
    yield* each(create)
    for (const [name, rows] of Object.entries(parts)) yield* at(name, rows)
    yield* db.admin([create, ...Object.values(parts)].join(";"))

    const orderBy = [SortKey.number("v")]
    const sorted = (rows: Iterable<Untyped>) => Array.from(rows, ({ v }) => Number(v)).sort((a, b) => a - b)
    const calls = (
      text: string,
      options = {},
      set = shards
    ): ReadonlyArray<Effect.Effect<Iterable<Untyped>, Untyped>> => {
      const select = (sql) => sql.unsafe(text)
      return [
        set.merge(select, { orderBy, ...options }),
        Stream.runCollect(set.stream(select, { orderBy, ...options })),
        Effect.map(allPages(set, select, { orderBy, limit: 6, ...options }), (pages) => pages.flat()),
        Effect.map(set.aggregate(select, { groupBy: orderBy, select: { n: "count" }, ...options }), (groups) =>
          groups.flatMap((group: Untyped) => Array(group.n).fill(group))
        )
      ]
    }

    for (const text of same) {
      const whole = sorted(yield* db.admin(text))
      for (const call of calls(text)) expect(sorted(yield* call), text).toEqual(whole)
    }
    for (const [text, cause] of different) {
      const apart = yield* shards.scatter((sql) => sql.unsafe(text))
      const added = sorted([...apart.values()].flat())
      expect(added, text).not.toEqual(sorted(yield* db.admin(text)))
      for (const call of calls(text)) {
        const message = expect.stringMatching(new RegExp(`${cause}.*perShard: true`))
        expect(yield* Effect.flip(call), text).toMatchObject({ _tag: "Rejected", reason: "invalid", message })
      }
      for (const call of calls(text, { perShard: true })) expect(sorted(yield* call), text).toEqual(added)
      for (const call of calls(text, {}, shards.only(["s0"]))) {
        if (cause === "LIMIT") expect(yield* Effect.flip(call)).toMatchObject({ reason: "invalid" })
        else expect(sorted(yield* call), text).toEqual(sorted(apart.get("s0")))
      }
    }
  })
)
