// Turns a batch into an effect, and tells each of its statements how it ended.
import { Effect, Exit } from "effect"
import { makeCall, statementOf, type World } from "./calls.js"
import { errorOf, type Place, untold } from "./journal.js"
import type { Step } from "./scenario.js"

type Program = Effect.Effect<unknown, unknown>

/** `around` gets the batch with nothing piped onto it, so that a transaction can take it for its whole body. */
export const batched = (
  world: World,
  { on, sqls }: Extract<Step, { _tag: "batch" }>,
  place: Place,
  around?: (batch: Program) => Program
): Program => {
  const calls = sqls.map((sql) => makeCall(world, on, { ...sql, via: "plain" }, place))
  for (const call of calls) call.batch = true
  const batch = world.databases[on].batch(calls.map((call) => statementOf(world, call)))
  const conclude = (exit: Exit.Exit<unknown, unknown>) => {
    const error = errorOf(exit)
    const named = error instanceof Error ? Number(/^Statement (\d+) of/.exec(error.message)?.[1]) - 1 : NaN
    for (const [at, call] of calls.entries()) {
      const own = Exit.map(exit, (results) => (results as Array<unknown>)[at])
      world.journal.end(call, Exit.isSuccess(exit) || at === named ? own : untold)
    }
  }
  return Effect.onExit(around?.(batch) ?? batch, (exit) => Effect.sync(() => conclude(exit)))
}
