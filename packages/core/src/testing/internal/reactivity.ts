import * as Reactivity from "@effect/experimental/Reactivity"
import { type Context, Effect, Option } from "effect"

/** The test's own, if it has one, so that its invalidations reach reactive queries. */
export const reactivity: Effect.Effect<Context.Tag.Service<typeof Reactivity.Reactivity>> = Effect.flatMap(
  Effect.serviceOption(Reactivity.Reactivity),
  Option.match({ onNone: () => Reactivity.make, onSome: Effect.succeed })
)
