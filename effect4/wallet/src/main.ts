import * as NodeRuntime from "@effect/platform-node/NodeRuntime"
import { Layer } from "effect"
import { Server } from "./server.js"

NodeRuntime.runMain(Layer.launch(Server))
