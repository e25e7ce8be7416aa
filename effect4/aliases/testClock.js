// Effect 3's TestClock waits until every fiber is suspended before each step, and the shared tests count on that.
// Effect 4's follows only the fibers that it woke. effect4/test tests the library on the stock clock.
import { Duration, Effect, Layer, Scheduler } from "effect"
import { TestClock as Stock } from "effect/testing"

/** Knows how many tasks wait for the event loop. */
class CountingScheduler extends Scheduler.MixedScheduler {
  pending = 0

  makeDispatcher() {
    const queue = super.makeDispatcher()
    const scheduleTask = (task, priority) => {
      this.pending++
      queue.scheduleTask(() => (this.pending--, task()), priority)
    }
    return { scheduleTask, flush: () => queue.flush() }
  }
}

const allSuspended = Effect.flatMap(Scheduler.Scheduler, (scheduler) =>
  Effect.callback((resume) => {
    let turn
    const look = () => (turn = setImmediate(() => (scheduler.pending > 0 ? look() : resume(Effect.void))))
    look()
    return Effect.sync(() => clearImmediate(turn))
  })
)

const wakeUps = (clock) => clock.stateUnsafe().sleeps.map(([at]) => at)

const advanceTo = Effect.fnUntraced(function* (clock, end) {
  yield* allSuspended
  for (let next; (next = clock.sleeps.at(-1)?.timestamp) <= end; yield* allSuspended) {
    // Of the sleeps that end together, Effect 3 wakes the newest first.
    const [newest] = clock.sleeps.splice(
      clock.sleeps.findIndex(({ timestamp }) => timestamp === next),
      1
    )
    clock.advanceTo(next)
    newest.latch.openUnsafe()
  }
  clock.advanceTo(end)
})

const adjust = (duration) =>
  Stock.testClockWith((clock) =>
    Effect.andThen(clock.warningDone, advanceTo(clock, clock.currentTimeMillisUnsafe() + Duration.toMillis(duration)))
  )

export const TestClock = {
  ...Stock,
  adjust,
  sleeps: () => Stock.testClockWith((clock) => Effect.sync(() => wakeUps(clock)))
}

export const TestContext = {
  TestContext: Layer.provideMerge(
    Stock.layer(),
    Layer.sync(Scheduler.Scheduler, () => new CountingScheduler())
  )
}
