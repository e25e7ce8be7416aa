import type { Database } from "@effect-fanout/core"
import { Duration, Either, Option, Predicate } from "effect"
import Mysql2 from "mysql2"
import type { Options } from "../../Mysql.js"
import { check, type Checked, invalid } from "./invalid.js"
import { gather, given } from "./options.js"
import { ConnectionConfig } from "./url.js"

/** A configuration that has been checked. It holds the password, so it stays inside the driver. */
export interface Settings {
  readonly connection: Mysql2.ConnectionOptions & { readonly maxPreparedStatements: number }
  /** The options of the database, with those that were given under mysql2's or the stock client's names. */
  readonly pool: Database.Options
  /** What follows SET NAMES. */
  readonly names: string
  readonly variables: ReadonlyArray<readonly [string, unknown]>
  readonly statementTimeoutMillis: number | undefined
  readonly prepared: boolean
  readonly cancel: boolean
  /** The limit on opening a control connection. */
  readonly connectTimeout: Duration.Duration
  /** How long a control connection may take to answer, before it is replaced. */
  readonly controlTimeout: Duration.Duration
}

const defaultPreparedStatements = 256
const defaultConnectTimeout = Duration.seconds(10)
const shortestControlTimeout = Duration.seconds(1)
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
    ...(["cancel", "exactNumbers", "exactDates"] as const).map((name) => oneOf(config, name, [true, false]))
  ])

const checkAddress = (options: Mysql2.ConnectionOptions): Checked<unknown> => {
  const { port = 3306, stream } = options
  return Either.all([
    check(Number.isInteger(port) && port >= 1 && port <= 65535, "port must be a whole number from 1 to 65535"),
    check(stream === undefined || Predicate.isFunction(stream), "poolConfig.stream must be a function"),
    check(
      /^(local|Z|[ +-]\d\d:\d\d)$/.test(options.timezone ?? "local"),
      `timezone must be "local", "Z" or an offset such as "+02:00"`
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

/** mysql2 has no `true`, and writes to the object that it is given. */
const sslOf = (ssl: unknown) => (ssl === true ? { verifyIdentity: true } : Predicate.isRecord(ssl) ? { ...ssl } : ssl)

export const makeSettings = (input: Options): Checked<Settings> =>
  Either.gen(function* () {
    const config: Options = given(input)
    yield* checkChoices(config)
    const { connectionLimit, connectTimeout, idleTimeout, queueLimit, waitForConnections, ...options } =
      yield* gather(config)
    yield* checkAddress(options)
    const connection = {
      maxPreparedStatements: defaultPreparedStatements,
      ...options,
      ssl: sslOf(options.ssl) as Mysql2.SslOptions,
      flags: flagsOf(options.flags, config),
      connectTimeout: 0
    }
    const { charsetNumber } = yield* Either.try({
      try: () => new ConnectionConfig(connection),
      catch: (error) => invalid((error as Error).message)
    })
    // To mysql2, 0 means no limit. The pool always has one, so its default stands in.
    const pool = given({
      ...config,
      maxConnections: config.maxConnections ?? (connectionLimit || undefined),
      maxWaiting: config.maxWaiting ?? (waitForConnections === false ? 0 : queueLimit || undefined),
      idleTimeout: config.idleTimeout ?? config.connectionTTL ?? idleTimeout,
      connectTimeout: config.connectTimeout ?? (connectTimeout || undefined)
    })
    return {
      connection,
      pool,
      names: namesOf(charsetNumber),
      variables: yield* variablesOf(config),
      statementTimeoutMillis: yield* statementTimeoutOf(config),
      prepared: config.protocol !== "text",
      cancel: config.cancel !== false,
      connectTimeout: durationOr(pool.connectTimeout, defaultConnectTimeout),
      // When a KILL QUERY has used up its budget, the KILL CONNECTION that follows needs a connection that answers.
      controlTimeout: Duration.max(durationOr(pool.cleanupBudget, Duration.zero), shortestControlTimeout)
    }
  })
