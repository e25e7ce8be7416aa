// The members and settings that only Effect 4's client has.
import { Database } from "@effect-fanout/core"
import { Context, Deferred, Effect, Exit, Fiber, Option, Queue, Redacted, References, Schema, Stream } from "effect"
import { Reactivity } from "effect/reactivity"
import { SqlClient, SqlError, Statement } from "effect/sql"
import { describe, expect } from "vitest"
import { spansOf } from "../support.js"
import { add, flavor, host, names, onBoth, port, rolledBack } from "./support.js"

const thread = (sql: SqlClient.SqlClient) => sql<{ id: number }>`SELECT CONNECTION_ID() AS id`

onBoth("a client says what it is", function* (sql) {
  const plain = sql.withoutTransforms()
  for (const one of [sql, plain]) {
    expect([one["~effect/sql/SqlClient"], one.driver]).toEqual(["~effect/sql/SqlClient", "mysql2"])
    expect(one.transactionService.key).toBe(sql.transactionService.key)
  }
  expect(yield* sql`SELECT ${1} AS a, 'b' AS b`.valuesUnprepared).toEqual([[1, "b"]])
})

onBoth("disablePreparedStatements prepares nothing", function* (_, { open }) {
  const prepared = (disablePreparedStatements: boolean) =>
    Effect.gen(function* () {
      const sql = yield* open({ disablePreparedStatements, maxConnections: 1 })
      yield* sql.batch([sql`SELECT ${1}`])
      yield* sql.withTransaction(sql`SELECT ${2}`.values)
      return Number((yield* sql`SHOW SESSION STATUS LIKE 'Com_stmt_prepare'`.valuesUnprepared)[0][1])
    })
  expect(yield* prepared(true)).toBe(0)
  expect(yield* prepared(false)).toBeGreaterThan(0)
})

describe("BeginTransaction", () => {
  const beginning = (statement: string) => Effect.provideService(SqlClient.BeginTransaction, statement)

  for (const statement of ["START TRANSACTION READ ONLY", "SET TRANSACTION READ ONLY"]) {
    onBoth(`${statement} refuses a write, and only in that transaction`, function* (_, { open }) {
      const sql = yield* open({ maxConnections: 1 })
      const before = yield* thread(sql)
      const error = yield* Effect.flip(sql.withTransaction(add(sql, "Nemo")).pipe(beginning(statement)))
      expect(error.reason.cause).toHaveProperty("errno", 1792)
      yield* sql.withTransaction(add(sql, "Dory"))
      expect([yield* names(sql), yield* thread(sql)]).toEqual([["Rex", "Tom", "Fido", "Dory"], before])
    })
  }

  onBoth("sets the isolation level, and a nested transaction ignores it", function* (sql, { open }) {
    const other = yield* open()
    const seen = (name: string) =>
      Effect.andThen(Effect.andThen(names(sql), Database.outsideTransaction(add(other, name))), names(sql))
    const committed = beginning("SET TRANSACTION ISOLATION LEVEL READ COMMITTED")
    expect(yield* committed(sql.withTransaction(seen("Nemo")))).toContain("Nemo")
    expect(yield* sql.withTransaction(committed(sql.withTransaction(seen("Dory"))))).not.toContain("Dory")
  })
})

describe("transactionService", () => {
  const depthIn = (sql: SqlClient.SqlClient) =>
    Effect.map(Effect.serviceOption(sql.transactionService), (level) => Option.getOrUndefined(level)?.[1])

  onBoth("has the connection and the depth, for its own client alone", function* (sql, { open }) {
    const other = yield* open()
    const inside = Effect.all([depthIn(sql), sql.withTransaction(depthIn(sql)), depthIn(other)])
    expect([yield* depthIn(sql), yield* sql.withTransaction(inside)]).toEqual([undefined, [0, 1, undefined]])
    const direct = Effect.flatMap(Effect.service(sql.transactionService), ([connection]) =>
      connection.execute("SELECT CONNECTION_ID() AS id", [], undefined)
    )
    const [first, second] = yield* sql.withTransaction(Effect.all([thread(sql), direct]))
    expect(second).toEqual(first)
  })

  onBoth("omitting it leaves the transaction, and not that of another client", function* (sql, { open }) {
    const other = yield* open()
    const leaving = (write: Effect.Effect<unknown, unknown>) =>
      rolledBack(sql, Effect.updateContext(write, Context.omit(sql.transactionService)))
    yield* leaving(add(sql, "Kept"))
    yield* rolledBack(other, leaving(add(other, "Undone")))
    expect(yield* names(sql)).toEqual(["Rex", "Tom", "Fido", "Kept"])
  })

  onBoth("providing it sends statements to a reserved connection", function* (sql) {
    const connection = yield* sql.reserve
    yield* connection.executeUnprepared("SET @mine = 7", [], undefined)
    const read = Effect.provideService(sql`SELECT @mine`.values, sql.transactionService, [connection, 0])
    expect([yield* read, yield* sql`SELECT @mine`.values]).toEqual([[[7]], [[null]]])
  })
})

describe("afterCommit", () => {
  const recorder = (sql: SqlClient.SqlClient) => {
    const ran: Array<unknown> = []
    return { ran, note: (what: unknown) => sql.afterCommit(Effect.sync(() => void ran.push(what))) }
  }

  onBoth("runs in order after the outermost COMMIT, and not for what was rolled back", function* (sql) {
    const { note, ran } = recorder(sql)
    yield* note("at once")
    yield* rolledBack(sql, note("rolled back"))
    const body = [note(1), sql.withTransaction(note(2)), rolledBack(sql, note("savepoint")), note(3)]
    expect(yield* sql.withTransaction(Effect.map(Effect.all(body), () => [...ran]))).toEqual(["at once"])
    expect(ran).toEqual(["at once", 1, 2, 3])
  })

  onBoth("has its services, a free connection and the committed rows, and outlives a defect", function* (_, { open }) {
    const sql = yield* open({ maxConnections: 1 })
    const User = Context.Service<string>("User")
    let seen: unknown
    const look = Effect.map(Effect.all([Effect.service(User), Effect.orDie(names(sql))]), (all) => void (seen = all))
    const hooks = [sql.afterCommit(Effect.die("boom")), Effect.provideService(sql.afterCommit(look), User, "ann")]
    yield* Effect.provideService(
      sql.withTransaction(Effect.all([add(sql, "Nemo"), ...hooks])),
      References.UnhandledLogLevel,
      undefined
    )
    expect(seen).toEqual(["ann", ["Rex", "Tom", "Fido", "Nemo"]])
  })

  onBoth("is a defect once its transaction or savepoint has ended, when a statement fails", function* (sql) {
    const { note, ran } = recorder(sql)
    const outlive = (late: Effect.Effect<unknown, unknown>) =>
      Effect.gen(function* () {
        const ended = yield* Deferred.make<void>()
        const fiber = yield* sql.withTransaction(Effect.forkDetach(Effect.andThen(Deferred.await(ended), late)))
        yield* Deferred.succeed(ended, undefined)
        return yield* Fiber.await(fiber)
      })
    const exits = [yield* outlive(note(1)), yield* sql.withTransaction(outlive(note(2))), yield* outlive(names(sql))]
    expect([exits.map(Exit.hasDies), exits.map(Exit.isFailure), ran]).toEqual([
      [true, true, false],
      [true, true, true],
      []
    ])
  })
})

describe("Reactivity", () => {
  onBoth("invalidates after the COMMIT, and not after a ROLLBACK", function* (sql) {
    const reactivity = yield* Reactivity.Reactivity
    let invalidations = 0
    reactivity.registerUnsafe(["pets"], () => invalidations++)
    const counted = (name: string) => Effect.map(Reactivity.mutation(add(sql, name), ["pets"]), () => invalidations)
    expect([yield* rolledBack(sql, counted("Gone")), invalidations]).toEqual([0, 0])
    expect([yield* sql.withTransaction(sql.withTransaction(counted("Nemo"))), invalidations]).toEqual([0, 1])
    expect([yield* sql.withTransaction(reactivity.withBatch(counted("Dory"))), invalidations]).toEqual([1, 2])
  })

  onBoth("a reactive query sees the committed rows", function* (sql) {
    const results = yield* sql.reactiveMailbox(["pets"], names(sql))
    expect(yield* Queue.take(results)).toHaveLength(3)
    yield* sql.withTransaction(Effect.andThen(Reactivity.invalidate(["pets"]), add(sql, "Nemo")))
    expect(yield* Queue.take(results)).toHaveLength(4)
  })
})

describe("batch", () => {
  onBoth("runs in order on one connection, with the transforms of each statement's client", function* (sql) {
    const plain = sql.withoutTransforms()
    yield* Effect.all([sql`DO SLEEP(0.02)`, sql`DO SLEEP(0.02)`], { concurrency: 2 })
    const [first, inserted, id, camel, snake, last] = yield* sql.batch([
      thread(sql),
      add(sql, "Nemo"),
      sql`SELECT LAST_INSERT_ID() AS id`,
      sql`SELECT ${sql("petName")} FROM pets WHERE id = ${4}`,
      plain`SELECT pet_name FROM pets WHERE id = ${4}`,
      thread(sql)
    ])
    expect([inserted, id, camel, snake]).toEqual([[], [{ id: 4 }], [{ petName: "Nemo" }], [{ pet_name: "Nemo" }]])
    expect([last, yield* sql.batch([])]).toEqual([first, []])
  })

  onBoth("stops at a failure, and is atomic only in a transaction", function* (sql) {
    const failing = (name: string) => sql.batch([add(sql, name), add(sql, "Rex"), add(sql, "Never")])
    expect((yield* Effect.flip(failing("Kept"))).reason._tag).toBe("UniqueViolation")
    yield* Effect.flip(sql.withTransaction(failing("Undone")))
    expect(yield* names(sql)).toEqual(["Rex", "Tom", "Fido", "Kept"])
  })

  onBoth("gives each statement to the transformer once, under one span", function* (sql, { client }) {
    const transformer: Statement.Transformer = (statement, sql) => Effect.succeed(sql`${statement} + 10`)
    const batch = Effect.provideService(
      sql.batch([sql`SELECT 1`, sql`SELECT 2`]),
      Statement.CurrentTransformer,
      transformer
    )
    expect((yield* batch).flat().flatMap(Object.values)).toEqual([11, 12])
    const spans = (yield* spansOf(batch)).filter(({ kind }) => kind === "client")
    const text = client === "ours" ? "SELECT ? + ?; SELECT ? + ?" : "SELECT 1 + 10; SELECT 2 + 10"
    expect(spans.map(({ attributes }) => attributes.get("db.query.text"))).toEqual([text])
  })
})

describe("errors", () => {
  onBoth("have the stock reasons, for catchReason and through a Schema", function* (sql, { open }) {
    const locker = yield* (yield* open()).reserve
    yield* sql`CREATE TABLE toys (pet INT, FOREIGN KEY (pet) REFERENCES pets (id))`
    yield* locker.executeUnprepared("BEGIN; SELECT * FROM pets WHERE id = 1 FOR UPDATE", [], undefined)
    const failing = {
      UniqueViolation: [add(sql, "Tom")],
      ConstraintError: [sql`INSERT INTO toys VALUES (99)`, sql`INSERT INTO pets VALUES (9, NULL, 'x')`],
      SqlSyntaxError: [sql`SELEC 1`, sql`SELECT nope FROM pets`, sql`SELECT 1 FROM nowhere`],
      LockTimeoutError: [sql`SET innodb_lock_wait_timeout = 1; DELETE FROM pets WHERE id = 1`.unprepared],
      UnknownError: [sql`SELECT (SELECT id FROM pets)`]
    }
    const codec = Schema.fromJsonString(Schema.toCodecJson(SqlError.SqlError))
    for (const [tag, statements] of Object.entries<Array<Effect.Effect<unknown, SqlError.SqlError>>>(failing)) {
      for (const statement of statements) {
        const error = yield* Effect.flip(statement)
        const decoded = yield* Schema.decodeEffect(codec)(yield* Schema.encodeEffect(codec)(error))
        expect([SqlError.isSqlError(error), error.reason._tag, decoded.reason._tag]).toEqual([true, tag, tag])
        expect(decoded.message).toBe(error.message)
        expect(error.reason.cause).toHaveProperty("errno")
      }
    }
    yield* locker.executeUnprepared("ROLLBACK", [], undefined)
    const constraint = add(sql, "Tom").pipe(
      Effect.catchReason("SqlError", "UniqueViolation", ({ constraint }) => Effect.succeed(constraint))
    )
    expect(yield* constraint).toBe(flavor === "mysql" ? "pets.one_name" : "one_name")
  })

  onBoth("a wrong password is an AuthenticationError", function* (_, { open }) {
    const login = open({ password: Redacted.make("wrong"), poolConfig: { allowPublicKeyRetrieval: true } as object })
    expect(yield* Effect.flip(Effect.flatMap(login, names))).toMatchObject({ reason: { _tag: "AuthenticationError" } })
  })

  onBoth("a deadlock is a DeadlockError, and its transaction can be retried", function* (sql) {
    const holding = [yield* Deferred.make<void>(), yield* Deferred.make<void>()]
    const reasons = []
    const touch = (id: number) => sql`UPDATE pets SET kind = CONCAT(kind, '!') WHERE id = ${id}`
    const cross = (own: number) =>
      Effect.all([
        touch(own + 1),
        Deferred.succeed(holding[own], undefined),
        Deferred.await(holding[1 - own]),
        touch(2 - own)
      ]).pipe(
        sql.withTransaction,
        Effect.retry({ while: (error) => reasons.push(error.reason._tag) > 0 && error.isRetryable })
      )
    yield* Effect.all([cross(0), cross(1)], { concurrency: 2 })
    expect(reasons).toEqual(["DeadlockError"])
    expect(yield* sql`SELECT kind FROM pets WHERE id < 3 ORDER BY id`.values).toEqual([["dog!!"], ["cat!!"]])
  })
})

describe("spans", () => {
  /** Those of the pool are ours alone. */
  const stockSpansOf = (effect: Effect.Effect<unknown, unknown>) =>
    Effect.map(spansOf(effect), (spans) => spans.filter(({ name }) => !name.startsWith("fanout")))

  onBoth("have the stock names, kinds and parents", function* (sql, { database }) {
    const nested = Effect.andThen(sql.withTransaction(sql`SELECT 1`), rolledBack(sql, Effect.void))
    const work = [
      sql.withTransaction(nested),
      rolledBack(sql, sql`SELECT 1`),
      sql.batch([sql`DO 1`, sql`DO 2`]),
      sql.batch([sql`DO 1`])
    ]
    const spans = yield* stockSpansOf(Effect.all(work))
    const lines = spans
      // We let the COMMIT release the savepoints.
      .filter(({ name }) => !name.startsWith("RELEASE"))
      .map(({ kind, name, parent }) => `${Option.isSome(parent) ? "  " : ""}${name.replace(database, "db")} (${kind})`)
    const expected = [
      "sql.transaction (internal)",
      "  BEGIN db (client)",
      "  sql.transaction (internal)",
      "  SAVEPOINT db (client)",
      "  db (client)",
      "  sql.transaction (internal)",
      "  SAVEPOINT db (client)",
      "  ROLLBACK TO SAVEPOINT db (client)",
      "  COMMIT db (client)",
      "sql.transaction (internal)",
      "  BEGIN db (client)",
      "  db (client)",
      "  ROLLBACK db (client)",
      "BATCH db (client)",
      "db (client)"
    ]
    // Our BEGIN travels with the first statement, so its span starts after that one's.
    expect(lines.toSorted()).toEqual(expected.toSorted())
  })

  onBoth("have the stock attributes", function* (sql, { client, database }) {
    const select = sql`SELECT ${1}`
    const spans = yield* stockSpansOf(
      Effect.all([select, select.values, Stream.runDrain(select.stream), sql.batch([select, select])])
    )
    const common = {
      "db.system.name": client === "ours" ? flavor : "mysql",
      "db.namespace": database,
      "db.query.text": "SELECT ?",
      "server.address": host,
      "server.port": port
    }
    const batch = { "db.operation.name": "BATCH", "db.operation.batch.size": 2, "db.query.text": "SELECT ?; SELECT ?" }
    expect(spans.map(({ attributes }) => Object.fromEntries(attributes))).toEqual([
      { ...common, "effect.sql.method": "execute" },
      { ...common, "effect.sql.method": "executeValues" },
      { ...common, "effect.sql.method": "executeStream" },
      { ...common, "effect.sql.method": "executeBatch", ...batch }
    ])
  })

  onBoth("follow SpanNameGenerator and SpanPropagationEnabled", function* (sql) {
    const spans = yield* Effect.all([sql`SELECT 1`, sql.withTransaction(Effect.void)]).pipe(
      Effect.provideService(Statement.SpanNameGenerator, () => "mine"),
      Effect.provideService(Statement.SpanPropagationEnabled, true),
      stockSpansOf
    )
    const waits = spans
      .slice(0, 2)
      .map(({ attributes, name }) => [name, attributes.get("db.client.connection.wait_time_ms")])
    expect(waits).toEqual([
      ["mine", expect.any(Number)],
      ["sql.transaction", expect.any(Number)]
    ])
  })
})
