// pnpm simulate --seed N --runs N
import { Command, Options } from "@effect/cli"
import { NodeContext, NodeRuntime } from "@effect/platform-node"
import { Console, Duration, Effect, Schema } from "effect"
import * as Report from "./report.js"
import { simulate } from "./simulate.js"
import { simulations } from "./simulations.js"

const whole = (name: string, min: number, max: number) =>
  Options.integer(name).pipe(Options.withSchema(Schema.Number.pipe(Schema.between(min, max))))

const flags = {
  seed: whole("seed", 0, 2 ** 32 - 1).pipe(
    Options.withDescription("The same seed gives the same runs. Default 1."),
    Options.withDefault(1)
  ),
  runs: whole("runs", 1, 1e9).pipe(
    Options.withDescription("How many programs to generate and run. Default 1000."),
    Options.withDefault(1000)
  ),
  clock: Options.choice("clock", ["test", "virtual"]).pipe(
    Options.withDescription("Effect's TestClock, or a faster clock that also varies the order of timers."),
    Options.withDefault("virtual")
  ),
  only: Options.choice("only", ["pool", "fleet", "both"]).pipe(
    Options.withDescription("The pool's statements and transactions, or a fleet of clusters and shards. Default both."),
    Options.withDefault("both")
  )
}

const command = Command.make("simulate", flags, (options) =>
  Effect.forEach(
    options.only === "both" ? Object.values(simulations) : [simulations[options.only]],
    (simulation) =>
      Effect.matchEffect(Effect.timed(simulate(simulation, options)), {
        onSuccess: ([took, covered]) =>
          Console.log(Report.success(simulation.checks, covered, options, Duration.toSeconds(took))),
        onFailure: (broken) => Effect.zipRight(Console.error(Report.failure(broken, options)), Effect.fail(broken))
      }),
    { discard: true }
  )
).pipe(Command.withDescription("Runs generated programs and faults on FakeServer, and checks the promises."))

Command.run(command, { name: "The effect-fanout simulation", version: "0.0.0" })(process.argv).pipe(
  Effect.tapDefect(Effect.logFatal),
  Effect.provide(NodeContext.layer),
  NodeRuntime.runMain({ disableErrorReporting: true })
)
