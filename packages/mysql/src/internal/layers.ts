// What the layers of all four modules share.
import { Database } from "@effect-fanout/core"
import { forDrizzle } from "@effect-fanout/core/internal"
import * as Reactivity from "@effect/experimental/Reactivity"
import { MysqlClient } from "@effect/sql-mysql2/MysqlClient"
import { SqlClient } from "@effect/sql/SqlClient"
import { Config, type ConfigError, Context, Effect, Layer, type Scope } from "effect"
import { readsDatesAsText } from "./mysqlClient.js"

/** One client under all three of its tags. Drizzle's Effect driver takes the last, and only if dates are text. */
export const clientServices = (
  client: Database.Database & MysqlClient
): Context.Context<Database.Database | SqlClient | MysqlClient> =>
  Context.make(Database.Database, client).pipe(
    Context.add(SqlClient, client),
    Context.add(MysqlClient, readsDatesAsText(client.config) ? forDrizzle(client) : client)
  )

/** Provides the services of what `make` gives, for as long as the layer lasts. */
export const layerOf = <A, E, Services>(
  make: Effect.Effect<A, E, Scope.Scope | Reactivity.Reactivity>,
  services: (made: A) => Context.Context<Services>
): Layer.Layer<Services, E> => Layer.provide(Layer.scopedContext(Effect.map(make, services)), Reactivity.layer)

export const fromConfig = <Options, Services, E>(
  options: Config.Config.Wrap<Options>,
  layer: (options: Options) => Layer.Layer<Services, E>
): Layer.Layer<Services, ConfigError.ConfigError | E> => Layer.unwrapEffect(Effect.map(Config.unwrap(options), layer))
