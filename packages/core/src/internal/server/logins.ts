// Whether a server takes logins, and when the next may be tried.
import type { SqlError } from "../../Errors.js"
import type { BackgroundTasks, Cancel } from "../runtime/backgroundTasks.js"
import { backOff } from "../runtime/backOff.js"

type State =
  | { readonly _tag: "Accepted" }
  /** No login is tried until the pause is over. */
  | { readonly _tag: "BackingOff"; readonly error: SqlError; readonly cancel: Cancel }
  /** The last login failed, so they are tried one at a time. */
  | { readonly _tag: "Probing"; readonly error: SqlError; readonly afterPause: boolean }
  /** The server has no connection to spare, so for a moment the pool makes do with those that it has. */
  | { readonly _tag: "Full"; readonly error: SqlError; readonly cancel: Cancel }

/** Failures in a row that cost no pause, so that a brief fault is forgotten at once. */
const freeFailures = 4
const pauseAfter = backOff(50, 1000)
const fullFor = 100

export class Logins {
  state: State = { _tag: "Accepted" }
  /** How many have failed in a row. Those that were under way together count once. */
  failures = 0

  constructor(
    private readonly background: BackgroundTasks,
    private readonly listener: { changed(): void; resumed(afterPause: boolean): void }
  ) {}

  get fault(): SqlError | undefined {
    return this.state._tag === "Accepted" || this.failures === 0 ? undefined : this.state.error
  }

  /** Also for a user who knows that the fault is over. */
  succeeded(): void {
    this.become({ _tag: "Accepted" }, 0)
  }

  /** `failuresBefore` is the count at the start of that login. */
  failed(error: SqlError, failuresBefore: number): void {
    if (this.failures !== failuresBefore && this.failures > 0) return
    const failures = this.failures + 1
    const over = failures - freeFailures
    if (over <= 0) return this.become({ _tag: "Probing", error, afterPause: false }, failures)
    const cancel = this.background.timer(pauseAfter(over), () => this.resume(error, true), true)
    this.become({ _tag: "BackingOff", error, cancel }, failures)
  }

  full(error: SqlError): void {
    if (this.state._tag === "Full") return
    this.become({ _tag: "Full", error, cancel: this.background.timer(fullFor, () => this.resume(error, false)) })
  }

  private resume(error: SqlError, afterPause: boolean): void {
    this.become({ _tag: "Probing", error, afterPause })
    this.listener.resumed(afterPause)
  }

  private become(state: State, failures = this.failures): void {
    if ("cancel" in this.state) this.state.cancel()
    this.state = state
    this.failures = failures
    this.listener.changed()
  }
}
