// What the callback paths need to know about the fiber that called them.
import type { Clock, Context } from "effect"
import { Effect, Exit, type Tracer } from "effect"
import { defaultReserve, wholeMillis } from "../runtime/budget.js"
import { type DeadlineNode, passed, remaining } from "./deadlineNode.js"
import { atMost } from "../runtime/race.js"
import { currentRecorder, type Event, type Recorder } from "./recorder.js"
import { nodeOf } from "./requestBatch.js"
import { Trace } from "./trace.js"
import * as Host from "../host/fibers.js"

export interface Caller {
  readonly fiber: Host.Running
  readonly node: DeadlineNode | undefined
  /** False in an uninterruptible region, where waiting to be interrupted would never end. */
  readonly bound: boolean
  readonly clock: Clock.Clock
  readonly context: Context.Context<never>
  readonly recorder: Recorder | undefined
  readonly trace: Trace | undefined
  readonly span: Tracer.AnySpan | undefined
}

export const withCaller = <A, E, R>(use: (caller: Caller) => Effect.Effect<A, E, R>): Effect.Effect<A, E, R> =>
  Host.withFiber((fiber, bound) => {
    const clock = Host.clockOf(fiber)
    const caller: Caller = {
      fiber,
      node: nodeOf(fiber, clock),
      bound,
      clock,
      context: Host.contextOf(fiber),
      recorder: Host.read(fiber, currentRecorder),
      trace: Trace.of(fiber, clock),
      span: Host.spanOf(fiber)
    }
    return use(caller)
  })

/** The passed deadline that stops this caller from going on, if any. */
export const expired = (caller: Caller): DeadlineNode | undefined =>
  caller.bound ? passed(caller.node, caller.clock) : undefined

/** Runs `next`, in the same step as the check, once no passed deadline binds the caller. */
export const whenLive = <A, E, R>(caller: Caller, next: () => Effect.Effect<A, E, R>): Effect.Effect<A, E, R> =>
  Effect.suspend(() => {
    const node = expired(caller)
    if (node === undefined) return next()
    const ended = Effect.async<void>((resume) => {
      if (node.unblocked) resume(Effect.void)
      else node.block(() => resume(Effect.void))
    })
    return Effect.zipRight(ended, whenLive(caller, next))
  })

/** How a finalizer waits for clean-up: not when interrupted, and not so long that the caller's own result is lost. */
export const awaitCleanup = (cleaned: Effect.Effect<unknown>, exit: Exit.Exit<unknown, unknown>): Effect.Effect<void> =>
  withCaller((caller) => {
    const left = remaining(caller.node, Host.nanos(caller.clock))
    if (Exit.isInterrupted(exit) || (left !== undefined && left <= defaultReserve)) return Effect.void
    const wait = left === undefined ? cleaned : atMost(cleaned, wholeMillis(left - defaultReserve))
    return Effect.asVoid(Effect.exit(Effect.interruptible(wait)))
  })

/** The same caller, under another node or span. Written out, since a spread shows in the profile of a fan-out. */
export const callerIn = (
  caller: Caller,
  node: DeadlineNode | undefined,
  bound: boolean,
  span: Caller["span"]
): Caller => {
  const { clock, context, fiber, recorder, trace } = caller
  return { fiber, node, bound, clock, context, recorder, trace, span }
}

export const emit = (
  caller: Caller,
  _tag: Event["_tag"],
  database?: string,
  connection?: number,
  detail?: string
): void =>
  caller.recorder?.({
    _tag,
    at: Host.wallNanos(caller.clock),
    database,
    connection,
    branch: caller.node?.path,
    detail
  })
