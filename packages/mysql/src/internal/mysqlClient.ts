import type { Database } from "@effect-fanout/core"
import { type MysqlClient, type MysqlClientConfig, TypeId } from "@effect/sql-mysql2/MysqlClient"
import { Either, Redacted } from "effect"
import { gather } from "./config/options.js"
import type { Options } from "./config/types.js"

/** Whether dates arrive as the server's text, whichever option asks for that. */
export const readsDatesAsText = (options: Options): boolean =>
  Either.getOrUndefined(gather(options))?.dateStrings === true

/** Drizzle's Effect driver demands `dateStrings`, and looks for it only in the URL or, without one, in `poolConfig`. */
const showingDateStrings = (config: MysqlClientConfig): MysqlClientConfig => {
  if (!readsDatesAsText(config)) return config
  const text = config.url && Redacted.value(config.url)?.trim()
  if (!text) return { ...config, url: undefined, poolConfig: { ...config.poolConfig, dateStrings: true } }
  const url = new URL(text)
  url.searchParams.set("dateStrings", "true")
  return { ...config, url: Redacted.make(url.href) }
}

/** Gives a database the members that the stock `MysqlClient` has besides. */
export const asMysqlClient = (
  database: Database.Database,
  config: MysqlClientConfig
): Database.Database & MysqlClient => {
  const stock = { [TypeId]: TypeId, config: showingDateStrings(config) } as const
  const plain = Object.assign(database.withoutTransforms(), stock)
  return Object.assign(database, stock, { withoutTransforms: () => plain })
}
