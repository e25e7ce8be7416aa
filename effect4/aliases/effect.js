// Effect 4 under Effect 3's names, for the tests and the harness that both editions share. Forks, interrupts and
// resumes keep Effect 4's own timing, as they have in a user's program.
import * as Four from "effect"
import "./members.js"
import { renamed } from "./renamed.js"
import { bilingual, supervised } from "./runtime.js"

export * from "effect"
export * as FastCheck from "fast-check"
export { Runtime, Scheduler, Supervisor } from "./runtime.js"
export { TestClock, TestContext } from "./testClock.js"

const { Effect: Fx, References, Result } = Four
const { dual } = Four.Function

/** Effect 3 takes all of these where it takes an Effect. */
const lift = (value) => {
  if (Result.isResult(value)) return Fx.fromResult(value)
  if (Four.Option.isOption(value)) return Fx.fromOption(value)
  if (Four.Deferred.isDeferred(value)) return Four.Deferred.await(value)
  if (Four.Fiber.isFiber(value)) return Four.Fiber.join(value)
  if (Four.Latch.isLatch(value)) return value.await
  if (Fx.isEffect(value)) return value
  return value instanceof Promise ? Fx.promise(() => value) : Fx.succeed(value)
}

const lifting = (combinator) =>
  dual(2, (self, next) =>
    combinator(lift(self), (a) => lift(typeof next === "function" && !Fx.isEffect(next) ? next(a) : next))
  )

const providing = (key, change = (value) => value) =>
  dual(2, (self, value) => Fx.provideService(self, key, change(value)))

const gen = (...args) =>
  Fx.gen(function* () {
    const steps = args.at(-1).call(args[0])
    for (let step = steps.next(); ; step = steps.next(yield* lift(step.value))) if (step.done) return step.value
  })

const mapAll = (all, f) => (Symbol.iterator in all ? [...all].map(f) : Four.Record.map(all, f))

export const Effect = {
  ...renamed("Effect"),
  all: (all, options) =>
    Fx.all(mapAll(all, lift), options?.mode === "either" ? { ...options, mode: "result" } : options),
  andThen: lifting(Fx.flatMap),
  async: Fx.callback,
  cause: (self) => Fx.matchCause(self, { onFailure: (cause) => cause, onSuccess: () => Four.Cause.empty }),
  flatMap: lifting(Fx.flatMap),
  flatten: (self) => Fx.flatMap(self, lift),
  flip: (self) => Fx.flip(lift(self)),
  fork: Fx.forkChild,
  forkAll: (all) => Fx.forkChild(Fx.all([...all], { concurrency: "unbounded" })),
  forkDaemon: Fx.forkDetach,
  gen,
  locally: dual(3, Fx.provideService),
  map: dual(2, (self, f) => Fx.map(lift(self), f)),
  once: (self) => Fx.cached(Fx.asVoid(self)),
  runtime: Fx.context,
  scopeWith: (use) => Fx.flatMap(Fx.scope, use),
  supervised: dual(2, supervised),
  tap: lifting(Fx.tap),
  tapBoth: dual(2, (self, { onFailure, onSuccess }) => Fx.tap(Fx.tapError(self, onFailure), onSuccess)),
  withClock: providing(Four.Clock.Clock, bilingual),
  withConfigProvider: providing(Four.ConfigProvider.ConfigProvider),
  withMaxOpsBeforeYield: providing(Four.Scheduler.MaxOpsBeforeYield),
  withRandom: dual(2, Four.Random.withSeed),
  withUnhandledErrorLogLevel: providing(References.UnhandledLogLevel, Four.Option.getOrUndefined),
  yieldNow: () => Fx.yieldNow,
  zipLeft: lifting(Fx.tap),
  zipRight: lifting(Fx.flatMap)
}

const cases = ({ onLeft, onRight }) => ({ onFailure: onLeft, onSuccess: onRight })

export const Either = {
  ...renamed("Either"),
  match: dual(2, (self, both) => Result.match(self, cases(both))),
  mapBoth: dual(2, (self, both) => Result.mapBoth(self, cases(both)))
}

export const Fiber = {
  ...Four.Fiber,
  interrupt: (fiber) => Fx.andThen(Four.Fiber.interrupt(fiber), Four.Fiber.await(fiber)),
  interruptFork: (fiber) => Fx.sync(() => fiber.interruptUnsafe()),
  poll: (fiber) => fiber.poll
}

/** Effect 4's streams collect into arrays. */
export const Chunk = {
  ...Four.Chunk,
  size: (all) => all.length,
  toArray: (all) => [...all],
  toReadonlyArray: (all) => [...all],
  unsafeHead: (all) => all[0]
}

export const Stream = {
  ...renamed("Stream"),
  mapChunksEffect: Four.Stream.mapArrayEffect,
  runFold: dual(3, (self, zero, f) => Four.Stream.runFold(self, () => zero, f)),
  runForEachChunk: Four.Stream.runForEachArray
}

export const Duration = {
  ...renamed("Duration"),
  subtract: dual(2, (a, b) =>
    Four.Duration.subtract(Four.Duration.fromInputUnsafe(a), Four.Duration.fromInputUnsafe(b))
  )
}

const toPair = ({ attributes = {}, id, state }) => ({
  metricKey: { name: id, tags: Object.entries(attributes).map(([key, value]) => ({ key, value })) },
  metricState: state
})

export const Metric = {
  ...Four.Metric,
  snapshot: Fx.map(Four.Metric.snapshot, (all) => all.map(toPair)),
  tagged: dual(3, (metric, key, value) => Four.Metric.withAttributes(metric, { [key]: value }))
}

export const Logger = {
  ...Four.Logger,
  add: (logger) => Four.Logger.layer([logger], { mergeWithExisting: true }),
  replace: (_old, logger) => Four.Logger.layer([logger]),
  withMinimumLogLevel: providing(References.MinimumLogLevel)
}

export const Schema = {
  ...renamed("Schema"),
  between: (minimum, maximum) => Four.Schema.check(Four.Schema.isBetween({ minimum, maximum })),
  Positive: Four.Schema.Number.check(Four.Schema.isGreaterThan(0))
}

export const Array = renamed("Array")
export const BigDecimal = renamed("BigDecimal")
export const Cause = renamed("Cause")
export const Clock = { ...renamed("Clock"), ClockTypeId: "~effect/Clock" }
export const Config = renamed("Config")
export const ConfigProvider = { ...Four.ConfigProvider, fromJson: Four.ConfigProvider.fromUnknown }
export const Context = renamed("Context")
export const DateTime = {
  ...Four.DateTime,
  unsafeMake: Four.DateTime.makeUnsafe,
  unsafeMakeZoned: Four.DateTime.makeZonedUnsafe
}
export const Deferred = { ...renamed("Deferred"), await: Four.Deferred.await }
export const Encoding = renamed("Encoding")
export const ExecutionStrategy = renamed("ExecutionStrategy")
export const Exit = {
  ...renamed("Exit"),
  fromEither: Result.match({ onFailure: Four.Exit.fail, onSuccess: Four.Exit.succeed })
}
export const FiberId = renamed("FiberId")
export const FiberRef = { currentLoggers: Four.Logger.CurrentLoggers }
export const Layer = renamed("Layer")
export const LogLevel = { ...Four.LogLevel, None: "None", Warning: "Warn" }
export const Option = renamed("Option")
export const Order = renamed("Order")
export const Predicate = renamed("Predicate")
export const Random = { ...renamed("Random"), make: (seed) => seed }
export const Schedule = renamed("Schedule")
/** Effect 4's `context` takes other arguments, and is optional. */
export const Tracer = { ...Four.Tracer, make: ({ context: _, ...tracer }) => Four.Tracer.make(tracer) }
export const Scope = renamed("Scope")
