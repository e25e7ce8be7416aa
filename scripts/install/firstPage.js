// Turns the manual's first page into the script that a reader would type.
import { join } from "node:path"
import { blocksOf } from "../docs/blocks.js"
import { root } from "../workspace.js"

const blocks = blocksOf(join(root, "docs/start.md"))

/** The commands that are run once, before any project is made. */
export const pack = blocks.find(({ labels }) => labels.includes("pack")).code

/** A block is for a reader who has made every choice in its labels, such as `effect4` and `git`. */
export const firstPage = (...choices) => {
  const own = blocks.filter(({ labels }) => labels.every((label) => choices.includes(label)))
  const typed = ({ code, language, name }) =>
    language === "ts" ? `cat > ${name} <<'END_OF_FILE'\n${code}END_OF_FILE\n` : language === "sh" ? code : ""
  return {
    script: own.map(typed).join(""),
    files: own.flatMap(({ name }) => name ?? []),
    outputs: own.filter(({ language }) => language === "text").map(({ code }) => code)
  }
}
