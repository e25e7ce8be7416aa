import { Args, Command, Options } from "@effect/cli"
import { FileSystem } from "@effect/platform"
import { NodeContext, NodeRuntime } from "@effect/platform-node"
import { Console, Effect, Predicate, Record } from "effect"
import { fileURLToPath } from "node:url"
import { chart, figure } from "./chart.js"
import { curves } from "./curves.js"
import { markdown } from "./markdown.js"
import { jobs } from "./ordinary/jobs.js"
import type { Workload } from "./workload.js"
import { workloads } from "./workloads/index.js"

const out = fileURLToPath(new URL("../../../out/bench", import.meta.url))

const everyJob = Record.keys(jobs)
const names = Object.keys(workloads(everyJob))

const job = Options.choice("job", everyJob).pipe(
  Options.withDescription("The jobs that the `ordinary` workload runs. By default, all."),
  Options.repeated
)

const chosen = Args.choice(
  names.map((name) => [name, name]),
  { name: "workload" }
).pipe(Args.withDescription("The workloads to run. By default, all."), Args.repeated)

const run = (workload: Workload) =>
  Effect.tap(Effect.scoped(workload), ({ rows, title }) =>
    Effect.zipRight(
      Console.log(`\n${title}`),
      Console.table(rows.map(Record.map((cell) => (Predicate.isNumber(cell) ? figure(cell) : cell))))
    )
  )

const bench = Command.make("bench", { chosen, job }, ({ chosen, job }) =>
  Effect.gen(function* () {
    const fs = yield* FileSystem.FileSystem
    const all = workloads(job.length > 0 ? job : everyJob)
    const tables = yield* Effect.forEach(chosen.length > 0 ? chosen : names, (name) => run(all[name] as Workload))
    yield* fs.makeDirectory(out, { recursive: true })
    yield* fs.writeFileString(`${out}/results.json`, JSON.stringify(tables, undefined, 2))
    yield* fs.writeFileString(`${out}/tables.md`, tables.map(markdown).join("\n"))
    yield* fs.writeFileString(`${out}/chart.svg`, chart(tables))
    const lines = tables.find((table) => table.curves !== undefined)
    if (lines !== undefined) yield* fs.writeFileString(`${out}/overload.svg`, curves(lines))
    yield* Console.log("\nWrote the results and their charts to out/bench.")
  })
)

Command.run(bench, { name: "Benchmarks of effect-fanout", version: "0.1.0" })(process.argv).pipe(
  Effect.provide(NodeContext.layer),
  NodeRuntime.runMain
)
