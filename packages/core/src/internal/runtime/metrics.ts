import { type Context, Predicate, Record } from "effect"
import type { Diagnosis } from "../../Diagnosis.js"
import { type Attributes, boundariesOf, exponentialBoundaries, type Meter, meters } from "../host/telemetry.js"

export type CleanupResult = "drained" | "cancelled" | "closed" | "unconfirmed"

export interface PoolMetrics {
  readonly open: Meter
  readonly inUse: Meter
  readonly waiting: Meter
  readonly waits: Meter
  readonly shed: Meter
  readonly down: Meter
  readonly unknownOutcomes: Meter
  readonly cleanups: (result: CleanupResult) => Meter
  readonly diagnoses: (cause: Diagnosis["_tag"]) => Meter
  /** In seconds. Attributes that are `undefined` are left out. */
  readonly durations: (attributes: Attributes) => Meter
}

const waitBoundaries = exponentialBoundaries({ start: 0.25, factor: 2, count: 16 })
/** Those that OpenTelemetry advises. */
const durationBoundaries = boundariesOf([0.001, 0.005, 0.01, 0.05, 0.1, 0.5, 1, 5, 10])

export const poolMetrics = (context: Context.Context<never>, database: string): PoolMetrics => {
  const { counter, gauge, histogram } = meters(context, { database })
  const cleanups: Partial<Record<CleanupResult, Meter>> = {}
  const diagnoses: Partial<Record<Diagnosis["_tag"], Meter>> = {}
  return {
    open: gauge("fanout_pool_connections", "Connections that are open or opening"),
    inUse: gauge("fanout_pool_in_use", "Connections that a caller or a clean-up holds"),
    waiting: gauge("fanout_pool_waiting", "Statements that wait for a connection"),
    waits: histogram("fanout_pool_wait_milliseconds", "Waits for a connection", waitBoundaries),
    shed: counter("fanout_pool_shed", "Statements that were never sent because the pool was overloaded"),
    down: gauge("fanout_server_down", "1 while the server refuses logins or does not answer"),
    unknownOutcomes: counter("fanout_unknown_outcomes", "Writes that ended without a proven outcome"),
    cleanups: (result) =>
      (cleanups[result] ??= counter("fanout_cleanups", "Abandoned statements, by how their clean-up ended", {
        result
      })),
    diagnoses: (cause) =>
      (diagnoses[cause] ??= counter("fanout_diagnoses", "Work that a deadline found unfinished, by cause", { cause })),
    durations: (attributes) => {
      const labels = Record.map(Record.filter(attributes, Predicate.isNotUndefined), String)
      // Effect's OpenTelemetry exporter takes the unit from this label.
      const { histogram } = meters(context, { ...labels, database, unit: "s" })
      return histogram("db.client.operation.duration", "Duration of database client operations.", durationBoundaries)
    }
  }
}
