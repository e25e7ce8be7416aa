export type * as Driver from "./Driver.js"
export { DeadlineExceeded, OutcomeUnknown, Rejected, SqlError, type SqlErrorReason, type Work } from "./Errors.js"
export type { Answer, Done, Rows, Verdict } from "./Verdict.js"
