// The public types of a throwaway server. LocalServer.ts exports them.
import type { Effect, Redacted } from "effect"
import type { Flavor } from "./binary.js"
import type { LocalServerError } from "./error.js"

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
  /** Freezes the process. Its sockets stay open, and it answers nothing until `resume`. */
  readonly pause: Effect.Effect<void>
  readonly resume: Effect.Effect<void, LocalServerError>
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
  /** The primary at the start. */
  readonly primary: LocalServer
  readonly replicas: ReadonlyArray<LocalServer>
  /**
   * Does what an administrator does in a failover: makes the others read-only, lets this server catch up, makes it
   * writable, and points the others at it. One that is killed or paused follows when it is started or resumed.
   */
  readonly promote: (server: LocalServer) => Effect.Effect<void, LocalServerError>
}
