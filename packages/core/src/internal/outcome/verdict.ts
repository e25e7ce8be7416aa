// From what the server said, to what may be said about a statement.
import type { Row } from "@effect/sql/SqlConnection"
import type * as Driver from "../../Driver.js"
import type { Answer, Done, Verdict } from "../../Verdict.js"
import { statementError } from "./errors.js"

/** `atomic` is a write whose answer is proof: one statement, on transactional tables. */
export type Kind = "read" | "write" | "atomic"

export type TransformRows = (<A extends object>(rows: ReadonlyArray<A>) => ReadonlyArray<A>) | undefined

export const toRows = ({ raw }: Driver.Result, transform: TransformRows): ReadonlyArray<Row> =>
  !Array.isArray(raw) ? [] : transform === undefined ? raw : transform(raw)

export const toDone = ({ affectedRows, insertId }: Driver.Result): Done => ({
  _tag: "Done",
  rows: [],
  affectedRows,
  insertId
})

export const toAnswer = (result: Driver.Result, transform: TransformRows): Answer =>
  Array.isArray(result.raw) ? { _tag: "Rows", rows: toRows(result, transform) } : toDone(result)

export type Ending =
  | { readonly _tag: "Unsent" }
  /** No reply came, or its rows were dropped. */
  | { readonly _tag: "Unanswered" }
  /** `uncommitted`: it left a transaction open that is not one of ours, so nobody will tell us how that ends. */
  | { readonly _tag: "Replied"; readonly reply: Driver.Reply; readonly tainted: boolean; readonly uncommitted: boolean }

export const proofOf = (kind: Kind, ending: Ending): Verdict["_tag"] => {
  if (ending._tag !== "Replied") return ending._tag === "Unsent" ? "NotSent" : "Unknown"
  const { reply, tainted } = ending
  if (reply._tag === "Failure" && reply.fate !== "answered") return reply.fate === "unsent" ? "NotSent" : "Unknown"
  if (tainted && kind !== "atomic") return "Unknown"
  if (ending.uncommitted && kind !== "read" && reply._tag === "Result") return "Unknown"
  // A failed write to a MyISAM table, or a failed procedure, keeps what it had done.
  return reply._tag === "Result" ? "Completed" : kind === "write" ? "Unknown" : "NotApplied"
}

export const verdictOf = (kind: Kind, ending: Ending, transform: TransformRows): Verdict => {
  const _tag = proofOf(kind, ending)
  if (_tag === "NotSent") return { _tag }
  if (ending._tag !== "Replied") return { _tag: "Unknown" }
  const { reply, tainted } = ending
  if (reply._tag === "Failure") {
    return { _tag: _tag === "NotApplied" ? _tag : "Unknown", error: statementError(reply, _tag === "NotApplied") }
  }
  return _tag === "Completed"
    ? { _tag, answer: tainted ? toDone(reply) : toAnswer(reply, transform) }
    : { _tag: "Unknown" }
}
