/** What a statement answered, and what became of one whose caller stopped waiting. */
import type { Row } from "@effect/sql/SqlConnection"
import type { SqlError } from "./internal/host/error.js"

/** The answer of a statement that returns rows. */
export interface Rows<A = Row> {
  readonly _tag: "Rows"
  readonly rows: ReadonlyArray<A>
}

/** The answer of a statement that returns no rows. */
export interface Done {
  readonly _tag: "Done"
  /** Always empty, so that any answer has `rows`. */
  readonly rows: readonly []
  readonly affectedRows: number
  /** The first AUTO_INCREMENT value it made, or 0. A string when it is too large for a number. */
  readonly insertId: number | string
}

/** What a statement that succeeded gave. */
export type Answer<A = Row> = Rows<A> | Done

/** What is proven about a statement. Without proof it is `Unknown`. */
export type Verdict<A = Row> =
  /** It never left the client. */
  | { readonly _tag: "NotSent" }
  /** It was sent and changed nothing: it failed as a whole, or its transaction was rolled back. */
  | { readonly _tag: "NotApplied"; readonly error?: SqlError }
  /** It ran to its end, and its transaction, if any, committed. */
  | { readonly _tag: "Completed"; readonly answer: Answer<A> }
  /** We cannot prove whether it was applied, and it may still be. With a ledger, `db.resolve` takes `transactionId`. */
  | { readonly _tag: "Unknown"; readonly error?: SqlError; readonly transactionId?: string }
