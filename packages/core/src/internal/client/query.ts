import { type Effect, Effectable, Either, Exit, type Tracer } from "effect"
import type * as Driver from "../../Driver.js"
import { type Caller, withCaller } from "../deadline/caller.js"
import { type QueryInput, makeExecution, toSpec, withSpec } from "../statement/queryInput.js"
import type { Fault } from "../outcome/errors.js"
import { awaitExecution, type Execution, type ExecutionExit, type Spec } from "../statement/execution.js"
import type { TransformRows } from "../outcome/verdict.js"
import { sourceFor } from "../statement/target.js"
import * as Host from "../host/fibers.js"

export const QueryTypeId: unique symbol = Symbol.for("@effect-fanout/core/Query")

type Done<A> = (exit: Exit.Exit<A, Fault>) => void

/** An effect that a fan-out can also start without a fiber. */
export class QueryImpl<A> extends Effectable.Class<A, Fault> {
  constructor(
    readonly input: QueryInput,
    private readonly project: (result: Driver.Result, transform: TransformRows) => A
  ) {
    super()
  }

  get [QueryTypeId](): typeof QueryTypeId {
    return QueryTypeId
  }

  commit(): Effect.Effect<A, Fault> {
    return withSpec(this.input, (spec, span) =>
      withCaller((caller) => awaitExecution<A, Fault>((done) => this.launch(spec, caller, done, span)))
    )
  }

  /** The tuned path. It is only right when no transformer is set. */
  start(caller: Caller, done: Done<A>): Execution | undefined {
    let spec: ReturnType<typeof toSpec>
    try {
      spec = toSpec(this.input)
    } catch (defect) {
      return void done(Exit.die(defect))
    }
    return Either.isLeft(spec) ? void done(Exit.fail(Host.leftOf(spec))) : this.launch(Host.rightOf(spec), caller, done)
  }

  private launch(spec: Spec, caller: Caller, done: Done<A>, span?: Tracer.Span): Execution {
    const listener = { done: (exit: ExecutionExit) => done(this.finish(exit, spec.transform)) }
    const execution = makeExecution(spec, sourceFor(spec.target, caller.context), caller, listener, span)
    execution.start()
    return execution
  }

  /** A name transform is the user's code, and must not throw into the driver's callback. */
  private finish(exit: ExecutionExit, transform: TransformRows): Exit.Exit<A, Fault> {
    try {
      return Exit.map(exit, (result) => this.project(result, transform))
    } catch (defect) {
      return Exit.die(defect)
    }
  }
}
