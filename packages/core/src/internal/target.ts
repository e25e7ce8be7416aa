// Where a statement goes: to its database's open transaction, or else to the pool.
import * as SqlClient from "@effect/sql/SqlClient"
import { Context } from "effect"
import type { Source } from "./claim.js"
import type { Kernel } from "./kernel.js"
import type { Level } from "./level.js"
import type { Pool } from "./pool.js"
import type { Attributes } from "./trace.js"

export interface Target {
  readonly kernel: Kernel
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
  const held = Context.getOrElse(context, SqlClient.TransactionConnection, () => undefined)
  return held === undefined ? undefined : bindings.get(held[0])
}

export const sourceFor = (target: Target, context: Context.Context<never>): Source => {
  for (let binding = bindingOf(context); binding !== undefined; binding = binding.enclosing) {
    if (binding.target.pool === target.pool && binding.target.schema === target.schema) return binding.source
  }
  return target.pool
}

export const isInside = (context: Context.Context<never>, level: Level): boolean => {
  for (let binding = bindingOf(context); binding !== undefined; binding = binding.enclosing) {
    if (binding.source.level?.transaction === level.transaction) return true
  }
  return false
}
