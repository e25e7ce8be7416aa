// Where a statement goes: to its database's open transaction, or else to the pool.
import { Context } from "effect"
import type { Source } from "./checkout.js"
import type { BackgroundTasks } from "../pool/backgroundTasks.js"
import type { Savepoint } from "../transaction/savepoint.js"
import type { Pool } from "../pool/pool.js"
import type { Attributes } from "../deadline/trace.js"
import * as HostSql from "../host/sql.js"

export interface Target {
  readonly background: BackgroundTasks
  readonly pool: Pool
  readonly schema: string | undefined
  readonly attributes: Attributes
}

/** Who owns a held connection, and which was in use around it. */
export interface Binding {
  readonly target: Target
  readonly source: Source
  readonly enclosing: Binding | undefined
}

/**
 * All clients share the stock TransactionConnection tag, and SqlResolver forwards no other. So we keep that tag, and
 * look its connection up here.
 */
export const bindings: WeakMap<object, Binding> = new WeakMap()

export const bindingOf = (context: Context.Context<never>): Binding | undefined => {
  const held = Context.getOrElse(context, HostSql.TransactionConnection, () => undefined)
  return held === undefined ? undefined : bindings.get(held[0])
}

export const sourceFor = (target: Target, context: Context.Context<never>): Source => {
  for (let binding = bindingOf(context); binding !== undefined; binding = binding.enclosing) {
    if (binding.target.pool === target.pool && binding.target.schema === target.schema) return binding.source
  }
  return target.pool
}

export const isInside = (context: Context.Context<never>, level: Savepoint): boolean => {
  for (let binding = bindingOf(context); binding !== undefined; binding = binding.enclosing) {
    if (binding.source.level?.transaction === level.transaction) return true
  }
  return false
}
