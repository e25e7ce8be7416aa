// A procedure's COMMIT and its ROLLBACK give the same reply. The session's counters, before and after, tell them apart.
import type { Driver } from "@effect-fanout/core/internal"
import { Effect } from "effect"
import { isRefusal } from "../wire/failure.js"
import type { Part } from "../wire/result.js"
import { statusFlags } from "../wire/resultEnds.js"
import type { Wire } from "../wire/wire.js"
import type { Outgoing } from "./exchange.js"

export const rollbacksQuery = "SHOW SESSION STATUS WHERE Variable_name IN ('Com_rollback', 'Handler_rollback')"

const countOf = (rows: Part | undefined, name: string): number => {
  const row = (rows as Array<Array<unknown>> | undefined)?.find(([variable]) => String(variable) === name)
  return Number(String(row?.[1]))
}

export class Rollbacks {
  readonly #wire: Wire
  /** The counters before the statement that may run a procedure. Without `rows`, the host would not say. */
  private before: { readonly rows: Part | undefined } | undefined
  /** The last statement was no BEGIN, so an open transaction may have something to lose. */
  private isUnderWay = false

  constructor(
    wire: Wire,
    private readonly isTracked: boolean
  ) {
    this.#wire = wire
  }

  /** Reads the counters, if these statements could end a transaction that has written. */
  groundworkFor(statements: ReadonlyArray<Outgoing>): (() => Effect.Effect<void, Driver.Failure>) | undefined {
    // A statement that runs others is always the last of its round trip.
    const { facts } = (statements.at(-1) as Outgoing).request
    if (!facts.runsOthers || facts.readsLastResult || !this.isTracked || this.before !== undefined) return undefined
    const beginsHere = statements.length > 1 && (statements[0] as Outgoing).request.facts.endsTransaction
    const followsAnother = statements.length > (beginsHere ? 2 : 1) || facts.parts !== undefined
    if (!(this.inTransaction || beginsHere) || !(followsAnother || (this.inTransaction && this.isUnderWay)))
      return undefined
    return () =>
      Effect.flatMap(this.#wire.script([rollbacksQuery]), ({ failure, parts }) =>
        failure === undefined || isRefusal(failure)
          ? Effect.sync(() => void (this.before = { rows: parts[0] }))
          : Effect.fail(failure)
      )
  }

  /** Whether the statement has ended the transaction, and the counters can say how. */
  mustCount({ facts }: Driver.Request, { effects }: Driver.Result): boolean {
    if (!facts.runsOthers || this.before?.rows === undefined) return false
    return !this.inTransaction || effects?.beganTransaction === true
  }

  /** `Handler_rollback` counts a deadlock that a handler has swallowed, but also one statement that failed. */
  hasRolledBack(after: Part | undefined): boolean | undefined {
    const rise = (name: string) => countOf(after, name) - countOf(this.before?.rows, name)
    return rise("Com_rollback") > 0 ? true : rise("Handler_rollback") === 0 ? false : undefined
  }

  note({ facts }: Driver.Request, reply: Driver.Reply): void {
    this.isUnderWay = !facts.endsTransaction
    if (facts.runsOthers || reply._tag === "Failure" || facts.rollsBack) this.before = undefined
  }

  private get inTransaction(): boolean {
    return (this.#wire.status & statusFlags.inTransaction) !== 0
  }
}
