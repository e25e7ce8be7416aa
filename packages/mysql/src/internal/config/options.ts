// Gathers the options of mysql2 from all the places that can give them, and refuses names that nobody reads.
import { type Names, poolOptionNames, replicaOptionNames } from "@effect-fanout/core/internal"
import { Either, Predicate, Record, Redacted } from "effect"
import type { PoolOptions } from "mysql2"
import { ConnectionConfig } from "../wire/connectionConfig.js"
import { check, type Checked, checkNames } from "./invalid.js"
import type { TlsRequest } from "./tls.js"
import type { Options } from "./types.js"
import { parseUrl } from "./url.js"
import type { Meaning } from "./urlNames.js"

/** An empty string is what an environment variable without a value gives. */
export const given = <A extends object>(options: A): { [K in keyof A]?: Exclude<A[K], undefined> } =>
  Record.filter(options as Record<string, unknown>, (value) => Predicate.isNotNullable(value) && value !== "") as never

const reveal = (name: string, secret: Redacted.Redacted | undefined): Checked<string | undefined> =>
  Either.gen(function* () {
    if (secret === undefined) return undefined
    const text: unknown = Redacted.isRedacted(secret) ? Redacted.value(secret) : secret
    const usable = Redacted.isRedacted(secret) && (text === undefined || Predicate.isString(text))
    yield* check(usable, `${name} must be a string wrapped in Redacted.make`)
    return text as string | undefined
  })

export const optionNames: Names<Options> = {
  ...poolOptionNames,
  affectedRows: true,
  cancel: true,
  connectionTTL: true,
  credentials: true,
  database: true,
  disablePreparedStatements: true,
  exactDates: true,
  exactNumbers: true,
  host: true,
  maxPreparedStatements: true,
  password: true,
  poolConfig: true,
  port: true,
  protocol: true,
  sessionVariables: true,
  socketPath: true,
  ssl: true,
  statementTimeout: true,
  timeZone: true,
  url: true,
  username: true
}

/** A set of replicas on real servers measures their lag itself. */
export const replicaNames = { ...Record.remove(replicaOptionNames, "lag"), maxLag: true } as const

/** Each server has an address of its own. */
export const clusterNames = {
  ...Record.filter(optionNames, (_, name) => !["host", "socketPath", "url"].includes(name)),
  ...replicaNames,
  catchUp: true,
  servers: true
} as const

/** What a mysql2 connection keeps, what it reads under another name, and the options of mysql2's pool. */
const mysql2Names = {
  ...new ConnectionConfig({}),
  charset: true,
  flags: true,
  password1: true,
  connectionLimit: true,
  idleTimeout: true,
  maxIdle: true,
  Promise: true,
  queueLimit: true,
  resetOnRelease: true,
  waitForConnections: true
}

/** These would take the values or the socket out of the driver's hands. */
const unsupported = ["isServer", "pool", "queryFormat"]

const fromUrl = (url: string | undefined): Checked<ReadonlyArray<Meaning>> =>
  Either.gen(function* () {
    const parts = url === undefined || url.trim() === "" ? [] : yield* parseUrl(url)
    for (const { tls: _, ...part } of parts) yield* checkNames("The URL", part, mysql2Names)
    return parts.map(given)
  })

/** mysql2 knows only "local", "Z" and offsets. Other clients name their zones. */
const toMysql2Zone = (zone: string): string =>
  zone.toLowerCase() === "local" || (zone.includes("/") && zone === Intl.DateTimeFormat().resolvedOptions().timeZone)
    ? "local"
    : zone
        .replace(/^(Etc\/)?(UTC|GMT)$/i, "Z")
        .replace(
          /^(?:UTC|GMT)([ +-])(\d\d?)(:\d\d)?$/i,
          (_, sign, hours: string, minutes = ":00") => `${sign}${hours.padStart(2, "0")}${minutes}`
        )

/** Reads `poolConfig`, the address options, the URL and our own options. The later wins. */
export const gather = (config: Options): Checked<PoolOptions & { readonly tls: ReadonlyArray<TlsRequest> }> =>
  Either.gen(function* () {
    const { uri, ...poolConfig } = given(config.poolConfig ?? {})
    yield* checkNames("poolConfig", poolConfig, mysql2Names)
    const { database, host, maxPreparedStatements, port, socketPath, ssl, username } = config
    const password = yield* reveal("password", config.password)
    const parts: ReadonlyArray<Meaning> = [
      { multipleStatements: true, supportBigNumbers: true },
      ...(yield* fromUrl(uri)),
      poolConfig,
      given({ database, host, password, port, user: username }),
      ...(yield* fromUrl(yield* reveal("url", config.url))),
      given({ maxPreparedStatements, socketPath, ssl }) as Meaning,
      config.exactNumbers
        ? { supportBigNumbers: true, bigNumberStrings: true, decimalNumbers: false, jsonStrings: true }
        : {},
      config.exactDates ? { dateStrings: true } : {}
    ]
    const options = Object.assign({}, ...parts) as PoolOptions
    for (const name of unsupported) yield* check(!(name in options), `mysql2's option "${name}" is not supported`)
    return {
      ...options,
      ...(options.timezone !== undefined && { timezone: toMysql2Zone(String(options.timezone)) }),
      tls: parts.flatMap(({ tls }) => tls ?? [])
    }
  })
