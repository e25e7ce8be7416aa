// How long a server takes over what any live server answers at once, and for how long it has been overdue with that.
// A slow statement never counts. Times are in milliseconds.
import type { SqlError } from "../../Errors.js"
import { loginError } from "../outcome/errors.js"
import type { BackgroundTasks } from "../runtime/backgroundTasks.js"

/** A `roundTrip` is a ping, a change of schema, a KILL or a question about its role. */
export type Question = "login" | "roundTrip"

/** Only a success shows how long such a question takes, but any other answer also shows that the server is there. */
export type Answer = "success" | "other" | "none"

/** Silence is counted in ticks, so that a stall of this process does not count against the server. */
export const tick = 100
const longTick = 500
export const silentAfter = 500

export class Silence {
  millis = 0
  private wasHeard = false
  private isTicking = false
  private error: SqlError | undefined
  /** The questions that are still open, oldest first. */
  private readonly open = new Set<{ readonly overdueAt: number }>()
  /** The last two times of each kind, so that one which met a fault is not taken to be usual. */
  private readonly took: Record<Question, ReadonlyArray<number>> = { login: [], roundTrip: [] }

  constructor(
    private readonly background: BackgroundTasks,
    private readonly listener: { matters(): boolean; changed(): void }
  ) {}

  get isWaiting(): boolean {
    return this.open.size > 0
  }

  /** One error for each tick, which all callers share. */
  get fault(): SqlError | undefined {
    if (this.millis < silentAfter) return undefined
    const message = `The server has not answered for ${this.millis} ms.`
    return (this.error ??= loginError({ cause: new Error(message), code: "ETIMEDOUT" }))
  }

  /** `undefined` until one has been measured. A round trip takes no longer than a login. */
  usual(question: Question): number | undefined {
    const times = this.took[question].length > 0 ? this.took[question] : this.took.login
    return times.length > 0 ? Math.min(...times) : undefined
  }

  /** Notes that a question has been sent. The function that it gives must be called when that has ended. */
  ask(question: Question): (answer: Answer) => void {
    const { background, open, took } = this
    const askedAt = background.now()
    const own = { overdueAt: askedAt + 2 * (this.usual(question) ?? 0) }
    open.add(own)
    this.listen()
    return (answer) => {
      if (answer === "none") return void open.delete(own)
      if (answer === "success") took[question] = [background.now() - askedAt, ...took[question].slice(0, 1)]
      // An older question that is still open shows that its own link is dead, and says nothing about the server.
      for (const older of open) if (open.has(own)) open.delete(older)
      this.heard()
    }
  }

  heard(): void {
    this.wasHeard = true
    if (this.millis > 0) this.become(0)
  }

  listen(): void {
    if (this.isTicking || (!this.isWaiting && this.millis < silentAfter)) return
    const length = this.millis < 1000 ? tick : longTick
    this.isTicking = true
    this.wasHeard = false
    this.background.timer(length, () => this.onTick(length))
  }

  private onTick(length: number): void {
    const now = this.background.now()
    const matters = this.listener.matters()
    const isOverdue = this.millis >= silentAfter || [...this.open].some(({ overdueAt }) => overdueAt <= now)
    this.become(matters && isOverdue && !this.wasHeard ? this.millis + length : 0)
    this.isTicking = false
    if (matters) this.listen()
  }

  private become(millis: number): void {
    this.millis = millis
    this.error = undefined
    this.listener.changed()
  }
}
