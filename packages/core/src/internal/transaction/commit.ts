// The COMMIT of a transaction, with its ledger row, and what is known of it.
import { Effect, Exit } from "effect"
import type { OutcomeUnknown } from "../../Errors.js"
import type { Caller } from "../deadline/caller.js"
import { type Entry, ledgerOf } from "../ledger/ledger.js"
import type { Site } from "../ledger/site.js"
import { changed, type Fault } from "../outcome/errors.js"
import { proofOf } from "../outcome/verdict.js"
import type { Proof } from "../outcome/writeRecord.js"
import type { PooledConnection } from "../pool/pooledConnection.js"
import type { Target } from "../routing/target.js"
import { factsOf } from "../sql/facts.js"
import type { Execution, ExecutionExit } from "../statement/execution.js"
import { askOn, controlExecution } from "./control.js"
import type { HeldConnection } from "./heldConnection.js"
import type { Savepoint } from "./savepoint.js"
import type { Step } from "./sequence.js"

const asJudged = { kind: "atomic", request: { facts: factsOf("COMMIT") }, transform: undefined } as const

export class Commit {
  /** Its part in the ledger, if there is one. */
  entry: Entry | undefined
  private execution: Execution | undefined

  constructor(
    private readonly target: Target,
    private readonly caller: Caller,
    private readonly held: HeldConnection,
    private readonly connection: PooledConnection,
    private readonly savepoint: Savepoint
  ) {}

  get sent(): boolean {
    return this.execution?.sent === true
  }

  get proof(): Proof {
    const ending = this.execution?.endingNow
    return ending !== undefined ? proofOf(asJudged, ending) : this.sent ? "Unknown" : "NotSent"
  }

  /** Makes the ledger's row, if the transaction needs one. `site` is unset without a ledger. */
  prepare(site: Site | Fault | undefined): Effect.Effect<Step, Fault> {
    const { connection, held, savepoint, target } = this
    const ledger = ledgerOf(target)
    if (ledger === undefined) return Effect.succeed(this.step("COMMIT"))
    return Effect.gen(this, function* () {
      if (site !== undefined) yield* this.askForHiddenWrites()
      const entry = (this.entry = yield* ledger.entryFor(target, site, savepoint, connection))
      return this.step(entry === undefined ? "COMMIT" : yield* entry.commitText(askOn(target, held.control)))
    })
  }

  /** Succeeds if it was applied, as its reply or else the ledger shows. */
  conclude(exit: ExecutionExit, giveUpConnection: () => void): Effect.Effect<void, Fault> {
    const { entry } = this
    entry?.stopWatching()
    if (Exit.isSuccess(exit)) return Effect.void
    return Effect.catchAll(Exit.asVoid(exit), (fault) => {
      if (fault._tag !== "OutcomeUnknown") return Effect.fail(entry?.explain(fault) ?? fault)
      if (entry !== undefined) return this.findOut(fault, giveUpConnection)
      return this.hasNothingToCommit ? Effect.void : Effect.fail(fault)
    })
  }

  private get hasNothingToCommit(): boolean {
    const { transaction, undoable } = this.savepoint
    return transaction.characteristics.readOnly && transaction.isOpen && undoable
  }

  private step(sql: string): Step {
    const { caller, connection, held, savepoint, target } = this
    return (done) => {
      // Without a way to ask the server, a slow statement before the COMMIT would be taken for a lost reply.
      if (!savepoint.transaction.commitsAtOnce || connection.link.cancelMode !== "none") this.entry?.watch(caller)
      const control = { operation: "COMMIT", sql, commits: savepoint.record } as const
      return (this.execution = controlExecution(target, held.control, caller, control, done))
    }
  }

  /** A SELECT can write through a view or a function, and a reply with rows has no room to say so, or to which table. */
  private askForHiddenWrites(): Effect.Effect<unknown, Fault> {
    const { connection, held, savepoint, target } = this
    const { dirty, link } = connection
    const { transaction } = savepoint
    const isInDoubt = transaction.hasWritten ? transaction.wroteUnreported : transaction.hasRead
    if (!isInDoubt || link.effectsQuery === undefined) return Effect.void
    return Effect.map(askOn(target, held.control)(link.effectsQuery), ({ effects }) => {
      transaction.hasWritten ||= effects?.wrote !== undefined
      if (effects?.wrote === "forGood") savepoint.taint(this.caller.node)
      transaction.unconfirmed.clear()
      // MariaDB reports the question itself as a change to the session.
      if (link.serverFlavor === "mariadb") connection.dirty = dirty
    })
  }

  /** The ledger may need this very connection's place in the pool, so that is given up first. */
  private findOut(unknown: OutcomeUnknown, giveUpConnection: () => void): Effect.Effect<void, Fault> {
    const { record, transaction } = this.savepoint
    return Effect.async<void, Fault>((resume) => {
      giveUpConnection()
      // Otherwise the transaction's clean-up must first find out whether those writes can be undone.
      if (transaction.unconfirmed.size === 0) this.entry?.resolve()
      record.whenFinal((proof) => {
        const message = `The transaction did not commit, and no longer can. ${unknown.cause.message}`
        if (proof === "Applied") resume(Effect.void)
        else resume(Effect.fail(proof === "Unknown" ? unknown : changed(unknown.cause, { message, retryable: true })))
      })
    })
  }
}
