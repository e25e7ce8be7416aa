// Finds the open transaction, or the reserved connection, that a statement belongs to.
import type { Context } from "effect"
import * as HostSql from "../host/sql.js"
import type { Enclosure, Source } from "../statement/source.js"
import type { Target } from "../statement/target.js"

/**
 * All clients share the stock TransactionConnection tag, and SqlResolver forwards no other. So the connection that we
 * put in that tag is also a Binding.
 */
export class Binding {
  constructor(
    readonly target: Target,
    readonly source: Source,
    /** The one that was in use around it. */
    readonly enclosing: Binding | undefined
  ) {}
}

const asBinding = (connection: unknown): Binding | undefined => (connection instanceof Binding ? connection : undefined)

export const bindingOf = (context: Context.Context<never>): Binding | undefined =>
  asBinding(HostSql.transactionConnectionOf(context))

export const sourceFor = (target: Target, context: Context.Context<never>): Source => {
  const innermost = asBinding(HostSql.connectionFor(context, target.pool))
  for (let binding = innermost; binding !== undefined; binding = binding.enclosing) {
    if (binding.target.pool === target.pool && binding.target.schema === target.schema) return binding.source
  }
  return target.pool
}

export const isInside = (context: Context.Context<never>, { record }: Enclosure): boolean => {
  for (let binding = bindingOf(context); binding !== undefined; binding = binding.enclosing) {
    if (binding.source.enclosure?.record.root === record.root) return true
  }
  return false
}
