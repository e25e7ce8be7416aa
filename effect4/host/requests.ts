// The batches of RequestResolvers in Effect 4: keeping them apart, and finding their callers.
//
// Effect batches all callers of a resolver together, runs the batch with the services of the first, and lets it run on
// when they have gone. It has no hook for any of that, so each resolver that is made from now on gets its `runAll` and
// `preCheck` wrapped. Requests that are in no shard, replica or transaction are batched and answered as before.
import { type Array as Arr, Context, Effect, Equal, Exit, Fiber, Hash, type Request, RequestResolver } from "effect"
import * as Host from "./fibers.js"
import type { Requester, Requests } from "./requesters.js"

type Resolver = RequestResolver.RequestResolver<Request.Request<unknown, unknown>>
type Entry = Request.Entry<Request.Request<unknown, unknown>>
type Entries = Arr.NonEmptyArray<Entry>

/** SqlResolver makes one batch for each value of the service that this names. Effect does not export it. */
export const BatchedBy = Context.Reference<Context.Key<unknown, object> | undefined>(
  "effect/sql/CurrentTransactionService",
  { defaultValue: () => undefined }
)

/** Stands for the shards and replicas that the caller has entered. */
const Place = Context.Service<object>("@effect-fanout/core/Place")
/** The same, together with the transaction around them. */
const PlaceInTransaction = Context.Service<object>("@effect-fanout/core/PlaceInTransaction")

const pairs = new WeakMap<object, WeakMap<object, object>>()

/** One object for each pair. */
const pairOf = (outer: object | undefined, inner: object): object => {
  if (outer === undefined) return inner
  const known = pairs.get(outer) ?? new WeakMap<object, object>()
  if (!known.has(inner)) pairs.set(outer, known.set(inner, {}))
  return known.get(inner) as object
}

const batchedBy = (context: Context.Context<never>): object | undefined => {
  const service = Context.get(context, BatchedBy)
  return service && Context.getOrUndefined(context, service)
}

/** Keeps the requests of one shard or replica out of the batches and cache entries of another. */
export const separateRequests = <A, E, R>(place: object, effect: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> =>
  Effect.updateContext(effect, (context: Context.Context<R>) =>
    context.pipe(
      Context.add(Place, pairOf(Context.getOrUndefined(context, Place), place)),
      Context.add(PlaceInTransaction, pairOf(batchedBy(context), place)),
      Context.add(BatchedBy, PlaceInTransaction)
    )
  )

/** For work that leaves a transaction, and is still on its shard or replica. */
export const batchedByPlace = <R>(context: Context.Context<R>): Context.Context<R> =>
  Context.getOrUndefined(context, Place) === undefined ? context : Context.add(context, BatchedBy, Place)

/** Each request has the services of its caller, so nothing is needed. */
export const keepRequests = <A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> => effect
export const noteRequests = (): void => {}

const current = Host.makeLocal<Requests>("Requests")
export const currentRequests = current as Host.Local<never>

/** The batch that this fiber works for, if any. */
export const requestsOf = (fiber: Host.Running): Requests | undefined => fiber.getRef(current)

const adopted = new WeakSet<Entry>()

const adopt = (entry: Entry, requests: Requests): Requester => {
  const { completeUnsafe, context } = entry
  let { uninterruptible } = entry
  let state: Requester["state"] = "waiting"
  const watchers: Array<() => void> = []
  const settle = (to: Requester["state"]) => {
    if (state !== "waiting") return
    state = to
    for (const changed of watchers) changed()
  }
  adopted.add(entry)
  // Effect reads this when the caller is interrupted, and at no other time. A cache sets it if others wait as well.
  Object.defineProperty(entry, "uninterruptible", {
    enumerable: false,
    get: () => (uninterruptible || settle("left"), uninterruptible),
    set: (value: boolean) => void (uninterruptible = value)
  })
  Object.assign(entry, {
    context: Context.add(context, current, requests),
    completeUnsafe: (exit: Exit.Exit<unknown, unknown>) => (settle("answered"), completeUnsafe.call(entry, exit))
  })
  return {
    get state() {
      return state
    },
    outer: Context.get(context, current),
    read: (local) => Context.get(context, local),
    watch: (changed) => void watchers.push(changed)
  }
}

const keyOf = (context: Context.Context<never>): object | undefined => {
  const by = batchedBy(context)
  const place = Context.getOrUndefined(context, Place)
  return by === undefined ? place : pairOf(place, by)
}

const runGroup = (entries: Entries, run: (entries: Entries) => Effect.Effect<void, unknown>) =>
  Effect.withFiber((fiber) => {
    const requesters: Array<Requester> = []
    const stop = (stopped: () => void) => {
      Host.interrupt(fiber)
      fiber.addObserver(stopped)
    }
    const requests = { requesters, stop }
    for (const entry of entries) requesters.push(adopt(entry, requests))
    const { context } = entries[0]
    const isInPlace = keyOf(context) === keyOf(fiber.context)
    return Effect.setContext(
      Effect.suspend(() => run(entries)),
      isInPlace ? Context.add(fiber.context, current, requests) : context
    )
  })

const inGroups =
  (runAll: Resolver["runAll"]): Resolver["runAll"] =>
  (entries, key) => {
    // The resolver is wrapped in another, which has been here with these entries.
    if (entries.length === 0 || adopted.has(entries[0])) return runAll(entries, key)
    const groups = new Map<object | undefined, Entries>()
    for (const entry of entries) {
      const place = keyOf(entry.context)
      if (groups.get(place)?.push(entry) === undefined) groups.set(place, [entry])
    }
    const run = (group: Entries) => runGroup(group, (some) => runAll(some, key))
    if (groups.size === 1) return run(entries)
    const apart = (group: Entries) =>
      Effect.onError(run(group), (cause) =>
        Effect.sync(() => group.forEach((entry) => entry.completeUnsafe(Exit.failCause(cause))))
      )
    const fibers = Effect.forEach(groups.values(), (group) =>
      Effect.forkChild(apart(group), { startImmediately: true })
    )
    return Effect.asVoid(Effect.flatMap(fibers, Fiber.awaitAll))
  }

const filed = new WeakMap<object, { readonly place: object; readonly request: object }>()

/** The same request, which equals only those of the same place. */
const filedUnder = (place: object, request: object): object => {
  const equals = (that: object) => filed.get(that)?.place === place && Equal.equals(filed.get(that)?.request, request)
  const copy: object = Object.create(request, {
    [Hash.symbol]: { value: () => Hash.combine(Hash.hash(request), Hash.random(place)) },
    [Equal.symbol]: { value: equals }
  })
  filed.set(copy, { place, request })
  return copy
}

/** `RequestResolver.withCache` looks the request up here. */
const byPlace =
  (preCheck: NonNullable<Resolver["preCheck"]>): Resolver["preCheck"] =>
  (entry) => {
    const place = Context.getOrUndefined(entry.context, Place)
    if (place === undefined || filed.has(entry.request)) return preCheck(entry)
    const request = filedUnder(place, entry.request)
    return preCheck(new Proxy(entry, { get: (_, name) => (name === "request" ? request : Reflect.get(entry, name)) }))
  }

const wrapEach = <Name extends keyof Resolver>(name: Name, wrap: (given: NonNullable<Resolver[Name]>) => unknown) =>
  Object.defineProperty(Object.getPrototypeOf(RequestResolver.never), name, {
    configurable: true,
    set(given: Resolver[Name]) {
      const value = given === undefined || given === null ? given : wrap(given)
      Object.defineProperty(this, name, { value, configurable: true, enumerable: true, writable: true })
    }
  })

wrapEach("runAll", inGroups)
wrapEach("preCheck", byPlace)
