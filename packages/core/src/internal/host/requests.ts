// Keeps the requests of one shard or replica out of the batches and cache entries of another, in Effect 3.
import { Data, Effect, FiberRef, Predicate, Request } from "effect"

/** Without this, a request that blocks is handed up to an enclosing `Effect.all`, which batches it with others. */
const runOwnBatches = <A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> =>
  Effect.flatMap(Effect.step(effect), (step) =>
    step._op === "Blocked"
      ? Effect.zipRight(Effect.runRequestBlock(step.effect_instruction_i0), runOwnBatches(step.effect_instruction_i1))
      : step
  )

/** The same cache, with each request filed under `place`. */
const filedUnder = (place: object, cache: Request.Cache): Request.Cache =>
  new Proxy(cache, {
    get: (_, name) => {
      const member: unknown = Reflect.get(cache, name)
      if (!Predicate.isFunction(member)) return member
      return (key: unknown, ...rest: Array<unknown>) =>
        member.call(cache, Request.isRequest(key) || Array.isArray(key) ? Data.tuple(place, key) : key, ...rest)
    }
  })

export const separateRequests = <A, E, R>(place: object, effect: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> =>
  Effect.locallyWith(runOwnBatches(effect), FiberRef.currentRequestCache, (cache) => filedUnder(place, cache))
