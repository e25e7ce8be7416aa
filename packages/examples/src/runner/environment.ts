import type { Mysql } from "@effect-fanout/mysql"
import { Config, ConfigProvider, Effect, Option, Redacted } from "effect"

const optional = <A>(config: Config.Config<A>) => Config.withDefault(config, undefined)

const settings = Config.all({
  url: optional(Config.redacted("MYSQL_URL")),
  host: optional(Config.string("MYSQL_HOST")),
  port: optional(Config.port("MYSQL_PORT")),
  database: optional(Config.string("MYSQL_DATABASE")),
  username: optional(Config.string("MYSQL_USER")),
  password: optional(Config.redacted("MYSQL_PASSWORD"))
})

const isLoopback = ({ host, url }: Mysql.Options): boolean => {
  const text = url && Redacted.value(url)
  const name = text === undefined ? host : URL.canParse(text) && new URL(text).hostname
  return ["localhost", "127.0.0.1", "::1", "[::1]"].some((one) => one === name)
}

/** The server that `MYSQL_URL` or `MYSQL_HOST` names, if any. A blank variable is unset. */
export const externalServer = (env: NodeJS.ProcessEnv): Effect.Effect<Option.Option<Mysql.Options>, Error> => {
  const set = new Map(Object.entries(env).filter((entry): entry is [string, string] => Boolean(entry[1]?.trim())))
  if (!set.has("MYSQL_URL") && !set.has("MYSQL_HOST")) return Effect.succeedNone
  return Effect.mapBoth(ConfigProvider.fromMap(set).load(settings), {
    // Without TLS, a first login to MySQL needs the server's key. Over a network, somebody could swap it on the way.
    onSuccess: (given) => Option.some({ ...given, poolConfig: { allowPublicKeyRetrieval: isLoopback(given) } }),
    // Only the port can be invalid. Its text is left out, since a misplaced password could be in it.
    onFailure: () => new Error("MYSQL_PORT must be a whole number from 1 to 65535.")
  })
}
