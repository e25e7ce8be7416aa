import type { Context } from "effect"
import { type Meter, meters } from "../host/telemetry.js"

export const deadlinesExceeded = (context: Context.Context<never>): Meter =>
  meters(context, {}).counter("fanout_deadlines_exceeded", "Deadlines that passed, those of optional work included")

export type CleanupResult = "drained" | "cancelled" | "closed" | "unconfirmed"

export interface PoolMetrics {
  readonly open: Meter
  readonly inUse: Meter
  readonly waiting: Meter
  readonly waits: Meter
  readonly unknownOutcomes: Meter
  readonly cleanups: (result: CleanupResult) => Meter
}

const waitSteps = { start: 0.25, factor: 2, count: 16 }

export const poolMetrics = (context: Context.Context<never>, database: string): PoolMetrics => {
  const { counter, gauge, histogram } = meters(context, { database })
  return {
    open: gauge("fanout_pool_connections", "Connections that are open or opening"),
    inUse: gauge("fanout_pool_in_use", "Connections that a caller or a clean-up holds"),
    waiting: gauge("fanout_pool_waiting", "Statements that wait for a connection"),
    waits: histogram("fanout_pool_wait_milliseconds", "Waits for a connection", waitSteps),
    unknownOutcomes: counter("fanout_unknown_outcomes", "Writes that were lost or abandoned without a proven outcome"),
    cleanups: (result: CleanupResult) =>
      counter("fanout_cleanups", "Abandoned statements, by how their clean-up ended", { result })
  }
}
