// Drives a held session, right or wrong, beside a model of what is pending on it.
import { Rejected, Session } from "@effect-fanout/core"
import { Effect, Either, ExecutionStrategy, Exit, Scope } from "effect"
import { makeCall, optionsOf, statementOf, type World } from "./calls.js"
import { type Call, type Place, untold } from "./journal.js"
import type { SessionStep, Sql, Step } from "./scenario.js"

interface Open {
  readonly call: Call
  readonly pending: Session.Pending<object>
  readonly scope: Scope.CloseableScope
}

const refusal = (result: Either.Either<unknown, unknown>) =>
  Either.isLeft(result) && result.left instanceof Rejected ? result.left.reason : undefined

export const held = (
  world: World,
  { on, steps }: Extract<Step, { _tag: "session" }>,
  place: Place
): Effect.Effect<unknown, unknown> => {
  const { journal } = world
  const id = journal.nextId()
  let open: Open | undefined

  /** A session can close at any moment, with its connection or its database. In a transaction it may not write. */
  const expectRefusal = (result: Either.Either<unknown, unknown>, reason: Rejected["reason"], expected: boolean) => {
    const got = refusal(result)
    const message = `session ${id} ${expected ? "did not give" : "gave"} Rejected(${reason})`
    const isStray = got === "invalid" && place.around.some(({ step }) => step._tag === "transaction")
    journal.expect("P2", got === "closed" || isStray || (got === reason) === expected, message)
  }

  const send = (session: Session.Session, sql: Sql) =>
    Effect.gen(function* () {
      const call = makeCall(world, on, sql, place, id)
      const scope = yield* Scope.fork(yield* Effect.scope, ExecutionStrategy.sequential)
      const leave = Effect.sync(() => journal.end(call, untold))
      yield* Scope.addFinalizer(scope, leave)
      const sent = yield* Effect.either(Scope.extend(session.send(statementOf(world, call), optionsOf(call)), scope))
      expectRefusal(sent, "busy", open !== undefined)
      if (Either.isLeft(sent)) return journal.end(call, Exit.fail(sent.left))
      // This one runs before the library's own, which may wait for clean-up.
      yield* Scope.addFinalizer(scope, leave)
      yield* world.collect(sent.right.verdict, (verdict) => call.verdicts.push(verdict))
      open = { call, pending: sent.right, scope }
    })

  const reap = (answer: Effect.Effect<unknown, unknown>) =>
    Effect.map(Effect.either(answer), (result) => {
      expectRefusal(result, "idle", open === undefined)
      if (refusal(result) !== undefined || open === undefined) return
      journal.end(open.call, Exit.fromEither(result))
      open = undefined
    })

  const poll = (session: Session.Session, slice: number) =>
    Effect.gen(function* () {
      const from = journal.now
      const { ready, rejected } = yield* Session.poll([session], slice)
      const waited = journal.now - from
      journal.expect("P2", rejected.length > 0 === (open === undefined), `a poll misjudged session ${id}`)
      const early = ready.length + rejected.length > 0
      journal.expect("P1", early ? waited <= slice : waited === slice, `a poll of ${slice} ms took ${waited} ms`)
    })

  const act = (session: Session.Session, step: SessionStep): Effect.Effect<unknown, unknown, Scope.Scope> => {
    switch (step._tag) {
      case "send":
        return send(session, step.sql)
      case "run": {
        const call = makeCall(world, on, step.sql, place, id)
        const run = journal.watch(call, session.run(statementOf(world, call), optionsOf(call)))
        return Effect.map(Effect.either(run), (result) => expectRefusal(result, "busy", open !== undefined))
      }
      case "reap":
        return reap(session.reap)
      case "await":
        return open === undefined ? Effect.void : reap(open.pending.await)
      case "wait":
        return Effect.map(Effect.either(Session.wait([session])), (result) =>
          expectRefusal(result, "idle", open === undefined)
        )
      case "abandon": {
        const scope = open?.scope
        open = undefined
        return scope === undefined ? Effect.void : Effect.uninterruptible(Scope.close(scope, Exit.void))
      }
      case "poll":
        return poll(session, step.time)
      case "pause":
        return Effect.sleep(step.time)
    }
  }

  return Effect.gen(function* () {
    const use = (session: Session.Session) => Effect.forEach(steps, (step) => act(session, step))
    const session = yield* Effect.scoped(Effect.tap(world.databases[on].session, use))
    const late = yield* Effect.either(session.run(world.databases[on]`SELECT 1`))
    journal.expect("P2", refusal(late) === "closed", `session ${id} could be used after its scope`)
  })
}
