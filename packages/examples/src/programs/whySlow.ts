import { Deadline, type Diagnosis, type Rejected } from "@effect-fanout/core"
import { Effect } from "effect"

/** What an operator would do about each cause. */
export const advice = (why: Diagnosis.Diagnosis): string => {
  switch (why._tag) {
    case "RowLock":
      return why.blocker?.span === undefined
        ? `End the transaction that locks ${why.table}: KILL ${why.blocker?.connection ?? "its connection"}.`
        : `Shorten "${why.blocker.span.name}", which still locks ${why.table} after ${why.blocker.statement}.`
    case "MetadataLock":
      return "Find the migration or the LOCK TABLES in SHOW PROCESSLIST, and move it to a quiet hour."
    case "PoolBusy": {
      const holders = why.holders.map(({ kind, span }) => `the ${kind} in "${span?.name}"`)
      return `Raise maxConnections, or shorten ${holders.join(" and ")}.`
    }
    case "Working":
      return `EXPLAIN it, and add an index. The server was at "${why.state}".`
    case "Unknown":
      return why.message
  }
}

export interface Late {
  readonly statement: string | undefined
  readonly why: Diagnosis.Diagnosis
}

/** Runs an effect under a deadline. If that passes, it says what was late, and why. */
export const whySlow = <A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<ReadonlyArray<Late>, Rejected, R> =>
  Deadline.within(Effect.as(Effect.orDie(effect), []), "300 millis").pipe(
    Effect.catchTag("DeadlineExceeded", ({ unfinished }) =>
      Effect.forEach(unfinished, ({ diagnosis, statement }) => Effect.map(diagnosis, (why) => ({ statement, why })))
    )
  )
