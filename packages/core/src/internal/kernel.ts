// A database's own fibers: connects, clean-ups, rollbacks. No caller's deadline or interruption reaches them.
import { type Clock, Effect, type Exit, Fiber, Runtime, RuntimeFlags } from "effect"
import { currentFrame } from "./frame.js"
import { poolMetrics, type PoolMetrics } from "./metrics.js"
import { currentRecorder } from "./recorder.js"
import type { Settings } from "./settings.js"

export const interruptibleFlags = (flags: RuntimeFlags.RuntimeFlags): RuntimeFlags.RuntimeFlags =>
  RuntimeFlags.disable(RuntimeFlags.enable(flags, RuntimeFlags.Interruption), RuntimeFlags.WindDown)

export class Kernel {
  readonly metrics: PoolMetrics
  private readonly fibers = new Set<Fiber.RuntimeFiber<unknown, unknown>>()

  static make(settings: Settings): Effect.Effect<Kernel> {
    return Effect.zipWith(Effect.runtime<never>(), Effect.clock, (inherited, clock) => {
      const runtime = Runtime.make({ ...inherited, runtimeFlags: interruptibleFlags(inherited.runtimeFlags) }).pipe(
        Runtime.deleteFiberRef(currentFrame),
        Runtime.deleteFiberRef(currentRecorder)
      )
      return new Kernel(settings, clock, runtime)
    })
  }

  private constructor(
    readonly settings: Settings,
    private readonly clock: Clock.Clock,
    private readonly runtime: Runtime.Runtime<never>
  ) {
    this.metrics = poolMetrics(settings.name)
  }

  now(): bigint {
    return this.clock.unsafeCurrentTimeNanos()
  }

  /** `then` always runs, even if the fiber is interrupted before it starts, and never before `fork` has returned. */
  fork<A, E>(effect: Effect.Effect<A, E>, then: (exit: Exit.Exit<A, E>) => void): Fiber.RuntimeFiber<A, E> {
    const fiber = Runtime.runFork(this.runtime)(effect, { immediate: false })
    this.fibers.add(fiber)
    fiber.addObserver((exit) => {
      this.fibers.delete(fiber)
      then(exit)
    })
    return fiber
  }

  /** One fiber's end can start another, as a clean-up does a rollback. */
  private untilEmpty(each: typeof Fiber.interruptAll): Effect.Effect<void> {
    return Effect.whileLoop({ while: () => this.fibers.size > 0, body: () => each([...this.fibers]), step: () => {} })
  }

  readonly quiet: Effect.Effect<void> = Effect.suspend(() =>
    this.untilEmpty((fibers) => Effect.forEach(fibers, Fiber.await, { discard: true }))
  )

  readonly halt: Effect.Effect<void> = Effect.suspend(() => this.untilEmpty(Fiber.interruptAll))
}
