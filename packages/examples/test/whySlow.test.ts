import { expect, it } from "@effect/vitest"
import { Effect } from "effect"
import whySlow from "../src/examples/whySlow.js"
import { ownReportOf } from "./support.js"

it.scopedLive("why-slow finds each cause, and says what to do about it", () =>
  Effect.gen(function* () {
    const report = yield* ownReportOf(whySlow)
    expect(report.failed).toEqual([])
    expect(report.rows.map(([, , advice]) => advice)).toEqual([
      expect.stringContaining("the account lacks"),
      'Shorten "checkout", which still locks stock after UPDATE stock SET qty = ? WHERE id = ?.',
      expect.stringContaining("migration"),
      'Raise maxConnections, or shorten the transaction in "checkout".',
      expect.stringContaining("EXPLAIN")
    ])
  })
)
