// What a fiber says about where its statements go: its tenant, its current shard, its current replica.
import type { Effect } from "effect"
import * as Host from "../host/fibers.js"
import type { Lender } from "../pool/lender.js"
import { inSchema, type Target } from "./target.js"

/** Sends the statements of one client to another server. */
export interface Detour {
  readonly from: Lender
  readonly to: Target
  /** Told of each statement that goes elsewhere, and may give it another target. */
  readonly onBypass?: ((target: Target) => Target) | undefined
}

interface Placement {
  readonly tenant: string | undefined
  /** At most one for each `from`, the outermost first. */
  readonly detours: ReadonlyArray<Detour>
}

export const currentPlacement: Host.Local<Placement> = Host.makeLocal("Placement")

type Wrapper = <A, E, R>(effect: Effect.Effect<A, E, R>) => Effect.Effect<A, E, R>

export const withTenant = (tenant: string): Wrapper =>
  Host.locally(currentPlacement, (outer) => ({ tenant, detours: outer?.detours ?? [] }))

export const withDetour = (detour: Detour): Wrapper =>
  Host.locally(currentPlacement, (outer) => ({
    tenant: outer?.tenant,
    detours: [...(outer?.detours.filter(({ from }) => from !== detour.from) ?? []), detour]
  }))

/** Where a client's statement goes in this fiber. A schema that the caller named is kept. */
export const place = (target: Target, fiber: Host.Running): Target => {
  const detours = Host.read(fiber, currentPlacement)?.detours
  if (detours === undefined) return target
  for (const { from, onBypass, to } of detours) {
    if (from !== target.pool) target = onBypass?.(target) ?? target
    else {
      const moved = target.schema === undefined || target.schema === to.schema ? to : inSchema(to, target.schema)
      target = target.readOnly && !moved.readOnly ? { ...moved, readOnly: true } : moved
    }
  }
  return target
}
