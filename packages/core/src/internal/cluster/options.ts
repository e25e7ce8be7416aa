// The public types of a cluster. Cluster.ts exports them.
import type { Duration } from "effect"
import type { Driver } from "../driver/driver.js"
import type { Options as DatabaseOptions } from "../runtime/options.js"
import type { Options as ReplicaOptions } from "../replicas/options.js"

/** One server, and the options in which its pool differs from the others. */
export interface ServerOptions {
  readonly driver: Driver
  readonly options?: DatabaseOptions | undefined
}

/** The options of every server's pool, and those of the replicas. */
export interface Options extends DatabaseOptions, ReplicaOptions {
  /** How long a read waits for a replica to reach its position, before it asks the primary. Default 50 milliseconds. */
  readonly catchUp?: Duration.DurationInput | undefined
}

/** One server at one moment. */
export interface Status {
  readonly name: string
  /** `"writable"` is a server that takes writes and gets none: another member of a group, or one of two primaries. */
  readonly role: "primary" | "replica" | "writable" | "unreachable"
  /** The same in a sentence, with the cause if it is unreachable. */
  readonly description: string
}
