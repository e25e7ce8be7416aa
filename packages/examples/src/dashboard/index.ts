import { Mysql } from "@effect-fanout/mysql"
import { LocalServer } from "@effect-fanout/mysql/testing"
import { Console, Duration, Effect, Layer } from "effect"
import { load } from "./load.js"
import { seed } from "./seed.js"
import { type Options, serve } from "./serve.js"

const Db = Layer.unwrapScoped(
  Effect.map(LocalServer.make(), ({ url }) => Mysql.layer({ url, maxConnections: 10, maxWaiting: 50 }))
)

/** Serves until it is interrupted. Then the HTTP server, the pool and the database server close, in that order. */
export const dashboard = (options: Options): Effect.Effect<never, Error> =>
  Effect.gen(function* () {
    yield* seed
    // Opens the connections, so that the first visitor's budget is not spent on that.
    yield* load(Duration.seconds(10))
    yield* Console.log(`The dashboard is at ${yield* serve(options)}. Ctrl-C stops it.`)
    return yield* Effect.never
  }).pipe(Effect.scoped, Effect.provide(Db))
