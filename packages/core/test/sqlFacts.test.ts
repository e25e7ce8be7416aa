import { factsOf, Lexer } from "@effect-fanout/core/internal"
import { describe, expect, it } from "@effect/vitest"

const noBackslashes = { noBackslashEscapes: true, ansiQuotes: false }

const pieces = (text: string, mode?: Lexer.SqlMode) =>
  Lexer.tokensOf(text, mode).map(({ end, kind, start }) => `${kind} ${text.slice(start, end)}`)

/** One test for each text, which has the fact or lacks it. */
const holds = (fact: string, yes: ReadonlyArray<string>, no: ReadonlyArray<string>) =>
  describe(fact, () => {
    it.each(yes)("holds for %s", (text) => expect(factsOf(text)[fact]).toBe(true))
    it.each(no)("does not hold for %s", (text) => expect(factsOf(text)[fact]).toBe(false))
  })

describe("the lexer", () => {
  it("tells the kinds of tokens apart, and drops comments", () =>
    expect(pieces("SELECT /*+ BKA(t) */ t.limit, `a``b`, 'it''s', 1.5e3, 1st, @a, @@b.c, ? /* ; */ -- ;\n# ;")).toEqual(
      [
        ...["word SELECT", "hint /*+ BKA(t) */", "word t", "symbol .", "name limit"],
        ...["name `a``b`", "string 'it''s'", "number 1.5e3", "word 1st", "variable @a", "setting @@b.c"].flatMap(
          (one) => ["symbol ,", one]
        ),
        ...["symbol ,", "placeholder ?"]
      ]
    ))

  it("takes two minus signs without a space for arithmetic", () => expect(pieces("1--1")).toHaveLength(4))

  it("follows the SQL mode", () => {
    expect(pieces(String.raw`'a\' b'`)).toEqual([String.raw`string 'a\' b'`])
    expect(pieces(String.raw`'a\' b'`, noBackslashes)).toEqual([String.raw`string 'a\'`, "word b", "unclosed '"])
    expect(pieces(String.raw`"a\" b`, { noBackslashEscapes: false, ansiQuotes: true })).toEqual([
      String.raw`name "a\"`,
      "word b"
    ])
  })

  it("reads what is in a comment that the server runs", () =>
    expect(pieces("/*!80000 DROP */ /*M! x */")).toEqual(["word DROP", "word x"]))

  // A quadratic scan of these would outlast the test's time limit many times over.
  it.each(["/* ", "'", "(", "a(", "a,", "`", "-- ", "/*!", "\\", "WITH a AS ", "1.", "x (a, "])(
    "gets through half a million times %s",
    (piece) => expect(factsOf(`DELETE FROM t; SELECT ${piece.repeat(500_000)}`).mayWrite).toBe(true)
  )
})

describe("the facts of a text", () => {
  holds(
    "mayWrite",
    [
      ...["SELECT créé()", "SELECT `f`(1)", 'SELECT "f"(1)', "SELECT app.count(1)", "SELECT f /* */ (1)"],
      ...["SELECT NEXT VALUE FOR s", "SELECT s.nextval", "SELECT 1 INTO OUTFILE 'x'", "SELECT 1; DELETE FROM t"],
      ...["WITH a AS (SELECT 1) DELETE FROM t", "EXPLAIN ANALYZE DELETE t FROM t", "/*M! SELECT */ CALL p"],
      ...["SELECT 1 WHERE EXISTS (SELECT f())", String.raw`SELECT '\'; DELETE FROM t; -- '`, "CALL p", ""]
    ],
    [
      ...[
        "SELECT DATE_FORMAT(NOW(), '%Y'), SLEEP(2)",
        "SELECT 'f(); DELETE' /* g() */;",
        "(SELECT 1) UNION (SELECT 2)"
      ],
      ...["WITH a (x) AS (SELECT 1), b (y, z) AS (SELECT 1, 2) SELECT REPLACE(x, 1, 2) FROM a", "SHOW TABLES"],
      ...[
        "SELECT CAST(a AS DECIMAL(9, 2)) FROM (SELECT 1) AS t (a)",
        String.raw`SELECT 'it\'s'`,
        "EXPLAIN DELETE FROM t"
      ]
    ]
  )
  holds(
    "isPureSelect",
    ["SELECT * FROM t WHERE id IN (?, ?)", "SELECT 'FOR UPDATE', `for` FROM t"],
    [
      "SELECT * FROM t FOR UPDATE",
      "SELECT @a := 1",
      "SELECT LAST_INSERT_ID()",
      "SELECT IS_FREE_LOCK('a')",
      "SHOW TABLES"
    ]
  )
  holds(
    "onlySetsState",
    [
      ...["USE a", "SET @a = 1, foreign_key_checks = 0", "CREATE TEMPORARY TABLE t (a INT)", "LOCK TABLES t READ"],
      ...[
        "SELECT GET_LOCK('a', 1)",
        "SELECT 1 INTO @a",
        "DO @a := 1",
        "BEGIN",
        "USE a; SET @b = 1",
        "/*!40101 SET NAMES utf8 */"
      ]
    ],
    [
      ...["SET GLOBAL max_connections = 9", "SET @@global.max_connections = 9", "SET PASSWORD = 'x'", "SELECT @n := 1"],
      ...[
        "SET @a = 1; SELECT @a",
        "SET STATEMENT max_statement_time = 1 FOR SELECT 1",
        "UPDATE t SET a = 1",
        "SET @a = f()"
      ]
    ]
  )
  holds(
    "mayLeaveState",
    ["SELECT @n := 1", "SELECT 1 INTO @a", "CALL p()", "SELECT f()", "SELECT LAST_INSERT_ID(5)", "HANDLER t OPEN"],
    [
      "INSERT INTO app.t (a) VALUES (1), (2)",
      "INSERT t (a) VALUES (NOW())",
      "SELECT ':='",
      "BEGIN",
      "COMMIT",
      "CREATE TABLE IF NOT EXISTS t (a INT, KEY k (a))"
    ]
  )
  holds(
    "commitsImplicitly",
    ["ALTER TABLE t ADD a INT", "/*!50003 CREATE*/ TRIGGER x", "SELECT 1; DROP TABLE t", "ANALYZE TABLE t"],
    ["CREATE TEMPORARY TABLE t (a INT)", "DROP PREPARE s", "SELECT '; DROP TABLE t'", "ANALYZE SELECT 1"]
  )

  it("follows the session's mode where that is known", () => {
    const text = String.raw`SELECT '\'; DELETE FROM t; -- '`
    expect([factsOf(text, Lexer.defaultMode).mayWrite, factsOf(text, noBackslashes).mayWrite]).toEqual([false, true])
  })

  it("finds only the question marks that are placeholders", () =>
    expect(factsOf("SELECT '?', ? /* ? */, `?`, ?").placeholders).toEqual([12, 28]))

  it("lets a statement follow only one that ends plainly and has one result", () =>
    expect(["DO 0", "DO 0 ;\n", "DO 0 -- x", "DO '", "DO 0; DO 1", "CALL p"].map((text) => factsOf(text).tail)).toEqual(
      [0, 3, undefined, undefined, undefined, undefined]
    ))

  it("are worked out once", () => expect(factsOf(["SELECT", "1"].join(" "))).toBe(factsOf("SELECT 1")))
})
