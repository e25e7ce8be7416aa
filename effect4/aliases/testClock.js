// Effect 3's TestClock waits until every fiber is suspended before each step, and the shared tests count on that.
// Effect 4's follows only the fibers that it woke. effect4/test tests the library on the stock clock.
import { Duration, Effect } from "effect"
import { TestClock as Stock } from "effect/testing"

let waiting = []

/** Effect 4 resumes a fiber that has yielded with `setImmediate`, so with none pending every fiber is suspended. */
const look = () => {
  if (process.getActiveResourcesInfo().includes("Immediate")) return setImmediate(look)
  const [first, ...rest] = waiting
  if ((waiting = rest).length > 0) setImmediate(look)
  first(Effect.void)
}

const allSuspended = Effect.callback((resume) => {
  if (waiting.push(resume) === 1) setImmediate(look)
})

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

export const TestContext = { TestContext: Stock.layer() }
