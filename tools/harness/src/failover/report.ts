// The result of a failover soak as text.
import { Record } from "effect"
import { section } from "../soak/report.js"
import { Counts } from "../soak/tally.js"
import { checks } from "./audit.js"
import type { Result } from "./soak.js"
import { kinds } from "./topology.js"

const spread = (times: ReadonlyArray<number>): string => {
  const sorted = [...times].sort((a, b) => a - b)
  return `${sorted[Math.floor(sorted.length / 2)]} / ${sorted.at(-1)}`
}

const row = (first: string, ...cells: ReadonlyArray<string>): string =>
  `  ${first.padEnd(16)}${cells.map((cell) => cell.padStart(20)).join("")}`

export const report = ({ breaches, failovers, load }: Result): string => {
  const claims = new Counts()
  for (const { said, shape } of load.claims) claims.add(`${shape}: ${said}`)
  const times = kinds.flatMap((kind) => {
    const those = failovers.filter((failover) => failover.kind === kind)
    const columns = (["election", "resumption", "outage"] as const).map((name) => spread(those.map((one) => one[name])))
    return those.length === 0 ? [] : row(`${those.length} × ${kind}`, ...columns)
  })
  const verdicts = Record.toEntries(checks).flatMap(([check, text]) => {
    const cases = breaches[check]
    if (cases.length === 0) return `ok    ${text}`
    return [`FAIL  ${text} (${cases.length})`, ...cases.slice(0, 5).map((one) => `        ${one}`)]
  })
  return [
    ...section("Operations", claims),
    ...section("Errors of single attempts", load.errors),
    ...section("Reads after a position", load.reads),
    "Failovers, as median / worst in ms:",
    row("", "until writable", "then until a write", "without writes"),
    ...times,
    "",
    ...verdicts
  ].join("\n")
}
