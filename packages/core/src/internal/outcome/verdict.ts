// From what the server said, to what may be said about a statement.
import type { Row } from "@effect/sql/SqlConnection"
import type * as Driver from "../driver/driver.js"
import type { Answer, Done, Verdict } from "../../Verdict.js"
import { statementError } from "./errors.js"
import { meaningOf } from "./reasons.js"
import type { Proof } from "./writeRecord.js"

/** `atomic` is a write that the server applies or undoes as a whole: one row change on InnoDB, or a COMMIT. */
export type Kind = "read" | "write" | "atomic"

export type TransformRows = (<A extends object>(rows: ReadonlyArray<A>) => ReadonlyArray<A>) | undefined

/** What a verdict needs to know of a statement. */
export interface Judged {
  readonly kind: Kind
  readonly request: Pick<Driver.Request, "facts">
  readonly transform: TransformRows
  /** Set for a COMMIT. */
  readonly commits?: object | undefined
  /** A COMMIT follows it without waiting for its reply, and so can succeed only if it did. */
  readonly precedesCommit?: boolean
}

export const toRows = ({ raw }: Driver.Result, { transform }: Judged): ReadonlyArray<Row> =>
  !Array.isArray(raw) ? [] : transform === undefined ? raw : transform(raw)

export const toDone = ({ affectedRows, insertId, raw }: Driver.Result, { request }: Judged): Done => ({
  _tag: "Done",
  rows: [],
  // With RETURNING, MariaDB sends a row for each that it changed, and no count.
  affectedRows: Array.isArray(raw) && affectedRows === 0 && request.facts.isRowChange ? raw.length : affectedRows,
  insertId
})

export const toAnswer = (result: Driver.Result, statement: Judged): Answer =>
  Array.isArray(result.raw) ? { _tag: "Rows", rows: toRows(result, statement) } : toDone(result, statement)

export type Ending =
  | { readonly _tag: "Unsent" }
  /** No reply came, or its rows were dropped. */
  | { readonly _tag: "Unanswered" }
  /**
   * `tainted`: a KILL may have touched it. `uncommitted`: it left a transaction open that is not one of ours, so we
   * will not hear how that ends.
   */
  | { readonly _tag: "Replied"; readonly reply: Driver.Reply; readonly tainted: boolean; readonly uncommitted: boolean }

const proofOfFailure = ({ kind, request }: Judged, failure: Driver.Failure, tainted: boolean): Proof => {
  if (failure.fate !== "answered") return failure.fate === "unsent" ? "NotSent" : "Unknown"
  if (kind === "read") return tainted ? "Unknown" : "NotApplied"
  const { proof } = meaningOf(failure)
  // A failed write to a MyISAM table, or a failed procedure, keeps what it had done.
  const whole = kind === "atomic" || (proof === "refused" && !request.facts.hasSteps)
  return whole && (proof === "refused" || proof === "undone") ? "NotApplied" : "Unknown"
}

const mayHaveRun = (ending: Ending): boolean =>
  ending._tag === "Replied" ? ending.reply._tag === "Result" || ending.reply.fate === "lost" : ending._tag !== "Unsent"

/** In a transaction, `Applied` means only that the write shares the transaction's fate. */
export const proofOf = (statement: Judged, ending: Ending): Proof => {
  if (statement.precedesCommit === true && statement.kind !== "read" && mayHaveRun(ending)) return "Applied"
  if (ending._tag !== "Replied") return ending._tag === "Unsent" ? "NotSent" : "Unknown"
  const { reply, tainted, uncommitted } = ending
  if (reply._tag === "Failure") return proofOfFailure(statement, reply, tainted)
  const { kind, request } = statement
  if (uncommitted && kind !== "read") return "Unknown"
  return !tainted || (kind === "atomic" && reply.warnings === 0 && !request.facts.survivesKill) ? "Applied" : "Unknown"
}

/** Whether a write's caller must be told `OutcomeUnknown`. A `SqlError` would be taken to mean that it failed. */
export const leavesDoubt = ({ kind }: Judged, failure: Driver.Failure): boolean => {
  if (failure.fate !== "answered") return failure.fate === "lost"
  const { proof } = meaningOf(failure)
  return proof === "doubtful" || (proof === "none" && kind === "atomic")
}

export const committed: Verdict = {
  _tag: "Completed",
  answer: { _tag: "Done", rows: [], affectedRows: 0, insertId: 0 }
}

/** `proof` can differ from the statement's own: its transaction has the last word, and a ledger can settle a COMMIT. */
export const verdictOf = (statement: Judged, ending: Ending, proof: Proof, transactionId?: string): Verdict => {
  if (proof === "NotSent") return { _tag: proof }
  const replied = ending._tag === "Replied" ? ending : undefined
  const reply = replied?.reply
  if (proof === "Applied") {
    if (reply?._tag !== "Result" || statement.commits !== undefined) return committed
    return { _tag: "Completed", answer: replied?.tainted ? toDone(reply, statement) : toAnswer(reply, statement) }
  }
  const failed = reply?._tag === "Failure" && proofOf(statement, ending) === proof
  return {
    _tag: proof,
    ...(failed && { error: statementError(reply, proof === "NotApplied") }),
    ...(proof === "Unknown" && transactionId !== undefined && { transactionId })
  }
}
