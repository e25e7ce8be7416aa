// Compares the built packages' public API with the snapshot in api/. With --write, it updates the snapshot.
import { spawnSync } from "node:child_process"
import { readdirSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { parseArgs } from "node:util"
import { format, resolveConfig } from "prettier"
import { surface } from "./api/surface.js"
import { published, root } from "./workspace.js"

const { write } = parseArgs({ options: { write: { type: "boolean" } } }).values

/** Everything outside internal/ can be imported by its path. */
const modulesOf = ({ folder, manifest }) =>
  readdirSync(join(folder, "src"), { recursive: true })
    .filter((path) => path.endsWith(".ts") && !path.includes("internal/"))
    .toSorted()
    .map((path) => ({
      name: `${manifest.name}/${path}`.replace(/(\/index)?\.ts$/, ""),
      file: join(folder, "dist", path.replace(/ts$/, "d.ts")),
      entry: path.endsWith("index.ts")
    }))

const { faults, sections } = surface(published.flatMap(modulesOf))

for (const { id, manifest } of published) {
  const path = join(root, "api", `${id}.md`)
  const page = [
    `# The public API of ${manifest.name}`,
    "`pnpm api` writes this file, and CI compares it with the build.",
    ...sections
      .filter(({ owner }) => owner.startsWith(manifest.name))
      .map(({ code, title }) => `## ${title}\n\n\`\`\`ts\n${code}\`\`\``)
  ].join("\n\n")
  const input = await format(page, { ...(await resolveConfig(path)), filepath: path })
  if (write) writeFileSync(path, input)
  else if (spawnSync("diff", ["-u", path, "-"], { input, stdio: ["pipe", "inherit", "inherit"] }).status !== 0) {
    faults.push(`The API differs from api/${id}.md. If that is meant, run \`pnpm api\` and commit the file.`)
  }
}

for (const fault of faults) console.error(fault)
if (faults.length > 0) process.exitCode = 1
