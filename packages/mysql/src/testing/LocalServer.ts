import { Effect, type Redacted, type Scope } from "effect"
import { makeAccounts } from "./internal/admin.js"
import { find, type Flavor } from "./internal/binary.js"
import { LocalServerError } from "./internal/error.js"
import * as Replication from "./internal/replication.js"
import * as Server from "./internal/server.js"

export { type Flavor, LocalServerError }

/** A real server on a loopback port. Its process and its data go with the scope, or with this process. */
export interface LocalServer {
  readonly flavor: Flavor
  readonly host: string
  readonly port: number
  readonly socketPath: string
  /** Logs in as `app`, who has every right on the database `app` and none beyond it. */
  readonly url: Redacted.Redacted<string>
  /** Logs in as `root`, to the same database. */
  readonly rootUrl: Redacted.Redacted<string>
  /** With `tls`, the PEM certificate to trust. It is valid for `127.0.0.1` and `localhost`. */
  readonly ca: string | undefined
  /** Ends the server as a crash would, and waits until it is gone. Committed data is kept. */
  readonly kill: Effect.Effect<void>
  /** Starts it again on the same port and data, and waits until it answers. Does nothing while it runs. */
  readonly start: Effect.Effect<void, LocalServerError>
}

/** Which server to start, and how. */
export interface Options {
  /** By default the first one named in `FANOUT_SERVERS`, or else whichever is found. */
  readonly flavor?: Flavor | undefined
  /** The server's executable. By default `FANOUT_MYSQLD` or `FANOUT_MARIADBD`, or else the one on PATH. */
  readonly binary?: string | undefined
  /** More server options, such as `--max-connections=10`. They come last, so they win. */
  readonly args?: ReadonlyArray<string> | undefined
  /** Offers TLS, with a certificate made by `openssl`. Off by default. */
  readonly tls?: boolean | undefined
}

/** A primary and the read-only replicas that follow it. The same accounts work on all of them. */
export interface Replicated {
  readonly primary: LocalServer
  readonly replicas: ReadonlyArray<LocalServer>
}

/**
 * Starts an empty MySQL or MariaDB whose default character set is utf8mb4. It works under TestClock.
 *
 * The first server of a process initialises a data directory, which later ones copy. That template is removed when the
 * process exits, unless `FANOUT_CACHE` names a folder to keep it in.
 */
export const make = (options: Options = {}): Effect.Effect<LocalServer, LocalServerError, Scope.Scope> =>
  Effect.flatMap(find(options), (binary) => Server.make(binary, makeAccounts(), options))

const maxReplicas = 16

/** Starts a primary and up to 16 replicas with asynchronous GTID replication, and waits until all are connected. */
export const replicated = (
  options: Options & { readonly replicas: number }
): Effect.Effect<Replicated, LocalServerError, Scope.Scope> =>
  Effect.gen(function* () {
    const count = options.replicas
    if (!Number.isInteger(count) || count < 0 || count > maxReplicas) {
      return yield* new LocalServerError({
        reason: "invalid",
        message: `replicas must be a whole number from 0 to ${maxReplicas}, not ${count}.`
      })
    }
    const binary = yield* find(options)
    const accounts = makeAccounts()
    const member = (index: number) =>
      Server.make(binary, accounts, {
        ...options,
        args: [...Replication.args(binary.flavor, index), ...(options.args ?? [])]
      })
    const concurrency = "unbounded"
    const others = Array.from({ length: count }, (_, index) => member(index + 1))
    const [primary, replicas] = yield* Effect.all([member(0), Effect.all(others, { concurrency })], { concurrency })
    yield* Effect.forEach(replicas, (replica) => Replication.follow(replica, primary, accounts.root), { concurrency })
    return { primary, replicas }
  })
