// Which waiter gets a connection, when the waiters want different schemas.
import { Fanout } from "@effect-fanout/core"
import { expect, it } from "@effect/vitest"
import { Array as Arr, Effect } from "effect"
import { after, onFake } from "./support/onFake.js"

const select = (db, schema) => db.schema(schema).query(db`SELECT 1`)
const schemasOf = (statements) => statements.map(({ schema }) => schema)

it.scoped("in fan-outs over many schemas, each connection keeps to a share of them", () =>
  Effect.gen(function* () {
    // Uneven times, so that the connections do not come free in the same order twice.
    let seed = 1
    const delay = () => 1 + ((seed = (seed * 48271) % 2147483647) % 5)
    const { db, server } = yield* onFake({ maxConnections: 4 }, { SELECT: () => ({ rows: [], delay: delay() }) })
    const schemas = Arr.makeBy(120, (at) => `s${at}`)
    for (let round = 0; round < 6; round++) {
      yield* after(
        "1 second",
        Fanout.forEach(schemas, (schema) => select(db, schema))
      )
    }
    const statements = yield* server.statements
    expect(statements).toHaveLength(6 * 120)
    // Taken in turn, about 400 of the 480 possible pairs would occur.
    expect(new Set(statements.map(({ connection, schema }) => `${connection} ${schema}`)).size).toBeLessThan(180)
  })
)

it.scoped("only its own siblings overtake a waiter", () =>
  Effect.gen(function* () {
    const { db, server } = yield* onFake({ maxConnections: 1 }, { SELECT: { rows: [], delay: 10 } })
    const callers = [
      select(db, "known"),
      Fanout.all([select(db, "a"), select(db, "known")]),
      Fanout.all([select(db, "b")]),
      Fanout.all([select(db, "known")]),
      select(db, "c"),
      select(db, "known")
    ]
    for (const caller of callers) yield* Effect.zipRight(Effect.fork(caller), after(1, Effect.void))
    yield* after(100, Effect.void)
    expect(schemasOf(yield* server.statements)).toEqual(["known", "known", "a", "b", "known", "c", "known"])
  })
)

it.scoped("a waiter is overtaken at most four times for each connection", () =>
  Effect.gen(function* () {
    const { db, server } = yield* onFake({ maxConnections: 1 }, { SELECT: { rows: [], delay: 1 } })
    const schemas = ["known", "a", "b", "c", ...Arr.replicate("known", 20)]
    yield* after(
      100,
      Fanout.forEach(schemas, (schema) => select(db, schema))
    )
    expect(schemasOf(yield* server.statements).slice(0, 8)).toEqual([...Arr.replicate("known", 1 + 4), "a", "b", "c"])
  })
)
