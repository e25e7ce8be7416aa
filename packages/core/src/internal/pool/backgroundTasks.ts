// A database's own fibers: connects, clean-ups, rollbacks. No caller's deadline or interruption reaches them.
import { type Clock, Effect, type Exit, Fiber } from "effect"
import { currentNode } from "../deadline/deadlineNode.js"
import { poolMetrics, type PoolMetrics } from "./metrics.js"
import { currentRecorder } from "../deadline/recorder.js"
import type { Settings } from "./settings.js"
import * as Host from "../host/fibers.js"

export class BackgroundTasks {
  private readonly fibers = new Set<Host.Running<unknown, unknown>>()

  static make(settings: Settings): Effect.Effect<BackgroundTasks> {
    return Host.withFiber((fiber) => {
      const launcher = Host.Launcher.of(fiber, currentNode as never, currentRecorder as never)
      const metrics = poolMetrics(Host.contextOf(fiber), settings.name)
      return Effect.succeed(new BackgroundTasks(settings, metrics, Host.clockOf(fiber), launcher))
    })
  }

  private constructor(
    readonly settings: Settings,
    readonly metrics: PoolMetrics,
    private readonly clock: Clock.Clock,
    private readonly launcher: Host.Launcher
  ) {}

  now(): bigint {
    return Host.nanos(this.clock)
  }

  /** `then` always runs, even if the fiber is interrupted before it starts, and never before `fork` has returned. */
  fork<A, E>(effect: Effect.Effect<A, E>, then: (exit: Exit.Exit<A, E>) => void): Host.Running<A, E> {
    const fiber = this.launcher.later(effect)
    this.fibers.add(fiber)
    fiber.addObserver((exit) => {
      this.fibers.delete(fiber)
      then(exit)
    })
    return fiber
  }

  /** One fiber's end can start another, as a clean-up does a rollback. */
  private untilEmpty(each: (fibers: Array<Host.Running>) => Effect.Effect<void>): Effect.Effect<void> {
    return Effect.whileLoop({ while: () => this.fibers.size > 0, body: () => each([...this.fibers]), step: () => {} })
  }

  readonly quiet: Effect.Effect<void> = Effect.suspend(() =>
    this.untilEmpty((fibers) => Effect.forEach(fibers, Fiber.await, { discard: true }))
  )

  readonly halt: Effect.Effect<void> = Effect.suspend(() => this.untilEmpty(Fiber.interruptAll))
}
