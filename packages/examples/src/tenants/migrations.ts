import { MysqlMigrator } from "@effect-fanout/mysql"
import { SqlClient } from "@effect/sql"
import { Effect, Exit, Layer } from "effect"
import { TenantShards } from "./shards.js"

const ddl = (statement: string) => Effect.flatMap(SqlClient.SqlClient, (sql) => sql.unsafe(statement))

const migrations = MysqlMigrator.fromRecord({
  "1_customers": ddl(`CREATE TABLE customers (
    id INT AUTO_INCREMENT PRIMARY KEY, tenant VARCHAR(40) NOT NULL, name VARCHAR(100) NOT NULL
  ) CHARSET utf8mb4`),
  "2_orders": ddl(`CREATE TABLE orders (
    id INT AUTO_INCREMENT PRIMARY KEY, tenant VARCHAR(40) NOT NULL, customer_id INT NOT NULL,
    product VARCHAR(100) NOT NULL, total DECIMAL(10, 2) NOT NULL, placed_at DATETIME(3) NOT NULL,
    KEY (customer_id), KEY (placed_at)
  ) CHARSET utf8mb4`)
})

/** Migrates every shard before the service starts. A shard that fails does not interrupt the others. */
export const Migrated = Layer.effectDiscard(
  Effect.gen(function* () {
    const shards = yield* TenantShards
    const results = yield* shards.migrate(() => MysqlMigrator.run({ loader: migrations }))
    const failed = [...results].flatMap(([shard, exit]) => (Exit.isFailure(exit) ? [{ shard, cause: exit.cause }] : []))
    for (const { cause, shard } of failed) yield* Effect.logError(`The migration of ${shard} failed.`, cause)
    if (failed.length > 0) return yield* Effect.fail(new Error("Some shards were not migrated."))
  })
)
