// Sends the user's statements on one connection. It runs on callbacks, since this path is hot.
import type { Driver } from "@effect-fanout/core/internal"
import { toColumns } from "../wire/columns.js"
import type { Callback, Command } from "../wire/mysql2.js"
import { checkExecutions, checkText } from "../wire/packetLimit.js"
import { guardParameterTypes } from "../wire/parameterTypes.js"
import type { Peer } from "../wire/peer.js"
import type { Result } from "../wire/result.js"
import { countReturned } from "../wire/returning.js"
import { boundBySize } from "../wire/statementCache.js"
import { forText, forUnprepared } from "../wire/values.js"
import type { Sink, Wire } from "../wire/wire.js"

export type Done = (reply: Driver.Reply) => void

export interface Options {
  readonly peer: Peer | undefined
  readonly prepared: boolean
  /** A proxy that reads the protocol may take only one command at a time. */
  readonly pipelines: boolean
  /** The configuration makes every transaction READ ONLY, so no other server would take a write either. */
  readonly readOnly: boolean
  readonly markOf: (schema: string) => string
  /** The named lock that the link must go on holding. */
  readonly lock: string | undefined
}

const queryInterrupted = 1317
const tooManyPlaceholders = 1390
const tooManyStatements = 1461
const readOnlyTransaction = 1792
const maxPlaceholders = 65_535
const pipelineDepth = 32
/** How often a question is asked, when KILLs meant for the statement before keep hitting it. */
const attempts = 10

export class Sender {
  /** Ends each prepared statement's text. See `makeSchemaMarks`. */
  mark = ""
  /** The wire holds the password. Unlike `private`, `#` keeps it out of a session or a query that is printed. */
  readonly #wire: Wire
  private readonly maxPacket: number
  /** Unlike other statements, this one leaves the warnings of the one before. Some hosts refuse its LIMIT. */
  private flagsQuery = "SHOW WARNINGS LIMIT 0"

  constructor(
    wire: Wire,
    private readonly options: Options
  ) {
    this.#wire = wire
    this.maxPacket = options.peer?.maxPacket ?? Infinity
    checkExecutions(wire.connection, this.maxPacket)
    boundBySize(wire.connection)
    if (wire.flavor !== "mariadb") guardParameterTypes(wire.connection)
  }

  send(request: Driver.Request, done: Done, sink?: Sink, onAnswer?: () => void): void {
    const bound = request.prepared && this.options.prepared && request.params.length <= maxPlaceholders
    this.pipeline(request.pipelined === true && this.options.pipelines)
    this.dispatch(request, bound, done, sink, onAnswer)
  }

  private dispatch(request: Driver.Request, bound: boolean, done: Done, sink?: Sink, onAnswer?: () => void): void {
    const wire = this.#wire
    let command: Command | undefined
    let count: ((result: Result) => Result) | undefined
    wire.run(
      (callback) => {
        const nested = request.nested === true && !wire.connection.config.nestTables
        command = this.start(request, bound, nested, callback)
        if (request.columns !== undefined) {
          command.once("fields", (fields) => request.columns?.(toColumns(fields, nested)))
        }
        if (wire.flavor === "mariadb" && request.facts.returnsChangedRows) count = countReturned(request.facts, command)
        return command
      },
      (reply) => {
        // Only a prepare that failed is sent again. A procedure can fail with the same numbers after it has written.
        if (reply._tag === "Failure" && bound && command?.statement === undefined && this.fallsBack(reply)) {
          return this.dispatch(request, false, done, sink, onAnswer)
        }
        onAnswer?.()
        if (reply._tag === "Failure") return this.failed(request, reply, done)
        if (reply.schema !== undefined) this.mark = this.options.markOf(reply.schema)
        this.finish(request, count === undefined ? reply : count(reply), done)
      },
      sink
    )
  }

  private start(request: Driver.Request, bound: boolean, nested: boolean, callback: Callback): Command {
    const { connection } = this.#wire
    const { datesAsText, prepared, rowsAsArray } = request
    const values = request.params as Array<never>
    const sql = bound
      ? request.sql + this.mark
      : connection.format(request.sql, values.map(prepared ? forText : forUnprepared))
    checkText(connection, sql, bound, this.maxPacket)
    // Given an object, mysql2 copies it in a way that costs a twentieth of a point read.
    if (bound && !nested && !rowsAsArray && !datesAsText && !connection.config.rowsAsArray) {
      return connection.execute(sql, values, callback) as never
    }
    // The `nestTables` of the configuration would leave the arrays empty.
    const nesting = (nested || (rowsAsArray && request.nested !== true)) && { nestTables: nested }
    const shape = { rowsAsArray, ...nesting, ...(datesAsText && { dateStrings: true }) }
    return (
      bound ? connection.execute({ sql, values, ...shape }, callback) : connection.query({ sql, ...shape }, callback)
    ) as never
  }

  /** As an option of the login, mysql2's pipelining would turn LOAD DATA LOCAL off. Only reads get it here. */
  private pipeline(on: boolean): void {
    const { connection, isBusy } = this.#wire
    connection.config.pipelining = on ? pipelineDepth : 0
    if (!on || isBusy) return
    // mysql2 writes the first read at once and its siblings a tick later. The cork makes one write of them all.
    const { stream } = connection
    stream.cork()
    process.nextTick(() => process.nextTick(() => stream.uncork()))
  }

  private fallsBack({ errno }: Driver.Failure): boolean {
    // The room that this makes lets a statement that is in use take the place of an old one.
    if (errno === tooManyStatements) this.#wire.connection._statements.evict(1)
    return errno === tooManyStatements || errno === tooManyPlaceholders
  }

  private failed(request: Driver.Request, failure: Driver.Failure, done: Done): void {
    const answer = {
      ...failure,
      ...(this.options.peer?.relays === true && { relayed: true }),
      ...(this.options.readOnly && failure.errno === readOnlyTransaction && { lasting: true })
    }
    // An error carries no status flags, though it can end a transaction or leave one open. A pipelined read does neither.
    if (answer.fate !== "answered" || request.pipelined === true) return done(answer)
    this.follow(undefined, answer, () => this.finish(request, answer, done), done, attempts)
  }

  private finish(request: Driver.Request, reply: Driver.Reply, done: Done): void {
    const { lock } = this.options
    if (lock === undefined || !request.facts.releasesAllLocks) return done(reply)
    this.follow(`DO GET_LOCK('${lock}', 0)`, reply, () => done(reply), done, attempts)
  }

  /** Runs a statement of our own before `reply` is given. By default it is the one that fetches the flags. */
  private follow(sql: string | undefined, reply: Driver.Reply, next: () => void, done: Done, left: number): void {
    const wire = this.#wire
    wire.run(
      (callback) => wire.connection.query(sql ?? this.flagsQuery, callback),
      (own) => {
        if (own._tag === "Result") return next()
        const interrupted = own.errno === queryInterrupted
        const refused = own.fate === "answered" && !interrupted && sql === undefined && this.flagsQuery !== "DO 0"
        if (refused) this.flagsQuery = "DO 0"
        if ((interrupted || refused) && left > 1) return this.follow(sql, reply, next, done, left - 1)
        // The link is of no use now, but the reply stands. It follows `onLost`.
        wire.fail({ ...own, fate: "lost" })
        process.nextTick(done, own.code === "CONNECTION_CLOSED" ? { ...own, fate: "lost" } : reply)
      }
    )
  }
}
