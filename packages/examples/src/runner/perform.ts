import * as Reactivity from "@effect/experimental/Reactivity"
import { Timeline } from "@effect-fanout/core"
import { Effect } from "effect"
import { createRequire } from "node:module"
import { count, type Example, type Findings, type Stage } from "./Example.js"

/** All that one run of an example gave. */
export interface Report extends Omit<Findings, "serverVersion">, Pick<Example, "name" | "about"> {
  readonly versions: { readonly node: string; readonly driver: string; readonly server: string }
  readonly counters: { readonly polls: number; readonly reaps: number }
  readonly events: ReadonlyArray<Timeline.Event>
  /** The names of the checks that did not hold. */
  readonly failed: ReadonlyArray<string>
}

const mysql2: { version: string } = createRequire(import.meta.url)("mysql2/package.json")

/** Runs an example, and closes all that it opened. */
export const perform = (example: Example, server: Stage["server"]): Effect.Effect<Report, Error> =>
  Effect.gen(function* () {
    const timeline = yield* Timeline.make
    const { serverVersion, ...findings } = yield* example.run({ server, timeline })
    yield* timeline.settled
    const events = yield* timeline.events
    return {
      ...findings,
      name: example.name,
      about: example.about,
      versions: { node: process.versions.node, driver: `mysql2 ${mysql2.version}`, server: serverVersion },
      // An answer that a clean-up reads is reaped too.
      counters: { polls: count(events, "Poll"), reaps: count(events, "Reaped") + count(events, "Drained") },
      events,
      failed: Object.keys(findings.checks).filter((name) => !findings.checks[name])
    }
  }).pipe(Effect.scoped, Effect.provide(Reactivity.layer))
