import { unknownOption } from "@effect-fanout/core/internal"
import { Effect, type Scope } from "effect"
import { makeAccounts } from "./internal/admin.js"
import { find, type Flavor } from "./internal/binary.js"
import { LocalServerError } from "./internal/error.js"
import * as Galera from "./internal/galera.js"
import * as GroupReplication from "./internal/groupReplication.js"
import * as Replication from "./internal/replication.js"
import * as Server from "./internal/server.js"
import type { LocalServer, Options, Replicated } from "./internal/types.js"

export { type Flavor, type LocalServer, LocalServerError, type Options, type Replicated }

/** The binary that the options ask for. `more` are the names that only this call takes. */
const binaryFor = (options: Options, more: object = {}): ReturnType<typeof find> => {
  const unknown = unknownOption("LocalServer", options, { args: true, binary: true, flavor: true, tls: true, ...more })
  return unknown ? Effect.fail(new LocalServerError({ reason: "invalid", message: unknown.message })) : find(options)
}

/**
 * Starts an empty MySQL or MariaDB whose default character set is utf8mb4. It works under TestClock.
 *
 * The first server of a process initialises a data directory, which later ones copy. That template is removed when the
 * process exits, unless `FANOUT_CACHE` names a folder to keep it in.
 */
export const make = (options: Options = {}): Effect.Effect<LocalServer, LocalServerError, Scope.Scope> =>
  Effect.flatMap(binaryFor(options), (binary) => Server.make(binary, makeAccounts(), options))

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
    return yield* Replication.start(yield* binaryFor(options, { replicas: true }), makeAccounts(), options, count)
  })

/** Three servers that commit together. The same accounts work on all of them. */
export interface Group {
  /** Where only one is writable, it is the first at the start. */
  readonly members: readonly [LocalServer, LocalServer, LocalServer]
}

/** Which group to start. */
export interface GroupOptions extends Options {
  /** Makes every member of a MySQL group writable. Those of a Galera cluster always are. Default `false`. */
  readonly multiPrimary?: boolean | undefined
}

/**
 * Starts three members and waits until all are online: Group Replication on MySQL, and Galera on MariaDB. Galera needs
 * the library of the `galera-4` package, or the one that `FANOUT_GALERA` names.
 *
 * A member's `start` also rejoins the group, which must still have a majority. A Galera member cannot be started again.
 */
export const group = (options: GroupOptions = {}): Effect.Effect<Group, LocalServerError, Scope.Scope> =>
  Effect.gen(function* () {
    const binary = yield* binaryFor(options, { multiPrimary: true })
    const start = binary.flavor === "mysql" ? GroupReplication.start : Galera.start
    const members = yield* start(binary, makeAccounts(), options, options.multiPrimary === true)
    return { members: members as Group["members"] }
  })
