export * as Cleanup from "./Cleanup.js"
export * as Database from "./Database.js"
export * as Deadline from "./Deadline.js"
export type * as Driver from "./Driver.js"
export {
  DeadlineExceeded,
  Inexact,
  type MissingShard,
  OutcomeUnknown,
  Rejected,
  SqlError,
  type SqlErrorReason,
  TooFewShards,
  type Work
} from "./Errors.js"
export * as Fanout from "./Fanout.js"
export * as Replicas from "./Replicas.js"
export * as Session from "./Session.js"
export * as Shards from "./Shards.js"
export * as Timeline from "./Timeline.js"
export type { Answer, Done, Rows, Verdict } from "./Verdict.js"
