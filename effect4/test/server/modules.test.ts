// The modules of effect/sql that are built on a client. packages/mysql/test/dropIn has those of Effect 3.
import { MysqlMigrator } from "@effect/sql-mysql2"
import { Cause, Context, Effect, Exit, Latch, Option, Schema } from "effect"
import { Model } from "effect/schema"
import { SqlClient, SqlModel, SqlResolver, SqlSchema } from "effect/sql"
import { expect } from "vitest"
import { names, onBoth, rolledBack } from "./support.js"

class Pet extends Model.Class<Pet>("Pet")({
  id: Model.Field({ select: Schema.Int, update: Schema.Int, json: Schema.Int }),
  petName: Schema.String,
  kind: Schema.String
}) {}

const table = { tableName: "pets", idColumn: "id", spanPrefix: "Pets" } as const
const together = { concurrency: "unbounded" } as const
const namesOf = (pets: ReadonlyArray<Pet>) => pets.map(({ petName }) => petName)
const fish = (petName: string) => ({ petName, kind: "fish" })

onBoth("SqlSchema", function* (sql) {
  const query = {
    Request: Schema.String,
    Result: Pet,
    execute: (kind: string) => sql`SELECT * FROM pets WHERE kind = ${kind} ORDER BY id`
  }
  expect(namesOf(yield* SqlSchema.findAll(query)("dog"))).toEqual(["Rex", "Fido"])
  expect(yield* SqlSchema.findOne(query)("cat")).toEqual(new Pet({ id: 2, petName: "Tom", kind: "cat" }))
  yield* SqlSchema.void({ ...query, execute: (kind) => sql`DELETE FROM pets WHERE kind = ${kind}` })("cat")
  expect(yield* SqlSchema.findOneOption(query)("cat")).toEqual(Option.none())
})

onBoth("SqlResolver sends one statement a batch", function* (sql) {
  const batches = []
  const byKind = SqlResolver.grouped({
    Request: Schema.String,
    RequestGroupKey: (kind) => kind,
    Result: Pet,
    ResultGroupKey: (pet) => pet.kind,
    execute: (kinds) => (batches.push(kinds), sql`SELECT * FROM pets WHERE ${sql.in("kind", kinds)} ORDER BY id`)
  })
  const found = yield* Effect.forEach(["cat", "dog"], SqlResolver.request(byKind), together)
  expect([found.map(namesOf), batches]).toEqual([[["Tom"], ["Rex", "Fido"]], [["cat", "dog"]]])
})

for (const [where, adapt] of Object.entries({
  "with a SqlClient": (context: Context.Context<never>) => context,
  "without a SqlClient": (context: Context.Context<never>) => Context.omit(SqlClient.SqlClient)(context)
})) {
  onBoth(`SqlResolver keeps the requests of two transactions apart, ${where} in the context`, function* (sql) {
    const sizes = []
    const insert = SqlResolver.void({
      Request: Pet.insert,
      execute: (pets) => (sizes.push(pets.length), sql`INSERT INTO pets ${sql.insert(pets)}`)
    })
    // Both are open before either asks, so that their requests would fall into one batch.
    const [open, bothOpen] = [[], yield* Latch.make()]
    const meet = Effect.suspend(() => (open.push(1) === 2 ? bothOpen.open : bothOpen.await))
    const addTwo = (...petNames: Array<string>) =>
      Effect.andThen(meet, Effect.forEach(petNames.map(fish), SqlResolver.request(insert), together))
    const work = [sql.withTransaction(addTwo("Nemo", "Dory")), rolledBack(sql, addTwo("Gone", "Lost"))]
    yield* Effect.updateContext(Effect.all(work, together), adapt)
    expect([(yield* names(sql)).slice(3), sizes]).toEqual([
      ["Nemo", "Dory"],
      [2, 2]
    ])
  })
}

onBoth("a Model repository", function* (sql) {
  const pets = yield* SqlModel.makeRepository(Pet, table)
  const nemo = yield* pets.insert(fish("Nemo's; twin"))
  expect(nemo).toEqual(new Pet({ id: 4, petName: "Nemo's; twin", kind: "fish" }))
  expect(yield* pets.update({ ...nemo, petName: "Dory" })).toMatchObject({ id: 4, petName: "Dory" })
  yield* rolledBack(sql, Effect.all([pets.delete(4), pets.insert(fish("Gone"))]))
  yield* pets.delete(1)
  expect(yield* Effect.flip(pets.findById(1))).toHaveProperty("_tag", "NoSuchElementError")
  expect(yield* names(sql)).toEqual(["Tom", "Fido", "Dory"])
})

onBoth("a Model's resolvers", function* () {
  const pets = yield* SqlModel.makeResolvers(Pet, table)
  const added = yield* Effect.forEach(["Nemo", "Dory"].map(fish), SqlResolver.request(pets.insert), together)
  expect(namesOf(added)).toEqual(["Nemo", "Dory"])
  expect(yield* Effect.forEach(added, ({ id }) => SqlResolver.request(id, pets.findById), together)).toEqual(added)
})

onBoth("MysqlMigrator runs DDL and data changes once, and reports one that fails", function* (sql) {
  const migrate = (migrations) => MysqlMigrator.run({ loader: MysqlMigrator.fromRecord(migrations) })
  const first = {
    "1_owners": Effect.all([sql`CREATE TABLE owners (id INT PRIMARY KEY)`, sql`INSERT INTO owners VALUES (1)`]),
    "2_link": sql`ALTER TABLE pets ADD owner_id INT`
  }
  const second = { ...first, "3_fill": sql`UPDATE pets SET owner_id = 1` }
  expect((yield* migrate(first)).flat()).toEqual([1, "owners", 2, "link"])
  expect((yield* migrate(second)).flat()).toEqual([3, "fill"])
  expect(yield* migrate(second)).toEqual([])

  const exit = yield* Effect.exit(
    migrate({ ...second, "4_broken": Effect.all([sql`DELETE FROM pets`, sql`SELECT nope`]) })
  )
  expect(Exit.isFailure(exit) && Cause.squash(exit.cause)).toMatchObject({ kind: "Failed" })
  expect(yield* sql`SELECT owner_id FROM pets`).toEqual(Array(3).fill({ ownerId: 1 }))
  expect(yield* sql`SELECT MAX(migration_id) FROM effect_sql_migrations`.values).toEqual([[3]])
})

onBoth("a Model's insert gives the row whose id the program chose", function* (sql, { client }) {
  // The stock client gives another row, or none.
  if (client === "stock") return
  class Tag extends Model.Class<Tag>("Tag")({ id: Schema.String, deletedAt: Schema.Null }) {}
  yield* sql`CREATE TABLE tags (id VARCHAR(20) PRIMARY KEY, deleted_at DATETIME)`
  const options = { tableName: "tags", idColumn: "id", spanPrefix: "Tags" } as const
  const plain = yield* SqlModel.makeRepository(Tag, options)
  const soft = yield* SqlModel.makeRepository(Tag, { ...options, softDeleteColumn: "deletedAt" })
  for (const [id, tags] of [
    ["c", plain],
    ["b", soft],
    ["a", plain]
  ] as const) {
    expect(yield* tags.insert({ id, deletedAt: null })).toMatchObject({ id })
  }
})
