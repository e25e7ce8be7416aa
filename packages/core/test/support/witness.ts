// Collects what the library tells an operator.
import { Effect, Logger, Tracer } from "effect"

/** Runs an effect, and gives its result with the messages that were logged. A database must be made inside it. */
export const logging = <A, E, R>(effect: Effect.Effect<A, E, R>) =>
  Effect.suspend(() => {
    const messages: Array<string> = []
    const logger = Logger.make(({ message }) => void messages.push(String(message)))
    const logged = Effect.provide(effect, Logger.replace(Logger.defaultLogger, logger))
    return Effect.map(logged, (result) => ({ ...result, messages }))
  })

/** The names of the events on the spans that an effect opens, however it ends. */
export const spanEvents = <A, E, R>(effect: Effect.Effect<A, E, R>) =>
  Effect.gen(function* () {
    const names: Array<string> = []
    const stock = yield* Effect.tracer
    const tracer = Tracer.make({
      context: stock.context,
      span: (...args) => Object.assign(stock.span(...args), { event: (name: string) => void names.push(name) })
    })
    yield* Effect.exit(Effect.withTracer(effect, tracer))
    return names
  })
