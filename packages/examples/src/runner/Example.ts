// What the runner asks of an example. The program that a user would copy is in programs/, and knows none of this.
import type { Reactivity } from "@effect/experimental/Reactivity"
import { Database, Deadline, type Timeline } from "@effect-fanout/core"
import { Mysql } from "@effect-fanout/mysql"
import { Effect, type Scope } from "effect"
import { isDeepStrictEqual } from "node:util"
import type { Captions } from "../report/lanes.js"

export type Cell = string | number | boolean | null | undefined

/** What an example computed. */
export interface Findings {
  readonly columns: ReadonlyArray<string>
  readonly rows: ReadonlyArray<ReadonlyArray<Cell>>
  readonly checks: Readonly<Record<string, boolean>>
  /** More facts for metrics.json. */
  readonly details?: Readonly<Record<string, unknown>>
  readonly captions?: Captions
  /** From `versionOf`. */
  readonly serverVersion: string
}

/** What the runner lends to an example. */
export interface Stage {
  /** Only what goes through `timeline.record` is counted and drawn, which keeps the set-up out of the picture. */
  readonly timeline: Timeline.Timeline
  /** The server that the scenarios share. It may be the user's own, so it gets TEMPORARY tables only. */
  readonly server: Effect.Effect<Mysql.Options, Error>
}

export interface Example {
  readonly name: string
  /** A sentence or two above the report. */
  readonly about: string
  /** Whether it starts throwaway servers, and leaves `Stage.server` alone. */
  readonly ownServers: boolean
  readonly run: (stage: Stage) => Effect.Effect<Findings, Error, Scope.Scope | Reactivity>
}

export const versionOf = (db: Database.Database): Effect.Effect<string, Error> =>
  db.query(db`SELECT VERSION() AS version`).pipe(
    Effect.map(([row]) => String(row?.version)),
    Deadline.within("2 seconds")
  )

/** An example that runs on the shared server. */
export const scenario = (spec: {
  readonly name: string
  readonly about: string
  readonly config?: Mysql.Options
  readonly run: (
    timeline: Timeline.Timeline
  ) => Effect.Effect<Omit<Findings, "serverVersion">, Error, Database.Database | Scope.Scope>
}): Example => ({
  name: spec.name,
  about: spec.about,
  ownServers: false,
  run: Effect.fn(function* ({ server, timeline }) {
    const db = yield* Mysql.make({ ...(yield* server), ...spec.config })
    const serverVersion = yield* versionOf(db)
    return { ...(yield* Effect.provideService(spec.run(timeline), Database.Database, db)), serverVersion }
  })
})

/** A table of labelled values, with a check of each against what it should be, and then the other checks. */
export const labelled = (
  values: ReadonlyArray<readonly [label: string, actual: Cell, expected: Cell]>,
  checks: Findings["checks"]
): Pick<Findings, "columns" | "rows" | "checks"> => ({
  columns: ["label", "value"],
  rows: values.map(([label, actual]) => [label, actual]),
  checks: {
    ...Object.fromEntries(
      values.map(([label, actual, expected]) => [`${label}: ${expected}`, isDeepStrictEqual(actual, expected)])
    ),
    ...checks
  }
})

/** How many events have this tag, on one connection or on all. */
export const count = (
  events: ReadonlyArray<Timeline.Event>,
  tag: Timeline.Event["_tag"],
  connection?: number
): number =>
  events.filter((event) => event._tag === tag && (connection === undefined || event.connection === connection)).length
