// `pnpm demo [name]`
import { Args, CliConfig, Command, Options, ValidationError } from "@effect/cli"
import { NodeContext, NodeRuntime } from "@effect/platform-node"
import { Console, Effect, Exit, Option } from "effect"
import { fileURLToPath } from "node:url"
import { examples } from "./examples/index.js"
import { demo } from "./runner/demo.js"
import type { Example } from "./runner/Example.js"

const example = Args.choice<Example>(examples.map((one) => [one.name, one]) as [[string, Example]], {
  name: "name"
}).pipe(Args.withDescription("The example to run. By default, all."), Args.optional)

const out = Options.directory("out").pipe(
  Options.withDescription("Where the reports go. By default, out/ in the repository."),
  Options.withDefault(fileURLToPath(new URL("../../../out", import.meta.url)))
)

const exitWith = (code: number) => Effect.sync(() => void (process.exitCode = code))

const command = Command.make("demo", { example, out }, ({ example, out }) =>
  demo(Option.getOrUndefined(example), out).pipe(Effect.onInterrupt(() => exitWith(130)))
).pipe(
  Command.withDescription(
    "Runs the examples on a throwaway server. To run the six scenarios on a server of yours, set MYSQL_URL, or " +
      "MYSQL_HOST, MYSQL_PORT, MYSQL_DATABASE, MYSQL_USER and MYSQL_PASSWORD. They make only TEMPORARY tables."
  )
)

Command.run(command, { name: "effect-fanout", version: "examples" })(process.argv).pipe(
  // The parser has printed its own errors.
  Effect.tapError((error) => (ValidationError.isValidationError(error) ? Effect.void : Console.error(error.message))),
  Effect.catchAll(() => exitWith(1)),
  Effect.provide([NodeContext.layer, CliConfig.layer({ showBuiltIns: false })]),
  NodeRuntime.runMain({
    teardown: (exit, end) => end(Number(process.exitCode ?? (Exit.isSuccess(exit) || Exit.isInterrupted(exit) ? 0 : 1)))
  })
)
