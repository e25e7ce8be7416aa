import * as Reactivity from "@effect/experimental/Reactivity"
import { expect, it } from "@effect/vitest"
import { Effect } from "effect"
import { audit } from "../src/failover/audit.js"
import { report } from "../src/failover/report.js"
import { soak } from "../src/failover/soak.js"
import { replication } from "../src/failover/topology.js"

it.scopedLive("holds through a switchover, a kill and a pause", () =>
  Effect.gen(function* () {
    const result = yield* soak(yield* replication(undefined), { seed: 1, failovers: 3, calm: 500 })
    expect(Object.values(result.breaches).flat()).toEqual([])
    expect(result.load.reads.get("from a replica")).toBeGreaterThan(0)
    expect(report(result)).toMatch(/1 × switchover.*\n.*1 × kill.*\n.*1 × pause/)
  }).pipe(Effect.provide(Reactivity.layer))
)

it.each([
  [[], "write", "unknown", 1, 1],
  [["twice"], "once", "applied", 2, 2],
  [["verdict"], "write", "applied", 0, 0],
  [["verdict"], "write", "notApplied", 1, 1],
  [["verdict"], "transaction", "applied", 1, 1],
  [["unknown"], "transaction", "unknown", 2, 2],
  [["diverged"], "write", "applied", 1, 0]
] as const)("finds %j in a %s that is called %s, with %i and %i rows", (found, shape, said, primary, replica) => {
  const rows = [primary, replica].map((count) => new Map([[0, count]]))
  const breaches = audit({ claims: [{ said, shape }], isGroup: true, rows, staleReads: [] })
  expect(Object.entries(breaches).flatMap(([check, cases]) => (cases.length > 0 ? check : []))).toEqual(found)
})
