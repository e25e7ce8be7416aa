// The command line of a harness. It uses Node's own parser, which is the same under both editions of Effect.
import { Cause, Effect, Exit, Fiber } from "effect"
import { parseArgs } from "node:util"

export interface Flag<A> {
  readonly help: string
  readonly expects: string
  /** Gives `undefined` for text that it does not take. */
  readonly parse: (text: string) => A | undefined
}

export const whole = (help: string, least: number, most: number = Number.MAX_SAFE_INTEGER): Flag<number> => ({
  help,
  expects: `a whole number from ${least} to ${most}`,
  parse: (text) => (/^-?\d+$/.test(text) && Number(text) >= least && Number(text) <= most ? Number(text) : undefined)
})

export const choice = <const A extends string>(help: string, ...choices: Array<A>): Flag<A> => ({
  help,
  expects: choices.join(" or "),
  parse: (text) => choices.find((one) => one === text)
})

type Flags = Readonly<Record<string, Flag<unknown>>>
type Given<F extends Flags> = { readonly [Name in keyof F]?: F[Name] extends Flag<infer A> ? A : never }

const read = <F extends Flags>(flags: F): Given<F> | "help" => {
  const named = Object.fromEntries(Object.keys(flags).map((name) => [name, { type: "string" } as const]))
  const { help, ...values } = parseArgs({ options: { ...named, help: { type: "boolean", short: "h" } } }).values
  if (help === true) return "help"
  const entries = Object.entries(values).map(([name, text]) => {
    const value = flags[name]?.parse(String(text))
    if (value === undefined) throw new Error(`--${name} takes ${flags[name]?.expects}, not ${JSON.stringify(text)}.`)
    return [name, value]
  })
  return Object.fromEntries(entries) as Given<F>
}

/** Runs a program with the flags that were given. The process fails unless the program gives `true`. */
export const runCommand = <F extends Flags>(
  description: string,
  flags: F,
  program: (given: Given<F>) => Effect.Effect<boolean, unknown>
): void => {
  const usage = [description, "", ...Object.entries(flags).map(([name, { help }]) => `  --${name.padEnd(12)}${help}`)]
  let given: Given<F> | "help"
  try {
    given = read(flags)
  } catch (error) {
    process.exitCode = 1
    return console.error([(error as Error).message, "", ...usage].join("\n"))
  }
  if (given === "help") return console.log(usage.join("\n"))
  const fiber = Effect.runFork(program(given))
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => Effect.runFork(Fiber.interrupt(fiber)))
  // It stands if the process runs out of things to wait for before the program has ended.
  process.exitCode = 1
  fiber.addObserver((exit) => {
    if (Exit.isFailure(exit) && !Cause.isInterruptedOnly(exit.cause)) console.error(Cause.pretty(exit.cause))
    // A caller that is stuck would keep the process alive.
    process.stdout.write("", () => process.exit(Exit.isSuccess(exit) && exit.value ? 0 : 1))
  })
}
