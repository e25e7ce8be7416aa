// Turns the steps that send one statement into effects.
import { Cleanup, type Database, type Replicas, type Session } from "@effect-fanout/core"
import type { Statement } from "@effect/sql/Statement"
import { Chunk, Effect, Exit, Stream } from "effect"
import { type Call, type Journal, levelsOf, type Place, untold } from "./journal.js"
import type { Policy, Pool, Sql, Step, Target, Trouble } from "./scenario.js"
import type { Row } from "./servers.js"

/** What a program runs on. */
export interface World {
  readonly journal: Journal
  readonly pool: Pool
  readonly databases: Readonly<Record<Target, Database.Database>>
  readonly replicas: Replicas.Replicas
  /** Starts work that no caller waits for. It is interrupted when the callers are. */
  readonly background: (effect: Effect.Effect<unknown, unknown>) => Effect.Effect<void>
  /** Like `background`, for work that is under none of the caller's deadlines and transactions. */
  readonly apart: (effect: Effect.Effect<unknown>) => Effect.Effect<void>
  /** Waits in the background for something that must come, such as a verdict. */
  readonly collect: <A>(effect: Effect.Effect<A>, keep: (value: A) => void) => Effect.Effect<void>
}

export const toCleanup = ({ _tag, budget }: Policy): Cleanup.Cleanup => Cleanup[_tag](budget)

/** The errors that can hide a write that took effect, and those that can take a whole transaction with them. */
const plausible = { applied: [3100, 1030], rolledBack: [1205, 1213] }

/** Leaves out what no real server does, when several troubles meet. */
const troubleOf = ({ text, troubles, via }: Sql): Trouble => {
  const { outcome, transactional, ...rest }: Trouble = Object.assign({}, ...troubles)
  const fits =
    outcome !== undefined && (text === "insert" || text === "ddl") && plausible[outcome].includes(rest.error ?? 0)
  return { ...rest, ...(fits && { outcome }), ...(transactional === false && via !== "atomic" && { transactional }) }
}

export const makeCall = (world: World, on: Target, wanted: Sql, place: Place, session?: number): Call => {
  const { journal, pool } = world
  const levels = session === undefined ? levelsOf(place, on) : []
  // The program keeps its own side of the promises: it leaves a transaction's control to the library, and declares
  // `atomic` only what is.
  const text = levels.length > 0 && (wanted.text === "begin" || wanted.text === "autocommit") ? "insert" : wanted.text
  const via = wanted.via === "atomic" && text !== "insert" ? "declared" : wanted.via
  const sql = { ...wanted, text, via, cleanup: via === "plain" ? null : wanted.cleanup }
  const trouble = troubleOf(sql)
  const policy = { budget: pool.cleanupBudget, ...(sql.cleanup ?? pool.cleanup) }
  const call: Call = { id: journal.nextId(), place, on, sql, trouble, policy, levels, verdicts: [] }
  if (session !== undefined) call.session = session
  journal.calls.set(call.id, call)
  return call
}

export const statementOf = ({ databases }: World, { id, on, sql }: Call): Statement<object> => {
  const texts = {
    select: "SELECT * FROM t WHERE id = ?",
    insert: "INSERT INTO t VALUES (?)",
    ddl: "ALTER TABLE t COMMENT ?",
    // Only the server knows that this one sets a variable, as through a trigger.
    variable: "DO ?",
    begin: "BEGIN /* ? */",
    autocommit: "SET autocommit = 0 /* ? */"
  }
  return databases[on].unsafe(texts[sql.text], [id])
}

export const optionsOf = ({ sql }: Call): Session.SendOptions => ({
  atomic: sql.via === "atomic",
  cleanup: sql.cleanup === null ? undefined : toCleanup(sql.cleanup)
})

/** Nothing is wrapped around it, so that a fan-out can run it without a fiber. */
export const bare = (world: World, call: Call): Effect.Effect<unknown, unknown> => {
  const [db, statement] = [world.databases[call.on], statementOf(world, call)]
  if (call.sql.via === "plain") return statement.raw
  if (call.sql.text !== "select") return db.write(statement, optionsOf(call))
  return db.query(statement, { cleanup: optionsOf(call).cleanup, pipeline: call.sql.pipeline || undefined })
}

/** Each replica gets a call of its own, and the answer goes to the one whose rows it holds. */
export const hedged = (
  world: World,
  { after, first, second }: Extract<Step, { _tag: "hedge" }>,
  place: Place
): Effect.Effect<unknown, unknown> => {
  const { databases, journal, replicas } = world
  const calls: Array<Call> = []
  const ask = (db: Database.Database) => {
    const [on, sql] = db === databases.first ? (["first", first] as const) : (["second", second] as const)
    journal.expect("P6", !calls.some((call) => call.on === on), `a hedged read asked ${on} twice`)
    // It runs outside any transaction.
    const call = makeCall(world, on, { ...sql, via: "declared" }, { ...place, around: [] })
    call.hedge = calls.push(call)
    return db.query(statementOf(world, call), { cleanup: optionsOf(call).cleanup })
  }
  const conclude = (exit: Exit.Exit<ReadonlyArray<object>, unknown>) => {
    const winner = Exit.isSuccess(exit)
      ? calls.find(({ id }) => id === (exit.value[0] as Row | undefined)?.id)
      : undefined
    journal.expect(
      "P2",
      Exit.isFailure(exit) || winner !== undefined,
      "a hedged read gave rows that it did not ask for"
    )
    for (const call of calls) journal.end(call, call === winner ? exit : untold)
  }
  return Effect.onExit(replicas.read(ask, { hedgeAfter: after }), (exit) => Effect.sync(() => conclude(exit)))
}

export const streamed = (
  world: World,
  { on, pace, sql, take }: Extract<Step, { _tag: "stream" }>,
  place: Place
): Effect.Effect<unknown, unknown> => {
  const call = makeCall(world, on, sql, place)
  const seen: Call["stream"] = (call.stream = { got: [], largestChunk: 0, take })
  const statement = statementOf(world, call)
  const rows: Stream.Stream<object, unknown> =
    call.sql.via === "plain" ? statement.stream : world.databases[on].stream(statement, optionsOf(call))
  const consume = (chunk: Chunk.Chunk<object>) => {
    seen.largestChunk = Math.max(seen.largestChunk, Chunk.size(chunk))
    seen.got.push(...chunk)
    return pace === 0 ? Effect.void : Effect.sleep(pace)
  }
  const run = Stream.runForEachChunk(take === null ? rows : Stream.take(rows, take), consume)
  return world.journal.watch(call, Effect.as(run, seen.got))
}
