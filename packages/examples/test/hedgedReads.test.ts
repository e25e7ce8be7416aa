import { expect, it } from "@effect/vitest"
import { Effect } from "effect"
import hedgedReads from "../src/examples/hedgedReads.js"
import { ownReportOf } from "./support.js"

it.scopedLive("hedged-reads answers past a stalled replica and a dead one", () =>
  Effect.gen(function* () {
    const report = yield* ownReportOf(hedgedReads)
    expect(report.failed).toEqual([])
    expect(report.rows.map(([, value]) => value)).toEqual(["24.90", "cancelled", 0, 4])
  })
)
