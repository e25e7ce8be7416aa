// `pnpm demo [name]`
import { Args, CliConfig, Command, Options, ValidationError } from "@effect/cli"
import { NodeContext, NodeRuntime } from "@effect/platform-node"
import { Cause, Console, Duration, Effect, Exit, Option, Schema } from "effect"
import { fileURLToPath } from "node:url"
import { dashboard } from "./dashboard/index.js"
import { examples } from "./examples/index.js"
import { serveTenants } from "./examples/tenants.js"
import { demo } from "./runner/demo.js"

const names: Array<[string, string]> = [...examples.map(({ name }) => name), "dashboard"].map((name) => [name, name])

const name = Args.choice(names, { name: "name" }).pipe(
  Args.withDescription("The example to run. By default, all but the dashboard, which serves until it is stopped."),
  Args.optional
)

const out = Options.directory("out").pipe(
  Options.withDescription("Where the reports go. By default, out/ in the repository."),
  Options.withDefault(fileURLToPath(new URL("../../../out", import.meta.url)))
)

const integer = (flag: string, least: number, most: number) =>
  Options.withSchema(
    Options.integer(flag),
    Schema.Number.pipe(Schema.between(least, most, { message: () => `--${flag} must be from ${least} to ${most}.` }))
  )

const port = integer("port", 0, 65_535).pipe(
  Options.withDescription("The port on 127.0.0.1 of the dashboard, or of `tenants --serve`. By default, any free one."),
  Options.withDefault(0)
)

const budget = integer("budget", 1, 20_000).pipe(
  Options.withDescription("The dashboard's budget for a page, in milliseconds. By default, 300."),
  Options.withDefault(300),
  Options.map(Duration.millis)
)

const serve = Options.boolean("serve").pipe(
  Options.withDescription("Makes `tenants` serve its API until it is stopped, in place of running its checks.")
)

const exitWith = (code: number) => Effect.sync(() => void (process.exitCode = code))

const command = Command.make("demo", { name, out, port, budget, serve }, ({ name, out, serve, ...options }) => {
  if (Option.contains(name, "dashboard")) return dashboard(options)
  if (serve && Option.contains(name, "tenants")) return serveTenants(options.port)
  if (serve) return Effect.fail(new Error("--serve is for the tenants example: pnpm demo tenants --serve"))
  const chosen = examples.find((example) => Option.contains(name, example.name))
  // A signal is the dashboard's normal end, but here it leaves checks undone.
  return Effect.onInterrupt(demo(chosen, out), () => exitWith(130))
}).pipe(
  Command.withDescription(
    "Runs the examples on throwaway servers. To run the six scenarios on a server of yours, set MYSQL_URL, or " +
      "MYSQL_HOST, MYSQL_PORT, MYSQL_DATABASE, MYSQL_USER and MYSQL_PASSWORD. They make only TEMPORARY tables."
  )
)

Command.run(command, { name: "effect-fanout", version: "examples" })(process.argv).pipe(
  // The parser has printed its own errors.
  Effect.tapError((error) => (ValidationError.isValidationError(error) ? Effect.void : Console.error(error.message))),
  Effect.catchAll(() => exitWith(1)),
  Effect.provide([NodeContext.layer, CliConfig.layer({ showBuiltIns: false })]),
  NodeRuntime.runMain({
    teardown: (exit, end) =>
      end(Number(process.exitCode ?? (Exit.isSuccess(exit) || Cause.isInterruptedOnly(exit.cause) ? 0 : 1)))
  })
)
