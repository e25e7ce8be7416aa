// Sends the user's statements on one connection. It runs on callbacks, since this path is hot.
import type { Driver } from "@effect-fanout/core/internal"
import { constVoid } from "effect/Function"
import { toColumns } from "../wire/columns.js"
import type { Callback, Command } from "../wire/mysql2.js"
import { checkExecutions, checkText } from "../wire/packetLimit.js"
import { guardParameterTypes } from "../wire/parameterTypes.js"
import type { Peer } from "../wire/peer.js"
import type { Result } from "../wire/result.js"
import { observe, Tally } from "../wire/resultEnds.js"
import { boundBySize } from "../wire/statementCache.js"
import { forText, forUnprepared } from "../wire/values.js"
import type { Wire } from "../wire/wire.js"
import { Exchange, type Outgoing } from "./exchange.js"
import { InsertIdGuard } from "./insertId.js"

export type Done = (reply: Driver.Reply) => void

export interface Options {
  readonly peer: Peer | undefined
  readonly prepared: boolean
  /** The host takes several statements in one text. */
  readonly joins: boolean
  readonly effectsQuery: string | undefined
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
/** How often a question is asked, when KILLs meant for the statement before keep hitting it. */
const attempts = 10

/** In bytes. Past this, one more round trip is a small part of the time. */
const longestJoined = 2 ** 22

interface Joined {
  readonly sql: string
  readonly count: number
  /** The request that says how rows are decoded. */
  readonly shape: Driver.Request
}

const haveSameShape = (a: Driver.Request, b: Driver.Request): boolean =>
  a.rowsAsArray === b.rowsAsArray && !a.datesAsText === !b.datesAsText && !a.nested === !b.nested

export class Sender {
  readonly insertId: InsertIdGuard = new InsertIdGuard()
  /** The status flags of the reply that is being given, if they are not the connection's latest. */
  status: number | undefined
  private gathered: Array<Outgoing> | undefined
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

  together(sends: () => void): void {
    if (this.gathered !== undefined) return sends()
    const gathered: Array<Outgoing> = (this.gathered = [])
    sends()
    this.gathered = undefined
    if (gathered.length > 0) this.sendAll(gathered)
  }

  send(statement: Outgoing): void {
    if (this.gathered === undefined) this.sendAll([statement])
    else this.gathered.push(statement)
  }

  private sendAll(given: ReadonlyArray<Outgoing>): void {
    const statements = this.insertId.guard(given)
    const [{ request }] = statements as [Outgoing]
    const joined = statements.length > 1 && this.options.joins ? this.join(statements) : undefined
    const bound = request.prepared && this.options.prepared && request.params.length <= maxPlaceholders
    this.dispatch(statements, joined, bound && joined === undefined)
  }

  /** The first statements as one text, as many as fit. `undefined` if that is only one. */
  private join(statements: ReadonlyArray<Outgoing>): Joined | undefined {
    let [sql, count] = ["", 0]
    let shape: Driver.Request | undefined
    for (const { request, sink } of statements) {
      const { looksLikeRead, parts, returnsChangedRows, runsOthers, tail } = request.facts
      const givesRows = looksLikeRead || returnsChangedRows || runsOthers || parts !== undefined
      const fits = sink === undefined && !(givesRows && shape !== undefined && !haveSameShape(shape, request))
      const text = fits ? this.toText(request) : undefined
      if (text === undefined || (sql.length + text.length) * 3 >= Math.min(this.maxPacket, longestJoined)) break
      if (givesRows) shape ??= request
      sql += (count++ === 0 ? "" : "; ") + (tail ? text.slice(0, -tail) : text)
      if (tail === undefined) break
    }
    return count > 1 ? { sql, count, shape: shape ?? (statements[0] as Outgoing).request } : undefined
  }

  /** The request with its values written in, or `undefined` if it must go by itself. */
  private toText(request: Driver.Request): string | undefined {
    try {
      return this.format(request)
    } catch {
      return undefined
    }
  }

  private format({ params, prepared, sql }: Driver.Request): string {
    return this.#wire.connection.format(sql, params.map(prepared ? forText : forUnprepared))
  }

  private dispatch(statements: ReadonlyArray<Outgoing>, joined: Joined | undefined, bound: boolean): void {
    const wire = this.#wire
    const first = statements[0] as Outgoing
    const request = joined?.shape ?? first.request
    const nested = request.nested === true && !wire.connection.config.nestTables
    const exchange = new Exchange(statements, joined?.count ?? 1, nested, this.answerEarly)
    let command: Command | undefined
    wire.run(
      (callback) => {
        const sql = joined?.sql ?? (bound ? request.sql + this.mark : this.format(request))
        observe((command = this.start(sql, request, bound, nested, callback)), exchange)
        if (request.columns !== undefined && joined === undefined) {
          command.once("fields", (fields) => request.columns?.(toColumns(fields, nested)))
        }
        return command
      },
      (reply) => {
        // Only a prepare that failed is sent again. A procedure can fail with the same numbers after it has written.
        if (reply._tag === "Failure" && bound && command?.statement === undefined && this.fallsBack(reply)) {
          return this.dispatch(statements, undefined, false)
        }
        const { current } = exchange
        const done: Done = (last) => {
          this.insertId.note(current.request, last)
          exchange.dismissOthers(last)
          current.done(last)
        }
        current.onAnswer?.(reply)
        if (reply._tag === "Failure") return this.failed(current.request, reply, exchange.tally, done)
        const result = exchange.resultOf(reply)
        if (result.schema !== undefined) this.mark = this.options.markOf(result.schema)
        this.finish(current.request, result, done)
      },
      first.sink
    )
  }

  /** Later statements of the text may have changed the connection's flags by now. */
  private readonly answerEarly = ({ done, request }: Outgoing, result: Result, status: number): void => {
    if (result.schema !== undefined) this.mark = this.options.markOf(result.schema)
    this.insertId.note(request, result)
    this.status = status
    done(result)
    this.status = undefined
  }

  private start(sql: string, request: Driver.Request, bound: boolean, nested: boolean, callback: Callback): Command {
    const { connection } = this.#wire
    const { datesAsText, rowsAsArray } = request
    const values = request.params as Array<never>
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

  private fallsBack({ errno }: Driver.Failure): boolean {
    // The room that this makes lets a statement that is in use take the place of an old one.
    if (errno === tooManyStatements) this.#wire.connection._statements.evict(1)
    return errno === tooManyStatements || errno === tooManyPlaceholders
  }

  private failed(request: Driver.Request, failure: Driver.Failure, tally: Tally, done: Done): void {
    const answer = {
      ...failure,
      ...(this.options.peer?.relays === true && { relayed: true }),
      ...(this.options.readOnly && failure.errno === readOnlyTransaction && { lasting: true })
    }
    // An error carries no status flags, though it can end a transaction or leave one open.
    if (answer.fate !== "answered") return done(answer)
    const next = () => this.finish(request, { ...answer, effects: tally.effects }, done)
    // A procedure may have begun the transaction anew before it failed, which the flags alone do not show.
    this.follow(request.facts.runsOthers ? this.options.effectsQuery : undefined, answer, next, done, tally)
  }

  private finish(request: Driver.Request, reply: Driver.Reply, done: Done): void {
    const { lock } = this.options
    if (lock === undefined || !request.facts.releasesAllLocks) return done(reply)
    this.follow(`DO GET_LOCK('${lock}', 0)`, reply, () => done(reply), done, new Tally())
  }

  /** Runs a statement of our own before `reply` is given. By default it is the one that fetches the flags. */
  private follow(
    sql: string | undefined,
    reply: Driver.Reply,
    next: () => void,
    done: Done,
    tally: Tally,
    left = attempts
  ): void {
    const wire = this.#wire
    wire.run(
      (callback) =>
        observe(wire.connection.query(sql ?? this.flagsQuery, callback) as never, { tally, resultEnded: constVoid }),
      (own) => {
        if (own._tag === "Result") return next()
        const interrupted = own.errno === queryInterrupted
        const refused = own.fate === "answered" && !interrupted && sql === undefined && this.flagsQuery !== "DO 0"
        if (refused) this.flagsQuery = "DO 0"
        if ((interrupted || refused) && left > 1) return this.follow(sql, reply, next, done, tally, left - 1)
        // The link is of no use now, but the reply stands. It follows `onLost`.
        wire.fail({ ...own, fate: "lost" })
        process.nextTick(done, own.code === "CONNECTION_CLOSED" ? { ...own, fate: "lost" } : reply)
      }
    )
  }
}
