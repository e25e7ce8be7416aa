// More callers than a pool can serve, so that the queue's policy for overload comes into play.
import type { Caller, Crowd, Sql, Step } from "./scenario.js"

/** The callers of a crowd. Those without a deadline are cut off only by the simulation's own patience. */
export const callersOf = ({ delay, every, members, rounds }: Crowd): ReadonlyArray<Caller> =>
  Array.from({ length: rounds }, () => members)
    .flat()
    .map(({ pipeline, tenant, width, within, writes }, index) => {
      const text = writes ? "insert" : "select"
      const sql: Sql = { text, via: "declared", delay, rows: 1, troubles: [], cleanup: null, pipeline }
      const steps = Array.from({ length: width }, (): Step => ({ _tag: "statement", on: "first", sql }))
      const body: Step = { _tag: "fanout", mode: "all", within, concurrency: null, steps }
      return { at: index * every, step: tenant === null ? body : { _tag: "tenant", name: tenant, body } }
    })

/** How long one connection would take over all of it. */
export const workOf = ({ delay, members, rounds }: Crowd): number =>
  rounds * delay * members.reduce((sum, { width }) => sum + width, 0)
