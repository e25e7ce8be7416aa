// The commands that the library runs on a connection for itself, each under a time limit.
import { Cause, Effect, Exit, Option, Random } from "effect"
import type * as Driver from "../../Driver.js"
import { type Budget, wholeMillis } from "../deadline/budget.js"
import type { BackgroundTasks } from "./backgroundTasks.js"
import { race } from "../deadline/race.js"
import type { PooledConnection } from "./pooledConnection.js"

const lost = (cause: unknown, code?: string): Driver.Failure => ({ _tag: "Failure", fate: "lost", cause, code })

/** Runs a command in the background. A connection that does not answer in time is closed. */
export const tend = (
  background: BackgroundTasks,
  slot: PooledConnection,
  command: Effect.Effect<void, Driver.Failure>,
  limit: Budget,
  then: (failure: Driver.Failure | undefined) => void
): void => {
  const silence = Effect.zipRight(
    Effect.sleep(wholeMillis(limit)),
    Effect.failSync(() => lost(new Error("The server did not answer in time."), "ETIMEDOUT"))
  )
  background.fork(race(command, silence), (exit) => {
    if (Exit.isSuccess(exit)) return then(slot.closed ? lost(new Error("The connection was closed.")) : undefined)
    const failure = Option.getOrElse(Cause.failureOption(exit.cause), () => lost(Cause.squash(exit.cause)))
    if (failure.fate === "lost") slot.close()
    then(failure)
  })
}

export const connect = (background: BackgroundTasks, slot: PooledConnection): Effect.Effect<void, Driver.Failure> =>
  Effect.zipWith(slot.link.connect, Random.nextIntBetween(900, 1001), (_, thousandths) => {
    const { idleTimeout, maxLifetime } = background.settings
    const shortened = (limit: bigint) => (limit * BigInt(thousandths)) / 1000n
    slot.idleLimit = idleTimeout === undefined ? undefined : shortened(idleTimeout)
    slot.retireAt = maxLifetime === undefined ? undefined : background.now() + shortened(maxLifetime)
  })

export const textRequest = (sql: string): Driver.Request => ({
  sql,
  params: [],
  prepared: false,
  rowsAsArray: false,
  maxRows: Infinity
})
