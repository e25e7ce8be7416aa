// A plain statement opens a span and a scope for itself, and those cost more than all the rest. We need no scope, and
// without a tracer or a transformer nobody sees the span.
import type * as SqlConnection from "@effect/sql/SqlConnection"
import * as Statement from "@effect/sql/Statement"
import { Effect, Option } from "effect"
import type { TransformRows } from "../outcome/verdict.js"
import { isTraced } from "./telemetry.js"

/** How the runtime runs an `Effectable`, which a statement is. */
interface Committable extends Statement.Statement<unknown> {
  commit: (this: Committable) => Effect.Effect<unknown, unknown>
}

/** Wraps a constructor, so that its statements go straight to the connection when they can. */
export const untracedStatement = (
  stock: Statement.Constructor,
  connection: SqlConnection.Connection,
  transform: TransformRows
): Statement.Constructor => {
  function commit(this: Committable): Effect.Effect<unknown, unknown> {
    return Effect.withFiberRuntime<unknown, unknown>((fiber) =>
      isTraced(fiber) || Option.isSome(fiber.getFiberRef(Statement.currentTransformer))
        ? (Object.getPrototypeOf(this) as Committable).commit.call(this)
        : connection.execute(...this.compile(), transform)
    )
  }
  const sql = (strings: TemplateStringsArray, ...values: Array<unknown>) => {
    const made = stock<object>(strings, ...values)
    // Called with a string, it makes an identifier.
    if (typeof strings !== "string") (made as Statement.Statement<unknown> as Committable).commit = commit
    return made
  }
  return Object.assign(sql, stock)
}
