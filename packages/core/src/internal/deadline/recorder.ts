import * as Host from "../host/fibers.js"

/** One step of a statement, a poll or a deadline. */
export interface Event {
  /**
   * - `Sent`, `Ready`, `Reaped`: a statement left, its answer arrived, and its caller took it.
   * - `Poll`: a poll or a wait began.
   * - `Deadline`: a deadline passed.
   * - `Cleanup`, `Kill`, `Drained`, `Cleaned`: clean-up began, sent a KILL, read the answer, and ended.
   */
  readonly _tag: "Sent" | "Ready" | "Reaped" | "Poll" | "Deadline" | "Cleanup" | "Kill" | "Drained" | "Cleaned"
  /** The Clock's `currentTimeNanos`. */
  readonly at: bigint
  /** The `name` of the database. */
  readonly database: string | undefined
  /** The server's thread id. */
  readonly connection: number | undefined
  readonly branch: string | undefined
  /**
   * The policy of a `Cleanup`, the target of a `Kill`, the result of a `Cleaned`, or `"error"` for such an answer. It is
   * `"ledger"` when a statement is `Sent` to find out what became of a COMMIT.
   */
  readonly detail: string | undefined
}

export type Recorder = (event: Event) => void

export const currentRecorder: Host.Local<Recorder> = Host.makeLocal("Recorder")
