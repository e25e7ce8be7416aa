import type { JobName } from "../ordinary/jobs.js"
import type { Workload } from "../workload.js"
import { cancelling } from "./cancelling.js"
import { hedging } from "./hedging.js"
import { largeLedger, ledger } from "./ledger.js"
import { optional } from "./optional.js"
import { ordinary } from "./ordinary.js"
import { cpu, latency } from "./overhead.js"
import { overload } from "./overload.js"
import { shardMemory, shardMerge, shardThousands, shardTopTen, shardWidth } from "./shards.js"
import { longStorm, storm } from "./storm.js"
import { stream } from "./stream.js"
import { width } from "./width.js"

/** `jobs` are those that `ordinary` runs. */
export const workloads = (jobs: ReadonlyArray<JobName>): Readonly<Record<string, Workload>> => ({
  ordinary: ordinary(jobs),
  cpu,
  latency,
  storm,
  "long-storm": longStorm,
  cancelling,
  overload,
  width,
  optional,
  stream,
  ledger,
  "large-ledger": largeLedger,
  hedging,
  "shard-merge": shardMerge,
  "shard-memory": shardMemory,
  "shard-width": shardWidth,
  "shard-top-ten": shardTopTen,
  "shard-thousands": shardThousands
})
