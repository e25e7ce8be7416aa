import { expect, it } from "@effect/vitest"
import { Effect, Either, FastCheck as fc } from "effect"
import { SortKey } from "../../src/index.js"
import { admin, flavor } from "../support/index.js"
import { allPages, freshShards } from "./support.js"

const letters = [..."aAbsScChHlzZiIıßäÄåáéæøñčřяЯёωあア中กเ😀😁-_1 \t\n\u00a0\u0301", "ch", "ss", "ae", "  "]
const word = fc.array(fc.constantFrom(...letters), { maxLength: 3 }).map((parts) => parts.join(""))
const words = fc.sample(word, { seed: 7, numRuns: 240 })

/** All of the server's collations, but for the tailorings that only repeat those of utf8mb4, or differ in language. */
const collations = admin(
  `SELECT ${flavor === "mariadb" ? "full_" : ""}collation_name AS name, character_set_name AS charset
   FROM information_schema.collation_character_set_applicability`
).pipe(
  Effect.map((all) =>
    all
      .filter(({ name }) => !/^binary|^(ucs2|utf16|utf32|utf8mb3)_(?!general|bin|unicode|nopad)/.test(name))
      .filter(({ name }) => !/uca1400_(?!czech|nopad|a[is]_)/.test(name))
  )
)

it.scopedLive("each collation is merged and paged exactly, or is refused", () =>
  Effect.gen(function* () {
    const { at, db, each, names, shards } = yield* freshShards(2)
    const create = "CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(20) CHARSET utf8mb4)"
    const rows = words.map((word, id) => [id, word])
    yield* each(create)
    yield* db.admin(`${create}; INSERT INTO t VALUES ?`, [rows])
    for (const [index, name] of names.entries()) {
      yield* at(name, "INSERT INTO t VALUES ?", [rows.filter(([id]) => Number(id) % 2 === index)])
    }

    const orderBy = [SortKey.text("v"), SortKey.number("id")]
    const ids = (rows) => rows.map(({ id }) => id)
    const exact = []
    const refused = []
    for (const { charset, name } of yield* collations) {
      // The LIMIT has the rows stored, so that v is a column in that collation.
      const text = `SELECT id, CONVERT(v USING ${charset}) COLLATE ${name} AS v FROM t LIMIT 1000`
      const select = (sql) => sql.unsafe(text)
      const merged = yield* Effect.either(shards.merge(select, { orderBy, perShard: true }))
      if (Either.isLeft(merged)) {
        expect(merged.left, name).toMatchObject({ _tag: "Inexact", reason: "value", column: "v" })
        expect(merged.left.message).toContain(name)
        refused.push(name)
        continue
      }
      const expected = ids(yield* db.admin(`SELECT id FROM (${text}) t ORDER BY v, id`))
      expect(ids(merged.right), name).toEqual(expected)
      expect(ids((yield* allPages(shards, select, { orderBy, limit: 61, perShard: true })).flat()), name).toEqual(
        expected
      )
      exact.push(name)
    }
    expect(exact).toEqual(expect.arrayContaining(["utf8mb4_unicode_ci", "utf8mb4_bin", "latin1_swedish_ci"]))
    expect(exact).toContain(flavor === "mysql" ? "utf8mb4_0900_as_cs" : "utf8mb4_uca1400_ai_ci")
    expect(refused).toContain("latin2_czech_cs")
    expect(exact.length).toBeGreaterThan(refused.length * 3)
  })
)
