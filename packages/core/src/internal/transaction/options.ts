// What a caller asks of a transaction, and the statements that begin it.
import type { Rejected } from "../../Errors.js"
import type { Names } from "../runtime/optionNames.js"
import { invalid } from "../outcome/errors.js"
import { factsOf } from "../sql/facts.js"

/** A transaction's isolation level. */
export type Isolation = "read uncommitted" | "read committed" | "repeatable read" | "serializable"

/** How a transaction starts. A nested one is a savepoint, and cannot change these. */
export interface TransactionOptions {
  /** By default the session's. */
  readonly isolation?: Isolation | undefined
  readonly readOnly?: boolean | undefined
}

export const transactionOptionNames: Names<TransactionOptions> = { isolation: true, readOnly: true }

export interface Characteristics {
  readonly isolation: Isolation | undefined
  readonly readOnly: boolean
  /** Also true when the caller has begun it with words of their own. */
  readonly mayBeReadOnly: boolean
}

const isolations = new Set(["read uncommitted", "read committed", "repeatable read", "serializable"])

export const checkOptions = (options: TransactionOptions, outer: Characteristics | undefined): Rejected | undefined => {
  const { isolation, readOnly } = options
  if (isolation !== undefined && !isolations.has(isolation)) {
    return invalid(`isolation must be one of: ${[...isolations].join(", ")}.`)
  }
  if (outer === undefined) return undefined
  const same = (isolation ?? outer.isolation) === outer.isolation && (readOnly ?? outer.readOnly) === outer.readOnly
  return same ? undefined : invalid("A nested transaction cannot change isolation or readOnly.")
}

export interface Opening extends Characteristics {
  /** The last one begins the transaction. Any before it apply to the next BEGIN on the connection. */
  readonly statements: ReadonlyArray<string>
  /** Whether the last is the caller's own. */
  readonly isCallers: boolean
}

/** `chosen` is the caller's own statement for all transactions. The options of one call win over it. */
export const openingOf = (
  { isolation, readOnly = false }: TransactionOptions,
  chosen: string | undefined,
  begin = "BEGIN"
): Opening => {
  const isSetting = chosen !== undefined && factsOf(chosen).setsNextTransaction
  const statements = [
    ...(isSetting ? [chosen] : []),
    ...(isolation === undefined ? [] : [`SET TRANSACTION ISOLATION LEVEL ${isolation.toUpperCase()}`]),
    readOnly ? "START TRANSACTION READ ONLY" : isSetting ? begin : (chosen ?? begin)
  ]
  return {
    isolation,
    readOnly,
    mayBeReadOnly: readOnly || factsOf(chosen ?? "").asksReadOnly,
    statements,
    isCallers: statements.at(-1) === chosen
  }
}
