import { expect, it } from "@effect/vitest"
import { Effect } from "effect"
import failover from "../src/examples/failover.js"
import { ownReportOf } from "./support.js"

it.scopedLive("failover places an order through the loss of the primary", () =>
  Effect.gen(function* () {
    const report = yield* ownReportOf(failover)
    expect(report.failed).toEqual([])
    expect(report.rows.map(([, value]) => value)).toEqual(["lamp", "lamp", "lamp, desk", "replica, primary, replica"])
  })
)
