/**
 * Reads spread over copies of one database. A slow read is hedged on a second replica, and a lost one moves on at once.
 * A replica can be behind its primary, so any answer may be stale: `Options.lag` sets a limit to that.
 */
import { Effect, type Scope } from "effect"
import type { Database } from "./Database.js"
import type { Rejected } from "./Errors.js"
import { withKnownOptions } from "./internal/runtime/optionNames.js"
import type { Lag, Options, ReadOptions, Status } from "./internal/replicas/options.js"
import { Replicas, replicasOf } from "./internal/replicas/replicas.js"
import { ReplicaSet } from "./internal/replicas/set.js"
import { optionNames } from "./internal/replicas/settings.js"

export { Replicas }
export type { Lag, Options, ReadOptions, Status }

/** Makes a set of named databases. It waits for none of them. Applications call `MysqlReplicas.make` or its `layer`. */
export const make = (
  replicas: Readonly<Record<string, Database>>,
  options: Options = {}
): Effect.Effect<Replicas, Rejected, Scope.Scope> =>
  Effect.map(withKnownOptions("Replicas.make", options, optionNames, ReplicaSet.make(replicas, options)), (set) =>
    replicasOf(set)
  )
