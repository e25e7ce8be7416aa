// What the harness does differently on Effect 3 and on Effect 4.
import type { SqlError } from "@effect-fanout/core"
import * as Library from "effect"

const { Effect, HashMap, Option, Predicate, RuntimeFlags, RuntimeFlagsPatch } = Library

/** Effect 4 has none unless they are asked for. */
export const withoutFiberMetrics = <A, E, R>(effect: Library.Effect.Effect<A, E, R>): Library.Effect.Effect<A, E, R> =>
  RuntimeFlags === undefined
    ? effect
    : Effect.withRuntimeFlagsPatch(effect, RuntimeFlagsPatch.disable(RuntimeFlags.RuntimeMetrics))

/** On Effect 4, `reason` is the stock client's object. */
export const kindOf = (error: SqlError): string =>
  Predicate.hasProperty(error, "kind") ? String(error.kind) : error.reason

/** The error that a plain SqlClient method's own stands for. */
export const causeOf = (error: { readonly cause?: unknown }): unknown =>
  Predicate.hasProperty(error, "reason") && Predicate.hasProperty(error.reason, "cause")
    ? error.reason.cause
    : error.cause

/** Effect 4 keeps the annotations of a log entry in its fiber. */
export const annotationOf = (entry: Library.Logger.Logger.Options<unknown>, key: string): unknown => {
  if (entry.annotations !== undefined) return Option.getOrUndefined(HashMap.get(entry.annotations, key))
  const { fiber } = entry as unknown as { fiber: { getRef: (reference: unknown) => Record<string, unknown> } }
  const { References } = Library as unknown as { References: { CurrentLogAnnotations: unknown } }
  return fiber.getRef(References.CurrentLogAnnotations)[key]
}
