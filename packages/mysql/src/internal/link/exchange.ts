// One command on the wire, and the statements in it. Each gets its own reply, as soon as that has arrived.
import type { Driver } from "@effect-fanout/core/internal"
import type { ResultSetHeader } from "mysql2"
import { isFloat, toColumns } from "../wire/columns.js"
import { type Result, summarize } from "../wire/result.js"
import { type Observer, statusFlags, Tally } from "../wire/resultEnds.js"
import type { Sink } from "../wire/wire.js"

export interface Outgoing {
  readonly request: Driver.Request
  readonly done: (reply: Driver.Reply) => void
  readonly sink?: Sink | undefined
  /** Called as the command ends, before any reply is given. */
  readonly onAnswer?: ((reply: Driver.Reply) => void) | undefined
  /** Called when its reply comes to depend on the statements that were sent with it. */
  heldUp?: (() => void) | undefined
}

/** Why rows may not be what the statement asked for. */
export type Doubt = "isRounded" | "hasWarnings"

export const skipped: Driver.Failure = {
  _tag: "Failure",
  fate: "unsent",
  skipped: true,
  cause: new Error("The statement did not run, since one that was sent with it came first.")
}

/** MariaDB answers a write with RETURNING as it answers a SELECT: with rows, and without a count. */
const returnedRows = ({ facts }: Driver.Request, { parts }: Tally): number => {
  const statements = facts.parts ?? [facts]
  // A procedure or a compound statement among them gives any number of results.
  if (!facts.returnsChangedRows || parts.length !== statements.length) return 0
  const counts = parts.map((part, at) => (statements[at]?.returnsChangedRows && Array.isArray(part) ? part.length : 0))
  return counts.reduce((sum, count) => sum + count)
}

export const canRepeat = ({ request, sink }: Outgoing): boolean => request.facts.isPureSelect && sink === undefined

export class Exchange implements Observer {
  tally: Tally = new Tally()
  /** How many of the statements have their reply. */
  private answered = 0
  /** `current` has given a FLOAT. */
  hasFloat = false
  /** `current` has given a TIMESTAMP that could be either of two instants. */
  hasAmbiguity = false
  /** `current` is in doubt, and must be sent again. The results after it are dropped. */
  isHalted = false

  constructor(
    private readonly statements: ReadonlyArray<Outgoing>,
    /** How many of them are in the command. */
    private readonly sent: number,
    private readonly nested: boolean,
    private readonly answerEarly: (statement: Outgoing, result: Result, status: number) => void,
    private readonly isAmbiguous?: (request: Driver.Request, rows: ReadonlyArray<object>) => boolean
  ) {}

  /** The statement that the end of the command belongs to. */
  get current(): Outgoing {
    return this.statements[this.answered] as Outgoing
  }

  /** `current` and those after it. */
  get unanswered(): ReadonlyArray<Outgoing> {
    return this.statements.slice(this.answered)
  }

  resultEnded(fields: ReadonlyArray<unknown> | undefined): void {
    const { current, tally } = this
    if (this.isHalted) return
    this.hasFloat = fields?.some(isFloat) === true
    this.hasAmbiguity =
      fields !== undefined && this.isAmbiguous?.(current.request, tally.parts.at(-1) as Array<object>) === true
    if (this.sent === 1) return
    const isLast = this.answered === this.sent - 1
    const isInDoubt = fields !== undefined && (this.hasFloat || this.hasAmbiguity || tally.warnings > 0)
    this.isHalted = isInDoubt && !isLast && this.statements.slice(this.answered, this.sent).every(canRepeat)
    if (fields !== undefined) current.request.columns?.(toColumns(fields as never, this.nested))
    if (this.isHalted) return current.heldUp?.()
    if (isLast) return
    if (fields === undefined) (tally.parts[0] as ResultSetHeader).serverStatus &= ~statusFlags.moreResults
    process.nextTick(this.answerEarly, current, this.resultOf(undefined), tally.status)
    this.answered++
    this.tally = new Tally()
  }

  /** The reply to `current`, given mysql2's reply to the whole command. */
  resultOf(whole: Result | undefined): Result {
    const { tally } = this
    const { parts } = tally
    const own = whole !== undefined && this.sent === 1 ? whole : summarize(parts.length === 1 ? parts[0] : parts, parts)
    own.affectedRows += returnedRows(this.current.request, tally)
    own.warnings = tally.warnings
    own.usedNoIndex = tally.usedNoIndex
    own.effects = tally.effects
    return own
  }

  /** Answers the statements after `current`. If the link was lost, those in the command may have run. */
  dismissOthers(reply: Driver.Reply): void {
    const isLost = reply._tag === "Failure" && reply.fate === "lost"
    for (let at = this.answered + 1; at < this.statements.length; at++) {
      const other = this.statements[at] as Outgoing
      const own = isLost && at < this.sent ? reply : skipped
      other.onAnswer?.(own)
      other.done(own)
    }
  }
}
