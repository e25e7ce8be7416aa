// Values to and from what JSON can hold, through an Effect 4 Schema.
import { type Effect, Schema } from "effect"

export type Codec<A, I, R> = Schema.Codec<A, I, R, R>

export const encodeJson = <A, I, R>(codec: Codec<A, I, R>, value: A): Effect.Effect<unknown, unknown, R> =>
  Schema.encodeEffect(Schema.toCodecJson(codec))(value)

export const decodeJson = <A, I, R>(codec: Codec<A, I, R>, json: unknown): Effect.Effect<A, unknown, R> =>
  Schema.decodeUnknownEffect(Schema.toCodecJson(codec))(json)
