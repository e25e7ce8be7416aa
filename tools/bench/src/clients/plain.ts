import { Deadline } from "@effect-fanout/core"
import { Effect } from "effect"
import type { Connect } from "./client.js"
import { open } from "./fanout.js"
import { fromSqlClient } from "./sqlClient.js"

export const connect: Connect = async (url, maxConnections) =>
  fromSqlClient(await open(url, maxConnections), (statements, millis) =>
    Deadline.within(Effect.all(statements, { concurrency: "unbounded" }), millis)
  )
