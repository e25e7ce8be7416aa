// Effects that a fan-out can start without a fiber.
import { Effect, Effectable, Exit } from "effect"
import type { Caller } from "./caller.js"

export interface Abandonable {
  /** Nobody wants the result any more. */
  abandon(): void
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
  abstract start(caller: Caller, done: (exit: Exit.Exit<A, E>) => void): Abandonable | undefined
}

class Followed<A, B, E, F> extends Inline<B, E | F> {
  constructor(
    private readonly first: Inline<A, E>,
    private readonly step: (value: A) => Exit.Exit<B, F>
  ) {
    super()
  }

  override get needsFiber(): boolean {
    return this.first.needsFiber
  }

  commit(): Effect.Effect<B, E | F> {
    return Effect.flatMap(this.first, this.step)
  }

  start(caller: Caller, done: (exit: Exit.Exit<B, E | F>) => void): Abandonable | undefined {
    const follow = (exit: Exit.Exit<A, E>) =>
      done(Exit.isSuccess(exit) ? this.step(exit.value) : Exit.failCause(exit.cause))
    return this.first.start(caller, follow)
  }
}

/** `Effect.flatMap`, which needs no fiber if `first` needs none. `step` must not throw. */
export const followedBy = <A, B, E, F>(
  first: Effect.Effect<A, E>,
  step: (value: A) => Exit.Exit<B, F>
): Effect.Effect<B, E | F> => (first instanceof Inline ? new Followed(first, step) : Effect.flatMap(first, step))
