import { Deadline, Fanout } from "@effect-fanout/core"
import { Chunk, Effect, Stream } from "effect"
import { open } from "../clients/fanout.js"
import type { Connect } from "./client.js"
import { type Edition, fromDatabase } from "./ours.js"

const countRows: Edition["countRows"] = (rows) =>
  Stream.runFold(Stream.chunks(rows), 0, (count, chunk) => count + Chunk.size(chunk))

const style = new URL(import.meta.url).searchParams.get("style")

export const connect: Connect = async (url, maxConnections) =>
  fromDatabase(await open(url, maxConnections), { countRows, Deadline, Effect, Fanout }, style)
