import { expect, it } from "@effect/vitest"
import { masked } from "../src/internal/sql/masked.js"

it.each([
  [
    "SELECT a1, `b 2` FROM t3 WHERE x = ? AND y IN (1, -2.5e3, 'it''s')",
    "SELECT a1, `b 2` FROM t3 WHERE x = ? AND y IN (?, -?, ?)"
  ],
  ["SELECT 0xAB, 0b01, x'ab', B'01', N'a', _utf8mb4'a', _binary 0xAB", "SELECT ?, ?, ?, ?, ?, ?, ?"],
  ["SELECT \"secret\", a=.5, (.25), DATE '2020-01-01'", "SELECT ?, a=?, (?), DATE ?"],
  ["SET a = TRUE, b = NULL WHERE c IS NOT NULL", "SET a = ?, b = ? WHERE c IS NOT NULL"],
  ["SELECT /*+ SET_VAR(a = 'secret') */ a /* secret */\n  FROM t -- secret\n# secret", "SELECT a FROM t"],
  ["SELECT a /*!80000 , secret */ /*M! secret */ /*! , 'secret' */", "SELECT a , ?"],
  ["ALTER USER 'ann'@'secret' IDENTIFIED BY 'secret'", "ALTER USER ?? IDENTIFIED BY ?"],
  ["SELECT @a, @@sql_mode", "SELECT @a, @@sql_mode"],
  // Only one SQL mode can read each of these.
  ["SELECT 'it\\'s secret' FROM t", "SELECT ? FROM t"],
  ["SELECT 'C:\\', 'secret' FROM t", "SELECT ?, ? FROM t"],
  ["SELECT 'a\\', 'secret', 'b\\' FROM t", "SELECT ?, ?, ? FROM t"],
  // Both can, and one takes the other's literal for SQL.
  ["SELECT 'a\\', secret, \\'b' FROM t", "SELECT ?…"],
  ["SELECT 'O'Secret' FROM t", "SELECT ?…"],
  ["SELECT a /* secret", "SELECT a ?"]
])("%s", (text, shown) => expect(masked(text)).toBe(shown))

it("cuts a long text, wherever in a literal or a comment the cut falls", () => {
  for (let pad = 7960; pad < 8000; pad++) {
    const shown = masked(`SELECT /*${" ".repeat(pad)}*/ x'5ec2e7', 'secret', 0x5ec2e7 /* secret */, a`)
    expect(shown).toMatch(/^(SELECT)?[ ?,x]*…$/)
  }
  const long = masked(`INSERT INTO t VALUES ${"(1, 'a'), ".repeat(1_000_000)}`)
  expect([long.length, long.slice(0, 28), long.at(-1)]).toEqual([2000, "INSERT INTO t VALUES (?, ?),", "…"])
})

it("shows no part of a literal, in either backslash mode", () => {
  const pieces = ["secret", "'", '"', "\\", "`", "/*", "*/", "-- ", "\n", " "]
  let seed = 1
  const next = (below: number) => (seed = (seed * 48_271) % 2_147_483_647) % below
  for (let run = 0; run < 3000; run++) {
    const escapes = next(2) === 0
    const literal = () => {
      const quote = next(2) === 0 ? "'" : '"'
      const value = Array.from({ length: next(6) }, () => pieces[next(pieces.length)]).join("")
      const body = escapes ? value.replace(/[\\'"]/g, "\\$&") : value.replaceAll(quote, quote + quote)
      return quote + body + quote
    }
    const text = `SELECT ${literal()}, a FROM t WHERE b = ${literal()} AND c = ${literal()}`
    expect(masked(text), text).not.toContain("secret")
  }
})
