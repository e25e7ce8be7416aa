// Tests of a real Database on FakeServer, under TestClock.
import { type Database, Deadline, type DeadlineExceeded } from "@effect-fanout/core"
import { FakeServer } from "@effect-fanout/core/testing"
import { expect } from "@effect/vitest"
import { Effect, Exit, Fiber, Logger, Scope, Supervisor, TestClock } from "effect"

/** What most tests need. A rule of the test's own wins over these. */
const usual: Record<string, FakeServer.Script> = {
  SELECT: { rows: [{ n: 1 }] },
  UPDATE: { affectedRows: 1 },
  hang: { delay: Infinity }
}

/** A database on a fresh server. The test fails if it breaches the driver's contract, or leaves a fiber behind. */
export const onFake = (
  options: Database.Options = {},
  script: Record<string, FakeServer.Script> = {},
  serverOptions: FakeServer.Options = {}
) =>
  Effect.gen(function* () {
    const server = yield* FakeServer.make({ ...serverOptions, script: [usual, script].flatMap(Object.entries) })
    yield* Effect.addFinalizer(() => Effect.map(server.breaches, (breaches) => expect(breaches).toEqual([])))

    const warnings: Array<string> = []
    const logger = Logger.make(({ message }) => void warnings.push(String(message)))
    const scope = yield* Scope.make()
    const fibers = yield* Supervisor.track
    const db = yield* server
      .database(options)
      .pipe(
        Scope.extend(scope),
        Effect.supervised(fibers),
        Effect.provide(Logger.replace(Logger.defaultLogger, logger))
      )
    const shutdown = Scope.close(scope, Exit.void).pipe(
      Effect.zipRight(fibers.value),
      Effect.map((left) => expect(left).toHaveLength(0))
    )
    // A shutdown may need time to pass, and nobody else moves the clock by then.
    yield* Effect.addFinalizer(() => Effect.interruptible(after("1 minute", shutdown)))

    const commands = (name: FakeServer.Command["command"]) =>
      Effect.map(server.log, (log) => log.filter((event) => event._tag === "Command" && event.command === name))
    /** The connection that the next statement gets, which must work. */
    const nextConnection = Effect.gen(function* () {
      expect(yield* db`SELECT next`).toEqual([{ n: 1 }])
      return (yield* server.statements).at(-1)!.connection
    })
    return { server, db, fibers: fibers.value, warnings, shutdown, commands, nextConnection }
  })

/** Starts an effect, moves the clock, and gives its result. It is a defect if the effect has not ended by then. */
export const after = <A, E, R>(duration: Parameters<typeof TestClock.adjust>[0], effect: Effect.Effect<A, E, R>) =>
  Effect.gen(function* () {
    const fiber = yield* Effect.fork(effect)
    yield* TestClock.adjust(duration)
    yield* settle
    if (fiber.unsafePoll() === null) return yield* Effect.dieMessage(`It had not ended after ${duration}.`)
    return yield* Fiber.join(fiber)
  })

/** Lets everything happen that needs no time. */
export const settle = TestClock.adjust(0)

/** Runs an effect until a deadline of `millis` ends it, and gives the error. */
export const expire = <A, E, R>(effect: Effect.Effect<A, E, R>, millis = 100) =>
  after(millis, Effect.flip(Deadline.within(effect, millis))).pipe(
    Effect.tap((error) => expect(error).toMatchObject({ _tag: "DeadlineExceeded" })),
    Effect.map((error) => error as DeadlineExceeded)
  )

export const sqlOf = (statements: Effect.Effect<ReadonlyArray<FakeServer.Statement>>) =>
  Effect.map(statements, (all) => all.map(({ sql }) => sql))
