// What the migrator needs of Effect 4's sql modules.
import { Effect } from "effect"
import { MigrationError } from "effect/sql/Migrator"
import type * as SqlClient from "effect/sql/SqlClient"
import type * as SqlConnection from "effect/sql/SqlConnection"

export const migrationError = (kind: MigrationError["kind"], message: string, cause?: unknown): MigrationError =>
  new MigrationError({ kind, message, cause })

/** Sends a client's statements over a reserved connection. At depth -1, the next transaction is an outermost one. */
export const onConnection = (
  sql: SqlClient.SqlClient,
  connection: SqlConnection.Connection
): (<A, E, R>(body: Effect.Effect<A, E, R>) => Effect.Effect<A, E, R>) =>
  Effect.provideService(sql.transactionService, [connection, -1])
