// A statement's rows as a Stream. The socket is paused while the consumer is behind.
import { Effect, Exit, type Scope, Stream } from "effect"
import { whenLive, withCaller } from "../deadline/caller.js"
import type { Source } from "./checkout.js"
import { type QueryInput, spanAttributes, spanOptions, toSpec, transformed } from "./queryInput.js"
import type { Fault } from "../outcome/errors.js"
import { fromBatches } from "../host/streams.js"
import { Execution, type ExecutionExit, type Spec } from "./execution.js"
import { sourceFor } from "./target.js"
import * as Host from "../host/fibers.js"

const bufferedRows = 512

/** The next rows, or `undefined` at the end. */
export type Batch = ReadonlyArray<object> | undefined

export class Reader {
  private execution: Execution | undefined
  private rows: Array<object> = []
  private exit: ExecutionExit | undefined
  private wake: (() => void) | undefined

  constructor(
    private readonly spec: Spec,
    private readonly source: Source | undefined,
    /** How many rows may wait before the socket is paused. */
    private readonly room: number
  ) {}

  /** The statement starts at the first pull, since the scope's acquisition is out of a deadline's reach. */
  readonly pull: Effect.Effect<Batch, Fault> = withCaller((caller) => {
    if (this.execution === undefined) {
      const source = this.source ?? sourceFor(this.spec.target, caller.context)
      this.execution = new Execution(this.spec, source, caller, {
        row: (row) => this.add(row),
        done: (exit) => this.end(exit)
      })
      this.execution.start()
    }
    const filled = Effect.async<void>((resume) => {
      if (this.rows.length > 0 || this.exit !== undefined) resume(Effect.void)
      else this.wake = () => resume(Effect.void)
    })
    return Effect.zipRight(
      filled,
      whenLive(caller, () => this.take())
    )
  })

  /** The rows that have arrived, if any. It does not look at the deadline. */
  poll(): Batch {
    const rows = this.rows
    if (rows.length === 0) return undefined
    this.rows = []
    if (rows.length >= this.room) this.execution?.flow?.resume()
    return this.spec.transform?.(rows) ?? rows
  }

  /** It does not wait for the clean-up, since nothing can interrupt a Stream that has begun to close. */
  close(): void {
    this.rows = []
    if (this.exit === undefined) this.execution?.abandon()
  }

  private take(): Effect.Effect<Batch, Fault> {
    const rows = this.poll()
    if (rows !== undefined) return Effect.succeed(rows)
    return this.exit === undefined ? this.pull : Exit.as(this.exit, undefined)
  }

  private add(row: unknown): void {
    const { rows } = this
    // V8 does not inline a push here.
    rows[rows.length] = row as object
    if (rows.length === this.room) this.execution?.flow?.pause()
    this.signal()
  }

  private end(exit: ExecutionExit): void {
    this.exit = exit
    this.signal()
  }

  private signal(): void {
    const wake = this.wake
    this.wake = undefined
    wake?.()
  }
}

const makeReader = (spec: Spec, source: Source | undefined, room: number): Effect.Effect<Reader, never, Scope.Scope> =>
  Effect.acquireRelease(
    Effect.sync(() => new Reader(spec, source, room)),
    (reader) => Effect.sync(() => reader.close())
  )

/** A reader of a declared statement, whose span lasts as long as the scope. */
export const readerOf = (input: QueryInput, room: number): Effect.Effect<Reader, Fault, Scope.Scope> =>
  Effect.gen(function* () {
    const span = yield* Effect.makeSpanScoped("sql.execute", spanOptions)
    const spec = yield* Effect.flatMap(transformed(input, span), (one) => Host.fromEither(toSpec(one)))
    for (const [key, value] of Object.entries(spanAttributes(spec, "executeStream"))) span.attribute(key, value)
    return yield* makeReader({ ...spec, request: { ...spec.request, maxRows: Infinity } }, undefined, room)
  })

export { fromBatches }

const toStream = (reader: Effect.Effect<Reader, Fault, Scope.Scope>): Stream.Stream<object, Fault> =>
  Stream.unwrapScoped(Effect.map(reader, ({ pull }) => fromBatches(pull)))

export const rowStream = (spec: Spec, source?: Source): Stream.Stream<object, Fault> =>
  toStream(makeReader(spec, source, bufferedRows))

export const streamOf = (input: QueryInput): Stream.Stream<object, Fault> => toStream(readerOf(input, bufferedRows))
