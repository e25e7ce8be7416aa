// Lets a visitor spoil a panel. The fault is put into the panel's SQL, so it happens on the real server.
import { Statement } from "@effect/sql"
import { Effect, Schema } from "effect"

export const modes = ["ok", "slow", "broken", "garbled"] as const

const Mode = Schema.optional(Schema.Literal(...modes))

/** The page's query string. */
export const Faults = Schema.Struct({ revenue: Mode, orders: Mode, stock: Mode, sellers: Mode, ratings: Mode })
export type Faults = typeof Faults.Type

export const spoil = <A, E, R>(panel: Effect.Effect<A, E, R>, mode: Faults[keyof Faults]): Effect.Effect<A, E, R> =>
  mode === undefined || mode === "ok"
    ? panel
    : Statement.withTransformer(panel, (query, sql) =>
        Effect.succeed(
          {
            slow: sql`SELECT panel.* FROM (SELECT SLEEP(30)) AS pause, (${query}) AS panel`,
            broken: sql`SELECT missing_column FROM (${query}) AS panel`,
            garbled: sql`SELECT 1 AS surprise FROM (${query}) AS panel`
          }[mode]
        )
      )
