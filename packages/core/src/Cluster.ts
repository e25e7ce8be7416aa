/**
 * One primary and its replicas, whichever they are now. The servers replicate and elect by themselves: a cluster only
 * finds out which one is writable, and routes each statement by that.
 */
import type { Reactivity } from "@effect/experimental/Reactivity"
import type { Effect, Scope } from "effect"
import type { Rejected } from "./Errors.js"
import { Cluster, make as makeCluster } from "./internal/cluster/cluster.js"
import type { Options, ServerOptions, Status } from "./internal/cluster/options.js"

export { Cluster }
export type { Options, ServerOptions, Status }

/** Makes a cluster of named servers. It waits for none of them. Applications call `MysqlCluster.make` or its `layer`. */
export const make = (
  servers: Readonly<Record<string, ServerOptions>>,
  options: Options = {}
): Effect.Effect<Cluster, Rejected, Scope.Scope | Reactivity> => makeCluster(servers, options)
