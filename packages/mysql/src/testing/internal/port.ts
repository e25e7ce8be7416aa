import { Effect } from "effect"
import { randomInt } from "node:crypto"
import type { Server } from "node:net"

export const host = "127.0.0.1"

export const listen = (server: Server, port: number): Effect.Effect<void, Error> =>
  Effect.async<void, Error>((resume) => {
    const settle = (error?: Error) => {
      server.off("error", settle).off("listening", settle)
      resume(error ? Effect.fail(error) : Effect.void)
    }
    server.on("error", settle).on("listening", settle).listen(port, host)
  }).pipe(Effect.uninterruptible)

/** Listens below the ports that the system gives to clients, so that none of them takes ours while it is shut. */
export const listenAnywhere = (server: Server): Effect.Effect<number, Error> =>
  Effect.sync(() => randomInt(10_000, 32_000)).pipe(
    Effect.tap((port) => listen(server, port)),
    Effect.retry({ times: 50 })
  )
