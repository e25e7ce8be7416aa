/** A `Cluster` of MySQL or MariaDB servers: plain replication, Group Replication or Galera. */
import { Cluster, type Database, type Rejected, Replicas } from "@effect-fanout/core"
import { fromEither, makeCluster, refusedIn, type ServerOptions } from "@effect-fanout/core/internal"
import type * as Reactivity from "@effect/experimental/Reactivity"
import type { MysqlClient } from "@effect/sql-mysql2/MysqlClient"
import { type Config, type ConfigError, Context, type Duration, Effect, type Layer, Record, type Scope } from "effect"
import { checkNames } from "./internal/config/invalid.js"
import { clusterNames, given } from "./internal/config/options.js"
import { makeSettings } from "./internal/config/settings.js"
import { makeDriver } from "./internal/driver.js"
import { measureLag } from "./internal/lag.js"
import { clientServices, fromConfig, layerOf } from "./internal/layers.js"
import { asMysqlClient, readsDatesAsText } from "./internal/mysqlClient.js"
import type * as Mysql from "./Mysql.js"

/** The servers, the options that they share, and those of the replicas. */
export interface Options extends Omit<Cluster.Options, "lag">, Omit<Mysql.Options, "url" | "host" | "socketPath"> {
  /** Each server by an address of its own, and not through a balancer. Its options win over the shared ones. */
  readonly servers: Readonly<Record<string, Mysql.Options>>
  /** Passes over a replica that is further behind than this, as `MysqlReplicas.lag` measures it. Default no limit. */
  readonly maxLag?: Duration.DurationInput | undefined
}

/** A cluster whose primary also stands in for the stock `MysqlClient`. */
export interface MysqlCluster extends Cluster.Cluster {
  readonly primary: Database.Database & MysqlClient
}

/** The services that the layers provide. `Database`, `SqlClient` and `MysqlClient` are the primary. */
export type Services = Cluster.Cluster | Replicas.Replicas | Mysql.Services

const makeServer = (name: string, options: Mysql.Options): Effect.Effect<ServerOptions, Rejected, Scope.Scope> =>
  Effect.gen(function* () {
    const settings = yield* Effect.mapError(fromEither(makeSettings(options)), refusedIn("Server", name))
    return { driver: yield* makeDriver({ ...settings, tracksGtids: true }), options: settings.pool }
  })

/** Makes a cluster that lasts as long as the scope. It checks the options at once, and waits for no server. */
export const make = (options: Options): Effect.Effect<MysqlCluster, Rejected, Scope.Scope | Reactivity.Reactivity> =>
  Effect.gen(function* () {
    yield* fromEither(checkNames("The cluster", options, clusterNames))
    const { catchUp, hedgeAfter, hedgeBudget, maxLag, name, retryAfter, servers = {}, ...shared } = options
    const made = yield* Effect.all(Record.map(servers, (own, key) => makeServer(key, { ...shared, ...given(own) })))
    const lag = maxLag === undefined ? undefined : { limit: maxLag, measure: measureLag }
    const cluster = yield* makeCluster(made, { catchUp, hedgeAfter, hedgeBudget, lag, name, retryAfter })
    return { ...cluster, primary: asMysqlClient(cluster.primary, shared, readsDatesAsText(options)) }
  })

/**
 * Provides `Cluster` and its `Replicas`, and its primary in place of `Mysql.layer`.
 *
 * @example
 * ```ts
 * import { MysqlCluster } from "@effect-fanout/mysql"
 *
 * const Servers = MysqlCluster.layer({ servers: { a: { host: "db-a" }, b: { host: "db-b" } }, username: "app" })
 * ```
 */
export const layer = (options: Options): Layer.Layer<Services, Rejected> =>
  layerOf(make(options), (cluster) =>
    clientServices(cluster.primary).pipe(
      Context.add(Cluster.Cluster, cluster),
      Context.add(Replicas.Replicas, cluster.replicas)
    )
  )

/** Like `layer`, with options read from `Config`, such as `{ servers: { a: { url: Config.redacted("A_URL") } } }`. */
export const layerConfig = (
  options: Config.Config.Wrap<Options>
): Layer.Layer<Services, ConfigError.ConfigError | Rejected> => fromConfig(options, layer)
