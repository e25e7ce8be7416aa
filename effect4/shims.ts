// Effect 3's functions that Effect 4 has with other arguments, or with another timing. renames.js points to them.
import {
  Cause,
  Clock,
  Deferred,
  Duration,
  Effect,
  Effectable,
  Exit,
  Fiber,
  Option,
  Random,
  Result,
  Schedule,
  Scheduler,
  Schema
} from "effect"
import { dual } from "effect/Function"

type Fx<A, E = never, R = never> = Effect.Effect<A, E, R>

// Timing. Effect 4 runs a fiber inside the call that resumes it, and starts a fork on the next turn of the event loop.
// The pool and the driver need both to happen after the current step, and before any timer or I/O.

export const microtasks: Scheduler.SchedulerDispatcher = new Scheduler.MixedScheduler("sync").makeDispatcher()

/** Ahead of a fiber that yields. */
export const urgent = -1

/** `runSync` waits for no microtask, and runs only what is in its fiber's own queue. */
export const queueOf = (fiber: Fiber.Fiber<unknown, unknown>): Scheduler.SchedulerDispatcher =>
  fiber.cache.scheduler.executionMode === "sync" ? fiber.currentDispatcher : microtasks

export const callback = <A, E = never, R = never>(
  register: (resume: (effect: Fx<A, E, R>) => void) => void | Fx<void, never, R>
): Fx<A, E, R> =>
  Effect.callback<A, E, R>((resume) => {
    const queue = queueOf(Fiber.getCurrent()!)
    let waits = false
    let resumed = false
    const cancel = register((effect) => {
      if (resumed) return
      resumed = true
      if (waits) queue.scheduleTask(() => resume(effect), urgent)
      else resume(effect)
    })
    waits = true
    return cancel
  })

export const nextStep: Fx<void> = Effect.callback<void>((resume) =>
  queueOf(Fiber.getCurrent()!).scheduleTask(() => resume(Effect.void), urgent)
)

export const yieldNow = (): Fx<void> => nextStep

const atOnce = { startImmediately: true, uninterruptible: "inherit" } as const

/** Under `runSync`, the fibers that we start share their parent's queue, since no other is ever run. */
export const turnsOf = (fiber: Fiber.Fiber<unknown, unknown>): Scheduler.Scheduler => {
  const { scheduler } = fiber.cache
  if (scheduler.executionMode !== "sync") return scheduler
  const queue = fiber.currentDispatcher
  return { executionMode: "sync", shouldYield: (one) => scheduler.shouldYield(one), makeDispatcher: () => queue }
}

const forking =
  (start: typeof Effect.forkChild) =>
  <A, E, R>(self: Fx<A, E, R>): Fx<Fiber.Fiber<A, E>, never, R> =>
    Effect.withFiber((parent) => {
      const [child, turns] = [Effect.andThen(nextStep, self), turnsOf(parent)]
      const isShared = turns !== parent.cache.scheduler
      return start(isShared ? Effect.provideService(child, Scheduler.Scheduler, turns) : child, atOnce)
    })

export const fork = forking(Effect.forkChild)
export const forkDaemon = forking(Effect.forkDetach)

export const awaitDeferred = <A, E>(self: Deferred.Deferred<A, E>): Fx<A, E> =>
  Effect.suspend(() =>
    Deferred.isDoneUnsafe(self)
      ? Deferred.await(self)
      : Effect.flatMap(Effect.exit(Deferred.await(self)), (exit) => Effect.andThen(nextStep, exit))
  )

// Meaning.

const units = /^(weeks|days|hours|minutes|(milli|micro|nano)?seconds)$/

/** Effect 4 reads any object as a duration, so the typo `{ millis: 300 }` would be zero. It also has negative ones. */
export const decodeDuration = (input: unknown): Option.Option<Duration.Duration> => {
  const record = typeof input === "object" && input !== null && !Array.isArray(input) && !Duration.isDuration(input)
  const fields = record ? Object.entries(input) : undefined
  const isAmount = (n: unknown) => n === undefined || (typeof n === "number" && !Number.isNaN(n))
  if (fields?.length === 0 || fields?.some(([unit, n]) => !units.test(unit) || !isAmount(n))) return Option.none()
  return Option.map(Duration.fromInput(input as Duration.Input), Duration.max(Duration.zero))
}

/** Effect 4's includes the upper bound. */
export const nextIntBetween = (min: number, max: number): Fx<number> =>
  Random.nextIntBetween(min, max, { halfOpen: true })

// Arguments.

export const noFiber = undefined
export const sequential = "sequential"

export const makeDeferred = <A, E = never>(_by: unknown): Deferred.Deferred<A, E> => Deferred.makeUnsafe()

export const liveClock = (): Clock.Clock => Clock.Clock.defaultValue()
export const clock: Fx<Clock.Clock> = Clock.clockWith(Effect.succeed)

export const withClock: {
  (clock: Clock.Clock): <A, E, R>(self: Fx<A, E, R>) => Fx<A, E, R>
  <A, E, R>(self: Fx<A, E, R>, clock: Clock.Clock): Fx<A, E, R>
} = dual(2, <A, E, R>(self: Fx<A, E, R>, clock: Clock.Clock) => Effect.provideService(self, Clock.Clock, clock))

export const dieMessage = (message: string): Fx<never> => Effect.suspend(() => Effect.die(new Error(message)))

export const unless = <A, E, R>(self: Fx<A, E, R>, test: () => boolean): Fx<Option.Option<A>, E, R> =>
  Effect.suspend(() => (test() ? Effect.succeedNone : Effect.asSome(self)))

export const repeatN: {
  (times: number): <A, E, R>(self: Fx<A, E, R>) => Fx<A, E, R>
  <A, E, R>(self: Fx<A, E, R>, times: number): Fx<A, E, R>
} = dual(2, <A, E, R>(self: Fx<A, E, R>, times: number) => Effect.repeat(self, { times }))

export const mapErrorCause: {
  <E, F>(f: (cause: Cause.Cause<E>) => Cause.Cause<F>): <A, R>(self: Fx<A, E, R>) => Fx<A, F, R>
  <A, E, R, F>(self: Fx<A, E, R>, f: (cause: Cause.Cause<E>) => Cause.Cause<F>): Fx<A, F, R>
} = dual(2, <A, E, R, F>(self: Fx<A, E, R>, f: (cause: Cause.Cause<E>) => Cause.Cause<F>) =>
  Effect.catchCause(self, (cause) => Effect.failCause(f(cause)))
)

type Limit<F> = { readonly duration: Duration.Input; readonly onTimeout: () => F }
type Outcomes<A, B, C> = Limit<C> & { readonly onSuccess: (value: A) => B }

export const timeoutFail: {
  <F>(limit: Limit<F>): <A, E, R>(self: Fx<A, E, R>) => Fx<A, E | F, R>
  <A, E, R, F>(self: Fx<A, E, R>, limit: Limit<F>): Fx<A, E | F, R>
} = dual(2, <A, E, R, F>(self: Fx<A, E, R>, { duration, onTimeout }: Limit<F>) =>
  Effect.timeoutOrElse(self, { duration, orElse: () => Effect.failSync(onTimeout) })
)

export const timeoutTo: {
  <A, B, C>(limit: Outcomes<A, B, C>): <E, R>(self: Fx<A, E, R>) => Fx<B | C, E, R>
  <A, E, R, B, C>(self: Fx<A, E, R>, limit: Outcomes<A, B, C>): Fx<B | C, E, R>
} = dual(2, <A, E, R, B, C>(self: Fx<A, E, R>, { duration, onSuccess, onTimeout }: Outcomes<A, B, C>) =>
  Effect.timeoutOrElse(Effect.map(self, onSuccess), { duration, orElse: () => Effect.sync(onTimeout) })
)

export abstract class Committed<A, E> extends Effectable.Class<A, E> {
  abstract commit(): Fx<A, E>

  asEffect(): Fx<A, E> {
    return this.commit()
  }
}

export const isEmptyCause = (cause: Cause.Cause<unknown>): boolean => cause.reasons.length === 0

export const failureOrCause = <E>(cause: Cause.Cause<E>): Result.Result<Cause.Cause<never>, E> =>
  Result.flip(Cause.findError(cause))

export const stripFailures = <E>(cause: Cause.Cause<E>): Cause.Cause<never> =>
  Cause.fromReasons(cause.reasons.filter((reason) => reason._tag !== "Fail"))

export const keepDefects = <E>(cause: Cause.Cause<E>): Option.Option<Cause.Cause<never>> =>
  Cause.hasDies(cause) ? Option.some(Cause.fromReasons(cause.reasons.filter(Cause.isDieReason))) : Option.none()

export const exitAs = <A, E, B>(self: Exit.Exit<A, E>, value: B): Exit.Exit<B, E> => Exit.map(self, () => value)

export const zipResults = <A, E, B, F, C>(
  self: Result.Result<A, E>,
  that: Result.Result<B, F>,
  f: (a: A, b: B) => C
): Result.Result<C, E | F> => Result.flatMap(self, (a) => Result.map(that, (b) => f(a, b)))

export const eitherSchedule = (
  a: Schedule.Schedule<unknown>,
  b: Schedule.Schedule<unknown>
): Schedule.Schedule<unknown> => Schedule.min([a, b])

export const upTo =
  (duration: Duration.Input) =>
  <A, I>(self: Schedule.Schedule<A, I>): Schedule.Schedule<A, I> =>
    Schedule.upTo(self, { duration })

export const Tuple = <const T extends ReadonlyArray<Schema.Top>>(...elements: T): Schema.Tuple<T> =>
  Schema.Tuple(elements)
