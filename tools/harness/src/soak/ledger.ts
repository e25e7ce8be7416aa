// What the library said about each write, to be held against the table at the end.
import type { Verdict } from "@effect-fanout/core"
import { Counts, type Tally } from "./tally.js"

export type Said = Verdict["_tag"]

/** A write's rows in the table: how many there are, and how many it inserts. */
export interface Found {
  readonly id: number
  readonly copies: number
  readonly parts: number
}

const codes: ReadonlyArray<Said> = ["Unknown", "Completed", "NotSent", "NotApplied"]

export class Ledger {
  readonly verdicts = new Counts<Said>()
  /** A byte for each write, kept off the heap. */
  private said = new Uint8Array(1024)
  private size = 0

  /** Gives a new write its id. */
  open(): number {
    if (this.size === this.said.length) {
      const larger = new Uint8Array(this.size * 2)
      larger.set(this.said)
      this.said = larger
    }
    return this.size++
  }

  record(id: number, verdict: Said): void {
    this.said[id] = codes.indexOf(verdict)
    this.verdicts.add(verdict)
  }

  audit(table: Iterable<Found>, tally: Tally): void {
    const found = new Map(Array.from(table, (rows) => [rows.id, rows]))
    for (let id = 0; id < this.size; id++) {
      const verdict = codes[this.said[id] ?? 0]
      const rows = found.get(id)
      const once = rows !== undefined && rows.copies === rows.parts
      const describe = () =>
        `Write ${id} is ${verdict}, and has ${rows ? `${rows.copies} of ${rows.parts}` : "no"} rows.`
      if (verdict === "Completed") tally.expect("completed", once, describe)
      else if (verdict === "Unknown") tally.expect("unknown", once || rows === undefined, describe)
      else tally.expect("notApplied", rows === undefined, describe)
    }
  }
}
