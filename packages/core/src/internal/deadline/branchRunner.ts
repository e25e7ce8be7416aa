// Runs branches under one node. A deadline has one branch, and a fan-out has many.
import { Cause, Effect, Exit, FiberId, Option, type Tracer } from "effect"
import type { DeadlineExceeded } from "../../Errors.js"
import { type Budget, least } from "../runtime/budget.js"
import * as Host from "../host/fibers.js"
import * as HostSql from "../host/sql.js"
import { sharedCounter } from "../host/telemetry.js"
import { type AnyEffect, type AnyExit, type AnyFiber, BranchFibers } from "./branchFibers.js"
import { type Caller, callerIn, emit, withCaller } from "./caller.js"
import { DeadlineNode, passed, remaining } from "./deadlineNode.js"
import { DeadlineTimers, Timer } from "./deadlineTimers.js"
import { Expiry } from "./expiry.js"
import { type Abandonable, Inline } from "./inline.js"

export const interrupted: Exit.Exit<never> = Exit.interrupt(FiberId.none)

const countExceeded = sharedCounter(
  "fanout_deadlines_exceeded",
  "Deadlines that passed, those of optional work included"
)

export class Branch {
  node: DeadlineNode | undefined
  exit: AnyExit | undefined
  running: Abandonable | undefined
  fiber: AnyFiber | undefined
  span: Tracer.Span | undefined

  constructor(
    readonly effect: AnyEffect,
    /** The body of a deadline has none. */
    readonly name?: string
  ) {}
}

export interface Plan<B extends Branch> {
  readonly role: "deadline" | "optional" | "fanout"
  /** In the order that they start. */
  readonly branches: ReadonlyArray<B>
  readonly concurrency: number
  readonly budget: Budget
  /** When set, the branches end this long before an enclosing deadline, so that what they have gets out. */
  readonly reserve: bigint | undefined
  /** Called as each branch ends. Returning false stops the rest. */
  readonly onExit: (branch: B, exit: AnyExit) => boolean
}

export interface Ended {
  readonly node: DeadlineNode
  /** Set when the deadline ended it. */
  readonly expiry: Expiry | undefined
}

export const pathOf = (node: DeadlineNode, name: string): string =>
  node.path === undefined ? name : `${node.path}/${name}`

class BranchRunner<B extends Branch> implements Ended, Abandonable {
  readonly node: DeadlineNode
  readonly span: Tracer.Span | undefined
  expiry: Expiry | undefined
  /** What the branches that were stopped died of. */
  defects: Cause.Cause<never> = Cause.empty
  private readonly budget: Budget
  private readonly startedAt: bigint
  private readonly mayInline: boolean
  private fibers: BranchFibers | undefined
  private timer: Timer | undefined
  private resume: (() => void) | undefined
  private started = 0
  private running = 0
  private filling = false
  private stopped = false

  constructor(
    private readonly plan: Plan<B>,
    private readonly caller: Caller
  ) {
    const now = (this.startedAt = Host.nanos(caller.clock))
    const outer = plan.reserve !== undefined && caller.bound ? remaining(caller.node, now) : undefined
    const budget = least(plan.budget, outer === undefined ? undefined : outer - (plan.reserve ?? 0n))
    this.budget = budget !== undefined && budget < 0n ? 0n : budget
    this.node = new DeadlineNode(
      caller.node,
      plan.role,
      this.budget === undefined ? undefined : now + this.budget,
      !caller.bound
    )
    this.mayInline = HostSql.transformerOf(caller.fiber) === undefined
    if (plan.role === "fanout") {
      this.span = caller.trace?.start("fanout", caller.span, { "fanout.branches": plan.branches.length })
    }
  }

  start(resume: () => void): void {
    this.resume = resume
    if (this.plan.branches.length === 0) return this.stop()
    if (this.budget === 0n) return this.expire()
    const { caller, node, plan } = this
    // The parent's FiberRefs are read now, while it is the one that runs.
    if (plan.branches.some(({ effect }) => !this.isInline(effect))) {
      this.fibers = new BranchFibers(caller.fiber)
    }
    this.fill()
    if (node.at === undefined || this.stopped) return
    this.timer = new Timer(node.at, node, plan.reserve !== undefined, Host.turnsOf(caller.fiber), this)
    DeadlineTimers.of(caller.clock).add(this.timer)
  }

  /** Stops what is left, waits for its finalizers, and ends the node. With no fiber to wait for, it is done at once. */
  close(): Effect.Effect<void> | undefined {
    this.stop()
    const { fibers } = this
    if (!fibers?.busy) return void this.end()
    const backstop = this.node.stopping ? fibers.later(this.unblockLater) : undefined
    return Effect.map(fibers.join, () => {
      if (backstop !== undefined) Host.interrupt(backstop)
      this.end()
    })
  }

  /** `close`, for branches that have no fibers. */
  abandon(): void {
    this.resume = undefined
    this.stop()
    this.end()
  }

  private end(): void {
    if (this.node.closed) return
    if (this.expiry !== undefined) this.countHandingIn(-1)
    this.expiry?.collect()
    this.node.advance("Closed")
  }

  private countHandingIn(change: 1 | -1): void {
    if (this.plan.reserve === undefined) return
    for (let outer = this.node.outer; outer !== undefined; outer = outer.outer) outer.handingIn += change
  }

  /** A finalizer may wait for a daemon, which waits for the node to end, which waits for the finalizer. */
  private get unblockLater(): Effect.Effect<void> {
    return Effect.map(Effect.sleep("1 second"), () => this.node.advance("Unblocked"))
  }

  private isInline(effect: AnyEffect): effect is Inline<unknown, unknown> {
    return this.mayInline && effect instanceof Inline && !effect.needsFiber
  }

  /** A loop and not a recursion, since a branch can end before its start has returned. */
  private fill(): void {
    if (this.filling) return
    this.filling = true
    const { branches, concurrency } = this.plan
    while (!this.stopped && this.running < concurrency) {
      const branch = branches[this.started]
      if (branch === undefined) break
      // A statement checks the deadline for itself, and optional work that is late gives its result at once.
      const { effect } = branch
      const late =
        this.isInline(effect) || (effect instanceof Inline && effect.isOptional)
          ? undefined
          : passed(this.node, this.caller.clock)
      if (late !== undefined) {
        late.block(() => this.fill())
        break
      }
      this.started++
      this.running++
      this.launch(branch)
    }
    this.filling = false
  }

  private launch(branch: B): void {
    const { caller } = this
    const { effect, name } = branch
    const node = (branch.node =
      name === undefined ? this.node : new DeadlineNode(this.node, "branch", undefined, false, name))
    if (this.span !== undefined)
      branch.span = caller.trace?.start("fanout.branch", this.span, { "fanout.branch": name })
    if (this.isInline(effect)) {
      const own = callerIn(caller, node, true, branch.span ?? caller.span)
      branch.running = effect.start(own, (exit) => this.settle(branch, exit))
      if (this.stopped && branch.exit === undefined) branch.running?.abandon()
    } else {
      this.fibers?.spawn(effect, node, branch.span, (exit, fiber) => {
        branch.fiber = fiber
        this.settle(branch, exit)
      })
    }
  }

  private settle(branch: B, exit: AnyExit): void {
    this.caller.trace?.end(branch.span, exit)
    if (this.stopped) {
      const defects = Exit.isFailure(exit) ? Cause.keepDefects(exit.cause) : Option.none()
      if (Option.isSome(defects)) this.defects = Cause.parallel(this.defects, defects.value)
      return
    }
    branch.exit = exit
    branch.running = undefined
    this.running--
    const goOn = this.plan.onExit(branch, exit)
    if (!goOn || (this.running === 0 && this.started === this.plan.branches.length)) this.stop()
    else this.fill()
  }

  expire(): void {
    if (this.stopped) return
    const { caller, node, plan } = this
    node.advance("Stopping")
    // When an outer deadline has passed too, its error is the only one.
    const outer = plan.reserve === undefined ? passed(node.outer, caller.clock) : undefined
    if (outer !== undefined) return void outer.block(() => this.expire())
    const unfinished = plan.branches
      .filter(({ exit, name }) => exit === undefined && name !== undefined)
      .map(({ name }) => pathOf(node, name as string))
    this.expiry = new Expiry(node, this.budget ?? 0n, Host.nanos(caller.clock) - this.startedAt, unfinished)
    emit(caller, "Deadline")
    countExceeded(caller.context)
    this.countHandingIn(1)
    this.stop()
  }

  private stop(): void {
    if (this.stopped) return
    this.stopped = true
    // A fiber takes its interruption a step later, and must get no connection before that.
    if (this.running > 0) this.node.advance("Stopping")
    if (this.timer !== undefined) DeadlineTimers.of(this.caller.clock).remove(this.timer)
    if (this.node.stopping) this.fibers?.interrupt()
    // Last first: those in the queue must leave it before a running one frees its connection.
    for (let index = this.running > 0 ? this.started - 1 : -1; index >= 0; index--) {
      const branch = this.plan.branches[index]
      if (branch?.running === undefined || branch.exit !== undefined) continue
      branch.running.abandon()
      this.caller.trace?.end(branch.span, interrupted)
    }
    this.resume?.()
  }
}

const withDefects = <E>(outcome: Effect.Effect<unknown, E>, defects: Cause.Cause<never>): Effect.Effect<never, E> =>
  Effect.matchCauseEffect(outcome, {
    onSuccess: () => Effect.failCause(defects),
    onFailure: (cause) => Effect.failCause(Cause.sequential(cause, defects))
  })

/** `conclude` runs once every branch has ended or has been stopped. */
export const runBranches = <B extends Branch, A, E>(
  plan: Plan<B>,
  conclude: (ended: Ended) => Effect.Effect<A, E>
): Effect.Effect<A, E> =>
  withCaller<A, E, never>((caller) => {
    const runner = new BranchRunner(plan, caller)
    const wait = Effect.async<void>((resume) => runner.start(() => resume(Effect.void)))
    const closeThen = (next: () => Effect.Effect<A, E>) => {
      const outcome = () => (Cause.isEmpty(runner.defects) ? next() : withDefects(next(), runner.defects))
      const closing = runner.close()
      return closing === undefined ? outcome() : Effect.flatMap(closing, outcome)
    }
    const result = Effect.uninterruptibleMask((restore) =>
      Effect.matchCauseEffect(restore(wait), {
        onSuccess: () => closeThen(() => conclude(runner)),
        onFailure: (cause) => closeThen(() => Effect.failCause(cause))
      })
    )
    if (runner.span === undefined) return result
    return Effect.onExit(result, (exit) => Effect.sync(() => caller.trace?.end(runner.span, exit)))
  })

export type Limits = Pick<Plan<Branch>, "role" | "budget" | "reserve">

const stopAtExit = (): boolean => false

const planFor = (branch: Branch, { budget, reserve, role }: Limits): Plan<Branch> => ({
  role,
  branches: [branch],
  concurrency: 1,
  budget,
  reserve,
  onExit: stopAtExit
})

/** Runs one effect under a deadline, as if in the caller's own fiber. */
export const runAlone = <A, E, R>(
  effect: Effect.Effect<A, E, R>,
  limits: Limits
): Effect.Effect<A, E | DeadlineExceeded, R> =>
  Effect.suspend(() => {
    const branch = new Branch(effect)
    return runBranches(planFor(branch, limits), ({ expiry }): Effect.Effect<A, E | DeadlineExceeded> => {
      if (expiry !== undefined) return Effect.fail(expiry.error())
      const exit = branch.exit as Exit.Exit<A, E>
      return branch.fiber === undefined ? exit : Effect.zipRight(Host.inherit(branch.fiber), exit)
    })
  })

/** `runAlone` without a fiber, for an effect that needs none. */
export const startAlone = (
  effect: AnyEffect,
  limits: Limits,
  caller: Caller,
  done: (exit: AnyExit) => void
): Abandonable => {
  const branch = new Branch(effect)
  const runner = new BranchRunner(planFor(branch, limits), caller)
  runner.start(() => {
    runner.abandon()
    done(runner.expiry === undefined ? (branch.exit as AnyExit) : Exit.fail(runner.expiry.error()))
  })
  return runner
}
