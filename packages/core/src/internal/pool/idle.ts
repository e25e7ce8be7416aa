// The connections that nobody holds, and the one timer that retires them.
import { Effect } from "effect"
import { least, wholeMillis } from "../deadline/budget.js"
import type { BackgroundTasks } from "./backgroundTasks.js"
import type { PooledConnection } from "./pooledConnection.js"
import * as Host from "../host/fibers.js"

export class Idle {
  /** The last one in is the first one out, so that the rest can reach their idle limit. */
  private readonly slots: Array<PooledConnection> = []
  private timer: { readonly at: bigint; readonly fiber: Host.Running } | undefined

  constructor(
    private readonly background: BackgroundTasks,
    private readonly retire: (slot: PooledConnection) => void
  ) {}

  get length(): number {
    return this.slots.length
  }

  get last(): PooledConnection | undefined {
    return this.slots.at(-1)
  }

  push(slot: PooledConnection): void {
    this.slots.push(slot)
    this.arm(slot.expiresAt)
  }

  remove(slot: PooledConnection): boolean {
    const index = this.slots.lastIndexOf(slot)
    if (index < 0) return false
    if (index === this.slots.length - 1) this.slots.pop()
    else this.slots.splice(index, 1)
    return true
  }

  retireIf(test: (slot: PooledConnection) => boolean): void {
    // All leave before the first is retired, since that lets the pool look for another.
    this.slots
      .filter(test)
      .filter((slot) => this.remove(slot))
      .forEach(this.retire)
  }

  close(): void {
    this.disarm()
    this.slots.splice(0).forEach(this.retire)
  }

  private disarm(): void {
    if (this.timer !== undefined) Host.interrupt(this.timer.fiber)
    this.timer = undefined
  }

  private arm(at: bigint | undefined): void {
    if (at === undefined || (this.timer !== undefined && this.timer.at <= at)) return
    this.disarm()
    const sleep = Effect.suspend(() => Effect.sleep(wholeMillis(at - this.background.now())))
    const fiber = this.background.fork(sleep, () => {
      if (this.timer?.fiber === fiber) this.sweep(at)
    })
    this.timer = { at, fiber }
  }

  private sweep(due: bigint): void {
    this.timer = undefined
    this.retireIf(({ expiresAt }) => expiresAt !== undefined && expiresAt <= due)
    this.arm(this.slots.map((slot) => slot.expiresAt).reduce(least, undefined))
  }
}
