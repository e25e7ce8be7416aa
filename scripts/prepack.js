// Readies the built package in the current folder for packing: adds the manual, and removes stale output.
import { cpSync, existsSync, readdirSync, rmSync } from "node:fs"
import { join, resolve } from "node:path"
import { fileURLToPath } from "node:url"

const root = fileURLToPath(new URL("..", import.meta.url))
if (resolve() === resolve(root)) throw new Error("Run this in a package's folder.")

for (const name of ["docs", "CHANGELOG.md"]) {
  rmSync(name, { recursive: true, force: true })
  if (existsSync(join(root, name))) cpSync(join(root, name), name, { recursive: true })
}

// The compiler leaves the output of a source file that was moved or removed.
for (const name of readdirSync("dist", { recursive: true })) {
  const source = name.replace(/\.(js|d\.ts)(\.map)?$/, ".ts")
  if (source !== name && !existsSync(join("src", source))) rmSync(join("dist", name))
}
