// `pnpm soak:failover`
import * as Reactivity from "@effect/experimental/Reactivity"
import { Command, Options } from "@effect/cli"
import { NodeContext, NodeRuntime } from "@effect/platform-node"
import { Console, Effect, Schema } from "effect"
import { report } from "./report.js"
import { soak } from "./soak.js"
import { galera, groupReplication, replication } from "./topology.js"

const flags = {
  seed: Options.integer("seed").pipe(
    Options.withDescription("Fixes the load, and the first fault."),
    Options.withDefault(1)
  ),
  failovers: Options.integer("failovers").pipe(
    Options.withSchema(Schema.Positive),
    Options.withDescription("How many, by turns a switchover, a kill and a pause. Default 20."),
    Options.withDefault(20)
  ),
  cluster: Options.choice("cluster", ["group", "galera", "mysql", "mariadb"]).pipe(
    Options.withDescription(
      "MySQL's Group Replication, MariaDB's Galera, or plain replication on either server. Default group."
    ),
    Options.withDefault("group" as const)
  )
}

const command = Command.make("soak:failover", flags, ({ cluster, failovers, seed }) =>
  Effect.gen(function* () {
    const topology = yield* cluster === "group"
      ? groupReplication
      : cluster === "galera"
        ? galera
        : replication(cluster)
    yield* Console.log(`Soaking ${topology.name} with seed ${seed}, through ${failovers} failovers`)
    const result = yield* soak(topology, { seed, failovers, calm: 2000 })
    yield* Console.log(report(result))
    if (Object.values(result.breaches).some((cases) => cases.length > 0)) yield* Effect.fail("The soak failed.")
  }).pipe(Effect.scoped, Effect.provide(Reactivity.layer))
).pipe(Command.withDescription("Runs writes and reads on three real servers through failovers, and checks them."))

Command.run(command, { name: "soak:failover", version: "0" })(process.argv).pipe(
  Effect.provide(NodeContext.layer),
  NodeRuntime.runMain({ disablePrettyLogger: true })
)
