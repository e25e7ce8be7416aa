// `pnpm soak`
import { LocalServer } from "@effect-fanout/mysql/testing"
import { Command, Options } from "@effect/cli"
import { NodeContext, NodeRuntime } from "@effect/platform-node"
import { Console, Effect, Option, Schema } from "effect"
import { report } from "./report.js"
import { soak } from "./soak.js"

const limit = (name: string, description: string) =>
  Options.integer(name).pipe(
    Options.withSchema(Schema.Positive),
    Options.withDescription(description),
    Options.optional
  )

const flags = {
  seed: Options.integer("seed").pipe(Options.withDescription("Fixes the load and the faults."), Options.withDefault(1)),
  seconds: limit("seconds", "Stops after this long. Default 30, unless --operations is given."),
  operations: limit("operations", "Stops after this many operations."),
  server: Options.choice("server", ["mysql", "mariadb"]).pipe(
    Options.withDescription("The server to start. Default: the first in FANOUT_SERVERS, or whichever is found."),
    Options.optional
  ),
  ledger: Options.choice("ledger", ["on", "off"]).pipe(
    Options.withDescription("Whether the database has a ledger, and the load uses db.once. Default on."),
    Options.withDefault("on")
  )
}

const command = Command.make("soak", flags, ({ ledger, operations, seconds, seed, server: flavor }) =>
  Effect.gen(function* () {
    const server = yield* LocalServer.make({ flavor: Option.getOrUndefined(flavor), args: ["--performance-schema=ON"] })
    yield* Console.log(`Soaking ${server.flavor} with seed ${seed}, and the ledger ${ledger}`)
    const result = yield* soak(server, {
      seed,
      seconds: Option.getOrElse(seconds, () => (Option.isSome(operations) ? Infinity : 30)),
      operations: Option.getOrElse(operations, () => Infinity),
      faults: true,
      ledger: ledger === "on",
      patience: "60 seconds"
    })
    yield* Console.log(report(result))
    if (result.tally.breaches.size > 0) yield* Effect.fail("The soak failed.")
  }).pipe(Effect.scoped)
).pipe(Command.withDescription("Runs a mixed load on a real server under faults, and checks what became of it."))

Command.run(command, { name: "soak", version: "0" })(process.argv).pipe(
  Effect.provide(NodeContext.layer),
  NodeRuntime.runMain({ disablePrettyLogger: true })
)
