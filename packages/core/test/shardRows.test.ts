// A driver may nest the rows of a merge by table. Whatever the tables are, the caller gets its own columns.
import { expect, it } from "@effect/vitest"
import { presenter } from "../src/internal/shards/present.js"
import { Read } from "../src/internal/shards/shard.js"

const keys = [{ column: "id", alias: "fanoutkey0" }] as never

it.each([
  ["apart from ours", { t: { id: 1, n: 2 }, "": { fanoutkey0: "1" } }],
  ["in one table with ours", { t: { id: 1, n: 2, fanoutkey0: "1" } }],
  ["partly with ours", { t: { id: 1 }, "": { n: 2, fanoutkey0: "1" } }],
  ["in two tables", { t: { id: 1 }, u: { n: 2 }, "": { fanoutkey0: "1" } }]
])("gives the caller's columns when they are %s", (_, row) => {
  const read = new Read({ view: {} } as never, 0, undefined as never, undefined as never)
  read.columns = Object.entries(row).flatMap(([table, part]) =>
    Object.keys(part).map((name) => ({ name, table, type: "INTEGER" }))
  )
  expect(presenter(read, keys, row)(row)).toStrictEqual({ id: 1, n: 2 })
})
