import { Mysql } from "@effect-fanout/mysql"
import { Reactivity } from "@effect/experimental"
import { SqlClient } from "@effect/sql"
import { MysqlClient } from "@effect/sql-mysql2"
import { Effect, Layer } from "effect"
import { freshDatabase, type Untyped } from "../support/index.js"

/** The layer that an application has, and the one that it swaps in. */
export const layers = { stock: MysqlClient.layer, ours: Mysql.layer }

/** Sends an effect's statements to a reserved connection. On Effect 4 each client has a service of its own for that. */
export const onConnection = (sql, connection) =>
  Effect.provideService(sql.transactionService ?? SqlClient.TransactionConnection, [connection, 0])

/** Runs a program on one of the layers, in a database of its own that `schema` sets up. */
export const runOn = (client, { schema, ...config }: Record<string, Untyped>, program) =>
  Effect.gen(function* () {
    const site = yield* freshDatabase
    if (schema !== undefined) yield* site.admin(schema)
    const layer = Layer.merge(layers[client]({ url: site.url, ...config }), Reactivity.layer)
    const run = Effect.flatMap(MysqlClient.MysqlClient, (sql) => Effect.gen(() => program(sql, site)))
    return yield* Effect.provide(Effect.scoped(run), layer)
  }).pipe(Effect.scoped)
