// A scenario is plain data, so that FastCheck can shrink it and a report can print it. Times are in milliseconds.
import type { Database } from "@effect-fanout/core"
import type { FakeServer } from "@effect-fanout/core/testing"

/** There are two servers. `tenant` is another schema of the first, and shares its pool. */
export type Target = "first" | "second" | "tenant"

export interface Policy {
  readonly _tag: "cancel" | "drain" | "close"
  readonly budget?: number
}

/** What goes wrong with one statement. With `"lie"`, a KILL makes it succeed with wrong rows. */
export interface Trouble {
  readonly sendDelay?: number
  readonly delay?: number
  readonly rowDelay?: number
  readonly replyDelay?: number
  readonly undoDelay?: number
  readonly error?: number
  readonly outcome?: "applied" | "rolledBack"
  readonly drop?: "statement" | "reply"
  readonly onKill?: "ignore" | "survive" | "lie"
  readonly transactional?: false
}

export interface Sql {
  /** The last three leave their connection in a state that the next borrower must not see. */
  readonly text: "select" | "insert" | "ddl" | "begin" | "autocommit" | "variable"
  /** `declared` is `db.query` or `db.write`, and `plain` is the SqlClient's own way. */
  readonly via: "declared" | "atomic" | "plain"
  readonly delay: number
  readonly rows: number
  readonly troubles: ReadonlyArray<Trouble>
  readonly cleanup: Policy | null
  /** Declares it short, if it is a declared read. The others share a round trip when the library decides to. */
  readonly pipeline: boolean
}

export type SessionStep =
  | { readonly _tag: "send" | "run"; readonly sql: Sql }
  | { readonly _tag: "reap" | "await" | "wait" | "abandon" }
  | { readonly _tag: "poll" | "pause"; readonly time: number }

export type Step =
  | { readonly _tag: "statement"; readonly on: Target; readonly sql: Sql }
  | {
      readonly _tag: "stream"
      readonly on: Target
      readonly sql: Sql
      readonly take: number | null
      /** How long the consumer takes over each chunk. */
      readonly pace: number
    }
  /** A replica read over both servers, each of which treats it in its own way. */
  | { readonly _tag: "hedge"; readonly after: number; readonly first: Sql; readonly second: Sql }
  | { readonly _tag: "batch"; readonly on: Target; readonly sqls: ReadonlyArray<Sql> }
  | { readonly _tag: "session"; readonly on: Target; readonly steps: ReadonlyArray<SessionStep> }
  | { readonly _tag: "sleep"; readonly time: number }
  | { readonly _tag: "fail" }
  | { readonly _tag: "sequence"; readonly steps: ReadonlyArray<Step>; readonly ignoreErrors: boolean }
  /** Plain fibers, with no fan-out. */
  | { readonly _tag: "concurrent" | "race"; readonly steps: ReadonlyArray<Step> }
  | {
      readonly _tag: "fanout"
      readonly mode: "all" | "settled" | "stream"
      readonly within: number | null
      readonly concurrency: number | null
      readonly steps: ReadonlyArray<Step>
    }
  | { readonly _tag: "deadline" | "interrupt"; readonly time: number; readonly body: Step }
  | { readonly _tag: "optional"; readonly within: number | null; readonly body: Step }
  | {
      readonly _tag: "transaction"
      readonly on: Target
      readonly isolation: Database.Isolation | null
      /** Makes it a `db.once`, if the pool has a ledger. */
      readonly key: string | null
      readonly body: Step
    }
  | { readonly _tag: "tenant"; readonly name: string; readonly body: Step }
  | { readonly _tag: "ensuring"; readonly body: Step; readonly finalizer: Step }
  /** Starts after `time`, and may outlive the deadlines and the transactions around it. */
  | { readonly _tag: "fork"; readonly daemon: boolean; readonly time: number; readonly body: Step }

export interface Outage {
  readonly at: number
  readonly server: 0 | 1
  readonly kind: "silence" | "cut" | "unnoticedCut" | "down" | "restart" | "readOnly" | "switchover"
  /** When a silence, a crash or a read-only spell is over. */
  readonly lasts: number
}

/** Each list is dealt out in turn, to the commands of its kind, and then starts over. */
export interface Faults {
  readonly outages: ReadonlyArray<Outage>
  readonly kills: ReadonlyArray<FakeServer.KillFault>
  readonly connects: ReadonlyArray<FakeServer.CommandFault>
  /** Pings, resets and changes of schema. */
  readonly upkeep: ReadonlyArray<FakeServer.CommandFault>
  /** BEGIN, SAVEPOINT, COMMIT and ROLLBACK. */
  readonly controls: ReadonlyArray<Trouble>
  /** COMMIT alone, in place of `controls`. */
  readonly commits: ReadonlyArray<Trouble>
  /** The ledger's own statements, which set it up, claim keys and find out what became of a COMMIT. */
  readonly inquiries: ReadonlyArray<Trouble>
}

export interface Pool {
  readonly maxConnections: number
  readonly maxWaiting: number
  readonly maxRows: number
  readonly connectTimeout: number
  readonly idleTimeout: number
  readonly maxLifetime: number
  readonly cleanupBudget: number
  readonly cleanup: Policy
  readonly rejectWhenOverloaded: boolean
  readonly ledger: boolean
}

/** What the servers let a client do. */
export interface Host {
  readonly cancelMode: "kill" | "none"
  readonly multipleStatements: boolean
}

export interface Caller {
  readonly at: number
  readonly step: Step
}

/** The `members` come one after another, `every` so often, `rounds` times over. Each is a fan-out. */
export interface Crowd {
  readonly members: ReadonlyArray<{
    readonly width: number
    readonly within: number | null
    readonly tenant: string | null
    readonly writes: boolean
    readonly pipeline: boolean
  }>
  readonly rounds: number
  readonly every: number
  /** How long each statement takes. */
  readonly delay: number
}

export interface Scenario {
  readonly callers: ReadonlyArray<Caller>
  readonly crowd: Crowd | null
  readonly host: Host
  readonly faults: Faults
  readonly pool: Pool
  /** When the databases close under their callers. Otherwise they close at the end. */
  readonly shutdownAt: number | null
  /** Whether the pool is put to full use at the end, to see that it is whole. */
  readonly probe: boolean
  /** How many operations a fiber runs before it must yield. A few bring out races that are otherwise rare. */
  readonly slice: number
  /** Seeds Effect's Random, and the order of timers that are due at one instant. */
  readonly seed: number
}
