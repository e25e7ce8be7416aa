import { Database, Fanout, Rejected } from "@effect-fanout/core"
import type { Statement } from "@effect/sql/Statement"
import { describe, expect } from "@effect/vitest"
import { BigDecimal, Effect, Option, Redacted, type Scope, Stream } from "effect"
import { setUp, story } from "./support/story.js"

type Way = (statement: Statement<object>, db: Database.Database) => Effect.Effect<unknown, unknown, Scope.Scope>

const declared: Record<string, Way> = {
  "db.query": (statement, db) => db.query(statement),
  "db.write": (statement, db) => db.write(statement),
  "db.stream": (statement, db) => Stream.runDrain(db.stream(statement)),
  "a fan-out": (statement, db) => Fanout.all([db.query(statement)]),
  "session.send": (statement, db) => Effect.flatMap(db.session, (session) => session.run(statement))
}

const plain: Record<string, Way> = {
  "a statement": (statement) => statement,
  ".raw": (statement) => statement.raw,
  ".values": (statement) => statement.values,
  ".unprepared": (statement) => statement.unprepared,
  ".stream": (statement) => Stream.runDrain(statement.stream)
}

const misread = [
  [undefined, "undefined"],
  [NaN, "NaN"],
  [-Infinity, "-Infinity"],
  [new Date("never"), "an invalid Date"],
  [() => 1, "a function"],
  [Symbol(), "a symbol"],
  ["cut 😀".slice(0, 5), "text with half of a character"],
  [Redacted.make("secret"), "a Redacted"],
  [Option.some(1), "an Option"],
  [BigDecimal.fromBigInt(1n), "a BigDecimal"],
  [Effect.sync(() => 1), "an Effect"]
] as const

const refusalOf = (way: Way, value: unknown) =>
  Effect.gen(function* () {
    const { db, sent } = yield* setUp()
    const error = yield* Effect.flip(Database.refine(way(db`SELECT ${"secret"}, ${value}`, db)))
    expect([error, yield* sent]).toEqual([expect.any(Rejected), []])
    expect(error).toMatchObject({ reason: "invalid", message: expect.not.stringContaining("secret") })
    return (error as Rejected).message
  })

describe("P12: values stay values", () => {
  for (const [name, way] of Object.entries({ ...declared, ...plain })) {
    story(`${name} hands them to the driver, apart from the text`, function* () {
      const { db, server } = yield* setUp()
      const params = ["'; DROP TABLE t; -- ?", null, 0, false, 2n ** 63n, new Date(0), Uint8Array.of(0)]
      yield* way(db`SELECT ${db.in(params)}`, db)
      expect(yield* server.statements).toMatchObject([{ sql: "SELECT (?,?,?,?,?,?,?)", params }])
    })

    story(`${name} refuses one that MySQL would misread, and says which`, function* () {
      for (const [value, text] of misread) {
        expect(yield* refusalOf(way, value)).toContain(`Value 2 of the statement is ${text}`)
      }
    })
  }

  for (const [name, way] of Object.entries(declared)) {
    story(`${name} refuses an array for one placeholder`, function* () {
      expect(yield* refusalOf(way, [1, 2])).toContain("sql.in")
    })
  }

  story("a plain statement takes an array, as the stock client does, but looks inside it", function* () {
    const { db, server } = yield* setUp()
    yield* db`SELECT ${[1, 2]}`
    expect(yield* server.statements).toMatchObject([{ params: [[1, 2]] }])
    expect(yield* refusalOf(plain[".unprepared"]!, [[1, NaN]])).toContain("holds NaN")
  })
})

story("one template gives the right text and values each time, whatever it held before", function* () {
  const { db, server } = yield* setUp()
  const select = (value: unknown) => db`SELECT 1 WHERE ${value} AND ${2}`
  const date = new Date(0)
  yield* Effect.all([1, "a", db.in("id", [3, 4]), null, db("name"), date].map(select))
  yield* db`SELECT 2 FROM (${select(5)})`
  expect((yield* server.statements).map(({ params, sql }) => [sql, ...params])).toEqual([
    ["SELECT 1 WHERE ? AND ?", 1, 2],
    ["SELECT 1 WHERE ? AND ?", "a", 2],
    ["SELECT 1 WHERE `id` IN (?,?) AND ?", 3, 4, 2],
    ["SELECT 1 WHERE ? AND ?", null, 2],
    ["SELECT 1 WHERE `name` AND ?", 2],
    ["SELECT 1 WHERE ? AND ?", date, 2],
    ["SELECT 2 FROM (SELECT 1 WHERE ? AND ?)", 5, 2]
  ])
  expect(JSON.stringify(select(6))).toContain("SELECT 1 WHERE ? AND ?")
})
