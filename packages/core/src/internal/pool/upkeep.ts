// The commands that the library runs on a connection for itself, each under a time limit.
import { Cause, Effect, Exit, Option, Random } from "effect"
import type * as Driver from "../driver/driver.js"
import * as Host from "../host/fibers.js"
import type { BackgroundTasks, Cancel } from "../runtime/backgroundTasks.js"
import type { Question } from "../server/silence.js"
import type { PooledConnection } from "./pooledConnection.js"

const lost = (cause: unknown, code?: string): Driver.Failure => ({ _tag: "Failure", fate: "lost", cause, code })

const timedOut = lost(new Error("The server did not answer in time."), "ETIMEDOUT")

/** Whether it was our own limit that ended a command. */
export const isTimeout = (failure: Driver.Failure): boolean => failure === timedOut

const noCommands = Effect.fail({
  ...lost(new Error("The driver cannot ask a server for its role."), "NO_CLUSTER_SUPPORT"),
  lasting: true
})

export const commandsOf = (link: Driver.Link): Driver.ClusterCommands =>
  link.clusterCommands ?? { role: noCommands, reach: () => noCommands }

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
      late = timedOut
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
export const question = (
  kind: Question,
  connection: PooledConnection,
  command: Effect.Effect<unknown, Driver.Failure>,
  limit: number,
  then: (failure: Driver.Failure | undefined) => void
): void => {
  const { background, silence } = connection.home.server
  const settle = silence.ask(kind)
  tend(background, connection, command, limit, (failure) => {
    const refused = failure?.fate === "answered" || failure?.errno !== undefined || failure?.code === "ECONNREFUSED"
    settle(failure === undefined ? "success" : refused ? "other" : "none")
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
    connection.retireAt = background.now() + Math.ceil(maxLifetime * share)
  })
