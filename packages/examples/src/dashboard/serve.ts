import { HttpServer } from "@effect/platform"
import { NodeHttpServer } from "@effect/platform-node"
import type { Database } from "@effect-fanout/core"
import { type Duration, Effect, type Scope } from "effect"
import { createServer, type Server } from "node:http"
import { app } from "./app.js"

export interface Options {
  /** 0 takes any free one. */
  readonly port: number
  readonly budget: Duration.Duration
}

/** Gives open requests a second to end. Node alone would wait for ever on a browser's spare connection. */
const drain = (server: Server) =>
  Effect.async<void>((resume) => void server.close(() => resume(Effect.void))).pipe(
    Effect.interruptible,
    Effect.timeoutOption("1 second"),
    Effect.andThen(() => server.closeAllConnections())
  )

/** Serves the dashboard on loopback until the scope closes, and gives its URL. */
export const serve = ({ budget, port }: Options): Effect.Effect<string, Error, Database.Database | Scope.Scope> =>
  Effect.gen(function* () {
    const node = createServer()
    const server = yield* NodeHttpServer.make(() => node, { host: "127.0.0.1", port }).pipe(
      Effect.mapError(({ cause }) => new Error(`The dashboard cannot listen. ${String(cause)}`))
    )
    yield* server.serve(app(budget))
    yield* Effect.addFinalizer(() => drain(node))
    return HttpServer.formatAddress(server.address)
  })
