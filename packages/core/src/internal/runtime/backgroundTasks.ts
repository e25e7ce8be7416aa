// A database's own fibers: connects, clean-ups, rollbacks. No caller's deadline or interruption reaches them.
import { type Clock, Duration, Effect, type Exit, Fiber, Random } from "effect"
import * as Host from "../host/fibers.js"
import { Alarm } from "./alarm.js"
import { Heap } from "./heap.js"
import type { PoolMetrics } from "./metrics.js"
import type { Settings } from "./settings.js"

export type Cancel = () => void

interface Timer {
  index: number
  readonly at: bigint
  readonly serial: number
  readonly ring: () => void
}

const mostWarnings = 1000

export class BackgroundTasks {
  private readonly fibers = new Set<Host.Running>()
  /** Unset once the database shuts down. */
  private timers: Heap<Timer> | undefined = new Heap((a, b) => (a.at === b.at ? a.serial < b.serial : a.at < b.at))
  private timersMade = 0
  private readonly lastTasks: Array<() => void> = []
  private readonly alarm: Alarm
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
    this.alarm = new Alarm(clock, (due) => this.ring(due))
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
    if (timers === undefined || millis === Infinity) return () => {}
    let share = 1
    if (jittered) this.launcher.now(Effect.map(Random.next, (random) => (share = 0.5 + random / 2)))
    const at = Host.nanos(this.clock) + BigInt(Math.round(millis * share * 1e6))
    const timer = { index: -1, at, serial: this.timersMade++, ring }
    timers.add(timer)
    this.setAlarm()
    return () => {
      timers.remove(timer)
      this.setAlarm()
    }
  }

  /** For what a timer would have done, had the database not shut down. */
  atStop(task: () => void): void {
    this.lastTasks.push(task)
  }

  stopTimers(): void {
    for (const task of this.lastTasks.splice(0)) task()
    this.timers = undefined
    this.setAlarm()
  }

  /** With nothing due, the alarm would only keep the process alive. */
  private setAlarm(): void {
    const first = this.timers?.first
    if (first === undefined) this.alarm.clear()
    else if (!this.alarm.ringsBy(first.at)) this.alarm.set(first.at, (wait) => this.fork(wait))
  }

  private ring(due: bigint): void {
    for (let timer; (timer = this.timers?.first) !== undefined && timer.at <= due;) {
      this.timers?.remove(timer)
      timer.ring()
    }
    this.alarm.clear()
    this.setAlarm()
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
