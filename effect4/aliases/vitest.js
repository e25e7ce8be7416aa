// @effect/vitest 4 needs Vitest 5, and so Node 22. This is the part of it that the tests use.
import { Cause, Effect, Exit, Result } from "effect"
import { SpanNameGenerator } from "effect/sql/Statement"
import * as Vitest from "vitest"
import { TestContext } from "./testClock.js"

export * from "vitest"

const matches = (context, actual, expected, testers, keyOf) =>
  Object.entries(expected).every(([key, value]) => context.equals(actual[keyOf[key] ?? key], value, testers))

const isPattern = (expected) => Object.getPrototypeOf(expected ?? 0) === Object.prototype

// A shared test says `{ reason: "deadlock" }` for a SqlError's `kind`, and `{ _tag: "Left", left }` for a Failure.
Vitest.expect.addEqualityTesters([
  function (actual, expected, testers) {
    if (!isPattern(expected)) return undefined
    if (Result.isResult(actual)) {
      const _tag = { Left: "Failure", Right: "Success" }[expected._tag] ?? expected._tag
      const side = "left" in expected ? "Failure" : "right" in expected ? "Success" : (_tag ?? actual._tag)
      const keys = { left: "failure", right: "success" }
      return side === actual._tag && matches(this, actual, { ...expected, _tag: _tag ?? side }, testers, keys)
    }
    if (actual?._tag !== "SqlError" || typeof expected.reason === "object") return undefined
    const { kind, reason } = actual
    return matches(
      this,
      Object.create(actual, { inner: { value: reason.cause }, kind: { value: kind } }),
      expected,
      testers,
      {
        reason: "kind",
        cause: "inner"
      }
    )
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
