// The types that tests see for @effect/vitest. tsconfig.tests.json points here.
import type { Effect } from "effect"
import type { TestAPI, TestContext, TestOptions } from "vitest"

export * from "../../node_modules/@effect/vitest/dist/dts/index.js"

/**
 * A test that yields a helper without annotations is inferred to need `unknown` services, so any are allowed. One that
 * is really missing fails the test when it runs.
 */
type Test<Args extends Array<unknown>> = (
  name: string,
  body: (...args: Args) => Effect.Effect<unknown, unknown, unknown>,
  limit?: number | TestOptions
) => void

/** `[] |` makes each case a tuple, so that its columns keep their types. */
type Tester = Test<[TestContext]> & {
  each: <T extends [] | NonNullable<unknown>>(cases: ReadonlyArray<T>) => Test<[T]>
}

export declare const it: TestAPI & Record<"effect" | "scoped" | "live" | "scopedLive", Tester>
