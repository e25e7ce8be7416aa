// Writes a table as the docs show it.
import { figure } from "./chart.js"
import type { Table } from "./workload.js"

const line = (cells: ReadonlyArray<string>): string => `| ${cells.join(" | ")} |\n`

const show = (cell: string | number): string => (typeof cell === "number" ? figure(cell).toLocaleString("en-US") : cell)

export const markdown = ({ rows, title }: Table): string => {
  const names = Object.keys(rows[0] ?? {}).map((name) => name.replace(/^[a-z](?!\d)/, (first) => first.toUpperCase()))
  const rule = names.map((_, index) => (index === 0 ? "---" : "--:"))
  return `${title}\n\n${[names, rule, ...rows.map((row) => Object.values(row).map(show))].map(line).join("")}`
}
