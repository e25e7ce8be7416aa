// The two simulations: what each generates, how it is played, and what must hold.
import type { FakeServer } from "@effect-fanout/core/testing"
import type { Effect, FastCheck } from "effect"
import { measures } from "./coverage.js"
import type { Evidence } from "./evidence.js"
import * as FleetOracles from "./fleet/oracles.js"
import * as FleetPlay from "./fleet/play.js"
import * as FleetScenario from "./fleet/scenario.js"
import { scenario } from "./generate.js"
import type { Journal } from "./journal.js"
import { promises } from "./oracles/index.js"
import { play } from "./play.js"
import type { Scenario } from "./scenario.js"

export interface Seeded {
  readonly seed: number
}

export interface Recorded {
  readonly journal: Journal
  readonly logs: ReadonlyArray<ReadonlyArray<FakeServer.Event>>
}

export type SimulationName = "pool" | "fleet"

export interface Simulation<S extends Seeded, E extends Recorded> {
  readonly name: SimulationName
  /** What its oracles check, for the report. */
  readonly checks: string
  readonly scenario: FastCheck.Arbitrary<S>
  readonly play: (scenario: S) => Effect.Effect<E>
  /** Each adds to the journal the promises that it finds broken. */
  readonly oracles: ReadonlyArray<(evidence: E) => void>
  readonly measures: Readonly<Record<string, (evidence: E) => number>>
}

export const pool: Simulation<Scenario, Evidence> = {
  name: "pool",
  checks: "P1-P11 and P13",
  scenario,
  play,
  oracles: promises,
  measures
}

export const fleet: Simulation<FleetScenario.Scenario, FleetPlay.Evidence> = {
  name: "fleet",
  checks: "The promises of clusters and shards",
  scenario: FleetScenario.scenario,
  play: FleetPlay.play,
  oracles: FleetOracles.oracles,
  measures: FleetOracles.measures
}

/** For callers that hand a simulation's scenarios and evidence only to itself. */
export const simulations = { pool, fleet } as unknown as Readonly<Record<SimulationName, Simulation<Seeded, Recorded>>>
