// Type-checks each `ts` block of the manual, or of the Markdown files given, as a module of its own.
import { readdirSync, readFileSync } from "node:fs"
import { join, relative } from "node:path"
import ts from "typescript"
import { compilerOptions, root } from "./workspace.js"

const manual = () =>
  [".", "docs", ...readdirSync(join(root, "packages")).map((name) => `packages/${name}`)].flatMap((folder) =>
    readdirSync(join(root, folder))
      .filter((name) => (folder === "docs" ? name.endsWith(".md") : name === "README.md"))
      .map((name) => relative(".", join(root, folder, name)))
  )

const fence = /^[ \t]*(`{3,})(?:ts|typescript)\b.*\r?\n([^]*?)^[ \t]*\1/gm

const blocksOf = (page) => {
  const text = readFileSync(page, "utf8")
  return [...text.matchAll(fence)].map(({ 2: code, index }) => ({
    page,
    code,
    firstLine: text.slice(0, index).split("\n").length + 1
  }))
}

const pages = process.argv.length > 2 ? process.argv.slice(2) : manual()
// They exist only in memory. From the examples' folder they find the built packages, as an application would.
const blocks = new Map(
  pages.flatMap(blocksOf).map((block, index) => [join(root, `packages/examples/block${index}.ts`), block])
)

const host = ts.createCompilerHost(compilerOptions)
host.readFile = (path) => blocks.get(path)?.code ?? ts.sys.readFile(path)
const program = ts.createProgram([...blocks.keys()], compilerOptions, host)

const faults = ts.getPreEmitDiagnostics(program).map(({ file, messageText, start }) => {
  const message = ts.flattenDiagnosticMessageText(messageText, "\n")
  if (file === undefined) return message
  const { page, firstLine } = blocks.get(file.fileName) ?? { page: file.fileName, firstLine: 1 }
  const { character, line } = file.getLineAndCharacterOfPosition(start)
  return `${page}:${firstLine + line}:${character + 1}: ${message}`
})
if (blocks.size === 0) faults.push(`No ts block was found in ${pages.join(", ")}.`)

for (const fault of faults) console.error(fault)
if (faults.length > 0) process.exitCode = 1
else console.log(`${blocks.size} blocks of the docs type-check.`)
