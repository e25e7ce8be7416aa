import Table from "cli-table3"
import type { Report } from "../runner/perform.js"

/** A report's table and its failed checks, for the terminal. */
export const terminal = ({ checks, columns, failed, name, rows }: Report, page: string): string => {
  const table = new Table({ head: [...columns], style: { head: [], border: [], compact: true } })
  table.push(...rows.map((row) => row.map((cell) => String(cell ?? null))))
  const total = Object.keys(checks).length
  const summary = `${total - failed.length} of ${total} checks passed: ${page}`
  return [name, table.toString(), ...failed.map((check) => `FAILED: ${check}`), summary, ""].join("\n")
}
