// Runs the effects of a deadline or a fan-out in fibers that a callback can start and stop.
import type { Tracer } from "effect"
import { Effect, type Exit, Fiber } from "effect"
import { currentNode, type DeadlineNode } from "./deadlineNode.js"
import * as Host from "../host/fibers.js"

export type AnyFiber = Host.Running<unknown, unknown>
export type AnyExit = Exit.Exit<unknown, unknown>
export type AnyEffect = Effect.Effect<unknown, unknown, unknown>

/** A fiber starts inside the call that spawns it. At each multiple of this depth it yields first, to unwind the stack. */
const nodesOnStack = 32

export class BranchFibers {
  private readonly launcher: Host.Launcher
  private readonly running = new Set<AnyFiber>()
  /** Fibers whose effect is done, and which stay as the parents of what it forked. */
  private readonly hosts: Array<AnyFiber> = []

  constructor(private readonly parent: AnyFiber) {
    this.launcher = Host.Launcher.of(parent)
  }

  get busy(): boolean {
    return this.running.size > 0 || this.hosts.length > 0
  }

  /** Starts after the current step, in a fiber that the caller must end. */
  later<A, E>(effect: Effect.Effect<A, E>): Host.Running<A, E> {
    return this.launcher.later(effect)
  }

  /** `done` may be called before this returns. */
  spawn(
    effect: AnyEffect,
    node: DeadlineNode,
    span: Tracer.Span | undefined,
    done: (exit: AnyExit, fiber: AnyFiber) => void
  ): void {
    const finish = (exit: AnyExit, fiber: AnyFiber) => {
      if (this.running.delete(fiber)) done(exit, fiber)
    }
    // A level is one node or two.
    const body = (node.depth + 2) % nodesOnStack < 2 ? Effect.zipRight(Effect.yieldNow(), effect) : effect
    const hosted = Host.withFiber<unknown, unknown>((fiber) => {
      this.running.add(fiber)
      fiber.addObserver((exit) => finish(exit, fiber))
      return Effect.flatMap(Effect.exit(body as Effect.Effect<unknown, unknown>), (exit) =>
        Effect.flatMap(Host.childrenOf(fiber), (children) => {
          if (children.length === 0) return exit
          this.hosts.push(fiber)
          finish(exit, fiber)
          return Effect.forEach(children, Fiber.await, { discard: true })
        })
      )
    })
    this.launcher.nowWith(hosted, currentNode, node, span)
  }

  /**
   * Stops the effects, and what the finished ones forked. The signal is given at once, so that a fiber whose answer is
   * already on its way sends nothing more.
   */
  interrupt(): void {
    for (const host of this.hosts.splice(0)) this.running.add(host)
    for (const fiber of this.running) Host.interrupt(fiber, this.parent)
  }

  /** Waits for what was interrupted. It must run in the parent fiber, uninterruptibly. */
  get join(): Effect.Effect<void> {
    return Effect.gen(this, function* () {
      // Effect 4's `Fiber.await` resumes inside the fiber that ends, so deep nesting would overflow the stack.
      for (const fiber of [...this.running])
        yield* Effect.async<void>((resume) => void fiber.addObserver(() => resume(Effect.void)))
      // What the effects forked lives as long as the parent, as if it had been forked there.
      for (const host of this.hosts) {
        yield* Effect.fork(Effect.onInterrupt(Effect.interruptible(Fiber.await(host)), () => Fiber.interrupt(host)))
      }
    })
  }
}
