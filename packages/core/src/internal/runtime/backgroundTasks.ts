// A database's own fibers: connects, clean-ups, rollbacks. No caller's deadline or interruption reaches them.
import { type Clock, Duration, Effect, Exit, Fiber, Random } from "effect"
import * as Host from "../host/fibers.js"
import type { PoolMetrics } from "./metrics.js"
import type { Settings } from "./settings.js"
import { type Cancel, SharedTimer } from "./sharedTimer.js"

export type { Cancel }

const mostWarnings = 1000

export class BackgroundTasks {
  /** The connections that streaming merges hold. Only they look inside it. */
  mergeReservation: object | undefined
  /** For time limits that are set often and seldom reached. */
  readonly limits: SharedTimer = new SharedTimer(this)
  private readonly fibers = new Set<Host.Running>()
  /** Unset once the database shuts down. */
  private timers: Set<Cancel> | undefined = new Set()
  private readonly said = new Set<string>()
  private readonly origin: bigint
  private due: Array<() => void> = []

  constructor(
    readonly settings: Settings,
    readonly metrics: PoolMetrics,
    readonly clock: Clock.Clock,
    private readonly launcher: Host.Launcher
  ) {
    this.origin = Host.nanos(clock)
  }

  /** Milliseconds since the database was made. */
  now(): number {
    return Number(Host.nanos(this.clock) - this.origin) / 1e6
  }

  /** `then` always runs, even if the fiber is interrupted before it starts, and never before `fork` has returned. */
  fork<A, E>(effect: Effect.Effect<A, E>, then?: (exit: Exit.Exit<A, E>) => void): Host.Running<A, E> {
    const fiber = this.launcher.later(effect)
    this.fibers.add(fiber)
    fiber.addObserver((exit) => {
      this.fibers.delete(fiber)
      then?.(exit)
    })
    return fiber
  }

  /** Runs `task` once the callers that are due now have returned. One fiber serves all the tasks of a moment. */
  soon(task: () => void): void {
    if (this.due.push(task) > 1) return
    this.fork(Effect.sleep(Duration.zero), () => {
      const { due } = this
      this.due = []
      for (const one of due) one()
    })
  }

  /** `jittered` waits between half of `millis` and all of it. No timer rings after the shutdown has begun. */
  timer(millis: number, ring: () => void, jittered = false): Cancel {
    const { timers } = this
    if (timers === undefined) return () => {}
    const startedAt = this.now()
    const share = jittered ? Effect.map(Random.next, (random) => 0.5 + random / 2) : Effect.succeed(1)
    const sleep = Effect.flatMap(share, (part) => Effect.sleep(Math.ceil(startedAt + millis * part - this.now())))
    const fiber = this.fork(sleep, (exit) => {
      if (timers.delete(cancel) && Exit.isSuccess(exit)) ring()
    })
    const cancel = (): void => {
      if (timers.delete(cancel)) Host.interrupt(fiber)
    }
    timers.add(cancel)
    return cancel
  }

  stopTimers(): void {
    this.timers?.forEach((cancel) => cancel())
    this.timers = undefined
  }

  warnOnce(message: string): void {
    if (this.said.has(message) || this.said.size >= mostWarnings) return
    this.said.add(message)
    this.launcher.now(Effect.annotateLogs(Effect.logWarning(message), { database: this.settings.name }))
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
