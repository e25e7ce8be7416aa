// Copies the manual and the changelog into the package that is being packed, which is the current folder.
import { cpSync, existsSync, rmSync } from "node:fs"
import { join, resolve } from "node:path"
import { fileURLToPath } from "node:url"

const root = fileURLToPath(new URL("..", import.meta.url))
if (resolve() === resolve(root)) throw new Error("Run this in a package's folder.")

for (const name of ["docs", "CHANGELOG.md"]) {
  rmSync(name, { recursive: true, force: true })
  if (existsSync(join(root, name))) cpSync(join(root, name), name, { recursive: true })
}
