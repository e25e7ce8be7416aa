import { MysqlCluster } from "@effect-fanout/mysql"
import * as NodeHttpServer from "@effect/platform-node/NodeHttpServer"
import { Config, Layer } from "effect"
import { HttpRouter } from "effect/http"
import { HttpApiBuilder } from "effect/http-api"
import { createServer } from "node:http"
import { Api } from "./api.js"
import { Handlers } from "./handlers.js"
import { Migrated } from "./migrations.js"

/** Either server may be the primary. The cluster finds out which, and follows a failover. */
const Servers = MysqlCluster.layerConfig({
  servers: { a: { url: Config.Redacted("A_URL") }, b: { url: Config.Redacted("B_URL") } },
  ledger: Config.succeed(true)
})

const Listener = NodeHttpServer.layerConfig(createServer, {
  host: Config.withDefault(Config.String("HOST"), "127.0.0.1"),
  port: Config.withDefault(Config.Int("PORT"), 3000)
})

/** Layers start from the bottom and stop from the top: open requests are answered before the database closes. */
export const Server = HttpRouter.serve(HttpApiBuilder.layer(Api, { openapiPath: "/openapi.json" })).pipe(
  Layer.provide(Handlers),
  Layer.provideMerge(Listener),
  Layer.provide(Migrated),
  Layer.provide(Servers)
)
