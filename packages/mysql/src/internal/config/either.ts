import { Effect, Either } from "effect"

/** In Effect 4 it is no Effect by itself. */
export const fromEither = <A, E>(either: Either.Either<A, E>): Effect.Effect<A, E> =>
  Either.match(either, { onLeft: Effect.fail, onRight: Effect.succeed })
