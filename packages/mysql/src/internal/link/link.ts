import type { Driver } from "@effect-fanout/core"
import { Effect } from "effect"
import { constVoid } from "effect/Function"
import { randomUUID } from "node:crypto"
import type { EventEmitter } from "node:events"
import { toColumns } from "../wire/columns.js"
import type { KillConnections } from "../kill/killConnections.js"
import { lost, withholdText } from "../wire/failure.js"
import type { Part } from "../wire/result.js"
import { makeSchemaMarks } from "./schemaMarks.js"
import type { Settings } from "../config/settings.js"
import { noSchema, type Session, setUp, useSchema } from "./setup.js"
import { forText, forUnprepared } from "../wire/values.js"
import { makeValve } from "../wire/valve.js"
import { type Callback, type Sink, Wire } from "../wire/wire.js"

type Done = (reply: Driver.Reply) => void

const inTransactionFlag = 1
const autocommitFlag = 2
const queryInterrupted = 1317
/** How often the flags are asked for, when KILLs meant for the statement before keep hitting the question. */
const refreshAttempts = 10

const notConnected = (): Driver.Failure => lost("CONNECTION_CLOSED", "The connection is not open.")

/** A pooled connection. Its statements run on callbacks, since that path is hot. */
export class Link implements Driver.Link {
  // These two hold the password. Unlike `private`, `#` keeps them out of a session or a query that is printed.
  readonly #settings: Settings
  #wire: Wire | undefined
  private session: Session | undefined
  private closed = false
  private unwatch = constVoid
  /** The named lock by which a KILL finds this link's thread. */
  private readonly lock: string | undefined
  private readonly markOf: (schema: string) => string
  private mark = ""

  constructor(
    settings: Settings,
    private readonly controls: KillConnections | undefined,
    private readonly onLost: () => void
  ) {
    this.#settings = settings
    this.lock = controls && `fanout:${randomUUID()}`
    this.markOf = makeSchemaMarks(settings.connection.database, settings.connection.maxPreparedStatements)
  }

  get id(): number {
    return this.session?.thread ?? 0
  }

  get inTransaction(): boolean {
    return ((this.#wire?.connection.serverStatus ?? 0) & inTransactionFlag) !== 0
  }

  get autocommit(): boolean {
    return ((this.#wire?.connection.serverStatus ?? autocommitFlag) & autocommitFlag) !== 0
  }

  readonly connect: Effect.Effect<void, Driver.Failure> = Effect.gen(this, function* () {
    if (this.controls !== undefined) yield* this.controls.ready
    if (this.closed) return yield* Effect.fail(notConnected())
    const wire = yield* Wire.open(this.#settings.connection, (wire) => {
      this.#wire = wire
      if (this.closed) wire.close()
    })
    const session = yield* setUp(wire, this.#settings, this.lock)
    if (wire.failure !== undefined) return yield* Effect.fail(wire.failure)
    this.session = session
    if (this.controls && session.server) this.unwatch = this.controls.watch(session.server)
    wire.onLost = () => {
      this.unwatch()
      this.onLost()
    }
  }).pipe(
    Effect.mapError((failure): Driver.Failure => ({ ...failure, fate: "lost" })),
    Effect.onError(() => Effect.sync(() => this.close()))
  )

  readonly ping: Effect.Effect<void, Driver.Failure> = this.onWire((wire) =>
    wire.call((done) => wire.connection.ping(done))
  )

  readonly reset: Effect.Effect<void, Driver.Failure> = this.onWire((wire) =>
    wire
      .call((done) => wire.connection.reset(done))
      .pipe(
        Effect.andThen(() => setUp(wire, this.#settings, this.lock, this.session)),
        Effect.map(() => void (this.mark = "")),
        // A session that is half set up may lack its lock or its schema.
        Effect.catchAll((failure) => this.abandon(wire, failure))
      )
  )

  use(schema: string | undefined): Effect.Effect<void, Driver.Failure> {
    const name = schema ?? this.#settings.connection.database
    return this.onWire((wire) =>
      name === undefined
        ? this.abandon(wire, noSchema())
        : Effect.flatMap(wire.script([useSchema(name)]), ({ failure }) =>
            failure ? Effect.fail(failure) : Effect.sync(() => void (this.mark = this.markOf(name)))
          )
    )
  }

  send(request: Driver.Request, done: Done, overflow: () => void): void {
    if (request.maxRows === Infinity) return this.dispatch(request, done, undefined)
    const parts: Array<Part> = []
    let room = request.maxRows
    const row = (row: unknown, rows: Array<unknown>) => {
      if (--room >= 0) rows.push(row)
      else if (room === -1) {
        for (const part of parts) if (Array.isArray(part)) part.length = 0
        overflow()
      }
    }
    this.dispatch(request, done, { parts, row })
  }

  stream(request: Driver.Request, done: Done, row: (row: unknown) => void): Driver.Flow {
    const valve = this.#wire && makeValve(this.#wire)
    this.dispatch(request, done, { parts: [], row }, () => valve?.remove())
    return valve ?? { pause: constVoid, resume: constVoid }
  }

  kill(target: "query" | "connection"): Effect.Effect<Driver.KillResult> {
    return Effect.suspend(() => {
      const { controls, lock, session } = this
      return controls && lock && session?.server
        ? controls.kill({ server: session.server, thread: session.thread, lock }, target)
        : Effect.succeed("refused")
    })
  }

  close(): void {
    this.closed = true
    this.unwatch()
    this.#wire?.close()
  }

  private dispatch(request: Driver.Request, done: Done, sink: Sink | undefined, onAnswer?: () => void): void {
    const wire = this.#wire
    if (wire === undefined) return process.nextTick(done, { ...notConnected(), fate: "unsent" })
    wire.run(
      (callback) => {
        const nested = request.nested === true && !this.#settings.connection.nestTables
        const command = this.start(wire, request, nested, callback)
        if (request.columns !== undefined)
          command.once("fields", (fields) => request.columns?.(toColumns(fields, nested)))
        return command
      },
      (reply) => {
        onAnswer?.()
        if (reply._tag === "Failure" && request.params.length > 0) withholdText(reply)
        if (reply._tag === "Result") {
          if (reply.schema !== undefined) this.mark = this.markOf(reply.schema)
        } else if (reply.fate === "answered") return this.refresh(wire, reply, done, refreshAttempts)
        done(reply)
      },
      sink
    )
  }

  private start({ connection }: Wire, request: Driver.Request, nested: boolean, callback: Callback): EventEmitter {
    const { prepared, rowsAsArray, sql } = request
    const values = request.params as Array<never>
    const shape = nested ? { rowsAsArray, nestTables: true } : { rowsAsArray }
    if (!prepared || !this.#settings.prepared) {
      return connection.query({ sql, values: values.map(prepared ? forText : forUnprepared), ...shape }, callback)
    }
    // Given an object, mysql2 copies it in a way that costs a twentieth of a point read.
    return nested || rowsAsArray || connection.config.rowsAsArray
      ? connection.execute({ sql: sql + this.mark, values, ...shape }, callback)
      : connection.execute(sql + this.mark, values, callback)
  }

  /** An error carries no status flags, though it can end a transaction or leave one open. `DO 0` fetches them. */
  private refresh(wire: Wire, answer: Driver.Failure, done: Done, attempts: number): void {
    wire.run(
      (callback) => wire.connection.query("DO 0", callback),
      (reply) => {
        if (reply._tag === "Result") return done(answer)
        if (reply.errno === queryInterrupted && attempts > 1) return this.refresh(wire, answer, done, attempts - 1)
        // The link is of no use without its flags, but the answer stands. It follows `onLost`.
        wire.fail({ ...reply, fate: "lost" })
        process.nextTick(done, this.closed ? { ...reply, fate: "lost" } : answer)
      }
    )
  }

  private onWire(use: (wire: Wire) => Effect.Effect<void, Driver.Failure>): Effect.Effect<void, Driver.Failure> {
    return Effect.suspend(() => (this.#wire === undefined ? Effect.fail(notConnected()) : use(this.#wire)))
  }

  /** Gives the link up, and fails once `onLost` has been called. */
  private abandon(wire: Wire, failure: Driver.Failure): Effect.Effect<never, Driver.Failure> {
    return Effect.async((resume) => {
      const reason = { ...failure, fate: "lost" } as const
      wire.fail(reason)
      process.nextTick(resume, Effect.fail(reason))
    })
  }
}
