// Runs migrations on one reserved connection, which also holds the lock that keeps other runners out.
//
// A lost link therefore ends the run, and the server keeps the lock until that connection's last statement has ended.
import type { MigrationError, MigratorOptions } from "@effect/sql/Migrator"
import { SqlClient } from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import { Effect } from "effect"
import { clientOf, viewOf } from "../client/client.js"
import type { Database } from "../client/database.js"
import { withCaller } from "../deadline/caller.js"
import * as Host from "../host/fibers.js"
import { migrationError, onConnection } from "../host/migrator.js"
import { quote } from "../ledger/table.js"
import { place } from "../routing/placement.js"
import { routeOf } from "../routing/route.js"
import { type Names, unknownOption } from "../runtime/optionNames.js"
import { savepointOn } from "../transaction/run.js"
import { plan, type Step } from "./plan.js"

export type Applied = ReadonlyArray<readonly [id: number, name: string]>

const optionNames: Names<MigratorOptions> = { loader: true, schemaDirectory: true, table: true }

/** The name includes the schema: locks are shared by the whole server, and a migration may send USE. */
const qualified = (sql: SqlClient, table: string): Effect.Effect<string, SqlError> =>
  Effect.map(sql`SELECT DATABASE()`.values, (rows) => {
    const schema = rows[0]?.[0]
    const path = table.includes(".") || typeof schema !== "string" ? table.split(".") : [schema, table]
    return quote(...path)
  })

const lock = (sql: SqlClient, table: string, isOurs: boolean) =>
  Effect.gen(function* () {
    // MySQL allows 64 characters.
    const name = sql`CONCAT('migrate:', SHA2(LOWER(${table}), 224))`
    // Our pool resets a reserved connection, which frees its locks. The stock pool does not.
    if (!isOurs) yield* Effect.addFinalizer(() => Effect.ignore(sql`DO RELEASE_LOCK(${name})`))
    // The hint lifts MySQL's statement time limit. When MariaDB's strikes, the answer is NULL.
    const attempt = sql`SELECT /*+ MAX_EXECUTION_TIME(60000) */ GET_LOCK(${name}, 5)`.values
    while (Number((yield* attempt)[0]?.[0]) !== 1) yield* Effect.logInfo("Waiting for another runner of migrations")
  })

const markAsMigration = (sql: SqlClient): Effect.Effect<void> =>
  withCaller((caller) => {
    const view = viewOf(sql as Database)
    const savepoint = view && savepointOn(routeOf(view.target, caller))
    if (savepoint !== undefined) savepoint.transaction.isMigration = true
    return Effect.void
  })

/** A procedure's reply is the same whether its DDL has committed the transaction or its handler has rolled it back. */
const rollbacks = (sql: SqlClient): Effect.Effect<unknown, SqlError> =>
  Effect.map(sql`SHOW SESSION STATUS LIKE 'Com_rollback'`.values, (rows) => rows[0]?.[1])

/** The row is written last, so a migration without DDL commits together with it. */
const apply = (sql: SqlClient, table: string, { effect, id, name }: Step) => {
  const failed = (cause: unknown) =>
    migrationError("Failed", `Migration "${id}_${name}" failed, and will run again from its start.`, cause)
  const body = Effect.gen(function* () {
    yield* markAsMigration(sql)
    yield* Effect.logDebug("Running migration")
    const before = yield* rollbacks(sql)
    yield* Effect.mapError(Effect.catchAllDefect(effect, Effect.fail), failed)
    if ((yield* rollbacks(sql)) !== before) yield* Effect.fail(failed("It ran a ROLLBACK, perhaps in a procedure."))
    yield* sql`INSERT INTO ${sql.literal(table)} (migration_id, name) VALUES (${id}, ${name})`
  })
  return sql
    .withTransaction(body)
    .pipe(
      Effect.as([id, name] as const),
      Effect.annotateLogs({ migration_id: String(id), migration_name: name }),
      Effect.withSpan(`Migrator ${id}_${name}`)
    )
}

/** `shards.client` becomes the client of the current shard. */
const placedClient: Effect.Effect<SqlClient, never, SqlClient> = Effect.flatMap(SqlClient, (sql) => {
  const view = viewOf(sql as Database)
  if (view === undefined) return Effect.succeed(sql)
  return Host.withFiber((fiber) => Effect.succeed(clientOf(place(view.target, fiber), view.transforms)))
})

/** `afterwards` runs under the lock if anything was applied, and gets the table's quoted name. */
export const migrate = <R>(
  options: MigratorOptions<R>,
  afterwards: (sql: SqlClient, table: string) => Effect.Effect<void>
): Effect.Effect<Applied, MigrationError | SqlError, SqlClient | R> =>
  Effect.gen(function* () {
    const unknown = unknownOption("MysqlMigrator", options, optionNames)
    if (unknown !== undefined) return yield* Effect.fail(migrationError("BadState", unknown.message))
    const all = yield* options.loader
    const sql = yield* placedClient
    const exclusively = Effect.gen(function* () {
      const table = yield* qualified(sql, options.table ?? "effect_sql_migrations")
      yield* lock(sql, table, viewOf(sql as Database) !== undefined)
      yield* sql`CREATE TABLE IF NOT EXISTS ${sql.literal(table)} (
        migration_id INTEGER UNSIGNED NOT NULL PRIMARY KEY,
        created_at TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP,
        name VARCHAR(255) NOT NULL)`
      const rows = yield* sql`SELECT migration_id FROM ${sql.literal(table)}`.values
      const steps = yield* plan(all, new Set(rows.map(([id]) => Number(id))))
      const applied = yield* Effect.forEach(steps, (step) => apply(sql, table, step))
      if (applied.length > 0) yield* afterwards(sql, table)
      return applied
    })
    return yield* Effect.scoped(Effect.flatMap(sql.reserve, (held) => onConnection(sql, held)(exclusively)))
  })
