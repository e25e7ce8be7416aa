import { HttpApiBuilder, type HttpApp, type HttpServer } from "@effect/platform"
import { NodeHttpServer } from "@effect/platform-node"
import { Layer } from "effect"
import { createServer } from "node:http"
import { ApiLive } from "./handlers.js"
import { type Layout, shardsLayer } from "./shards.js"

/** Serves on loopback. At shutdown the HTTP server closes first, and the pools after it. */
export const serverLayer = (
  layout: Layout,
  port: number,
  middleware?: (app: HttpApp.Default) => HttpApp.Default
): Layer.Layer<HttpServer.HttpServer, Error> =>
  HttpApiBuilder.serve(middleware).pipe(
    Layer.provideMerge(NodeHttpServer.layer(createServer, { host: "127.0.0.1", port })),
    Layer.provide(ApiLive),
    Layer.provide(shardsLayer(layout))
  )
