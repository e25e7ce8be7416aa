// Type-checks each `ts` block of the manual and of the doc comments, or of the files given, as a module of its own.
// A block whose first line is a comment such as `// db.ts` can be imported by the other blocks of its page.
import { readdirSync } from "node:fs"
import { dirname, join, relative, resolve } from "node:path"
import { blocksOf } from "./docs/blocks.js"
import { compilerOptions, editions, root, ts } from "./workspace.js"

const filesIn = (folder, ending) =>
  readdirSync(folder, { recursive: true })
    .filter((name) => name.endsWith(ending))
    .map((name) => join(folder, name))

const everyFile = () => {
  const packages = editions.flatMap(({ published }) => published.map(({ folder }) => folder))
  return [
    ...filesIn(join(root, "docs"), ".md"),
    ...[root, ...packages].map((folder) => join(folder, "README.md")),
    ...packages.flatMap((folder) => filesIn(join(folder, "src"), ".ts"))
  ].map((path) => relative(".", path))
}

/** The editions that a file's blocks are for, unless a fence says `ts effect3` or `ts effect4`. The first match counts. */
const defaults = [
  [/^packages\b/, [3]],
  [/^effect4\b/, [4]],
  [/^/, [3, 4]]
]

const isFor = ({ labels, path }, major) => {
  if (labels.some((label) => /^effect\d$/.test(label))) return labels.includes(`effect${major}`)
  return defaults.find(([pattern]) => pattern.test(relative(root, resolve(path))))[1].includes(major)
}

const paths = process.argv.length > 2 ? process.argv.slice(2) : everyFile()
const all = paths.flatMap(blocksOf).filter(({ language }) => language === "ts")

const check = ({ app, major }) => {
  // They exist only in memory. From the app's folder they find the built packages, as an application would.
  const placeOf = ({ name, path }, index) => join(root, app, `page${paths.indexOf(path)}`, name ?? `block${index}.ts`)
  const blocks = new Map(all.filter((block) => isFor(block, major)).map((block, at) => [placeOf(block, at), block]))
  if (blocks.size === 0) return []
  const folders = new Set([...blocks.keys()].map(dirname))
  const host = ts.createCompilerHost(compilerOptions)
  host.readFile = (path) => blocks.get(path)?.code ?? ts.sys.readFile(path)
  host.fileExists = (path) => blocks.has(path) || ts.sys.fileExists(path)
  host.directoryExists = (path) => folders.has(path) || ts.sys.directoryExists(path)
  const program = ts.createProgram([...blocks.keys()], compilerOptions, host)

  return ts.getPreEmitDiagnostics(program).map(({ file, messageText, start }) => {
    const message = ts.flattenDiagnosticMessageText(messageText, "\n") + (major === 4 ? " (Effect 4)" : "")
    if (file === undefined) return message
    const { path, firstLine } = blocks.get(file.fileName) ?? { path: file.fileName, firstLine: 1 }
    const { character, line } = file.getLineAndCharacterOfPosition(start)
    return `${path}:${firstLine + line}:${character + 1}: ${message}`
  })
}

const faults = all.length === 0 ? [`No ts block was found in ${paths.join(", ")}.`] : editions.flatMap(check)

for (const fault of faults) console.error(fault)
if (faults.length > 0) process.exitCode = 1
else console.log(`${all.length} blocks of the docs type-check.`)
