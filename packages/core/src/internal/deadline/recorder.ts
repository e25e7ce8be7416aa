import type { Event } from "../../Timeline.js"
import * as Host from "../host/fibers.js"

export type Recorder = (event: Event) => void

export const currentRecorder: Host.Local<Recorder> = Host.makeLocal("Recorder")
