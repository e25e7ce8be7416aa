// MariaDB answers a write with RETURNING as it answers a SELECT: with rows, and without a count.
import type { StatementFacts } from "@effect-fanout/core/internal"
import type { Command } from "./mysql2.js"
import type { Result } from "./result.js"

/** Gives a function that adds the returned rows, and their warnings, to the counts of the command's result. */
export const countReturned = (facts: StatementFacts, command: Command): ((result: Result) => Result) => {
  const writes = (facts.parts ?? [facts]).map((one) => one.returnsChangedRows)

  // mysql2 drops the count of warnings, which is in the second of the two EOF packets of each set of rows.
  let markers = 0
  let warnings = 0
  const { execute } = command
  command.execute = (packet, connection) => {
    if (packet?.isEOF() === true && ++markers % 2 === 0) warnings += packet.eofWarningCount()
    return execute.call(command, packet, connection)
  }

  return (result) => {
    const parts = (writes.length === 1 ? [result.raw] : result.raw) as ReadonlyArray<unknown>
    // A procedure or a compound statement among them gives any number of results.
    if (parts.length !== writes.length) return result
    const lengths = parts.map((part, index) => (writes[index] === true && Array.isArray(part) ? part.length : 0))
    const affectedRows = lengths.reduce((sum, length) => sum + length, result.affectedRows)
    return { ...result, affectedRows, warnings: result.warnings + warnings }
  }
}
