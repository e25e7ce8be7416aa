import { Effect, Logger } from "effect"

/** Effect 4 calls it `formatStructured`. */
const structured = (Reflect.get(Logger, "formatStructured") ??
  Reflect.get(Logger, "structuredLogger")) as Logger.Logger<unknown, { readonly annotations: Record<string, unknown> }>

/** Runs an effect in a scope of its own, and gives the annotations of each line that was logged. */
export const logged = <A, E, R>(effect: Effect.Effect<A, E, R>) =>
  Effect.suspend(() => {
    const lines: Array<Record<string, unknown>> = []
    const logger = Logger.map(structured, ({ annotations }) => void lines.push({ ...annotations }))
    return Effect.as(Effect.provide(Effect.scoped(effect), Logger.replace(Logger.defaultLogger, logger)), lines)
  })
