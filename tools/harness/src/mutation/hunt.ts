// Runs the simulation on one mutant, in a process of its own, until a promise breaks. Given the number of a run, it
// plays that one alone, without the mutant.
import { Effect } from "effect"
import { register } from "node:module"
import { fleetMutants } from "./fleetMutants.js"
import { mutants } from "./mutants.js"

const mostRuns = 5000

const index = Number(process.argv[2])
const control = process.argv[3] === undefined ? undefined : Number(process.argv[3])

if (control === undefined) register("./hooks.js", import.meta.url, { data: [...mutants, ...fleetMutants][index] })
const { judge, scenarioOf, seedOf } = await import("../simulation/simulate.js")
const { simulations } = await import("../simulation/simulations.js")
const simulation = simulations[index < mutants.length ? "pool" : "fleet"]

const hunt = async (): Promise<string | undefined> => {
  for (let run = control ?? 1; run <= (control ?? mostRuns); run++) {
    const [first] = (await Effect.runPromise(judge(simulation, scenarioOf(simulation, seedOf(1, run - 1)), "virtual")))
      .violations
    if (first !== undefined) return `run ${run}, ${first.promise}: ${first.message.split("\n")[0]}`
  }
  return undefined
}

const found = await hunt()
console.log(found ?? `it passed ${mostRuns} runs`)
process.exitCode = found === undefined ? 1 : 0
