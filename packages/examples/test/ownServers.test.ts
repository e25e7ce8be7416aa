import { expect, it } from "@effect/vitest"
import { Duration, Effect } from "effect"
import cancelOnDeadline from "../src/examples/cancelOnDeadline.js"
import checkoutOnce from "../src/examples/checkoutOnce.js"
import writeOutcome from "../src/examples/writeOutcome.js"
import { takeTwo } from "../src/programs/writeOutcome.js"
import { ownReportOf, withDatabase } from "./support.js"

it.live("cancel-on-deadline leaves nothing running, and keeps its connections", () =>
  Effect.gen(function* () {
    const report = yield* ownReportOf(cancelOnDeadline)
    expect(report.rows.map(([, value]) => value)).toEqual(["DeadlineExceeded", 2, 0, 4, 7])
    expect(report.failed).toEqual([])
  })
)

it.live("write-outcome gives each write the verdict that its fate proves", () =>
  Effect.gen(function* () {
    const report = yield* ownReportOf(writeOutcome)
    expect(report.rows).toEqual([
      ["nothing in the way", "Completed", 5],
      ["row locked, atomic", "NotApplied", 7],
      ["row locked, not atomic", "Unknown", 7],
      ["no free connection", "NotSent", 7],
      ["reply lost", "Unknown", 5]
    ])
    expect(report.failed).toEqual([])
  })
)

it.scopedLive("a write under a deadline that has passed is NotSent", () =>
  Effect.gen(function* () {
    // There is no table, so a write that was sent would fail.
    expect(yield* withDatabase(takeTwo(1, { within: Duration.zero, atomic: true }))).toEqual({ _tag: "NotSent" })
  })
)

it.live("checkout-once charges each account once, and its timeline shows the ledger being asked", () =>
  Effect.gen(function* () {
    const report = yield* ownReportOf(checkoutOnce)
    expect(report.rows).toEqual([
      ["the reply to COMMIT is lost", 2, 1, 7500],
      ["the customer sends it again", 2, 1, 7500],
      ["the COMMIT itself is lost", 4, 1, 7500]
    ])
    expect(report.failed).toEqual([])
    const story = report.captions.statements.filter((label) => /COMMIT|ledger/.test(label))
    expect(story.filter((label, at) => label !== story[at - 1])).toEqual([
      "1. COMMIT: its reply is lost",
      "ledger: did it commit?",
      "3. COMMIT: lost on its way",
      "ledger: did it commit?",
      "retry: COMMIT"
    ])
  })
)
