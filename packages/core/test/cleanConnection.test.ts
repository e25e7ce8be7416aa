import type { Database } from "@effect-fanout/core"
import type { FakeServer } from "@effect-fanout/core/testing"
import { describe, expect, it } from "@effect/vitest"
import { Effect, Fiber, Stream, TestClock } from "effect"
import { after, expire, onFake, settle, sqlOf } from "./support/onFake.js"

const script: Record<string, FakeServer.Script> = {
  "SET @v": (_, session) => (session.set("v", 1), {}),
  with_trigger: (_, session) => (session.set("v", 1), {}),
  many: { rows: Array.from({ length: 5000 }, (_, n) => ({ n })) },
  "SELECT state": ({ isolation, schema, transaction }, session) => ({
    rows: [{ isolation, schema, transaction, variables: session.size }]
  })
}
const clean = [{ isolation: undefined, schema: "app", transaction: undefined, variables: 0 }]

type Use = (db: Database.Database) => Effect.Effect<unknown, unknown>
const inSession =
  (sql: string): Use =>
  (db) =>
    Effect.scoped(Effect.flatMap(db.session, ({ run }) => run(db.unsafe(sql))))

describe("P7: the next borrower gets a clean connection", () => {
  it.scoped.each<[string, Use]>([
    ["a session's variable", inSession("SET @v = 1")],
    ["a session's USE", inSession("USE other")],
    ["a session's transaction", inSession("BEGIN")],
    ["a session's isolation level", inSession("SET TRANSACTION ISOLATION LEVEL SERIALIZABLE")],
    [
      "a session's unreaped answer",
      (db) => Effect.scoped(Effect.flatMap(db.session, ({ send }) => send(db`SELECT 1`)))
    ],
    ["a reserved connection", (db) => Effect.scoped(Effect.flatMap(db.reserve, (one) => one.executeRaw("SET @v", [])))],
    ["a pooled BEGIN, which is refused", (db) => Effect.flip(db`BEGIN`)],
    ["a pooled SET autocommit, which is refused", (db) => Effect.flip(db`SET autocommit = 0`)],
    ["a variable in a transaction", (db) => db.transaction(db`SET @v = 1`)],
    ["USE in a transaction", (db) => db.transaction(db`USE other`)],
    ["a variable that only the server knows of", (db) => db`UPDATE with_trigger`],
    ["SET autocommit in a transaction", (db) => db.transaction(db`SET autocommit = 0`)],
    ["a transaction's isolation level", (db) => db.transaction(db`UPDATE t`, { isolation: "serializable" })],
    ["a stream that stopped early", (db) => Stream.runHead(db`SELECT many`.stream)],
    ["a schema view", (db) => db.schema("other")`SELECT 1`],
    ["a schema view's session", (db) => inSession("SET @v = 1")(db.schema("other"))]
  ])("after %s", ([, use]) =>
    Effect.gen(function* () {
      const { db, server } = yield* onFake({ maxConnections: 1 }, script)
      yield* after(100, use(db))
      expect(yield* db.transaction(db`SELECT state`)).toEqual([{ ...clean[0], transaction: expect.any(Number) }])
      expect(yield* db`SELECT state`).toEqual(clean)
      expect(yield* server.connections).toMatchObject([{ id: 1, autocommit: true }])
    })
  )

  it.scoped.each(["SET TRANSACTION", "BEGIN", "COMMIT"])("after a deadline that passes during %s", (sql) =>
    Effect.gen(function* () {
      const { db, server } = yield* onFake({ maxConnections: 1 }, script)
      yield* server.once(sql, { delay: 150 })
      yield* expire(db.transaction(db`UPDATE t`, { isolation: "serializable" }))
      expect(yield* after(50, db.transaction(db`SELECT state`))).toMatchObject([{ isolation: undefined }])
      expect(yield* server.connections).toMatchObject([{ id: 1, inTransaction: false }])
    })
  )

  it.scoped.each<[string, FakeServer.Behavior]>([
    ["ROLLBACK", { error: 1317 }],
    ["ROLLBACK", { delay: Infinity }],
    ["COMMIT", { error: 1317 }]
  ])("after %s with %j, and its write never commits", ([sql, behavior]) =>
    Effect.gen(function* () {
      const { db, server } = yield* onFake({ maxConnections: 1 }, script)
      yield* server.once(sql, behavior)
      const body = Effect.zipRight(db`UPDATE t`, sql === "COMMIT" ? Effect.void : Effect.fail("mine"))
      yield* after("1 second", Effect.flip(db.transaction(body)))
      expect(yield* db`SELECT state`).toEqual(clean)
      yield* db.transaction(db`UPDATE next`)
      expect(yield* sqlOf(server.applied)).toEqual(["UPDATE next"])
    })
  )

  it.scoped.each<FakeServer.CommandFault>([{ error: 1047 }, { drop: true }, { delay: Infinity }])(
    "a new one, when the reset meets %j",
    (reset) =>
      Effect.gen(function* () {
        const { db, server } = yield* onFake({ maxConnections: 1 }, script)
        yield* server.faults({ reset })
        yield* inSession("SET @v = 1")(db)
        expect(yield* after("1 second", db`SELECT state`)).toEqual(clean)
        expect(yield* server.connections).toMatchObject([{ id: 2 }])
      })
  )

  it.scoped("ordinary statements and transactions cost no reset", () =>
    Effect.gen(function* () {
      const { commands, db } = yield* onFake()
      yield* db`UPDATE t`
      yield* db.transaction(db`UPDATE t`, { isolation: "read committed" })
      yield* Effect.flip(db.transaction(Effect.zipRight(db`UPDATE t`, Effect.fail("mine"))))
      yield* expire(db`UPDATE hang`)
      expect([yield* commands("reset"), (yield* commands("connect")).length]).toEqual([[], 1])
    })
  )
})

describe("schema views", () => {
  const schemas = (server: FakeServer.FakeServer) =>
    Effect.map(server.statements, (all) => all.map(({ connection, schema }) => `${schema}@${connection}`))

  it.scoped("share the pool, and change schema only when it differs", () =>
    Effect.gen(function* () {
      const { commands, db, server } = yield* onFake({ maxConnections: 1 })
      const views = [db.schema("a"), db.schema("a"), db.schema("b"), db]
      yield* Effect.forEach(views, (view) => view`SELECT 1`, { concurrency: "unbounded" })
      expect(yield* schemas(server)).toEqual(["a@1", "a@1", "b@1", "app@1"])
      expect(yield* commands("use")).toHaveLength(3)
    })
  )

  it.scoped("share the transaction of their pool", () =>
    Effect.gen(function* () {
      const { db, server } = yield* onFake()
      const body = Effect.all([db.schema("a")`UPDATE inside`, db`UPDATE beside`, Effect.fail("mine")])
      yield* Effect.flip(db.schema("a").transaction(body))
      const updates = (yield* server.statements).filter(({ sql }) => sql.startsWith("UPDATE"))
      expect([updates, yield* server.applied]).toMatchObject([[{ schema: "a" }, { schema: "app" }], []])
    })
  )

  it.scoped("fail on an unknown schema with nothing sent, and keep the connection", () =>
    Effect.gen(function* () {
      const { db, server } = yield* onFake({ maxConnections: 1 })
      yield* server.faults({ use: ({ schema }) => (schema === "nope" ? { error: 1049 } : {}) })
      yield* db.schema("a")`SELECT 1`
      expect(yield* Effect.flip(db.schema("nope")`UPDATE t`)).toMatchObject({ reason: "unknownDatabase" })
      yield* db`SELECT 1`
      expect(yield* schemas(server)).toEqual(["a@1", "app@1"])
    })
  )

  it.scoped("never send a statement whose caller gave up during the change", () =>
    Effect.gen(function* () {
      const { db, server } = yield* onFake({ maxConnections: 1 })
      yield* server.faults({ use: { delay: 150 } })
      yield* expire(db.schema("a")`UPDATE t`)
      yield* after(200, db`SELECT 1`)
      expect(yield* server.statements).toMatchObject([{ sql: "SELECT 1", schema: "app", connection: 1 }])
    })
  )

  it.scoped("give way to a new connection when the database has no schema to go back to", () =>
    Effect.gen(function* () {
      const { db, server } = yield* onFake({ maxConnections: 1 }, {}, { schema: null })
      yield* Effect.all([db.schema("a")`SELECT 1`, db`SELECT 1`, inSession("SELECT 1")(db.schema("a")), db`SELECT 1`])
      expect(yield* schemas(server)).toEqual(["a@1", "undefined@2", "a@2", "undefined@3"])
    })
  )

  it.scoped("move to another connection when the change finds its link dead", () =>
    Effect.gen(function* () {
      const { db, server } = yield* onFake()
      yield* db`SELECT 1`
      yield* server.cut({ unnoticed: true })
      yield* db.schema("a")`UPDATE t`
      expect(yield* schemas(server)).toEqual(["app@1", "a@2"])
    })
  )

  it.scoped("fail, and do not loop, when every change costs its link", () =>
    Effect.gen(function* () {
      const { commands, db, server } = yield* onFake()
      yield* server.faults({ use: { drop: true } })
      expect(yield* Effect.flip(db.schema("a")`UPDATE t`)).toMatchObject({ reason: "connectionFailed" })
      expect((yield* commands("connect")).length).toBeLessThanOrEqual(2)
    })
  )

  it.scoped("are refused when the database closes during the change", () =>
    Effect.gen(function* () {
      const { db, server, shutdown } = yield* onFake()
      yield* server.faults({ use: { delay: Infinity } })
      const caller = yield* Effect.fork(Effect.flip(db.schema("a").write(db`UPDATE t`)))
      yield* TestClock.adjust(1)
      yield* after("1 second", shutdown)
      yield* settle
      expect([yield* Fiber.join(caller), yield* server.connections]).toMatchObject([{ reason: "closed" }, []])
    })
  )
})
