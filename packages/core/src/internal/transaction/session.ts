// A held connection whose statements are sent and reaped in separate steps.
import type { Statement } from "@effect/sql/Statement"
import { Effect, Exit, Scope } from "effect"
import { Rejected } from "../../Errors.js"
import type { Answer, Verdict } from "../../Verdict.js"
import { awaitCleanup, whenLive, withCaller } from "../deadline/caller.js"
import { closed, type Fault } from "../outcome/errors.js"
import { type Judged, toAnswer } from "../outcome/verdict.js"
import type { PooledConnection } from "../pool/pooledConnection.js"
import type { Refusal } from "../pool/waiter.js"
import type { Execution, ExecutionExit } from "../statement/execution.js"
import { type Route, routeApart } from "../routing/route.js"
import { type SendOptions, type View, withPrepared } from "../statement/queryInput.js"
import { HeldConnection } from "./heldConnection.js"
import type { Pending, Session, State } from "./sessionTypes.js"

const ended = closed("The session's scope has closed.")

export const idle = (): Rejected => new Rejected({ reason: "idle", message: "Nothing is pending on the session." })

const busy = (): Rejected =>
  new Rejected({ reason: "busy", message: "The session has a statement pending: reap it, or close its scope." })

export interface Holding {
  readonly route: Route
  readonly held: HeldConnection
  readonly connection: PooledConnection
}

/** Holds a connection until the scope closes. It is reset before anyone else gets it. */
export const hold = (view: View, patient: boolean): Effect.Effect<Holding, Refusal, Scope.Scope> =>
  withCaller((caller) => {
    const route = routeApart(view.target, caller)
    const held = new HeldConnection(route.target, route.source, caller, { needsPrimary: true, patient })
    const end = Effect.sync(() => held.end(ended))
    return Effect.addFinalizer(() => end).pipe(
      Effect.zipRight(held.acquire),
      Effect.map((connection) => {
        connection.dirty = true
        return { route: { ...route, source: held }, held, connection }
      }),
      Effect.onInterrupt(() => end)
    )
  })

/** A statement that has not been reaped. */
interface Open {
  readonly execution: Execution
  readonly statement: Judged
  exit: ExecutionExit | undefined
}

let answers = 0

export class SessionImpl implements Session {
  /** Orders sessions by when their answers came. */
  readyRank = 0
  private open: Open | undefined
  private readonly watchers = new Set<() => void>()

  constructor(
    private readonly view: View,
    private readonly route: Route,
    private readonly held: HeldConnection,
    private readonly connection: PooledConnection
  ) {}

  get connectionId(): number {
    return this.connection.link.id
  }

  get current(): State {
    if (this.held.refusal !== undefined) return "Closed"
    if (this.open?.execution.sent) return this.open.exit === undefined ? "Pending" : "Ready"
    return this.connection.closed ? "Closed" : this.held.holder === undefined ? "Idle" : "Cleaning"
  }

  get refusal(): Rejected {
    return this.held.refusal ?? closed("The session's connection is closed.")
  }

  readonly state: Effect.Effect<State> = Effect.sync(() => this.current)

  readonly reap: Effect.Effect<Answer, Fault> = Effect.suspend(() => this.take(this.open))

  readonly send = <A>(
    statement: Statement<A>,
    options?: SendOptions
  ): Effect.Effect<Pending<A>, Rejected, Scope.Scope> => this.post(statement, options, false)

  /** `Rejected` means that nothing was sent. So a call that sends and reaps `inOneStep` is never refused after sending. */
  private readonly post = <A>(
    statement: Statement<A>,
    options: SendOptions | undefined,
    inOneStep: boolean
  ): Effect.Effect<Pending<A>, Rejected, Scope.Scope> =>
    withPrepared(
      { view: this.view, statement, declared: "write", method: "execute", options, route: this.route },
      (prepared) =>
        Effect.flatMap(Effect.scope, (scope) =>
          withCaller<Pending<A>, Rejected, never>((caller) => {
            const execution = prepared.toExecution(caller, {
              sent: () => this.notify(),
              done: (exit) => this.arrive(open, exit)
            })
            const open: Open = { execution, statement: prepared.spec, exit: undefined }
            const pending: Pending<A> = {
              await: Effect.suspend(() => this.take(open, inOneStep)) as Effect.Effect<Answer<A>, Fault>,
              verdict: execution.verdict as Effect.Effect<Verdict<A>>
            }
            const finalizer = (exit: Exit.Exit<unknown, unknown>) =>
              Effect.suspend(() => (this.drop(open) ? awaitCleanup(execution.ending, exit) : Effect.void))
            return Scope.addFinalizerExit(scope, finalizer).pipe(
              Effect.zipRight(whenLive(caller, () => this.launch(open))),
              Effect.as(pending),
              Effect.onError(() => Effect.sync(() => this.drop(open)))
            )
          })
        )
    )

  readonly run = <A>(statement: Statement<A>, options?: SendOptions): Effect.Effect<Answer<A>, Fault> =>
    Effect.scoped(Effect.flatMap(this.post(statement, options, true), (pending) => pending.await))

  /** Calls `wake` at each change. Returns the way to stop that. */
  watch(wake: () => void): () => void {
    this.watchers.add(wake)
    return () => this.watchers.delete(wake)
  }

  private launch(open: Open): Effect.Effect<void, Rejected> {
    if (this.current === "Closed") return Effect.fail(this.refusal)
    if (this.open !== undefined) return Effect.fail(busy())
    if (open.execution.endingNow !== undefined) return Effect.fail(closed("The statement's scope has closed."))
    this.open = open
    open.execution.start()
    const left = until([this], () => open.execution.sent || open.exit !== undefined || this.open !== open)
    return Effect.flatMap(left, () => (open.execution.sent ? Effect.void : Effect.fail(this.refusal)))
  }

  private take(open: Open | undefined, inOneStep = false): Effect.Effect<Answer, Fault> {
    const settled = until([this], () => open === undefined || open !== this.open || open.exit !== undefined)
    return withCaller((caller) =>
      Effect.zipRight(
        settled,
        whenLive(caller, (): Effect.Effect<Answer, Fault> => {
          if (this.current === "Closed" && !inOneStep) return Effect.fail(this.refusal)
          if (open?.exit === undefined || open !== this.open) return Effect.fail(idle())
          this.open = undefined
          open.execution.emit("Reaped")
          this.notify()
          return Exit.map(open.exit, (result) => toAnswer(result, open.statement))
        })
      )
    )
  }

  private arrive(open: Open, exit: ExecutionExit): void {
    open.exit = exit
    this.readyRank = ++answers
    this.notify()
  }

  /** Returns whether the statement was still open. */
  private drop(open: Open): boolean {
    open.execution.abandon()
    if (this.open !== open) return false
    this.open = undefined
    this.notify()
    return true
  }

  private notify(): void {
    this.watchers.forEach((wake) => wake())
  }
}

/** Waits, with no polling, until a change in one of the sessions makes `test` true. */
export const until = (sessions: ReadonlyArray<SessionImpl>, test: () => boolean): Effect.Effect<void> =>
  Effect.suspend(() => {
    if (test()) return Effect.void
    let stops: Array<() => void> = []
    const changed = Effect.async<void>((resume) => {
      const check = () => {
        if (test()) resume(Effect.void)
      }
      stops = sessions.map((session) => session.watch(check))
      check()
    })
    return Effect.ensuring(
      changed,
      Effect.sync(() => stops.forEach((stop) => stop()))
    )
  })
