// The one timer, behind deadlines and a database's own time limits. Its owner keeps what is due in a heap, and sets it
// for the earliest. Most time limits are cancelled long before they are due, and fibers for each would cost more than
// the statement that they guard.
//
// `Effect.timeoutFail` times the wait and not the work: around the work it would kill the fibers that the work forked,
// drop what its finalizers raise, and ignore interruption in a branch of `Effect.all`.
import { type Clock, Deferred, Effect, Exit, FiberId } from "effect"
import * as Host from "../host/fibers.js"
import { wholeMillis } from "./budget.js"

export class Alarm {
  private armed: { readonly at: bigint; unneeded: Deferred.Deferred<void> | undefined } | undefined

  /** `ring` is given the time up to which things are due. It must clear the alarm before it sets it again. */
  constructor(
    private readonly clock: Clock.Clock,
    private readonly ring: (due: bigint) => void
  ) {}

  ringsBy(at: bigint): boolean {
    return this.armed !== undefined && this.armed.at <= at
  }

  /** `launch` must not start the fiber before it returns. */
  set(at: bigint, launch: (wait: Effect.Effect<void, unknown>) => Host.Running): void {
    this.clear()
    const armed: typeof this.armed = (this.armed = { at, unneeded: undefined })
    const wait = Effect.suspend(() =>
      this.armed !== armed
        ? Effect.void
        : Effect.timeoutFail(Deferred.await((armed.unneeded = Deferred.unsafeMake<void>(FiberId.none))), {
            duration: wholeMillis(at - Host.nanos(this.clock)),
            onTimeout: () => "expired"
          })
    )
    launch(wait).addObserver(() => {
      // Node's timers can fire a little before the clock reaches `at`.
      const now = Host.nanos(this.clock)
      if (this.armed === armed) this.ring(at > now ? at : now)
    })
  }

  clear(): void {
    if (this.armed?.unneeded !== undefined) Deferred.unsafeDone(this.armed.unneeded, Exit.void)
    this.armed = undefined
  }
}
