// Reads the public API out of declaration files: what is exported, and the hidden types that it is built on.
import { relative } from "node:path"
import { compilerOptions, ts } from "../workspace.js"

const printer = ts.createPrinter({ removeComments: true })

const statementOf = (node) => ts.findAncestor(node, ({ parent }) => ts.isSourceFile(parent))

const print = (node) => printer.printNode(ts.EmitHint.Unspecified, node, node.getSourceFile()).replace("declare ", "")

const descendants = (node) => node.getChildren().flatMap((child) => [child, ...descendants(child)])

const isDocumented = (node) => node.jsDoc?.some(({ comment }) => ts.getTextOfJSDocComment(comment)?.trim()) === true

/** The compiler writes out the base of `class X extends Data.TaggedError(…)`, which is Effect's type and has an `any`. */
const isEffectBase = (symbol) => symbol.name.endsWith("_base")

/**
 * `modules` are `{ name, file, entry }`. One that is no entry point is listed only for what the others leave out.
 * Gives `sections`, each `{ owner, title, code }`, `faults`, and `declarations`: their text with its comments, by name.
 */
export const surface = (modules) => {
  const program = ts.createProgram(
    modules.map(({ file }) => file),
    compilerOptions
  )
  const checker = program.getTypeChecker()
  const sections = []
  const faults = []
  const declarations = new Map()
  const listed = new Set()

  const target = (symbol) => (symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol)
  const isModule = (symbol) => symbol.declarations?.some(ts.isSourceFile)
  const statementsOf = (symbol) => [...new Set(symbol.declarations.map(statementOf))]
  const isOurs = (node) => !node.getSourceFile().fileName.includes("/node_modules/")

  const describe = (symbol, name) => {
    listed.add(symbol)
    const statements = statementsOf(symbol)
    declarations.set(name, statements.map((node) => node.getFullText()).join(""))
    const hasAny = statements.flatMap(descendants).some(({ kind }) => kind === ts.SyntaxKind.AnyKeyword)
    if (hasAny && !isEffectBase(symbol)) faults.push(`${name} has \`any\` in its type.`)
    return statements.map(print).join("\n")
  }

  const walk = (module, owner, title, { typesOnly = false, leftovers = false }) => {
    const section = { owner, title: typesOnly ? `${title} (types only)` : title, code: [] }
    sections.push(section)
    for (const exported of checker.getExportsOfModule(module).toSorted((a, b) => (a.name < b.name ? -1 : 1))) {
      const symbol = target(exported)
      if (leftovers && listed.has(symbol)) continue
      const name = `${title}: ${exported.name}`
      const typesOnly = exported.declarations.some(ts.isTypeOnlyExportDeclaration)
      if (!statementsOf(isModule(symbol) ? exported : symbol).every(isDocumented)) {
        faults.push(`${name} has no doc comment.`)
      }
      if (isModule(symbol)) {
        walk(symbol, owner, name, { typesOnly })
        continue
      }
      if (exported.name !== symbol.name) section.code.push(`// Exported as ${exported.name}.`)
      if (typesOnly && symbol.flags & ts.SymbolFlags.Value) section.code.push("// Exported as a type only.")
      section.code.push(`${describe(symbol, name)}\n`)
    }
  }

  for (const { entry, file, name } of modules.toSorted((a, b) => b.entry - a.entry)) {
    walk(checker.getSymbolAtLocation(program.getSourceFile(file)), name, name, { leftovers: !entry })
  }

  const hidden = new Map()
  // The loop also visits what it adds to the set.
  for (const user of listed) {
    for (const node of statementsOf(user).flatMap(descendants).filter(ts.isIdentifier)) {
      const found = checker.getSymbolAtLocation(node)
      const symbol = found && target(found)
      const [declaration] = symbol?.declarations ?? []
      if (declaration === undefined || listed.has(symbol) || isModule(symbol) || !isOurs(declaration)) continue
      const topLevel = ts.isVariableDeclaration(declaration) || ts.isSourceFile(declaration.parent)
      if (!topLevel) continue
      const { fileName } = declaration.getSourceFile()
      // The entry point that is nearest to the file.
      const [{ name: owner }] = modules
        .filter(({ entry }) => entry)
        .toSorted((a, b) => distance(a.file, fileName) - distance(b.file, fileName))
      if (!hidden.has(owner)) hidden.set(owner, { owner, title: `${owner}: used above, and not exported`, code: [] })
      hidden.get(owner).code.push(`${describe(symbol, `${owner}: ${symbol.name}`).replace(/^export /gm, "")}\n`)
    }
  }

  return {
    sections: [...sections, ...hidden.values()]
      .filter(({ code }) => code.length > 0)
      .map((section) => ({ ...section, code: section.code.join("\n") })),
    declarations,
    faults
  }
}

const distance = (from, to) => relative(from, to).split("/").length
