import type { Attributes } from "../host/telemetry.js"
import type { BackgroundTasks } from "../runtime/backgroundTasks.js"
import type { Lender } from "../pool/lender.js"

/** A server and a schema. */
export interface Target {
  /** Its name as a shard or a replica, which need not be that of its database. */
  readonly name?: string
  readonly background: BackgroundTasks
  readonly pool: Lender
  readonly schema: string | undefined
  readonly attributes: Attributes
  /** Writes are refused here, since the work may run twice or on a replica. */
  readonly readOnly: boolean
  /** It is that of `shards.client`, and its pool refuses whatever no shard has taken over. */
  readonly isPlaceholder?: boolean
}

export const inSchema = (target: Target, schema: string): Target => ({
  ...target,
  schema,
  attributes: { ...target.attributes, "db.namespace": schema }
})
