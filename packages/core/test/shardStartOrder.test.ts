// The order in which a call starts its shards, when there are more than a cache holds.
import { Shards } from "@effect-fanout/core"
import { describe, expect, it } from "@effect/vitest"
import { Array as Arr, Effect } from "effect"
import { after, onFake } from "./support/onFake.js"
import { by } from "./support/shards.js"

const orderBy = [by("id")]
const select = (sql) => sql`SELECT id FROM t`

/** Schemas of one server, on one connection. Each has one row, whose id is its number. */
const onSchemas = (count: number, nameOf = (at: number) => `s${String(at).padStart(3, "0")}`) =>
  Effect.gen(function* () {
    const SELECT = ({ schema }) => ({ rows: [{ id: Number(schema.slice(2)), same: 1 }] })
    const { db, server } = yield* onFake({ maxConnections: 1 }, { SELECT })
    const numbers = Arr.range(0, count - 1)
    const shards = yield* Shards.make(Object.fromEntries(numbers.map((at) => [nameOf(at), db.schema(`db${at}`)])))
    /** Runs a call, and gives the numbers of the schemas in the order that it reached them. */
    const visitsOf = (call) =>
      Effect.gen(function* () {
        const before = (yield* server.statements).length
        yield* call
        return (yield* server.statements).slice(before).map(({ schema }) => Number(schema?.slice(2)))
      })
    return { db, numbers, shards, visitsOf }
  })

const calls = {
  merge: (shards) => shards.merge(select, { orderBy, limit: 3 }),
  "merge with a concurrency": (shards) => shards.merge(select, { orderBy, limit: 3, concurrency: 2 }),
  "a partial merge": (shards) => shards.partial().merge(select, { orderBy, limit: 3 }),
  page: (shards) => shards.page(select, { orderBy, limit: 3 }),
  aggregate: (shards) => shards.aggregate(select, { select: { all: "count" } }),
  scatter: (shards) => shards.scatter(select)
}

describe("over 256 shards", () => {
  it.scoped.each(Object.keys(calls))("%s goes back the way that the last call came", (name) =>
    Effect.gen(function* () {
      const { numbers, shards, visitsOf } = yield* onSchemas(257)
      const call = calls[name](shards)
      expect(yield* visitsOf(call)).toEqual(numbers)
      expect(yield* visitsOf(call)).toEqual(numbers.toReversed())
      expect(yield* visitsOf(call)).toEqual(numbers)
    })
  )

  it.scoped("so do shards whose names are numbers", () =>
    Effect.gen(function* () {
      const { shards, visitsOf } = yield* onSchemas(257, String)
      const first = yield* visitsOf(calls.merge(shards))
      expect(yield* visitsOf(calls.merge(shards))).toEqual(first.toReversed())
    })
  )

  it.scoped("a shard that was added comes last", () =>
    Effect.gen(function* () {
      const { db, numbers, shards, visitsOf } = yield* onSchemas(257)
      yield* calls.merge(shards)
      yield* shards.add("a", db.schema("db999"))
      expect(yield* visitsOf(calls.merge(shards))).toEqual([...numbers.toReversed(), 999])
    })
  )

  it.scoped("results and ties keep the order of the names", () =>
    Effect.gen(function* () {
      const { numbers, shards } = yield* onSchemas(257)
      const tied = shards.merge((sql) => sql`SELECT id, same FROM t`, { orderBy: [by("same")], limit: 3 })
      for (const rows of yield* Effect.replicateEffect(tied, 2)) expect(rows.map(({ id }) => id)).toEqual([0, 1, 2])
      for (const results of yield* Effect.replicateEffect(shards.scatter(select), 2)) {
        expect([...results.values()]).toMatchObject(numbers.map((id) => [{ id }]))
      }
    })
  )

  it.scoped("a deadline names the unfinished shards in the order of their names", () =>
    Effect.gen(function* () {
      const { shards } = yield* onSchemas(257)
      const late = ["s001", "s100", "s200"]
      const call = shards.scatter((_, name) => (late.includes(name) ? Effect.never : Effect.void), { within: 100 })
      for (const error of yield* Effect.replicateEffect(after(100, Effect.flip(call)), 2)) {
        expect(error).toMatchObject({ _tag: "DeadlineExceeded", branches: late })
      }
    })
  )

  it.scoped("migrate, and scatter with a concurrency, always go in the order of the names", () =>
    Effect.gen(function* () {
      const { numbers, shards } = yield* onSchemas(257)
      const started: Array<number> = []
      const note = (_, name) => Effect.sync(() => started.push(Number(name.slice(1))))
      for (const call of [
        Effect.asVoid(shards.migrate(note)),
        Effect.asVoid(shards.scatter(note, { concurrency: 1 }))
      ]) {
        yield* Effect.repeatN(call, 1)
        expect(started.splice(0)).toEqual([...numbers, ...numbers])
      }
    })
  )
})

it.scoped("up to 256 shards start in the order of their names", () =>
  Effect.gen(function* () {
    const { numbers, shards, visitsOf } = yield* onSchemas(256)
    expect(yield* visitsOf(Effect.repeatN(calls.merge(shards), 1))).toEqual([...numbers, ...numbers])
  })
)
