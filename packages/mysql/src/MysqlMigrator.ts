import { migrate } from "@effect-fanout/core/internal"
import * as Migrator from "@effect/sql/Migrator"
import * as Files from "@effect/sql/Migrator/FileSystem"
import type { SqlClient } from "@effect/sql/SqlClient"
import type { SqlError } from "@effect/sql/SqlError"
import { Effect, Layer } from "effect"
import { writeSchemaFile } from "./internal/schemaFile.js"

/** Effect's loader for migrations that are given by name, as `{ "1_orders": effect }`. */
export const fromRecord: typeof Migrator.fromRecord = Migrator.fromRecord

/** Effect's loader for the result of `import.meta.glob`. */
export const fromGlob: typeof Migrator.fromGlob = Migrator.fromGlob

/** Effect's loader for a folder of files such as `1_orders.ts`, each with an effect as its default export. */
export const fromFileSystem: typeof Files.fromFileSystem = Files.fromFileSystem

/**
 * Runs the migrations that have not run yet, in the order of their ids, and gives those that it ran. It takes the
 * loaders, the options and the table of Effect's `Migrator`.
 *
 * A migration is recorded only when it has finished. One that fails or is interrupted ends the run, and runs from its
 * start the next time. Without DDL it is undone as a whole. Other runners wait until this one has ended.
 *
 * @example
 * ```ts
 * import type { Database } from "@effect-fanout/core"
 * import { MysqlMigrator } from "@effect-fanout/mysql"
 *
 * const migrate = (db: Database.Database) =>
 *   MysqlMigrator.run({ loader: MysqlMigrator.fromRecord({ "1_orders": db`CREATE TABLE orders (id INT)` }) })
 * ```
 */
export const run = <R = never>(
  options: Migrator.MigratorOptions<R>
): Effect.Effect<
  ReadonlyArray<readonly [id: number, name: string]>,
  Migrator.MigrationError | SqlError,
  SqlClient | R
> =>
  migrate(options, (sql, table) =>
    options.schemaDirectory ? writeSchemaFile(sql, table, options.schemaDirectory) : Effect.void
  )

/** Runs the migrations when the layer is built. */
export const layer = <R = never>(
  options: Migrator.MigratorOptions<R>
): Layer.Layer<never, Migrator.MigrationError | SqlError, SqlClient | R> => Layer.effectDiscard(run(options))
