import type { Driver } from "@effect-fanout/core/internal"
import { Effect } from "effect"
import { constVoid } from "effect/Function"
import * as Mysql2 from "mysql2"
import { isIP } from "node:net"
import { classify, failure, lost, neverSent } from "./failure.js"
import type { Callback, Command, Connection, Greeting, PreparedStatement } from "./mysql2.js"
import { type Part, partsOf, type Result, summarize } from "./result.js"

/** Outside this directory, a command is only something to hand back to it. */
export type { Callback, Command }

type Reply = Result | Driver.Failure
type Done = (reply: Reply) => void

interface Pending {
  readonly done: Done
}

/** Takes a reply piece by piece. `row` decides whether a row is kept in `rows`, which is the last of `parts`. */
export interface Sink {
  readonly parts: Array<Part>
  /** How many rows it has been given. */
  count?: number
  readonly row: (row: unknown, rows: Array<unknown>) => void
}

/** The results of a script's statements up to the one that failed, if one did. */
export interface Transcript {
  readonly parts: ReadonlyArray<Part>
  readonly failure: Driver.Failure | undefined
}

/** The driver reads its own rows in one way, whatever decoding the user has configured. */
export const plainRows: Omit<Mysql2.QueryOptions, "sql"> = {
  rowsAsArray: true,
  nestTables: false,
  typeCast: (_: unknown, next: () => unknown) => next()
}

/**
 * One mysql2 connection, whose commands are answered in order. mysql2 may throw, call back at once, twice or never.
 * Here every command ends exactly once, in a later tick and outside mysql2's parser.
 */
export class Wire {
  readonly connection: Connection
  /** Why it can no longer be used. */
  failure: Driver.Failure | undefined
  greeting: Greeting = { connectionId: 0, serverVersion: "" }
  /** Known once the server has named its version. */
  flavor: Driver.Flavor | undefined
  private readonly pending: Array<Pending> = []
  /** Called once if the connection dies, but not after `close`. */
  onLost: () => void = constVoid

  /** Connects and logs in. The wire is closed if that fails or is interrupted; `own` is given it first. */
  static open(options: Mysql2.ConnectionOptions, own: (wire: Wire) => void): Effect.Effect<Wire, Driver.Failure> {
    return Effect.async((resume) => {
      let wire: Wire
      try {
        wire = new Wire(options)
      } catch (error) {
        return resume(Effect.fail({ ...failure("lost", error), lasting: true }))
      }
      const pending = {
        done: (reply: Reply) => resume(reply._tag === "Failure" ? Effect.fail(reply) : Effect.succeed(wire))
      }
      wire.pending.push(pending)
      wire.connection.once("connect", (greeting: Greeting) => {
        wire.greeting = greeting
        process.nextTick(() => wire.settle(pending, summarize(undefined, [])))
      })
      own(wire)
      return Effect.sync(() => wire.close())
    })
  }

  private constructor(options: Mysql2.ConnectionOptions) {
    this.connection = Mysql2.createConnection(options) as Connection
    // mysql2 does not tell TLS of an IP address, so Node would check the certificate against "localhost".
    const { host = "", socketPath } = options
    if (socketPath === undefined && isIP(host) !== 0) Object.assign(this.connection.stream, { _host: host })
    this.connection.on("error", (error) => this.fail(failure("lost", error)))
  }

  /** Ends the connection as lost. The news waits a tick, so that an answer which came just before is still given. */
  fail(reason: Driver.Failure): void {
    if (this.failure !== undefined) return
    this.failure = reason
    // mysql2's own destroy() only half closes, and waits for a peer that may be silent.
    this.connection.stream.destroy()
    process.nextTick(() => {
      this.onLost()
      for (const { done } of this.pending.splice(0)) done(reason)
    })
  }

  close(): void {
    const pending = this.pending.splice(0)
    this.onLost = constVoid
    // Without COM_QUIT the server counts an aborted client, and MariaDB logs a warning. Nothing waits for it to arrive.
    if (pending.length === 0 && this.failure === undefined) this.connection.end()
    this.fail(lost("CONNECTION_CLOSED", "The client closed the connection."))
    for (const { done } of pending) process.nextTick(done, this.failure)
  }

  /** The flags of the server's latest reply. See `statusFlags`. */
  get status(): number {
    return this.connection.serverStatus ?? 0
  }

  get speaksUtf8(): boolean {
    return this.connection.clientEncoding === "utf8"
  }

  get isBusy(): boolean {
    return this.pending.length > 0
  }

  private settle(pending: Pending, reply: Reply): void {
    const index = this.pending.indexOf(pending)
    if (index === -1) return
    if (index === 0) this.pending.shift()
    else this.pending.splice(index, 1)
    pending.done(reply)
  }

  /** Starts a command. `start` may throw if it has sent nothing. */
  run(start: (callback: Callback) => unknown, done: Done, sink?: Sink): void {
    if (this.failure !== undefined) return process.nextTick(done, neverSent(this.failure))
    const pending = { done }
    this.pending.push(pending)
    let command: Command | undefined
    let starting = true
    const callback: Callback = (error, raw, fields) => {
      if (!error) return this.settle(pending, summarize(raw, partsOf(raw, fields)))
      // A command that fails in its first step has written nothing. After a prepare, that step is in a later tick.
      const unsent = starting || (command?.next !== undefined && command.next === command.start)
      const reply = classify(error, !unsent, this.flavor)
      if (reply.fate === "lost") this.fail(reply)
      else process.nextTick(() => this.settle(pending, reply))
    }
    try {
      command = start(callback) as Command | undefined
    } catch (error) {
      callback(error)
    }
    starting = false
    if (sink !== undefined && command !== undefined) this.divert(command, sink)
  }

  /** Gives the sink each row, where the command would add it to its result. */
  private divert(command: Command, sink: Sink): void {
    let count = 0
    command.on("fields", (fields: unknown) => {
      const part = command._rows.at(-1) as Part
      sink.parts.push(part)
      if (fields === undefined) return
      command._currentRows = {
        push: (row) => {
          sink.count = ++count
          if (this.failure === undefined) sink.row(row, part as Array<unknown>)
        }
      }
    })
  }

  /** Runs a command that gives no result, such as a ping. */
  call(start: (callback: (error: unknown) => void) => unknown): Effect.Effect<void, Driver.Failure> {
    return Effect.async((resume) =>
      this.run(
        (callback) => start((error) => callback(error)),
        (reply) => resume(reply._tag === "Failure" ? Effect.fail(reply) : Effect.void)
      )
    )
  }

  /** The columns of a SELECT. With `prepares`, it is not run. */
  fieldsOf(sql: string, prepares: boolean): Effect.Effect<ReadonlyArray<Mysql2.FieldPacket>, Driver.Failure> {
    let found: ReadonlyArray<Mysql2.FieldPacket> = []
    const asked = this.call((done) =>
      prepares
        ? this.connection.prepare(sql, (error, statement) => {
            if (error) return done(error)
            found = (statement as unknown as PreparedStatement).columns
            statement.close()
            process.nextTick(done)
          })
        : this.connection.query(sql, (error, _, fields) => {
            found = fields
            done(error)
          })
    )
    return Effect.map(asked, () => found)
  }

  /** Runs the driver's own statements in one round trip. The server stops at the first that fails. */
  script(statements: ReadonlyArray<string>): Effect.Effect<Transcript> {
    return Effect.async((resume) => {
      const parts: Array<Part> = []
      this.run(
        (callback) => this.connection.query({ sql: statements.join("; "), ...plainRows }, callback),
        (reply) => resume(Effect.succeed({ parts, failure: reply._tag === "Failure" ? reply : undefined })),
        { parts, row: (row, rows) => rows.push(row) }
      )
    })
  }

  /** Like `script`, with a round trip for each statement. */
  oneByOne(statements: ReadonlyArray<string>): Effect.Effect<Transcript> {
    return Effect.gen(this, function* () {
      const parts: Array<Part> = []
      for (const statement of statements) {
        const step = yield* this.script([statement])
        parts.push(...step.parts)
        if (step.failure !== undefined) return { parts, failure: step.failure }
      }
      return { parts, failure: undefined }
    })
  }
}
