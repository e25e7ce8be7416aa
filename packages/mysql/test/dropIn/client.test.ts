// Each test also runs on the stock client, which shows that what it expects is the stock behaviour.
import { Reactivity } from "@effect/experimental"
import { SqlClient, SqlError, Statement } from "@effect/sql"
import { describe, expect, it } from "@effect/vitest"
import { Cause, Effect, Queue, Stream, String } from "effect"
import { onEffect4, type Untyped } from "../support/index.js"
import { layers, onConnection, runOn } from "./clients.js"

const schema = `
  CREATE TABLE people (id INT PRIMARY KEY AUTO_INCREMENT, first_name VARCHAR(50) NOT NULL UNIQUE);
  INSERT INTO people (first_name) VALUES ('Ada'), ('Bo')`

const camelCase = { transformQueryNames: String.camelToSnake, transformResultNames: String.snakeToCamel }
const collect = (stream) => Effect.map(Stream.runCollect(stream), (rows) => Array.from(rows))
const add = (sql, name) => sql`INSERT INTO people (first_name) VALUES (${name})`
const kindOf = (cause) => [Cause.isFailure(cause), Cause.isDie(cause), Cause.isInterrupted(cause)]
const names = (sql) =>
  Effect.map(sql`SELECT first_name FROM people ORDER BY id`.values, (rows: Array<unknown>) => rows.flat())

describe.each(Object.keys(layers))("%s", (client) => {
  const test = (name, program, config = {}) => it.live(name, () => runOn(client, { schema, ...config }, program))

  test("provides SqlClient, in the MySQL dialect", function* (sql, site) {
    expect(yield* SqlClient.SqlClient).toBe(sql)
    expect(sql.config.url).toBe(site.url)
    expect(sql.onDialectOrElse({ mysql: () => "mysql", orElse: () => "other" })).toBe("mysql")
  })

  test("runs a statement in each of its forms", function* (sql) {
    const statement = sql`SELECT * FROM people WHERE id > ${1}`
    const rows = [{ id: 2, first_name: "Bo" }]
    expect(yield* Effect.all([statement, statement.raw, statement.unprepared])).toEqual([rows, rows, rows])
    expect(yield* collect(statement.stream)).toEqual(rows)
    expect(yield* statement.values).toEqual([[2, "Bo"]])
  })

  test("writes an array as a list in the text forms", function* (sql) {
    const statement = sql`SELECT id FROM people WHERE first_name IN (${["Bo", "x') OR ('1"]})`
    expect(yield* Effect.all([statement.unprepared, collect(statement.stream)])).toEqual([[{ id: 2 }], [{ id: 2 }]])
  })

  test("gives a write's counts through raw, and no rows otherwise", function* (sql) {
    expect(yield* add(sql, "Cy").raw).toMatchObject({ affectedRows: 1, insertId: 3 })
    expect(yield* sql`UPDATE people SET first_name = first_name`.raw).toMatchObject({ affectedRows: 3, changedRows: 0 })
    expect(yield* Effect.all([add(sql, "Di"), add(sql, "Ed").values, add(sql, "Flo").unprepared])).toEqual([[], [], []])
  })

  test("builds statements with the helpers", function* (sql) {
    yield* sql`INSERT INTO ${sql("people")} ${sql.insert([{ first_name: "Cy" }, { first_name: "D'Arcy?" }])}`
    yield* sql`UPDATE people SET ${sql.update({ id: 1, first_name: "Al" }, ["id"])} WHERE id = ${1}`
    const where = sql.or([sql.in("id", [1, 4]), sql.in("id", [])])
    expect(yield* sql`SELECT first_name FROM people WHERE ${where} ${sql.csv("ORDER BY", ["id"])}`.values).toEqual([
      ["Al"],
      ["D'Arcy?"]
    ])
  })

  test("fails with a SqlError whose cause is mysql2's error", function* (sql) {
    const statement = add(sql, "Ada")
    for (const form of [statement, statement.raw, statement.unprepared, Stream.runDrain(statement.stream)]) {
      const error: Untyped = yield* Effect.flip(form)
      expect(error).toBeInstanceOf(SqlError.SqlError)
      expect(error.cause).toMatchObject({ code: "ER_DUP_ENTRY", errno: 1062, sqlState: "23000" })
    }
  })

  test("reserves one connection", function* (sql) {
    const connection = yield* sql.reserve
    yield* connection.executeRaw("SET @mine = ?", ["kept"])
    expect(yield* connection.execute("SELECT @mine AS mine", [], undefined)).toEqual([{ mine: "kept" }])
    expect(yield* connection.executeValues("SELECT @mine", [])).toEqual([["kept"]])
    expect(yield* collect(connection.executeStream("SELECT @mine AS mine", [], undefined))).toEqual([{ mine: "kept" }])
    expect(yield* sql`SELECT @mine AS mine`).toEqual([{ mine: null }])
  })

  // Effect 4's stock client can nest a transaction only in one that it began itself.
  for (const begin of client === "stock" && onEffect4 ? [] : ["BEGIN", "SET autocommit = 0"]) {
    test(`nests transactions in one that began with ${begin} on a reserved connection`, function* (sql) {
      const connection = yield* sql.reserve
      const onIt = onConnection(sql, connection)
      yield* connection.executeUnprepared(begin, [], undefined)
      const failing = sql.withTransaction(Effect.zipRight(add(sql, "Ed"), Effect.fail("no")))
      yield* onIt(Effect.all([Effect.flip(failing), add(sql, "Cy"), sql.withTransaction(add(sql, "Di"))]))
      expect(yield* onIt(names(sql))).toEqual(["Ada", "Bo", "Cy", "Di"])
      yield* connection.executeUnprepared("ROLLBACK", [], undefined)
      expect(yield* names(sql)).toEqual(["Ada", "Bo"])
    })
  }

  test("commits a transaction, and rolls back on a failure, a defect or an interruption", function* (sql) {
    expect(yield* sql.withTransaction(Effect.as(add(sql, "Cy"), "value"))).toBe("value")
    for (const end of [Effect.fail("no"), Effect.die("no"), Effect.interrupt]) {
      const exit: Untyped = yield* Effect.exit(sql.withTransaction(Effect.zipRight(add(sql, "Di"), end)))
      expect(kindOf(exit.cause)).toEqual(kindOf(yield* Effect.cause(end)))
    }
    expect(yield* names(sql)).toEqual(["Ada", "Bo", "Cy"])
  })

  test("nests transactions as savepoints", function* (sql) {
    const kept = (...steps) => sql.withTransaction(Effect.all(steps))
    const undone = (...steps) => Effect.flip(kept(...steps, Effect.fail("no")))
    yield* kept(
      add(sql, "a"),
      undone(add(sql, "b"), kept(add(sql, "c"))),
      kept(add(sql, "d"), undone(add(sql, "e")), add(sql, "f"))
    )
    yield* undone(kept(add(sql, "g")))
    expect(yield* names(sql)).toEqual(["Ada", "Bo", "a", "d", "f"])
  })

  // Effect 4's stock client fails here, since it releases a savepoint that was set outside a transaction.
  if (client === "ours" || !onEffect4)
    test("lets a nested transaction follow DDL", function* (sql) {
      const ddl = sql`CREATE TABLE extra (id INT)`
      yield* sql.withTransaction(Effect.all([ddl, sql.withTransaction(add(sql, "Cy")), add(sql, "Di")]))
      expect(yield* names(sql)).toEqual(["Ada", "Bo", "Cy", "Di"])
    })

  test(
    "transforms names in both directions",
    function* (sql) {
      yield* sql`INSERT INTO people ${sql.insert({ firstName: "Cy" })}`
      const statement = sql`SELECT ${sql("firstName")}, JSON_OBJECT('inner_key', 1) AS a_b FROM people WHERE id = 3`
      const forms = yield* Effect.all([statement, statement.unprepared, collect(statement.stream)])
      expect(forms).toEqual(Array(3).fill([{ firstName: "Cy", aB: { innerKey: 1 } }]))
      expect(yield* sql`SELECT first_name FROM people WHERE id = 3`.withoutTransform).toEqual([{ first_name: "Cy" }])
    },
    camelCase
  )

  test(
    "withoutTransforms leaves names alone, and shares the transaction",
    function* (sql) {
      const plain = sql.withoutTransforms()
      const read = plain`SELECT first_name, 1 AS ${plain("keptAsIs")} FROM people WHERE id = 3`
      const rows = yield* Effect.flip(sql.withTransaction(Effect.zipRight(add(sql, "Cy"), Effect.flip(read))))
      expect(rows).toEqual([{ first_name: "Cy", keptAsIs: 1 }])
      expect(yield* read).toEqual([])
      expect(plain.config).toBe(sql.config)
    },
    camelCase
  )

  test("applies a statement transformer, until it is disabled", function* (sql) {
    const limited = Statement.withTransformer((statement, sql) => Effect.succeed(sql`${statement} LIMIT 1`))
    const statement = sql`SELECT id FROM people ORDER BY id`
    const forms = Effect.all([statement, statement.raw, statement.unprepared, collect(statement.stream)])
    expect(yield* limited(forms)).toEqual(Array(4).fill([{ id: 1 }]))
    expect(yield* limited(sql.withTransaction(statement))).toEqual([{ id: 1 }])
    expect(yield* limited(Statement.withTransformerDisabled(statement))).toHaveLength(2)
  })

  test("runs a reactive query again after a mutation", function* (sql) {
    const results = yield* sql.reactiveMailbox(["people"], names(sql))
    const next = onEffect4 ? Queue.take(results) : results.take
    expect(yield* next).toEqual(["Ada", "Bo"])
    yield* Reactivity.mutation(add(sql, "Cy"), ["people"])
    expect(yield* next).toEqual(["Ada", "Bo", "Cy"])

    const mutate = (found) => (found.length === 3 ? Reactivity.mutation(add(sql, "Di"), ["people"]) : Effect.void)
    const seen = yield* collect(sql.reactive(["people"], names(sql)).pipe(Stream.tap(mutate), Stream.take(2)))
    expect(seen.map((found: Untyped) => found.at(-1))).toEqual(["Cy", "Di"])
  })
})
