import type { Database } from "@effect-fanout/core"
import { Either, Predicate, Record, Redacted } from "effect"
import type { PoolOptions } from "mysql2"
import { check, type Checked } from "./invalid.js"
import { isTlsOption } from "./tls.js"
import type { Options } from "./types.js"
import { ConnectionConfig, parseUrl } from "./url.js"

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

const fromUrl = (url: string | undefined): Checked<PoolOptions> =>
  url === undefined || url.trim() === "" ? Either.right({}) : Either.map(parseUrl(url), given)

/** Options that mysql2 reads without keeping them under the same name. */
const translated = ["charset", "flags", "password1"]
const poolOnly = [
  "connectionLimit",
  "idleTimeout",
  "maxIdle",
  "Promise",
  "queueLimit",
  "resetOnRelease",
  "waitForConnections"
]
/** These would take the values or the socket out of the driver's hands. */
const unsupported = ["isServer", "pool", "queryFormat"]

/** The options that the driver reads. The others are the pool's. */
export const optionNames: Readonly<Record<Exclude<keyof Options, keyof Database.Options>, true>> = {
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

const hintFor = (name: string, known: ReadonlySet<string>): string => {
  const plain = name.toLowerCase().replace(/[-_]/g, "")
  const likely = /tls|ssl/.test(plain) ? "ssl" : Array.from(known).find((one) => one.toLowerCase() === plain)
  return likely === undefined ? "" : `. The likely name is "${likely}"`
}

const checkNames = (options: PoolOptions): Checked<unknown> => {
  const known = new Set([...Object.keys(new ConnectionConfig({})), ...translated, ...poolOnly])
  return Either.all(
    Object.keys(options).flatMap((name) => [
      check(known.has(name) || isTlsOption(name), `mysql2 has no option "${name}"${hintFor(name, known)}`),
      check(!unsupported.includes(name), `mysql2's option "${name}" is not supported`)
    ])
  )
}

/** Gathers mysql2's options from `poolConfig`, the address options, the URL and our own options. The later wins. */
export const gather = (config: Options): Checked<PoolOptions> =>
  Either.gen(function* () {
    const { uri, ...poolConfig } = given(config.poolConfig ?? {})
    const { database, host, maxPreparedStatements, port, socketPath, ssl, username } = config
    const password = yield* reveal("password", config.password)
    const options = {
      multipleStatements: true,
      supportBigNumbers: true,
      ...(yield* fromUrl(uri)),
      ...poolConfig,
      ...given({ database, host, password, port, user: username }),
      ...(yield* fromUrl(yield* reveal("url", config.url))),
      ...given({ maxPreparedStatements, socketPath, ssl }),
      ...(config.exactNumbers && {
        supportBigNumbers: true,
        bigNumberStrings: true,
        decimalNumbers: false,
        jsonStrings: true
      }),
      ...(config.exactDates && { dateStrings: true })
    } as PoolOptions
    yield* checkNames(options)
    return options
  })
