// Compares the built packages' public API with the snapshot in api/. With --write, it updates the snapshot.
import { spawnSync } from "node:child_process"
import { readdirSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { parseArgs } from "node:util"
import { format, resolveConfig } from "prettier"
import { surface } from "./api/surface.js"
import { editions, root } from "./workspace.js"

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

/** Names that only Effect 3 has, and the stand-ins for them. The Effect 4 edition shows none, in types or in hovers. */
const foreign =
  /\bEither[.<`]|\b([Aa]n Either|FiberRef|DurationInput|Shims)\b|`(Left|Right)`|@effect\/(sql|experimental)(?![-\w])/

const faults = []

for (const { api, major, published } of editions) {
  const { declarations, faults: found, sections } = surface(published.flatMap(modulesOf))
  faults.push(...found.map((fault) => `Effect ${major}: ${fault}`))
  for (const [name, text] of major === 4 ? declarations : []) {
    if (foreign.test(text)) faults.push(`Effect 4: ${name} names ${foreign.exec(text)[0]}, which is Effect 3's.`)
  }

  for (const { id, manifest } of published) {
    const path = join(root, api, `${id}.md`)
    const page = [
      `# The public API of ${manifest.name}${major === 4 ? " for Effect 4" : ""}`,
      "`pnpm api` writes this file, and CI compares it with the build.",
      ...sections
        .filter(({ owner }) => owner.startsWith(manifest.name))
        .map(({ code, title }) => `## ${title}\n\n\`\`\`ts\n${code}\`\`\``)
    ].join("\n\n")
    const input = await format(page, { ...(await resolveConfig(path)), filepath: path })
    if (write) writeFileSync(path, input)
    else if (spawnSync("diff", ["-u", path, "-"], { input, stdio: ["pipe", "inherit", "inherit"] }).status !== 0) {
      faults.push(`The API differs from ${api}/${id}.md. If that is meant, run \`pnpm api\` and commit the file.`)
    }
  }
}

for (const fault of faults) console.error(fault)
if (faults.length > 0) process.exitCode = 1
