import { Database, Deadline, Fanout, Shards } from "@effect-fanout/core"
import { SqlClient } from "@effect/sql"
import { describe, expect, it } from "@effect/vitest"
import { Chunk, Effect, Fiber, Stream, TestClock, Tracer } from "effect"
import { after, onFake, settle, sqlOf } from "./support/onFake.js"
import { by, invalid, onFakes } from "./support/shards.js"
import { onClock } from "./support/story.js"

const orderBy = [by("id")]
const select = (sql) => sql`SELECT id FROM t`
const toRow = (id) => ({ id, fanoutkey0: String(id) })
const ids = (rows) => Array.from(rows, ({ id }) => id)
const ok = Effect.flatMap(SqlClient.SqlClient, (sql) => sql`SELECT 1`)

/** A table of ids, which obeys the condition and the limit of a page. */
const table =
  (...all) =>
  ({ params, sql }) => {
    const from = sql.includes("WHERE") ? Number(params[0]) + (sql.includes("TRUE") ? 0 : 1) : 0
    return {
      rows: all
        .filter((id) => id >= from)
        .slice(0, sql.includes("LIMIT") ? params.at(-1) : undefined)
        .map(toRow)
    }
  }

function* counting(from, step, seen = { count: 0 }) {
  for (let id = from; ; id += step, seen.count++) yield toRow(id)
}

const one = { rows: [{ n: 1 }] }

describe("routing", () => {
  const route = (id) => ["a", "b", "c", "gone"][id % 4]

  it.scoped("finds a key's shard, and sends one query to each shard that has keys", () =>
    Effect.gen(function* () {
      const { servers, shards } = yield* onFakes({ a: one, b: one, c: one }, { route })
      expect(yield* shards.route(5)).toBe(shards.databases.get("b"))
      const call = shards.byKeys([0, 2, 4, 8].values(), (sql, keys) => sql`SELECT ${sql.in(keys)}`)
      yield* call
      expect([...(yield* call).keys()]).toEqual(["a", "c"])
      expect((yield* servers.a.statements).map(({ params }) => params)).toEqual([
        [0, 4, 8],
        [0, 4, 8]
      ])
      expect(yield* servers.b.log).toEqual([])
      expect(yield* shards.partial({ atLeast: 2 }).byKeys([], () => ok)).toMatchObject({
        value: new Map(),
        missing: []
      })
    })
  )

  it.scoped("refuses unknown shards and bad options before it sends anything", () =>
    Effect.gen(function* () {
      const { servers, shards } = yield* onFakes({ a: one }, { route })
      const aggregate = (options) => shards.aggregate(select, options)
      const calls: ReadonlyArray<readonly [Effect.Effect<unknown, unknown>, string]> = [
        [shards.route(3), 'no shard named "gone"'],
        [shards.byKeys([0, 3], () => ok), 'no shard named "gone"'],
        [shards.only(["a", "toString"]).scatter(() => ok), 'no shard named "toString"'],
        [Stream.runDrain(shards.only(["x"]).stream(select, { orderBy })), 'no shard named "x"'],
        [shards.partial({ atLeast: 0 }).scatter(() => ok), "atLeast must be"],
        [shards.scatter(() => ok, { within: NaN }), "within must be"],
        [shards.merge(select, { orderBy: [] }), "orderBy must be"],
        [shards.merge(select, { orderBy: ["id" as never] }), "orderBy takes a SortKey"],
        [
          shards.merge(select, { orderBy: [{ ...orderBy[0], direction: "; DROP" as never }] }),
          "orderBy takes a SortKey"
        ],
        [shards.merge(select, { orderBy: [{ ...orderBy[0], column: "t.id" }] }), "a name with no dot"],
        [aggregate({ select: { n: { sum: "t.id" } } }), "a name with no dot"],
        [shards.merge(() => "SELECT id FROM t" as never, { orderBy }), "returns a statement"],
        [shards.page((sql) => sql.query(select(sql)) as never, { orderBy, limit: 1 }), "returns a statement"],
        [shards.aggregate(select(shards.databases.get("a")), { select: { n: "count" } }), "returns a statement"],
        [shards.merge(select, { orderBy, limit: 1.5 }), "limit must be"],
        [shards.page(select, { orderBy, limit: 0 }), "limit must be"],
        [aggregate({ select: {} }), "at least one aggregate"],
        [aggregate({ select: { n: { median: "id" } } }), 'The aggregate "n" must be'],
        [aggregate({ select: { n: { max: "id" } } }), 'The aggregate "n" takes a SortKey'],
        [aggregate({ groupBy: orderBy, select: { id: "count" } }), "names both"],
        [Shards.make({}), "at least one shard"],
        [Shards.make({ a: {} as never }), 'Shard "a" is not a Database']
      ]
      for (const [call, message] of calls) expect(yield* Effect.flip(call)).toMatchObject(invalid(message))
      expect(yield* servers.a.log).toEqual([])
    })
  )
})

describe("scatter", () => {
  it.scoped("runs existing code on each shard, side by side", () =>
    Effect.gen(function* () {
      const { shards } = yield* onFakes({ a: { delay: 90, rows: [{ n: 1 }] }, b: { delay: 80, rows: [{ n: 2 }] } })
      Object.assign(yield* shards.route("a"), { config: "its own" })
      const results = yield* after(
        90,
        shards.scatter(() => ok)
      )
      expect([...results]).toEqual([
        ["a", [{ n: 1 }]],
        ["b", [{ n: 2 }]]
      ])
      const provided = yield* shards.scatter(() => Database.Database)
      expect(yield* after(80, provided.get("b")`SELECT 1`)).toEqual([{ n: 2 }])
      expect(provided.get("a")).toHaveProperty("config", "its own")
      expect([
        ...(yield* after(
          80,
          shards.only(["b"]).scatter(() => ok)
        )).keys()
      ]).toEqual(["b"])
    })
  )

  it.scoped("needs every shard: a failure or the deadline names it, and stops the rest", () =>
    Effect.gen(function* () {
      const { servers, shards } = yield* onFakes({ a: one, b: { delay: Infinity }, c: { delay: 10, error: 1146 } })
      expect(yield* after(10, Effect.flip(shards.scatter(() => ok)))).toMatchObject({ errno: 1146, branch: "c" })
      const late = yield* after(100, Effect.flip(shards.only(["a", "b"]).scatter(() => ok, { within: 100 })))
      expect(late).toMatchObject({ _tag: "DeadlineExceeded", branches: ["b"] })
      expect(yield* servers.b.killed).toHaveLength(2)
    })
  )

  it.scoped("a partial result names what is missing, and gets out before an enclosing deadline", () =>
    Effect.gen(function* () {
      const { servers, shards } = yield* onFakes({ a: one, down: one, slow: { delay: Infinity } })
      yield* servers.down.down
      expect(
        yield* after(
          90,
          Deadline.within(
            shards.partial().scatter(() => ok),
            100
          )
        )
      ).toMatchObject({
        _tag: "PartialResult",
        value: new Map([["a", [{ n: 1 }]]]),
        answered: ["a"],
        missing: [
          { shard: "down", error: { reason: "connectionFailed" } },
          { shard: "slow", error: { _tag: "DeadlineExceeded" } }
        ]
      })
      expect(yield* servers.slow.killed).toHaveLength(1)

      const few = yield* after(50, Effect.flip(shards.partial({ atLeast: 2 }).scatter(() => ok, { within: 50 })))
      expect(few).toMatchObject({ _tag: "TooFewShards", needed: 2, answered: ["a"] })
      expect(few.message).toBe(
        '1 of 3 shards answered, and 2 must. Missing: "down" (connectionFailed), "slow" (DeadlineExceeded).'
      )
      const none = yield* Effect.flip(
        shards
          .only(["down"])
          .partial()
          .scatter(() => ok)
      )
      expect(none).toMatchObject({ _tag: "TooFewShards", needed: 1, answered: [] })
    })
  )
})

describe("merge", () => {
  it.scoped("sends one statement to each shard, and gives rows without its own columns", () =>
    Effect.gen(function* () {
      const { servers, shards } = yield* onFakes({ a: table(1, 4, 10), b: table(), c: table(2, 3, 9) })
      expect(yield* shards.merge(select, { orderBy, limit: 4 })).toEqual([{ id: 1 }, { id: 2 }, { id: 3 }, { id: 4 }])
      expect(yield* sqlOf(servers.b.statements)).toEqual([
        "SELECT t.*, t.`id` AS fanoutkey0 FROM (SELECT id FROM t\n) AS t ORDER BY t.`id` ASC LIMIT ?"
      ])
    })
  )

  it.scoped("rows that contradict the order fail it, even past the limit or when partial", () =>
    Effect.gen(function* () {
      const { shards } = yield* onFakes({ a: table(1, 2, 3), b: { rows: [8, 9, 0].map(toRow), rowDelay: 1 } })
      for (const call of [
        shards.merge(select, { orderBy, limit: 3 }),
        shards.partial().merge(select, { orderBy }),
        shards.page(select, { orderBy, limit: 2 }),
        Stream.runDrain(shards.stream(select, { orderBy }))
      ] as Array<Effect.Effect<unknown, unknown>>) {
        expect(yield* after(10, Effect.flip(call))).toMatchObject({ _tag: "Inexact", reason: "order", shard: "b" })
      }
    })
  )
})

describe("stream", () => {
  it.scoped("merges many batches with uneven shards", () =>
    Effect.gen(function* () {
      const all = Array.from({ length: 5000 }, (_, id) => id)
      const { shards } = yield* onFakes({
        dense: table(...all.filter((id) => id < 4000 && id % 100 !== 0)),
        empty: table(),
        late: table(...all.filter((id) => id >= 4000 && id % 100 !== 0)),
        sparse: table(...all.filter((id) => id % 100 === 0))
      })
      expect(ids(yield* Stream.runCollect(shards.stream(select, { orderBy })))).toEqual(all)
      for (const limit of [0, 1, 1234]) {
        expect(ids(yield* Stream.runCollect(shards.stream(select, { orderBy, limit })))).toEqual(all.slice(0, limit))
      }
    })
  )

  it.scoped("gives equal rows in the order of their shards, for any number of shards", () =>
    Effect.gen(function* () {
      for (const count of [1, 2, 3, 5, 8]) {
        const names = [..."abcdefgh"].slice(0, count)
        const rowsOf = (name, at) => Array.from({ length: 600 }, (_, n) => ({ id: Math.floor(n / (at + 1)), name }))
        const script = (name, at) => ({ rows: rowsOf(name, at).map((row) => ({ ...row, ...toRow(row.id) })) })
        const { shards } = yield* onFakes(Object.fromEntries(names.map((name, at) => [name, script(name, at)])))
        const rows = yield* Stream.runCollect(shards.stream(select, { orderBy }))
        expect(Chunk.toArray(rows)).toEqual(names.flatMap(rowsOf).sort((a, b) => a.id - b.id))
      }
    })
  )

  it.scoped("gives chunks that a fold can take, however many rows are ready", () =>
    Effect.gen(function* () {
      const rows = Array.from({ length: 120 }, (_, id) => toRow(id))
      const { db } = yield* onFake({ maxConnections: 200 }, { SELECT: { rows } })
      const shards = yield* Shards.make(Object.fromEntries(Array.from({ length: 200 }, (_, at) => [`s${at}`, db])))
      const merged = shards.stream(select, { orderBy })
      expect(yield* Stream.runFold(merged, 0, (count) => count + 1)).toBe(24_000)
      const sizes = yield* Stream.runCollect(Stream.map(Stream.chunks(merged), Chunk.size))
      expect(Math.max(...sizes)).toBe(1024)
    })
  )

  it.scoped("ends each shard's span when its own statement ends", () =>
    Effect.gen(function* () {
      const { shards } = yield* onFakes({
        a: { rows: [1].map(toRow), delay: 10 },
        b: { rows: [2, 3].map(toRow), rowDelay: 50, error: 1317 }
      })
      const spans = []
      const stock = yield* Effect.tracer
      const tracer = Tracer.make({
        ...stock,
        context: (f) => f(),
        span: (...args) => spans[spans.push(stock.span(...args)) - 1]
      })
      yield* after(
        200,
        Effect.flip(Stream.runDrain(shards.stream(select, { orderBy }))).pipe(Effect.withTracer(tracer))
      )
      const ends = spans
        .filter(({ name }) => name === "sql.execute")
        .map(({ status }) => [status.exit._tag, status.endTime])
      expect(ends).toEqual([
        ["Success", 10_000_000n],
        ["Failure", 50_000_000n]
      ])
    })
  )

  it.scoped("holds back a shard whose rows are not due, and cancels every shard when it stops early", () =>
    Effect.gen(function* () {
      const seen = { count: 0 }
      const { servers, shards } = yield* onFakes({ a: { rows: counting(0, 1) }, b: { rows: counting(1e9, 1, seen) } })
      const taken = shards.stream(select, { orderBy }).pipe(Stream.take(20_000), Stream.runLast)
      const fiber = yield* Effect.fork(taken)
      while (fiber.unsafePoll() === null) yield* TestClock.adjust(1)
      expect(yield* Fiber.join(fiber)).toMatchObject({ value: { id: 19_999 } })
      expect(seen.count).toBeLessThan(5000)
      for (const server of Object.values(servers)) expect(yield* server.killed).toHaveLength(1)
    })
  )

  it.scoped("fails when a shard does, or when its deadline passes", () =>
    Effect.gen(function* () {
      const slow = () => ({ rows: counting(0, 1), rowDelay: 10 })
      const { servers, shards } = yield* onFakes({ a: slow, b: { rows: [1, 2].map(toRow), rowDelay: 10, error: 1317 } })
      const drain = (set) => Stream.runDrain(set.stream(select, { orderBy }))
      expect(yield* after(100, Effect.flip(drain(shards)))).toMatchObject({ errno: 1317, branch: "b" })
      const late = yield* after(100, Effect.flip(Deadline.within(drain(shards.only(["a"])), 100)))
      expect(late).toMatchObject({ _tag: "DeadlineExceeded" })
      expect(yield* servers.a.killed).toHaveLength(2)
    })
  )

  it.scoped("P1: gives no rows that it holds once the deadline has passed, though its timer is late", () =>
    Effect.gen(function* () {
      const rows = Array.from({ length: 50 }, (_, id) => toRow(id))
      const { db } = yield* onFake({ maxConnections: 50 }, { SELECT: { rows } })
      const shards = yield* Shards.make(Object.fromEntries(Array.from({ length: 50 }, (_, at) => [`s${at}`, db])))
      let chunks = 0
      // The first chunk keeps the CPU for a second, in which no timer can fire.
      const busy = onClock((clock) => ({
        unsafeCurrentTimeNanos: () => clock.unsafeCurrentTimeNanos() + (chunks > 0 ? 1_000_000_000n : 0n)
      }))
      const consume = Stream.runForEachChunk(shards.stream(select, { orderBy }), () => Effect.sync(() => chunks++))
      const error = yield* after(100, Effect.flip(busy(Deadline.within(consume, 100))))
      expect([error._tag, chunks]).toEqual(["DeadlineExceeded", 1])
    })
  )

  /** Schemas on two servers, whose rows outlast any buffer. */
  const sharing = (maxConnections) =>
    Effect.gen(function* () {
      const script = { SELECT: () => ({ rows: Array.from({ length: 1500 }, (_, id) => toRow(id)), delay: 5 }) }
      const [x, y] = [yield* onFake({ maxConnections }, script), yield* onFake({ maxConnections }, script)]
      const of = (...fakes) =>
        Shards.make(Object.fromEntries(fakes.map(({ db }, at) => [`s${at}`, db.schema(`s${at}`)])))
      return { x, y, of, count: (shards) => Stream.runCount(shards.stream(select, { orderBy })) }
    })

  it.scoped("merges that share pools take turns, whatever order they name them in", () =>
    Effect.gen(function* () {
      const { count, of, x, y } = yield* sharing(3)
      const sets = [yield* of(x, x, y, y), yield* of(y, y, x, x), yield* of(x, y, x, y, x, y)]
      const fiber = yield* Effect.fork(Effect.forEach(sets, count, { concurrency: "unbounded" }))
      for (let step = 0; step < 200 && fiber.unsafePoll() === null; step++) yield* TestClock.adjust(5)
      expect(fiber.unsafePoll()).toMatchObject({ value: [6000, 6000, 9000] })
    })
  )

  it.scoped("one that gives up waiting leaves its room to the next", () =>
    Effect.gen(function* () {
      const { of, x } = yield* sharing(3)
      const shards = yield* of(x, x)
      const stream = shards.stream(select, { orderBy })
      const holder = yield* Effect.fork(Stream.runForEach(stream, () => Effect.never))
      yield* TestClock.adjust(5)
      const late = yield* after(50, Effect.flip(Deadline.within(Stream.runDrain(stream), 50)))
      expect(late._tag).toBe("DeadlineExceeded")
      expect(yield* x.server.statements).toHaveLength(2)
      yield* Fiber.interrupt(holder)
      yield* settle
      const wide = (yield* of(x, x, x)).stream(select, { orderBy, limit: 3 })
      expect(Chunk.size(yield* after(100, Stream.runCollect(wide)))).toBe(3)
    })
  )

  it.scoped("one that is wider than its pool is refused at once", () =>
    Effect.gen(function* () {
      const { count, of, x } = yield* sharing(2)
      expect(yield* Effect.flip(count(yield* of(x, x, x)))).toMatchObject(invalid("maxConnections is 2"))
      expect(yield* Fanout.optional(count(yield* of(x, x)))).toMatchObject({ left: invalid("maxOptional is 1") })
      expect(yield* x.server.log).toEqual([])
    })
  )
})

describe("page", () => {
  it.scoped("loses no row while shards come and go", () =>
    Effect.gen(function* () {
      const own = (rest) => table(...Array.from({ length: 12 }, (_, n) => n * 2 + rest))
      // a and c hold the same ids.
      const { servers, shards } = yield* onFakes({ a: own(0), b: own(1), c: own(0) })
      const outages = [["a"], ["b", "c"], [], ["c"], ["a", "b"], ["b"], ["b"], ["b"], ["b"], ["b"], ["b"], ["b"]]
      const seen = []
      let cursor
      do {
        const out = outages.shift() ?? []
        for (const name of out) yield* servers[name].once("SELECT", { error: 1205 })
        const { missing, value } = yield* shards.partial().page(select, { orderBy, limit: 5, after: cursor })
        expect(missing.map(({ shard }) => shard)).toEqual(out)
        seen.push(...ids(value.rows))
        cursor = value.next
      } while (cursor !== undefined)
      expect(outages).toEqual([])
      const expected = Array.from({ length: 24 }, (_, id) => (id % 2 === 0 ? [id, id] : [id])).flat()
      expect(seen.sort((a, b) => a - b)).toEqual(expected)
    })
  )

  it.scoped("ends before rows of one shard that tie, and fails if they fill a page", () =>
    Effect.gen(function* () {
      const { shards } = yield* onFakes({ a: table(1, 2, 2, 2, 3) })
      const first = yield* shards.page(select, { orderBy, limit: 3 })
      expect(ids(first.rows)).toEqual([1])
      expect(ids((yield* shards.page(select, { orderBy, limit: 3, after: first.next })).rows)).toEqual([2, 2, 2])
      const error = yield* Effect.flip(shards.page(select, { orderBy, limit: 2, after: first.next }))
      expect(error).toMatchObject({ _tag: "Inexact", reason: "ties", shard: "a" })
    })
  )

  it.scoped("fails when a shard repeats a row from before the cursor", () =>
    Effect.gen(function* () {
      const { shards } = yield* onFakes({ a: { rows: [1, 2].map(toRow) } })
      const { next } = yield* shards.page(select, { orderBy, limit: 1 })
      expect(yield* Effect.flip(shards.page(select, { orderBy, limit: 1, after: next }))).toMatchObject({
        reason: "order"
      })
    })
  )

  it.scoped("refuses a damaged, oversized or foreign cursor, and sends nothing", () =>
    Effect.gen(function* () {
      const { servers, shards } = yield* onFakes({ a: table(1, 3), b: table(2, 4) })
      const some = (value) => (sql) => sql`SELECT id FROM t HAVING id <> ${value}`
      const { next } = yield* shards.page(some(1n), { orderBy, limit: 1 })
      const refusal = (after, set = shards, select = some(1n), order = orderBy) =>
        Effect.flip(set.page(select, { orderBy: order, limit: 1, after }))

      for (let at = 0; at < next.length; at++) {
        const changed = next.slice(0, at) + (next[at] === "A" ? "B" : "A") + next.slice(at + 1)
        for (const cursor of [changed, next.slice(0, at)])
          expect(yield* refusal(cursor)).toMatchObject(invalid("damaged"))
      }
      for (const cursor of [null, 7, [next]]) expect(yield* refusal(cursor)).toMatchObject(invalid("damaged"))
      expect(yield* refusal(`3${next.slice(1)}`)).toMatchObject(invalid("has version 3"))
      expect(yield* refusal("1".repeat(16_385))).toMatchObject(invalid("longer than 16384"))
      for (const foreign of [
        refusal(next, shards.only(["a"])),
        refusal(next, shards, select),
        refusal(next, shards, some(2n)),
        refusal(next, shards, some(1n), [{ ...orderBy[0], direction: "desc" }])
      ]) {
        expect(yield* foreign).toMatchObject(invalid("another statement"))
      }
      expect(yield* servers.a.statements).toHaveLength(1)
    })
  )

  it.scoped("keeps the cursor of 500 schemas short", () =>
    Effect.gen(function* () {
      const rows = ({ schema }) => ({ rows: [toRow(Number(schema))] })
      const { db, server } = yield* onFake({}, { SELECT: rows })
      const shards = yield* Shards.make(
        Object.fromEntries(Array.from({ length: 500 }, (_, n) => [n, db.schema(`${n}`)]))
      )
      const page = yield* shards.page(select, { orderBy, limit: 3 })
      expect(ids(page.rows)).toEqual([0, 1, 2])
      expect(page.next.length).toBeLessThan(100)
      expect(yield* server.connections).toHaveLength(10)
    })
  )
})
