// Resolvers with one face on both editions.
import { SqlResolver } from "@effect/sql"
import { Effect, Request, RequestResolver, Schema } from "effect"

// eslint-disable-next-line @typescript-eslint/no-explicit-any
type Untyped = any
type Ask = (id: number) => Effect.Effect<unknown, Untyped>
type Execute = (ids: Array<number>) => Effect.Effect<unknown, unknown>

const onEffect4 = "forkChild" in Effect
const loaders = "@effect/experimental/RequestResolver"
const { dataLoader } = onEffect4 ? ({} as Untyped) : await import(/* @vite-ignore */ loaders)

/** A SqlResolver. With `acrossFibers`, it batches any callers within 1 ms, for which Effect 3 needs a data loader. */
export const sqlResolver = (run: Execute, acrossFibers = true) =>
  Effect.gen(function* () {
    const options = { Request: Schema.Number, execute: (ids: Array<number>) => Effect.as(run(ids), []) }
    if (onEffect4) {
      const { request, void: make } = SqlResolver as Untyped
      return request(acrossFibers ? (RequestResolver as Untyped).setDelay(make(options), 1) : make(options)) as Ask
    }
    const resolver = yield* SqlResolver.void("test", options)
    if (!acrossFibers) return resolver.execute as Ask
    return resolver.makeExecute(yield* dataLoader(resolver, { window: 1 }) as Effect.Effect<never>) as Ask
  })

class Numbered extends Request.Class<unknown, unknown, { readonly id: number }> {}

/** A user's own resolver, which answers each request with the result of `run`. */
export const ownResolver = (run: Execute): Ask => {
  const resolver = (onEffect4 ? RequestResolver.make : RequestResolver.makeBatched) as Untyped
  const made = resolver((all: Array<Untyped>) =>
    Effect.flatMap(Effect.exit(run(all.map((one) => (one.request ?? one).id))), (exit) =>
      Effect.forEach(all, (one) => Request.complete(one, exit as never))
    )
  )
  return (id) => Effect.request(new Numbered({ id }), made) as Untyped
}

export const together = <A, E>(effects: ReadonlyArray<Effect.Effect<A, E>>) =>
  Effect.all(effects, { batching: true, concurrency: "unbounded" })
