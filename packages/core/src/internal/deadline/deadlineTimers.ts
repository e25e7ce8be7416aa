// All the deadlines of one Clock, on one alarm. Most end before the one that it is already set for.
import type { Clock } from "effect"
import { Alarm } from "../runtime/alarm.js"
import { Heap } from "../runtime/heap.js"
import * as Host from "../host/fibers.js"
import type { DeadlineNode } from "./deadlineNode.js"

/** Turns for which an unused timer stays set. So the caller returns first, and its next deadline finds the timer set. */
const lingering = 8

let timersMade = 0

/** A class, because V8 may allocate a literal in the old generation, where it would keep its whole fan-out alive. */
export class Timer {
  index = -1
  readonly serial = timersMade++
  /** How much optional work under it was still handing in its result, when it was last put off. */
  handingIn = Infinity

  constructor(
    readonly at: bigint,
    readonly node: DeadlineNode,
    /** It ends ahead of an enclosing deadline, to get a partial result out. */
    readonly early: boolean,
    readonly scheduler: Host.Turns,
    readonly owner: { expire(): void }
  ) {}
}

const before = (a: Timer, b: Timer): boolean =>
  a.at !== b.at ? a.at < b.at : a.early !== b.early ? a.early : a.serial < b.serial

const byClock = new WeakMap<Clock.Clock, DeadlineTimers>()

export class DeadlineTimers {
  private readonly pending = new Heap(before)
  private readonly launcher: Host.Launcher
  private readonly alarm: Alarm
  private ringing = false

  static of(clock: Clock.Clock): DeadlineTimers {
    let timers = byClock.get(clock)
    if (timers === undefined) byClock.set(clock, (timers = new DeadlineTimers(clock)))
    return timers
  }

  private constructor(clock: Clock.Clock) {
    this.launcher = Host.Launcher.on(clock)
    this.alarm = new Alarm(clock, (due) => this.ring(due))
  }

  add(timer: Timer): void {
    this.pending.add(timer)
    if (!this.ringing) this.arm(timer)
  }

  remove(timer: Timer): void {
    this.pending.remove(timer)
    if (this.pending.first !== undefined || this.ringing) return
    this.disarmAfter(lingering, timer.scheduler)
  }

  private disarmAfter(turns: number, scheduler: Host.Turns): void {
    if (this.pending.first !== undefined) return
    if (turns === 0) this.alarm.clear()
    else Host.soon(scheduler, () => this.disarmAfter(turns - 1, scheduler))
  }

  private arm({ at, scheduler }: Timer): void {
    if (!this.alarm.ringsBy(at)) this.alarm.set(at, (wait) => this.launcher.later(wait, scheduler))
  }

  private ring(due: bigint): void {
    const { pending } = this
    // After a stall, optional work and the deadline around it are due together. The latter waits for the next round.
    const spared = new Map<DeadlineNode, bigint>()
    const putOff: Array<Timer> = []
    this.ringing = true
    for (let timer = pending.first; timer !== undefined && timer.at <= due; timer = pending.first) {
      pending.remove(timer)
      const { handingIn } = timer.node
      // It goes on waiting only while more of those results come out in each round.
      if ((spared.get(timer.node) ?? timer.at) < timer.at || (handingIn > 0 && handingIn < timer.handingIn)) {
        timer.handingIn = handingIn
        putOff.push(timer)
        continue
      }
      for (let outer = timer.node.outer; timer.early && outer !== undefined; outer = outer.outer) {
        if (!spared.has(outer)) spared.set(outer, timer.at)
      }
      timer.owner.expire()
    }
    this.ringing = false
    this.alarm.clear()
    for (const timer of putOff) if (!timer.node.unblocked) pending.add(timer)
    if (pending.first !== undefined) this.arm(pending.first)
  }
}
