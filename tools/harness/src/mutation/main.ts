// pnpm mutate [words of a mutant's name]
import { spawnSync } from "node:child_process"
import { fileURLToPath } from "node:url"
import { fleetMutants } from "./fleetMutants.js"
import { mutants } from "./mutants.js"

const hunt = fileURLToPath(new URL("hunt.js", import.meta.url))
const words = process.argv.slice(2).join(" ")
const chosen = [...[...mutants, ...fleetMutants].entries()].filter(([, { name }]) => name.includes(words))
let caught = 0

for (const [index, { name }] of chosen) {
  const { status, stderr, stdout } = spawnSync(process.execPath, [hunt, String(index)], { encoding: "utf8" })
  if (status === 0) caught++
  console.log(`${status === 0 ? "caught" : "MISSED"}  ${name}\n        ${(stdout || stderr).trim()}`)
}

console.log(chosen.length === 0 ? `No mutant's name has "${words}".` : `${caught} of ${chosen.length} were caught.`)
process.exitCode = caught > 0 && caught === chosen.length ? 0 : 1
