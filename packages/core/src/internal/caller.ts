// What the callback paths need to know about the fiber that called them.
import { Clock, Context, Duration, Effect, Exit, type Fiber, type FiberStatus, RuntimeFlags, type Tracer } from "effect"
import type { Event } from "../Timeline.js"
import { defaultReserve, wholeMillis } from "./budget.js"
import { currentFrame, type Frame, passed, remaining } from "./frame.js"
import { race } from "./race.js"
import { currentRecorder, type Recorder } from "./recorder.js"
import { Trace } from "./trace.js"

export interface Caller {
  readonly frame: Frame | undefined
  /** False in an uninterruptible region, where waiting to be interrupted would never end. */
  readonly bound: boolean
  readonly clock: Clock.Clock
  readonly context: Context.Context<never>
  readonly recorder: Recorder | undefined
  readonly trace: Trace | undefined
  readonly span: Tracer.AnySpan | undefined
}

export const withCaller = <A, E, R>(
  use: (caller: Caller, fiber: Fiber.RuntimeFiber<A, E>, status: FiberStatus.Running) => Effect.Effect<A, E, R>
): Effect.Effect<A, E, R> =>
  Effect.withFiberRuntime<A, E, R>((fiber, status) => {
    const clock = Context.get(fiber.currentDefaultServices, Clock.Clock)
    const caller: Caller = {
      frame: fiber.getFiberRef(currentFrame),
      bound: RuntimeFlags.interruptible(status.runtimeFlags),
      clock,
      context: fiber.currentContext,
      recorder: fiber.getFiberRef(currentRecorder),
      trace: Trace.of(fiber, clock),
      span: fiber.currentSpan
    }
    return use(caller, fiber, status)
  })

/** The passed deadline that stops this caller from going on, if any. */
export const expired = (caller: Caller): Frame | undefined =>
  caller.bound ? passed(caller.frame, caller.clock) : undefined

/** Runs `next`, in the same step as the check, once no passed deadline binds the caller. */
export const whenLive = <A, E, R>(caller: Caller, next: () => Effect.Effect<A, E, R>): Effect.Effect<A, E, R> =>
  Effect.suspend(() => {
    const frame = expired(caller)
    if (frame === undefined) return next()
    const ended = Effect.async<void>((resume) => {
      if (frame.lapsed) resume(Effect.void)
      else frame.park(() => resume(Effect.void))
    })
    return Effect.zipRight(ended, whenLive(caller, next))
  })

/** How a finalizer waits for clean-up: not when interrupted, and not so long that the caller's own result is lost. */
export const awaitCleanup = (cleaned: Effect.Effect<unknown>, exit: Exit.Exit<unknown, unknown>): Effect.Effect<void> =>
  withCaller((caller) => {
    const left = remaining(caller.frame, caller.clock.unsafeCurrentTimeNanos())
    if (Exit.isInterrupted(exit) || (left !== undefined && left <= defaultReserve)) return Effect.void
    const wait = left === undefined ? cleaned : atMost(cleaned, wholeMillis(left - defaultReserve))
    return Effect.asVoid(Effect.exit(Effect.interruptible(wait)))
  })

/** `Effect.timeout` cannot be interrupted in a branch of a concurrent `Effect.all`. A race can. */
export const atMost = (wait: Effect.Effect<unknown>, limit: Duration.Duration): Effect.Effect<unknown> =>
  Duration.isFinite(limit) ? race(wait, Effect.sleep(limit)) : wait

export const emit = (
  caller: Caller,
  _tag: Event["_tag"],
  database?: string,
  connection?: number,
  detail?: string
): void =>
  caller.recorder?.({
    _tag,
    at: caller.clock.unsafeCurrentTimeNanos(),
    database,
    connection,
    branch: caller.frame?.path,
    detail
  })
