import type { Workload } from "../workload.js"
import { hedging } from "./hedging.js"
import { cpu, latency } from "./overhead.js"
import { shardMemory, shardMerge, shardWidth } from "./shards.js"
import { longStorm, storm } from "./storm.js"
import { stream } from "./stream.js"
import { width } from "./width.js"

export const workloads: Readonly<Record<string, Workload>> = {
  cpu,
  latency,
  storm,
  "long-storm": longStorm,
  width,
  stream,
  hedging,
  "shard-merge": shardMerge,
  "shard-memory": shardMemory,
  "shard-width": shardWidth
}
