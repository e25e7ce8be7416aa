// One batch of a RequestResolver, as both editions of Effect can tell of it.
import type { Local, Running } from "./fibers.js"

/** The caller of one request. */
export interface Requester {
  readonly state: "waiting" | "answered" | "left"
  /** Its fiber, if a data loader runs the batch in a fiber that inherits nothing from it. */
  readonly elsewhere?: Running | undefined
  /** The batch whose resolver made this request, if one did. */
  readonly outer?: Requests | undefined
  read<A>(local: Local<A>): A | undefined
  /** Calls `changed` when it stops waiting, before it goes on. */
  watch(changed: () => void): void
}

export interface Requests {
  readonly requesters: ReadonlyArray<Requester>
  /** Interrupts the resolver, and calls `stopped` once it will send nothing more. */
  stop(stopped: () => void): void
  /** Effect 3's `Effect.all` ignores interruption while it waits for a batch. This interrupts such callers among them. */
  readonly dismiss?: (requesters: ReadonlyArray<Requester>) => void
}
