// Effects that a fan-out can start without a fiber.
import { Effectable, type Exit } from "effect"
import type { Caller } from "./caller.js"

export interface Abandonable {
  /** Nobody wants the result any more. */
  abandon(): void
}

/** Statements that wait for their siblings, so as to be sent together. */
export interface Gathering {
  /** All siblings that start now have started. */
  flush(): void
}

/** Shared by the branches of one fan-out. They are all stopped at the same moment, or not at all. */
export interface Siblings {
  gatherings: Map<object, Gathering> | undefined
}

export abstract class Inline<A, E> extends Effectable.Class<A, E> {
  /** It waits behind required work, and gives a result whatever happens. */
  get isOptional(): boolean {
    return false
  }

  get needsFiber(): boolean {
    return false
  }

  /** Only right when no statement transformer is set. `done` may be called before it returns. */
  abstract start(caller: Caller, done: (exit: Exit.Exit<A, E>) => void, siblings: Siblings): Abandonable | undefined
}
