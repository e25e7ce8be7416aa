// Reads the fenced blocks of a Markdown page, or of a source file's doc comments.
import { readFileSync } from "node:fs"

const fence = /^[ \t]*(`{3,})(\w+)(.*)\r?\n([^]*?)^[ \t]*\1/gm

/** Every line keeps its number. */
const commentsOf = (source) => source.replace(/^(?: *\* ?(.*)|.*)$/gm, "$1")

/** `labels` are the words after a block's language. `name` is set if its first line is a comment such as `// db.ts`. */
export const blocksOf = (path) => {
  const text = path.endsWith(".ts") ? commentsOf(readFileSync(path, "utf8")) : readFileSync(path, "utf8")
  return [...text.matchAll(fence)].map(({ 2: language, 3: label, 4: code, index }) => ({
    path,
    language: language === "typescript" ? "ts" : language,
    labels: label.match(/\S+/g) ?? [],
    name: /^\/\/ ([\w.-]+\.ts)\r?\n/.exec(code)?.[1],
    code,
    firstLine: text.slice(0, index).split("\n").length + 1
  }))
}
