// What must be done on a connection before statements can be planned. Mostly that is nothing.
import type { Driver } from "@effect-fanout/core/internal"
import { Effect } from "effect"
import { constVoid } from "effect/Function"
import { isRefusal } from "../wire/failure.js"
import { observe, type Tally } from "../wire/resultEnds.js"
import type { Wire } from "../wire/wire.js"
import { describe } from "./describe.js"
import type { Outgoing } from "./exchange.js"
import type { Planner } from "./planner.js"

/** The next step, or `undefined` if they are ready. `tally` gets what the server's trackers report on the way. */
export const groundworkFor = (
  statements: ReadonlyArray<Outgoing>,
  planner: Planner,
  wire: Wire
): ((tally: Tally) => Effect.Effect<void, Driver.Failure>) | undefined => {
  const tables = planner.unknownTables(statements)
  if (tables.length > 0) {
    return () =>
      Effect.map(describe(wire, tables, planner.canPrepare), (found) =>
        tables.forEach((table, at) => planner.learn(table, found[at]))
      )
  }
  const change = planner.zoneChangeFor(statements)
  if (change === undefined) return undefined
  const sql = `SET time_zone = ${wire.connection.escape(change.setting)}`
  return (tally) =>
    Effect.matchEffect(
      wire.call((done) => observe(wire.connection.query(sql, done) as never, { tally, resultEnded: constVoid })),
      {
        onSuccess: () => Effect.sync(() => planner.zoneChanged(change.zone)),
        onFailure: (failure) =>
          isRefusal(failure) ? Effect.sync(() => planner.zoneChanged(undefined)) : Effect.fail(failure)
      }
    )
}
