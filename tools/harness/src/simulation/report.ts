// What the command prints.
import type { FakeServer } from "@effect-fanout/core/testing"
import { inspect } from "node:util"
import type { Broken, Options } from "./simulate.js"

const happened = (event: FakeServer.Event): string => {
  switch (event._tag) {
    case "Statement": {
      const text = event.sql.replace("?", String(event.params[0])).replace(/^(.{50})[^]{4,}(.{20})$/, "$1…$2")
      return `${text}: ${event.status}${event.endedAt === undefined ? "" : ` at ${event.endedAt}`}, applied: ${event.applied}`
    }
    case "Kill":
      return `KILL ${event.target}: ${event.result ?? "unanswered"}, hit ${event.hit ?? "nothing"}`
    case "Command":
      return event.command
    case "Breach":
      return `breach: ${event.breach}`
  }
}

const line = (event: FakeServer.Event) =>
  `${String(event.id).padStart(5)} ${String(event.at).padStart(6)} ms  connection ${event.connection}  ${happened(event)}`

export const failure = ({ outcome, run, scenario, seed, shrinks, simulation }: Broken, { clock }: Options): string =>
  [
    `Run ${run} broke a promise. After ${shrinks} shrinks:`,
    ...outcome.violations.map(({ message, promise }) => `  ${promise}: ${message}`),
    "",
    inspect(scenario, { depth: null, breakLength: 120, compact: 8 }),
    ...(outcome.evidence?.logs ?? []).flatMap((log, server) =>
      log.length === 0 ? [] : ["", `The log of server ${server}:`, ...log.map(line)]
    ),
    "",
    `Replay it: pnpm simulate --seed ${seed} --runs 1 --clock ${clock} --only ${simulation}`
  ].join("\n")

export const success = (
  checks: string,
  covered: Record<string, number>,
  { clock, runs, seed }: Options,
  seconds: number
): string =>
  [
    `${checks} held in ${runs.toLocaleString("en")} runs of seed ${seed}, on the ${clock} clock, in ${seconds.toFixed(1)} s.`,
    ...Object.entries(covered).map(([name, count]) => `${count.toLocaleString("en").padStart(11)}  ${name}`)
  ].join("\n")
