import type { Database } from "@effect-fanout/core"
import { type MysqlClient, type MysqlClientConfig, TypeId } from "@effect/sql-mysql2/MysqlClient"

/** Gives a database the members that the stock `MysqlClient` has besides. */
export const asMysqlClient = (
  database: Database.Database,
  config: MysqlClientConfig
): Database.Database & MysqlClient => {
  const stock = { [TypeId]: TypeId, config } as const
  const plain = Object.assign(database.withoutTransforms(), stock)
  return Object.assign(database, stock, { withoutTransforms: () => plain })
}
