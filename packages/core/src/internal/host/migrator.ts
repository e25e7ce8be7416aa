// What the migrator needs of Effect 3's sql modules.
import { MigrationError } from "@effect/sql/Migrator"
import * as SqlClient from "@effect/sql/SqlClient"
import type * as SqlConnection from "@effect/sql/SqlConnection"
import { Effect } from "effect"

const reasons = {
  BadState: "bad-state",
  Duplicates: "duplicates",
  Failed: "failed",
  ImportError: "import-error"
} as const

export const migrationError = (kind: keyof typeof reasons, message: string, cause?: unknown): MigrationError =>
  new MigrationError({ reason: reasons[kind], message, cause })

/** Sends a client's statements over a reserved connection. At depth -1, the next transaction is an outermost one. */
export const onConnection = (
  _sql: SqlClient.SqlClient,
  connection: SqlConnection.Connection
): (<A, E, R>(body: Effect.Effect<A, E, R>) => Effect.Effect<A, E, R>) =>
  Effect.provideService(SqlClient.TransactionConnection, [connection, -1])
