// The statements that the library sends for itself on a held connection.
import { Effect, type Tracer } from "effect"
import type * as Driver from "../driver/driver.js"
import { type Caller, callerIn, withCaller } from "../deadline/caller.js"
import { type Attributes, stockSpans } from "../host/telemetry.js"
import { closed, type Fault } from "../outcome/errors.js"
import type { WriteRecord } from "../outcome/writeRecord.js"
import type { PooledConnection } from "../pool/pooledConnection.js"
import { textRequest } from "../driver/textRequest.js"
import { awaitExecution, Execution, type ExecutionExit } from "../statement/execution.js"
import type { Source } from "../routing/source.js"
import type { Target } from "../routing/target.js"
import { HeldConnection } from "./heldConnection.js"

/** The span of a BEGIN, a COMMIT or the like, if the stock client has one. */
export const controlSpan = (caller: Caller, attributes: Attributes, operation: string): Tracer.Span | undefined => {
  const name = caller.trace && stockSpans.controlName(operation, attributes)
  if (name === undefined) return undefined
  return caller.trace?.start(name, caller.span, { ...attributes, "db.operation.name": operation }, "client")
}

export interface Control {
  readonly operation: "BEGIN" | "SAVEPOINT" | "COMMIT"
  readonly sql: string
  readonly commits?: WriteRecord
}

/** These statements are short, and a KILL would only put COMMIT in doubt, so they are drained. */
export const controlExecution = (
  target: Target,
  source: Source,
  caller: Caller,
  { commits, operation, sql }: Control,
  done: (exit: ExecutionExit) => void
): Execution => {
  const policy = { _tag: "drain", budget: target.background.settings.cleanupBudget } as const
  const kind = commits === undefined ? "read" : "atomic"
  const leads = operation === "BEGIN"
  const spec = {
    target,
    request: textRequest(sql, commits?.transactionId !== undefined),
    kind,
    policy,
    transform: undefined,
    own: true,
    commits,
    leads
  } as const
  const span = controlSpan(caller, target.attributes, operation)
  if (span === undefined) return new Execution(spec, source, caller, { done })
  return new Execution(spec, source, callerIn(caller, caller.node, caller.bound, span), { done }, "end")
}

export type TextRow = ReadonlyArray<string | undefined>

export interface Reply {
  /** NULL is `undefined`. */
  readonly rows: ReadonlyArray<TextRow>
  readonly affectedRows: number
  readonly effects: Driver.Effects | undefined
}

/** Runs a statement that is no write of the caller's, and so appears in no verdict. */
export type Ask = (sql: string, params?: ReadonlyArray<string>) => Effect.Effect<Reply, Fault>

const toReply = ({ affectedRows, effects, raw }: Driver.Result): Reply => ({
  affectedRows,
  effects,
  rows: Array.isArray(raw) ? raw.map((row: Array<unknown>) => row.map((cell) => cell?.toString())) : []
})

export const askOn =
  (target: Target, source: Source): Ask =>
  (sql, params = []) =>
    withCaller((caller) => {
      const request = { ...textRequest(sql, true), params, rowsAsArray: true }
      const spec = { target, request, kind: "read", policy: undefined, transform: undefined, own: true } as const
      const run = awaitExecution<Driver.Result, Fault>((done) => new Execution(spec, source, caller, { done }).start())
      return Effect.map(run, toReply)
    })

const returned = closed("The connection has been given back.")

/** Holds one connection to the primary while `use` runs. */
export const withConnection = <A, E>(
  target: Target,
  use: (ask: Ask, connection: PooledConnection) => Effect.Effect<A, E>
): Effect.Effect<A, E | Fault> =>
  withCaller((caller) => {
    const held = new HeldConnection(target, target.pool, caller, { needsPrimary: true })
    return Effect.ensuring(
      Effect.flatMap(held.acquire, (connection) => use(askOn(target, held), connection)),
      Effect.sync(() => held.end(returned))
    )
  })
