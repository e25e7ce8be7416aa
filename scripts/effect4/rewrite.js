// Turns a file that is written for Effect 3 into one for Effect 4. Every line keeps its number.
import { ts } from "../workspace.js"
import { homes, keys, members, modules, specifiers, words } from "../../effect4/renames.js"

const options = { languageVersion: ts.ScriptTarget.Latest, jsDocParsingMode: ts.JSDocParsingMode.ParseNone }
const parse = (text) => ts.createSourceFile("file.ts", text, options, true)

const nodesOf = (file) => {
  const nodes = []
  const visit = (node) => void (nodes.push(node), ts.forEachChild(node, visit))
  visit(file)
  return nodes
}

/** Edits are `[node, text]` to replace a node, or `[position, text]` to insert. They do not overlap. */
const apply = (text, edits) => {
  const ranges = edits.map(([at, to]) => (typeof at === "number" ? [at, at, to] : [at.getStart(), at.end, to]))
  let [result, done] = ["", 0]
  for (const [start, end, replacement] of ranges.toSorted((a, b) => a[0] - b[0] || a[1] - b[1])) {
    result += text.slice(done, start) + replacement + text.slice(start, end).replace(/[^\n]/g, "")
    done = end
  }
  return result + text.slice(done)
}

export const moved = (specifier) => specifiers.reduce((text, [from, to]) => text.replace(from, to), specifier)

const isSpecifier = (node) =>
  ts.isStringLiteral(node) &&
  (node.parent.moduleSpecifier === node ||
    node.parent.expression?.kind === ts.SyntaxKind.ImportKeyword ||
    ts.isImportTypeNode(node.parent.parent))

/** `a.b`, as a value or as a type, gives `b`. */
const memberAfter = ({ parent }, node) => {
  if (ts.isPropertyAccessExpression(parent) && parent.expression === node) return parent.name.text
  return ts.isQualifiedName(parent) && parent.left === node ? parent.right.text : undefined
}

const isReference = (node) => {
  const { parent } = node
  if (ts.isShorthandPropertyAssignment(parent)) return true
  return parent.name !== node && parent.propertyName !== node && !(ts.isQualifiedName(parent) && parent.right === node)
}

const isDeclared = (node) =>
  node.parent.name === node &&
  [ts.isImportSpecifier, ts.isNamespaceImport, ts.isVariableDeclaration, ts.isTypeParameterDeclaration]
    .concat(ts.isInterfaceDeclaration, ts.isTypeAliasDeclaration, ts.isClassDeclaration)
    .some((is) => is(node.parent))

/** The node that a use of an Effect 3 module spans, and its name on Effect 4 as `[module, ...members]`. */
const renamed = (node, module) => {
  const first = memberAfter(node, node)
  const second = first && memberAfter(node.parent, node.parent)
  const table = new Map(Object.entries(members[module] ?? {}))
  if (table.has(`${first}.${second}`)) return [node.parent.parent, table.get(`${first}.${second}`).split(".")]
  return table.has(first) ? [node.parent, table.get(first).split(".")] : [node, [modules[module] ?? module]]
}

/** Source code gets Effect 4's own names, so that its declarations have them too. `shims` is the path to shims.ts. */
export const rewriteSource = (text, shims) => {
  const file = parse(text)
  const nodes = nodesOf(file)
  const imports = file.statements.filter((one) => ts.isImportDeclaration(one) && one.moduleSpecifier.text === "effect")
  const bindings = imports.flatMap(({ importClause }) => importClause.namedBindings.elements)
  const imported = new Map(bindings.map(({ name, propertyName }) => [name.text, (propertyName ?? name).text]))
  const identifiers = nodes.filter((node) => ts.isIdentifier(node) && !bindings.includes(node.parent))
  const taken = new Set(identifiers.filter(isDeclared).map(({ text }) => text))
  const edits = []

  /** By Effect 4's module: its name in this file, and whether a value of it is used. */
  const used = new Map()
  for (const node of identifiers.filter((node) => imported.has(node.text) && isReference(node))) {
    const [whole, [module, ...rest]] = renamed(node, imported.get(node.text))
    const free = taken.has(module) || module in globalThis ? `Effect${module}` : module
    const local = used.get(module)?.local ?? (module === imported.get(node.text) ? node.text : free)
    const isType = ts.isQualifiedName(node.parent) || ts.isTypeNode(node.parent) || ts.isPartOfTypeNode(whole)
    used.set(module, { local, isValue: used.get(module)?.isValue || !isType })
    edits.push([whole, [local, ...rest].join(".")])
  }

  const paths = { ...homes, Shims: shims }
  const [own, inEffect] = [true, false].map((has) => [...used].filter(([module]) => module in paths === has))
  const named = inEffect.map(
    ([module, { isValue, local }]) => `${isValue ? "" : "type "}${module}${local === module ? "" : ` as ${local}`}`
  )
  const lines = own.map(([module, { local }]) => `import * as ${local} from "${paths[module]}"`)
  if (named.length > 0) lines.unshift(`import { ${named.join(", ")} } from "effect"`)
  for (const node of imports) edits.push([node, node === imports[0] ? lines.join("; ") : ""])

  for (const node of nodes) {
    if (isSpecifier(node) && moved(node.text) !== node.text) edits.push([node, `"${moved(node.text)}"`])
    if (ts.isPropertyAssignment(node) && Object.hasOwn(keys, node.name.text)) {
      edits.push([node.name, keys[node.name.text]])
    }
    if (ts.isCallExpression(node) && node.arguments.length === 2 && node.expression.getText() === "Effect.gen") {
      edits.push([node.arguments[0], `{ self: ${node.arguments[0].getText()} }`])
    }
  }

  const reworded = (comment) => words.reduce((text, [from, to]) => text.replace(from, to), comment)
  return apply(text, edits).replace(/^ *(\/\*\*|\*|\/\/) .*/gm, reworded)
}

const marker = /^\/\/ Effect 3 only: \S/

const tags = { Left: "Failure", Right: "Success" }

/** A SqlError has other things in `reason` and `cause` on Effect 4. `shapeOf3` is in aliases/errors.js. */
const readsError = (node) => ts.isPropertyAccessExpression(node) && ["reason", "cause"].includes(node.name.text)

const throughShape = (node) => [
  [node.getStart(), "shapeOf3("],
  [node.expression.end, ts.isOptionalChain(node) && node.questionDotToken === undefined ? ")?" : ")"]
]

/**
 * A test keeps its names, and its imports change by `retarget`. A comment `// Effect 3 only: <why>` leaves out the
 * statement below it. `// This file is for Effect 3 only: <why>` leaves out the file, and gives `undefined`.
 */
export const rewriteTest = (text, retarget) => {
  if (/^\/\/ This file is for Effect 3 only: \S/m.test(text)) return undefined
  const nodes = nodesOf(parse(text))
  const isMarked = (node) =>
    ts.getLeadingCommentRanges(text, node.pos)?.some(({ end, pos }) => marker.test(text.slice(pos, end)))
  const left = text.includes("Effect 3 only") ? nodes.filter((node) => ts.isStatement(node) && isMarked(node)) : []
  const kept = left.length === 0 ? nodes : nodes.filter((node) => !ts.findAncestor(node, (one) => left.includes(one)))
  const reads = kept.filter(readsError).flatMap(throughShape)
  const rewritten = apply(text, [
    ...left.map((node) => [node, ";"]),
    ...kept.filter(isSpecifier).map((node) => [node, `"${retarget(node.text)}"`]),
    ...kept
      .filter((node) => ts.isStringLiteral(node) && Object.hasOwn(tags, node.text))
      .map((node) => [node, `"${tags[node.text]}"`]),
    ...reads
  ])
  return reads.length === 0 ? rewritten : `${rewritten}import { shapeOf3 } from "${retarget("errors")}"\n`
}
