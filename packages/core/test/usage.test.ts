import { expect, it } from "@effect/vitest"
import { FastCheck } from "effect"
import { factsOf } from "../src/internal/sql/facts.js"
import { defaultMode } from "../src/internal/sql/lexer.js"
import { usageOf } from "../src/internal/sql/usage.js"

const usage = (text: string) => usageOf(text, factsOf(text), defaultMode)

it.each([
  ["SELECT ? AS a FROM t WHERE t.B = ? AND ? < c LIMIT ?", "shown, equated b, ordered c, count"],
  ["SELECT 1 FROM t WHERE a NOT IN (?, ?) OR (b, c) > (?, ?)", "equated a, equated a, ordered b, ordered c"],
  ["SELECT 1 FROM t WHERE a BETWEEN ? AND ? AND a + b = ?", "ordered a, ordered a, equated"],
  ["UPDATE t SET a = ?, b = b / ?, c = IF(d = ?, ?, 0)", "assigned a, division b, equated d, other c"],
  ["INSERT INTO t (a, b) VALUES (?, ? + 1), (DEFAULT, ?)", "assigned a, operand b, assigned b"],
  ["INSERT t SELECT ?, ? FROM u ON DUPLICATE KEY UPDATE c = ?", "assigned 0, assigned 1, assigned c"]
])("finds the role of each value in %s", (text, roles) => {
  const found = usage(text).slots.map(({ column, role }) => `${role} ${column?.name ?? ""}`.trim())
  expect(found.join(", ")).toBe(roles)
})

it.each([
  ["SELECT EXTRACT(DAY FROM x) FROM a, s.`b c` AS b LEFT JOIN (d, e) ON f = g FOR UPDATE", "a, s.b c, d, e"],
  ["WITH c (n) AS (SELECT 1 FROM a) SELECT * FROM c, JSON_TABLE(j, '$' COLUMNS (v INT PATH '$')) j", "a"],
  ["DELETE FROM a WHERE id IN (SELECT id FROM b) -- FROM c", "a, b"],
  ["SELECT 'FROM a' FROM DUAL", ""]
])("finds the tables of %s", (text, tables) => {
  const found = usage(text).tables.map(({ name, schema }) => (schema === undefined ? name : `${schema}.${name}`))
  expect(found.join(", ")).toBe(tables)
})

it("gives one slot for each placeholder of any text", () => {
  const words = "SELECT FROM ( ) , . ? = < IN AS WITH INSERT VALUES SET UPDATE JOIN a `b` 'c' CASE WHEN ; ' /*!"
  const texts = FastCheck.array(FastCheck.constantFrom(...words.split(" ")), { maxLength: 12 })
  for (const parts of FastCheck.sample(texts, { seed: 22, numRuns: 3000 })) {
    const { pieces, slots } = usage(parts.join(" "))
    expect(pieces).toHaveLength(slots.length + 1)
  }
})
