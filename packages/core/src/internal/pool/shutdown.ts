import { Effect, Fiber } from "effect"
import { wholeMillis } from "../deadline/budget.js"
import { atMost } from "../deadline/caller.js"
import { closed } from "../outcome/errors.js"
import type { Pool } from "./pool.js"

/** Half of the clean-up budget goes to each statement's own policy, and half to KILL CONNECTION for the rest. */
export const shutdown = (pool: Pool): Effect.Effect<void> =>
  Effect.gen(function* () {
    const { background } = pool
    const half = atMost(background.quiet, wholeMillis(background.settings.cleanupBudget / 2n))
    // A finalizer cannot be interrupted, and so cannot lose a race. A new fiber can.
    const settle = Effect.flatMap(Effect.forkDaemon(Effect.interruptible(half)), Fiber.await)
    pool.shut(closed("The database is closed."))
    yield* settle
    for (const slot of pool.slots) slot.close()
    yield* settle
    yield* background.halt
  })
