// Runs branches under one node. A deadline is a group of one, and a fan-out is a group of many.
import { Cause, Effect, Exit, Option, type Tracer } from "effect"
import type { DeadlineExceeded } from "../../Errors.js"
import { DeadlineTimers, Timed } from "./deadlineTimers.js"
import { type Budget, least } from "./budget.js"
import { type Caller, emit, withCaller } from "./caller.js"
import { interrupted } from "../statement/checkout.js"
import { Expiry } from "./expiry.js"
import { DeadlineNode, passed, remaining } from "./deadlineNode.js"
import type { Execution } from "../statement/execution.js"
import { deadlinesExceeded } from "../pool/metrics.js"
import { QueryImpl } from "../client/query.js"
import { type AnyEffect, type AnyExit, type AnyFiber, BranchFibers } from "./branchFibers.js"
import * as Host from "../host/fibers.js"
import * as HostSql from "../host/sql.js"

export class Branch {
  node: DeadlineNode | undefined
  exit: AnyExit | undefined
  execution: Execution | undefined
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
  /** When set, the group ends this long before an enclosing deadline, so that what it has gets out. */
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

class BranchRunner<B extends Branch> implements Ended {
  readonly node: DeadlineNode
  readonly span: Tracer.Span | undefined
  expiry: Expiry | undefined
  /** What the branches that were stopped died of. */
  defects: Cause.Cause<never> = Cause.empty
  private readonly budget: Budget
  private readonly startedAt: bigint
  private readonly tuned: boolean
  private fibers: BranchFibers | undefined
  private timed: Timed | undefined
  private resume: (() => void) | undefined
  private started = 0
  private running = 0
  private filling = false
  private stopped = false

  constructor(
    private readonly plan: Plan<B>,
    private readonly caller: Caller,
    private readonly fiber: AnyFiber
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
    this.tuned = HostSql.transformerOf(fiber) === undefined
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
    if (plan.branches.some(({ effect }) => !this.isTuned(effect))) {
      this.fibers = new BranchFibers(this.fiber)
    }
    this.fill()
    if (node.at === undefined || this.stopped) return
    this.timed = new Timed(node.at, node, plan.reserve !== undefined, Host.turnsOf(this.fiber), () => this.expire())
    DeadlineTimers.of(caller.clock).add(this.timed)
  }

  /** Stops what is left, waits for its finalizers, and ends the node. */
  close(): Effect.Effect<void> {
    this.stop()
    const backstop = this.node.fired && this.fibers?.busy ? this.fibers.later(this.unblockLater) : undefined
    const end = () => {
      if (backstop !== undefined) Host.interrupt(backstop)
      this.expiry?.collect()
      this.node.end()
    }
    return this.fibers?.busy ? Effect.map(this.fibers.join, end) : Effect.succeed(end())
  }

  /** A finalizer may wait for a daemon, which waits for the node to end, which waits for the finalizer. */
  private get unblockLater(): Effect.Effect<void> {
    return Effect.map(Effect.sleep("1 second"), () => this.node.unblock())
  }

  private isTuned(effect: AnyEffect): effect is QueryImpl<unknown> {
    return this.tuned && effect instanceof QueryImpl
  }

  /** A loop and not a recursion, since a branch can end before its start has returned. */
  private fill(): void {
    if (this.filling) return
    this.filling = true
    const { branches, concurrency } = this.plan
    while (!this.stopped && this.running < concurrency) {
      const branch = branches[this.started]
      if (branch === undefined) break
      // A statement checks the deadline for itself.
      const late = this.isTuned(branch.effect) ? undefined : passed(this.node, this.caller.clock)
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
    if (this.isTuned(effect)) {
      const own: Caller = { ...caller, node, bound: true, span: branch.span ?? caller.span }
      branch.execution = effect.start(own, (exit) => this.settle(branch, exit))
      if (this.stopped && branch.exit === undefined) branch.execution?.abandon()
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
    branch.execution = undefined
    this.running--
    const goOn = this.plan.onExit(branch, exit)
    if (!goOn || (this.running === 0 && this.started === this.plan.branches.length)) this.stop()
    else this.fill()
  }

  private expire(): void {
    if (this.stopped) return
    const { caller, node, plan } = this
    node.fired = true
    // When an outer deadline has passed too, its error is the only one.
    const outer = plan.reserve === undefined ? passed(node.outer, caller.clock) : undefined
    if (outer !== undefined) return void outer.block(() => this.expire())
    const unfinished = plan.branches.flatMap(({ exit, name }) =>
      exit || name === undefined ? [] : [pathOf(node, name)]
    )
    this.expiry = new Expiry(node, this.budget ?? 0n, Host.nanos(caller.clock) - this.startedAt, unfinished)
    emit(caller, "Deadline")
    deadlinesExceeded(caller.context)(1)
    this.stop()
  }

  private stop(): void {
    if (this.stopped) return
    this.stopped = true
    // A fiber takes its interruption a step later, and must get no connection before that.
    if (this.running > 0) this.node.fired = true
    if (this.timed !== undefined) DeadlineTimers.of(this.caller.clock).remove(this.timed)
    if (this.node.fired) this.fibers?.interrupt()
    // Last first: those in the queue must leave it before a running one frees its connection.
    for (let index = this.running > 0 ? this.started - 1 : -1; index >= 0; index--) {
      const branch = this.plan.branches[index]
      if (branch?.execution === undefined || branch.exit !== undefined) continue
      branch.execution.abandon()
      this.caller.trace?.end(branch.span, interrupted)
    }
    this.resume?.()
  }
}

/** `conclude` runs once every branch has ended or has been stopped. */
export const runBranches = <B extends Branch, A, E>(
  plan: Plan<B>,
  conclude: (ended: Ended) => Effect.Effect<A, E>
): Effect.Effect<A, E> =>
  withCaller<A, E, never>((caller, fiber) => {
    const group = new BranchRunner(plan, caller, fiber)
    const wait = Effect.async<void>((resume) => group.start(() => resume(Effect.void)))
    const result = Effect.uninterruptibleMask((restore) =>
      Effect.flatMap(Effect.exit(restore(wait)), (waited) =>
        Effect.flatMap(group.close(), () => {
          const outcome = Exit.isSuccess(waited) ? conclude(group) : Effect.failCause(waited.cause)
          if (Cause.isEmpty(group.defects)) return outcome
          return Effect.matchCauseEffect(outcome, {
            onSuccess: () => Effect.failCause(group.defects),
            onFailure: (cause) => Effect.failCause(Cause.sequential(cause, group.defects))
          })
        })
      )
    )
    if (group.span === undefined) return result
    return Effect.onExit(result, (exit) => Effect.sync(() => caller.trace?.end(group.span, exit)))
  })

/** Runs one effect under a deadline, as if in the caller's own fiber. */
export const runAlone = <A, E, R>(
  effect: Effect.Effect<A, E, R>,
  role: "deadline" | "optional",
  budget: Budget,
  reserve?: bigint
): Effect.Effect<A, E | DeadlineExceeded, R> =>
  Effect.suspend(() => {
    const branch = new Branch(effect)
    const plan = { role, branches: [branch], concurrency: 1, budget, reserve, onExit: () => false }
    return runBranches(plan, ({ expiry }): Effect.Effect<A, E | DeadlineExceeded> => {
      if (expiry !== undefined) return Effect.fail(expiry.error())
      const exit = branch.exit as Exit.Exit<A, E>
      return branch.fiber === undefined ? exit : Effect.zipRight(Host.inherit(branch.fiber), exit)
    })
  })
