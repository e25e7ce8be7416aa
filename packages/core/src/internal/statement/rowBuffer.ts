// A statement's rows as a Stream. The socket is paused while the consumer is behind.
import { Effect, Exit, type Scope, Stream } from "effect"
import { Rejected } from "../../Errors.js"
import { whenLive, withCaller } from "../deadline/caller.js"
import type { Running } from "../host/fibers.js"
import * as HostSql from "../host/sql.js"
import { fromBatches } from "../host/streams.js"
import { tracingOf } from "../host/telemetry.js"
import type { Fault } from "../outcome/errors.js"
import type { TransformRows } from "../outcome/verdict.js"
import type { Execution, ExecutionExit, Listener, RowSink } from "./execution.js"
import { prepare, type Prepared, type QueryInput, transformed } from "./queryInput.js"
import { spanOptions } from "./spans.js"

/** How much may wait before the socket is paused. */
export interface Room {
  readonly rows: number
  readonly bytes: number
}

const megabyte = 2 ** 20
const roomForOne: Room = { rows: 512, bytes: 4 * megabyte }
/** While another statement waits for its connection, a stream reads ahead so that the wait can end. */
const roomWhenCrowded: Room = { rows: Infinity, bytes: 16 * megabyte }
/** What a row costs in memory beyond its bytes on the wire. */
const rowOverhead = 64

const sizeOf = (value: unknown): number => {
  if (typeof value === "string") return value.length
  if (ArrayBuffer.isView(value)) return value.byteLength
  if (typeof value !== "object" || value === null) return 8
  return Object.values(value).reduce((sum: number, one) => sum + sizeOf(one), 0)
}

/** The next rows, or `undefined` at the end. */
export type Batch = ReadonlyArray<object> | undefined

export class Reader implements RowSink {
  paused = false
  private execution: Execution | undefined
  private readonly transform: TransformRows
  private rows: Array<object> = []
  /** The bytes that have arrived, and that had when the buffer was last emptied. */
  private received = 0
  private taken = 0
  private consumer: Running | undefined
  private exit: ExecutionExit | undefined
  private wake: (() => void) | undefined

  constructor(
    private readonly prepared: Prepared,
    private room: Room
  ) {
    this.transform = prepared.spec.transform
  }

  /** The statement starts at the first pull, since the scope's acquisition is out of a deadline's reach. */
  readonly pull: Effect.Effect<Batch, Fault> = withCaller((caller) => {
    this.consumer = caller.fiber
    if (this.execution === undefined) {
      const listener: Listener = { rows: this, done: (exit) => this.end(exit) }
      this.execution = this.prepared.toExecution(caller, listener)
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

  /** Whether its statement has had a connection. */
  get sent(): boolean {
    return this.execution?.sent === true
  }

  /** The rows that have arrived, if any. It does not look at the deadline. */
  poll(): Batch {
    const { rows } = this
    if (rows.length === 0) return undefined
    this.rows = []
    this.taken = this.received
    this.resume()
    return this.transform?.(rows) ?? rows
  }

  /** It does not wait for the clean-up, since nothing can interrupt a Stream that has begun to close. */
  close(): void {
    this.rows = []
    if (this.exit === undefined) this.execution?.abandon()
  }

  add(row: unknown): void {
    const { room, rows } = this
    const flow = this.execution?.flow
    // V8 does not inline a push here.
    rows[rows.length] = row as object
    this.received = flow?.bytesReceived ?? this.received + sizeOf(row)
    const full = rows.length >= room.rows || this.received - this.taken + rows.length * rowOverhead >= room.bytes
    if (full && !this.paused) {
      this.paused = true
      flow?.pause()
      this.reportStall()
    }
    this.signal()
  }

  crowd(): void {
    if (this.room === roomWhenCrowded) return this.reportStall()
    this.room = roomWhenCrowded
    this.resume()
  }

  /** A consumer that is waiting for rows will empty the buffer by itself. */
  private reportStall(): void {
    if (!this.paused || this.room !== roomWhenCrowded || this.wake !== undefined || this.consumer === undefined) return
    this.execution?.source.stalled?.(this.consumer)
  }

  private resume(): void {
    if (!this.paused) return
    this.paused = false
    this.execution?.flow?.resume()
  }

  private take(): Effect.Effect<Batch, Fault> {
    const rows = this.poll()
    if (rows !== undefined) return Effect.succeed(rows)
    return this.exit === undefined ? this.pull : Exit.map(this.exit, () => undefined)
  }

  private end(exit: ExecutionExit): void {
    this.exit = exit
    this.signal()
  }

  private signal(): void {
    const { wake } = this
    this.wake = undefined
    wake?.()
  }
}

/** A reader whose span lasts as long as the scope. */
export const readerOf = (input: QueryInput, room: Room): Effect.Effect<Reader, Fault, Scope.Scope> =>
  withCaller((caller) =>
    Effect.gen(function* () {
      const seen = input.route === undefined && (caller.trace ?? HostSql.transformerOf(caller.fiber)) !== undefined
      const name = seen ? tracingOf(caller.fiber).statementName(input.view.target.attributes) : undefined
      const span = name === undefined ? undefined : yield* Effect.makeSpanScoped(name, spanOptions)
      const changed = span === undefined ? input : yield* transformed(input, caller, span)
      const prepared = prepare({ ...changed, method: "executeStream" }, caller, span)
      if (prepared instanceof Rejected) return yield* Effect.fail(prepared)
      return yield* Effect.acquireRelease(
        Effect.sync(() => new Reader(prepared, room)),
        (reader) => Effect.sync(() => reader.close())
      )
    })
  )

export const streamOf = (input: QueryInput): Stream.Stream<object, Fault> =>
  Stream.unwrapScoped(Effect.map(readerOf(input, roomForOne), ({ pull }) => fromBatches(pull)))
