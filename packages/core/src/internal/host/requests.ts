// The batches of RequestResolvers in Effect 3: keeping them apart, and finding their callers.
import {
  Data,
  Deferred,
  Effect,
  Exit,
  Fiber,
  FiberId,
  FiberRef,
  GlobalValue,
  Option,
  Predicate,
  Request,
  type Tracer
} from "effect"
import * as Host from "./fibers.js"
import type { Requester, Requests } from "./requesters.js"

type Entry = Request.Entry<Request.Request<unknown, unknown>>
type Entries = ReadonlyMap<unknown, Entry>

/** What Effect's FiberRuntime has and its types leave out. */
interface Inside {
  readonly _steps: ReadonlyArray<unknown>
  readonly _children: ReadonlySet<Host.Running> | null
}

/** Effect sets this while a resolver runs, and does not export it. */
const currentEntries = GlobalValue.globalValue(Symbol.for("effect/FiberRef/currentRequestMap"), () =>
  FiberRef.unsafeMake<Entries>(new Map())
)

export const currentRequests = currentEntries as unknown as Host.Local<never>

/** A data loader asks again for each request, in a fiber of its own. A SqlRequest keeps its `spanLink` on the way. */
const origins = new WeakMap<object, { readonly fiber: Host.Running; readonly entry: Entry }>()
const noted = new WeakSet<Entries>()

const identityOf = ({ request }: Entry): object | undefined => (request as { readonly spanLink?: object }).spanLink

/** For the fork hook of a local: Effect forks once to run a resolver, and that is the only sign of it. */
export const noteRequests = (): void => {
  const fiber = Option.getOrUndefined(Fiber.getCurrentFiber())
  const entries = fiber?.getFiberRef(currentEntries)
  if (fiber === undefined || !entries?.size || noted.has(entries)) return
  noted.add(entries)
  for (const entry of entries.values()) {
    const identity = identityOf(entry)
    if (identity !== undefined && !origins.has(identity)) origins.set(identity, { fiber, entry })
  }
}

interface Asked extends Requester {
  /** What the resolver has, and what the caller waits for. They differ behind a data loader. */
  readonly entry: Entry
  readonly awaited: Entry
}

/** Outside a deadline, shard or transaction, we hear that a data loader's caller has left only by the end of its span. */
const leaveWithSpan = ({ listeners, request, state }: Entry): void => {
  const span = (request as { readonly spanLink?: Tracer.SpanLink }).spanLink?.span
  if (span?._tag !== "Span" || !span.name.startsWith("sql.Resolver.execute")) return
  const end = span.end.bind(span)
  span.end = (time, exit) => {
    end(time, exit)
    if (!state.completed && listeners.count > 0 && Exit.isInterrupted(exit)) listeners.decrement()
  }
}

const requesterOf = (entry: Entry, runner: Host.Running): Asked => {
  const origin = origins.get(identityOf(entry) ?? entry)
  if (origin === undefined) leaveWithSpan(entry)
  const awaited = origin?.entry ?? entry
  const { listeners } = awaited
  const elsewhere = origin?.entry === entry ? undefined : origin?.fiber
  return {
    entry,
    awaited,
    elsewhere,
    get state() {
      return entry.state.completed ? "answered" : listeners.count > 0 ? "waiting" : "left"
    },
    read: (local) => Host.read(elsewhere ?? runner, local),
    watch: (changed) => listeners.addObserver((count) => count === 0 && changed())
  }
}

/** A fiber of a batching `Effect.all` ends when it hands its request up. One that lives is uninterruptible by choice. */
const dismiss = (requesters: ReadonlyArray<Requester>): void => {
  const fibers = new Set(Fiber.unsafeRoots(undefined))
  for (const fiber of fibers) (fiber as unknown as Inside)._children?.forEach((child) => fibers.add(child))
  const alive = new Set<FiberId.FiberId>(Array.from(fibers, (fiber) => fiber.id()))
  for (const { awaited, entry } of requesters as ReadonlyArray<Asked>) {
    if (alive.has(awaited.ownerId)) continue
    if (awaited === entry) entry.listeners.decrement()
    else Deferred.unsafeDone(awaited.result, Exit.interrupt(FiberId.none))
  }
}

const known = new WeakMap<Entries, Requests>()

/** The batch that this fiber works for, if any. */
export const requestsOf = (fiber: Host.Running): Requests | undefined => {
  const entries = fiber.getFiberRef(currentEntries)
  if (entries.size === 0 || known.has(entries)) return known.get(entries)
  const requesters = Array.from(entries.values(), (entry) => requesterOf(entry, fiber))
  const stop = (stopped: () => void) => {
    // Effect interrupts a resolver whose listeners have all gone, but only if it has answered none.
    if (requesters.some(({ state }) => state === "answered")) return stopped()
    for (const { elsewhere, entry } of requesters) if (elsewhere !== undefined) entry.listeners.decrement()
    const ended = Effect.forEach(requesters, ({ entry }) => Effect.exit(Deferred.await(entry.result)))
    Effect.runFork(ended).addObserver(stopped)
  }
  known.set(entries, { requesters, stop, dismiss })
  return known.get(entries)
}

const runOwnBatches = <A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> =>
  Effect.flatMap(Effect.step(effect), (step) => {
    if (step._op !== "Blocked") return step
    // As in Effect itself: if this fiber ran the batch, its interruption would skip the finalizers of `effect`.
    const batch = Effect.forkDaemon(Effect.runRequestBlock(step.effect_instruction_i0))
    return Effect.zipRight(batch, runOwnBatches(step.effect_instruction_i1))
  })

const watched = Host.makeLocal<true>("Watched", (value) => (noteRequests(), value))

/** Without this, a request that blocks is handed up to an enclosing `Effect.all`, which runs it with its own services. */
export const keepRequests = <A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> =>
  Host.withFiber((fiber) => {
    const isBatching = (fiber as unknown as Inside)._steps.length > 0
    return Effect.locally(isBatching ? runOwnBatches(effect) : effect, watched, true)
  })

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

/** Keeps the requests of one shard or replica out of the batches and cache entries of another. */
export const separateRequests = <A, E, R>(place: object, effect: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> =>
  Effect.locallyWith(keepRequests(effect), FiberRef.currentRequestCache, (cache) => filedUnder(place, cache))
