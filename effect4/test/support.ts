// The tests in this folder are written for Effect 4. They use none of the aliases, and run on the stock TestClock.
import type { Database } from "@effect-fanout/core"
import { FakeServer } from "@effect-fanout/core/testing"
import { Effect, Fiber, Tracer } from "effect"
import { TestClock } from "effect/testing"
import { it } from "vitest"

export type Body = () => Generator<Effect.Effect<unknown, unknown, unknown>, unknown, never>

export const run = (effect: Effect.Effect<unknown, unknown, unknown>, signal?: AbortSignal) =>
  Effect.runPromise(Effect.scoped(effect) as Effect.Effect<void>, { signal })

export const live = (name: string, body: Body) => it(name, ({ signal }) => run(Effect.gen(body), signal))

export const onTestClock = (name: string, body: Body) =>
  it(name, ({ signal }) => run(Effect.provide(Effect.scoped(Effect.gen(body)), TestClock.layer()), signal))

/** What a user's test does: fork, move the clock, join. */
export const after = <A, E, R>(millis: number, effect: Effect.Effect<A, E, R>) =>
  Effect.flatMap(Effect.forkChild(effect), (fiber) => Effect.andThen(TestClock.adjust(millis), Fiber.join(fiber)))

export const onFake = (script: Record<string, FakeServer.Script> = {}, options?: Database.Options) =>
  Effect.gen(function* () {
    const usual = { SELECT: { rows: [{ n: 1 }] }, UPDATE: { affectedRows: 1 }, hang: { delay: Infinity } }
    const server = yield* FakeServer.make({ script: [usual, script].flatMap(Object.entries) })
    const texts = Effect.map((statements: ReadonlyArray<FakeServer.Statement>) => statements.map(({ sql }) => sql))
    const db = yield* server.database(options)
    return { server, db, sent: texts(server.statements), applied: texts(server.applied), killed: texts(server.killed) }
  })

/** The spans that an effect starts, in that order. */
export const spansOf = <A, E, R>(effect: Effect.Effect<A, E, R>) =>
  Effect.suspend(() => {
    const spans: Array<Tracer.NativeSpan> = []
    const tracer = Tracer.make({ span: (options) => spans[spans.push(new Tracer.NativeSpan(options)) - 1] })
    return Effect.as(Effect.exit(Effect.withTracer(effect, tracer)), spans)
  })
