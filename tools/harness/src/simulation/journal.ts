// What the callers did and were told. The oracles hold this against the servers' own record.
import { type DeadlineExceeded, type Diagnosis, SqlError, type Verdict, type Work } from "@effect-fanout/core"
import * as Stock from "@effect/sql/SqlError"
import { Cause, type Clock, Effect, Exit, FiberId, Option } from "effect"
import { causeOf } from "../edition.js"
import type { Policy, Sql, Step, Target, Trouble } from "./scenario.js"

/** `defect` is a throw, a defect or a hang, which no promise allows. The other words are promises of clusters and shards. */
export type Promised =
  | `P${1 | 2 | 3 | 4 | 5 | 6 | 7 | 8 | 9 | 10 | 11 | 13}`
  | "defect"
  | "diagnosis"
  | "primary"
  | "position"
  | "shard"
  | "recovery"

export interface Violation {
  readonly promise: Promised
  readonly message: string
}

export interface Place {
  /** Every block around it, outermost first. */
  readonly around: ReadonlyArray<Block>
  /** Those that wait for it. A fork leaves them behind. */
  readonly owners: ReadonlyArray<Block>
  /** Those that can stop it. A finalizer leaves them behind too. */
  readonly stoppers: ReadonlyArray<Block>
}

export const outside: Place = { around: [], owners: [], stoppers: [] }

export interface Timed {
  readonly id: number
  readonly place: Place
  startedAt?: number
  endedAt?: number
  exit?: Exit.Exit<unknown, unknown>
}

/** A step that holds other steps. */
export interface Block extends Timed {
  readonly step: Step
  /** When its own time is up. */
  dueAt?: number
  /** The soonest that it may give up. It differs from `dueAt` only in a fork or a finalizer. */
  soonestAt?: number
  /** When the last finalizer in it ended. Only those may make it late. */
  excusedUntil?: number
  /** Set for a transaction once DDL in it has reached the server. */
  ranDdl?: boolean
  /** What the body of a transaction failed with. */
  bodyError?: unknown
  /** Set for a `db.once`. Its result is the `id` of the block whose body ran. */
  key?: string
}

/** One statement. Its `id` is its only value, and comes back in its rows or as its `insertId`. */
export interface Call extends Timed {
  readonly on: Target
  readonly sql: Sql
  trouble: Trouble
  readonly policy: Required<Policy>
  /** The transactions of its own database that it is in, outermost first. */
  readonly levels: ReadonlyArray<Block>
  session?: number
  /** Set for a statement of a batch. */
  batch?: true
  /** For a replica read, which attempt it is, from 1. */
  hedge?: number
  /** Whether it is a branch of a fan-out, which errors then name by its `id`. */
  named?: boolean
  /** For a stream: the rows that the consumer got, the most it got at once, and how many it wanted. */
  stream?: { readonly got: Array<unknown>; largestChunk: number; readonly take: number | null }
  /** The session, transaction or statement that had last left state on its connection, if no reset came between. */
  leftBy?: unknown
  readonly verdicts: Array<Verdict<unknown>>
}

export interface Told {
  readonly work: Work
  verdict?: Verdict
  diagnosis?: Diagnosis.Diagnosis
}

/** A `DeadlineExceeded`, and the block that it first came out of. */
export interface Expiry {
  readonly block: Block
  readonly at: number
  readonly error: DeadlineExceeded
  readonly works: ReadonlyArray<Told>
}

/** The end of a call whose caller left without an answer. */
export const untold: Exit.Exit<never> = Exit.interrupt(FiberId.none)

/** The typed error of an exit, as `Database.refine` would give it. */
export const errorOf = (exit: Exit.Exit<unknown, unknown> | undefined): unknown => {
  const error = exit?._tag === "Failure" ? Option.getOrUndefined(Cause.failureOption(exit.cause)) : undefined
  return error instanceof Stock.SqlError && !(error instanceof SqlError) ? causeOf(error) : error
}

export const inside = ({ around, owners, stoppers }: Place, block: Block): Place => ({
  around: [...around, block],
  owners: [...owners, block],
  stoppers: [...stoppers, block]
})

/** `tenant` is a schema of `first`, and shares its transactions. */
export const levelsOf = (place: Place, on: Target): ReadonlyArray<Block> =>
  place.around.filter(({ step }) => step._tag === "transaction" && (step.on === "second") === (on === "second"))

/** The id of the session or the transaction that has the call's connection, or else its own. */
export const borrowerOf = ({ id, levels, session }: Call): number => session ?? levels[0]?.id ?? id

export class Journal {
  readonly calls = new Map<number, Call>()
  readonly blocks: Array<Block> = []
  /** By a list that each error has of its own, since Effect wraps an error that passes through a span. */
  readonly expiries = new Map<object, Expiry>()
  /** The ids that errors have carried, each with what `db.resolve` then said of it. */
  readonly resolutions = new Map<string, Array<Verdict>>()
  readonly violations: Array<Violation> = []
  private ids = 0

  constructor(private readonly clock: Clock.Clock) {}

  get now(): number {
    return this.clock.unsafeCurrentTimeMillis()
  }

  nextId(): number {
    return ++this.ids
  }

  block(step: Step, place: Place): Block {
    const block = { id: this.nextId(), step, place }
    this.blocks.push(block)
    return block
  }

  expect(promise: Promised, holds: boolean, message: string): void {
    if (!holds) this.violations.push({ promise, message })
  }

  /** Notes when an effect starts, and when and how it ends. */
  watch<A, E, R>(timed: Timed, effect: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> {
    const start = Effect.suspend(() => {
      timed.startedAt = this.now
      return effect
    })
    return Effect.onExit(start, (exit) => Effect.sync(() => this.end(timed, exit)))
  }

  end(timed: Timed, exit: Exit.Exit<unknown, unknown>): void {
    timed.endedAt ??= this.now
    timed.exit ??= exit
  }
}
