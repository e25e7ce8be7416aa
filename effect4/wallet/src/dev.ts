import * as NodeRuntime from "@effect/platform-node/NodeRuntime"
import { Effect, Layer } from "effect"
import { Server } from "./server.js"
import { throwawayServers } from "./throwaway.js"

const Addresses = Layer.unwrap(Effect.map(throwawayServers, ({ Addresses }) => Addresses))

NodeRuntime.runMain(Layer.launch(Layer.provide(Server, Addresses)))
