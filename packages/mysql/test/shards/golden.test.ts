// Users store cursors. If this fails, the format has changed: give it a new version, and keep reading this one.
import { expect, it } from "@effect/vitest"
import { Effect } from "effect"
import { SortKey } from "../../src/index.js"
import { freshShards } from "./support.js"

const version1 =
  "1.WyIxZTQwZDQ4YjZmOGFiNTljIixbW1siOTAwNzE5OTI1NDc0MDk5My4xMCIsIjAuMjUiLCIyMDI0LTAyLTI5IDEyOjAwOjAwLjAwMDAwMSIsIjE3MDkyMDgwMDAuNTAwIiwiLTAxOjAyOjAzLjAwMDAwMCIsIjAwRkYiLCJ1dGY4bWI0X2dlbmVyYWxfY2k6MDAyMDowMDVBMDA0RjAwNDU6Wm_DqyIsIjI6eSIsbnVsbCwiMiJdLDBdXSxbWzIsMF1dXQ.7e8505c9aa3203ae"

const version2 =
  "2.W1tbIjkwMDcxOTkyNTQ3NDA5OTMuMTAiLCIwLjI1IiwiMjAyNC0wMi0yOSAxMjowMDowMC4wMDAwMDEiLCIxNzA5MjA4MDAwLjUwMCIsIi0wMTowMjowMy4wMDAwMDAiLCIwMEZGIiwidXRmOG1iNF9nZW5lcmFsX2NpOjAwMjA6MDA1QTAwNEYwMDQ1Olpvw6siLCIyOnkiLG51bGwsIjIiXSwiczAiLHRydWUsZmFsc2VdXQ.Csh65qRqj5qmIqrn4ye8pvp05C8pvp05C.f77bb708170f609b"

it.scopedLive("version 2 of the cursor is still written, and both versions are read, with every type of key", () =>
  Effect.gen(function* () {
    const { each, shards } = yield* freshShards(2)
    yield* each(`SET time_zone = '+00:00';
      CREATE TABLE t (n DECIMAL(30, 2), f DOUBLE, d DATETIME(6), ts TIMESTAMP(3) NULL, t TIME, b VARBINARY(4),
        v VARCHAR(8) COLLATE utf8mb4_general_ci, e ENUM('x', 'y'), nothing INT, id INT);
      INSERT INTO t SELECT 9007199254740993.10, 0.25, '2024-02-29 12:00:00.000001', '2024-02-29 12:00:00.5',
        '-01:02:03', x'00ff', 'Zoë', 'y', NULL, id FROM (SELECT 1 AS id UNION SELECT 2 UNION SELECT 3) ids`)
    const { binary, datetime, enumeration, float, number, text, time, timestamp } = SortKey
    const orderBy = [
      number("n"),
      float("f"),
      datetime("d", "desc"),
      timestamp("ts"),
      time("t"),
      binary("b"),
      text("v"),
      enumeration("e"),
      number("nothing"),
      number("id")
    ]
    const page = (after) =>
      shards.page((sql, shard) => sql`SELECT *, ${shard} AS shard FROM t`, { orderBy, limit: 3, after })

    expect((yield* page(undefined)).next).toBe(version2)
    for (const cursor of [version1, version2]) {
      const { next, previous, rows } = yield* page(cursor)
      expect(rows.map(({ id, shard }) => `${id} on ${shard}`)).toEqual(["2 on s1", "3 on s0", "3 on s1"])
      expect([previous, next]).toEqual([version2, undefined])
    }
  })
)
