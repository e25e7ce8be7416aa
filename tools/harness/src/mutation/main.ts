// pnpm mutate [words of a mutant's name]
import { spawnSync } from "node:child_process"
import { fileURLToPath } from "node:url"
import { fleetMutants } from "./fleetMutants.js"
import { mutants } from "./mutants.js"

const script = fileURLToPath(new URL("hunt.js", import.meta.url))
const hunt = (...numbers: Array<number>) =>
  spawnSync(process.execPath, [script, ...numbers.map(String)], { encoding: "utf8" })

const words = process.argv.slice(2).join(" ")
const chosen = [...[...mutants, ...fleetMutants].entries()].filter(([, { name }]) => name.includes(words))
let caught = 0

for (const [index, { name }] of chosen) {
  const { status, stderr, stdout } = hunt(index)
  const isCaught = status === 0 && hunt(index, Number(/\d+/.exec(stdout))).stdout.startsWith("it passed")
  const note = status === 0 && !isCaught ? " That run also fails without the mutant." : ""
  if (isCaught) caught++
  console.log(`${isCaught ? "caught" : "MISSED"}  ${name}\n        ${(stdout || stderr).trim()}${note}`)
}

console.log(chosen.length === 0 ? `No mutant's name has "${words}".` : `${caught} of ${chosen.length} were caught.`)
process.exitCode = caught > 0 && caught === chosen.length ? 0 : 1
