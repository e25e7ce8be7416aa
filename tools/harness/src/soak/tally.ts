// What a soak counts. All of it has a fixed size, so that the heap shows only the library's growth.
import { createHistogram } from "node:perf_hooks"

/** What a soak checks. */
export const checks = {
  answers: "No answer went to the wrong caller",
  completed: "Every Completed write is there once",
  notApplied: "No NotSent or NotApplied write is there",
  unknown: "Every Unknown write is there once or not at all",
  ledger: "No transaction with a ledger row is Unknown",
  once: "No key was applied twice, and every repeat gave the first result",
  bystanders: "No bystander was killed",
  diagnoses: "No diagnosis is false, and none shows a literal",
  running: "Nothing is left running",
  pool: "The pool is whole",
  heap: "The heap is flat",
  callers: "Every caller came back, with no error that a fault does not explain"
} as const

export type Check = keyof typeof checks

/** How often a check failed, and the first few cases. */
export interface Breach {
  count: number
  readonly cases: Array<string>
}

export class Counts<K extends string = string> extends Map<K, number> {
  add(key: K): void {
    this.set(key, (this.get(key) ?? 0) + 1)
  }

  get total(): number {
    return [...this.values()].reduce((sum, count) => sum + count, 0)
  }
}

export class Tally {
  readonly operations = new Counts()
  readonly outcomes = new Counts()
  readonly faults = new Counts()
  /** The statements that a fault lay in wait for, and met. */
  readonly trapped = new Counts()
  /** How the transactions with a ledger row ended. */
  readonly transactions = new Counts()
  readonly diagnoses = new Counts()
  /** Microseconds from a deadline to its caller's return. */
  readonly lateness = createHistogram()
  readonly breaches = new Map<Check, Breach>()

  breach(check: Check, description: string): void {
    const breach = this.breaches.get(check) ?? { count: 0, cases: [] }
    this.breaches.set(check, breach)
    if (breach.count++ < 5) breach.cases.push(description)
  }

  expect(check: Check, holds: boolean, describe: () => string): void {
    if (!holds) this.breach(check, describe())
  }
}
