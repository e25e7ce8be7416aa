// Talks to a throwaway server over its private socket, where nothing else can be listening.
import { Effect } from "effect"
import * as mysql from "mysql2/promise"
import { randomBytes } from "node:crypto"

export interface Account {
  readonly user: string
  readonly password: string
}

export interface Accounts {
  readonly root: Account
  readonly app: Account
}

export type Row = Readonly<Record<string, unknown>>

export const database = "app"

// Replication takes passwords of up to 32 characters.
const account = (user: string): Account => ({ user, password: randomBytes(12).toString("hex") })

export const makeAccounts = (): Accounts => ({ root: account("root"), app: account("app") })

/**
 * Runs before the server accepts its first client, so root is never open without a password. MySQL runs it with the
 * character set that it was built with, not the configured one, which the database would otherwise inherit.
 */
export const setupScript = ({ app, root }: Accounts): string => `SET sql_log_bin = 0;
CREATE USER IF NOT EXISTS 'root'@'%' IDENTIFIED BY '${root.password}';
GRANT ALL ON *.* TO 'root'@'%' WITH GRANT OPTION;
DROP USER IF EXISTS 'root'@'localhost';
SET collation_server = @@global.collation_server;
CREATE DATABASE IF NOT EXISTS ${database};
CREATE USER IF NOT EXISTS '${app.user}'@'%' IDENTIFIED BY '${app.password}';
GRANT ALL ON ${database}.* TO '${app.user}'@'%';
`

/** Logs in, runs one statement and leaves. */
export const query = (
  socketPath: string,
  account: Account,
  sql: string
): Effect.Effect<ReadonlyArray<Row>, mysql.QueryError> =>
  Effect.tryPromise({
    try: async () => {
      const connection = await mysql.createConnection({ socketPath, ...account })
      // A lost link also fails the query, which is where it is reported.
      connection.on("error", () => {})
      try {
        return (await connection.query<Array<mysql.RowDataPacket>>(sql))[0]
      } finally {
        await connection.end()
      }
    },
    catch: (error) => error as mysql.QueryError
  })
