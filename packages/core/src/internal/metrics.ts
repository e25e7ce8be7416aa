import { Metric, MetricBoundaries, MetricKey, MetricLabel } from "effect"

export const deadlinesExceeded: Metric.Metric.Counter<number> = Metric.counter("fanout_deadlines_exceeded", {
  description: "Deadlines that passed, those of optional work included",
  incremental: true
})

export type CleanupResult = "drained" | "cancelled" | "closed" | "unconfirmed"

export interface PoolMetrics {
  readonly open: Metric.Metric.Gauge<number>
  readonly inUse: Metric.Metric.Gauge<number>
  readonly waiting: Metric.Metric.Gauge<number>
  readonly waits: Metric.Metric.Histogram<number>
  readonly unknownOutcomes: Metric.Metric.Counter<number>
  readonly cleanups: (result: CleanupResult) => Metric.Metric.Counter<number>
}

const waitBoundaries = MetricBoundaries.exponential({ start: 0.25, factor: 2, count: 16 })

/** The labels go in the key, because `Metric.tagged` looks the metric up again at each update. */
export const poolMetrics = (database: string): PoolMetrics => {
  const labels = [MetricLabel.make("database", database)]
  const gauge = (name: string, description: string) =>
    Metric.fromMetricKey(MetricKey.taggedWithLabels(MetricKey.gauge(name, { description }), labels))
  const counter = (name: string, description: string) =>
    Metric.taggedWithLabels(Metric.counter(name, { description, incremental: true }), labels)
  const waits = MetricKey.histogram("fanout_pool_wait_milliseconds", waitBoundaries, "Waits for a connection")
  const cleanups = counter("fanout_cleanups", "Abandoned statements, by how their clean-up ended")
  return {
    open: gauge("fanout_pool_connections", "Connections that are open or opening"),
    inUse: gauge("fanout_pool_in_use", "Connections that a caller or a clean-up holds"),
    waiting: gauge("fanout_pool_waiting", "Statements that wait for a connection"),
    waits: Metric.fromMetricKey(MetricKey.taggedWithLabels(waits, labels)),
    unknownOutcomes: counter("fanout_unknown_outcomes", "Writes that were lost or abandoned without a proven outcome"),
    cleanups: (result) => Metric.tagged(cleanups, "result", result)
  }
}
