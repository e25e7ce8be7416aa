// The one answer to "was it applied?". Verdicts, `retryable` and spans all read it.

export type Proof = "NotSent" | "Applied" | "NotApplied" | "Unknown"

/** `Provisional`: it ran inside a transaction or a savepoint that has not ended. */
export type WriteState = Proof | "Sent" | "Provisional"

export const changedNothing = (state: WriteState): boolean => state === "NotSent" || state === "NotApplied"

/** The record of a write, of a savepoint or of a transaction. Each settles once, and shares the fate of its parent. */
export class WriteRecord {
  /** Writes out the ledger's id for a transaction. Few are ever asked for. */
  identify: (() => string) | undefined
  private own: { readonly _tag: "NotSent" | "Sent" } | { readonly _tag: "Settled"; readonly proof: Proof } = {
    _tag: "NotSent"
  }
  private listeners: Array<(proof: Proof) => void> | undefined

  /** How often the caller's own ROLLBACK has run in the transaction: so far for its root, and else before this record. */
  private rollbacks: number

  constructor(readonly parent?: WriteRecord) {
    this.rollbacks = parent?.root.rollbacks ?? 0
  }

  get state(): WriteState {
    if (this.own._tag !== "Settled") return this.own._tag
    const { proof } = this.own
    if (this.parent === undefined || changedNothing(proof)) return proof
    const outer = this.parent.final
    if (outer !== "Applied") return outer ?? "Provisional"
    return this.rollbacks === this.root.rollbacks ? proof : "Unknown"
  }

  /** The state, once it can no longer change. */
  get final(): Proof | undefined {
    const { state } = this
    return this.own._tag !== "Settled" || state === "Sent" || state === "Provisional" ? undefined : state
  }

  get transactionId(): string | undefined {
    return this.identify?.()
  }

  get root(): WriteRecord {
    return this.parent?.root ?? this
  }

  /** Any write so far may have been undone, so the transaction's COMMIT no longer proves it. */
  doubtEarlierWrites(): void {
    this.root.rollbacks++
  }

  send(): void {
    if (this.own._tag === "NotSent") this.own = { _tag: "Sent" }
  }

  settle(proof: Proof): void {
    if (this.own._tag === "Settled") return
    this.own = { _tag: "Settled", proof }
    for (const listener of this.listeners?.splice(0) ?? []) this.whenFinal(listener)
  }

  whenFinal(listener: (proof: Proof) => void): void {
    const { final } = this
    if (final !== undefined) listener(final)
    else if (this.own._tag === "Settled") this.parent?.whenFinal(() => this.whenFinal(listener))
    else (this.listeners ??= []).push(listener)
  }
}
