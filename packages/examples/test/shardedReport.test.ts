import { expect, it } from "@effect/vitest"
import { Effect } from "effect"
import shardedReport from "../src/examples/shardedReport.js"
import { ownReportOf } from "./support.js"

it.scopedLive("sharded-report answers from two shards, and names the other two", () =>
  Effect.gen(function* () {
    const report = yield* ownReportOf(shardedReport)
    expect(report.failed).toEqual([])
    expect(Object.fromEntries(report.rows)).toMatchObject({
      "latest orders": "4, 2, 5",
      "revenue in France": "FR: 1564.01 from 3 orders",
      missing: "down (SqlError), slow (DeadlineExceeded)"
    })
  })
)
