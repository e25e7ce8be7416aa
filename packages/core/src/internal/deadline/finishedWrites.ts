export interface Write {
  /** Writes with the same value here have the same fate: they succeeded in one transaction or savepoint. */
  readonly fateSharedWith: object | undefined
}

const kept = 100

/** The writes that have ended under a deadline, in bounded memory. */
export class FinishedWrites<T extends Write> {
  readonly recent: Array<T> = []
  omitted = 0
  /** One of the omitted writes for each fate. Unset once some omitted write has no such stand-in. */
  examples: Array<T> | undefined = []

  add(write: T): void {
    if (this.recent.push(write) <= kept) return
    const dropped = this.recent.shift() as T
    const fate = dropped.fateSharedWith
    this.omitted++
    if (this.examples?.some((example) => example.fateSharedWith === fate) !== false) return
    if (fate === undefined || this.examples.push(dropped) > kept) this.examples = undefined
  }
}
