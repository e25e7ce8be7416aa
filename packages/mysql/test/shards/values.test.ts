// Values and options at the edges, where an answer could be wrong without any error.
import { describe, expect, it } from "@effect/vitest"
import { Chunk, Effect, Stream } from "effect"
import { SortKey } from "../../src/index.js"
import { everything, ids, makeShards, withRows } from "./support.js"

describe("the driver's options", () => {
  // The larger of each pair comes first by shard name, so values that were rounded would tie and come out swapped.
  const rows = [
    [1, "9007199254740993", "0.100000000000000000002"],
    [0, "9007199254740992", "0.100000000000000000001"]
  ]
  const definition = "id INT, big BIGINT, fine DECIMAL(30, 21)"

  it.scopedLive("that round numbers change no order", () =>
    Effect.gen(function* () {
      const { config } = yield* withRows(2, definition, rows)
      const typeCast = (field, next) => (field.type === "LONGLONG" ? Number(next()) : next())
      for (const poolConfig of [
        {},
        { bigNumberStrings: true },
        { supportBigNumbers: false },
        { decimalNumbers: true },
        { rowsAsArray: true },
        { typeCast }
      ]) {
        const shards = yield* makeShards({ shards: config({ poolConfig }) })
        for (const column of ["big", "FINE"]) {
          const options = { orderBy: [SortKey.number(column)] }
          expect(ids(yield* shards.merge(everything, options))).toEqual([0, 1])
          expect(ids(Chunk.toArray(yield* Stream.runCollect(shards.stream(everything, options))))).toEqual([0, 1])
        }
      }
    })
  )
})
