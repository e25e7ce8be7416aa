// @effect/vitest 4 needs Vitest 5, and so Node 22. This is the part of it that the tests use.
import { Cause, Duration, Effect, Exit, Layer, Result, Scope } from "effect"
import { isSqlError } from "effect/sql/SqlError"
import { SpanNameGenerator } from "effect/sql/Statement"
import * as Vitest from "vitest"
import { shapeOf3 } from "./errors.js"
import { TestContext } from "./testClock.js"

export * from "vitest"

const sides = { left: "failure", right: "success" }

const isPattern = (expected) => Object.getPrototypeOf(expected ?? 0) === Object.prototype

// A shared test says `{ reason: "deadlock" }` for a SqlError's `kind`, and `{ left }` for a Failure.
Vitest.expect.addEqualityTesters([
  function (actual, expected, testers) {
    if (!isPattern(expected)) return undefined
    const matches = (read) => Object.entries(expected).every(([key, value]) => this.equals(read(key), value, testers))
    if (Result.isResult(actual)) {
      const otherSide = Result.isSuccess(actual) ? "left" : "right"
      return !(otherSide in expected) && matches((key) => actual[sides[key] ?? key])
    }
    return isSqlError(actual) && !isPattern(expected.reason)
      ? matches((key) => (key === "reason" || key === "cause" ? shapeOf3(actual) : actual)[key])
      : undefined
  }
])

const tester = (provide) => {
  const run = async (body, signal) => {
    // Shared tests find a statement's span by Effect 3's name. effect4/test checks Effect 4's own names.
    const named = Effect.provideService(Effect.suspend(body), SpanNameGenerator, () => "sql.execute")
    const exit = await Effect.runPromiseExit(provide(Effect.scoped(named)), { signal })
    if (Exit.isFailure(exit)) throw Cause.squash(exit.cause)
  }
  const one = (name, body, limit) => Vitest.it(name, (context) => run(() => body(context), context.signal), limit)
  const each = (cases) => (name, body, limit) =>
    Vitest.it.for(cases)(name, typeof limit === "number" ? { timeout: limit } : (limit ?? {}), (item, context) =>
      run(() => body(item, context), context.signal)
    )
  return Object.assign(one, { each })
}

const live = tester((effect) => effect)
const fake = tester(Effect.provide(TestContext.TestContext))

export const it = Object.assign((...args) => Vitest.it(...args), {
  each: (...args) => Vitest.it.each(...args),
  for: (...args) => Vitest.it.for(...args),
  effect: fake,
  scoped: fake,
  live,
  scopedLive: live
})

/** A suite whose tests share one layer. The tests use it only on the live clock. */
export const layer =
  (shared, { timeout }) =>
  (name, define) =>
    Vitest.describe(name, () => {
      const scope = Scope.makeUnsafe()
      let services
      Vitest.beforeAll(async () => {
        services = await Effect.runPromise(Layer.buildWithScope(shared, scope))
      }, Duration.toMillis(timeout))
      Vitest.afterAll(() => Effect.runPromise(Scope.close(scope, Exit.void)))
      const provided = tester((effect) => Effect.provide(effect, services))
      define({ effect: provided, scoped: provided })
    })
