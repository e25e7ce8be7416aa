// A user's test of shard code on FakeServer must give what the real servers give for the same rows.
import { Shards } from "@effect-fanout/core"
import { FakeServer } from "@effect-fanout/core/testing"
import { expect, it } from "@effect/vitest"
import { Effect, FastCheck as fc, Stream } from "effect"
import { SortKey } from "../../src/index.js"
import { flavor, type Untyped } from "../support/index.js"
import { allPages, everything, withRows } from "./support.js"

const states = ["new", "paid", "back"]
const columns = {
  total: ["DECIMAL(6, 2)", SortKey.number, ["-1.50", "0.00", "9.99", "10.00"]],
  ratio: ["DOUBLE", SortKey.float, [-1.5, 1e-9, 0.3, 1e21]],
  day: ["DATETIME(3)", SortKey.datetime, ["1999-12-31 23:59:59.999", "2024-02-29 00:00:00", "2024-02-29 00:00:00.001"]],
  stamp: ["TIMESTAMP NULL", SortKey.timestamp, ["2001-09-09 01:46:39", "2001-09-09 01:46:40", "2030-01-01 00:00:00"]],
  span: ["TIME", SortKey.time, ["-01:00:00", "09:00:00", "100:00:00"]],
  city: [
    `VARCHAR(9) COLLATE utf8mb4_${flavor === "mysql" ? "0900" : "uca1400_nopad"}_ai_ci`,
    SortKey.text,
    ["Köln", "koln", "Kolna", "bonn", "Zug"]
  ],
  bytes: ["VARBINARY(2)", SortKey.binary, [[], [0], [1, 255], [200]].map((bytes) => Buffer.from(bytes))],
  state: [`ENUM('${states.join("', '")}')`, SortKey.enumeration, states]
} as const

it.scopedLive("merges, pages and aggregates plain rows as the servers do", () =>
  Effect.gen(function* () {
    const entries = Object.entries(columns)
    const row = fc.tuple(...entries.map(([, [, , values]]) => fc.constantFrom<unknown>(null, ...values)))
    const rows = fc.sample(row, { seed: 7, numRuns: 40 }).map((values, id) => [id, ...values])
    const definition = ["id INT", ...entries.map(([name, [type]]) => `${name} ${type}`)].join()
    const { shards: real } = yield* withRows(2, definition, rows)
    const fakes = yield* real.scatter((sql) =>
      Effect.flatMap(everything(sql), (rows) =>
        Effect.flatMap(FakeServer.make({ script: [["FROM t", { rows, enums: { state: states } }]] }), (server) =>
          server.database()
        )
      )
    )
    const fake = yield* Shards.make(Object.fromEntries(fakes))

    const answers = (shards: Shards.Shards<Untyped>, key: Shards.SortKey) => {
      const orderBy = [key, SortKey.number("id")]
      const select = {
        n: "count",
        sum: { sum: "total" },
        avg: { avg: "total" },
        apart: { sumDistinct: "total" },
        cities: { countDistinct: SortKey.text("city") },
        last: { max: SortKey.datetime("day") }
      } as const
      // Which of two equal texts stands for a group is the server's choice.
      const groups = (options) =>
        Effect.map(shards.aggregate(everything, { groupBy: [key], select, ...options }), (all) =>
          all.map((group: Untyped) => ({ ...group, city: undefined }))
        )
      return Effect.all([
        shards.merge(everything, { orderBy, offset: 3, limit: 20 }),
        Effect.map(Stream.runCollect(shards.stream(everything, { orderBy })), (all) => [...all]),
        allPages(shards, everything, { orderBy, limit: 15 }),
        groups({}),
        groups({ select: { n: "count" }, limit: 2 }),
        groups({ having: [["last", ">=", "2024-02-29"]], orderBy: [["avg", "desc"]], limit: 3 })
      ])
    }
    for (const [at, [name, [, keyOf]]] of entries.entries()) {
      const key = keyOf(name, at % 2 === 0 ? "asc" : "desc")
      expect(yield* answers(fake, key), name).toEqual(yield* answers(real, key))
    }
  })
)

it.scoped("says what is wrong with a script's rows", () =>
  Effect.gen(function* () {
    const server = yield* FakeServer.make({ script: [["FROM t", { rows: [{ name: "x" }] }]] })
    const shards = yield* Shards.make({ a: yield* server.database() })
    for (const [key, text] of [
      [SortKey.number("id"), 'no column "id"'],
      [SortKey.number("name"), "no value for SortKey.number"],
      [SortKey.enumeration("name"), "enums must list"]
    ] as const) {
      const error: Untyped = yield* Effect.flip(shards.merge(everything, { orderBy: [key] }))
      expect(`${error.message} ${error.serverMessage} ${error.cause}`).toContain(text)
    }
  })
)
