// The public types of the configuration. Mysql.ts exports them.
import type { Database } from "@effect-fanout/core"
import type { MysqlClientConfig } from "@effect/sql-mysql2/MysqlClient"
import type { Duration, Effect, Redacted } from "effect"
import type { SslOptions } from "mysql2"

/** What one login uses. */
export interface Credentials {
  /** By default the one in `url` or `username`. */
  readonly username?: string | undefined
  readonly password: Redacted.Redacted<string>
}

/**
 * The stock client's configuration, the options of a `Database`, and the driver's own. An empty string counts as unset.
 *
 * What `url` says wins over `host`, `port`, `database`, `username` and `password`, and those win over `poolConfig`. The
 * URL's query takes mysql2's options, and the common ones of Prisma, JDBC and Go.
 * `connectionTTL` is the stock name of `idleTimeout`.
 */
export interface Options extends MysqlClientConfig, Database.Options {
  /** A Unix socket to connect to, in place of the host and port. */
  readonly socketPath?: string | undefined
  /**
   * `true`, or an object such as `{ ca }`, demands TLS and checks the certificate and its host name. The URL can say
   * `?ssl-mode=` instead. By default TLS is used unchecked where the server offers it, and not at all on loopback.
   */
  readonly ssl?: boolean | SslOptions | undefined
  /**
   * Runs for every login, and wins over the other options' user and password. A server that asks for the password in
   * clear text, as for an IAM token, gets it only over TLS or a Unix socket.
   */
  readonly credentials?: Effect.Effect<Credentials, unknown> | undefined
  /**
   * `"UTC"` or an offset such as `"+02:00"`: the session's time zone, and the one in which a Date is written and read.
   * By default both are this process's.
   */
  readonly timeZone?: string | undefined
  /**
   * By default each statement goes as text or is prepared, whichever is faster, with the same result. `"text"` never
   * prepares, for proxies that refuse it. `"prepared"` does not wait for a statement to repeat.
   */
  readonly protocol?: "prepared" | "text" | undefined
  /** Effect 4's name for `protocol: "text"`. */
  readonly disablePreparedStatements?: boolean | undefined
  /** How many prepared statements each connection keeps. It keeps fewer of very large ones. Default: 256. */
  readonly maxPreparedStatements?: number | undefined
  /**
   * Whether abandoned statements are stopped with KILL. That takes one more connection to each server. By default
   * they are where the host allows it, and a warning is logged where it does not. With `true` such a host is refused.
   */
  readonly cancel?: boolean | undefined
  /**
   * A limit on each statement that the server enforces, even if this process dies. MySQL applies it to SELECT only.
   * Default: the server's.
   */
  readonly statementTimeout?: Duration.DurationInput | undefined
  /** System variables to set on every connection, such as `{ innodb_lock_wait_timeout: 5 }`. */
  readonly sessionVariables?: Readonly<Record<string, string | number | bigint | boolean>> | undefined
  /** Gives every BIGINT, DECIMAL and JSON value as a string, whatever its size. Default: `false`. */
  readonly exactNumbers?: boolean | undefined
  /** Gives dates and times as the server's strings, with their microseconds. Default: `false`. */
  readonly exactDates?: boolean | undefined
  /** Which rows an UPDATE counts: all that it matched, or only those it changed. Default: `"matched"`. */
  readonly affectedRows?: "matched" | "changed" | undefined
}
