import type { Context } from "effect"
import { exponentialBoundaries, type Meter, meters } from "../host/telemetry.js"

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
}

const waitBoundaries = exponentialBoundaries({ start: 0.25, factor: 2, count: 16 })

export const poolMetrics = (context: Context.Context<never>, database: string): PoolMetrics => {
  const { counter, gauge, histogram } = meters(context, { database })
  const cleanups: Partial<Record<CleanupResult, Meter>> = {}
  return {
    open: gauge("fanout_pool_connections", "Connections that are open or opening"),
    inUse: gauge("fanout_pool_in_use", "Connections that a caller or a clean-up holds"),
    waiting: gauge("fanout_pool_waiting", "Statements that wait for a connection"),
    waits: histogram("fanout_pool_wait_milliseconds", "Waits for a connection", waitBoundaries),
    shed: counter("fanout_pool_shed", "Statements that were never sent because the pool was overloaded"),
    down: gauge("fanout_server_down", "1 while the server refuses logins or does not answer"),
    unknownOutcomes: counter("fanout_unknown_outcomes", "Writes that ended without a proven outcome"),
    cleanups: (result) =>
      (cleanups[result] ??= counter("fanout_cleanups", "Abandoned statements, by how their clean-up ended", { result }))
  }
}
