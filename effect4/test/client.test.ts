// What Effect 4's SqlClient has of its own, where it meets deadlines, faults and shards. server/ has the stock client too.
import { Deadline, Fanout, Shards } from "@effect-fanout/core"
import { Context, Effect, Exit, Option, Request, RequestResolver, Schema } from "effect"
import { SqlClient, SqlError, SqlResolver } from "effect/sql"
import { describe, expect } from "vitest"
import { after, onFake, onTestClock, spansOf } from "./support.js"

const twoShards = Effect.gen(function* () {
  const [a, b] = [
    yield* onFake({ SELECT: { rows: [{ on: "a" }] } }),
    yield* onFake({ SELECT: { rows: [{ on: "b" }] } })
  ]
  return { a, b, shards: yield* Shards.make({ a: a.db, b: b.db }, { route: (key: string) => key }) }
})

describe("batch", () => {
  onTestClock("keeps its connection from one statement to the next, though others wait", function* () {
    const { db, sent } = yield* onFake({ SELECT: { rows: [], delay: 10 } }, { maxConnections: 1 })
    yield* after(30, Effect.all([db.batch([db`SELECT 1`, db`SELECT 2`]), db`SELECT other`], { concurrency: 2 }))
    expect(yield* sent).toEqual(["SELECT 1", "SELECT 2", "SELECT other"])
  })

  onTestClock("is cut by a deadline, which kills its statement and runs no more", function* () {
    const { db, server } = yield* onFake()
    const batch = db.batch([db`UPDATE a`, db`UPDATE hang`, db`UPDATE never`])
    const error = yield* after(1000, Effect.flip(Deadline.within(batch, 100)))
    expect(error).toMatchObject({ _tag: "DeadlineExceeded", retryable: false })
    expect((yield* server.statements).map(({ status }) => status)).toEqual(["completed", "killed", "skipped"])
    expect(yield* db.stats).toMatchObject({ inUse: 0 })
  })

  onTestClock("cannot be retried once one of its writes has been applied", function* () {
    const { db } = yield* onFake({ busy: { error: 1047 } })
    const [read, write, busy] = [db`SELECT 1`, db`UPDATE a`, db`UPDATE busy`]
    const batches = [db.batch([read, busy]), db.batch([write, busy]), db.withTransaction(db.batch([write, busy]))]
    const errors = yield* Effect.forEach(batches, Effect.flip)
    expect(errors.map(({ isRetryable }) => isRetryable)).toEqual([true, false, true])
  })

  onTestClock("goes to the current shard", function* () {
    const { shards } = yield* twoShards
    const { client } = shards
    expect(yield* shards.on("b")(client.batch([client`SELECT 1`]))).toEqual([[{ on: "b" }]])
  })
})

describe("afterCommit", () => {
  onTestClock("does not run when the COMMIT's outcome is unknown", function* () {
    const { db } = yield* onFake({ COMMIT: { drop: "reply" } })
    let ran = false
    const body = Effect.andThen(db`UPDATE a`, db.afterCommit(Effect.sync(() => void (ran = true))))
    expect([(yield* Effect.flip(db.transaction(body)))._tag, ran]).toEqual(["OutcomeUnknown", false])
  })

  onTestClock("runs when the COMMIT succeeds after the deadline has sent the caller away", function* () {
    const { applied, db } = yield* onFake({ COMMIT: { delay: 200 } })
    const body = Effect.andThen(db`UPDATE a`, db.afterCommit(Effect.asVoid(Effect.orDie(db`UPDATE after`))))
    yield* after(100, Effect.flip(Deadline.within(db.transaction(body), 100)))
    yield* after(200, Effect.sleep(200))
    expect(yield* applied).toEqual(["UPDATE a", "UPDATE after"])
  })

  onTestClock("stays on its shard", function* () {
    const { b, shards } = yield* twoShards
    const { client } = shards
    yield* shards.on("b")(client.withTransaction(client.afterCommit(Effect.asVoid(Effect.orDie(client`UPDATE a`)))))
    expect(yield* b.sent).toEqual(["BEGIN", "COMMIT", "UPDATE a"])
  })
})

describe("shards.client", () => {
  onTestClock("has a transactionService that shows and leaves the current shard's transaction", function* () {
    const { b, shards } = yield* twoShards
    const { client } = shards
    const body = Effect.gen(function* () {
      expect(Option.isSome(yield* Effect.serviceOption(client.transactionService))).toBe(true)
      yield* client`UPDATE undone`
      yield* Effect.updateContext(client`UPDATE kept`, Context.omit(client.transactionService))
      return yield* Effect.fail("undo")
    })
    expect(yield* Effect.flip(shards.on("b")(client.withTransaction(body)))).toBe("undo")
    expect(yield* b.applied).toEqual(["UPDATE kept"])
  })

  // This leans on a Reference that Effect does not export.
  onTestClock("never has the requests of two shards in one batch of a resolver", function* () {
    const { shards } = yield* twoShards
    const resolver = SqlResolver.ordered({
      Request: Schema.Int,
      Result: Schema.Struct({ on: Schema.String }),
      execute: (ids) => Effect.map(shards.client`SELECT 1`, ([row]) => ids.map(() => row))
    })
    const ask = (key: string) => shards.on(key)(SqlResolver.request(1, resolver))
    const rows = yield* Effect.all(["a", "b", "a"].map(ask), { concurrency: "unbounded" })
    expect(rows.map(({ on }) => on)).toEqual(["a", "b", "a"])
  })

  onTestClock("is kept apart in a plain RequestResolver, and in its cache", function* () {
    const { a, b, shards } = yield* twoShards
    class Ask extends Request.Class<{ readonly id: number }, unknown> {}
    const plain = RequestResolver.make<Ask>((entries) =>
      Effect.map(Effect.orDie(shards.client`SELECT 1`), ([row]) =>
        entries.forEach((entry) => entry.completeUnsafe(Exit.succeed(row.on)))
      )
    )
    const both = (resolver: RequestResolver.RequestResolver<Ask>) =>
      Effect.forEach(["a", "b"], (key, id) => shards.on(key)(Effect.request(new Ask({ id }), resolver)), {
        concurrency: "unbounded"
      })
    const grouped = RequestResolver.grouped(plain, ({ context }) =>
      Context.getOrUndefined(context, SqlClient.SqlClient)
    )
    expect(yield* both(grouped)).toEqual(["a", "b"])
    for (const resolver of [plain, RequestResolver.batchN(plain, 2), RequestResolver.withSpan(plain, "ask")]) {
      expect(yield* both(resolver)).toEqual(["a", "b"])
    }
    const cached = yield* RequestResolver.withCache(plain, { capacity: 10 })
    const same = (key: string) => shards.on(key)(Effect.request(new Ask({ id: 1 }), cached))
    expect(yield* Effect.forEach(["a", "b"], same)).toEqual(["a", "b"])
    const before = [yield* a.sent, yield* b.sent]
    expect(yield* Effect.forEach(["b", "a"], same)).toEqual(["b", "a"])
    expect([yield* a.sent, yield* b.sent]).toEqual(before)
  })
})

describe("errors", () => {
  const codec = Schema.fromJsonString(Schema.toCodecJson(SqlError.SqlError))
  const overTheWire = (error: SqlError.SqlError) => Schema.decodeSync(codec)(Schema.encodeSync(codec)(error))

  onTestClock("a write whose reply is lost is never retryable, nor once it has been encoded", function* () {
    const { db } = yield* onFake({ UPDATE: { drop: "reply" } })
    const [plain, declared] = [yield* Effect.flip(db`UPDATE a`), yield* Effect.flip(db.write(db`UPDATE a`))]
    expect(plain.reason.cause).toHaveProperty("_tag", "OutcomeUnknown")
    const inner = declared._tag === "OutcomeUnknown" && declared.cause
    expect(inner.kind).toBe("connectionLost")
    expect([plain, inner, overTheWire(plain), overTheWire(inner)].map((e) => e.isRetryable)).toEqual(
      Array(4).fill(false)
    )
  })

  onTestClock("a read whose link is lost is a ConnectionError, and retryable", function* () {
    const { db } = yield* onFake({ SELECT: { drop: "reply" } })
    const error = yield* Effect.flip(db.query(db`SELECT 1`))
    expect(error).toMatchObject({ kind: "connectionLost", reason: { _tag: "ConnectionError" }, isRetryable: true })
  })

  onTestClock("a plain statement that a full pool refuses is retryable", function* () {
    const { db } = yield* onFake({}, { maxConnections: 1, maxWaiting: 0 })
    yield* db.session
    const { isRetryable, reason } = yield* Effect.flip(db`UPDATE a`)
    expect([isRetryable, reason.cause]).toMatchObject([true, { _tag: "Rejected", reason: "overloaded" }])
  })

  onTestClock("catchReason works on the error of a fan-out, which keeps the driver's cause", function* () {
    const { db } = yield* onFake({ UPDATE: { error: 1205 } })
    const caught = Fanout.all({ stock: db`UPDATE a` }).pipe(
      Effect.catchReason("SqlError", "LockTimeoutError", (reason, error) =>
        Effect.succeed([error.branch, reason.cause])
      )
    )
    const [branch, cause] = (yield* caught) as Array<unknown>
    expect([branch, SqlError.isSqlErrorReason(cause)]).toEqual(["stock", false])
  })

  onTestClock("a failed statement's span has OpenTelemetry's attributes", function* () {
    const { db } = yield* onFake({ UPDATE: { error: 1205 } })
    const spans = yield* spansOf(Effect.all([Effect.ignore(db`UPDATE a`), db.batch([db`SELECT 1`, db`UPDATE a`])]))
    const failed = spans.filter(({ kind }) => kind === "client").map(({ attributes }) => Object.fromEntries(attributes))
    expect(failed).toMatchObject(Array(2).fill({ "error.type": "1205", "db.response.status_code": "1205" }))
  })
})

onTestClock("db.once stores its result through an Effect 4 schema", function* () {
  const { applied, db } = yield* onFake({}, { ledger: true })
  const result = Schema.Struct({ at: Schema.Date, total: Schema.BigInt, note: Schema.Option(Schema.String) })
  const value = { at: new Date(5), total: 2n ** 60n, note: Option.some("paid") }
  const pay = db.once("order 1", Effect.as(db`UPDATE a`, value), { result })
  expect([yield* pay, yield* pay]).toEqual([value, value])
  expect((yield* applied).filter((sql) => sql === "UPDATE a")).toHaveLength(1)
})
