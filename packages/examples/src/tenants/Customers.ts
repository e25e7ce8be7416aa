// A repository as it would be written for one database. It knows nothing of shards.
import { SqlClient, SqlSchema } from "@effect/sql"
import { Effect, Option, Schema } from "effect"
import { Customer, type NewCustomer, NotFound } from "./domain.js"

export class Customers extends Effect.Service<Customers>()("Customers", {
  effect: Effect.gen(function* () {
    const sql = yield* SqlClient.SqlClient

    const findOne = SqlSchema.findOne({
      Request: Schema.Struct({ tenant: Schema.String, id: Schema.Int }),
      Result: Customer,
      execute: ({ id, tenant }) => sql`SELECT id, name FROM customers WHERE tenant = ${tenant} AND id = ${id}`
    })

    const get = Effect.fn("Customers.get")(function* (tenant: string, id: number) {
      const found = yield* Effect.catchTag(findOne({ tenant, id }), "ParseError", Effect.die)
      return Option.isSome(found) ? found.value : yield* new NotFound({ message: "There is no such customer." })
    })

    const add = Effect.fn("Customers.add")(function* (tenant: string, { name }: NewCustomer) {
      const result = yield* sql`INSERT INTO customers ${sql.insert({ tenant, name })}`.raw
      return { id: (result as { insertId: number }).insertId, name }
    })

    return { add, get }
  })
}) {}
