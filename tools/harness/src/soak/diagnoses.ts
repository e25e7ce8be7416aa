// Holds each diagnosis against what the soak knows: who holds the gate, and when a backup's lock was taken.
import type { DeadlineExceeded, Diagnosis, Work } from "@effect-fanout/core"
import { Effect } from "effect"
import type { Faults } from "./faults.js"
import type { Tally } from "./tally.js"
import type { Witness } from "./witness.js"

const literal = /['"]|\b\d/

export class Diagnoses {
  private pending = 0
  private readonly atGate = { seen: 0, working: 0 }

  constructor(
    private readonly witness: Witness,
    private readonly faults: Faults,
    private readonly tally: Tally
  ) {}

  /** Judges them as they settle, without holding up the caller, whose operation began at `start`. */
  follow({ unfinished }: DeadlineExceeded, start: number): Effect.Effect<unknown> {
    this.pending += unfinished.length
    const judge = (work: Work) => Effect.map(work.diagnosis, (why) => this.judge(work, why, start))
    return Effect.forkDaemon(Effect.forEach(unfinished, judge, { discard: true }))
  }

  /** A read can be seen on its way into the gate's lock, but seldom. */
  audit(): void {
    const { seen, working } = this.atGate
    const isRare = working <= 2 + seen / 50
    this.tally.expect("diagnoses", isRare, () => `${working} of ${seen} reads at the gate were said to be Working.`)
    this.tally.expect("diagnoses", this.pending === 0, () => `${this.pending} diagnoses never settled.`)
  }

  private judge(work: Work, why: Diagnosis.Diagnosis, start: number): void {
    const describe = () => `${work.statement} (${work.phase}), ${this.faults.moment}: ${JSON.stringify(why)}`
    this.pending--
    this.tally.diagnoses.add(why._tag === "Unknown" ? `Unknown ${why.reason}` : why._tag)
    this.tally.expect("diagnoses", !literal.test(work.statement ?? "") && this.isTrue(work, why, start), describe)
    if (work.statement?.includes("FROM gate") !== true) return
    if (why._tag === "RowLock" || why._tag === "Working") this.atGate.seen++
    // Both servers read a row by its primary key, and wait for its lock, in this state.
    if (why._tag === "Working" && why.state.toLowerCase() === "statistics") this.atGate.working++
  }

  private isTrue({ connection, phase, statement = "" }: Work, why: Diagnosis.Diagnosis, start: number): boolean {
    if (why._tag === "Unknown") return why.reason !== "grant"
    if (why._tag === "PoolBusy") {
      const threads = new Set(why.holders.map((holder) => holder.connection))
      const isMasked = why.holders.every((holder) => !literal.test(holder.statement ?? ""))
      return isMasked && (connection === undefined ? threads.size > 0 : threads.size === 1 && threads.has(connection))
    }
    if (phase !== "running") return false
    if (why._tag === "Working") return !/lock|wait/i.test(why.state)
    // The first use of the ledger creates its table.
    if (why._tag === "MetadataLock") return this.faults.explain("lockWait", start) || statement.includes("ledger")
    const { blocker, table } = why
    if (!statement.includes(table) || blocker?.connection === connection) return false
    if (blocker === undefined) return true
    return table === "gate"
      ? this.witness.gateKeepers.has(blocker.connection) && blocker.statement === undefined
      : !literal.test(blocker.statement ?? "")
  }
}
