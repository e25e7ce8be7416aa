import type { SqlClient } from "@effect/sql/SqlClient"
import { Effect } from "effect"
import { escape, escapeId } from "mysql2"
import { mkdir, writeFile } from "node:fs/promises"
import { join } from "node:path"

/** Writes `_schema.sql`: each table's definition, and the rows of the table of migrations. A failure is only logged. */
export const writeSchemaFile = (sql: SqlClient, migrations: string, directory: string): Effect.Effect<void> =>
  Effect.gen(function* () {
    const tables = yield* sql`SHOW FULL TABLES WHERE Table_type <> 'VIEW'`.values
    const definitions = yield* Effect.forEach(tables, ([table]) =>
      Effect.map(sql.unsafe(`SHOW CREATE TABLE ${escapeId(String(table), true)}`).values, (rows) => rows[0]?.[1])
    )
    const rows = yield* sql`SELECT migration_id, name FROM ${sql.literal(migrations)} ORDER BY migration_id`.values
    const table = migrations.slice(migrations.lastIndexOf("`.`") + 2)
    const inserts = rows.map((row) => `INSERT INTO ${table} (migration_id, name) VALUES (${escape(row as never)})`)
    const statements = ["SET foreign_key_checks = 0", ...definitions, ...inserts, "SET foreign_key_checks = 1"]
    yield* Effect.tryPromise(() => mkdir(directory, { recursive: true }))
    yield* Effect.tryPromise(() => writeFile(join(directory, "_schema.sql"), `${statements.join(";\n\n")};\n`))
  }).pipe(Effect.catchAll((error) => Effect.logWarning("The migrations ran, but _schema.sql was not written.", error)))
