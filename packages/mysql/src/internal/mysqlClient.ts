import type { Database } from "@effect-fanout/core"
import { type MysqlClient, type MysqlClientConfig, TypeId } from "@effect/sql-mysql2/MysqlClient"
import { Either, Redacted } from "effect"
import { gather, given } from "./config/options.js"
import type { Options } from "./config/types.js"

/** Whether dates arrive as the server's text, whichever option asks for that. In a cluster, from every server. */
export const readsDatesAsText = ({
  servers = { only: {} },
  ...shared
}: Options & { readonly servers?: Readonly<Record<string, Options>> | undefined }): boolean =>
  Object.values(servers).every(
    (own) => Either.getOrUndefined(gather({ ...shared, ...given(own) }))?.dateStrings === true
  )

/** Drizzle's Effect driver demands `dateStrings`, and looks for it only in the URL or, without one, in `poolConfig`. */
const showingDateStrings = (config: MysqlClientConfig): MysqlClientConfig => {
  const text = config.url && Redacted.value(config.url)?.trim()
  if (!text) return { ...config, url: undefined, poolConfig: { ...config.poolConfig, dateStrings: true } }
  const url = new URL(text)
  url.searchParams.set("dateStrings", "true")
  return { ...config, url: Redacted.make(url.href) }
}

/** Gives a database the members that the stock `MysqlClient` has besides. */
export const asMysqlClient = (
  database: Database.Database,
  config: MysqlClientConfig,
  datesAreText = readsDatesAsText(config)
): Database.Database & MysqlClient => {
  const stock = { [TypeId]: TypeId, config: datesAreText ? showingDateStrings(config) : config } as const
  const plain = Object.assign(database.withoutTransforms(), stock)
  return Object.assign(database, stock, { withoutTransforms: () => plain })
}
