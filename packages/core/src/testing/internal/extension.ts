// How a part of the fake that has a file of its own, such as a cluster's member, joins in.
import type { Effect } from "effect"
import type { ClusterCommands, Column, Failure, GtidRange, Request } from "../../internal/driver/driver.js"
import type { Statement } from "./record.js"
import type { Behavior } from "./script.js"
import type { Cancel } from "./timeline.js"

/** A behaviour, with what only an extension can give. */
export interface Plan extends Behavior {
  readonly columns?: ReadonlyArray<Column> | undefined
}

/**
 * Runs a command on a link. `arrive` is called at the server and calls `answer` when it likes. It may return a way to
 * stop waiting, which is used if the link closes first.
 */
export type Ask = <A>(
  name: string,
  arrive: (thread: { readonly readOnly: boolean }, answer: (value: A) => void) => Cancel | undefined
) => Effect.Effect<A, Failure>

export interface Extension {
  /** Changes or supplies what the script gave. If it throws, the statement fails as it does for a script. */
  readonly plan?: (scripted: Plan | undefined, statement: Statement, request: Request) => Plan | undefined
  /** These writes have been committed together. Gives the GTIDs for the reply. */
  readonly committed?: (writes: ReadonlyArray<Statement>) => ReadonlyArray<GtidRange> | undefined
  readonly clusterCommands?: (ask: Ask) => ClusterCommands
}
