// Sends the user's statements on one connection. It runs on callbacks, since this path is hot.
import type { Driver } from "@effect-fanout/core/internal"
import { Effect } from "effect"
import { constVoid } from "effect/Function"
import { toColumns } from "../wire/columns.js"
import { isRefusal, neverSent } from "../wire/failure.js"
import { checkExecutions, oversized } from "../wire/packetLimit.js"
import { guardParameterTypes } from "../wire/parameterTypes.js"
import type { Peer } from "../wire/peer.js"
import type { Result } from "../wire/result.js"
import { observe, Tally } from "../wire/resultEnds.js"
import { readTimestampsIn } from "../wire/rowReader.js"
import { boundBySize, closeOldest, wasPrepared } from "../wire/statementCache.js"
import { type Callback, type Command, plainRows, type Wire } from "../wire/wire.js"
import { canRepeat, Exchange, type Outgoing } from "./exchange.js"
import { groundworkFor } from "./groundwork.js"
import { Leftovers } from "./leftovers.js"
import type { Plan, Planner } from "./planner.js"
import { Rollbacks, rollbacksQuery } from "./rollbacks.js"
import { faultIn } from "./warnings.js"

export type Done = (reply: Driver.Reply) => void

export interface Options {
  readonly peer: Peer | undefined
  readonly planner: Planner
  /** The host takes several statements in one text. */
  readonly joins: boolean
  readonly effectsQuery: string | undefined
  readonly ownsVariables: boolean
  /** The configuration makes every transaction READ ONLY, so no other server would take a write either. */
  readonly readOnly: boolean
  readonly markOf: (schema: string) => string
  /** The named lock that the link must go on holding. */
  readonly lock: string | undefined
}

const cannotBePrepared = 1295
const queryInterrupted = 1317
const tooManyPlaceholders = 1390
const tooManyStatements = 1461
const readOnlyTransaction = 1792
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
  readonly leftovers: Leftovers
  /** The status flags of the reply that is being given, if they are not the connection's latest. */
  status: number | undefined
  private gathered: Array<Outgoing> | undefined
  readonly planner: Planner
  /** The wire holds the password. Unlike `private`, `#` keeps it out of a session or a query that is printed. */
  readonly #wire: Wire
  private readonly rollbacks: Rollbacks
  private readonly maxPacket: number
  /** Unlike other statements, this one leaves the warnings of the one before. Some hosts refuse its LIMIT. */
  private flagsQuery = "SHOW WARNINGS LIMIT 0"

  constructor(
    wire: Wire,
    private readonly options: Options
  ) {
    this.#wire = wire
    this.planner = options.planner
    this.leftovers = new Leftovers(options.ownsVariables)
    this.rollbacks = new Rollbacks(wire, options.effectsQuery !== undefined)
    this.maxPacket = options.peer?.maxPacket ?? Infinity
    checkExecutions(wire.connection, this.maxPacket)
    boundBySize(wire.connection)
    if (wire.flavor !== "mariadb") guardParameterTypes(wire.connection)
  }

  together(sends: () => void, heldUp?: () => void): void {
    if (this.gathered !== undefined) return sends()
    const gathered: Array<Outgoing> = (this.gathered = [])
    sends()
    this.gathered = undefined
    for (const statement of gathered) statement.heldUp = heldUp
    if (gathered.length > 0) this.sendAll(gathered)
  }

  send(statement: Outgoing): void {
    if (this.gathered === undefined) this.sendAll([statement])
    else this.gathered.push(statement)
  }

  /** `wrote` is news of the statement before these, which came with the reply to some groundwork. */
  private sendAll(given: ReadonlyArray<Outgoing>, wrote?: Driver.Effects["wrote"]): void {
    const groundwork = groundworkFor(given, this.planner, this.#wire) ?? this.rollbacks.groundworkFor(given)
    if (groundwork !== undefined) return this.afterGroundwork(groundwork, given, wrote)
    const clearing = this.leftovers.clearingFor(given)
    const statements = clearing === undefined ? given : [clearing, ...given]
    const joined = statements.length > 1 && this.options.joins ? this.join(statements) : undefined
    if (clearing !== undefined && joined === undefined) return this.afterGroundwork(this.alone(clearing), given, wrote)
    const exchange = this.dispatch(statements, joined)
    if (wrote !== undefined) exchange.tally.note({ wrote })
  }

  /** Were the statements behind it skipped, they would queue again, and on a busy pool find new leftovers each time. */
  private alone({ onAnswer, request }: Outgoing): () => Effect.Effect<void, Driver.Failure> {
    return () =>
      Effect.flatMap(this.#wire.script([request.sql]), ({ failure }) => {
        if (failure === undefined) return Effect.void
        onAnswer?.(failure)
        return isRefusal(failure) ? Effect.void : Effect.fail(failure)
      })
  }

  /** The fiber ends with the wire at the latest, since that ends every command. */
  private afterGroundwork(
    groundwork: (tally: Tally) => Effect.Effect<void, Driver.Failure>,
    statements: ReadonlyArray<Outgoing>,
    wrote: Driver.Effects["wrote"]
  ): void {
    const tally = new Tally()
    const onFailure = (failure: Driver.Failure) => {
      const exchange = new Exchange(statements, 1, false, this.answerEarly)
      this.answer(exchange, failure.fate === "lost" ? neverSent(failure) : failure)
    }
    statements[0]?.heldUp?.()
    const onSuccess = () => this.sendAll(statements, tally.effects?.wrote ?? wrote)
    // Callers' callbacks must not run in this fiber, which would swallow what they throw.
    Effect.runFork(
      Effect.match(groundwork(tally), {
        onFailure: (failure) => process.nextTick(onFailure, failure),
        onSuccess: () => process.nextTick(onSuccess)
      })
    )
  }

  /** The first statements as one text, as many as fit. `undefined` if that is only one. */
  private join(statements: ReadonlyArray<Outgoing>): Joined | undefined {
    let [sql, count] = ["", 0]
    let shape: Driver.Request | undefined
    for (const { request, sink } of statements) {
      const { looksLikeRead, parts, returnsChangedRows, runsOthers, tail } = request.facts
      const givesRows = looksLikeRead || returnsChangedRows || runsOthers || parts !== undefined
      const fits = sink === undefined && !(givesRows && shape !== undefined && !haveSameShape(shape, request))
      const text = fits ? this.planner.toText(request) : undefined
      if (text === undefined || (sql.length + text.length) * 3 >= Math.min(this.maxPacket, longestJoined)) break
      if (givesRows) shape ??= request
      sql += (count++ === 0 ? "" : "; ") + (tail ? text.slice(0, -tail) : text)
      if (tail === undefined || this.planner.mayWarn(request)) break
    }
    return count > 1 ? { sql, count, shape: shape ?? (statements[0] as Outgoing).request } : undefined
  }

  private plan(statement: Outgoing, force: "text" | undefined): Plan {
    const { connection } = this.#wire
    const { request } = statement
    const plan = this.planner.plan(statement, force)
    // Escaping makes a value longer, so it may still fit as a parameter.
    const mayShrink = force === undefined && plan.parameters === undefined && request.prepared
    const isTooLong = mayShrink && oversized(connection, plan.sql, false, this.maxPacket) !== undefined
    return isTooLong ? this.planner.plan(statement, "prepared") : plan
  }

  private dispatch(statements: ReadonlyArray<Outgoing>, joined: Joined | undefined, force?: "text"): Exchange {
    const wire = this.#wire
    const first = statements[0] as Outgoing
    const request = joined?.shape ?? first.request
    const nested = request.nested === true && !wire.connection.config.nestTables
    const exchange = new Exchange(statements, joined?.count ?? 1, nested, this.answerEarly, this.planner.isAmbiguous)
    let command: Command | undefined
    let isPrepared = false
    wire.run(
      (callback) => {
        const plan: Plan = joined ?? this.plan(first, force)
        isPrepared = plan.parameters !== undefined
        observe((command = this.start(plan, request, nested, callback)), exchange)
        const { driver, session } = this.planner.zones
        if (session !== driver) readTimestampsIn(session, command)
        if (request.columns !== undefined && joined === undefined) {
          command.once("fields", (fields) => request.columns?.(toColumns(fields, nested)))
        }
        return command
      },
      (reply) => {
        // Only a prepare that failed is sent again. A procedure can fail with the same numbers after it has written.
        if (reply._tag === "Failure" && isPrepared && !wasPrepared(command) && this.fallsBack(reply)) {
          return void this.dispatch(statements, undefined, "text")
        }
        if (this.mustRepeat(exchange, reply, isPrepared)) return this.sendAll(exchange.unanswered)
        this.answer(exchange, reply)
      },
      first.sink
    )
    return exchange
  }

  /** Whether a read must be sent again: prepared for a FLOAT, at an offset for a TIMESTAMP, or last for its warnings. */
  private mustRepeat(exchange: Exchange, reply: Result | Driver.Failure, isPrepared: boolean): boolean {
    const { current, hasAmbiguity, hasFloat, isHalted } = exchange
    if (reply._tag === "Failure" && !(isHalted && isRefusal(reply))) return false
    const wasRounded = hasFloat && !isPrepared && this.planner.noteDoubt(current.request, "isRounded")
    if (isHalted && !hasAmbiguity) this.planner.noteDoubt(current.request, "hasWarnings")
    return isHalted || ((wasRounded || hasAmbiguity) && canRepeat(current))
  }

  private answer(exchange: Exchange, reply: Result | Driver.Failure): void {
    const { current, tally } = exchange
    const { request } = current
    const done: Done = (last) => {
      this.leftovers.note(request, last)
      this.rollbacks.note(request, last)
      exchange.dismissOthers(last)
      current.done(last)
    }
    current.onAnswer?.(reply)
    const own = reply._tag === "Failure" ? reply : exchange.resultOf(reply)
    this.planner.note(request, own)
    if (own._tag === "Failure") return this.failed(request, own, tally, done)
    if (this.rollbacks.mustCount(request, own)) return this.countRollbacks(request, own, done)
    // A statement that may have written has been applied, and an error would say otherwise.
    if (own.warnings === 0 || request.facts.mayWrite || request.facts.readsLastResult)
      return this.finish(request, own, done)
    this.checkWarnings(current, own, done)
  }

  private countRollbacks(request: Driver.Request, result: Result, done: Done): void {
    const tally = new Tally()
    const judge = () => {
      result.effects = { ...result.effects, rolledBack: this.rollbacks.hasRolledBack(tally.parts.at(-1)) }
      this.finish(request, result, done)
    }
    this.follow(rollbacksQuery, result, judge, done, tally)
  }

  private checkWarnings({ request, sink }: Outgoing, result: Result, done: Done): void {
    const { planner } = this
    const tally = new Tally()
    const judge = () => {
      const isEmpty = Array.isArray(result.raw) && (sink?.count ?? result.raw.length) === 0
      const fault = faultIn(tally.parts.at(-1) as Array<unknown>, planner.usageOf(request), isEmpty)
      // The cause may be a column that has become text since it was looked up.
      if (fault !== undefined) planner.forgetTables()
      this.finish(request, fault === undefined ? result : { ...fault, effects: result.effects }, done)
    }
    planner.noteDoubt(request, "hasWarnings")
    // If the link is lost first, nobody can say that the rows are whole.
    this.follow("SHOW WARNINGS", result, judge, (reply) => done(this.#wire.failure ?? reply), tally)
  }

  /** Later statements of the text may have changed the connection's flags by now. */
  private readonly answerEarly = ({ done, request }: Outgoing, result: Result, status: number): void => {
    this.planner.note(request, result)
    if (result.warnings > 0) this.planner.noteDoubt(request, "hasWarnings")
    this.leftovers.note(request, result)
    this.rollbacks.note(request, result)
    this.status = status
    done(result)
    this.status = undefined
  }

  private start(
    { parameters, sql: text }: Plan,
    request: Driver.Request,
    nested: boolean,
    callback: Callback
  ): Command {
    const { connection } = this.#wire
    const { datesAsText, rowsAsArray } = request
    const { schema } = this.planner
    const values = parameters as Array<never> | undefined
    const sql = values === undefined || schema === undefined ? text : text + this.options.markOf(schema)
    const tooLarge = oversized(connection, sql, values !== undefined, this.maxPacket)
    if (tooLarge !== undefined) throw tooLarge
    // Given an object, mysql2 copies it in a way that costs a twentieth of a point read.
    if (!nested && !rowsAsArray && !datesAsText && !connection.config.rowsAsArray) {
      return (
        values === undefined ? connection.query(sql, callback) : connection.execute(sql, values, callback)
      ) as never
    }
    // The `nestTables` of the configuration would leave the arrays empty.
    const nesting = (nested || (rowsAsArray && request.nested !== true)) && { nestTables: nested }
    const shape = { rowsAsArray, ...nesting, ...(datesAsText && { dateStrings: true }) }
    return (
      values === undefined
        ? connection.query({ sql, ...shape }, callback)
        : connection.execute({ sql, values, ...shape }, callback)
    ) as never
  }

  private fallsBack({ errno }: Driver.Failure): boolean {
    // The room that this makes lets a statement that is in use take the place of an old one.
    if (errno === tooManyStatements) closeOldest(this.#wire.connection)
    return errno === tooManyStatements || errno === tooManyPlaceholders || errno === cannotBePrepared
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
        observe(wire.connection.query({ sql: sql ?? this.flagsQuery, ...plainRows }, callback) as never, {
          tally,
          resultEnded: constVoid
        }),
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
