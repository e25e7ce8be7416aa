/** A set of `Replicas` on MySQL or MariaDB servers, with their own measure of lag. */
import { type Database, type Rejected, Replicas, type SqlError } from "@effect-fanout/core"
import { fromEither, refusedIn } from "@effect-fanout/core/internal"
import type * as Reactivity from "@effect/experimental/Reactivity"
import { type Config, type ConfigError, Context, type Duration, Effect, type Layer, Record, type Scope } from "effect"
import { checkNames } from "./internal/config/invalid.js"
import { replicaNames } from "./internal/config/options.js"
import { measureLag } from "./internal/lag.js"
import { fromConfig, layerOf } from "./internal/layers.js"
import * as Mysql from "./Mysql.js"

/** The servers, and the options of the set. */
export interface Options extends Omit<Replicas.Options, "lag"> {
  /** Each gets a pool of its own, which is named after its key unless it has a `name`. */
  readonly replicas: Readonly<Record<string, Mysql.Options>>
  /** Passes over a replica that is further behind than this, as `lag` measures it. By default there is no limit. */
  readonly maxLag?: Duration.DurationInput | undefined
}

/**
 * How far a server says that it is behind, on its slowest channel or in its group. It is infinite when replication has
 * stopped or is not connected. A server that follows no other is a primary with no lag, unless it is read-only.
 *
 * The user needs `REPLICATION CLIENT` on MySQL, and `REPLICA MONITOR` on MariaDB. Group Replication also needs
 * `SELECT` on `performance_schema`.
 */
export const lag: (db: Database.Database) => Effect.Effect<Duration.Duration, SqlError | Rejected> = measureLag

/** Makes a set that lasts as long as the scope. It checks the options at once, and waits for no server. */
export const make = (
  options: Options
): Effect.Effect<Replicas.Replicas, Rejected, Scope.Scope | Reactivity.Reactivity> =>
  Effect.gen(function* () {
    yield* fromEither(checkNames("The set of replicas", options, { ...replicaNames, replicas: true }))
    const { maxLag, replicas = {}, ...rest } = options
    const open = (server: Mysql.Options, name: string) =>
      Effect.mapError(Mysql.make({ ...server, name: server.name || name }), refusedIn("Replica", name))
    const databases = yield* Effect.all(Record.map(replicas, open))
    return yield* Replicas.make(databases, {
      ...rest,
      lag: maxLag === undefined ? undefined : { limit: maxLag, measure: lag }
    })
  })

/** Provides `Replicas`. It can stand beside the `Mysql.layer` of the primary. */
export const layer = (options: Options): Layer.Layer<Replicas.Replicas, Rejected> =>
  layerOf(make(options), (replicas) => Context.make(Replicas.Replicas, replicas))

/** Like `layer`, with options read from `Config`, such as `{ replicas: { a: { url: Config.redacted("A_URL") } } }`. */
export const layerConfig = (
  options: Config.Config.Wrap<Options>
): Layer.Layer<Replicas.Replicas, ConfigError.ConfigError | Rejected> => fromConfig(options, layer)
