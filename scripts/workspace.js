import { readFileSync } from "node:fs"
import { createRequire } from "node:module"
import { join } from "node:path"
import { fileURLToPath } from "node:url"

/** `import` would first scan its 9 MB for exports, which takes a second. */
export const ts = createRequire(import.meta.url)("typescript")

export const root = fileURLToPath(new URL("..", import.meta.url))

export const readJson = (...path) => JSON.parse(readFileSync(join(...path), "utf8"))

const packagesIn = (parent) =>
  ["core", "mysql"].map((id) => {
    const folder = join(root, parent, id)
    return { id, folder, manifest: readJson(folder, "package.json") }
  })

/** The packages that users install, for each major version of Effect. `app` is a folder whose imports find them. */
export const editions = [
  { major: 3, parent: "packages", api: "api", out: "out", app: "packages/examples" },
  { major: 4, parent: "effect4", api: "api/effect4", out: "out/effect4", app: "effect4" }
].map((edition) => ({ ...edition, published: packagesIn(edition.parent) }))

/** As strict as the sources, for programs that are only checked. */
export const compilerOptions = {
  ...ts.convertCompilerOptionsFromJson(readJson(root, "tsconfig.base.json").compilerOptions, root).options,
  composite: false,
  declarationMap: false,
  noEmit: true,
  rootDir: undefined,
  tsBuildInfoFile: undefined,
  types: ["node"],
  typeRoots: [join(root, "node_modules/@types")]
}
