// Runs the effects of a deadline or a fan-out in fibers that a callback can start and stop.
import { Context, Effect, type Exit, Fiber, type FiberId, FiberRefs, Runtime, type RuntimeFlags, Tracer } from "effect"
import { currentFrame, type Frame } from "./frame.js"
import { interruptibleFlags } from "./kernel.js"

export type AnyFiber = Fiber.RuntimeFiber<unknown, unknown>
export type AnyExit = Exit.Exit<unknown, unknown>
export type AnyEffect = Effect.Effect<unknown, unknown, unknown>

export class Spawner {
  private readonly runtime: Runtime.Runtime<never>
  private readonly parentId: FiberId.FiberId
  private readonly running = new Set<AnyFiber>()
  /** Fibers whose effect is done, and which stay as the parents of what it forked. */
  private readonly hosts: Array<AnyFiber> = []

  constructor(parent: AnyFiber, flags: RuntimeFlags.RuntimeFlags) {
    this.parentId = parent.id()
    this.runtime = Runtime.make({
      context: parent.currentContext,
      fiberRefs: parent.getFiberRefs(),
      runtimeFlags: interruptibleFlags(flags)
    })
  }

  get busy(): boolean {
    return this.running.size > 0 || this.hosts.length > 0
  }

  /** Starts after the current step, in a fiber that the caller must end. */
  later<A, E>(effect: Effect.Effect<A, E>): Fiber.RuntimeFiber<A, E> {
    return Runtime.runFork(this.runtime)(effect, { immediate: false })
  }

  /** `done` may be called before this returns. */
  spawn(
    effect: AnyEffect,
    frame: Frame,
    span: Tracer.Span | undefined,
    done: (exit: AnyExit, fiber: AnyFiber) => void
  ): void {
    const finish = (exit: AnyExit, fiber: AnyFiber) => {
      if (this.running.delete(fiber)) done(exit, fiber)
    }
    const hosted = Effect.withFiberRuntime<unknown, unknown>((fiber) => {
      this.running.add(fiber)
      fiber.addObserver((exit) => finish(exit, fiber))
      return Effect.flatMap(Effect.exit(effect as Effect.Effect<unknown, unknown>), (exit) =>
        Effect.flatMap(fiber.children, (children) => {
          if (children.length === 0) return exit
          this.hosts.push(fiber)
          finish(exit, fiber)
          return Effect.forEach(children, Fiber.await, { discard: true })
        })
      )
    })
    const { context } = this.runtime
    const runtime =
      span === undefined
        ? this.runtime
        : Runtime.make({ ...this.runtime, context: Context.add(context, Tracer.ParentSpan, span) })
    Runtime.runFork(runtime)(hosted, {
      updateRefs: (refs, fiberId) => FiberRefs.updateAs(refs, { fiberId, fiberRef: currentFrame, value: frame })
    })
  }

  /**
   * Stops the effects, and what the finished ones forked. The signal is given at once, so that a fiber whose answer is
   * already on its way sends nothing more.
   */
  interrupt(): void {
    for (const host of this.hosts.splice(0)) this.running.add(host)
    for (const fiber of this.running) fiber.unsafeInterruptAsFork(this.parentId)
  }

  /** Waits for what was interrupted. It must run in the parent fiber, uninterruptibly. */
  get join(): Effect.Effect<void> {
    return Effect.gen(this, function* () {
      for (const fiber of [...this.running]) yield* Fiber.await(fiber)
      // What the effects forked lives as long as the parent, as if it had been forked there.
      for (const host of this.hosts) {
        yield* Effect.fork(Effect.onInterrupt(Effect.interruptible(Fiber.await(host)), () => Fiber.interrupt(host)))
      }
    })
  }
}
