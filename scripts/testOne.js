// Runs the test files that a filter names, on one server and one edition. It builds only for tests that need a build.
import { spawnSync } from "node:child_process"
import { demanded } from "./server/locate.js"
import { run } from "./server/process.js"

const usage = `Usage: pnpm test:one <part of a path> [--effect4] [Vitest's options]

  FANOUT_SERVERS=mariadb pnpm test:one ledger/once -t "a key"`

const [filter, ...rest] = process.argv.slice(2)
if (filter === undefined || filter.startsWith("-")) {
  console.error(usage)
  process.exit(1)
}

const onEffect4 = rest.includes("--effect4")
const names = ["core", "simulation", demanded()?.[0] ?? "mysql"].map((name) => (onEffect4 ? `${name}-4` : name))
const selection = [filter, ...[...names, "scripts"].map((name) => `--project=${name}`)]

const step = async (command, ...args) => {
  const { code } = await run(command, args, { stdio: "inherit" })
  if (code !== 0) process.exit(code ?? 1)
}

/** These start programs in processes of their own, which import the built packages. */
const needsBuild = /examples\/test|bench\/test|promises\/shutdown|testing\/cleanUp|scripts\/test/

if (onEffect4) await step(process.execPath, "scripts/effect4.js")
const { stdout: files } = spawnSync("vitest", ["list", ...selection, "--filesOnly"], { encoding: "utf8" })
if (needsBuild.test(files)) await step("tsc", "-b", onEffect4 ? "effect4" : ".")
await step("vitest", "run", "--no-isolate", ...selection, ...rest.filter((arg) => arg !== "--effect4"))
