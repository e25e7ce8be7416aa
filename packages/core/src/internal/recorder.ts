import { FiberRef } from "effect"
import type { Event } from "../Timeline.js"

export type Recorder = (event: Event) => void

export const currentRecorder: FiberRef.FiberRef<Recorder | undefined> = FiberRef.unsafeMake<Recorder | undefined>(
  undefined,
  { join: (parent) => parent }
)
