// The parts of Effect 3's runtime that the simulation drives by hand.
import * as Four from "effect"

const { Context, Effect } = Four

export const Runtime = {
  defaultRuntime: Context.empty(),
  runFork: Effect.runForkWith,
  runPromise: Effect.runPromiseWith
}

/** Runs nothing until `step` is called. As in a real run, urgent tasks all go before a fiber that has yielded. */
class ControlledScheduler {
  executionMode = "sync"
  urgent = []
  yielded = []
  queue = {
    scheduleTask: (task, priority) => void (priority < 0 ? this.urgent : this.yielded).push(task),
    flush: () => {
      while (this.tasks.buckets.length > 0) this.step()
    }
  }

  get tasks() {
    return { buckets: [this.urgent, this.yielded].filter((tasks) => tasks.length > 0) }
  }

  shouldYield(fiber) {
    return fiber.currentOpCount >= fiber.cache.maxOpsBeforeYield
  }

  makeDispatcher() {
    return this.queue
  }

  step() {
    for (const task of this.urgent.length > 0 ? this.urgent.splice(0) : this.yielded.splice(0, 1)) task()
  }
}

export const Scheduler = { ...Four.Scheduler, ControlledScheduler }

class AbstractSupervisor {
  onStart() {}
  onEnd() {}
}

export const Supervisor = {
  AbstractSupervisor,
  track: Effect.sync(() => {
    const live = new Set()
    return {
      onStart: (_context, _effect, _parent, fiber) => live.add(fiber),
      onEnd: (_exit, fiber) => live.delete(fiber),
      value: Effect.sync(() => [...live])
    }
  })
}

export const supervised = (self, supervisor) =>
  Effect.provideService(self, Four.Supervisor.Supervisor, {
    onStart: (fiber, parent) => supervisor.onStart(fiber.context, undefined, Four.Option.fromNullishOr(parent), fiber),
    onEnd: (fiber, exit) => supervisor.onEnd(exit, fiber),
    onBlock: () => {},
    onUnblock: () => {}
  })

/** A clock with Effect 3's methods gets Effect 4's, and the other way round. */
export const bilingual = (clock) => {
  const own = (name) => Object.hasOwn(clock, name)
  const millis = () =>
    own("unsafeCurrentTimeMillis") ? clock.unsafeCurrentTimeMillis() : clock.currentTimeMillisUnsafe()
  const nanos = (name) => () => (own("unsafeCurrentTimeNanos") ? clock.unsafeCurrentTimeNanos() : clock[name]())
  const methods = {
    currentTimeMillisUnsafe: millis,
    currentTimeNanosUnsafe: nanos("currentTimeNanosUnsafe"),
    monotonicTimeNanosUnsafe: nanos("monotonicTimeNanosUnsafe"),
    monotonicTimeNanos: Effect.sync(nanos("monotonicTimeNanosUnsafe"))
  }
  return own("unsafeCurrentTimeNanos") || own("unsafeCurrentTimeMillis")
    ? Object.assign(Object.create(clock), methods)
    : clock
}
