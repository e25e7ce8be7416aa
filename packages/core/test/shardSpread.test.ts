// Which SELECTs give the same rows on shards as on one table. Real servers hold the same rule against their answers.
import { describe, expect, it } from "@effect/vitest"
import { asDerived } from "../src/internal/sql/derived.js"
import type { Hazard } from "../src/internal/sql/spread.js"

const hazards = (text: string) => [...asDerived(text).hazards]

const refused: Readonly<Record<Exclude<Hazard, "tooLarge">, ReadonlyArray<string>>> = {
  distinct: [
    "select distinctrow v from t",
    "SELECT SQL_NO_CACHE DISTINCT(v) FROM t",
    "SELECT * FROM (SELECT DISTINCT v FROM t) d",
    "WITH d (w) AS (SELECT DISTINCT v FROM t) SELECT * FROM d",
    "SELECT /*!50000 DISTINCT */ v FROM t",
    "SELECT 'a\\' AS x FROM (SELECT DISTINCT v FROM t) d -- '"
  ],
  grouping: [
    "SELECT v FROM t GROUP/**/BY v",
    "SELECT o.id FROM o JOIN (SELECT o_id FROM i GROUP BY o_id) s ON s.o_id = o.id"
  ],
  aggregate: [
    "SELECT 1 + ABS(sum (v)) AS n FROM t",
    "SELECT v FROM t HAVING v = MAX(v)",
    "SELECT CASE WHEN COUNT(*) > 1 THEN 1 END AS n FROM t",
    "SELECT (SELECT SUM(t.v)) AS n FROM t",
    "SELECT (SELECT SUM(t.v) FROM u WHERE u.t_id = t.id) AS n FROM t",
    "SELECT t.v FROM t, LATERAL (SELECT AVG(v) AS mean FROM u) m"
  ],
  window: ["SELECT ROW_NUMBER() OVER w AS n FROM t WINDOW w AS (ORDER BY v)", "SELECT v FROM t WHERE ROWNUM() < 3"],
  limit: [
    "(SELECT v FROM t) LIMIT 1",
    "TABLE t LIMIT 1",
    "SELECT v FROM t OFFSET 1 ROW",
    "SELECT v FROM t LIMIT 1 FOR UPDATE"
  ],
  setOperation: [
    "SELECT v FROM t UNION SELECT v FROM u",
    "(SELECT v FROM t) EXCEPT ALL (SELECT v FROM u)",
    "SELECT * FROM ((SELECT v FROM t) INTERSECT (TABLE u)) x",
    "SELECT v FROM t MINUS SELECT v FROM u"
  ],
  subquery: [
    "SELECT v FROM t WHERE v > (SELECT AVG(v) FROM t)",
    "SELECT v FROM t WHERE v NOT IN (SELECT v FROM u)",
    "SELECT v FROM t WHERE v IN (TABLE u)",
    "SELECT v FROM t WHERE EXISTS (SELECT 1 FROM u WHERE u.v = 1)",
    "SELECT v FROM t WHERE EXISTS (SELECT 1 FROM u t WHERE t.a = t.b)",
    "SELECT v FROM t WHERE EXISTS (SELECT 1 FROM u WHERE u.t_id = id)",
    "SELECT v FROM t WHERE EXISTS (SELECT 1 FROM u WHERE u.t_id = t.id OR u.v = 1)",
    "SELECT v FROM t WHERE EXISTS (SELECT 1 FROM u WHERE NOT (u.t_id = t.id))",
    "SELECT v FROM t WHERE EXISTS (SELECT 1 FROM u WHERE u.t_id != t.id)",
    "SELECT v FROM t WHERE EXISTS (SELECT 1 FROM u WHERE t.v = NULL)",
    "SELECT v FROM t WHERE EXISTS (SELECT 1 FROM u WHERE CASE WHEN 1 AND u.t_id = t.id AND 1 THEN 0 ELSE 1 END)",
    "SELECT (SELECT COUNT(*) FROM u WHERE u.v <= t.v) AS place FROM t",
    "SELECT v FROM t a WHERE v = (SELECT MAX(v) FROM t b WHERE b.city = a.city)",
    "SELECT v FROM t a WHERE v = (SELECT MAX(v) FROM t WHERE city = a.city)",
    "SELECT v FROM t JOIN u ON u.t_id = t.id AND u.v = (SELECT MAX(v) FROM u)",
    "SELECT v FROM t, (SELECT 1 AS x) k WHERE EXISTS (SELECT 1 FROM u WHERE u.v = k.x)",
    "WITH w AS (SELECT v FROM u) SELECT v FROM t ORDER BY ((SELECT MIN(v) FROM w) + 1)"
  ],
  join: [
    "SELECT 1 FROM t, u",
    "SELECT 1 FROM t CROSS JOIN u",
    "SELECT 1 FROM t JOIN u ON t.v >= u.v",
    "SELECT 1 FROM t a JOIN t b ON a.v = b.v",
    "SELECT 1 FROM t a LEFT JOIN t b ON b.id = a.id + 1",
    "SELECT 1 FROM t a JOIN (SELECT * FROM t) b USING (v)",
    "SELECT 1 FROM a JOIN b ON b.a = a.id JOIN c ON c.v = 1",
    "SELECT 1 FROM a CROSS JOIN b LEFT JOIN c ON c.a = a.id AND c.b = b.id",
    "SELECT 1 FROM a, b WHERE NOT EXISTS (SELECT 1 FROM c WHERE c.a = a.id AND c.b = b.id)"
  ],
  variable: ["SELECT @n := @n + 1 AS n FROM t, (SELECT @n := 0) start", "SELECT v FROM t WHERE v > @`least`"],
  relevance: [
    "SELECT ROUND(MATCH (a) AGAINST ('x')) AS score FROM t",
    "SELECT a FROM t WHERE MATCH (a) AGAINST ('x' WITH QUERY EXPANSION)"
  ],
  constant: [
    "SELECT 1 AS id FROM DUAL",
    "SELECT id FROM t UNION ALL SELECT 0",
    "SELECT k.v FROM (SELECT 1 AS v UNION SELECT 2) k LEFT JOIN t ON t.v = k.v",
    "SELECT k.v FROM t RIGHT OUTER JOIN (VALUES ROW(1)) k (v) ON t.v = k.v"
  ]
}

const accepted = [
  "SELECT 'DISTINCT', \"GROUP BY\", `limit`, t.over, t.union, count, sum, offset, minus FROM t /* LIMIT */ # UNION",
  "SELECT 'it\\'s DISTINCT', 'a\\' LIMIT \\'b', 'me@example.com', @@time_zone FROM t -- GROUP BY",
  "SELECT EXTRACT(YEAR FROM at) AS y, LEFT(a, 1), GREATEST(a, b), ANY_VALUE(a) FROM t ORDER BY y FOR UPDATE",
  "SELECT v * 2 AS w FROM app.t PARTITION (p0) AS x USE INDEX FOR GROUP BY (i) FORCE INDEX FOR JOIN (j) HAVING w > ?",
  "SELECT a FROM t WHERE MATCH (a) AGAINST ('x' IN BOOLEAN MODE)",
  "TABLE t",
  "(SELECT v FROM t) UNION ALL (SELECT v FROM u UNION ALL SELECT v FROM w)",
  "WITH a AS (SELECT * FROM t), b (x) AS (SELECT v FROM a) SELECT * FROM (SELECT * FROM b) c",
  "SELECT 1 FROM o JOIN c ON c.id = o.c_id LEFT OUTER JOIN i ON (i.o_id <=> o.id AND i.n > 0) WHERE o.n BETWEEN 1 AND 2",
  "SELECT 1 FROM o INNER JOIN c USING (c_id) NATURAL LEFT JOIN d STRAIGHT_JOIN e ON e.id = e_id",
  "SELECT 1 FROM a, b, c WHERE a_id = b_a AND b_id = c_b",
  "SELECT 1 FROM app.a, `app`.`b` WHERE `app`.`a`.`id` = app.B.a",
  'SELECT 1 FROM "a" JOIN "b" ON "a"."id" = "b"."a"',
  "SELECT 1 FROM a LEFT JOIN (b JOIN c ON c.b = b.id) ON b.a = a.id",
  "SELECT 1 FROM o JOIN c ON c.id = o.buyer OR c.id = o.seller JOIN d ON d.id IN (o.a, o.b)",
  "SELECT 1 FROM o JOIN c ON LEFT(LOWER(c.mail), 9) = o.data->>'$.mail'",
  "SELECT 1 FROM t a JOIN t b ON a.id = b.id && b.v = 1",
  "SELECT 1 FROM staff s LEFT JOIN staff boss ON boss.id = s.boss_id",
  "SELECT 1 FROM t, JSON_TABLE(t.tags, '$[*]' COLUMNS (id INT PATH '$')) j JOIN tags ON tags.id = j.id",
  "SELECT 1 FROM t JOIN (SELECT 1 AS v UNION SELECT 2 LIMIT 1) k WHERE t.v IN (SELECT 1 UNION SELECT 2)",
  "WITH RECURSIVE n AS (SELECT 1 AS i UNION SELECT i + 1 FROM n WHERE i < 9) SELECT * FROM t, n WHERE v < (SELECT MAX(i) FROM n)",
  "WITH RECURSIVE tree AS (SELECT id FROM t UNION ALL SELECT c.id FROM t c JOIN tree ON c.parent = tree.id) TABLE tree",
  "SELECT 1 FROM o WHERE NOT EXISTS (SELECT 1 FROM i JOIN p ON p.id = i.p_id WHERE i.o_id = o.id AND (p.a OR p.b))",
  "SELECT (SELECT COUNT(DISTINCT p) FROM i WHERE o_id = o.id), (SELECT SUM(o.rate * i.n) FROM i WHERE i.o_id = o.id) FROM o",
  "SELECT (SELECT SUM(o.rate * n) FROM i WHERE i.o_id = o.id) FROM o",
  "SELECT (SELECT JSON_ARRAYAGG(x.id) FROM (SELECT *, ROW_NUMBER() OVER () FROM i x WHERE x.o_id = o.id LIMIT ?) x) FROM o",
  "SELECT 1 FROM o LEFT JOIN LATERAL (SELECT MAX(n) FROM i WHERE i.o_id = o.id GROUP BY p) m ON TRUE"
]

describe("a SELECT that each shard runs alone", () => {
  it.each(Object.entries(refused))("has the hazard %s", (hazard, texts) => {
    for (const text of texts) expect(hazards(text), text).toContain(hazard)
  })

  it.each(accepted)("means the same: %s", (text) => {
    expect(asDerived(text)).toEqual({ hasSemicolon: false, isUnbalanced: false, hints: "", hazards: new Set() })
  })

  it("cannot close the bracket that is put around it", () => {
    for (const text of [
      "SELECT 1 FROM t) a, (SELECT 1",
      "SELECT 'a FROM t",
      "SELECT 1 FROM t /* ",
      "SELECT (1 FROM t"
    ]) {
      expect(asDerived(text).isUnbalanced, text).toBe(true)
    }
  })

  it("is read in time that grows with its length, and never overflows the stack", () => {
    const many = (text: string, times = 20_000) => text.repeat(times)
    expect(hazards(`SELECT 1 FROM t WHERE ${many("(")}1${many(")")}`)).toEqual(["tooLarge"])
    expect(hazards(`SELECT 1 FROM t${many(" JOIN u ON a = b")}`)).toContain("tooLarge")
    expect(hazards(`${many("SELECT * FROM (", 399)}TABLE t${many(") t", 399)}`)).toEqual([])
    expect(hazards(`SELECT 1 FROM t, u WHERE t.a = u.b${many(" OR t.a = u.b")}`)).toEqual([])
    expect(hazards(`TABLE t${many(" UNION ALL TABLE t")}`)).toEqual([])
  })
})
