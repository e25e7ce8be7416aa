import { type Effect, Effectable, Either, Exit, type Tracer } from "effect"
import type * as Driver from "../Driver.js"
import { type Caller, withCaller } from "./caller.js"
import { type Declared, makeJob, toSpec, withSpec } from "./declared.js"
import type { Fault } from "./failure.js"
import { awaitJob, type Job, type JobExit, type Spec } from "./job.js"
import type { TransformRows } from "./judge.js"
import { sourceFor } from "./target.js"

export const QueryTypeId: unique symbol = Symbol.for("@effect-fanout/core/Query")

type Done<A> = (exit: Exit.Exit<A, Fault>) => void

/** An effect that a fan-out can also start without a fiber. */
export class QueryImpl<A> extends Effectable.Class<A, Fault> {
  constructor(
    readonly declared: Declared,
    private readonly project: (result: Driver.Result, transform: TransformRows) => A
  ) {
    super()
  }

  get [QueryTypeId](): typeof QueryTypeId {
    return QueryTypeId
  }

  commit(): Effect.Effect<A, Fault> {
    return withSpec(this.declared, (spec, span) =>
      withCaller((caller) => awaitJob<A, Fault>((done) => this.launch(spec, caller, done, span)))
    )
  }

  /** The tuned path. It is only right when no transformer is set. */
  start(caller: Caller, done: Done<A>): Job | undefined {
    let spec: ReturnType<typeof toSpec>
    try {
      spec = toSpec(this.declared)
    } catch (defect) {
      return void done(Exit.die(defect))
    }
    return Either.isLeft(spec) ? void done(Exit.fail(spec.left)) : this.launch(spec.right, caller, done)
  }

  private launch(spec: Spec, caller: Caller, done: Done<A>, span?: Tracer.Span): Job {
    const listener = { done: (exit: JobExit) => done(this.finish(exit, spec.transform)) }
    const job = makeJob(spec, sourceFor(spec.target, caller.context), caller, listener, span)
    job.start()
    return job
  }

  /** A name transform is the user's code, and must not throw into the driver's callback. */
  private finish(exit: JobExit, transform: TransformRows): Exit.Exit<A, Fault> {
    try {
      return Exit.map(exit, (result) => this.project(result, transform))
    } catch (defect) {
      return Exit.die(defect)
    }
  }
}
