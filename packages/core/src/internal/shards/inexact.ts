// The loops over rows are hot, so they throw an Inexact, and `exactly` turns it into a failure.
import { Effect, Exit } from "effect"
import { Inexact } from "../../Errors.js"
import type { Fault } from "../outcome/errors.js"

/** What a merge, a page, a stream or an aggregate fails with. */
export type MergeError = Fault | Inexact

export const inexact = (
  reason: Inexact["reason"],
  shard: string,
  column: string | undefined,
  detail: string
): Inexact => {
  const where = `Shard ${JSON.stringify(shard)}${column === undefined ? "" : `, column ${JSON.stringify(column)}`}`
  return new Inexact({ reason, shard, column, message: `${where}: ${detail}.` })
}

export const notText = (what: string): string =>
  `${what} did not arrive as text. Check the charset, nestTables and typeCast options`

export const exactlyNow = <A>(work: () => A): Exit.Exit<A, Inexact> => {
  try {
    return Exit.succeed(work())
  } catch (error) {
    return error instanceof Inexact ? Exit.fail(error) : Exit.die(error)
  }
}

export const exactly = <A>(work: () => A): Effect.Effect<A, Inexact> => Effect.suspend(() => exactlyNow(work))
