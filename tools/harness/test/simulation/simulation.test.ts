import { describe, expect, it } from "@effect/vitest"
import { Effect } from "effect"
import { measures } from "../../src/simulation/coverage.js"
import type { Evidence } from "../../src/simulation/evidence.js"
import * as Report from "../../src/simulation/report.js"
import { judge, type Options, scenarioOf, seedOf, simulate } from "../../src/simulation/simulate.js"
import { fleet, pool, type SimulationName, simulations } from "../../src/simulation/simulations.js"

const run = (options: Options, name: SimulationName = "pool") =>
  Effect.catchTag(simulate(simulations[name], options), "Broken", (broken) =>
    Effect.dieMessage(Report.failure(broken, options))
  )

/** The ledger's ids do not come from Effect's Random, which two processes might seed alike. */
const withoutRandomIds = (event: object) => JSON.stringify(event).replace(/[0-9a-f]{32}'/g, "'")

describe("P1-P11 and P13 hold under generated programs and faults", () => {
  it.live("on TestClock", () =>
    Effect.gen(function* () {
      const covered = yield* run({ clock: "test", seed: 1, runs: 150 })
      expect(covered["KILLs that struck"]).toBeGreaterThan(30)
    })
  )

  it.live("on the virtual clock, in runs that reach every kind of fault", () =>
    Effect.gen(function* () {
      const covered = yield* run({ clock: "virtual", seed: 2, runs: 800 })
      expect(Object.keys(measures).filter((name) => !covered[name])).toEqual([])
    })
  )
})

describe("clusters and shards keep their promises under generated programs and failovers", () => {
  it.live("on the virtual clock, in runs that reach every kind of fault", () =>
    Effect.gen(function* () {
      const covered = yield* run({ clock: "virtual", seed: 1, runs: 100 }, "fleet")
      expect(Object.keys(fleet.measures).filter((name) => !covered[name])).toEqual([])
    })
  )
})

describe("the simulation", () => {
  it.live.each(["test", "virtual"] as const)("plays a seed the same way twice on the %s clock", (clock) =>
    Effect.gen(function* () {
      const logs = Effect.forEach(
        Array.from({ length: 20 }, (_, index) => scenarioOf(pool, seedOf(3, index))),
        (scenario) =>
          Effect.map(judge(pool, scenario, clock), ({ evidence }) =>
            (evidence?.logs.flat() ?? []).map(withoutRandomIds)
          ),
        { concurrency: "unbounded" }
      )
      const first = yield* logs
      expect(first.flat().length).toBeGreaterThan(200)
      expect(yield* logs).toEqual(first)
    })
  )

  it.live("shrinks a failure, and replays it from the seed that it prints", () =>
    Effect.gen(function* () {
      const noSavepoints = ({ journal, sent }: Evidence) =>
        journal.expect("P8", !sent.some(({ sql }) => sql.startsWith("SAVEPOINT")), "a savepoint was set")
      const options = { clock: "virtual", seed: 4, runs: 200 } as const
      const broken = yield* Effect.flip(simulate({ ...pool, oracles: [noSavepoints] }, options))
      expect(JSON.stringify(broken.scenario).length).toBeLessThan(JSON.stringify(scenarioOf(pool, broken.seed)).length)
      expect(Report.failure(broken, options)).toContain(`--seed ${broken.seed} --runs 1`)
      const again = yield* Effect.flip(
        simulate({ ...pool, oracles: [noSavepoints] }, { ...options, seed: broken.seed, runs: 1 })
      )
      expect([again.run, again.scenario]).toEqual([1, broken.scenario])
    })
  )
})
