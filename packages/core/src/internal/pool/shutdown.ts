import { Effect, Fiber } from "effect"
import type { Rejected } from "../../Errors.js"
import { race } from "../runtime/race.js"
import { closed } from "../outcome/errors.js"
import type { BackgroundTasks } from "../runtime/backgroundTasks.js"
import type { Pool } from "./pool.js"
import { sleep } from "./upkeep.js"

/** A finalizer cannot be interrupted, and so cannot lose a race. A new fiber can. */
const atMost = (wait: Effect.Effect<void>, millis: number): Effect.Effect<unknown> =>
  Effect.flatMap(Effect.forkDaemon(Effect.interruptible(race(wait, sleep(millis)))), Fiber.await)

/** A caller between two statements holds nothing, so it is given a moment to ask again. */
const drained = (pool: Pool, refusal: Rejected): Effect.Effect<void> =>
  Effect.async<void>((resume) => pool.drain(refusal, () => resume(Effect.void))).pipe(
    Effect.zipRight(Effect.repeatN(Effect.yieldNow(), 8)),
    Effect.flatMap(() => (pool.isQuiet ? Effect.void : drained(pool, refusal)))
  )

/** Ends the fibers of a database that has no pool of its own. */
export const stopTasks = (background: BackgroundTasks): Effect.Effect<void> =>
  Effect.suspend(() => {
    background.stopTimers()
    return Effect.zipRight(atMost(background.quiet, background.settings.cleanupBudget / 2), background.halt)
  })

/** After the grace period, half of the clean-up budget goes to each statement's policy, and half to KILL CONNECTION. */
export const shutdown = (pool: Pool): Effect.Effect<void> =>
  Effect.gen(function* () {
    if (pool.isShut) return
    const { background } = pool
    const { cleanupBudget, shutdownGrace } = background.settings
    const refusal = closed("The database is closed.")
    if (shutdownGrace > 0) yield* atMost(drained(pool, refusal), shutdownGrace)
    background.stopTimers()
    pool.shut(refusal)
    yield* atMost(background.quiet, cleanupBudget / 2)
    for (const connection of pool.connections.all) connection.close()
    yield* stopTasks(background)
  })
