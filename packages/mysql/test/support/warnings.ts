import { Effect, Logger } from "effect"

/** Collects what an effect logs, and what the databases that it makes log later. */
export const withWarnings = <A extends object, E, R>(effect: Effect.Effect<A, E, R>) =>
  Effect.suspend(() => {
    const warnings: Array<string> = []
    const logger = Logger.make(({ message }) => void warnings.push(String(message)))
    return Effect.map(Effect.provide(effect, Logger.replace(Logger.defaultLogger, logger)), (made) => ({
      ...made,
      warnings
    }))
  })
