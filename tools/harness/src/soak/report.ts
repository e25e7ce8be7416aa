// A soak's result as text.
import { Record } from "effect"
import type { Result } from "./soak.js"
import { checks, type Counts } from "./tally.js"

const { format: whole } = new Intl.NumberFormat("en")
const { format: share } = new Intl.NumberFormat("en", { style: "percent", minimumFractionDigits: 2 })

export const section = (title: string, counts: Counts): ReadonlyArray<string> => [
  `${title}: ${whole(counts.total)}`,
  ...[...counts]
    .sort(([, a], [, b]) => b - a)
    .map(([key, count]) => `  ${key.padEnd(32)}${whole(count).padStart(10)}${share(count / counts.total).padStart(9)}`)
]

export const report = ({ heap, log, seconds, tally, unconfirmed }: Result): string => {
  const late = (percentile: number) => `${(tally.lateness.percentile(percentile) / 1000).toFixed(1)} ms`
  const [warm, end] = heap.map((bytes) => `${(bytes / 1e6).toFixed(1)} MB`)
  const verdicts = Record.toEntries(checks).flatMap(([check, text]) => {
    const breach = tally.breaches.get(check)
    return breach
      ? [`FAIL  ${text} (${whole(breach.count)})`, ...breach.cases.map((one) => `        ${one}`)]
      : [`ok    ${text}`]
  })
  return [
    ...section(`Operations in ${seconds.toFixed(0)} s`, tally.operations),
    ...section("Outcomes", tally.outcomes),
    ...section("Verdicts of writes", log.verdicts),
    ...section("Transactions with a ledger row", tally.transactions),
    ...section("Diagnoses", tally.diagnoses),
    ...section("Faults", tally.faults),
    ...section("Statements that a fault met", tally.trapped),
    `Cancels reported as unconfirmed: ${whole(unconfirmed)}`,
    `Back after the deadline: median ${late(50)}, p99 ${late(99)}, p99.9 ${late(99.9)}, worst ${late(100)}`,
    `Heap: ${warm} a quarter of the way in, ${end} at the end`,
    "",
    ...verdicts
  ].join("\n")
}
