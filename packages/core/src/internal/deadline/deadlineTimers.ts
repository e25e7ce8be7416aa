// The timer behind every deadline on one Clock. This is the one place where a deadline is `Effect.timeoutFail`.
//
// It times the wait and not the work: around the work, `timeoutFail` would kill the fibers that the work forked, drop
// what its finalizers raise, and ignore interruption in a branch of `Effect.all`. It is shared because its three fibers
// cost more than a fan-out's statements do, and most deadlines end before the one that it is already set for.
import type { Clock } from "effect"
import { Deferred, Effect, Exit, FiberId } from "effect"
import { wholeMillis } from "./budget.js"
import type { DeadlineNode } from "./deadlineNode.js"
import * as Host from "../host/fibers.js"

/** A class, because V8 may allocate a literal in the old generation, where it would keep its whole fan-out alive. */
export class Timed {
  /** Its place among the pending, or -1. */
  index = -1

  constructor(
    readonly at: bigint,
    readonly node: DeadlineNode,
    /** It ends ahead of an enclosing deadline, to get a partial result out. */
    readonly early: boolean,
    readonly scheduler: Host.Turns,
    readonly ring: () => void
  ) {}
}

const alarms = new WeakMap<Clock.Clock, DeadlineTimers>()

export class DeadlineTimers {
  /** In no order. A long-lived Set would keep the ones that have left it from being collected young. */
  private readonly pending: Array<Timed> = []
  private readonly launcher: Host.Launcher
  private armed: { readonly at: bigint; readonly unneeded: Deferred.Deferred<void> } | undefined

  static of(clock: Clock.Clock): DeadlineTimers {
    let alarm = alarms.get(clock)
    if (alarm === undefined) alarms.set(clock, (alarm = new DeadlineTimers(clock)))
    return alarm
  }

  private constructor(private readonly clock: Clock.Clock) {
    this.launcher = Host.Launcher.on(clock)
  }

  add(timed: Timed): void {
    timed.index = this.pending.push(timed) - 1
    this.arm(timed)
  }

  remove(timed: Timed): void {
    const last = timed.index < 0 ? undefined : this.pending.pop()
    if (last !== undefined && last !== timed) this.pending[(last.index = timed.index)] = last
    timed.index = -1
    if (this.pending.length === 0) this.disarm()
  }

  private disarm(): void {
    if (this.armed !== undefined) Deferred.unsafeDone(this.armed.unneeded, Exit.void)
    this.armed = undefined
  }

  private arm({ at, scheduler }: Timed): void {
    if (this.armed !== undefined && this.armed.at <= at) return
    this.disarm()
    const armed = (this.armed = { at, unneeded: Deferred.unsafeMake<void>(FiberId.none) })
    const wait = Effect.suspend(() =>
      this.armed !== armed
        ? Effect.void
        : Effect.timeoutFail(Deferred.await(armed.unneeded), {
            duration: wholeMillis(at - Host.nanos(this.clock)),
            onTimeout: () => "expired"
          })
    )
    this.launcher.later(wait, scheduler).addObserver(() => {
      if (this.armed === armed) this.ring(at)
    })
  }

  /** The timer can fire a little before the clock reaches `at`. */
  private ring(at: bigint): void {
    const now = Host.nanos(this.clock)
    const due = this.pending.filter((timed) => timed.at <= at || timed.at <= now)
    // After a stall, optional work and the deadline around it are due together. The latter waits for the next round.
    const spared = new Map<DeadlineNode, bigint>()
    for (const timed of due.sort((a, b) => Number(a.at - b.at) || Number(b.early) - Number(a.early))) {
      if ((spared.get(timed.node) ?? timed.at) < timed.at || timed.index < 0) continue
      this.remove(timed)
      for (let outer = timed.node.outer; timed.early && outer !== undefined; outer = outer.outer) {
        if (!spared.has(outer)) spared.set(outer, timed.at)
      }
      timed.ring()
    }
    this.disarm()
    let next: Timed | undefined
    for (const timed of this.pending) if (next === undefined || timed.at < next.at) next = timed
    if (next !== undefined) this.arm(next)
  }
}
