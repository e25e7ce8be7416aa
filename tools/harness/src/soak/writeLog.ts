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

/** The writes that were applied under one key of `db.once`: how many, and the last of them. */
export interface FoundKey {
  readonly key: number
  readonly copies: number
  readonly id: number
}

const codes: ReadonlyArray<Said> = ["Unknown", "Completed", "NotSent", "NotApplied"]

/** Whole numbers by index, kept off the heap. One that was never set is 0. */
class Numbers {
  private values = new Int32Array(1024)

  get length(): number {
    return this.values.length
  }

  get(index: number): number {
    return this.values[index] ?? 0
  }

  set(index: number, value: number): void {
    if (index >= this.values.length) {
      const larger = new Int32Array(2 * index)
      larger.set(this.values)
      this.values = larger
    }
    this.values[index] = value
  }
}

export class WriteLog {
  readonly verdicts = new Counts<Said>()
  private readonly said = new Numbers()
  /** For each key, the write that `db.once` gave as its result. */
  private readonly results = new Numbers()
  /** 1 for each key that was said to be done, with no result. */
  private readonly done = new Numbers()
  private last = 0

  /** Gives a new write its id, from 1. */
  open(): number {
    return ++this.last
  }

  record(id: number, verdict: Said): void {
    this.said.set(id, codes.indexOf(verdict))
    this.verdicts.add(verdict)
  }

  recordResult(key: number, id: number, tally: Tally): void {
    const before = this.results.get(key)
    tally.expect("once", before === 0 || before === id, () => `Key ${key} gave ${before}, and then ${id}.`)
    this.results.set(key, id)
  }

  recordDone(key: number): void {
    this.done.set(key, 1)
  }

  audit(table: Iterable<Found>, tally: Tally): void {
    const found = new Map(Array.from(table, (rows) => [rows.id, rows]))
    for (let id = 1; id <= this.last; id++) {
      const verdict = codes[this.said.get(id)]
      const rows = found.get(id)
      const once = rows !== undefined && rows.copies === rows.parts
      const describe = () =>
        `Write ${id} is ${verdict}, and has ${rows ? `${rows.copies} of ${rows.parts}` : "no"} rows.`
      if (verdict === "Completed") tally.expect("completed", once, describe)
      else if (verdict === "Unknown") tally.expect("unknown", once || rows === undefined, describe)
      else tally.expect("notApplied", rows === undefined, describe)
    }
  }

  auditKeys(table: Iterable<FoundKey>, tally: Tally): void {
    const applied = new Numbers()
    for (const { copies, id, key } of table) {
      tally.expect("once", copies === 1, () => `Key ${key} was applied ${copies} times.`)
      applied.set(key, id)
    }
    for (let key = 0; key < this.done.length; key++) {
      tally.expect("once", this.done.get(key) <= applied.get(key), () => `Key ${key} is called done, and is not.`)
    }
    for (let key = 0; key < this.results.length; key++) {
      const [result, id] = [this.results.get(key), applied.get(key)]
      tally.expect(
        "once",
        result === 0 || result === id,
        () => `Key ${key} gave ${result}, and applied ${id || "nothing"}.`
      )
    }
  }
}
