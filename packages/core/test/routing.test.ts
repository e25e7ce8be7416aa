// P8: a write is part of the transaction around it, or is refused.
import { Database, Deadline, Fanout, Shards } from "@effect-fanout/core"
import { FakeServer } from "@effect-fanout/core/testing"
import { SqlClient } from "@effect/sql"
import { describe, expect, it } from "@effect/vitest"
import { Effect, Fiber, Stream } from "effect"
import { by } from "./support/shards.js"
import { cleanedUp, exceeded, failure, setUp, story } from "./support/story.js"

const undone = <A, E, R>(db: Database.Database, body: Effect.Effect<A, E, R>) =>
  Effect.flip(db.transaction(Effect.flip(body)))

const twoShards = Effect.gen(function* () {
  const [a, b] = [yield* setUp({ ledger: true }), yield* setUp({ ledger: true })]
  return { a, b, shards: yield* Shards.make({ a: a.db, b: b.db }) }
})

describe("in a transaction on one shard", () => {
  story("each kind of write on another is refused, unless it is meant to be outside", function* () {
    const { a, b, shards } = yield* twoShards
    const { client } = shards
    const insert = client`INSERT x`
    const writes: ReadonlyArray<Effect.Effect<unknown, unknown>> = [
      shards.on("b")(insert),
      shards.on("b")(client.query(client`INSERT x RETURNING id`)),
      shards.on("b")(client.withTransaction(insert)),
      shards.on("b")(client.once("key", insert)),
      shards.on("b")(Effect.scoped(Effect.flatMap(client.session, (session) => session.run(insert)))),
      shards.byKeys(["b"], () => insert),
      shards.only(["b"]).scatter(() => insert),
      Fanout.all([b.write("INSERT x")]),
      Effect.flatMap(Effect.fork(b.db`INSERT x`), Fiber.join)
    ]
    const applied = Effect.map(b.applied, (all) => all.filter((sql) => sql.startsWith("INSERT x")).length)
    for (const write of writes) {
      expect(yield* Effect.flip(a.db.transaction(write))).toMatchObject({ detail: "outsideTransaction" })
    }
    expect(yield* applied).toBe(0)
    for (const write of writes) yield* undone(a.db, Database.outsideTransaction(write))
    expect(yield* applied).toBe(writes.length)
  })

  story("reads go anywhere, and so do the writes that a rollback was never going to undo", function* () {
    const { a, b, shards } = yield* twoShards
    yield* a.server.on("SET", {})
    const reads = Effect.all([
      shards.scatter((sql) => sql`SELECT price(1) FOR UPDATE`),
      b.db.transaction(b.db`SELECT 1`),
      Effect.scoped(Effect.flatMap(a.db.session, (session) => session.run(a.db`SET @a = 1`)))
    ])
    yield* a.db.transaction(reads)
    yield* a.db.transaction(b.db`INSERT copied`, { readOnly: true })
    yield* Fiber.join(yield* a.db.transaction(Effect.fork(Effect.delay(b.db`INSERT later`, 10))))
    const session = yield* b.db.session
    yield* a.db.transaction(session.run(b.db`INSERT held`))
    expect((yield* b.applied).filter((sql) => /^INSERT [a-z]/.test(sql))).toHaveLength(3)
  })

  story("work outside it stays on that shard, and can have a transaction of its own", function* () {
    const { a, shards } = yield* twoShards
    const { client } = shards
    const audit = Database.outsideTransaction(client.transaction(client`INSERT audit`))
    yield* shards.on("a")(undone(client, Effect.all([client`INSERT before`, audit, client`INSERT after`])))
    expect((yield* a.applied).filter((sql) => /^INSERT [a-z]/.test(sql))).toEqual(["INSERT audit"])
  })

  // Effect 3 only: on Effect 4 each client has a tag of its own.
  story("a stock client does not get its connection", function* () {
    const { db, sent } = yield* setUp()
    const stock = Effect.flatMap(Effect.serviceOptional(SqlClient.TransactionConnection), ([connection]) =>
      connection.execute("INSERT elsewhere", [], undefined)
    )
    expect(yield* Effect.flip(db.transaction(stock))).toMatchObject({ detail: "outsideTransaction" })
    expect(yield* sent).not.toContain("INSERT elsewhere")
  })
})

describe("another schema in a transaction", () => {
  story("fails by itself if it is unknown, and the transaction goes on", function* () {
    const { applied, db, server } = yield* setUp()
    const unknown = Effect.zipRight(server.faults({ use: { error: 1049 } }), db.schema("nope").write(db`INSERT a`))
    yield* db.transaction(Effect.all([db`INSERT first`, failure("SqlError", unknown), db`INSERT b`]))
    expect(yield* applied).toEqual(["INSERT first", "INSERT b"])
  })

  story("sends nothing if the deadline passes during the change, and the next borrower is not misled", function* () {
    const { db, sent, server } = yield* setUp({ maxConnections: 1 })
    yield* server.faults({ use: { delay: 200 } })
    yield* exceeded(100, db.transaction(Effect.all([db`INSERT first`, db.schema("other")`INSERT a`])))
    yield* cleanedUp
    yield* db`SELECT 1`
    expect((yield* sent).slice(-3)).toEqual(["INSERT first", "ROLLBACK", "SELECT 1"])
    expect((yield* server.statements).at(-1)).toMatchObject({ schema: "app" })
  })

  story("can be a shard of a streaming merge, which fails if it cannot be read ahead", function* () {
    const rows = Array.from({ length: 3000 }, (_, id) => ({ id }))
    const server = yield* FakeServer.make({ script: [["SELECT", { rows }]] })
    const db = yield* server.database()
    const shards = yield* Shards.make({ a: db.schema("a"), b: db.schema("b") })
    const merged = shards.stream((sql) => sql`SELECT id FROM t`, { orderBy: [by("id")] })
    expect(yield* db.transaction(Stream.runCount(merged))).toBe(6000)

    const filler = "x".repeat(20_000)
    yield* server.on("SELECT", { rows: rows.map((row) => ({ ...row, filler })) })
    expect(yield* Effect.flip(db.transaction(Stream.runCount(merged)))).toMatchObject({ detail: "selfDeadlock" })
  })
})

describe("deep nesting", () => {
  const nest = (depth: number, innermost: Effect.Effect<unknown, unknown>): Effect.Effect<unknown, unknown> =>
    Effect.suspend(() => {
      if (depth === 0) return innermost
      const inner = nest(depth - 1, innermost)
      return depth % 3 === 0
        ? Deadline.within(inner, "1 hour")
        : Effect.asVoid(Fanout.all([inner], { within: "1 hour" }))
    })

  // Effect 3's TestClock takes quadratic time over this many fibers.
  it.scopedLive("of 1,500 fan-outs and deadlines runs a statement, and stops one", () =>
    Effect.gen(function* () {
      const { applied, server, write } = yield* setUp({ maxConnections: 1 })
      yield* nest(1500, write("INSERT a"))
      const reached = yield* Effect.makeLatch()
      const hanging = nest(1500, Fanout.all([write("INSERT HANG"), reached.open]))
      const failing = Effect.zipRight(reached.await, Effect.fail("stop"))
      expect(yield* Effect.flip(Fanout.all([hanging, failing]))).toBe("stop")
      yield* write("INSERT b")
      expect([yield* applied, (yield* server.statements).length]).toEqual([["INSERT a", "INSERT b"], 3])
    })
  )
})
