// The public types of a session. Session.ts exports them.
import type { Row } from "@effect/sql/SqlConnection"
import type { Statement } from "@effect/sql/Statement"
import type { Effect, Scope } from "effect"
import type { OutcomeUnknown, Rejected, SqlError } from "../../Errors.js"
import type { Answer, Verdict } from "../../Verdict.js"
import type { SendOptions } from "../statement/queryInput.js"

/** `Ready` means that an answer can be reaped, and it may be an error. In `Cleaning`, the next send waits. */
export type State = "Idle" | "Pending" | "Ready" | "Cleaning" | "Closed"

/** A statement that was sent. It belongs to the scope of its `send`. */
export interface Pending<A = Row> {
  /** Waits for this statement's answer, and reaps it. Interrupting this only stops the waiting. */
  readonly await: Effect.Effect<Answer<A>, SqlError | Rejected | OutcomeUnknown>
  /** What became of it. It waits for the answer or for the end of clean-up, and works after the scope has closed. */
  readonly verdict: Effect.Effect<Verdict<A>>
}

/** Get one from `db.session`. Temporary tables and session variables live here, until its scope closes. */
export interface Session {
  /** The server's thread id. */
  readonly connectionId: number
  readonly state: Effect.Effect<State>
  /** Sends a statement, and returns without its answer. Fails with `Rejected("busy")` if one is still unreaped. */
  readonly send: <A>(statement: Statement<A>, options?: SendOptions) => Effect.Effect<Pending<A>, Rejected, Scope.Scope>
  /** Takes the answer, and waits for it if need be. Fails with `Rejected("idle")` if nothing is pending. */
  readonly reap: Effect.Effect<Answer, SqlError | Rejected | OutcomeUnknown>
  /** Sends and reaps in one step. */
  readonly run: <A>(
    statement: Statement<A>,
    options?: SendOptions
  ) => Effect.Effect<Answer<A>, SqlError | Rejected | OutcomeUnknown>
}
