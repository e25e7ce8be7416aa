// The commands that the library runs on a connection for itself, each under a time limit.
import { Cause, Effect, Exit, Option, Random } from "effect"
import type * as Driver from "../driver/driver.js"
import * as Host from "../host/fibers.js"
import type { BackgroundTasks, Cancel } from "../runtime/backgroundTasks.js"
import type { PooledConnection } from "./pooledConnection.js"

const lost = (cause: unknown, code?: string): Driver.Failure => ({ _tag: "Failure", fate: "lost", cause, code })

export const sleep = (millis: number): Effect.Effect<void> =>
  millis === Infinity ? Effect.never : Effect.sleep(Math.ceil(millis))

/** Runs a command in the background. A connection that does not answer in time is closed. */
export const tend = (
  background: BackgroundTasks,
  connection: PooledConnection,
  command: Effect.Effect<unknown, Driver.Failure>,
  limit: number,
  then: (failure: Driver.Failure | undefined) => void
): void => {
  let late: Driver.Failure | undefined
  let stopTimer: Cancel | undefined
  // The time starts with the command, since the caller's own code may run for long before this fiber does.
  const limited = Effect.suspend(() => {
    stopTimer = background.timer(limit, () => {
      late = lost(new Error("The server did not answer in time."), "ETIMEDOUT")
      Host.interrupt(fiber)
    })
    return command
  })
  const fiber = background.fork(limited, (exit) => {
    stopTimer?.()
    if (Exit.isSuccess(exit)) return then(connection.closed ? lost(new Error("The connection was closed.")) : undefined)
    const failure = Option.getOrElse(Cause.failureOption(exit.cause), () => late ?? lost(Cause.squash(exit.cause)))
    if (failure.fate === "lost") connection.close()
    then(failure)
  })
}

/** `tend`, for a command that a live server answers at once. */
export const question: typeof tend = (background, connection, command, limit, then) => {
  const { health } = connection.home
  const asked = health.asked()
  tend(background, connection, command, limit, (failure) => {
    health.settled(asked, failure === undefined || failure.errno !== undefined || failure.code === "ECONNREFUSED")
    then(failure)
  })
}

export const connect = (
  background: BackgroundTasks,
  connection: PooledConnection
): Effect.Effect<void, Driver.Failure> =>
  Effect.zipWith(connection.link.connect, Random.next, (_, random) => {
    const { idleTimeout, maxLifetime } = background.settings
    const share = 1 - random / 10
    connection.idleLimit = Math.ceil(idleTimeout * share)
    connection.retireAt = Math.min(connection.retireAt, background.now() + Math.ceil(maxLifetime * share))
  })
