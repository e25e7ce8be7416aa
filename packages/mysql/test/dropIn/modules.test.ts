// The modules of @effect/sql that are built on a client. Each test also runs on the stock client.
// This file is for Effect 3 only: these modules have another API on Effect 4, which effect4/test/server tests.
import * as NodeContext from "@effect/platform-node/NodeContext"
import { Model, SqlResolver, SqlSchema } from "@effect/sql"
import { MysqlMigrator } from "@effect/sql-mysql2"
import { describe, expect, it } from "@effect/vitest"
import { Effect, Option, Schema, String } from "effect"
import type { Untyped } from "../support/index.js"
import { layers, runOn } from "./clients.js"

const schema = `
  CREATE TABLE pets (id INT PRIMARY KEY AUTO_INCREMENT, pet_name VARCHAR(50) NOT NULL, kind VARCHAR(10) NOT NULL);
  INSERT INTO pets (pet_name, kind) VALUES ('Rex', 'dog'), ('Tom', 'cat'), ('Fido', 'dog')`

const camelCase = { transformQueryNames: String.camelToSnake, transformResultNames: String.snakeToCamel }

class Pet extends Model.Class<Pet>("Pet")({
  id: Model.Generated(Schema.Int),
  petName: Schema.String,
  kind: Schema.String
}) {}

const table = { tableName: "pets", idColumn: "id", spanPrefix: "Pets" } as const
const batched = (effects) => Effect.all(effects, { batching: true, concurrency: "unbounded" })
const names = (pets) => pets.map(({ petName }) => petName)
const rolledBack = (sql, effect) => Effect.flip(sql.withTransaction(Effect.flip(effect)))

describe.each(Object.keys(layers))("%s", (client) => {
  const test = (name, program) => it.live(name, () => runOn(client, { schema, ...camelCase }, program))

  test("SqlSchema", function* (sql) {
    const query = {
      Request: Schema.String,
      Result: Pet,
      execute: (kind) => sql`SELECT * FROM pets WHERE kind = ${kind} ORDER BY id`
    }
    expect(names(yield* SqlSchema.findAll(query)("dog"))).toEqual(["Rex", "Fido"])
    expect(yield* SqlSchema.single(query)("cat")).toEqual(new Pet({ id: 2, petName: "Tom", kind: "cat" }))
    yield* SqlSchema.void({ ...query, execute: (kind) => sql`DELETE FROM pets WHERE kind = ${kind}` })("cat")
    expect(yield* SqlSchema.findOne(query)("cat")).toEqual(Option.none())
  })

  test("SqlResolver sends one statement a batch", function* (sql) {
    const batches = []
    const where = (column) => (values) => {
      batches.push(values)
      return sql`SELECT * FROM pets WHERE ${sql.in(column, values)} ORDER BY id`
    }
    const byId = yield* SqlResolver.findById("byId", {
      Id: Schema.Int,
      Result: Pet,
      ResultId: (pet) => pet.id,
      execute: where("id")
    })
    const byKind = yield* SqlResolver.grouped("byKind", {
      Request: Schema.String,
      RequestGroupKey: (kind) => kind,
      Result: Pet,
      ResultGroupKey: (pet) => pet.kind,
      execute: where("kind")
    })
    const found = yield* batched([3, 9].map(byId.execute))
    expect(found.map((pet) => Option.getOrNull<Untyped>(pet)?.petName)).toEqual(["Fido", undefined])
    expect((yield* batched(["cat", "dog"].map(byKind.execute))).map(names)).toEqual([["Tom"], ["Rex", "Fido"]])
    expect(batches.map((batch) => batch.toSorted())).toEqual([
      [3, 9],
      ["cat", "dog"]
    ])
  })

  test("SqlResolver's batch is part of the transaction that asked for it", function* (sql) {
    const sizes = []
    const insert = yield* SqlResolver.void("insert", {
      Request: Pet.insert,
      execute: (pets) => {
        sizes.push(pets.length)
        return sql`INSERT INTO pets ${sql.insert(pets)}`
      }
    })
    const count = Effect.map(sql`SELECT COUNT(*) AS n FROM pets`, ([{ n }]: Untyped) => n)
    const addTwo = batched(["Nemo", "Dory"].map((petName) => insert.execute({ petName, kind: "fish" })))
    expect(yield* rolledBack(sql, Effect.zipRight(addTwo, count))).toBe(5)
    expect(yield* count).toBe(3)
    yield* sql.withTransaction(addTwo)
    expect(yield* count).toBe(5)
    expect(sizes).toEqual([2, 2])
  })

  test("a Model repository", function* (sql) {
    const pets = yield* Model.makeRepository(Pet, table)
    const nemo = yield* pets.insert({ petName: "Nemo's; twin", kind: "fish" })
    expect(nemo).toEqual(new Pet({ id: 4, petName: "Nemo's; twin", kind: "fish" }))
    expect(yield* pets.update({ ...nemo, petName: "Dory" })).toMatchObject({ id: 4, petName: "Dory" })
    yield* rolledBack(sql, Effect.all([pets.delete(4), pets.insert({ petName: "Gone", kind: "fish" })]))
    yield* pets.delete(1)
    expect(yield* pets.findById(1)).toEqual(Option.none())
    expect(names(yield* sql`SELECT * FROM pets ORDER BY id`)).toEqual(["Tom", "Fido", "Dory"])
  })

  test("Model data loaders", function* () {
    const pets = yield* Model.makeDataLoaders(Pet, { ...table, window: "5 millis" })
    const added = yield* batched(["Nemo", "Dory"].map((petName) => pets.insert({ petName, kind: "fish" })))
    expect(names(added)).toEqual(["Nemo", "Dory"])
    expect(yield* batched(added.map(({ id }: Untyped) => pets.findById(id)))).toEqual(added.map(Option.some))
  })

  test("MysqlMigrator runs DDL and data changes once, and reports one that fails", function* (sql) {
    const migrate = (migrations) =>
      Effect.provide(MysqlMigrator.run({ loader: MysqlMigrator.fromRecord(migrations) }), NodeContext.layer)
    const first = {
      "1_owners": Effect.all([sql`CREATE TABLE owners (id INT PRIMARY KEY)`, sql`INSERT INTO owners VALUES (1)`]),
      "2_link": sql`ALTER TABLE pets ADD owner_id INT`
    }
    const second = { ...first, "3_fill": sql`UPDATE pets SET owner_id = 1` }
    expect((yield* migrate(first)).flat()).toEqual([1, "owners", 2, "link"])
    expect((yield* migrate(second)).flat()).toEqual([3, "fill"])
    expect(yield* migrate(second)).toEqual([])

    const broken = { ...second, "4_broken": Effect.all([sql`DELETE FROM pets`, sql`SELECT nope`]) }
    expect(((yield* Effect.exit(migrate(broken))) as Untyped).cause.defect).toMatchObject({ reason: "failed" })
    expect(yield* sql`SELECT owner_id FROM pets`).toEqual(Array(3).fill({ ownerId: 1 }))
    expect(yield* sql`SELECT MAX(migration_id) FROM effect_sql_migrations`.values).toEqual([[3]])
  })
})

it.live.each([
  ["INT", [7, 3]],
  ["VARCHAR(20)", ["b-2", "a-1"]]
] as Array<[string, Array<unknown>]>)("a Model's insert gives the row whose %s id the program chose", ([type, ids]) =>
  runOn("ours", { schema: `CREATE TABLE pets (id ${type} PRIMARY KEY)` }, function* () {
    class Tag extends Model.Class<Tag>("Tag")({ id: Schema.Any }) {}
    const tags = yield* Model.makeRepository(Tag, table)
    for (const id of ids) expect(yield* tags.insert({ id })).toMatchObject({ id })
  })
)

it.live("a Model's insert gives no other row where the id is a default that cannot be read back", () =>
  runOn("ours", { schema: "CREATE TABLE pets (id CHAR(36) PRIMARY KEY DEFAULT (UUID()), kind TEXT)" }, function* (sql) {
    class Tag extends Model.Class<Tag>("Tag")({ id: Model.Generated(Schema.String), kind: Schema.String }) {}
    const tags = yield* Model.makeRepository(Tag, table)
    yield* sql`INSERT INTO pets VALUES ('abc', 'another')`
    expect(yield* Effect.exit(tags.insert({ kind: "mine" }))).toMatchObject({ _tag: "Failure" })
  })
)
