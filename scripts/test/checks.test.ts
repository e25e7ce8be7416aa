// The checks of the docs and of the public API, on input that must fail them.
import { spawnSync } from "node:child_process"
import { mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { afterAll, expect, it } from "vitest"
import { surface } from "../api/surface.js"
import { root } from "../workspace.js"

const folder = mkdtempSync(join(tmpdir(), "checks-"))
afterAll(() => rmSync(folder, { recursive: true }))

const file = (name: string, ...lines: Array<string>) => {
  writeFileSync(join(folder, name), lines.join("\n"))
  return join(folder, name)
}

const onBoth = (fault: string) => `${fault}\n${fault} (Effect 4)\n`

it("a block of the docs is a module of its own, and its fault has the page's line", () => {
  const blocks = [
    ["```ts", "const a = 1", "```"],
    ["```sh", "not TypeScript", "```"],
    ["- A list", "  ```ts", "  const b = a", "  ```"]
  ]
  const page = file("page.md", ...blocks.flat())
  const run = spawnSync(process.execPath, [join(root, "scripts/docs.js"), page], { encoding: "utf8" })
  expect(run).toMatchObject({ status: 1, stderr: onBoth(`${page}:9:13: Cannot find name 'a'.`) })
})

it("a block that names an edition is checked on that one alone", () => {
  const page = file("editions.md", "```ts effect3", "three", "```", "```ts effect4", "four", "```")
  const run = spawnSync(process.execPath, [join(root, "scripts/docs.js"), page], { encoding: "utf8" })
  expect(run.stderr).toBe(`${page}:2:1: Cannot find name 'three'.\n${page}:5:1: Cannot find name 'four'. (Effect 4)\n`)
})

it("the examples of doc comments are checked, and a named block can be imported", () => {
  const comment = (...code: Array<string>) => ["/**", " * ```ts", ...code.map((line) => ` * ${line}`), " * ```", " */"]
  const source = file(
    "source.ts",
    ...comment("// one.ts", "export const one = 1"),
    "export const notChecked: string = 1",
    ...comment('import { one } from "./one.js"', "", "one.length")
  )
  const run = spawnSync(process.execPath, [join(root, "scripts/docs.js"), source], { encoding: "utf8" })
  expect(run.stderr).toBe(onBoth(`${source}:12:5: Property 'length' does not exist on type '1'.`))
})

it("the API's surface has the hidden types, and names what lacks a comment or has an any", () => {
  file("hidden.d.ts", "export interface Hidden { deep: Array<any> }", "export interface Unused { n: any }")
  const tools = file(
    "Tools.d.ts",
    'import type { Hidden } from "./hidden.js"',
    "/** Takes any string. */",
    "export declare const fine: (text: string) => Hidden",
    "export declare const bare: number",
    "/** @since 1 */",
    "export declare const loose: (input: any) => void"
  )
  const stray = file("Stray.d.ts", "/** Only its path reaches it. */", "export type Stray = 1")
  const { faults, sections } = surface([
    { name: "p/Stray", file: stray, entry: false },
    { name: "p/Tools", file: tools, entry: false },
    { name: "p", file: file("index.d.ts", 'export * as Tools from "./Tools.js"'), entry: true }
  ])
  expect(faults).toEqual([
    "p: Tools has no doc comment.",
    "p: Tools: bare has no doc comment.",
    "p: Tools: loose has no doc comment.",
    "p: Tools: loose has `any` in its type.",
    "p: Hidden has `any` in its type."
  ])
  expect(sections).toMatchObject([
    { title: "p: Tools", code: expect.stringContaining("export const fine: (text: string) => Hidden") },
    { title: "p/Stray", code: "export type Stray = 1;\n" },
    { title: "p: used above, and not exported", code: expect.stringContaining("deep: Array<any>") }
  ])
})
