// Runs the simulation on one mutant, in a process of its own, until a promise breaks.
import { Effect } from "effect"
import { register } from "node:module"
import { mutants } from "./mutants.js"

const mostRuns = 5000

register("./hooks.js", import.meta.url, { data: mutants[Number(process.argv[2])] })
const { judge, scenarioOf, seedOf } = await import("../simulation/simulate.js")
const { pool } = await import("../simulation/simulations.js")

const hunt = async (): Promise<string | undefined> => {
  for (let run = 1; run <= mostRuns; run++) {
    const [first] = (await Effect.runPromise(judge(pool, scenarioOf(pool, seedOf(1, run - 1)), "virtual"))).violations
    if (first !== undefined) return `run ${run}, ${first.promise}: ${first.message.split("\n")[0]}`
  }
  return undefined
}

const found = await hunt()
console.log(found ?? `it passed ${mostRuns} runs`)
process.exitCode = found === undefined ? 1 : 0
