// Type-checks each `ts` block of the manual, or of the Markdown files given, as a module of its own. A block is for
// Effect 3, unless its page is Effect 4's or its fence says `ts effect4`. The README's blocks are for both.
import { readdirSync, readFileSync } from "node:fs"
import { join, relative, resolve } from "node:path"
import { compilerOptions, editions, root, ts } from "./workspace.js"

const manual = () => {
  const folders = editions.flatMap(({ parent }) => ["core", "mysql"].map((name) => `${parent}/${name}`))
  const pages = readdirSync(join(root, "docs")).filter((name) => name.endsWith(".md"))
  return [...pages.map((name) => `docs/${name}`), ...[".", ...folders].map((folder) => `${folder}/README.md`)].map(
    (page) => relative(".", join(root, page))
  )
}

const fence = /^[ \t]*(`{3,})(?:ts|typescript)\b(.*)\r?\n([^]*?)^[ \t]*\1/gm

const majorsOf = (page, label) => {
  const [path, named] = [relative(root, resolve(page)), /\beffect(\d)\b/.exec(label)]
  if (named !== null) return [Number(named[1])]
  return path === "README.md" ? [3, 4] : /^(docs\/)?effect4\b/.test(path) ? [4] : [3]
}

const blocksOf = (page) => {
  const text = readFileSync(page, "utf8")
  return [...text.matchAll(fence)].map(({ 2: label, 3: code, index }) => ({
    page,
    majors: majorsOf(page, label),
    code,
    firstLine: text.slice(0, index).split("\n").length + 1
  }))
}

const pages = process.argv.length > 2 ? process.argv.slice(2) : manual()
const all = pages.flatMap(blocksOf)

const check = ({ app, major }) => {
  // They exist only in memory. From the app's folder they find the built packages, as an application would.
  const own = all.filter(({ majors }) => majors.includes(major))
  const blocks = new Map(own.map((block, index) => [join(root, app, `block${index}.ts`), block]))
  if (blocks.size === 0) return []
  const host = ts.createCompilerHost(compilerOptions)
  host.readFile = (path) => blocks.get(path)?.code ?? ts.sys.readFile(path)
  const program = ts.createProgram([...blocks.keys()], compilerOptions, host)

  return ts.getPreEmitDiagnostics(program).map(({ file, messageText, start }) => {
    const message = ts.flattenDiagnosticMessageText(messageText, "\n") + (major === 4 ? " (Effect 4)" : "")
    if (file === undefined) return message
    const { page, firstLine } = blocks.get(file.fileName) ?? { page: file.fileName, firstLine: 1 }
    const { character, line } = file.getLineAndCharacterOfPosition(start)
    return `${page}:${firstLine + line}:${character + 1}: ${message}`
  })
}

const faults = all.length === 0 ? [`No ts block was found in ${pages.join(", ")}.`] : editions.flatMap(check)

for (const fault of faults) console.error(fault)
if (faults.length > 0) process.exitCode = 1
else console.log(`${all.length} blocks of the docs type-check.`)
