// Many timers on one fiber. Almost every COMMIT or USE is answered long before its timer rings, and a fiber for each
// timer would cost more than the command does.

export type Cancel = () => void

interface Timers {
  now(): number
  timer(millis: number, ring: () => void): Cancel
}

export class SharedTimer {
  private readonly due = new Map<() => void, number>()
  private armed: { readonly at: number; readonly cancel: Cancel } | undefined

  constructor(private readonly timers: Timers) {}

  set(millis: number, ring: () => void): Cancel {
    if (millis === Infinity) return () => {}
    const at = this.timers.now() + millis
    this.due.set(ring, at)
    this.arm(at)
    return () => void this.due.delete(ring)
  }

  disarmIfUnused(): void {
    if (this.due.size > 0) return
    this.armed?.cancel()
    this.armed = undefined
  }

  private arm(at: number): void {
    const { armed, timers } = this
    if (armed !== undefined && armed.at <= at) return
    armed?.cancel()
    this.armed = { at, cancel: timers.timer(at - timers.now(), () => this.ring(at)) }
  }

  private ring(armedFor: number): void {
    const now = Math.max(armedFor, this.timers.now())
    let next = Infinity
    this.armed = undefined
    for (const [ring, at] of this.due) {
      if (at > now) next = Math.min(next, at)
      else if (this.due.delete(ring)) ring()
    }
    if (next !== Infinity) this.arm(next)
  }
}
