// One statement as an effect. A fan-out can also start it without a fiber.
import { Effect, Exit } from "effect"
import type * as Driver from "../driver/driver.js"
import { Rejected } from "../../Errors.js"
import type { Caller } from "../deadline/caller.js"
import { type Abandonable, Inline } from "../deadline/inline.js"
import { type Fault, toPlain } from "../outcome/errors.js"
import type { Judged } from "../outcome/verdict.js"
import { awaitExecution, type ExecutionExit, type Listener } from "./execution.js"
import { prepare, type Prepared, type QueryInput, withPrepared } from "./queryInput.js"

export type Project<A> = (result: Driver.Result, statement: Judged) => A

class Answering<A, E> implements Listener {
  constructor(
    private readonly query: BaseQuery<A, E>,
    private readonly statement: Judged,
    private readonly resume: (exit: Exit.Exit<A, E>) => void
  ) {}

  done(exit: ExecutionExit): void {
    this.resume(this.project(exit))
  }

  /** A name transform is the user's code, and must not throw into the driver's callback. */
  private project(exit: ExecutionExit): Exit.Exit<A, E> {
    const { query } = this
    if (Exit.isFailure(exit)) return Exit.mapError(exit, (fault) => query.toError(fault)) as Exit.Exit<never, E>
    try {
      return Exit.succeed(query.project(exit.value, this.statement))
    } catch (defect) {
      return Exit.die(defect)
    }
  }
}

export abstract class BaseQuery<A, E> extends Inline<A, E> {
  abstract readonly input: QueryInput
  abstract project(result: Driver.Result, statement: Judged): A

  toError(fault: Fault): E {
    return (this.input.declared === "plain" ? toPlain(fault) : fault) as E
  }

  commit(): Effect.Effect<A, E> {
    const run = withPrepared(this.input, (prepared, caller) =>
      awaitExecution<A, E>((done) => this.launch(prepared, caller, done))
    )
    if (this.input.declared !== "plain") return run as Effect.Effect<A, E>
    return Effect.mapError(run, (error) => (error instanceof Rejected ? this.toError(error) : error))
  }

  start(caller: Caller, done: (exit: Exit.Exit<A, E>) => void): Abandonable | undefined {
    let prepared: Prepared | Rejected
    try {
      prepared = prepare(this.input, caller)
    } catch (defect) {
      return void done(Exit.die(defect))
    }
    return prepared instanceof Rejected
      ? void done(Exit.fail(this.toError(prepared)))
      : this.launch(prepared, caller, done)
  }

  private launch(prepared: Prepared, caller: Caller, done: (exit: Exit.Exit<A, E>) => void): Abandonable {
    return prepared.toExecution(caller, new Answering(this, prepared.spec, done)).start()
  }
}

export const QueryTypeId: unique symbol = Symbol.for("@effect-fanout/core/Query")

export class QueryImpl<A, E = Fault> extends BaseQuery<A, E> {
  constructor(
    readonly input: QueryInput,
    readonly project: Project<A>
  ) {
    super()
  }

  get [QueryTypeId](): typeof QueryTypeId {
    return QueryTypeId
  }
}
