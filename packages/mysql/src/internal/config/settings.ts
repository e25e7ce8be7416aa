import type { Database } from "@effect-fanout/core"
import { poolOptionNames } from "@effect-fanout/core/internal"
import { Duration, Effect, Either, Option, Predicate, Record } from "effect"
import Mysql2 from "mysql2"
import { ConnectionConfig } from "../wire/connectionConfig.js"
import { check, type Checked, checkNames, invalid } from "./invalid.js"
import { gather, given, optionNames } from "./options.js"
import { isLocal, isUnixSocket, tlsOf } from "./tls.js"
import type { Options } from "./types.js"

/** A configuration that has been checked. It holds the password, so it stays inside the driver. */
export interface Settings {
  readonly connection: Mysql2.ConnectionOptions & { readonly maxPreparedStatements: number }
  /** The options of the database, with those that were given under mysql2's or the stock client's names. */
  readonly pool: Database.Options
  /** What follows SET NAMES. */
  readonly names: string
  readonly variables: ReadonlyArray<readonly [string, unknown]>
  readonly statementTimeoutMillis: number | undefined
  /** When a statement that can go by either protocol is prepared. */
  readonly prepares: "never" | "whenRepeated" | "atOnce"
  /** Set for the servers of a cluster, whose replies must carry their GTIDs. */
  readonly tracksGtids?: boolean
  readonly cancel: "off" | "ifAllowed" | "required"
  readonly credentials: Options["credentials"]
  /** A server that offers no TLS is used without. */
  readonly tlsIsOptional: boolean
  /** The limit on opening a kill connection. */
  readonly connectTimeout: Duration.Duration
  /** How long a kill connection may take to answer, before it is replaced. */
  readonly killTimeout: Duration.Duration
}

const defaultPreparedStatements = 256
const defaultConnectTimeout = Duration.seconds(10)
const shortestKillTimeout = Duration.seconds(1)
/** The most that MySQL takes: 49 days. */
const maxStatementTimeoutMillis = 2 ** 32 - 1

const durationOr = (input: unknown, fallback: Duration.Duration): Duration.Duration =>
  Option.getOrElse(Duration.decodeUnknown(input), () => fallback)

const oneOf = (config: Options, name: keyof Options, choices: ReadonlyArray<unknown>): Checked<void> =>
  check(
    config[name] === undefined || choices.includes(config[name]),
    `${name} must be ${choices.map((choice) => JSON.stringify(choice)).join(" or ")}`
  )

const checkChoices = (config: Options): Checked<unknown> =>
  Either.all([
    oneOf(config, "protocol", ["prepared", "text"]),
    oneOf(config, "affectedRows", ["matched", "changed"]),
    ...(["cancel", "disablePreparedStatements", "exactNumbers", "exactDates"] as const).map((name) =>
      oneOf(config, name, [true, false])
    ),
    check(
      config.disablePreparedStatements !== true || config.protocol !== "prepared",
      `disablePreparedStatements contradicts protocol: "prepared"`
    ),
    check(config.credentials === undefined || Effect.isEffect(config.credentials), "credentials must be an Effect")
  ])

const checkAddress = (options: Mysql2.ConnectionOptions): Checked<unknown> => {
  const { port = 3306, stream } = options
  return Either.all([
    check(Number.isInteger(port) && port >= 1 && port <= 65535, "port must be a whole number from 1 to 65535"),
    check(stream === undefined || Predicate.isFunction(stream), "poolConfig.stream must be a function"),
    check(
      /^(local|Z|[ +-]\d\d:\d\d)$/.test(options.timezone ?? "local"),
      `the timezone of the URL or poolConfig must be "local", "UTC" or an offset such as "+02:00"`
    ),
    ...(["host", "user", "password", "database", "socketPath"] as const).map((name) =>
      check(Predicate.isString(options[name] ?? ""), `${name === "user" ? "username" : name} must be a string`)
    )
  ])
}

const variablesOf = (config: Options): Checked<Settings["variables"]> =>
  Either.gen(function* () {
    const variables = Object.entries(config.sessionVariables ?? {}).filter(([, value]) => value !== undefined)
    for (const [name, value] of variables) {
      yield* check(/^[a-z]\w*$/i.test(name), "a name in sessionVariables may hold only letters, digits and _")
      yield* check(
        !/^(autocommit|character_set_client)$/i.test(name),
        `sessionVariables cannot set ${name}, which the driver sets itself`
      )
      yield* check(
        Number.isFinite(value) || ["string", "boolean", "bigint"].includes(typeof value),
        `sessionVariables.${name} must be a string, a finite number, a bigint or a boolean`
      )
    }
    return variables
  })

const statementTimeoutOf = ({ statementTimeout }: Options): Checked<number | undefined> =>
  Either.gen(function* () {
    if (statementTimeout === undefined) return undefined
    // The servers read 0 as no limit, and MySQL takes only whole milliseconds.
    const millis = Math.ceil(Duration.toMillis(durationOr(statementTimeout, Duration.zero)))
    if (millis === Infinity) return undefined
    const usable = millis > 0 && millis <= maxStatementTimeoutMillis
    yield* check(usable, "statementTimeout must be a duration above zero and of at most 49 days")
    return millis
  })

const preparesOf = ({ disablePreparedStatements, protocol }: Options): Settings["prepares"] =>
  protocol === "text" || disablePreparedStatements === true
    ? "never"
    : protocol === "prepared"
      ? "atOnce"
      : "whenRepeated"

/** The character set and collation that mysql2 asks for at login. A reset can lose them. */
const namesOf = (charsetNumber: number): string => {
  const charsets = Mysql2.Charsets as unknown as Record<string, number>
  const collation = Object.keys(charsets).find((name) => charsets[name] === charsetNumber) ?? ""
  return `'${collation.split("_")[0]}' COLLATE '${collation}'`.toLowerCase()
}

const flagsOf = (flags: ReadonlyArray<string> | string = [], { affectedRows }: Options): Array<string> => {
  const all = Predicate.isString(flags) ? flags.split(",").map((flag) => flag.trim().toUpperCase()) : [...flags]
  if (affectedRows === undefined) return all
  return [...all.filter((flag) => !flag.endsWith("FOUND_ROWS")), ...(affectedRows === "changed" ? ["-FOUND_ROWS"] : [])]
}

/** A `+` in a URL's query arrives as a space. */
const toOffset = (zone: unknown): string =>
  String(zone)
    .replace(/^(UTC|Z|-00:00)$/i, "+00:00")
    .replace(/^ /, "+")

const timeZoneOf = (
  { timeZone }: Options,
  options: Mysql2.ConnectionOptions,
  variables: Settings["variables"]
): Checked<string | undefined> =>
  Either.gen(function* () {
    if (timeZone === undefined) return undefined
    const offset = toOffset(timeZone)
    yield* check(
      /^([+-](0\d|1[0-3]):[0-5]\d|\+14:00)$/.test(offset),
      `timeZone must be "UTC" or an offset such as "+02:00", since mysql2 cannot convert dates to a named zone`
    )
    const [, session = offset] = variables.find(([name]) => name.toLowerCase() === "time_zone") ?? []
    yield* check(toOffset(session) === offset, "timeZone contradicts sessionVariables.time_zone")
    yield* check(toOffset(options.timezone ?? offset) === offset, "timeZone contradicts mysql2's timezone option")
    return offset
  })

const allowsClearText = ({ authPlugins = {}, enableCleartextPlugin }: Mysql2.ConnectionOptions): boolean =>
  String(enableCleartextPlugin) === "true" || "mysql_clear_password" in authPlugins

/** To mysql2, 0 means no limit. The pool always has one, so its default stands in. */
const unlessZero = (limit: number | undefined): number | undefined => (limit === 0 ? undefined : limit)

export const makeSettings = (input: Options): Checked<Settings> =>
  Either.gen(function* () {
    const config: Options = given(input)
    yield* checkNames("The database", input, optionNames)
    yield* checkChoices(config)
    const {
      connectionLimit,
      connectTimeout,
      idleTimeout,
      queueLimit,
      waitForConnections,
      tls: requests,
      ...options
    } = yield* gather(config)
    yield* checkAddress(options)
    const { credentials } = config
    const tls = yield* tlsOf(options, requests)
    const variables = yield* variablesOf(config)
    const timeZone = yield* timeZoneOf(config, options, variables)
    const isPrivate = (tls.ssl !== false && !tls.optional) || isUnixSocket(options)
    yield* check(
      isPrivate || !allowsClearText(options) || (isLocal(options) && credentials === undefined),
      "a password can be sent in clear text only with ssl or socketPath"
    )
    const connection = {
      maxPreparedStatements: defaultPreparedStatements,
      ...(credentials !== undefined && { enableCleartextPlugin: isPrivate }),
      ...options,
      ...(timeZone !== undefined && { timezone: timeZone }),
      ssl: tls.ssl as Mysql2.SslOptions,
      flags: flagsOf(options.flags, config),
      connectTimeout: 0
    }
    const { charsetNumber } = yield* Either.try({
      try: () => new ConnectionConfig(connection),
      catch: (error) => invalid((error as Error).message)
    })
    const pool = given({
      ...(Record.filter(config as Record<string, unknown>, (_, name) => name in poolOptionNames) as Database.Options),
      maxConnections: config.maxConnections ?? unlessZero(connectionLimit),
      maxWaiting: config.maxWaiting ?? (waitForConnections === false ? 0 : unlessZero(queueLimit)),
      idleTimeout: config.idleTimeout ?? config.connectionTTL ?? idleTimeout,
      connectTimeout: config.connectTimeout ?? unlessZero(connectTimeout)
    })
    return {
      connection,
      pool,
      names: namesOf(charsetNumber),
      variables: timeZone === undefined ? variables : [...variables, ["time_zone", timeZone] as const],
      statementTimeoutMillis: yield* statementTimeoutOf(config),
      prepares: preparesOf(config),
      cancel: config.cancel === undefined ? "ifAllowed" : config.cancel ? "required" : "off",
      credentials,
      tlsIsOptional: tls.optional,
      connectTimeout: durationOr(pool.connectTimeout, defaultConnectTimeout),
      // When a KILL QUERY has used up its budget, the KILL CONNECTION that follows needs a connection that answers.
      killTimeout: Duration.max(durationOr(pool.cleanupBudget, Duration.zero), shortestKillTimeout)
    }
  })
